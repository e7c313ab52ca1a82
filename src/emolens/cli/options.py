"""Options that mean the same in every command.

A parameter whose type is a dataclass stands for all of its fields, each an option:

    def command(loading: options.Loading, reading: options.Reading) -> None:
"""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option
from typer.models import OptionInfo

import emolens

if TYPE_CHECKING:
    from emolens.tables import ReadOptions

_MODEL = "Model"
_COLUMNS = "Columns (by name, or by position from 1)"
_FILE = "Reading the file (found by itself unless given)"


def _option(flag: str, metavar: str | None, panel: str, description: str) -> OptionInfo:
    return Option(flag, metavar=metavar, help=description, rich_help_panel=panel)


def _column(role: str, description: str) -> OptionInfo:
    return _option(f"--{role}-column", "COLUMN", _COLUMNS, description)


LabelledFile = Annotated[
    Path, Argument(metavar="FILE", help="A table of texts and their true labels.")
]
Model = Annotated[str, _option("--model", "NAME", _MODEL, "default, fast, or a model folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
TextColumn = Annotated[str | None, _column("text", "The texts, if that is not obvious.")]
LabelColumn = Annotated[str | None, _column("label", "The true labels.")]
ThreadColumn = Annotated[str | None, _column("thread", "The conversation each post is in.")]
AuthorColumn = Annotated[str | None, _column("author", "Who wrote each post.")]


@dataclass
class Loading:
    """The keywords of `emolens.load`."""

    label_set: Annotated[
        str | None,
        _option(
            "--label-set", "NAME", _MODEL, "For the bundled models: basic (7 labels) or fine (28)."
        ),
    ] = None
    language: Annotated[
        Literal["auto", "any"],
        _option(
            "--language", None, _MODEL, "auto flags texts in other languages; any scores them."
        ),
    ] = "auto"
    threads: Annotated[
        int | None,
        Option("--threads", min=1, metavar="N", help="CPU cores to use.", rich_help_panel=_MODEL),
    ] = None
    device: Annotated[str, _option("--device", "DEVICE", _MODEL, "Where to run: cpu or cuda.")] = (
        "cpu"
    )

    def load(self, model: str) -> "emolens.Model":
        return emolens.load(model, **vars(self))


@dataclass
class Context:
    """The keywords that name a conversation's columns."""

    thread_column: ThreadColumn = None
    author_column: AuthorColumn = None
    time_column: Annotated[str | None, _column("time", "When each post was written.")] = None
    id_column: Annotated[str | None, _column("id", "Each post's id.")] = None
    parent_column: Annotated[
        str | None, _column("parent", "The id of the post each one answers.")
    ] = None
    day_first: Annotated[
        bool | None,
        _option("--day-first/--month-first", None, _COLUMNS, "How to read a date like 01/02/2024."),
    ] = None

    def by_role(self) -> dict[str, str | None]:
        columns = {key: name for key, name in vars(self).items() if key.endswith("_column")}
        return {key.removesuffix("_column"): name for key, name in columns.items()}


@dataclass
class Reading:
    """The fields of `tables.ReadOptions`, which scoring one text should not wait to import."""

    sheet: Annotated[
        str | None, _option("--sheet", "SHEET", _FILE, "A workbook's sheet, by name or position.")
    ] = None
    header: Annotated[
        bool | None,
        _option("--header/--no-header", None, _FILE, "Whether a row names the columns."),
    ] = None
    separator: Annotated[
        str | None,
        _option("--separator", "CHAR", _FILE, "One character, tab, or none for one text a line."),
    ] = None
    encoding: Annotated[
        str | None, _option("--encoding", "NAME", _FILE, "Such as utf-8, cp1252 or utf-16.")
    ] = None

    def options(self) -> "ReadOptions":
        from emolens.tables import ReadOptions

        return ReadOptions(**vars(self))


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer must see it: with each dataclass's fields in that parameter's place."""

    @wraps(command, assigned=["__doc__"])
    def run(**values: Any) -> None:
        _call(command, values)

    run.__signature__ = Signature(_parameters(command))  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in _parameters(command)}
    return run


def _parameters(function: Any) -> list[Parameter]:
    flat = []
    for each in signature(function).parameters.values():
        group = type(each.annotation) is type and is_dataclass(each.annotation)
        flat += _parameters(each.annotation) if group else [each.replace(kind=each.KEYWORD_ONLY)]
    return flat


def _call(function: Any, values: dict[str, Any]) -> Any:
    return function(
        **{
            name: values[name] if name in values else _call(each.annotation, values)
            for name, each in signature(function).parameters.items()
        }
    )
