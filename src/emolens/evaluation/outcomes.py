"""A model's predictions beside the truth, in the labels that both share."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from emolens.evaluation.label_map import Joining
from emolens.runtime.decisions import decide
from emolens.runtime.manifest import LabelSet
from emolens.runtime.results import Results
from emolens.tables.labelled import Labelled


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What happened on each row.

    Attributes:
        labels: Names of the columns of the [rows, labels] arrays.
        multi_label: Whether the data, not the model, allows several labels a row.
        truth: [rows, labels].
        predicted: [rows, labels]; only the main label, unless `multi_label`.
        scores: [rows, labels]; 0 where there is no prediction.
        judged: Which rows got a prediction.
        confidence: The main label's score.
        main_right: Whether the main label is a true one.
        positions: Each row's index in the data.
    """

    labels: list[str]
    multi_label: bool
    truth: NDArray[np.bool_]
    predicted: NDArray[np.bool_]
    scores: NDArray[np.float32]
    judged: NDArray[np.bool_]
    confidence: NDArray[np.float32]
    main_right: NDArray[np.bool_]
    positions: NDArray[np.intp]

    @classmethod
    def of(cls, results: Results, label_set: LabelSet, data: Labelled, joining: Joining) -> Self:
        """Line up `results`, one for each row of `data`, with the true labels."""
        rows, judged = np.arange(len(data)), results.best >= 0
        scores, best, holds = _without_left_out(results, label_set, joining.model_columns < 0)
        # Exclusive labels' probabilities add up; of independent ones, the strongest stands for all.
        add = np.maximum if label_set.multi_label else np.add
        scores = np.minimum(joining.merge(scores, joining.model_columns, add), 1)
        truth = joining.merge(data.targets, joining.data_columns, np.logical_or)
        main = joining.model_columns[best]
        main_right = truth[rows, main]
        confidence = scores[rows, main]
        if data.multi_label:
            predicted = joining.merge(holds, joining.model_columns, np.logical_or)
            if label_set.neutral is not None:
                main_right |= (best == label_set.neutral_index) & ~truth.any(axis=1)
            # Such data says nothing about labels that it does not have.
            kept = np.unique(joining.data_columns[joining.data_columns >= 0])
        else:
            kept = np.arange(len(joining.labels))
            predicted = main[:, None] == kept
        return cls(
            [joining.labels[column] for column in kept],
            data.multi_label,
            truth[:, kept],
            predicted[:, kept] & judged[:, None],
            scores[:, kept],
            judged,
            confidence,
            main_right & judged,
            rows,
        )

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def right(self) -> NDArray[np.bool_]:
        """The rows whose predicted labels are exactly the true ones."""
        return np.all(self.truth == self.predicted, axis=1) & self.judged

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these positions, or where a boolean mask is true."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: v[rows] for name, v in values.items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)

    def confident_mistakes(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows where the model was surest of a wrong answer, and how sure it was."""
        wrong = np.flatnonzero(self.judged & ~self.right)
        sureness = self.confidence[wrong]
        if self.multi_label:
            truth = self.truth[wrong]
            distance = np.abs(self.scores[wrong] - truth)
            sureness = (distance * (truth != self.predicted[wrong])).max(axis=1)
        order = np.argsort(-sureness, kind="stable")[:count]
        return wrong[order], sureness[order]


def _without_left_out(
    results: Results, label_set: LabelSet, left_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores, main labels and held labels, had the model lacked the labels `left_out`."""
    scores = np.nan_to_num(results.scores)
    if not left_out.any():
        return scores, results.best, results.holds
    scores[:, left_out] = 0
    if not label_set.multi_label:
        scores /= np.maximum(scores.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return scores, *decide(np.where(left_out, -1, scores), label_set)
