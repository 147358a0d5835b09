"""The Images lab: a classifier that learns from a few photos of each class."""

from glassbead.encoders.images import (
    DEFAULT_IMAGE_SIZE,
    GPU_RUNTIME_BINARY,
    GPU_RUNTIME_SCRIPT,
    RUNTIME_BINARY,
    RUNTIME_SCRIPT,
    WORKER_SCRIPT,
)
from glassbead.encoders.registry import DINOV2_SMALL
from glassbead.inputs.images import HEIC_EXTENSIONS, IMAGE_EXTENSIONS
from glassbead.labs.base import FileInput, Lab
from glassbead.labs.images.presenter import ImagePresenter
from glassbead.tasks.images.edits import MAX_PAGE_IMAGE_COUNT
from glassbead.tasks.images.settings import ImageSettings
from glassbead.tasks.images.task import ImageTask, create_task

LAB = Lab(
    name="images",
    category="predict",
    question="What is this a picture of?",
    try_this="Move a drawing to the wrong class, and see whether the model finds it.",
    lesson=(
        "A network that has already seen millions of pictures turns each new one into a list of numbers, its "
        "embedding. Similar things get similar numbers, so ten examples a class are enough to draw a boundary."
    ),
    settings_class=ImageSettings,
    create_task=create_task,
    create_presenter=ImagePresenter,
    create_tab=lambda settings, inputs, _: ImagePresenter(ImageTask(settings, inputs)),
    source_modules=[
        "glassbead.engines.supervised.logistic",
        "glassbead.engines.images.classifier",
        "glassbead.engines.images.familiarity",
        "glassbead.engines.images.groups",
        "glassbead.engines.images.projection",
    ],
    file_inputs=[
        FileInput(
            "file",
            "Open a file",
            list(dict.fromkeys([".zip", ".jpg", ".png", ".webp", *IMAGE_EXTENSIONS, *HEIC_EXTENSIONS])),
            multiple=True,
            image_encoder={
                "size": DEFAULT_IMAGE_SIZE,
                "max_count": MAX_PAGE_IMAGE_COUNT,
                "assets": [
                    *(WORKER_SCRIPT, RUNTIME_SCRIPT, RUNTIME_BINARY),
                    DINOV2_SMALL.get_asset_name("model.onnx"),
                    *(GPU_RUNTIME_SCRIPT, GPU_RUNTIME_BINARY),
                ],
            },
        )
    ],
)
