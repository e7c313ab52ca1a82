"""`evaluate`: run a model over labelled rows, and keep what cannot be trusted out of the score."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

import numpy as np

from emolens.errors import InputError
from emolens.evaluation import display
from emolens.evaluation.figures import Figures, measure
from emolens.evaluation.label_map import Joining, LabelMapSource, read_label_map
from emolens.evaluation.outcomes import Outcomes
from emolens.files import StrPath
from emolens.runtime.model import Model, load
from emolens.runtime.results import Results
from emolens.tables import ReadOptions
from emolens.tables.columns import list_names
from emolens.tables.context import context_missed, context_used
from emolens.tables.label_cells import DELIMITERS
from emolens.tables.labelled import Labelled, read_labelled
from emolens.tables.roles import role_names, same_names
from emolens.tables.table import count_rows

Progress = Callable[[int, float], None]

_FEW_ROWS = 100
_ROWS_A_REPORT = 1024


@dataclass(frozen=True, kw_only=True)
class Evaluation(Figures):
    """A model's `Figures` on rows that it was not trained on.

    Attributes:
        model: The model that was judged.
        seen: The figures on the rows that it was trained on, if the data has any.
        notes: What was left out or counted as an error, and why.
        data: Every row that was read.
        outcomes: What happened on the rows that the figures cover.
    """

    model: Model = field(compare=False)
    seen: Figures | None
    notes: list[str]
    data: Labelled = field(compare=False)
    outcomes: Outcomes = field(compare=False)

    def __repr__(self) -> str:
        headline = (f"{n}={getattr(self, n):.3f}" for n in ("accuracy", "macro_f1", "weighted_f1"))
        return f"Evaluation(rows={self.rows}, {', '.join(headline)})"

    def to_dict(self) -> dict[str, Any]:
        """The figures as JSON-ready values. They hold none of the texts."""
        return {
            "model": self.model.source,
            "label_set": self.model.label_set_name,
            **super().to_dict(),
            "seen": self.seen and self.seen.to_dict(),
            "notes": self.notes,
        }

    def markdown(self) -> str:
        """The figures as Markdown tables, followed by the notes."""
        grids = [display.overall_grid(self), display.label_grid(self)]
        notes = "\n".join(f"- {display.escape_markdown(note)}" for note in self.notes)
        parts = [f"Measured on {count_rows(self.rows)}.", *(g.markdown() for g in grids), notes]
        return "\n\n".join(filter(None, parts)) + "\n"


class Keywords(TypedDict, total=False):
    """What `evaluate` and `compare` take."""

    text_column: str | None
    label_column: str | Sequence[str] | None
    thread_column: str | None
    author_column: str | None
    time_column: str | None
    id_column: str | None
    parent_column: str | None
    day_first: bool | None
    label_map: LabelMapSource
    include_seen: bool
    options: ReadOptions | None
    progress: Progress | None


def evaluate(model: Model | StrPath, data: object, **keywords: Unpack[Keywords]) -> Evaluation:
    """Measure a model against true labels.

    Args:
        model: A `Model`, or what `load` takes.
        data: A path, a pandas or Polars data frame, or `Labelled` rows.
        text_column: The texts, if that is not obvious.
        label_column: The labels, if that is not obvious; several names for 0/1 columns.
        thread_column: With the next four, a conversation model's context. By default it takes
            the columns that are named as in its training data.
        day_first: Whether 01/02/2024 is in February; needed only if no date settles it.
        label_map: What labels count as, such as `{"happy": "joy", "other": None}`, or a file
            that says so. None leaves a label out.
        include_seen: Also count the rows that the model was trained on, as a benchmark's
            published split does.
        options: How to read the file.
        progress: Told the rows scored so far, and the fraction of the data that they are.

    Raises:
        InputError: If a label of the data matches none of the model's, or no row can be judged.
    """
    return evaluate_alike([model], data, **keywords)[0]


def evaluate_alike(
    models: Sequence[Model | StrPath],
    data: object,
    *,
    text_column: str | None = None,
    label_column: str | Sequence[str] | None = None,
    thread_column: str | None = None,
    author_column: str | None = None,
    time_column: str | None = None,
    id_column: str | None = None,
    parent_column: str | None = None,
    day_first: bool | None = None,
    label_map: LabelMapSource = None,
    include_seen: bool = False,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> list[Evaluation]:
    """Evaluate each model on the very same rows: those that none of them was trained on."""
    loaded = [load(model) if isinstance(model, str | os.PathLike) else model for model in models]
    if not all(isinstance(model, Model) for model in loaded):
        raise InputError("Expected a model, its name or its folder first, and then the data.")
    named = role_names(thread_column, author_column, time_column, id_column, parent_column)
    renames = read_label_map(label_map)
    if not isinstance(data, Labelled):
        data = read_labelled(
            data,
            text_column=text_column,
            label_column=label_column,
            context_columns=named,
            usual_context=same_names(*(model.context_columns for model in loaded)),
            multi_label=False if any(map(_has_delimited_labels, loaded)) else None,
            options=options,
        )
    day_first = data.day_first if day_first is None else day_first
    columns = {role: data.context_columns.get(role, role) for role in data.context}
    joinings = [Joining.of(data, model, renames) for model in loaded]
    usable, notes = _usable_rows(data, joinings[0])
    seen_by = [model.has_seen(data.texts) & usable for model in loaded]
    counted = usable if include_seen else usable & ~np.any(seen_by, axis=0)
    if not counted.any():
        raise InputError(
            f"Expected rows that no model here was trained on, but all {count_rows(usable.sum())} "
            "were used in training, so a score on them would be inflated. Use held-out rows, or "
            "--include-seen (include_seen=True in Python) to score these all the same."
        )

    evaluations = []
    for model, joining, seen in zip(loaded, joinings, seen_by, strict=True):
        results = _results(model, data, day_first, progress or (lambda rows, fraction: None))
        every = Outcomes.of(results, model.label_set, data, joining)
        outcomes = every.take(counted)
        figures = measure(outcomes)
        seen_figures = measure(every.take(seen)) if seen.any() else None
        own_notes = [
            *context_used(model, columns),
            *context_missed(model, columns, named),
            *results.notes,
            *_seen_notes(seen_figures, int(np.sum(usable & ~counted & ~seen)), include_seen),
            *_unjudged_notes(results, outcomes),
            *_label_notes(figures, joining),
        ]
        if figures.rows < _FEW_ROWS:
            own_notes.append(f"With only {count_rows(figures.rows)}, even the intervals are rough.")
        evaluations.append(
            Evaluation(
                **vars(figures),
                model=model,
                seen=seen_figures,
                notes=notes + own_notes,
                data=data,
                outcomes=outcomes,
            )
        )
    return evaluations


def _results(model: Model, data: Labelled, day_first: bool | None, progress: Progress) -> Results:
    if data.context and model.manifest.context:
        return model.results(
            data.texts, context=data.context, day_first=day_first, progress=progress
        )

    def texts() -> Iterator[str]:
        for start in range(0, len(data), _ROWS_A_REPORT):
            end = min(start + _ROWS_A_REPORT, len(data))
            yield from data.texts[start:end]
            progress(end, end / len(data))

    return model.results(texts())


def _has_delimited_labels(model: Model) -> bool:
    """Whether the model has a class such as "joy, mild", which the reader must not split."""
    return not model.multi_label and any(mark in "".join(model.labels) for mark in DELIMITERS)


def _usable_rows(data: Labelled, joining: Joining) -> tuple[np.ndarray, list[str]]:
    """The rows that have a truth to be judged by, and notes on the others."""
    left_out = joining.data_columns < 0
    mapped_away = data.targets[:, left_out].any(axis=1) & ~data.targets[:, ~left_out].any(axis=1)
    notes = list(data.notes)
    if data.unlabelled.any():
        notes.append(
            f"Left out {count_rows(data.unlabelled.sum())} with an empty label, "
            f"from row {data.row_numbers[data.unlabelled][0]}."
        )
    if mapped_away.any():
        labels = list_names(data.labels[i] for i in np.flatnonzero(left_out))
        notes.append(f"Left out {count_rows(mapped_away.sum())} labelled only {labels}, as asked.")
    usable = ~data.unlabelled & ~mapped_away
    if not usable.any():
        raise InputError(" ".join(["Expected a labelled row to judge, but none is left.", *notes]))
    return usable, notes


def _seen_notes(seen: Figures | None, seen_by_others: int, include_seen: bool) -> list[str]:
    notes = []
    if seen:
        verb, effect = (
            ("Counted", ", which inflates these figures") if include_seen else ("Left out", "")
        )
        notes.append(
            f"{verb} {count_rows(seen.rows)} that the model was trained on{effect}. "
            f"On those alone, accuracy is {seen.accuracy:.3f} and macro F1 {seen.macro_f1:.3f}."
        )
    if seen_by_others:
        notes.append(f"Left out {count_rows(seen_by_others)} that another model was trained on.")
    return notes


def _unjudged_notes(results: Results, outcomes: Outcomes) -> list[str]:
    statuses = Counter(results.statuses[i] for i in outcomes.positions[~outcomes.judged])
    return [
        f"Counted {count_rows(count)} with no prediction ({status}) as wrong."
        + " --language any scores such texts." * (status == "unsupported_language")
        for status, count in statuses.items()
    ]


def _label_notes(figures: Figures, joining: Joining) -> list[str]:
    if unjudged := [label for label in joining.labels if label not in figures.per_label]:
        return [f"The data has no {list_names(unjudged)}, so the model is not judged on those."]
    absent = {k: v.predicted for k, v in figures.per_label.items() if v.predicted and not v.support}
    if not absent or figures.multi_label:
        return []
    return [
        f"The model chose a label that no row has ({list_names(absent)}) for "
        f"{count_rows(sum(absent.values()))}, counted as wrong. Map such a label to null with "
        "--label-map to make the model choose among the rest."
    ]
