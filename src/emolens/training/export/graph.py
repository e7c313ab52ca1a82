"""Writes a network as an ONNX graph, and checks that the two agree."""

import io
import math
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from emolens.errors import ModelError
from emolens.runtime.features import Features
from emolens.runtime.graph import Graph
from emolens.runtime.manifest import Precision
from emolens.training.examples import run_network
from emolens.training.export.activations import LayerInput, layer_inputs
from emolens.training.export.weights import to_float16, to_int8

_OPSET = 17
# The most that logits may differ on average, as a share of their spread.
_TOLERANCE = {"float32": 1e-3, "float16": 1e-2, "int8": 6e-2}
# The most that the speed of fixed scales may add to that.
_FIXED_SCALE_COST = 1e-2


def export_network(
    network: nn.Module, sample: Features, path: Path, precision: Precision
) -> Precision:
    """Write the graph of a text network, and return the precision that it has.

    A network that int8 rounds too coarsely is written in float32 instead.

    Raises:
        ModelError: If the graph disagrees with PyTorch on `sample` or on shorter texts.
    """
    network.cpu().eval()
    inputs = sample.stack(np.zeros(2, np.intp), min(7, int(sample.lengths.max())))
    try:
        exact = trace(network, inputs, {name: ["batch", "length"] for name in inputs})
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[0]
        raise ModelError(
            f"This network cannot be exported to ONNX ({cause}). Choose another."
        ) from error
    # Cut to lengths 1, 2 and 3 as well: tracing may have frozen the length that it saw.
    short = {name: np.resize(values, 6) for name, values in sample.tokens.items()}
    probes = Features.concatenate([sample, Features(np.array([1, 2, 3]), short)])
    # Half of the texts set the fixed scales, and the other half show what those clip.
    seen, unseen = np.arange(0, len(probes), 2), np.arange(1, len(probes), 2)
    with layer_inputs(network) as observed:
        on_seen = run_network(network, probes, seen)
    rows = np.concatenate([seen, unseen])
    expected = np.concatenate([on_seen, run_network(network, probes, unseen)])

    def write(precision: Precision, observed: Mapping[str, LayerInput]) -> float:
        """The graph's mean error, or infinity if it is past the tolerance."""
        model = onnx.load_from_string(exact)
        if precision == "int8":
            to_int8(model, observed)
        elif precision == "float16":
            to_float16(model)
        onnx.save(model, path)
        [logits] = Graph(path).start(probes, rows, ["logits"])()
        errors = np.abs(logits - expected).mean(axis=1) / max(expected.std(), 1e-3)
        tolerance = _TOLERANCE[precision]
        agrees = errors.mean() <= tolerance and errors.max() <= 10 * tolerance
        return float(errors.mean()) if agrees else math.inf

    by_token = {name: LayerInput(each.mean) for name, each in observed.items()}
    if (loss := write(precision, by_token)) < math.inf:
        can_fix_scales = precision == "int8" and any(each.scale for each in observed.values())
        if can_fix_scales and write(precision, observed) > loss + _FIXED_SCALE_COST:
            write(precision, by_token)
        return precision
    if precision != "float32" and write("float32", {}) < math.inf:
        return "float32"
    raise ModelError("The exported graph disagrees with PyTorch, so no model was written.")


def trace(
    network: nn.Module, inputs: Mapping[str, np.ndarray], axes: Mapping[str, Sequence[str]]
) -> bytes:
    """The serialised float32 graph of a network that takes named inputs and returns a dict.

    `axes` names the leading axes of each input, which may then have any size.
    """
    tensors = {name: torch.tensor(values) for name, values in inputs.items()}
    with torch.no_grad():
        outputs = list(network(**tensors))
    buffer = io.BytesIO()
    # The TorchScript exporter takes a second, not a minute, and keeps recurrent layers whole.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Positional(network, list(tensors)).eval(),
            tuple(tensors.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(tensors),
            output_names=outputs,
            dynamic_axes={name: dict(enumerate(names)) for name, names in axes.items()},
            opset_version=_OPSET,
            do_constant_folding=False,  # it would rename the weights
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    for tensor in model.graph.initializer:
        tensor.name = tensor.name.removeprefix("network.")
    for node in model.graph.node:
        node.input[:] = [name.removeprefix("network.") for name in node.input]
        node.output[:] = [name.removeprefix("network.") for name in node.output]
    # Traced sizes are only those of the example.
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return model.SerializeToString()


class _Positional(nn.Module):
    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(**dict(zip(self.names, inputs, strict=True))).values())
