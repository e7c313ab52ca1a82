"""`emolens train` and `emolens tune`: a model from labelled rows."""

from dataclasses import fields
from inspect import Signature, signature
from typing import Annotated, Any

from typer import Option

from emolens.cli import making, options
from emolens.cli.evaluate import LabelledFile


def train(
    data: LabelledFile,
    output: making.Output,
    architecture: making.Architecture = None,
    encoder: making.Encoder = None,
    validation: making.Validation = None,
    test: making.Test = None,
    config: making.Config = None,
    seed: making.Seed = None,
    resume: making.Resume = False,
    overwrite: making.Overwrite = False,
    json: options.Json = False,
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
    """Train a model on your own labels, and test it on rows it never saw."""
    _run("train", **locals())


def tune(
    *,
    trials: Annotated[
        int | None, Option(min=1, metavar="N", help="Settings to try; 24 by default.")
    ] = None,
    sampler: Annotated[
        str | None, Option(metavar="NAME", help="tpe (default), whale, plain-whale or random.")
    ] = None,
    trial_epochs: Annotated[
        int | None, Option(min=1, metavar="N", help="Shorten each trial to this many epochs.")
    ] = None,
    **train_options: Any,
) -> None:
    """Search an architecture's settings on validation rows, then train with the best."""
    _run("tune", trials=trials, sampler=sampler, trial_epochs=trial_epochs, **train_options)


# Typer reads options from the signature, so this gives `tune` all those of `train`.
tune.__signature__ = Signature(  # type: ignore[attr-defined]
    [*signature(train).parameters.values(), *list(signature(tune).parameters.values())[:-1]]
)
tune.__annotations__ |= train.__annotations__


def _run(function: str, *, json: bool, **arguments: Any) -> None:
    import emolens
    from emolens.tables import ReadOptions

    reading = ReadOptions(
        **{field.name: arguments.pop(field.name) for field in fields(ReadOptions)}
    )
    making.quieten_libraries()
    with making.training_progress() as progress:
        result = getattr(emolens, function)(
            **arguments, options=reading, on_note=making.note, on_progress=progress
        )
    making.print_result(result, json=json)
