"""Bootstrap resampling whose cost follows the number of distinct outcomes, not of rows."""

from collections.abc import Sequence

import numpy as np

from emolens.evaluation.metrics import Counts
from emolens.evaluation.outcomes import Outcomes

RESAMPLES = 2000
_BLOCK = 1024  # distinct outcomes held at once

Interval = tuple[float, float]


def resample(models: Sequence[Outcomes], resamples: int = RESAMPLES) -> list[Counts]:
    """Each model's counts on the same resamples of the same rows. The seed is fixed.

    Rows with the same outcome are interchangeable, so drawing rows with replacement is one
    multinomial draw over the distinct outcomes, made here a block at a time.
    """
    examples, sizes = _distinct_outcomes(models)
    random = np.random.default_rng(0)
    starts = np.arange(0, len(sizes), _BLOCK)
    rows = sizes.sum()
    block_draws = random.multinomial(rows, np.add.reduceat(sizes, starts) / rows, resamples)
    totals = [np.zeros((resamples, 1))] * len(models)
    for start, draws in zip(starts, block_draws.T, strict=True):
        block, shares = examples[start : start + _BLOCK], sizes[start : start + _BLOCK]
        weights = random.multinomial(draws, shares / shares.sum()).astype(float)
        for index, model in enumerate(models):
            terms = Counts.terms(model.truth[block], model.predicted[block], model.judged[block])
            totals[index] = totals[index] + weights @ terms
    return list(map(Counts.of_totals, totals))


def interval(samples: np.ndarray) -> Interval:
    """The middle 95% of `samples`."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def p_value(differences: np.ndarray) -> float:
    """Two-sided: twice the share of resampled differences on the rarer side of zero."""
    rarer = min(np.sum(differences <= 0), np.sum(differences >= 0))
    return min(1.0, 2 * float(rarer + 1) / (len(differences) + 1))


def _distinct_outcomes(models: Sequence[Outcomes]) -> tuple[np.ndarray, np.ndarray]:
    """One example row for each distinct outcome, and how many rows share it."""
    flags = [part for m in models for part in (m.truth, m.predicted, m.judged[:, None])]
    packed = np.ascontiguousarray(np.hstack([np.packbits(part, axis=1) for part in flags]))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, examples, sizes = np.unique(keys, return_index=True, return_counts=True)
    return examples, sizes
