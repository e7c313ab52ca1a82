"""Output for people and programs, in which users' text is never markup or a terminal command."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from emolens.tables.writers.text import TextSink

# Control characters but tab and newline, the marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return `text` with whatever a terminal would obey spelled out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def show(text: str, *, end: str = "\n") -> None:
    """Print a result to standard output."""
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "replace").decode(encoding), end=end)


def say(message: str) -> None:
    """Print a note or an error to standard error."""
    print(printable(message), file=sys.stderr)


def print_json(value: object, *, indent: int | None = None) -> None:
    """Print `value` to standard output as JSON, in ASCII so that every locale and pipe takes it."""
    print(json.dumps(value, indent=indent))


def table_stream() -> "TextSink":
    """Return standard output for a table: exact UTF-8 for a pipe or file, safe for a screen."""
    if sys.stdout.isatty():
        return _Screen()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    return sys.stdout


class _Screen:
    def write(self, text: str) -> None:
        show(text, end="")


def rich_console(*, stderr: bool = False) -> "Console":
    """Return a Rich console that reads no markup. Pass users' text through `printable` first."""
    from rich.console import Console

    class QuietPipeConsole(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError

    return QuietPipeConsole(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress_bar(description: str, unit: str = "rows") -> Iterator[Callable[[int, float], None]]:
    """Yield `update(count, fraction_done)`, which draws a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda count, fraction: None
        return

    from rich import progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn(f"{{task.fields[count]:,}} {unit}", markup=False),
        progress.TimeRemainingColumn(),
        console=rich_console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(description), total=1, count=0)
        yield lambda count, fraction: bar.update(task, completed=fraction, count=count)
