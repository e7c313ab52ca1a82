"""Stores a graph's weights in fewer bits, and reads them back."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

# Smaller tensors are not worth their rounding error.
_SMALLEST_ROUNDED = 8192
# Without VNNI, x86 adds pairs of uint8 × int8 products in 16 bits: 7-bit weights cannot overflow.
_MATRIX_LEVELS = 63
_LEVELS = 127


def to_int8(model: onnx.ModelProto, mean_inputs: Mapping[str, np.ndarray]) -> None:
    """Run linear layers in integers, and store them and the embeddings as int8.

    Each token's activations get their own scale, so a text's scores never depend on its batch.
    `mean_inputs` holds each linear layer's typical input, by the layer's name.
    """
    graph = _Rewriter(model)
    transposed = {
        node.output[0]: node.input[0] for node in graph.nodes if node.op_type == "Transpose"
    }
    for node in graph.nodes:
        if node.op_type == "MatMul" and graph.is_large(transposed.get(node.input[1], "")):
            graph.integer_product(node, transposed[node.input[1]], mean_inputs)
        elif node.op_type == "Gather" and graph.is_large(node.input[0]):
            graph.integer_lookup(node)
        else:
            graph.rewritten.append(node)
    graph.commit()
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def to_float16(model: onnx.ModelProto) -> None:
    """Store large weights in half precision. A CPU widens them again as it loads the graph."""
    graph = _Rewriter(model)
    for name in filter(graph.is_large, list(graph.weights)):
        half = graph.constant(f"{name}.half", graph.array(name).astype(np.float16))
        del graph.weights[name]
        graph.add("Cast", [half], name, to=TensorProto.FLOAT)
    graph.rewritten += graph.nodes
    graph.commit()


def read_weights(path: Path) -> dict[str, np.ndarray]:
    """A graph's weights as floats, under their PyTorch names."""
    graph = onnx.load(path).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = dict(stored)
    for stored_name, values in stored.items():
        name, _, form = stored_name.rpartition(".")
        if form == "rows":
            weights[name] = values * stored[f"{name}.row_scales"]
        elif form == "columns":
            weights[name] = (values * stored[f"{name}.column_scales"]).T
        elif form == "half":
            weights[name] = values.astype(np.float32)
    # The exporter stores equal tensors once.
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]]
    return weights


def _rounded(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Integers within ±`levels`, and each row's scale [rows, 1]."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / levels
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)


class _Rewriter:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.graph = model.graph
        self.nodes = list(self.graph.node)
        self.weights = {tensor.name: tensor for tensor in self.graph.initializer}
        self.rewritten: list[NodeProto] = []
        self.quantised: set[str] = set()

    def is_large(self, name: str) -> bool:
        tensor = self.weights.get(name)
        if tensor is None or tensor.data_type != TensorProto.FLOAT or len(tensor.dims) != 2:
            return False
        return min(tensor.dims) >= 32 and tensor.dims[0] * tensor.dims[1] >= _SMALLEST_ROUNDED

    def array(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self.weights[name])

    def constant(self, name: str, values: np.ndarray) -> str:
        self.weights[name] = numpy_helper.from_array(values, name)
        return name

    def add(self, operator: str, inputs: list[str], output: str, **attributes: object) -> str:
        self.rewritten.append(helper.make_node(operator, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def integer_product(
        self, node: NodeProto, weight: str, mean_inputs: Mapping[str, np.ndarray]
    ) -> None:
        source, result = node.input[0], node.output[0]
        step = self.constant("activation_step", np.array(1 / _LEVELS, np.float32))
        zero = self.constant("activation_zero", np.array(128, np.uint8))
        peak, integers = f"{source}.peak", f"{source}.uint8"
        if source not in self.quantised:
            self.quantised.add(source)
            self.add("ReduceMax", [self.add("Abs", [source], f"{source}.size")], peak, axes=[-1])
            # A row of zeros divides to NaN and rounds to anything; its peak makes it zero again.
            unit = self.add("Div", [source, peak], f"{source}.unit")
            self.add("QuantizeLinear", [unit, step, zero], integers)
        values, scales = _rounded(self.array(weight), _MATRIX_LEVELS)
        layer = weight.removesuffix(".weight")
        if (
            layer in mean_inputs
            and f"{layer}.bias" in self.weights
            and weight not in self.quantised
        ):
            # A few inputs are always large, so most of the rounding error is a constant shift.
            shift = (self.array(weight) - values * scales) @ mean_inputs[layer]
            self.constant(f"{layer}.bias", self.array(f"{layer}.bias") + shift)
        self.quantised.add(weight)
        columns = self.constant(f"{weight}.columns", values.T)
        column_scales = self.constant(f"{weight}.column_scales", scales.ravel())
        inputs = [integers, columns, step, column_scales, zero]
        product = self.add(
            "MatMulIntegerToFloat", inputs, f"{result}.unscaled", domain="com.microsoft"
        )
        self.add("Mul", [product, peak], result)

    def integer_lookup(self, node: NodeProto) -> None:
        (table, ids), result = node.input, node.output[0]
        values, scales = _rounded(self.array(table), _LEVELS)
        rows = self.add("Gather", [self.constant(f"{table}.rows", values), ids], f"{result}.int8")
        row_scales = self.constant(f"{table}.row_scales", scales)
        floats = self.add("Cast", [rows], f"{result}.float", to=TensorProto.FLOAT)
        self.add("Mul", [floats, self.add("Gather", [row_scales, ids], f"{result}.scale")], result)

    def commit(self) -> None:
        """Replace the graph's contents with what its outputs still need."""
        needed = {output.name for output in self.graph.output}
        kept = []
        for node in reversed(self.rewritten):
            if needed.intersection(node.output):
                needed.update(node.input)
                kept.append(node)
        weights = [tensor for name, tensor in self.weights.items() if name in needed]
        del self.graph.node[:], self.graph.initializer[:]
        self.graph.node.extend(reversed(kept))
        self.graph.initializer.extend(weights)
