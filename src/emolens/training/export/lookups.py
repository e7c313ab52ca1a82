"""Folds a linear layer into the embeddings that it reads: a lookup costs less than a product.

    (s · E[id]) W = s · (E W)[id]        [a; b] W = a Wₐ + b W_b

Moving, padding and cutting the tokens comes to the same before the product as after it.
"""

from functools import reduce

import numpy as np
from onnx import NodeProto

from emolens.training.export.integers import lookup
from emolens.training.export.rewriter import Rewriter, attributes

_MOVES = ("Cast", "Pad", "Slice", "Transpose")


def embedded_width(graph: Rewriter, source: str) -> int:
    """The width of `source` if a layer that reads it can be folded, and otherwise 0."""
    node = graph.makers.get(source)
    if node is None:
        return 0
    if node.op_type == "Gather":
        table = graph.weights.get(node.input[0])
        return table.dims[1] if table and len(table.dims) == 2 else 0
    if node.op_type == "Concat" and attributes(node)["axis"] in (2, -1):
        widths = [embedded_width(graph, part) for part in node.input]
        return sum(widths) if all(widths) else 0
    return embedded_width(graph, node.input[0]) if _moves(node) or _weights(graph, node) else 0


def folded_product(graph: Rewriter, source: str, weight: np.ndarray, factor: str = "") -> str:
    """`source` through a linear layer of this `weight` [outputs, inputs], times `factor`."""
    node = graph.makers[source]
    first, *others = node.input
    if node.op_type == "Gather":
        table = graph.array(first) @ weight.T
        return lookup(graph, table, f"{first}/folded{len(graph.built)}", others[0], factor)
    if node.op_type == "Mul":
        return folded_product(graph, first, weight, others[0])
    if node.op_type == "Concat":
        ends = np.cumsum([embedded_width(graph, part) for part in node.input])
        blocks = zip(node.input, np.split(weight, ends[:-1], axis=1), strict=True)
        parts = [folded_product(graph, part, block) for part, block in blocks]
        return reduce(lambda total, part: graph.add("Add", [total, part]), parts)
    inputs = [folded_product(graph, first, weight), *others]
    return graph.add(node.op_type, inputs, **attributes(node))


def _moves(node: NodeProto) -> bool:
    return node.op_type in _MOVES and attributes(node).get("perm", [2])[-1] == 2


def _weights(graph: Rewriter, node: NodeProto) -> bool:
    """Whether `node` multiplies each token's embedding by a number from the featuriser."""
    if node.op_type != "Mul" or not graph.made_by("Gather", node.input[0]):
        return False
    widened = graph.made_by("Unsqueeze", node.input[1])
    return bool(widened and widened.input[0] in (each.name for each in graph.graph.input))
