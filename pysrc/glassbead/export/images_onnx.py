"""Adds a model's last layer to its encoder's ONNX file.

The page has no `onnx` package. Concatenating two Protocol Buffers messages merges them, so it is enough to
encode the additions and append them. The field numbers are those of onnx.proto.
"""

import json
from collections.abc import Sequence
from itertools import starmap

from glassbead.engines.supervised.base import Array
from glassbead.models.images import ImageModel

FLOAT_TYPE = 1


def _encode_varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _encode_varint(value >> 7)


def _encode_field(number: int, *values: int | str | bytes) -> bytes:
    """Encode a field once for each of `values`."""
    encoded = b""
    for value in values:
        if isinstance(value, int):
            encoded += _encode_varint(number << 3) + _encode_varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _encode_varint(number << 3 | 2) + _encode_varint(len(data)) + data
    return encoded


def _encode_node(operator: str, inputs: Sequence[str], output: str) -> bytes:
    return _encode_field(1, *inputs) + _encode_field(2, output) + _encode_field(4, operator)


def _encode_tensor(name: str, array: Array) -> bytes:
    description = _encode_field(1, *array.shape) + _encode_field(2, FLOAT_TYPE) + _encode_field(8, name)
    return description + _encode_field(9, array.astype("<f4").tobytes())


def _encode_output(name: str, shape: Sequence[int]) -> bytes:
    dimensions = _encode_field(1, *(_encode_field(1, length) for length in shape))
    tensor_type = _encode_field(1, FLOAT_TYPE) + _encode_field(2, dimensions)
    return _encode_field(1, name) + _encode_field(2, _encode_field(1, tensor_type))


def build_onnx_file(model: ImageModel) -> bytes:
    """Return the encoder's graph, with the further outputs `probabilities` and `familiarity`."""
    nodes = [
        _encode_node("Gemm", ["embedding", "weights", "biases"], "scores"),
        _encode_node("Softmax", ["scores"], "probabilities"),
        _encode_node("MatMul", ["embedding", "prototypes"], "similarities"),
        _encode_node("ReduceMax", ["similarities"], "familiarity"),
    ]
    arrays = {"weights": model.weights, "biases": model.biases, "prototypes": model.prototypes}
    outputs = {"probabilities": (1, len(model.classes)), "familiarity": (1, 1)}
    graph = (
        _encode_field(1, *nodes)
        + _encode_field(5, *starmap(_encode_tensor, arrays.items()))
        + _encode_field(12, *starmap(_encode_output, outputs.items()))
    )
    metadata = {
        "classes": json.dumps(model.classes),
        "size": str(model.image_size),
        "min_familiarity": repr(model.min_familiarity),
        "encoder": model.encoder.format_credit(),
    }
    entries = [_encode_field(1, key) + _encode_field(2, value) for key, value in metadata.items()]
    return model.encoder.read_file("model.onnx") + _encode_field(7, graph) + _encode_field(14, *entries)
