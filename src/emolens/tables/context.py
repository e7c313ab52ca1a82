"""Scoring a table's posts with the context that its other columns give."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from emolens.tables.roles import RoleNames, describe_roles, find_roles, role_flags, same_names
from emolens.tables.table import Table

if TYPE_CHECKING:
    from emolens.runtime.model import Model
    from emolens.runtime.results import Results


def context_roles(model: "Model", table: Table, text: int, named: RoleNames) -> dict[str, int]:
    """The columns `named`, and for the other roles those that `model` was trained with."""
    return find_roles(table, named, same_names(model.context_columns), [text])


def results_in_context(
    model: "Model",
    table: Table,
    text: int,
    roles: Mapping[str, int],
    *,
    day_first: bool | None = None,
    progress: Callable[[int, float], None] | None = None,
) -> "Results":
    """The results for every row, which needs the texts and the `roles`' columns in memory."""
    texts, *cells = table.read([text, *roles.values()]).columns
    context = dict(zip(roles, cells, strict=True))
    return model.results(texts, context=context, day_first=day_first, progress=progress)


def context_used(model: "Model", columns: Mapping[str, str]) -> list[str]:
    """A note of the `columns` from which `model` took context, if it took any."""
    if model.manifest.context is None or not columns:
        return []
    return [f"Context is from the columns: {describe_roles(columns)}."]


def context_missed(model: "Model", columns: Mapping[str, str], named: RoleNames) -> list[str]:
    """A note if `model` cannot use the columns that were named, or lacks those that it wants."""
    if model.manifest.context is None:
        given = [role for role in columns if named.get(role)]
        if not given:
            return []
        return [
            f"This model reads each text alone, so {role_flags(given)} changed nothing. "
            "For context, train one with --architecture rgc."
        ]
    lacking = {
        role: name
        for role, name in model.context_columns.items()
        if role not in columns and named.get(role) is None
    }
    if not lacking:
        return []
    effect = "context may be incomplete" if columns else "each post was read alone"
    return [
        f"The model was trained with columns that this table lacks ({describe_roles(lacking)}), "
        f"so {effect}. Name them with {role_flags(lacking)}."
    ]
