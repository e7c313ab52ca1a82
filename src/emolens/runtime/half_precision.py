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
    makers, readers = graph.output_name_to_node(), graph.input_name_to_nodes()
    # Undo each int8 product of training.export.weights: Div, QuantizeLinear, the product, Mul.
    for product in list(graph.model.graph.node):
        if product.op_type == _INTEGER_PRODUCT:
            source = makers[makers[product.input[0]].input[0]].input[0]
            [rescale] = readers[product.output[0]]
            inputs = [source, _add_weights(graph, graph.model.graph, product)]
            rescale.CopyFrom(helper.make_node("MatMul", inputs, list(rescale.output)))
    for convolution in graph.get_nodes_by_op_type("Conv"):
        _as_shifted_sum(graph, convolution)
    graph.prune_graph()
    # Those in a recurrent layer's loop have one fixed scale, and a bias.
    for body in graph.graphs()[1:]:
        for product in body.node:
            if product.op_type == _INTEGER_PRODUCT:
                source, bias = makers[product.input[0]].input[0], product.input[6]
                inputs = [source, _add_weights(graph, body, product), bias]
                product.CopyFrom(helper.make_node("Gemm", inputs, list(product.output)))
        body.node.remove(next(node for node in body.node if node.op_type == "QuantizeLinear"))
    with warnings.catch_warnings(action="ignore"):  # one for each tiny weight that it rounds
        graph.model = convert_float_to_float16(graph.model, keep_io_types=True)
    graph.topological_sort()
    return graph.model


def _as_shifted_sum(graph: OnnxModel, convolution: NodeProto) -> None:
    """Replace the fast encoder's depthwise convolution: cuDNN plans anew for every batch shape."""
    [result], nodes = convolution.output, []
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
