"""What a model says of texts: one `Prediction` a text, or arrays for many."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from emolens.runtime.features import Rows

Status = Literal["ok", "empty", "unsupported_language", "too_long"]

LABEL_SEPARATOR = "|"


@dataclass(frozen=True, slots=True)
class Prediction:
    """The emotions that one text's wording expresses.

    Attributes:
        label: The highest-scoring label among those that pass their thresholds, else the
            highest of all. None unless `status` is "ok".
        confidence: `scores[label]`, or None with no label.
        labels: The labels that hold, highest score first; always includes `label`.
        scores: Every label's calibrated probability; empty unless `status` is "ok".
        status: "ok", or why the text was not judged.
    """

    label: str | None
    confidence: float | None
    labels: list[str]
    scores: dict[str, float]
    status: Status

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON-ready values, as the command line and the server give them."""
        return {name: getattr(self, name) for name in self.__slots__}


def column_names(labels: list[str], prefix: str) -> list[str]:
    """The columns that a scored table gains."""
    names = ["label", "confidence", "labels", "status", *(f"score_{label}" for label in labels)]
    return [prefix + name for name in names]


@dataclass(frozen=True)
class Results:
    """Predictions for many texts, as arrays.

    Attributes:
        labels: Names of the columns of `scores` and `holds`.
        statuses: One for each text.
        scores: [texts, labels]; a row of NaN where the status is not "ok".
        best: The main label's column, or -1 where the status is not "ok".
        holds: [texts, labels]; which labels hold.
        notes: What a conversation model assumed of the context.
    """

    labels: list[str]
    statuses: list[Status]
    scores: NDArray[np.float32]
    best: Rows
    holds: NDArray[np.bool_]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_judged(
        cls,
        labels: list[str],
        statuses: list[Status],
        scores: NDArray[np.float32],
        best: Rows,
        holds: NDArray[np.bool_],
    ) -> Self:
        """Build from arrays that have rows only for the texts whose status is "ok"."""
        if len(scores) == len(statuses):
            return cls(labels, statuses, scores, best, holds)
        judged = np.array(statuses) == "ok"

        def spread(values: np.ndarray, fill: float) -> np.ndarray:
            every = np.full((len(statuses), *values.shape[1:]), fill, values.dtype)
            every[judged] = values
            return every

        return cls(labels, statuses, spread(scores, np.nan), spread(best, -1), spread(holds, False))

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            parts[0].labels,
            [status for part in parts for status in part.statuses],
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.best for part in parts]),
            np.concatenate([part.holds for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.statuses)

    def __getitem__(self, rows: slice) -> Self:
        arrays = self.scores[rows], self.best[rows], self.holds[rows]
        return type(self)(self.labels, self.statuses[rows], *arrays)

    def predictions(self) -> list[Prediction]:
        labels = self.labels
        rows = zip(
            self.statuses, self.best.tolist(), self._held(), self.scores.tolist(), strict=True
        )
        return [
            Prediction(labels[best], scores[best], held, dict(zip(labels, scores)), status)  # noqa: B905
            if best >= 0
            else Prediction(None, None, [], {}, status)
            for status, best, held, scores in rows
        ]

    def columns(self, prefix: str = "pred_") -> dict[str, list[Any] | np.ndarray]:
        """The columns that a scored table gains, by name."""
        names = [*self.labels, None]
        values: list[list[Any] | np.ndarray] = [
            [names[best] for best in self.best.tolist()],
            self.scores[np.arange(len(self)), self.best],
            list(map(LABEL_SEPARATOR.join, self._held())),
            self.statuses,
            *self.scores.T,
        ]
        return dict(zip(column_names(self.labels, prefix), values, strict=True))

    def _held(self) -> list[list[str]]:
        rows, columns = self.holds.nonzero()
        order = np.argsort(-self.scores[rows, columns], kind="stable")
        held: list[list[str]] = [[] for _ in self.statuses]
        for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
            held[row].append(self.labels[column])
        return held
