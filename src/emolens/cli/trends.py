"""`emolens trends`: how the mood of a table of posts moves."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import emolens
from emolens.cli import options
from emolens.cli.console import print_json, progress_bar, say, show

if TYPE_CHECKING:
    from emolens.conversations.trends import Trends

_SHOWN_GROUPS, _SHOWN_LABELS, _SHOWN_FINDINGS = 12, 7, 5

Posts = Annotated[Path, Argument(metavar="FILE", help="A table of posts, scored or not.")]
By = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Break the shares down by this. Repeatable.")
]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")]
Period = Annotated[
    str | None,
    Option(metavar="UNIT", help="minute, '10 minutes', hour, day, week, month, quarter or year."),
]
Heated = Annotated[
    list[str] | None,
    Option(metavar="LABEL", help="What escalates a thread, if not anger and the like. Repeatable."),
]
RealNames = Annotated[bool, Option("--real-names", help="Show people's names, not pseudonyms.")]
Prefix = Annotated[str, Option(metavar="TEXT", help="The start of a scored table's added columns.")]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="default, fast, or a model folder. A scored table is then scored afresh.",
        rich_help_panel="Model",
    ),
]


def trends(
    *,
    data: Posts,
    by: By = None,
    report: Report = None,
    as_json: options.Json = False,
    period: Period = None,
    heated: Heated = None,
    real_names: RealNames = False,
    prefix: Prefix = "pred_",
    model: Model = None,
    loading: options.Loading,
    text_column: options.TextColumn = None,
    context: options.Context,
    reading: options.Reading,
) -> None:
    """Show how the mood of posts moves, where it spikes, and why."""
    from emolens.conversations.trends.analysis import is_scored
    from emolens.conversations.trends.findings import check_report_path
    from emolens.tables import open_table

    if report:
        check_report_path(report, data)
    named = [text_column, *context.by_role().values(), *(by or ()), f"{prefix}label"]
    table = open_table(data, reading.options(), expected=named)
    loaded = None
    if model or loading.label_set or loading.language != "auto" or not is_scored(table, prefix):
        loaded = loading.load(model or "default")
    with progress_bar("Scoring" if loaded else "Reading") as progress:
        found = emolens.trends(
            table,
            model=loaded,
            by=by or (),
            period=period,
            heated=heated or (),
            real_names=real_names,
            text_column=text_column,
            **vars(context),
            prefix=prefix,
            progress=progress,
        )
    if report:
        found.save_report(report)
    if as_json:
        print_json(found.to_dict(), indent=2)
    else:
        _print_shares(found)
        _print_findings(found)
    if report:
        sys.stdout.flush()
        say(f"Wrote {report}. It quotes some of the posts.")


def _print_shares(found: "Trends") -> None:
    from emolens.cli.figures import print_grid
    from emolens.conversations.trends.wording import columns_used, interval, percent, scope
    from emolens.evaluation.display import Grid

    show(f"{scope(found)}\n{columns_used(found)}")
    shares = sorted(found.overall.items(), key=lambda item: -item[1].count)
    rows = [[name, f"{s.count:,}", percent(s.share), interval(s)] for name, s in shares if s.count]
    print_grid(Grid(["Emotion", "Posts", "Share", "95% interval"], rows))
    labels = [row[0] for row in rows[:_SHOWN_LABELS]]
    for column, groups in found.groups.items():
        rows = [
            [
                " ".join(group.name.split())[:40],
                f"{group.posts:,}",
                *(percent(group.shares[label].share) for label in labels),
            ]
            for group in groups[:_SHOWN_GROUPS]
        ]
        print_grid(Grid([column, "Posts", *labels], rows))
        if len(groups) > _SHOWN_GROUPS:
            show("--report and --json give more groups.")


def _print_findings(found: "Trends") -> None:
    from emolens.conversations.trends import wording

    alerts = [f"{wording.alert_headline(a)}.\n    {wording.alert_detail(a)}" for a in found.alerts]
    sections = {"Alerts": alerts or [wording.no_alerts(found)] if found.timeline else []}
    if (escalation := found.escalation) and escalation.examined:
        names = ", ".join(thread.thread for thread in escalation.threads[:_SHOWN_FINDINGS])
        clearest = [f"Clearest: {names}."] if names else []
        sections["Threads"] = [wording.escalation_summary(escalation), *clearest]
    if found.replies:
        pairs = found.replies.associations[:_SHOWN_FINDINGS]
        sections["Replies (association, not cause)"] = [*map(wording.association_sentence, pairs)]
    for title, lines in {**sections, "Notes": found.notes}.items():
        if lines:
            show("\n  ".join([f"\n{title}", *lines]))
