"""Lookups and matrix products in 8 bits. No scale ever comes from a whole batch."""

import numpy as np
from onnx import TensorProto

from emolens.training.export.rewriter import Builder

# Without VNNI, x86 adds pairs of uint8 × int8 products in 16 bits: 7-bit weights cannot overflow.
_MATRIX_LEVELS = 63
_LEVELS = 127


def quantise(graph: Builder, source: str) -> str:
    """`source`, which lies within ±1, as the input of a `product`."""
    return graph.add("QuantizeLinear", [source, *_activation_scale(graph)])


def product(
    graph: Builder, integers: str, weight: np.ndarray, name: str, bias: np.ndarray | None = None
) -> str:
    """A linear layer with this `weight` [outputs, inputs], which is stored under `name`."""
    step, zero = _activation_scale(graph)
    values, scales = _rounded(weight, _MATRIX_LEVELS)
    columns = graph.constant(values.T, f"{name}.columns")
    inputs = [
        integers,
        columns,
        step,
        graph.constant(scales.ravel(), f"{name}.column_scales"),
        zero,
    ]
    if bias is not None:
        inputs += ["", graph.constant(bias)]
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


def _activation_scale(graph: Builder) -> tuple[str, str]:
    return (
        graph.constant(np.array(1 / _LEVELS, np.float32), f"{graph.prefix}/activation_step"),
        graph.constant(np.array(128, np.uint8), f"{graph.prefix}/activation_zero"),
    )


def _rounded(matrix: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Integers within ±`levels`, and each row's scale [rows, 1]."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / levels
    return np.rint(matrix / scales).astype(np.int8), scales.astype(np.float32)
