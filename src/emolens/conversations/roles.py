"""Telling a table's times and people by its columns' names and contents."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from emolens.conversations.times import parse_times
from emolens.errors import InputError
from emolens.tables import Table, cell_text
from emolens.tables.columns import list_names
from emolens.tables.roles import PEOPLE, USUAL_NAMES, RoleNames, columns_named, find_roles

_PERSON = (
    f"{PEOPLE}|customer|client|agent|assignee|assignedto|requester|owner|recipient|member|employee"
    "|person|contact|respondent|participant|submitter|reporter|creator|profile|guest|student"
    "|patient|buyer|caller|manager|[a-z]+edby|(sent|written)by"
)
_NAME = "(first|last|full|given|family|display|screen|user|sur)?name|email(address)?"
_ABOUT_PEOPLE = (
    f"(parent|inreplyto|to|user)?({_PERSON})s?({_NAME}|id|handle|login)?|(your)?({_NAME})"
)


def guess_roles(table: Table, named: RoleNames, taken: Collection[int]) -> dict[str, int]:
    """`find_roles` by the usual names, with the times told by their cells, and no doubt allowed."""

    def choose(role: str, found: list[int], free: list[int]) -> list[int]:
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
        return found

    return find_roles(table, named, USUAL_NAMES, taken, choose)


def clock_column(table: Table, date_column: int) -> int | None:
    """The column called "time" that holds the times of day of a column of bare dates."""
    dates = table.sample[date_column]
    found = columns_named(table, "time")
    if len(found) != 1 or _holds(table.sample[found[0]]) != "clock":
        return None
    bare = _holds(dates) == "spelled date" and not any(":" in cell_text(cell) for cell in dates)
    return found[0] if bare else None


def people_columns(table: Table) -> list[int]:
    """The columns whose names say that they hold people."""
    return [i for i in columns_named(table, _ABOUT_PEOPLE) if not _is_yes_or_no(table.sample[i])]


def _is_yes_or_no(cells: Sequence[Any]) -> bool:
    answers = {cell_text(cell).strip().casefold() for cell in cells} - {""}
    return bool(answers) and answers <= {"yes", "no", "y", "n", "true", "false"}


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
