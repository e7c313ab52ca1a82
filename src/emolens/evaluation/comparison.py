"""`compare`: whether one model is really better than another, on identical rows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from emolens.errors import InputError
from emolens.evaluation import bootstrap, display, metrics
from emolens.evaluation.scoring import Evaluation, Keywords, evaluate_alike
from emolens.files import StrPath
from emolens.runtime.model import Model
from emolens.tables.table import count_rows

COMPARED = ("accuracy", "macro_f1", "weighted_f1", "micro_f1", "mcc")
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Difference:
    """A metric of one model minus the baseline's, with its paired bootstrap's 95% interval."""

    value: float
    interval: bootstrap.Interval
    p_value: float


@dataclass(frozen=True)
class PairedTest:
    """One model against the baseline.

    Attributes:
        only_baseline_right: Rows that the baseline gets right and the model wrong.
        only_model_right: The reverse.
        mcnemar_p_value: McNemar's exact two-sided test of those two counts.
        differences: By the metric's name.
    """

    baseline: str
    model: str
    only_baseline_right: int
    only_model_right: int
    mcnemar_p_value: float
    differences: dict[str, Difference]

    def verdict(self) -> str:
        """McNemar's test in a sentence or two."""
        winner = self.model if self.only_model_right > self.only_baseline_right else self.baseline
        finding = (
            f"{winner} is more accurate"
            if self.mcnemar_p_value < SIGNIFICANCE
            else "The difference in accuracy could be chance"
        )
        return (
            f"{finding} (McNemar's p {_p(self.mcnemar_p_value, '= ')}). "
            f"Only {self.baseline} is right on {count_rows(self.only_baseline_right)}, "
            f"and only {self.model} on {self.only_model_right:,}."
        )


@dataclass(frozen=True)
class Comparison:
    """Each model's `Evaluation` on the same rows, and each later model tested against the first."""

    evaluations: list[Evaluation]
    tests: list[PairedTest]

    @property
    def notes(self) -> list[str]:
        """The evaluations' notes: those they share once, and the others by model."""
        every = [evaluation.notes for evaluation in self.evaluations]
        shared = [note for note in every[0] if all(note in notes for notes in every)]
        names = [self.tests[0].baseline, *(test.model for test in self.tests)]
        return shared + [
            f"{name}: {note}"
            for name, notes in zip(names, every, strict=True)
            for note in notes
            if note not in shared
        ]

    def to_dict(self) -> dict[str, Any]:
        """The figures as JSON-ready values."""
        return {
            "rows": self.evaluations[0].rows,
            "models": [evaluation.to_dict() for evaluation in self.evaluations],
            "tests": list(map(asdict, self.tests)),
        }

    def grids(self) -> list[display.Grid]:
        """A table for each of `tests`."""
        baseline, *others = self.evaluations
        return [
            display.Grid(
                ["Metric", test.baseline, test.model, "Difference", "95% interval", "p"],
                [
                    [
                        display.metric_name(key, multi_label=baseline.multi_label),
                        *(display.number(getattr(each, key)) for each in (baseline, other)),
                        display.number(difference.value, "+"),
                        display.span(difference.interval, "+"),
                        _p(difference.p_value),
                    ]
                    for key, difference in test.differences.items()
                ],
            )
            for test, other in zip(self.tests, others, strict=True)
        ]


def compare(
    models: Sequence[Model | StrPath], data: object, **keywords: Unpack[Keywords]
) -> Comparison:
    """Test each later model against the first, on the rows that none of them was trained on.

    The other arguments are those of `evaluate`.
    """
    if isinstance(models, str) or not isinstance(models, Sequence) or len(models) < 2:
        raise InputError(
            "Expected two or more models to compare, but got fewer. Give --model for each, "
            "or a list in Python."
        )
    evaluations = evaluate_alike(models, data, **keywords)
    baseline, *others = zip(_short_names(evaluations), evaluations, strict=True)
    return Comparison(evaluations, [_paired_test(*baseline, *other) for other in others])


def _paired_test(
    baseline_name: str, baseline: Evaluation, name: str, other: Evaluation
) -> PairedTest:
    before, after = (
        metrics.overall_metrics(counts, multi_label=baseline.multi_label)
        for counts in bootstrap.resample([baseline.outcomes, other.outcomes])
    )
    differences = {}
    for key in COMPARED:
        # Rounded, so that a tie stays one when the models' labels are summed in different orders.
        samples = np.round(after[key] - before[key], 12)
        value = getattr(other, key) - getattr(baseline, key)
        differences[key] = Difference(
            value, bootstrap.interval(samples), bootstrap.p_value(samples)
        )
    first, second = baseline.outcomes.right, other.outcomes.right
    only = int(np.sum(first & ~second)), int(np.sum(second & ~first))
    return PairedTest(baseline_name, name, *only, metrics.mcnemar_p_value(*only), differences)


def _short_names(evaluations: list[Evaluation]) -> list[str]:
    """The models' folder names, numbered if that does not tell them apart."""
    names = [Path(evaluation.model.source).name for evaluation in evaluations]
    distinct = len(set(names)) == len(names)
    return names if distinct else [f"{name} ({place})" for place, name in enumerate(names, 1)]


def _p(value: float, equals: str = "") -> str:
    return "< 0.001" if value < 0.001 else f"{equals}{value:.3f}"
