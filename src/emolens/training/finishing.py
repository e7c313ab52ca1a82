"""The last steps for any model made from labelled rows: its record, its test and its card."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from emolens.evaluation import Evaluation, evaluate
from emolens.evaluation.display import escape_markdown
from emolens.runtime.manifest import SEEN_FILE
from emolens.runtime.model import Model, load
from emolens.text.fingerprints import fingerprints
from emolens.training.cards import write_card
from emolens.training.splits import Splits

LABEL_SET_NAME = "trained"


@dataclass(frozen=True)
class TrainingResult:
    """A new model, and how it does on test rows that played no part in making it.

    Attributes:
        evaluation: None if no rows were held out for a test.
        rows: How many training, validation and test rows there were.
        notes: What the data check found and did.
    """

    model: Model
    evaluation: Evaluation | None
    rows: dict[str, int]
    notes: list[str]

    @classmethod
    def of(cls, folder: Path, evaluation: Evaluation | None, splits: Splits) -> Self:
        model = load(folder.resolve())
        moved = evaluation and replace(evaluation, model=model)
        return cls(model, moved, row_counts(splits), splits.notes)

    def to_dict(self) -> dict[str, Any]:
        """The test figures, with the model's path, the splits and the notes, ready for JSON."""
        figures = self.evaluation.to_dict() if self.evaluation else {}
        return figures | {"model": self.model.source, "splits": self.rows, "data_check": self.notes}


def data_fingerprint(splits: Splits) -> str:
    """Changes if any text, label or context cell of the training or validation rows does."""
    digest = hashlib.sha256()
    for rows in (splits.training, splits.validation):
        for values in (rows.texts, rows.labels, *rows.context.values()):
            for value in values:
                digest.update(f"{value}\0".encode(errors="replace"))
        digest.update(np.ascontiguousarray(rows.targets).data)
    return digest.hexdigest()


def record_seen(folder: Path, texts: Iterable[str], parent: Model | None = None) -> None:
    """Save hashes of `texts`, and of what the `parent` model saw, for leak checks."""
    inherited = [parent.seen_fingerprints()] if parent else []
    np.unique(np.concatenate([fingerprints(texts), *inherited])).tofile(folder / SEEN_FILE)


def finish(
    draft: Path, name: str, origin: str, splits: Splits, *, seen: list[str], parent: Model | None
) -> Evaluation | None:
    """Score the model in `draft` on the test rows, and write its card and what it has `seen`."""
    model, test = load(draft), splits.test
    known = int(parent.has_seen(test.texts).sum()) if parent and test else 0
    # Rows that the parent saw are set apart like any seen rows, if that leaves enough.
    set_apart = test is None or known * 2 < len(test)
    record_seen(draft, seen, parent if set_apart else None)
    evaluation = None if test is None else evaluate(model, replace(test, notes=[]))
    if evaluation and not set_apart:
        evaluation.notes.append(
            f"The model that this one started from was trained on {known:,} of the test "
            "texts, so these figures are too good. Test on other rows with --test."
        )
        record_seen(draft, seen, parent)
    sizes = ", ".join(f"{count:,} {side}" for side, count in row_counts(splits).items())
    data = "\n".join([f"Rows: {sizes}.\n", *(f"- {escape_markdown(n)}" for n in splits.notes)])
    results = evaluation.markdown() if evaluation else "No rows were held out for a test."
    write_card(model, name, origin, {"Data": data, "Results on the test rows": results})
    return evaluation


def row_counts(splits: Splits) -> dict[str, int]:
    sides = {"training": splits.training, "validation": splits.validation, "test": splits.test}
    return {side: len(rows) for side, rows in sides.items() if rows is not None}
