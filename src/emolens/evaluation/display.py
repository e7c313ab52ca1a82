"""Figures as tables of strings, worded once for the terminal, Markdown and HTML."""

import re
from typing import NamedTuple

from emolens.evaluation.bootstrap import Interval
from emolens.evaluation.figures import Figures

METRIC_NAMES = {
    "accuracy": "Accuracy",
    "main_label_accuracy": "Main label among the true ones",
    "macro_f1": "Macro F1",
    "weighted_f1": "Weighted F1",
    "micro_f1": "Micro F1",
    "mcc": "MCC",
    "g_measure": "G-measure",
    "one_vs_rest_accuracy": "Mean one-vs-rest accuracy",
    "roc_auc": "Macro ROC AUC",
    "pr_auc": "Macro PR AUC",
    "calibration_error": "Calibration error (0 is best)",
    "brier_score": "Brier score (0 is best)",
}

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")


class Grid(NamedTuple):
    """A table whose first column names its rows."""

    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        header, *rows = (list(map(escape_markdown, row)) for row in [self.header, *self.rows])
        rule = ["---", *["---:"] * (len(header) - 1)]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def number(value: float | None, sign: str = "") -> str:
    return "" if value is None else f"{value:{sign}z.3f}"


def span(interval: Interval | None, sign: str = "") -> str:
    return " to ".join(number(end, sign) for end in interval or ())


def metric_name(key: str, *, multi_label: bool) -> str:
    exact = multi_label and key == "accuracy"
    return "Accuracy (all labels right)" if exact else METRIC_NAMES[key]


def overall_grid(figures: Figures) -> Grid:
    return Grid(
        ["Metric", "Value", "95% interval"],
        [
            [
                metric_name(key, multi_label=figures.multi_label),
                number(getattr(figures, key)),
                span(figures.intervals.get(key)),
            ]
            for key in METRIC_NAMES
            if figures.multi_label or key != "main_label_accuracy"
        ],
    )


def label_grid(figures: Figures) -> Grid:
    """The labels that have true rows, then their averages."""
    rows = [
        [
            label,
            f"{each.support:,}",
            *map(number, [each.precision, each.recall, each.f1]),
            span(each.intervals.get("f1")),
            *map(number, [each.roc_auc, each.pr_auc]),
        ]
        for label, each in figures.per_label.items()
        if each.support
    ]
    for mean in ("macro", "weighted", "micro"):
        values = [number(getattr(figures, f"{mean}_{m}")) for m in ("precision", "recall", "f1")]
        rows.append([f"({mean})", "", *values, span(figures.intervals[f"{mean}_f1"]), "", ""])
    header = ["Label", "Rows", "Precision", "Recall", "F1", "F1 interval", "ROC AUC", "PR AUC"]
    return Grid(header, rows)
