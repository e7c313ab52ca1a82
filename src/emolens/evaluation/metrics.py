"""Metrics as pure functions of arrays. Whatever is undefined is NaN, unless stated."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

CALIBRATION_BINS = 10


def ratio(top: ArrayLike, bottom: ArrayLike, undefined: float = 0.0) -> np.ndarray:
    """`top / bottom`, with `undefined` wherever `bottom` is zero."""
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, undefined), where=bottom != 0)


@dataclass(frozen=True)
class Counts:
    """The totals from which every metric of decisions follows.

    Each array may have a leading axis of resamples, which every metric keeps.

    Attributes:
        rows: How many rows there are.
        right: Rows whose predicted labels are exactly the true ones.
        hits: [labels]; rows where the label is true and predicted.
        true: [labels]; rows where it is true.
        predicted: [labels]; rows where it is predicted.
        agreed: [labels]; rows with a prediction that is right about this label, either way.
    """

    rows: np.ndarray
    right: np.ndarray
    hits: np.ndarray
    true: np.ndarray
    predicted: np.ndarray
    agreed: np.ndarray

    @staticmethod
    def terms(truth: np.ndarray, predicted: np.ndarray, judged: np.ndarray) -> NDArray[np.bool_]:
        """What each row adds to the totals, side by side in the order of the attributes."""
        agreed = (truth == predicted) & judged[:, None]
        whole_row = np.stack([np.ones_like(judged), agreed.all(axis=1)], axis=1)
        return np.hstack([whole_row, truth & predicted, truth, predicted, agreed])

    @classmethod
    def of_totals(cls, totals: np.ndarray) -> Self:
        """Build from `terms` summed over rows."""
        totals = totals.astype(float)
        return cls(totals[..., 0], totals[..., 1], *np.split(totals[..., 2:], 4, axis=-1))

    @classmethod
    def of(cls, truth: np.ndarray, predicted: np.ndarray, judged: np.ndarray | None = None) -> Self:
        """Count boolean [rows, labels] arrays. `judged` marks the rows that got a prediction."""
        judged = np.ones(len(truth), bool) if judged is None else judged
        return cls.of_totals(cls.terms(truth, predicted, judged).sum(axis=0))


def label_metrics(counts: Counts) -> dict[str, np.ndarray]:
    """Each label's precision, recall and F1, which are 0 where they would divide by zero."""
    return {
        "precision": ratio(counts.hits, counts.predicted),
        "recall": ratio(counts.hits, counts.true),
        "f1": ratio(2 * counts.hits, counts.true + counts.predicted),
    }


def overall_metrics(counts: Counts, *, multi_label: bool) -> dict[str, np.ndarray]:
    """Accuracy, averages, MCC and G-measure. Macro means cover the labels that have true rows."""
    each = label_metrics(counts)
    pooled = label_metrics(_pooled(counts))
    present = counts.true > 0
    metrics = {"accuracy": ratio(counts.right, counts.rows)}
    for name, values in each.items():
        metrics[f"macro_{name}"] = _mean(values, present)
        metrics[f"weighted_{name}"] = _mean(values, counts.true)
        metrics[f"micro_{name}"] = pooled[name]
    return metrics | {
        "mcc": _mean(_binary_mcc(counts), present) if multi_label else _multiclass_mcc(counts),
        "g_measure": _mean(np.sqrt(each["precision"] * each["recall"]), present),
        "one_vs_rest_accuracy": _mean(ratio(counts.agreed, counts.rows[..., None]), present),
    }


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return ratio((values * weights).sum(axis=-1), weights.sum(axis=-1))


def _pooled(counts: Counts) -> Counts:
    per_label = (counts.hits, counts.true, counts.predicted, counts.agreed)
    return Counts(counts.rows, counts.right, *(values.sum(axis=-1) for values in per_label))


def _binary_mcc(counts: Counts) -> np.ndarray:
    rows, true, predicted = counts.rows[..., None], counts.true, counts.predicted
    spread = true * (rows - true) * predicted * (rows - predicted)
    return ratio(rows * counts.hits - true * predicted, np.sqrt(spread))


