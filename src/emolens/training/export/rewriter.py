"""Builds a new graph from a traced one, node by node."""

from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

# Smaller tensors are not worth their rounding error.
_SMALLEST_ROUNDED = 8192


class Builder:
    """Nodes and their weights. `prefix` starts the names that it makes up."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.weights: dict[str, TensorProto] = {}
        self.built: list[NodeProto] = []

    def array(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self.weights[name])

    def constant(self, values: np.ndarray, name: str = "") -> str:
        name = name or f"{self.prefix}/constant{len(self.weights)}"
        self.weights[name] = numpy_helper.from_array(values, name)
        return name

    def add(self, operator: str, inputs: list[str], output: str = "", **attributes: Any) -> str:
        output = output or f"{self.prefix}/{operator}{len(self.built)}"
        self.built.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


class Rewriter(Builder):
    """`nodes` are those of the traced graph, and `makers` has them by their outputs."""

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__("rewritten")
        self.graph = model.graph
        self.nodes = list(self.graph.node)
        self.makers = {output: node for node in self.nodes for output in node.output}
        self.weights = {tensor.name: tensor for tensor in self.graph.initializer}

    def is_large(self, name: str) -> bool:
        tensor = self.weights.get(name)
        if tensor is None or tensor.data_type != TensorProto.FLOAT or len(tensor.dims) != 2:
            return False
        return min(tensor.dims) >= 32 and tensor.dims[0] * tensor.dims[1] >= _SMALLEST_ROUNDED

    def made_by(self, operator: str, name: str) -> NodeProto | None:
        node = self.makers.get(name)
        return node if node and node.op_type == operator else None

    def value(self, name: str) -> np.ndarray:
        """A tensor that depends on no input of the graph."""
        if name in self.weights:
            return self.array(name)
        node = self.makers[name]
        inputs = {source: self.value(source) for source in node.input}
        [found] = ReferenceEvaluator(node).run([name], inputs)
        return np.asarray(found)

    def commit(self) -> None:
        """Replace the graph's contents with what its outputs still need."""
        needed = {output.name for output in self.graph.output}
        kept = []
        for node in reversed(self.built):
            if needed.intersection(node.output):
                needed.update(node.input)
                kept.append(node)
        weights = [tensor for name, tensor in self.weights.items() if name in needed]
        del self.graph.node[:], self.graph.initializer[:]
        self.graph.node.extend(reversed(kept))
        self.graph.initializer.extend(weights)


def attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}
