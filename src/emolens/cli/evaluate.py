"""`emolens evaluate`: measure a model against true labels."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from emolens.cli import options
from emolens.cli.console import print_json, say
from emolens.cli.figures import print_evaluation

LabelledFile = Annotated[
    Path, typer.Argument(metavar="FILE", help="A table of texts and their true labels.")
]
LabelMap = Annotated[
    Path | None,
    typer.Option(
        "--label-map",
        metavar="FILE",
        help='What labels count as: two columns, or JSON like {"happy": "joy", "other": null}.',
    ),
]
IncludeSeen = Annotated[
    bool, typer.Option("--include-seen", help="Also count rows that were used in training.")
]


def evaluate(
    data: LabelledFile,
    model: options.Model = "default",
    label_map: LabelMap = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write charts and mistakes as HTML.")
    ] = None,
    include_seen: IncludeSeen = False,
    json: options.Json = False,
    label_set: options.LabelSet = None,
    language: options.Language = "auto",
    threads: options.Threads = None,
    device: options.Device = "cpu",
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    thread_column: options.ThreadColumn = None,
    author_column: options.AuthorColumn = None,
    time_column: options.TimeColumn = None,
    id_column: options.IdColumn = None,
    parent_column: options.ParentColumn = None,
    day_first: options.DayFirst = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    separator: options.Separator = None,
    encoding: options.Encoding = None,
) -> None:
    """Measure a model against true labels."""
    import emolens
    from emolens.files import refuse_overwriting_input, written_aside
    from emolens.tables import ReadOptions

    loaded = emolens.load(
        model, label_set=label_set, threads=threads, device=device, language=language
    )
    if report:
        refuse_overwriting_input(report, [data, label_map, *loaded.folder.iterdir()])
    # Entered first, so that a report that cannot be written is refused before the work.
    with written_aside(report) if report else nullcontext() as draft:
        evaluation = emolens.evaluate(
            loaded,
            data,
            text_column=text_column,
            label_column=label_column,
            thread_column=thread_column,
            author_column=author_column,
            time_column=time_column,
            id_column=id_column,
            parent_column=parent_column,
            day_first=day_first,
            label_map=label_map,
            include_seen=include_seen,
            options=ReadOptions(sheet, header, separator, encoding),
        )
        if draft:
            from emolens.reports.evaluation import evaluation_report

            draft.write_text(evaluation_report(evaluation, data_name=data.name), "utf-8")
    if json:
        print_json(evaluation.to_dict(), indent=2)
    else:
        print_evaluation(evaluation)
    if report:
        say(f"Wrote {report}. It quotes some of the texts.")
