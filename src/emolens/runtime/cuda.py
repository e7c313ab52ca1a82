"""Runs a model's graph in half precision on ONNX Runtime's CUDA provider."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from emolens.errors import ModelError, require_extra
from emolens.runtime.engine import onnxruntime

if TYPE_CHECKING:
    from onnx import ModelProto, NodeProto

_PROVIDER = "CUDAExecutionProvider"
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
    session = onnxruntime.InferenceSession(
        half_precision(path).SerializeToString(), options, [_PROVIDER]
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
    for product in graph.get_nodes_by_op_type("MatMulIntegerToFloat"):
        integers, columns, _, scales, _ = product.input
        source = makers[makers[integers].input[0]].input[0]
        [rescale] = readers[product.output[0]]
        weights = graph.get_constant_value(columns) * graph.get_constant_value(scales)
        name = f"{product.output[0]}.weights"
        graph.add_initializer(onnx.numpy_helper.from_array(weights, name))
        rescale.CopyFrom(onnx.helper.make_node("MatMul", [source, name], list(rescale.output)))
    for convolution in graph.get_nodes_by_op_type("Conv"):
        _as_shifted_sum(graph, convolution)
    graph.prune_graph()
    with warnings.catch_warnings(action="ignore"):  # one for each tiny weight that it rounds
        graph.model = convert_float_to_float16(graph.model, keep_io_types=True)
    graph.topological_sort()
    return graph.model


def _as_shifted_sum(graph: Any, convolution: "NodeProto") -> None:
    """Replace the fast encoder's depthwise convolution: cuDNN plans anew for every batch shape."""
    from onnx import helper, numpy_helper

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
