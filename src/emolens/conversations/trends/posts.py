"""Reading a table's posts, with the labels that it has or that a model gives them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from emolens.conversations.compact import Packed, Repeating, Texts
from emolens.conversations.keys import Indices, encode
from emolens.conversations.roles import clock_column, guess_roles, people_columns
from emolens.conversations.threads import Conversations, build_conversations
from emolens.errors import InputError
from emolens.tables import Table, cell_text, detect_text_column
from emolens.tables.columns import name_key
from emolens.tables.context import context_roles
from emolens.tables.delimited import DelimitedTable
from emolens.tables.label_cells import label_key
from emolens.tables.table import BATCH_ROWS

if TYPE_CHECKING:
    from emolens.runtime.model import Model

Progress = Callable[[int, float], None]

_MOST_LABELS = 200
# So few rows stay in the processor's cache, and are gone before the garbage collector looks.
CSV_BATCH_ROWS = 256


@dataclass(frozen=True)
class Labelling:
    """Each post's main label, as an index into `names` or -1, and how sure it is."""

    names: list[str]
    label: Indices
    confidence: np.ndarray
    model: str | None
    notes: list[str]


@dataclass(frozen=True)
class Grouping:
    """A column to break the posts down by: each post's value, as an index into `names` or -1."""

    column: str
    group: Indices
    names: list[str]
    holds_people: bool
    respelled: bool = False


@dataclass(frozen=True)
class Posts:
    """A table in memory.

    Attributes:
        people: Everyone who is named in a column of people.
        columns: The name of the column used for each role.
    """

    texts: Sequence[Any]
    labelling: Labelling
    conversations: Conversations
    groupings: list[Grouping]
    people: list[str]
    columns: dict[str, str]


def read_posts(
    table: Table,
    model: "Model | None",
    *,
    text_column: str | int | None,
    role_columns: Mapping[str, str | int | None],
    by: Sequence[str | int],
    prefix: str,
    day_first: bool | None,
    progress: Progress | None,
) -> Posts:
    """Load the columns that are needed. With no `model`, the labels are the table's own."""
    added = [i for i, name in enumerate(table.columns) if _is_added(name, prefix)]
    text = _text_column(table, text_column, added, required=model is not None)
    if model and text is not None:
        known = context_roles(model, table, text, role_columns)
        role_columns = {
            **role_columns,
            **{role: table.columns[i] for role, i in known.items() if not role_columns.get(role)},
        }
    roles = guess_roles(table, role_columns, [*added, *([] if text is None else [text])])
    if not roles.keys() & {"thread", "parent"} and not (model and "id" in model.context_columns):
        roles.pop("id", None)
    clock = clock_column(table, roles["time"]) if "time" in roles else None
    people = {*people_columns(table), roles.get("author")} - {None, text}
    grouped = list(dict.fromkeys(_by_column(table, name, roles) for name in by))
    scored = [] if model else [scored_column(table, prefix + n) for n in ("label", "confidence")]

    repeating = {roles.get("thread"), *people, *grouped, *scored[:1]}
    unique = {clock, *map(roles.get, ("time", "id", "parent")), *scored[1:]}
    cells, size = _load(table, text, repeating, unique, None if model else progress)
    if not size:
        raise InputError(f"Expected posts in {table.name}, but it has no rows. Check the export.")
    texts = [""] * size if text is None else cells[text]
    context = {role: cells[index] for role, index in roles.items()}
    if clock is not None:
        pairs = zip(map(cell_text, context["time"]), map(cell_text, cells[clock]), strict=True)
        context["time"] = [day and f"{day} {hour}" for day, hour in pairs]
    conversations = build_conversations(texts, context, day_first=day_first)
    if model:
        labelling = _predict(model, texts, context, day_first, progress)
    else:
        labelling = _own_labels(table, prefix, *(cells.get(index) for index in scored))

    others = [encode(cells[index])[1] for index in people - {roles.get("author")}]
    groupings = [
        Grouping(table.columns[i].strip(), *encode(cells[i]), i in people) for i in grouped
    ]
    # Ids and people's names may well differ only in case.
    exact = {*roles.values(), *people}
    groupings = [
        each if index in exact else _with_one_spelling(each)
        for index, each in zip(grouped, groupings, strict=True)
    ]
    used = {"text": text, **roles, "clock": clock, "label": scored[0] if scored else None}
    return Posts(
        texts,
        labelling,
        conversations,
        groupings,
        list(chain(conversations.author_names, *others)),
        {role: table.columns[index].strip() for role, index in used.items() if index is not None},
    )


def scored_column(table: Table, name: str) -> int | None:
    """The index of one of the columns that `emolens predict` adds, if the table has it."""
    is_there = name_key(name) in map(name_key, table.columns)
    return table.find_column(name) if is_there else None


def _is_added(column: str, prefix: str) -> bool:
    key, start = name_key(column), name_key(prefix)
    rest = key.removeprefix(start)
    return key.startswith(start) and rest.startswith(("label", "confidence", "status", "score"))


def _text_column(
    table: Table, wanted: str | int | None, added: Collection[int], *, required: bool
) -> int | None:
    if wanted is not None:
        return table.find_column(wanted)
    own = [index for index in range(len(table.columns)) if index not in added]
    if not required and not any(_is_wordy(table.columns[i], table.sample[i]) for i in own):
        return None
    names, sample = [table.columns[i] for i in own], [table.sample[i] for i in own]
    return own[detect_text_column(names, sample, source=table.name)]


