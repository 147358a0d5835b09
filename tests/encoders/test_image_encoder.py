"""The two branches of the image encoder's graph."""

import re
from pathlib import Path

import pytest

from glassbead.encoders.images import embed_pixels
from glassbead.encoders.registry import DINOV2_SMALL
from glassbead.site.shapes import draw_shape

onnxruntime = pytest.importorskip("onnxruntime")


def test_float_branch_that_the_page_selects_matches_the_integer_branch():
    script = (Path(__file__).parents[2] / "web/image-encoder.js").read_text()
    offset = int(re.search(r"USE_FLOAT_OFFSET = (\d+)", script)[1])
    graph = bytearray(DINOV2_SMALL.read_file("model.onnx"))
    assert graph[: offset + 1].endswith(b"use_floatJ\x01\x00")
    graph[offset] = 1
    pixels = draw_shape("circle", 1, 154)  # Quantisation changes a line drawing more than a photo.
    embedding = onnxruntime.InferenceSession(bytes(graph)).run(None, {"pixels": pixels})[0][0]
    assert 0.97 < embedding @ embed_pixels(DINOV2_SMALL, pixels) < 0.99999
