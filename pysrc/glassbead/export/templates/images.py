"""An image classifier, which runs model.onnx with ONNX Runtime."""

import io
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

CLASSES: list[str] = []  # @value
IMAGE_SIZE = 154  # @value
MIN_FAMILIARITY = 0.5  # @value


def predict(image: Any) -> str:
    """Return the most probable class of a path, a file's bytes, a Pillow image or an RGB array."""
    return CLASSES[int(_run_model(image)[0].argmax())]


def probabilities(image: Any) -> dict[str, float]:
    """Return the probability of each class, by name."""
    return dict(zip(CLASSES, _run_model(image)[0][0].tolist(), strict=True))


def is_unfamiliar(image: Any) -> bool:
    """Return whether the image is "none of these": unlike the examples of every class."""
    return bool(_run_model(image)[1].item() < MIN_FAMILIARITY)


@cache
def _load_session() -> Any:
    options = onnxruntime.SessionOptions()
    options.add_free_dimension_override_by_name("size", IMAGE_SIZE)
    return onnxruntime.InferenceSession(Path(__file__).with_name("model.onnx"), options)


def _run_model(image: Any) -> Any:
    if isinstance(image, np.ndarray):
        image = Image.fromarray(image)
    elif isinstance(image, (str, bytes, os.PathLike)):
        image = Image.open(io.BytesIO(image if isinstance(image, bytes) else Path(image).read_bytes()))
        image.draft(None, (4 * IMAGE_SIZE, 4 * IMAGE_SIZE))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA").resize((IMAGE_SIZE, IMAGE_SIZE), Image.Resampling.BICUBIC)
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return _load_session().run(["probabilities", "familiarity"], {"pixels": np.asarray(image)})


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(path, predict(path), sep="\t")
