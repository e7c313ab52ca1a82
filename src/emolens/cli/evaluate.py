"""`emolens evaluate`: measure a model against true labels."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

import emolens
from emolens.cli import options
from emolens.cli.console import print_json, progress_bar, say
from emolens.cli.figures import print_evaluation
from emolens.files import refuse_overwriting_input, written_aside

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
    *,
    data: options.LabelledFile,
    model: options.Model = "default",
    label_map: LabelMap = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write charts and mistakes as HTML.")
    ] = None,
    include_seen: IncludeSeen = False,
    json: options.Json = False,
    loading: options.Loading,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    context: options.Context,
    reading: options.Reading,
) -> None:
    """Measure a model against true labels."""
    loaded = loading.load(model)
    if report:
        refuse_overwriting_input(report, [data, label_map, *loaded.folder.iterdir()])
    # Entered first, so that a report that cannot be written is refused before the work.
    with (
        written_aside(report) if report else nullcontext() as draft,
        progress_bar("Scoring") as progress,
    ):
        evaluation = emolens.evaluate(
            loaded,
            data,
            text_column=text_column,
            label_column=label_column,
            **vars(context),
            label_map=label_map,
            include_seen=include_seen,
            options=reading.options(),
            progress=progress,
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
