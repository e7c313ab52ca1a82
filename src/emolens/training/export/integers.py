"""Lookups and matrix products in 8 bits. No scale ever comes from a whole batch."""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from emolens.training.export.rewriter import Builder

# Without VNNI, x86 adds pairs of uint8 × int8 products in 16 bits: 7-bit weights cannot overflow.
_MATRIX_LEVELS = 63
_LEVELS = 127


class Scale(NamedTuple):
    """How activations become bytes: round(x / step) + zero. The default holds ±1."""

    step: float = 1 / _LEVELS
    zero: int = 128

    @classmethod
    def between(cls, low: float, high: float) -> "Scale":
        """The finest scale that holds `low`, `high` and zero."""
        low, high = min(low, 0.0), max(high, 1e-12)
        step = (high - low) / 255
        return cls(step, round(-low / step))


class Quantised(NamedTuple):
    """The names of some activations as bytes, and of their scale's parts."""

    integers: str
    step: str
    zero: str


def quantise(graph: Builder, source: str, scale: Scale | None = None) -> Quantised:
    """`source` as the input of a `product`. Values beyond `scale` are clipped."""
    step, zero = scale or Scale()
    names = graph.constant(np.array(step, np.float32)), graph.constant(np.array(zero, np.uint8))
    return Quantised(graph.add("QuantizeLinear", [source, *names]), *names)


def product(
    graph: Builder, source: Quantised, weight: np.ndarray, name: str, bias: str = ""
) -> str:
    """A linear layer with this `weight` [outputs, inputs], which is stored under `name`."""
    values, scales = _rounded(weight, _MATRIX_LEVELS)
    columns = graph.constant(values.T, f"{name}.columns")
    column_scales = graph.constant(scales.ravel(), f"{name}.column_scales")
    inputs = [source.integers, columns, source.step, column_scales, source.zero]
    if bias:
        inputs += ["", bias]
    return graph.add("MatMulIntegerToFloat", inputs, domain="com.microsoft")


def rounding_error(weight: np.ndarray) -> np.ndarray:
    """What `product` loses of `weight`."""
    values, scales = _rounded(weight, _MATRIX_LEVELS)
    return weight - values * scales


def lookup(graph: Builder, table: np.ndarray, name: str, ids: str, factor: str = "") -> str:
    """The rows of `table`, which is stored under `name`, each times its `factor` if given."""
    values, scales = _rounded(table, _LEVELS)
    rows = graph.add("Gather", [graph.constant(values, f"{name}.rows"), ids])
    scale = graph.add("Gather", [graph.constant(scales, f"{name}.row_scales"), ids])
    if factor:
        scale = graph.add("Mul", [scale, factor])
    return graph.add("Mul", [graph.add("Cast", [rows], to=TensorProto.FLOAT), scale])


def _rounded(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Integers within ±`levels`, and each row's scale [rows, 1]."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / levels
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)