def _multiclass_mcc(counts: Counts) -> np.ndarray:
    rows, true, predicted = counts.rows, counts.true, counts.predicted
    unjudged = rows - predicted.sum(axis=-1)  # a class of its own, which is never true
    covariance = rows * counts.right - (true * predicted).sum(axis=-1)
    true_spread = rows**2 - (true**2).sum(axis=-1)
    predicted_spread = rows**2 - (predicted**2).sum(axis=-1) - unjudged**2
    return ratio(covariance, np.sqrt(true_spread * predicted_spread))


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray) -> NDArray[np.int64]:
    """[true, predicted] counts, with a last row and column for "no label".

    With several labels a row, each missed label pairs with each wrongly given one.
    """
    missed, extra = truth & ~predicted, predicted & ~truth
    missed, extra = (np.c_[flags, ~flags.any(axis=1)] for flags in (missed, extra))
    matrix = np.stack([extra[rows].sum(axis=0) for rows in missed.T])
    np.fill_diagonal(matrix, [*(truth & predicted).sum(axis=0), 0])
    return matrix


class Ranking(NamedTuple):
    """For one label, the true and false rows that score at least each distinct score."""

    true: np.ndarray
    false: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, scores: np.ndarray) -> Self:
        order = np.argsort(-scores)
        ends = np.r_[np.flatnonzero(np.diff(scores[order])), len(order) - 1]
        true = np.cumsum(truth[order])[ends]
        return cls(true, ends + 1 - true)

    def roc_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """False and true positive rates, from (0, 0)."""
        return (
            ratio(np.r_[0, self.false], self.false[-1], np.nan),
            ratio(np.r_[0, self.true], self.true[-1], np.nan),
        )

    def pr_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Recall and precision."""
        return ratio(self.true, self.true[-1], np.nan), self.true / (self.true + self.false)

    def roc_auc(self) -> float:
        false_rate, true_rate = self.roc_curve()
        return float(np.trapezoid(true_rate, false_rate))

    def pr_auc(self) -> float:
        """Average precision: a sum of steps, since straight lines between points flatter."""
        recall, precision = self.pr_curve()
        return float(np.diff(recall, prepend=0) @ precision)


class Reliability(NamedTuple):
    """For each bin of confidence that has rows: their mean confidence, accuracy and number."""

    confidence: np.ndarray
    accuracy: np.ndarray
    rows: np.ndarray


def reliability(
    confidence: ArrayLike, correct: ArrayLike, bins: int = CALIBRATION_BINS
) -> Reliability:
    """Sort rows into `bins` of confidence of equal width."""
    confidence, correct = np.ravel(confidence), np.ravel(correct)
    index = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], confidence)
    rows = np.bincount(index)
    means = (ratio(np.bincount(index, values), rows)[rows > 0] for values in (confidence, correct))
    return Reliability(next(means), next(means), rows[rows > 0])


def calibration_error(
    confidence: ArrayLike, correct: ArrayLike, bins: int = CALIBRATION_BINS
) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, bin by bin."""
    binned = reliability(confidence, correct, bins)
    gaps = np.abs(binned.confidence - binned.accuracy)
    return float(ratio(gaps @ binned.rows, binned.rows.sum(), np.nan))


def brier_score(truth: np.ndarray, scores: np.ndarray, *, multi_label: bool) -> float:
    """Squared error of the scores: a row's sum over labels, or its mean for multi-label rows."""
    total = np.square(scores - truth).sum(dtype=float)
    return float(ratio(total, truth.size if multi_label else len(truth), np.nan))


def mcnemar_p_value(only_first: int, only_second: int) -> float:
    """McNemar's exact two-sided test, from the rows that only one of two models gets right."""
    rows = only_first + only_second
    steps = np.arange(1, min(only_first, only_second) + 1)
    log_ways = np.r_[0, np.cumsum(np.log(rows - steps + 1) - np.log(steps))]
    return min(1.0, 2 * float(np.exp(log_ways - rows * math.log(2)).sum()))
