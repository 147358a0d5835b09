"""Runs the image encoder natively. In the page, web/image-worker.js runs the same graph."""

import sys
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.encoders.registry import Encoder
from glassbead.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

EMBEDDING_WIDTH = 384
PATCH_SIZE = 14
DEFAULT_IMAGE_SIZE, MIN_IMAGE_SIZE, MAX_IMAGE_SIZE = 154, 56, 518
#: The assets of ONNX Runtime Web, and of the page's worker that uses it.
RUNTIME_SCRIPT = "encoders/onnxruntime-web/ort.mjs"
RUNTIME_BINARY = "encoders/onnxruntime-web/ort.wasm"
GPU_RUNTIME_SCRIPT = "encoders/onnxruntime-web/ort-webgpu.mjs"
GPU_RUNTIME_BINARY = "encoders/onnxruntime-web/ort-webgpu.wasm"
WORKER_SCRIPT = "encoders/onnxruntime-web/image-worker.js"


def describe_missing_packages() -> str:
    """Return what to install in order to embed images, or "" if nothing is missing."""
    if find_spec("onnxruntime") and find_spec("PIL"):
        return ""
    message = 'Reading images needs onnxruntime and Pillow: pip install "glassbead[images]".'
    if sys.version_info >= (3, 15):
        message += " onnxruntime has no build for Python 3.15 yet, so install it under Python 3.14."
    return message + " The page needs neither: run `glassbead serve`."


def require_packages() -> None:
    if message := describe_missing_packages():
        raise InputError(message)


def embed_pixels(encoder: Encoder, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Return the embedding of RGB pixels of shape (size, size, 3)."""
    embedding: NDArray[np.float32] = _create_session(encoder, len(pixels)).run(None, {"pixels": pixels})[0][0]
    return embedding


@lru_cache(maxsize=2)
def _create_session(encoder: Encoder, image_size: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.add_free_dimension_override_by_name("size", image_size)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Decoding runs in between.
    return onnxruntime.InferenceSession(encoder.read_file("model.onnx"), options, ["CPUExecutionProvider"])
