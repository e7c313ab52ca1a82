"""Intervals and exact tests for counts."""

import math

import numpy as np

from emolens.conversations.keys import Indices

_Z = 1.959964


def cross_count(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Indices:
    """How often each pair occurs, leaving out those with a -1."""
    cells = (rows * shape[1] + columns)[(rows >= 0) & (columns >= 0)]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def share_with_interval(count: int, total: int) -> tuple[float, float, float]:
    """`count / total`, and the ends of its 95% Wilson interval."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return (
        count / total,
        centre - margin if count else 0.0,
        centre + margin if count < total else 1.0,
    )


def chances(drawn: int, marked: int, total: int) -> tuple[int, np.ndarray]:
    """The hypergeometric distribution: a first count, and the chance of each from it upward.

    It is that of the marked items among `drawn` of `total`. Chances below 1e-30 may be left out.
    """
    mean = drawn * marked / total
    reach = 12 * math.sqrt(mean) + 30
    first = max(0, drawn + marked - total, int(mean - reach))
    counts = np.arange(first, min(drawn, marked, int(mean + reach)), dtype=float)
    ratios = (marked - counts) * (drawn - counts)
    ratios /= (counts + 1) * (total - marked - drawn + counts + 1)
    logs = np.concatenate([[0], np.log(ratios).cumsum()])
    weights = np.exp(logs - logs.max())
    return first, weights / weights.sum()


def fisher_p(count: int, drawn: int, marked: int, total: int) -> float:
    """Fisher's one-sided exact test: the chance of at least `count` marked items in the draw."""
    first, weights = chances(drawn, marked, total)
    return float(weights[max(count - first, 0) :].sum())
