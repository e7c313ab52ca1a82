"""Finding the columns that tell a post's thread, author, time, id and parent."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from emolens.tables.columns import name_key
from emolens.tables.table import Table

Column = str | int | None
# A column's name by role. None leaves the choice open, and "" says that there is none.
RoleNames = Mapping[str, Column]

ROLES = ("thread", "author", "time", "id", "parent")

PEOPLE = "author|speaker|user|screenname|sender|from|nick|nickname|handle|poster|commenter|reviewer"
_POSTS = "post|comment|message|tweet|status|utterance"
# For each role, patterns for its column's name as `name_key` spells it, the surest first.
USUAL_NAMES = {
    "thread": ["(thread|conversation|conv|dialog|dialogue)(id|ts)?", "(ticket|chat|case|link)id"],
    "author": [f"({PEOPLE})(name|screenname)?", f"({PEOPLE})id", "customer(name|id)?|name"],
    "parent": [f"(parent|(in)?replyto|inresponseto)({_POSTS})?(id)?"],
    "id": [f"({_POSTS})id", "id"],
    "time": [
        "timestamp|datetime|(created|posted|sent|published)(at|on|utc|date|time)?",
        f"({_POSTS}|review)?date",
        "time|starttime|ts",
        "turn(id|number|index)?",
    ],
}


def role_names(
    thread: Column, author: Column, time: Column, id_: Column, parent: Column
) -> RoleNames:
    return dict(zip(ROLES, (thread, author, time, id_, parent), strict=True))


def find_roles(
    table: Table,
    named: RoleNames,
    usual: Mapping[str, Sequence[str]],
    taken: Collection[int] = (),
    choose: Callable[[str, list[int], list[int]], list[int]] | None = None,
) -> dict[str, int]:
    """Each role's column: the one `named`, else the first free one that fits a `usual` pattern.

    `choose(role, fitting, free)` may put other columns in place of those that fit.

    Raises:
        InputError: If the table lacks a column that was named.
    """
    roles = {role: table.find_column(name) for role, name in named.items() if name}
    for role, patterns in usual.items():
        if named.get(role) is not None:
            continue
        free = [i for i in range(len(table.columns)) if i not in taken and i not in roles.values()]
        fitting = next(filter(None, (columns_named(table, form, free) for form in patterns)), [])
        if found := choose(role, fitting, free) if choose else fitting:
            roles[role] = found[0]
    return {role: roles[role] for role in [*ROLES, *roles] if role in roles}


def columns_named(table: Table, pattern: str, among: Sequence[int] | None = None) -> list[int]:
    """The columns whose `name_key` fits `pattern`."""
    among = range(len(table.columns)) if among is None else among
    return [i for i in among if re.fullmatch(pattern, name_key(table.columns[i]))]


def same_names(*known: Mapping[str, str]) -> dict[str, list[str]]:
    """Patterns for `find_roles` that fit only the names in `known`."""
    return {
        role: [re.escape(name_key(names[role])) for names in known if role in names]
        for role in ROLES
    }


def describe_roles(columns: Mapping[str, str]) -> str:
    """Such as "thread 'Dialogue_ID', author 'Speaker'"."""
    return ", ".join(f"{role} {name!r}" for role, name in columns.items())


def role_flags(roles: Collection[str]) -> str:
    return ", ".join(f"--{role}-column" for role in roles)
