"""Writes DINOv2-small as an ONNX graph with 8-bit matrices, without PyTorch or ONNX Runtime.

The input `pixels` is one RGB image, as uint8 of shape (size, size, 3), where size is a multiple of 14. The
output `embedding` is the class token after the last layer norm, with unit length and shape (1, 384).

The blocks after the first are in both branches of an If node, which share the weights. Integer products are about twice as
fast on a CPU, but WebGPU has no operator for them, so the other branch dequantises the weights. The condition
is the constant `use_float`, so a runtime discards one branch at load time. It is the file's first tensor, and
web/image-encoder.js overwrites its byte.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, checker, helper, numpy_helper
from safetensors.numpy import load_file

WIDTH, HEAD_COUNT, LAYER_COUNT = 384, 6, 12
HEAD_WIDTH = WIDTH // HEAD_COUNT
PATCH_SIZE, PRETRAINED_GRID_SIZE = 14, 37
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# uint8 weights, since the kernels for int8 weights saturate on x86 processors without VNNI.
WEIGHT_ZERO_POINT = 128
OPSET_VERSION, IR_VERSION = 20, 9

type Weights = Mapping[str, NDArray[Any]]


class GraphBuilder:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.initializers: dict[bytes, TensorProto] = {}
        self.value_count = 0
        self.use_float = True

    def add_constant(self, value: ArrayLike, dtype: type[np.generic] = np.float32) -> str:
        """Return the name of a constant. Equal constants are stored once."""
        tensor = numpy_helper.from_array(np.asarray(value, dtype))
        key = tensor.SerializeToString()
        tensor.name = f"constant{len(self.initializers)}"
        return str(self.initializers.setdefault(key, tensor).name)

    def add_integers(self, *values: int) -> str:
        return self.add_constant(values, np.int64)

    def add_node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.add_multi_output_node(operator, 1, *inputs, **attributes)[0]

    def add_multi_output_node(self, operator: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"value{self.value_count + index}" for index in range(count)]
        self.value_count += count
        self.nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def add_layer_norm(self, x: str, prefix: str) -> str:
        scale, bias = (self.add_constant(self.weights[f"{prefix}.{name}"]) for name in ("weight", "bias"))
        return self.add_node("LayerNormalization", x, scale, bias, epsilon=1e-6)

    def add_linear(self, x: str, prefix: str, output_scale: ArrayLike = 1.0) -> str:
        """Add a linear layer with per-channel weight scales. Unless `use_float`, it quantises its input."""
        matrix = self.weights[f"{prefix}.weight"].T * output_scale
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / 127
        quantised_matrix = self.add_constant(np.round(matrix / scales) + WEIGHT_ZERO_POINT, np.uint8)
        if self.use_float:
            zero_points = self.add_constant(np.full(len(scales), WEIGHT_ZERO_POINT), np.uint8)
            inputs = quantised_matrix, self.add_constant(scales), zero_points
            product = self.add_node("MatMul", x, self.add_node("DequantizeLinear", *inputs, axis=1))
        else:
            zero_point = self.add_constant(WEIGHT_ZERO_POINT, np.uint8)
            quantised_x, x_scale, x_zero_point = self.add_multi_output_node("DynamicQuantizeLinear", 3, x)
            product = self.add_node("MatMulInteger", quantised_x, quantised_matrix, x_zero_point, zero_point)
            scale = self.add_node("Mul", x_scale, self.add_constant(scales))
            product = self.add_node("Mul", self.add_node("Cast", product, to=TensorProto.FLOAT), scale)
        return self.add_node("Add", product, self.add_constant(self.weights[f"{prefix}.bias"] * output_scale))

    def add_tokens(self) -> str:
        """Add the class token and the patch tokens, each with its position embedding."""
        weights = self.weights
        x = self.add_node("Cast", "pixels", to=TensorProto.FLOAT)
        x = self.add_node("Sub", x, self.add_constant(np.multiply(IMAGENET_MEAN, 255)))
        x = self.add_node("Div", x, self.add_constant(np.multiply(IMAGENET_DEVIATION, 255)))
        x = self.add_node("Unsqueeze", self.add_node("Transpose", x, perm=[2, 0, 1]), self.add_integers(0))
        kernel, bias = (
            self.add_constant(weights[f"embeddings.patch_embeddings.projection.{name}"])
            for name in ("weight", "bias")
        )
        x = self.add_node("Conv", x, kernel, bias, strides=[PATCH_SIZE] * 2)
        positions = weights["embeddings.position_embeddings"][0]
        grid = positions[1:].T.reshape(1, WIDTH, PRETRAINED_GRID_SIZE, PRETRAINED_GRID_SIZE)
        grid_name = self.add_node("Cast", self.add_constant(grid, np.float16), to=TensorProto.FLOAT)
        resized_grid = self.add_node("Resize", grid_name, "", "", self.add_node("Shape", x), mode="cubic")
        x = self.add_node("Reshape", self.add_node("Add", x, resized_grid), self.add_integers(WIDTH, -1))
        class_token = self.add_constant(weights["embeddings.cls_token"][0] + positions[:1])
        return self.add_node("Concat", class_token, self.add_node("Transpose", x, perm=[1, 0]), axis=0)

    def add_block(self, x: str, prefix: str, class_token_only: bool) -> str:
        def project_heads(tokens: str, name: str, permutation: list[int], scale: float = 1.0) -> str:
            projection = self.add_linear(tokens, f"{prefix}.attention.attention.{name}", scale)
            heads = self.add_node("Reshape", projection, self.add_integers(-1, HEAD_COUNT, HEAD_WIDTH))
            return self.add_node("Transpose", heads, perm=permutation)

        queries = normalised = self.add_layer_norm(x, f"{prefix}.norm1")
        if class_token_only:
            x, queries = (self.add_node("Gather", tokens, self.add_integers(0)) for tokens in (x, normalised))
        scores = self.add_node(
            "MatMul",
            project_heads(queries, "query", [1, 0, 2], HEAD_WIDTH**-0.5),
            project_heads(normalised, "key", [1, 2, 0]),
        )
        values = project_heads(normalised, "value", [1, 0, 2])
        y = self.add_node("MatMul", self.add_node("Softmax", scores), values)
        y = self.add_node("Transpose", y, perm=[1, 0, 2])
        y = self.add_node("Reshape", y, self.add_integers(-1, WIDTH))
        layer_scales = [self.weights[f"{prefix}.layer_scale{number}.lambda1"] for number in (1, 2)]
        x = self.add_node("Add", x, self.add_linear(y, f"{prefix}.attention.output.dense", layer_scales[0]))
        y = self.add_linear(self.add_layer_norm(x, f"{prefix}.norm2"), f"{prefix}.mlp.fc1")
        y = self.add_linear(self.add_node("Gelu", y), f"{prefix}.mlp.fc2", layer_scales[1])
        return self.add_node("Add", x, y)

    def build_branch(self, x: str, use_float: bool) -> GraphProto:
        """Return a subgraph that maps the tokens `x` to the class token after the last block."""
        outer_nodes, self.nodes, self.use_float = self.nodes, [], use_float
        for index in range(1, LAYER_COUNT):
            x = self.add_block(x, f"encoder.layer.{index}", class_token_only=index == LAYER_COUNT - 1)
        branch_nodes, self.nodes = self.nodes, outer_nodes
        output = helper.make_tensor_value_info(x, TensorProto.FLOAT, [1, WIDTH])
        return helper.make_graph(branch_nodes, "float" if use_float else "integer", [], [output])


def convert_weights(sources: Mapping[str, Path]) -> dict[str, bytes]:
    builder = GraphBuilder(load_file(sources["model.safetensors"]))
    # With 8-bit inputs to the first block, a line drawing's embedding has a cosine of 0.9 with the exact one.
    x = builder.add_block(builder.add_tokens(), "encoder.layer.0", class_token_only=False)
    float_branch, integer_branch = builder.build_branch(x, True), builder.build_branch(x, False)
    x = builder.add_node("If", "use_float", then_branch=float_branch, else_branch=integer_branch)
    x = builder.add_layer_norm(x, "layernorm")
    length = builder.add_node("ReduceL2", x, builder.add_integers(1))
    graph = helper.make_graph(
        [*builder.nodes, helper.make_node("Div", [x, length], ["embedding"])],
        "dinov2-small",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["size", "size", 3])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, [1, WIDTH])],
        list(builder.initializers.values()),
    )
    opset = helper.make_opsetid("", OPSET_VERSION)
    model = helper.make_model(graph, opset_imports=[opset], ir_version=IR_VERSION)
    prefix = ModelProto(graph=GraphProto(initializer=[numpy_helper.from_array(np.array(False), "use_float")]))
    content = prefix.SerializeToString() + model.SerializeToString()  # Concatenated messages are merged.
    checker.check_model(content)
    return {"model.onnx": content}
