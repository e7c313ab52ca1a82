"""Scoring a table into another, a batch at a time."""

import errno
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emolens.errors import InputError
from emolens.files import StrPath, refuse_overwriting_input, written_aside
from emolens.tables.columns import list_names
from emolens.tables.context import context_missed, context_roles, context_used, results_in_context
from emolens.tables.roles import RoleNames
from emolens.tables.table import Batch, Table
from emolens.tables.writers import Write, open_writer

if TYPE_CHECKING:
    from emolens.runtime.model import Model
    from emolens.runtime.results import Results
    from emolens.tables.writers.text import TextSink


@dataclass
class Scored:
    """What scoring a table came to.

    Attributes:
        text_column: The name of the column that was scored.
        statuses: How many rows had each status.
        labels: How many rows had each main label.
        notes: Where context came from, and what was assumed of it.
    """

    text_column: str
    rows: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def score_table(
    model: "Model",
    table: Table,
    output: "StrPath | TextSink",
    *,
    text_column: str | int | None = None,
    context_columns: RoleNames | None = None,
    day_first: bool | None = None,
    prefix: str = "pred_",
    json_lines: bool = False,
    progress: Callable[[int, float], None] | None = None,
) -> Scored:
    """Write `table` to `output` with the model's columns added, in flat memory.

    A conversation model must hold every text and its context, since rows come in any order.

    Args:
        model: The model that scores the texts.
        table: From `open_table`.
        output: A path, whose ending gives the format and which appears whole or not at all, or
            an open text stream, which gets CSV.
        text_column: By name or position from 1; by default the obvious one.
        context_columns: For a conversation model; by default those that it was trained with.
        day_first: Whether 01/02/2024 is in February; needed only if no date settles it.
        prefix: The start of the added columns' names.
        json_lines: Whether a stream gets JSON Lines instead of CSV.
        progress: Called after each batch with the rows and the fraction done.
    """
    index = table.text_column(text_column)
    added = model.results([]).columns(prefix)
    if clashes := [name for name in added if name in table.columns]:
        raise InputError(
            f"{table.name} already has the columns {list_names(clashes)}, which scoring would "
            "add. Name the new ones differently with --prefix, such as --prefix new_."
        )
    scored = Scored(table.columns[index])
    roles = context_roles(model, table, index, context_columns or {})
    names = {role: table.columns[column] for role, column in roles.items()}
    scored.notes = context_used(model, names) + context_missed(model, names, context_columns or {})
    with _open_output(output, table, added, json_lines) as write:
        if roles and model.manifest.context:
            every = results_in_context(
                model, table, index, roles, day_first=day_first, progress=progress
            )
            scored.notes += every.notes
            batches, progress = _with_their_results(table, every), None
        else:
            batches = _scored_batches(model, table, index)
        for batch, results in batches:
            columns = results.columns(prefix)
            write(batch, list(columns.values()))
            scored.rows += len(batch.rows)
            scored.statuses.update(columns[f"{prefix}status"])
            scored.labels.update(filter(None, columns[f"{prefix}label"]))
            if progress:
                progress(scored.rows, batch.fraction_read)
    return scored


def _scored_batches(model: "Model", table: Table, text: int) -> Iterator[tuple[Batch, "Results"]]:
    waiting: deque[Batch] = deque()

    def texts() -> Iterator[list[Any]]:
        for batch in table.batches():
            waiting.append(batch)
            yield batch.columns[text]

    for results in model.score_batches(texts()):
        yield waiting.popleft(), results


def _with_their_results(table: Table, every: "Results") -> Iterator[tuple[Batch, "Results"]]:
    done = 0
    for batch in table.batches():
        start, done = done, done + len(batch.rows)
        if done > len(every):
            break
        yield batch, every[start:done]
    if done != len(every):
        raise InputError(f"{table.name} changed while it was being scored. Score a copy of it.")


def _open_output(
    output: "StrPath | TextSink", table: Table, added: dict[str, Any], json_lines: bool
) -> AbstractContextManager[Write]:
    if isinstance(output, str | os.PathLike):
        return _open_file(Path(output).expanduser(), table, added)
    from emolens.tables.writers.text import write_delimited, write_json

    if json_lines:
        return write_json(output, table, list(added), ensure_ascii=True)
    return write_delimited(output, table, list(added))


@contextmanager
def _open_file(output: Path, table: Table, added: dict[str, Any]) -> Iterator[Write]:
    if output.is_dir():
        raise InputError(f"Expected a file to write, but {output} is a folder. Name a file in it.")
    refuse_overwriting_input(output, [table.path])
    try:
        with written_aside(output) as draft, open_writer(draft, table, added) as write:
            yield write
    except OSError as error:
        if table.path and error.filename == str(table.path):
            raise
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "Free some space" if is_full else "Close it if it is open, check its permissions"
        raise InputError(
            f"Cannot write {output}: {error.strerror or error}. Nothing was changed. "
            f"{advice}, or write somewhere else."
        ) from error
