"""`trends`: from a table to its findings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from emolens.conversations.assumptions import describe_assumptions
from emolens.conversations.trends.alerts import find_alerts
from emolens.conversations.trends.escalation import find_escalation, heated_labels
from emolens.conversations.trends.examples import Quoter
from emolens.conversations.trends.findings import Trends
from emolens.conversations.trends.periods import check_period, cut_periods
from emolens.conversations.trends.posts import Progress, read_posts, scored_column
from emolens.conversations.trends.pseudonyms import Pseudonyms, RealNames
from emolens.conversations.trends.responses import find_replies
from emolens.conversations.trends.shares import group_shares, overall_shares, period_shares
from emolens.errors import InputError
from emolens.files import StrPath
from emolens.tables import ReadOptions, Table, open_table
from emolens.tables.roles import Column, role_names

if TYPE_CHECKING:
    from emolens.runtime.model import Model


def is_scored(table: Table, prefix: str) -> bool:
    """Whether `table` has the labels that `emolens predict` adds."""
    return scored_column(table, f"{prefix}label") is not None


def trends(
    data: object,
    *,
    model: "Model | StrPath | None" = None,
    by: str | Sequence[str] = (),
    period: str | None = None,
    heated: str | Sequence[str] = (),
    real_names: bool = False,
    day_first: bool | None = None,
    text_column: Column = None,
    thread_column: Column = None,
    author_column: Column = None,
    time_column: Column = None,
    id_column: Column = None,
    parent_column: Column = None,
    prefix: str = "pred_",
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Trends:
    """Tell how the mood of a table of posts moves, where it spikes, and which posts show it.

    Columns that are not named are found by their usual names. Name one as "" to do without it.

    Args:
        data: A path, or a pandas or Polars data frame.
        model: A `Model`, or what `load` takes. By default a scored table keeps its labels, and
            any other gets those of the bundled model.
        by: Columns to break the shares down by.
        period: "minute", "10 minutes", "hour", "day", "week", "month", "quarter" or "year"; by
            default the one that suits the data.
        heated: The labels that make a thread escalate; by default those like anger and disgust.
        real_names: Whether to keep people's names, which are otherwise replaced everywhere.
        day_first: Whether 01/02/2024 is in February; needed only if no date settles it.
        prefix: The start of a scored table's added columns.
        options: How to read the file.
        progress: Called with the rows done and the fraction of the table that they are.
    """
    check_period(period)
    by, heated = ([names] if isinstance(names, str) else list(names) for names in (by, heated))
    roles = role_names(thread_column, author_column, time_column, id_column, parent_column)
    named = [text_column, f"{prefix}label", *by, *roles.values()]
    table = open_table(data, options, expected=filter(None, named))
    loaded = None
    if model is not None or not is_scored(table, prefix):
        from emolens.runtime.model import Model, load

        loaded = model if isinstance(model, Model) else load(model or "default")
        heated_labels(loaded.labels, heated)  # refused before the slow part
    posts = read_posts(
        table,
        loaded,
        text_column=text_column,
        role_columns=roles,
        by=by,
        prefix=prefix,
        day_first=day_first,
        progress=progress,
    )
    conversations, labelling = posts.conversations, posts.labelling
    labelled, times = labelling.label >= 0, conversations.times
    if not labelled.any():
        raise InputError(
            f"Expected posts with emotions in {table.name}, but no row got a label. "
            f"{' '.join(labelling.notes)} Check --text-column, or try --language any."
        )

    quoter = Quoter(posts, (RealNames if real_names else Pseudonyms)(posts.people))
    periods = times and cut_periods(times, labelled, period)
    heated = heated_labels(labelling.names, heated)
    has_threads = conversations.threaded and conversations.place.any()
    # Without threads the posts' order plays no part, so what was assumed of it does not matter.
    assumed = conversations.assumed if conversations.threaded else (times.assumed if times else {})
    notes = [*table.reading_notes(), *labelling.notes, *describe_assumptions(assumed)]
    notes += [
        f"Values of {each.column} that differ only in case or spacing count as one."
        for each in posts.groupings
        if each.respelled
    ]
    if not periods:
        notes.append("No times were found, so there is no timeline. Name them with --time-column.")
    if has_threads and not heated:
        notes.append("To find threads that escalate, say which labels are heated with --heated.")
    if not real_names and not posts.people:
        notes.append(
            "Only @mentions and emails are replaced. "
            "If a column holds people's names, give it as --author-column."
        )
    # People are numbered as they come up, so the groups go first and count from 1.
    groups = {grouping.column: group_shares(quoter, grouping) for grouping in posts.groupings}
    return Trends(
        source=table.path.name if table.path else table.name,
        model=labelling.model,
        columns=posts.columns,
        pseudonymised=not real_names,
        rows=len(labelled),
        posts=int(labelled.sum()),
        labels=labelling.names,
        groups=groups,
        alerts=list(find_alerts(quoter, periods)) if periods else [],
        escalation=find_escalation(quoter, heated) if has_threads and heated else None,
        replies=find_replies(quoter) if has_threads else None,
        overall=overall_shares(quoter),
        period=periods.unit if periods else None,
        timeline=period_shares(quoter, periods) if periods else [],
        assumed=assumed,
        notes=notes,
        path=table.path,
    )
