"""The settings of Images."""

from dataclasses import dataclass

from glassbead.encoders.images import DEFAULT_IMAGE_SIZE, MAX_IMAGE_SIZE, MIN_IMAGE_SIZE
from glassbead.tasks.settings import Settings, define_setting


@dataclass(frozen=True, kw_only=True)
class ImageSettings(Settings):
    size: int = define_setting(
        DEFAULT_IMAGE_SIZE,
        "Image size",
        "The side in pixels that the encoder sees, rounded to a multiple of 14. Larger is slower, and sees "
        "finer detail.",
        minimum=MIN_IMAGE_SIZE,
        maximum=MAX_IMAGE_SIZE,
        interface="command",
    )
    penalty: float = define_setting(
        0.02,
        "Weight penalty",
        "A larger penalty gives less confident predictions, and trusts each single image less.",
        minimum=0.001,
        maximum=10,
    )
