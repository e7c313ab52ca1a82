"""`emolens compare`: test whether one model is better than another."""

from dataclasses import replace
from typing import Annotated

import typer

import emolens
from emolens.cli import options
from emolens.cli.console import print_json, progress_bar
from emolens.cli.evaluate import IncludeSeen, LabelMap
from emolens.cli.figures import print_comparison


def compare(
    *,
    data: options.LabelledFile,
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
    loading: options.Loading,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    context: options.Context,
    reading: options.Reading,
) -> None:
    """Test whether one model is better than another, on the same rows."""
    # A trained model has one label set, so the choice goes to the models that offer it.
    offers = [loading.label_set in emolens.load(name).manifest.label_sets for name in models]
    loaded = [
        (loading if offered or not any(offers) else replace(loading, label_set=None)).load(name)
        for name, offered in zip(models, offers, strict=True)
    ]
    with progress_bar("Scoring") as progress:
        comparison = emolens.compare(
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
    if json:
        print_json(comparison.to_dict(), indent=2)
    else:
        print_comparison(comparison)
