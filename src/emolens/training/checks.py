"""The data check: mends what is safe to mend, says what it did, and refuses the rest."""

from collections import Counter

import numpy as np

from emolens.conversations.threads import build_conversations
from emolens.errors import InputError
from emolens.tables.labelled import Labelled
from emolens.tables.roles import describe_roles
from emolens.text.cells import MAX_CHARACTERS, as_text, is_blank

RARE_ROWS = 20
_LISTED_LABELS = 30


def without_unusable(data: Labelled, name: str, notes: list[str]) -> Labelled:
    """Leave out rows that have no text, no label, or more text than any model reads."""
    notes += data.notes
    faults = {
        "no text": np.fromiter(map(is_blank, data.texts), bool),
        "no label": data.unlabelled,
        "over a million characters": np.fromiter(map(len, data.texts), int) > MAX_CHARACTERS,
    }
    usable = np.ones(len(data), bool)
    for fault, rows in faults.items():
        if (rows & usable).any():
            notes.append(f"Left out {_rows(data, rows & usable, name)} with {fault}.")
        usable &= ~rows
    if not usable.any():
        raise InputError(f"Expected rows with a text and a label, but the {name} data has none.")
    return data.take(usable)


def without_duplicates(data: Labelled, notes: list[str]) -> Labelled:
    """Keep one copy of each text. Where copies' labels conflict, the commonest stay."""
    _, texts = np.unique(data.fingerprints, return_inverse=True)
    packed = np.packbits(data.targets, axis=1)
    _, labels = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    _, first, votes = np.unique(texts * len(data) + labels, return_index=True, return_counts=True)
    most_votes = np.zeros(len(data), int)
    np.maximum.at(most_votes, texts[first], votes)
    kept = np.zeros(len(data), bool)
    kept[first[votes == most_votes[texts[first]]]] = True
    if not kept.all():
        notes.append(
            f"Left out {_rows(data, ~kept, 'training')} that repeat another's text, "
            "ignoring case, spacing and punctuation."
        )
    if (conflicting := np.bincount(texts[first])[texts] > 1).any():
        notes.append(
            f"Found {_rows(data, conflicting, 'training')} whose copies have conflicting labels. "
            "Kept each text's commonest label, or on a tie each of them."
        )
    return data.take(kept)


def without_overlap(
    data: Labelled, name: str, other: Labelled, other_name: str, notes: list[str]
) -> Labelled:
    """Leave out the rows of `data` whose text also stands in `other`."""
    shared = np.isin(data.fingerprints, other.fingerprints)
    _refuse_if_all(shared, name, other_name)
    if shared.any():
        notes.append(f"Left out {_rows(data, shared, name)} also found in the {other_name} data.")
    return data.take(~shared)


def check_apart(data: Labelled, given: Labelled, name: str, notes: list[str]) -> None:
    """Refuse a user's held-out file that is training data, and note the threads that they share."""
    _refuse_if_all(np.isin(given.fingerprints, data.fingerprints), name, "training")
    role = next((role for role in ("thread", "author") if role in data.context), None)
    if role and role in given.context:
        ours, theirs = (
            {as_text(cell).strip() for cell in rows.context[role]} for rows in (data, given)
        )
        if shared := (ours & theirs) - {""}:
            notes.append(
                f"{len(shared):,} {role} names stand in both the training and the {name} data. "
                f"Unless each file names its own, the figures may not hold for new {role}s."
            )


def check_labels(data: Labelled, fewest: int, notes: list[str]) -> None:
    """Refuse fewer than two labels, or a label with fewer than `fewest` rows."""
    counts = Counter(dict(zip(data.labels, data.targets.sum(axis=0).tolist(), strict=True)))
    if constant := [label for label, count in counts.items() if count == len(data)]:
        raise InputError(
            f"Expected labels that tell rows apart, but every row is labelled {constant[0]!r}. "
            "Add rows without it, or choose other columns with --label-column."
        )
    if tiny := _below(counts, fewest):
        raise InputError(
            f"Each label needs {fewest} or more different texts, so that training, validation and "
            f"test rows can all have it, but these have fewer: {tiny}. "
            "Add rows, merge them into another label, or remove them."
        )
    if rare := _below(counts, RARE_ROWS):
        notes.append(f"Rare labels, whose figures will be rough: {rare}.")


def context_notes(data: Labelled) -> list[str]:
    """Where a conversation model's context comes from, and what is assumed of it."""
    posts = build_conversations(data.texts, data.context, day_first=data.day_first)
    notes = posts.notes
    if data.context_columns:
        notes.insert(0, f"Context is from the columns: {describe_roles(data.context_columns)}.")
    if not len(posts.edges):
        notes.append(
            "No post is linked to another, so the model will read each text alone. Give "
            "--thread-column, --author-column or --parent-column, and --time-column or --id-column."
        )
    return notes


def _refuse_if_all(shared: np.ndarray, name: str, other_name: str) -> None:
    if shared.all():
        raise InputError(
            f"Every {name} text is also in the {other_name} data, so nothing could be measured. "
            "Give files with different rows, or one file for emolens to split."
        )


def _below(counts: Counter[str], limit: int) -> str:
    listed = [f"{label!r} ({count})" for label, count in counts.items() if count < limit]
    more = f" and {len(listed) - _LISTED_LABELS} more" * (len(listed) > _LISTED_LABELS)
    return ", ".join(listed[:_LISTED_LABELS]) + more


def _rows(data: Labelled, chosen: np.ndarray, name: str) -> str:
    """Such as "3 training rows (2, 9, 40)"."""
    numbers = data.row_numbers[chosen]
    listed = ", ".join(map(str, numbers[:5])) + (", …" if len(numbers) > 5 else "")
    return f"{len(numbers):,} {name} row{'s' * (len(numbers) > 1)} ({listed})"
