"""Bootstrap resampling that reads the rows once, however many resamples it draws."""

from collections.abc import Sequence

import numpy as np

from emolens.evaluation.metrics import Counts
from emolens.evaluation.outcomes import Outcomes

RESAMPLES = 2000
_UNITS = 4096  # the most that a resample draws from

Interval = tuple[float, float]


def resample(models: Sequence[Outcomes], resamples: int = RESAMPLES) -> list[Counts]:
    """Each model's counts on the same resamples of the same rows. The seed is fixed.

    Rows with the same outcome are interchangeable, so drawing rows with replacement is one
    multinomial draw over the distinct outcomes. Where those are too many, rows are dealt at
    random into groups and whole groups are drawn, which gives the totals the same spread.
    """
    random = np.random.default_rng(0)
    examples, sizes = _distinct_outcomes(models)
    units = list(examples[:_UNITS, None])
    if len(examples) > _UNITS:
        units = np.array_split(random.permutation(len(models[0])), _UNITS)
        sizes = np.ones(_UNITS, int)
    weights = random.multinomial(sizes.sum(), sizes / sizes.sum(), resamples).astype(float)
    return [
        Counts.of_totals(weights @ np.array([_totals(model, rows) for rows in units]))
        for model in models
    ]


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


def _totals(model: Outcomes, rows: np.ndarray) -> np.ndarray:
    return Counts.terms(model.truth[rows], model.predicted[rows], model.judged[rows]).sum(axis=0)
