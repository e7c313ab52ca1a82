"""Stores a graph's weights in fewer bits, and reads them back."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from emolens.training.export.activations import LayerInput
from emolens.training.export.integers import Quantised, lookup, product, quantise, rounding_error
from emolens.training.export.lookups import embedded_width, folded_product
from emolens.training.export.recurrence import add_scan, repays_scan
from emolens.training.export.rewriter import Rewriter


def to_int8(model: onnx.ModelProto, observed: Mapping[str, LayerInput]) -> None:
    """Run linear layers in integers, and store them and the embeddings as int8.

    A layer's input has the fixed scale in `observed`, which is quicker, or else a scale for each
    token. Either way a text's scores never depend on its batch.
    """
    graph = _Int8Rewriter(model, observed)
    for node in graph.nodes:
        graph.rewrite(node)
    graph.commit()
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def to_float16(model: onnx.ModelProto) -> None:
    """Store large weights in half precision. A CPU widens them again as it loads the graph."""
    graph = Rewriter(model)
    for name in filter(graph.is_large, list(graph.weights)):
        half = graph.constant(graph.array(name).astype(np.float16), f"{name}.half")
        del graph.weights[name]
        graph.add("Cast", [half], name, to=TensorProto.FLOAT)
    graph.built += graph.nodes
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
            weights[name] *= stored.get(f"{name}.damping", 1)
        elif form == "half":
            weights[name] = values.astype(np.float32)
    # The exporter stores equal tensors once.
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]]
    return weights


class _Int8Rewriter(Rewriter):
    def __init__(self, model: onnx.ModelProto, observed: Mapping[str, LayerInput]) -> None:
        super().__init__(model)
        self._observed = dict(observed)
        self._quantised: dict[str, tuple[Quantised, str]] = {}
        self._included_biases: set[str] = set()

    def rewrite(self, node: NodeProto) -> None:
        operator, inputs, result = node.op_type, node.input, node.output[0]
        if operator == "MatMul":
            self._product(node)
        elif operator == "Gather" and self.is_large(inputs[0]):
            self.add("Identity", [lookup(self, self.array(inputs[0]), *inputs)], result)
        elif operator == "Add" and inputs[0] in self._included_biases:
            self._included_biases.remove(inputs[0])
            self.add("Identity", [inputs[1]], result)
        elif operator in ("GRU", "LSTM") and repays_scan(self, node):
            add_scan(self, node, partial(self._linear, inputs[0]))
        else:
            self.built.append(node)

    def _product(self, node: NodeProto) -> None:
        (source, other), result = node.input, node.output[0]
        transposed = self.made_by("Transpose", other)
        if transposed and self.is_large(name := transposed.input[0]):
            self.add("Identity", [self._linear(source, self.array(name), name)], result)
        elif inner := self.made_by("MatMul", other):
            # Linear attention, Q(KᵀV). A window is shorter than it is wide, so (QKᵀ)V is less work.
            self.add(
                "MatMul", [self.add("MatMul", [source, inner.input[0]]), inner.input[1]], result
            )
        else:
            self.built.append(node)

    def _linear(self, source: str, weight: np.ndarray, name: str = "") -> str:
        """`source` through `weight` [outputs, inputs], whose `name` is PyTorch's if it has one."""
        if embedded_width(self, source) == weight.shape[1]:
            return folded_product(self, source, weight)
        layer = name.removesuffix(".weight")
        observed, bias = self._observed.pop(layer, None), f"{layer}.bias"
        if observed and bias in self.weights:
            mean = observed.mean
            if (damping := observed.damping) is not None:
                source = self.add("Mul", [source, self.constant(damping, f"{name}.damping")])
                weight, mean = weight / damping, mean * damping
            # A few inputs are always large, so most of the rounding error is a constant shift.
            self.constant(self.array(bias) + rounding_error(weight) @ mean, bias)
            if observed.scale:
                self._included_biases.add(bias)
                return product(self, quantise(self, source, observed.scale), weight, name, bias)
        if source not in self._quantised:
            peak = self.add("ReduceMax", [self.add("Abs", [source])], axes=[-1])
            # A row of zeros divides to NaN and rounds to anything; its peak makes it zero again.
            self._quantised[source] = quantise(self, self.add("Div", [source, peak])), peak
        integers, peak = self._quantised[source]
        name = name or f"{source}/weight{len(self.built)}"
        return self.add("Mul", [product(self, integers, weight, name), peak])