def _is_wordy(name: str, cells: Sequence[Any]) -> bool:
    """Whether a scored table's column could hold its texts, which may have been taken out."""
    return name_key(name) == "text" or any(
        sum(word[0].isalpha() for word in cell_text(cell)[:200].split()) > 3 for cell in cells
    )


def _by_column(table: Table, name: str | int, roles: Mapping[str, int]) -> int:
    """`--by author` means the author column, whatever that is called."""
    if name in roles and name_key(str(name)) not in map(name_key, table.columns):
        return roles[str(name)]
    return table.find_column(name)


def _with_one_spelling(grouping: Grouping) -> Grouping:
    """Join "Billing" and "billing" under the commoner spelling."""
    keys = list(map(label_key, grouping.names))
    if len(set(keys)) == len(keys):
        return grouping
    sizes = np.bincount(grouping.group + 1, minlength=len(keys) + 1)[1:]
    spelling = {keys[i]: grouping.names[i] for i in np.argsort(sizes, kind="stable")}
    joined, names = encode([spelling[key] for key in keys])
    return replace(grouping, group=np.r_[joined, -1][grouping.group], names=names, respelled=True)


def _load(
    table: Table,
    text: int | None,
    repeating: Set[int | None],
    others: Set[int | None],
    progress: Progress | None,
) -> tuple[dict[int | None, Sequence[Any]], int]:
    """The cells of the columns at these indices, and the number of rows."""
    compact: dict[int, Texts | Repeating] = {i: Repeating() for i in repeating if i is not None}
    if text is not None:
        compact[text] = Texts()
    packed = {i: Packed() for i in others if i is not None}
    size = 0
    for batch in table.batches(CSV_BATCH_ROWS if isinstance(table, DelimitedTable) else BATCH_ROWS):
        size += len(batch.rows)
        for index, column in chain(compact.items(), packed.items()):
            column.extend(batch.columns[index])
        if progress:
            progress(size, batch.fraction_read)
    unpacked = ((index, column.unpack()) for index, column in packed.items())
    return dict([*compact.items(), *unpacked]), size


def _predict(
    model: "Model",
    texts: Sequence[Any],
    context: Mapping[str, Sequence[Any]],
    day_first: bool | None,
    progress: Progress | None,
) -> Labelling:
    def reported() -> Iterator[Any]:
        for start in range(0, len(texts), BATCH_ROWS):
            if progress:
                progress(start, start / len(texts))
            yield from map(texts.__getitem__, range(len(texts))[start : start + BATCH_ROWS])

    if context and model.manifest.context:
        results = model.results(texts, context=context, day_first=day_first, progress=progress)
    else:
        results = model.results(reported())
    confidence = np.nan_to_num(results.scores[np.arange(len(results)), results.best])
    skipped = sorted(Counter(results.statuses).items())
    reasons = ", ".join(f"{count:,} {status}" for status, count in skipped if status != "ok")
    notes = [f"Rows that the model could not judge, left out: {reasons}."] if reasons else []
    # Scores differ in their last digits with the batch, which must not decide which post is quoted.
    return Labelling(
        model.labels, results.best, confidence.round(3), Path(model.source).name, notes
    )


def _own_labels(
    table: Table, prefix: str, labels: Sequence[Any] | None, confidences: Sequence[Any] | None
) -> Labelling:
    label, spellings = encode(labels or ())
    if len(spellings) > _MOST_LABELS:
        raise InputError(
            f"Expected at most {_MOST_LABELS} different labels in {prefix}label, but got "
            f"{len(spellings):,}. To score the texts afresh, add --model default."
        )
    start = f"{prefix}score_".casefold()
    listed = [
        c.strip()[len(start) :] for c in table.columns if c.strip().casefold().startswith(start)
    ]
    # The score columns keep the model's order and spelling, unless some have been taken out.
    names: dict[str, str] = {}
    for name in [*listed, *sorted(spellings, key=str.swapcase)]:
        names.setdefault(name if name in listed else _match(name, names), name)
    places = {key: place for place, key in enumerate(names)}
    label = np.array([*(places[_match(name, names)] for name in spellings), -1])[label]
    missing = int((label < 0).sum())
    notes = [f"Rows with no label, left out: {missing:,}."] if missing else []
    confidence = _numbers(confidences) if confidences else np.zeros(len(label))
    return Labelling(list(names.values()), label, confidence, None, notes)


def _match(label: str, known: Collection[str]) -> str:
    """The known label that differs from `label` only in case, else `label`."""
    same = (name for name in known if name.casefold() == label.casefold())
    return label if label in known else next(same, label)


def _numbers(cells: Sequence[Any]) -> np.ndarray:
    def number(cell: object) -> float:
        text = cell_text(cell).replace(",", ".").strip()
        try:
            return float(text[:-1]) / 100 if text.endswith("%") else float(text)
        except ValueError:
            return 0

    try:
        values = np.fromiter((float(cell or 0) for cell in cells), float, len(cells))
    except (TypeError, ValueError):
        values = np.fromiter(map(number, cells), float, len(cells))
    return np.nan_to_num(values)
