"""The views of a lab whose file is a collection of images.

An edit is a JSON object, which the page passes to `Presenter.edit_file`. The page also sends two of its
own: {"type": "add", "class_index", "is_burst"} with a batch of images, and {"type": "rename",
"class_index", "name"}.
"""

import binascii
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from glassbead.views import CustomView


class GalleryImage(NamedTuple):
    """`data` is a JPEG or PNG file. A click sends an "action" event."""

    data: bytes
    alt: str
    caption: str
    action: str
    is_selected: bool = False


class GalleryButton(NamedTuple):
    """Sends an "action" event, or an edit. The user must first confirm any `question`."""

    label: str
    action: str = ""
    edit: Mapping[str, Any] | None = None
    question: str = ""


@dataclass(eq=False, repr=False)
class Gallery(CustomView):
    """Thumbnails. With a `class_index`, the user can edit its title, and add files to it."""

    images: Sequence[GalleryImage]
    note: str = ""
    buttons: Sequence[GalleryButton] = ()
    class_index: int | None = None
    colour: str = "blue"
    scrolls_into_view: bool = False

    def serialise(self) -> dict[str, Any]:
        return {
            "type": "gallery",
            "items": [
                [binascii.b2a_base64(image.data, newline=False).decode(), *image[1:]] for image in self.images
            ],
            "note": self.note,
            "buttons": [
                [label, action, json.dumps(edit) if edit else "", question]
                for label, action, edit, question in self.buttons
            ],
            "class_index": self.class_index,
            "colour": self.colour,
            "scrolls_into_view": self.scrolls_into_view,
        }


@dataclass(eq=False, repr=False)
class ImageCapture(CustomView):
    """The camera and the drawing pad, with a button for each class. Starting the camera sends `camera_edit`.

    Each new image sends a "point" event named "capture", whose value "embedding" is base 64 of float32.
    """

    class_names: Sequence[str]
    camera_edit: Mapping[str, Any] | None = None

    def serialise(self) -> dict[str, Any]:
        camera_edit = json.dumps(self.camera_edit) if self.camera_edit else ""
        return {"type": "capture", "class_names": self.class_names, "camera_edit": camera_edit}
