"""A live preview of the user's camera."""

import js

from shell.dom import create_element, create_options, to_list
from shell.worker import RequestError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ALTERNATIVES = " Or open image files, paste an image, or draw."
ERROR_MESSAGES = {
    "NotAllowedError": "The camera was refused. Allow it in the browser's settings for this site, and try again.",
    "NotFoundError": "No camera was found. Connect one, and try again.",
    "NotReadableError": "The camera could not start. Close any other program that uses it, and try again.",
}


class Camera:
    def __init__(self) -> None:
        self.element = create_element("video")
        self.element.muted = self.element.playsInline = True
        self.element.setAttribute("aria-label", "Camera preview")
        self._stream: Any = None
        self._is_stopped = False

    async def start(self, facing_mode: str) -> None:
        """Show the camera that faces the "user" or the "environment". Raise RequestError if there is none."""
        if not hasattr(js.navigator, "mediaDevices"):
            raise RequestError("Browsers allow the camera only on HTTPS or localhost." + ALTERNATIVES)
        try:
            constraints = create_options(video=create_options(facingMode=facing_mode))
            self._stream = await js.navigator.mediaDevices.getUserMedia(constraints)
        except Exception as error:
            names = [name for name in ERROR_MESSAGES if name in str(error.args)] or ["NotReadableError"]
            raise RequestError(ERROR_MESSAGES[names[0]] + ALTERNATIVES) from None
        if self._is_stopped:  # The user left while the browser asked for permission.
            self.stop()
            return
        self.element.className = "mirrored" if facing_mode == "user" else ""
        self.element.srcObject = self._stream
        await self.element.play()

    def is_active(self) -> bool:
        return bool(self._stream and self._stream.active)

    def stop(self) -> None:
        self._is_stopped = True
        if self._stream:
            for track in to_list(self._stream.getTracks()):
                track.stop()
