"""Finding the thread, author, time, id and parent columns of a table."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from emolens.conversations.times import parse_times
from emolens.errors import InputError
from emolens.tables import Table, cell_text
from emolens.tables.columns import list_names, name_key
from emolens.tables.roles import PEOPLE, USUAL_NAMES

_ABOUT_PEOPLE = re.compile(
    rf"(parent|inreplyto|to)?({PEOPLE}|customer|client|agent|assignee|assignedto|requester|owner"
    r"|recipient|member|employee|person|contact|createdby)(name|screenname|id|email)?"
    r"|(first|last|full|display|sur)?name|email(address)?"
)


def find_roles(
    table: Table, given: Mapping[str, str | int | None], *, taken: Collection[int] = ()
) -> dict[str, int]:
    """The index of each role's column: the one `given`, else the one whose name or dates say so.

    A role given as "" is left out. No column in `taken` is chosen unless it is given.
    """
    roles = {role: table.find_column(name) for role, name in given.items() if name}
    for role, patterns in USUAL_NAMES.items():
        if given.get(role) is not None:
            continue
        free = [i for i in range(len(table.columns)) if i not in {*taken, *roles.values()}]
        found = next(filter(None, (_named(table, free, pattern) for pattern in patterns)), [])
        if role == "time":
            dated = [i for i in free if _holds(table.sample[i]) == "spelled date"]
            timed = [i for i in found if _holds(table.sample[i])]
            found = timed if set(timed) & set(dated) or not dated else _prefer(table, timed, dated)
        if len(found) > 1:
            raise InputError(
                f"Expected one {role} column in {table.name}, but these could each be it: "
                f"{list_names(table.columns[i] for i in found)}. Choose with --{role}-column "
                f"({role}_column= in Python)."
            )
        roles |= dict.fromkeys([role], found[0]) if found else {}
    return roles


def clock_column(table: Table, date_column: int) -> int | None:
    """The column called "time" that holds the times of day of a column of bare dates."""
    dates = table.sample[date_column]
    found = _named(table, range(len(table.columns)), "time")
    if len(found) != 1 or _holds(table.sample[found[0]]) != "clock":
        return None
    bare = _holds(dates) == "spelled date" and not any(":" in cell_text(cell) for cell in dates)
    return found[0] if bare else None


def people_columns(table: Table) -> list[int]:
    """The columns whose names say that they hold people."""
    return [i for i, name in enumerate(table.columns) if _ABOUT_PEOPLE.fullmatch(name_key(name))]


def _named(table: Table, columns: Sequence[int], pattern: str) -> list[int]:
    return [i for i in columns if re.fullmatch(pattern, name_key(table.columns[i]))]


def _prefer(table: Table, named: list[int], dated: list[int]) -> list[int]:
    """Dates in any column beat a well-named one of durations or turns, but not one of epochs."""
    return [i for i in named if _holds(table.sample[i]) == "date"] or dated


def _holds(cells: Sequence[Any]) -> str | None:
    """What kind of times a sample holds, if any; "spelled date" for dates that are not numbers."""
    texts = [text for cell in cells[:100] if (text := cell_text(cell).strip())]
    if 2 * sum(len(text) < 80 and any(map(str.isdigit, text)) for text in texts) <= len(texts):
        return None
    # One cell at a time, so that a fault in the dates is reported when the column is read.
    kinds = [_kind(text) for text in texts[:: len(texts) // 7 + 1]]
    return max(kinds, key=kinds.count)


def _kind(text: str) -> str | None:
    for day_first in (True, False):
        try:
            kind = parse_times([text], day_first=day_first).kind
        except InputError:
            continue
        is_number = re.fullmatch(r"[\d.,]+(e\+?\d+)?", text, re.I) and text.count(".") < 2
        return "spelled date" if kind == "date" and not is_number else kind
    return None
