"""Turns a stored graph into one that a GPU runs well: float16, with no integer products."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import GraphProto, ModelProto, NodeProto, helper, numpy_helper

import emolens.runtime.engine  # noqa: F401  # first, so that ONNX Runtime's telemetry is off

# isort: split
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

_INTEGER_PRODUCT = "MatMulIntegerToFloat"


def half_precision(path: Path) -> ModelProto:
    """The graph at `path`, computing in float16 with the same inputs and outputs."""
    graph = OnnxModel(onnx.load(path))
    # A recurrent layer's loop is a graph too, and comes first since its owner's nodes are copied.
    for owner in reversed(graph.graphs()):
        _undo_integer_products(graph, owner)
    for convolution in graph.get_nodes_by_op_type("Conv"):
        _as_shifted_sum(graph, convolution)
    graph.prune_graph()
    with warnings.catch_warnings(action="ignore"):  # one for each tiny weight that it rounds
        graph.model = convert_float_to_float16(graph.model, keep_io_types=True)
    graph.topological_sort()
    return graph.model


def _undo_integer_products(graph: OnnxModel, owner: GraphProto) -> None:
    """Put float products in the place of those that training.export.weights made."""
    makers, readers = graph.output_name_to_node(), graph.input_name_to_nodes()
    nodes: list[NodeProto] = []
    for node in owner.node:
        if node.op_type == _INTEGER_PRODUCT:
            source, [result] = makers[node.input[0]].input[0], node.output
            weights = _add_weights(graph, owner, node)
            if bias := node.input[6:]:  # with a fixed scale
                nodes.append(helper.make_node("MatMul", [source, weights], [f"{result}.plain"]))
                nodes.append(helper.make_node("Add", [f"{result}.plain", *bias], [result]))
            else:  # between a Div and a Mul by each token's scale
                [rescale] = readers[result]
                inputs = [makers[source].input[0], weights]
                rescale.CopyFrom(helper.make_node("MatMul", inputs, list(rescale.output)))
        elif node.op_type != "QuantizeLinear":
            nodes.append(node)
    del owner.node[:]
    owner.node.extend(nodes)


def _as_shifted_sum(graph: OnnxModel, convolution: NodeProto) -> None:
    """Replace the fast encoder's depthwise convolution: cuDNN plans anew for every batch shape."""
    [result] = convolution.output
    nodes: list[NodeProto] = []
    weights, bias = map(graph.get_constant_value, convolution.input[1:])
    channels, _, _, kernel = weights.shape

    def add(operator: str, *inputs: Any) -> str:
        output = f"{result}.{len(nodes)}"
        names = [
            each if isinstance(each, str) else f"{output}.{i}" for i, each in enumerate(inputs)
        ]
        for name, each in zip(names, inputs, strict=True):
            if not isinstance(each, str):
                graph.add_initializer(numpy_helper.from_array(np.asarray(each), name))
        nodes.append(helper.make_node(operator, names, [output]))
        return output

    padded = add("Pad", convolution.input[0], [0, 0, 0, kernel // 2] * 2)
    total = bias.reshape(channels, 1, 1)
    for shift in range(kernel):
        shifted = add("Slice", padded, [shift], [shift + 1 - kernel or 2**31], [3])
        total = add("Add", add("Mul", shifted, weights[..., shift]), total)
    nodes[-1].output[0] = result
    graph.remove_node(convolution)
    graph.add_nodes(nodes)


def _add_weights(graph: OnnxModel, owner: GraphProto, product: NodeProto) -> str:
    """Give `owner` the weights of an integer product as floats, and return their name."""
    columns, scales = (graph.get_constant_value(product.input[place]) for place in (1, 3))
    name = f"{product.output[0]}.weights"
    owner.initializer.append(numpy_helper.from_array(columns * scales, name))
    return name
