"""Options that mean the same in every command.

Annotate a parameter with one, and give it the default named beside the type here:

    def command(model: options.Model = "default", sheet: options.Sheet = None) -> None:
"""

from typing import Annotated, Literal

from typer import Option
from typer.models import OptionInfo

_MODEL = "Model"
_COLUMNS = "Columns (by name, or by position from 1)"
_FILE = "Reading the file (found by itself unless given)"


def _option(flag: str, metavar: str | None, panel: str, description: str) -> OptionInfo:
    return Option(flag, metavar=metavar, help=description, rich_help_panel=panel)


def _column(role: str, description: str) -> OptionInfo:
    return _option(f"--{role}-column", "COLUMN", _COLUMNS, description)


# Default "default".
Model = Annotated[str, _option("--model", "NAME", _MODEL, "default, fast, or a model folder.")]
# Default "auto".
Language = Annotated[
    Literal["auto", "any"],
    _option("--language", None, _MODEL, "auto flags texts in other languages; any scores them."),
]
# Default "cpu".
Device = Annotated[str, _option("--device", "DEVICE", _MODEL, "Where to run: cpu or cuda.")]
# Default False.
Json = Annotated[bool, Option("--json", help="Print JSON, for programs.")]

# All the rest default to None.
LabelSet = Annotated[
    str | None,
    _option(
        "--label-set", "NAME", _MODEL, "For the bundled models: basic (7 labels) or fine (28)."
    ),
]
Threads = Annotated[
    int | None,
    Option("--threads", min=1, metavar="N", help="CPU cores to use.", rich_help_panel=_MODEL),
]

TextColumn = Annotated[str | None, _column("text", "The texts, if that is not obvious.")]
LabelColumn = Annotated[str | None, _column("label", "The true labels.")]
ThreadColumn = Annotated[str | None, _column("thread", "The conversation each post is in.")]
AuthorColumn = Annotated[str | None, _column("author", "Who wrote each post.")]
TimeColumn = Annotated[str | None, _column("time", "When each post was written.")]
IdColumn = Annotated[str | None, _column("id", "Each post's id.")]
ParentColumn = Annotated[str | None, _column("parent", "The id of the post each one answers.")]
DayFirst = Annotated[
    bool | None,
    _option("--day-first/--month-first", None, _COLUMNS, "How to read a date like 01/02/2024."),
]

# These four make a tables.ReadOptions.
Sheet = Annotated[
    str | None, _option("--sheet", "SHEET", _FILE, "A workbook's sheet, by name or position.")
]
Header = Annotated[
    bool | None, _option("--header/--no-header", None, _FILE, "Whether a row names the columns.")
]
Separator = Annotated[
    str | None,
    _option("--separator", "CHAR", _FILE, "One character, tab, or none for one text a line."),
]
Encoding = Annotated[
    str | None, _option("--encoding", "NAME", _FILE, "Such as utf-8, cp1252 or utf-16.")
]
