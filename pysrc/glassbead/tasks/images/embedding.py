"""Embeds the files of a directory, a zip file or a mapping, for the command and Python."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from glassbead.encoders.images import EMBEDDING_WIDTH, embed_pixels, require_packages
from glassbead.encoders.registry import DINOV2_SMALL
from glassbead.engines.supervised.base import Array
from glassbead.errors import InputError
from glassbead.formatting import format_list
from glassbead.inputs import images
from glassbead.inputs.file import File
from glassbead.inputs.images import ImageFile, UnreadableImageError
from glassbead.tasks.images.collection import ImageCollection, check_class_count

NO_CLASS_REASON = "not in a class's directory"
MIN_FLUSH_COUNT = 256


class EmbeddingJob:
    """Embeds one file at each `embed_next_file`, and keeps only its embedding."""

    def __init__(self, sources: Sequence[File] | Mapping[Any, Any], image_size: int) -> None:
        require_packages()
        self._stack = ExitStack()
        if isinstance(sources, Mapping):
            self.files, self.class_names = self._list_mapping(sources)
        else:
            self.files = [file for source in sources for file in self._list_source(source)]
            self.class_names = images.derive_class_names([file.path for file in self.files])
        check_enough_classes(sorted(set(self.class_names) - {""}), [])
        check_class_count(len(set(self.class_names) - {""}))
        if len(self.files) > images.MAX_FILE_COUNT:
            raise InputError(f"There are more files than the limit of {images.MAX_FILE_COUNT:,}. Use fewer.")
        self.next_index = 0
        self._collection = ImageCollection(image_size=image_size)
        self._skipped_files: list[tuple[str, str]] = []
        self._pending_embeddings: dict[int, Array] = {}

    @property
    def done(self) -> bool:
        return self.next_index >= len(self.files)

    def embed_next_file(self) -> None:
        file = self.files[self.next_index]
        try:
            pixels = images.decode_image(file, self._collection.image_size)
            if not self.class_names[self.next_index]:
                raise UnreadableImageError(NO_CLASS_REASON)
            self._pending_embeddings[self.next_index] = embed_pixels(DINOV2_SMALL, pixels)
        except UnreadableImageError as error:
            self._skipped_files.append((file.path, str(error)))
        self.next_index += 1
        if len(self._pending_embeddings) >= MIN_FLUSH_COUNT:
            self.get_collection()

    def get_collection(self) -> ImageCollection:
        """Return the images that are embedded so far."""
        pending = self._pending_embeddings
        self._collection = self._collection.add_images(
            [self.class_names[index] for index in pending],
            [self.files[index].path for index in pending],
            [b""] * len(pending),
            np.reshape(list(pending.values()), (-1, EMBEDDING_WIDTH)),
        )
        self._pending_embeddings = {}
        return replace(self._collection, skipped_files=list(self._skipped_files))

    def resume(self, collection: ImageCollection) -> None:
        self._collection, self._skipped_files = collection, list(collection.skipped_files)
        self.next_index = len(collection) + len(collection.skipped_files)

    def compute_digest(self) -> str:
        """Return a hash of the files' paths, classes and sizes, which identifies the input of a checkpoint."""
        sizes = [
            file.source.stat().st_size if isinstance(file.source, Path) and file.source.exists() else 0
            for file in self.files
        ]
        listing = ascii([[file.path for file in self.files], self.class_names, sizes])
        return hashlib.sha256(listing.encode()).hexdigest()[:16]

    def close(self) -> None:
        self._stack.close()

    def _list_source(self, source: File) -> list[ImageFile]:
        content = Path(source.directory, source.name) if source.directory else source.data
        return images.list_image_files(content, source.name, self._stack)

    def _list_mapping(self, images_by_class: Mapping[Any, Any]) -> tuple[list[ImageFile], list[str]]:
        files: list[ImageFile] = []
        class_names = []
        for name, items in images_by_class.items():
            if isinstance(items, str | os.PathLike):
                class_files = images.list_image_files(Path(items), Path(items).as_posix(), self._stack)
            elif isinstance(items, bytes) or not hasattr(items, "__iter__"):
                raise InputError(f"The class {name!r} needs a directory or a list of images.")
            else:
                class_files = [
                    images.wrap_image(item, f"{name}[{index}]") for index, item in enumerate(items)
                ]
            files += class_files
            class_names += [str(name)] * len(class_files)
        return files, class_names


def check_enough_classes(class_names: Sequence[str], skipped_files: Sequence[tuple[str, str]]) -> None:
    if len(class_names) >= 2:
        return
    found = f"only the class {class_names[0]}" if class_names else "no class"
    skipped = format_list([f"{path} ({reason})" for path, reason in skipped_files], max_items=3)
    raise InputError(
        f"Images needs two or more classes, and found {found}. Give a directory or a zip file with one "
        f"directory of images for each class.{f' It skipped {skipped}.' if skipped else ''}"
    )
