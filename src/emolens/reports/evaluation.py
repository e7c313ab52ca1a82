"""The evaluation report. Each of its charts can also be had alone."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from markupsafe import Markup

from emolens.evaluation import Evaluation, Outcomes, display, metrics
from emolens.reports.charts import Series, heatmap, line_chart
from emolens.reports.page import render
from emolens.tables.table import count_rows

MISTAKES = 25
_QUOTED_CHARACTERS = 500
_CHARTED_LABELS = 30
_NONE = "(none)"
_UNIT = (0.0, 1.0)


def evaluation_report(evaluation: Evaluation, *, data_name: str = "") -> str:
    """One HTML page that opens offline. It quotes the texts of the most confident mistakes."""
    outcomes, model = evaluation.outcomes, evaluation.model
    source = f" of {data_name}" if data_name else ""
    tiles = [
        (
            display.metric_name(key, multi_label=evaluation.multi_label),
            display.number(getattr(evaluation, key)),
            display.span(evaluation.intervals[key]),
        )
        for key in ("accuracy", "macro_f1", "weighted_f1", "mcc")
    ]
    return render(
        "evaluation.html",
        model_name=Path(model.source).name,
        subtitle=f"Measured on {count_rows(evaluation.rows)}{source}. "
        "Ranges are 95% bootstrap intervals.",
        tiles=tiles,
        notes=evaluation.notes,
        overall=display.overall_grid(evaluation),
        by_label=display.label_grid(evaluation),
        confusion=confusion_chart(outcomes),
        score_charts=[roc_chart(outcomes), pr_chart(outcomes), *reliability_charts(outcomes)],
        training_charts=training_charts(model.manifest.provenance.history),
        mistakes=list(_mistakes(evaluation)),
    )


def confusion_chart(outcomes: Outcomes) -> Markup:
    """True labels down and predicted ones across, with the rarest pooled if there are many."""
    truth, predicted, names = outcomes.truth, outcomes.predicted, outcomes.labels
    matrix = metrics.confusion_matrix(truth, predicted)
    if len(names) > _CHARTED_LABELS:
        groups = np.full(len(matrix), _CHARTED_LABELS)
        groups[-1] += 1
        groups[common := _commonest(outcomes, at_least=0)] = np.arange(_CHARTED_LABELS)
        pooling = np.eye(_CHARTED_LABELS + 2, dtype=int)[groups]
        matrix, names = pooling.T @ matrix @ pooling, [*(names[i] for i in common), "(others)"]
    names = [*names, _NONE]
    rows = np.flatnonzero(matrix.any(axis=1))
    columns = np.flatnonzero(matrix.any(axis=0) | np.r_[matrix[:-1].any(axis=1), False])
    caption = "Shaded by the share of each true label."
    if outcomes.multi_label:
        caption += " Each missed label is paired with each wrongly given one, or with none."
    return heatmap(
        "Confusion matrix",
        matrix[np.ix_(rows, columns)],
        [names[i] for i in rows],
        [names[i] for i in columns],
        corner="True ↓ Predicted →",
        caption=caption,
    )


def roc_chart(outcomes: Outcomes) -> Markup:
    return line_chart(
        "ROC curves",
        [Series(name, *ranking.roc_curve()) for name, ranking in _rankings(outcomes)],
        x_label="False positive rate",
        y_label="True positive rate",
        x_range=_UNIT,
        y_range=_UNIT,
        diagonal=True,
        caption=f"Each label against the rest; guessing follows the diagonal.{_cut(outcomes)}",
    )


def pr_chart(outcomes: Outcomes) -> Markup:
    return line_chart(
        "Precision and recall",
        [Series(name, *ranking.pr_curve()) for name, ranking in _rankings(outcomes)],
        x_label="Recall",
        y_label="Precision",
        x_range=_UNIT,
        y_range=_UNIT,
        caption=f"What each label gives as its threshold falls.{_cut(outcomes)}",
    )


def reliability_charts(outcomes: Outcomes) -> list[Markup]:
    """How often each level of confidence is right, and what keeping only the surest rows gains."""
    confidence, right = outcomes.confidence[outcomes.judged], outcomes.main_right[outcomes.judged]
    if not len(right):
        return []
    binned, ranking = metrics.reliability(confidence, right), metrics.Ranking.of(right, confidence)
    kept = ranking.true + ranking.false
    return [
        line_chart(
            "Reliability",
            [
                Series("Accuracy", binned.confidence, binned.accuracy, dots=True),
                Series("Share of rows", binned.confidence, binned.rows / len(right), True, 6),
            ],
            x_label="Confidence in the main label",
            x_range=_UNIT,
            y_range=_UNIT,
            diagonal=True,
            caption="Where accuracy is below the diagonal, the model is too sure of itself.",
        ),
        line_chart(
            "Accuracy on the surest rows",
            [Series("Accuracy of the main label", kept / len(outcomes), ranking.true / kept)],
            x_label="Share of rows kept, most confident first",
            x_range=_UNIT,
            y_range=_UNIT,
            caption="What is gained by leaving the least confident rows to a person.",
        ),
    ]


def training_charts(history: Sequence[Mapping[str, float]]) -> list[Markup]:
    """Losses and validation scores by epoch, as far as a manifest's history has them."""
    epochs = [entry.get("epoch", place) for place, entry in enumerate(history, 1)]
    charts = []
    for title, keys in [
        ("Loss", ["training_loss", "validation_loss"]),
        ("Validation", ["validation_accuracy", "validation_score"]),
    ]:
        series = [
            Series(
                key.replace("_", " ").capitalize(),
                epochs,
                [entry.get(key, np.nan) for entry in history],
                dots=len(history) <= 40,
            )
            for key in keys
            if any(key in entry for entry in history)
        ]
        if series:
            ticks = {epoch: f"{epoch:g}" for epoch in epochs[:: len(epochs) // 10 + 1]}
            charts.append(line_chart(title, series, x_label="Epoch", x_ticks=ticks))
    return charts


def _commonest(outcomes: Outcomes, at_least: int = 1) -> np.ndarray:
    support = outcomes.truth.sum(axis=0)
    columns = np.sort(np.argsort(-support, kind="stable")[:_CHARTED_LABELS])
    return columns[support[columns] >= at_least]


def _cut(outcomes: Outcomes) -> str:
    is_cut = outcomes.truth.any(axis=0).sum() > _CHARTED_LABELS
    return f" Only the {_CHARTED_LABELS} commonest labels are drawn." if is_cut else ""


def _rankings(outcomes: Outcomes) -> Iterator[tuple[str, metrics.Ranking]]:
    for i in _commonest(outcomes):
        yield outcomes.labels[i], metrics.Ranking.of(outcomes.truth[:, i], outcomes.scores[:, i])


def _mistakes(evaluation: Evaluation) -> Iterator[dict[str, object]]:
    outcomes, data = evaluation.outcomes, evaluation.data

    def named(flags: np.ndarray) -> str:
        return ", ".join(outcomes.labels[i] for i in np.flatnonzero(flags)) or _NONE

    for row, sureness in zip(*outcomes.confident_mistakes(MISTAKES), strict=True):
        text = data.texts[outcomes.positions[row]]
        yield {
            "row": data.row_numbers[outcomes.positions[row]],
            "text": text[:_QUOTED_CHARACTERS] + "…" * (len(text) > _QUOTED_CHARACTERS),
            "true": named(outcomes.truth[row]),
            "predicted": named(outcomes.predicted[row]),
            "confidence": display.number(float(sureness)),
        }
