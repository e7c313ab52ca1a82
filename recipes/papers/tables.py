"""A data set's result tables, from the records of its runs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from emolens.errors import InputError
from emolens.evaluation import Outcomes, bootstrap, metrics
from emolens.evaluation.display import Grid
from recipes.papers.recipe import Recipe, Size
from recipes.papers.records import RunRecord, finished_seeds, read_outcomes, read_record

_OTHER_METRICS = {
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "weighted_precision": "Weighted precision",
    "weighted_recall": "Weighted recall",
    "g_measure": "G-measure",
    "one_vs_rest_accuracy": "One-vs-rest accuracy",
    "mcc": "MCC",
    "roc_auc": "Macro ROC AUC",
}


@dataclass(frozen=True)
class Seeds:
    """One system's finished runs on one data set, by rising seed."""

    records: list[RunRecord]
    outcomes: list[Outcomes]

    @cached_property
    def figures(self) -> dict[str, float]:
        """Each metric's mean over the seeds."""
        each = [
            metrics.overall_metrics(
                metrics.Counts.of(one.truth, one.predicted, one.judged), multi_label=one.multi_label
            )
            | {"roc_auc": _roc_auc(one)}
            for one in self.outcomes
        ]
        return {key: fmean(figures[key] for figures in each) for key in each[0]}

    def seconds(self, stage: str) -> float:
        return fmean(record.seconds[stage] for record in self.records)


@dataclass(frozen=True)
class Results:
    """Every system that has run on one data set. The others are tested against the first."""

    name: str
    description: str
    systems: dict[str, Seeds]

    def facts(self) -> list[str]:
        records = [record for seeds in self.systems.values() for record in seeds.records]
        rows = ", ".join(f"{count:,} {side}" for side, count in records[0].rows.items())
        hardware = "; ".join(sorted({record.hardware for record in records}))
        return [
            self.description,
            f"Rows: {rows}. {records[0].seen_test_rows:,} test texts are training texts too.",
            f"Hardware: {hardware}.",
        ]

    def accuracy_grid(self) -> Grid:
        """Intervals come from resampling test rows, the same ones for every system and seed."""
        every = [one for seeds in self.systems.values() for one in seeds.outcomes]
        resampled = (counts.right / counts.rows for counts in bootstrap.resample(every))
        samples = {
            name: np.mean([next(resampled) for _ in seeds.outcomes], axis=0)
            for name, seeds in self.systems.items()
        }
        first_name, first = next(iter(self.systems.items()))
        rows = []
        for name, seeds in self.systems.items():
            figures, test = seeds.figures, ["", ""]
            if seeds is not first:
                difference = _percent(figures["accuracy"] - first.figures["accuracy"], "+")
                interval = _span(samples[name] - samples[first_name], "+")
                test = [f"{difference} ({interval})", _mcnemar(first, seeds)]
            rows.append(
                [
                    name,
                    f"{_percent(figures['accuracy'])} ({_span(samples[name])})",
                    " ".join(_percent(record.accuracy) for record in seeds.records),
                    *(_percent(figures[key]) for key in ("macro_f1", "weighted_f1")),
                    *test,
                ]
            )
        header = ["System", "Accuracy (95% interval)", "By seed", "Macro F1", "Weighted F1"]
        return Grid([*header, f"Against {first_name}", "McNemar's p"], rows)

    def metrics_grid(self) -> Grid:
        rows = [
            [name, *(_percent(seeds.figures[key]) for key in _OTHER_METRICS)]
            for name, seeds in self.systems.items()
        ]
        return Grid(["System", *_OTHER_METRICS.values()], rows)

    def cost_grid(self) -> Grid:
        stages = ["preparing", "training", "exporting", "testing"]
        rows = [
            [
                name,
                f"{sum(epoch.get('steps', 0) for epoch in seeds.records[0].history):,.0f}",
                *(f"{seeds.seconds(stage):.1f}" for stage in stages),
                f"{seeds.records[0].megabytes:.1f} MB, {seeds.records[0].precision}",
            ]
            for name, seeds in self.systems.items()
        ]
        return Grid(["System", "Steps", *(f"{s.capitalize()}, s" for s in stages), "Model"], rows)


def read_results(name: str, recipe: Recipe, size: Size, folder: Path) -> list[Results]:
    """One for each data set that has a finished run."""
    found: dict[str, dict[str, Seeds]] = {}
    for run in recipe.runs(name, size, finished_seeds(folder, name)):
        if record := read_record(folder, run):
            seeds = found.setdefault(run.data, {}).setdefault(run.system, Seeds([], []))
            seeds.records.append(record)
            seeds.outcomes.append(read_outcomes(folder, run, record))
    for data, systems in found.items():
        if len({record.fingerprint for s in systems.values() for record in s.records}) > 1:
            raise InputError(
                f"Expected one split of {data}, but the runs in {folder / name / data} had "
                "different rows. Run the recipe again with --data to redo the stale ones."
            )
    return [Results(data, recipe.data[data].description, each) for data, each in found.items()]


def _roc_auc(outcomes: Outcomes) -> np.ndarray:
    columns = zip(outcomes.truth.T, outcomes.scores.T, strict=True)
    return np.nanmean([metrics.Ranking.of(truth, scores).roc_auc() for truth, scores in columns])


def _mcnemar(first: Seeds, second: Seeds) -> str:
    """On each system's first seed."""
    one, other = first.outcomes[0].right, second.outcomes[0].right
    p_value = metrics.mcnemar_p_value(int(np.sum(one & ~other)), int(np.sum(other & ~one)))
    return "under 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}z.1f}"


def _span(samples: np.ndarray, sign: str = "") -> str:
    return " to ".join(_percent(end, sign) for end in bootstrap.interval(samples))
