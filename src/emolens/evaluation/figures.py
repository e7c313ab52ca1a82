"""Every figure for one model on one set of rows."""

import math
from dataclasses import asdict, dataclass, fields
from statistics import fmean
from typing import Any

import numpy as np

from emolens.evaluation import metrics
from emolens.evaluation.bootstrap import Interval, interval, resample
from emolens.evaluation.outcomes import Outcomes


@dataclass(frozen=True)
class LabelFigures:
    """One label against the rest. `support` counts its true rows; with none, the AUCs are None."""

    support: int
    predicted: int
    precision: float
    recall: float
    f1: float
    roc_auc: float | None
    pr_auc: float | None
    intervals: dict[str, Interval]


@dataclass(frozen=True, kw_only=True)
class Figures:
    """Metrics as fractions, None where undefined. docs/evaluation.md defines each.

    Attributes:
        rows: How many rows the figures cover.
        unjudged_rows: How many of those got no prediction, and so count as errors.
        multi_label: Whether the data allows several labels a row.
        intervals: 95% bootstrap intervals, by the metric's name.
    """

    rows: int
    unjudged_rows: int
    multi_label: bool
    accuracy: float
    macro_f1: float
    weighted_f1: float
    micro_f1: float
    macro_precision: float
    weighted_precision: float
    micro_precision: float
    macro_recall: float
    weighted_recall: float
    micro_recall: float
    mcc: float
    g_measure: float
    one_vs_rest_accuracy: float
    main_label_accuracy: float
    roc_auc: float | None
    pr_auc: float | None
    calibration_error: float | None
    brier_score: float | None
    intervals: dict[str, Interval]
    per_label: dict[str, LabelFigures]

    def to_dict(self) -> dict[str, Any]:
        """The figures as JSON-ready values."""
        values = {field.name: getattr(self, field.name) for field in fields(Figures)}
        return values | {"per_label": {k: asdict(v) for k, v in self.per_label.items()}}


def measure(outcomes: Outcomes) -> Figures:
    """Compute every figure, for at least one row."""
    truth, judged, multi_label = outcomes.truth, outcomes.judged, outcomes.multi_label
    counts = metrics.Counts.of(truth, outcomes.predicted, judged)
    (resampled,) = resample([outcomes])
    per_label = _measure_labels(outcomes, counts, resampled)
    overall = metrics.overall_metrics(counts, multi_label=multi_label)
    samples = metrics.overall_metrics(resampled, multi_label=multi_label)
    return Figures(
        rows=len(outcomes),
        unjudged_rows=int(np.sum(~judged)),
        multi_label=multi_label,
        main_label_accuracy=float(outcomes.main_right.mean()),
        roc_auc=_mean([label.roc_auc for label in per_label.values()]),
        pr_auc=_mean([label.pr_auc for label in per_label.values()]),
        calibration_error=_defined(
            metrics.calibration_error(outcomes.confidence[judged], outcomes.main_right[judged])
        ),
        brier_score=_defined(
            metrics.brier_score(truth[judged], outcomes.scores[judged], multi_label=multi_label)
        ),
        intervals={name: interval(values) for name, values in samples.items()},
        per_label=per_label,
        **{name: float(value) for name, value in overall.items()},
    )


def _measure_labels(
    outcomes: Outcomes, counts: metrics.Counts, resampled: metrics.Counts
) -> dict[str, LabelFigures]:
    values, samples = metrics.label_metrics(counts), metrics.label_metrics(resampled)
    figures = {}
    for column, label in enumerate(outcomes.labels):
        ranking = metrics.Ranking.of(outcomes.truth[:, column], outcomes.scores[:, column])
        drawn = resampled.true[:, column] > 0  # a resample without the label says nothing of it
        figures[label] = LabelFigures(
            support=int(counts.true[column]),
            predicted=int(counts.predicted[column]),
            roc_auc=_defined(ranking.roc_auc()),
            pr_auc=_defined(ranking.pr_auc()),
            intervals={n: interval(s[drawn, column]) for n, s in samples.items() if drawn.any()},
            **{name: float(each[column]) for name, each in values.items()},
        )
    return figures


def _defined(value: float) -> float | None:
    return None if math.isnan(value) else value


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
