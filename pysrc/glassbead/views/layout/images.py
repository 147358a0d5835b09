"""Scalar fields as small PNG images. They are translucent, so they suit both themes."""

import binascii
import struct
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from glassbead.views.layout.scales import to_float_array
from glassbead.views.marks import PALETTE, DecisionRegions, Heatmap

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_OPACITY = 0.75  # marks must stay legible on top of a field
GREY = (128, 132, 140)


def render_heatmap(mark: Heatmap) -> NDArray[np.uint8]:
    values = to_float_array(mark.values)
    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    low, high = mark.limits or (finite.min(), finite.max())
    if mark.negative_colour:
        intensity = np.abs(values) / (max(abs(low), abs(high)) or 1)
    else:
        intensity = (values - low) / (high - low or 1)
    is_negative = (values < 0)[..., None] & bool(mark.negative_colour)
    colours = np.where(is_negative, PALETTE.get(mark.negative_colour, GREY), PALETTE.get(mark.colour, GREY))
    return _to_rgba(colours, MAX_OPACITY * intensity)


def render_decision_regions(mark: DecisionRegions) -> NDArray[np.uint8]:
    probabilities = to_float_array(mark.probabilities)
    ranked = np.sort(probabilities, axis=-1)
    margin = ranked[..., -1] - (ranked[..., -2] if probabilities.shape[-1] > 1 else 0)
    colours = np.array(list(PALETTE.values()))[probabilities.argmax(axis=-1) % len(PALETTE)]
    return _to_rgba(colours, 0.03 + 0.3 * np.sqrt(margin))


def encode_png(pixels: NDArray[np.uint8], compression_level: int = 1) -> bytes:
    """Encode RGBA pixels of shape (height, width, 4) as a PNG file."""

    def encode_chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    height, width, _ = pixels.shape
    scanlines = np.zeros((height, 1 + 4 * width), np.uint8)
    scanlines[:, 1:] = pixels.reshape(height, -1)
    header = encode_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n"
        + header
        + encode_chunk(b"IDAT", zlib.compress(scanlines.tobytes(), compression_level))
        + encode_chunk(b"IEND", b"")
    )


def encode_png_base64(pixels: NDArray[np.uint8]) -> str:
    return binascii.b2a_base64(encode_png(pixels), newline=False).decode()


def _to_rgba(colours: NDArray[Any], opacity: NDArray[Any]) -> NDArray[np.uint8]:
    return np.dstack([colours, 255 * np.clip(np.nan_to_num(opacity), 0, MAX_OPACITY)]).astype(np.uint8)
