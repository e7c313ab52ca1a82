"""`emolens compare`: test whether one model is better than another."""

from typing import Annotated

import typer

from emolens.cli import options
from emolens.cli.console import print_json
from emolens.cli.evaluate import IncludeSeen, LabelledFile, LabelMap
from emolens.cli.figures import print_comparison


def compare(
    data: LabelledFile,
    models: Annotated[
        list[str],
        typer.Option(
            "--model",
            metavar="NAME",
            help="default, fast, or a model folder. Give two or more; the first is the baseline.",
        ),
    ],
    label_map: LabelMap = None,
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
    """Test whether one model is better than another, on the same rows."""
    import emolens
    from emolens.tables import ReadOptions

    # A trained model has one label set, so the choice goes to the models that offer it.
    offers = [label_set in emolens.load(name).manifest.label_sets for name in models]
    loaded = [
        emolens.load(
            name,
            label_set=label_set if offered or not any(offers) else None,
            threads=threads,
            device=device,
            language=language,
        )
        for name, offered in zip(models, offers, strict=True)
    ]
    comparison = emolens.compare(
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
    if json:
        print_json(comparison.to_dict(), indent=2)
    else:
        print_comparison(comparison)
