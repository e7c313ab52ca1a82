"""`emolens predict`: score texts, a table or a stream of lines."""

import io
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

from emolens.cli import options
from emolens.cli.bars import draw_prediction
from emolens.cli.console import print_json, progress_bar, say, table_stream
from emolens.errors import InputError

if TYPE_CHECKING:
    from emolens.runtime.model import Model
    from emolens.tables import ReadOptions, Scored, Table

_STANDARD_STREAM = "-"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".json", ".xlsx", ".xls", ".parquet", ".gz")

Texts = Annotated[list[str] | None, Argument(metavar="TEXT", help="Texts, each in quotes.")]
Input = Annotated[
    str | None,
    Option(
        "--input",
        "-i",
        metavar="FILE",
        help="A CSV, TSV, JSON Lines, text, Excel or Parquet file, or - for lines from a pipe.",
    ),
]
Output = Annotated[
    str | None,
    Option(
        "--output", "-o", metavar="FILE", help="Where the scored table goes, instead of the screen."
    ),
]
Prefix = Annotated[
    str, Option("--prefix", metavar="TEXT", help="The start of the added columns' names.")
]


def predict(
    *,
    texts: Texts = None,
    source: Input = None,
    output: Output = None,
    as_json: options.Json = False,
    prefix: Prefix = "pred_",
    text_column: options.TextColumn = None,
    context: options.Context,
    model: options.Model = "default",
    loading: options.Loading,
    reading: options.Reading,
) -> None:
    """Tell which emotions some texts, or the rows of a table, express."""
    output = None if output == _STANDARD_STREAM else output
    columns = context.by_role()
    _check_arguments(texts, source, output, {"text": text_column, **columns})
    loaded = loading.load(model)
    if source is None:
        _print_predictions(loaded, texts or [], as_json)
        return
    if source == _STANDARD_STREAM and output is None:
        _stream_lines(loaded, reading.encoding)
        return

    from emolens.tables import score_table

    # A bar would tear the rows that are printed beside it.
    quiet = output is None and sys.stdout.isatty()
    with (
        _open_input(source, reading.options(), [text_column, *columns.values()]) as table,
        nullcontext() if quiet else progress_bar("Scoring") as progress,
    ):
        scored = score_table(
            loaded,
            table,
            output or table_stream(),
            text_column=text_column,
            context_columns=columns,
            day_first=context.day_first,
            prefix=prefix,
            json_lines=as_json,
            progress=progress,
        )
    _report(table, scored, output, as_json)


def _check_arguments(
    texts: list[str] | None, source: str | None, output: str | None, columns: dict[str, str | None]
) -> None:
    if bool(texts) == (source is not None):
        raise InputError(
            f"Expected texts or --input, but got {'both' if texts else 'neither'}. Try: "
            'emolens predict "I love it", or emolens predict --input reviews.csv'
        )
    if texts and output is not None:
        raise InputError("--output saves a table given by --input. For texts, use --json > FILE.")
    for role, name in columns.items():
        if name is not None and source in (None, _STANDARD_STREAM):
            raise InputError(
                f"--{role}-column chooses a column of a file. Give that with --input FILE."
            )
    for text in texts or ():
        if text.lower().endswith(_TABLE_SUFFIXES) and len(text) < 250 and Path(text).is_file():
            raise InputError(f"Expected a text, but {text} is a file. Try: --input {text}")


def _print_predictions(model: "Model", texts: list[str], as_json: bool) -> None:
    pairs = zip(texts, model.predict(texts), strict=True)
    if as_json:
        for text, prediction in pairs:
            print_json({"text": text, **prediction.to_dict()})
    else:
        print("\n\n".join(draw_prediction(*pair) for pair in pairs))


def _stream_lines(model: "Model", encoding: str | None) -> None:
    from emolens.tables.lines import arriving_lines

    for lines in arriving_lines(cast("io.BufferedIOBase", sys.stdin.buffer), encoding):
        pairs = zip(lines, model.predict(lines), strict=True)
        records = [json.dumps({"text": text, **result.to_dict()}) for text, result in pairs]
        print("\n".join(records), flush=True)


@contextmanager
def _open_input(source: str, reading: "ReadOptions", named: list[str | None]) -> Iterator["Table"]:
    from emolens.tables import open_table

    if source != _STANDARD_STREAM:
        yield open_table(source, reading, expected=named)
        return
    with TemporaryDirectory() as folder:
        lines = Path(folder, "standard-input.txt")
        with lines.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield open_table(lines, replace(reading, separator="none"))


def _report(table: "Table", scored: "Scored", output: str | None, as_json: bool) -> None:
    from emolens.tables.table import count_rows

    sys.stdout.flush()
    for note in table.reading_notes() + scored.notes:
        say(note)
    if output is not None and as_json:
        print_json({"output": output, **vars(scored)})
    elif output is not None:
        rows = count_rows(scored.rows)
        say(f"Wrote {rows} to {output}, scoring the column {scored.text_column!r}.")
    skipped = [f"{count:,} {status}" for status, count in scored.statuses.items() if status != "ok"]
    if skipped:
        foreign = "unsupported_language" in scored.statuses
        advice = " --language any scores every language." if foreign else ""
        say(f"Rows without a label: {', '.join(skipped)}.{advice}")
