"""Runs a model's graph in half precision on ONNX Runtime's CUDA provider."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emolens.errors import ModelError, require_extra
from emolens.runtime.engine import onnxruntime

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto

_PROVIDER = "CUDAExecutionProvider"
_INTEGER_PRODUCT = "MatMulIntegerToFloat"
# The higher levels are for CPUs, and crash on some half-precision graphs.
OPTIMISATION = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
_ADVICE = 'docs/scale.md shows how to set one up; or use device="cpu".'


def require_cuda() -> None:
    """Raise unless the installed ONNX Runtime was built for CUDA."""
    if _PROVIDER not in onnxruntime.get_available_providers():
        raise ModelError(
            "The device 'cuda' needs an NVIDIA GPU and onnxruntime-gpu, but the installed ONNX "
            f"Runtime has no CUDA provider. {_ADVICE}"
        )
    require_extra("cuda", "onnx")


def cuda_session(path: Path, options: Any) -> onnxruntime.InferenceSession:
    onnxruntime.preload_dlls()  # finds CUDA libraries that were installed with pip
    options.graph_optimization_level = OPTIMISATION
    # An exhaustive search would be run again for every batch shape.
    provider = (_PROVIDER, {"cudnn_conv_algo_search": "HEURISTIC"})
    session = onnxruntime.InferenceSession(
        half_precision(path).SerializeToString(), options, [provider]
    )
    # ONNX Runtime falls back to the CPU without raising.
    if _PROVIDER not in session.get_providers():
        raise ModelError(
            f"The device 'cuda' needs a working NVIDIA GPU, but none started. {_ADVICE}"
        )
    session.disable_fallback()
    return session


def half_precision(path: Path) -> "ModelProto":
    """The graph at `path`, computing in float16 with the same inputs and outputs."""
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    graph = OnnxModel(onnx.load(path))
    makers, readers = graph.output_name_to_node(), graph.input_name_to_nodes()
    # Undo each int8 product of training.export.weights: Div, QuantizeLinear, the product, Mul.
    for product in list(graph.model.graph.node):
        if product.op_type == _INTEGER_PRODUCT:
            source = makers[makers[product.input[0]].input[0]].input[0]
            [rescale] = readers[product.output[0]]
            inputs = [source, _add_weights(graph, graph.model.graph, product)]
            rescale.CopyFrom(onnx.helper.make_node("MatMul", inputs, list(rescale.output)))
    graph.prune_graph()
    # Those in a recurrent layer's loop have one fixed scale, and a bias.
    for body in graph.graphs()[1:]:
        for product in body.node:
            if product.op_type == _INTEGER_PRODUCT:
                source, bias = makers[product.input[0]].input[0], product.input[6]
                inputs = [source, _add_weights(graph, body, product), bias]
                product.CopyFrom(onnx.helper.make_node("Gemm", inputs, list(product.output)))
        body.node.remove(next(node for node in body.node if node.op_type == "QuantizeLinear"))
    with warnings.catch_warnings(action="ignore"):  # one for each tiny weight that it rounds
        graph.model = convert_float_to_float16(graph.model, keep_io_types=True)
    graph.topological_sort()
    return graph.model


def _add_weights(graph: Any, owner: "GraphProto", product: "NodeProto") -> str:
    """Give `owner` the weights of an integer product as floats, and return their name."""
    from onnx import numpy_helper

    columns, scales = (graph.get_constant_value(product.input[place]) for place in (1, 3))
    name = f"{product.output[0]}.weights"
    owner.initializer.append(numpy_helper.from_array(columns * scales, name))
    return name
