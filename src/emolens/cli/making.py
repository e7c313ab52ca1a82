"""Options and output shared by the commands that make a model."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from emolens.cli.console import print_json, rich_console, say
from emolens.cli.figures import print_evaluation

if TYPE_CHECKING:
    from emolens.training.finishing import TrainingResult

Output = Annotated[Path, Option("--output", metavar="FOLDER", help="Where the model goes.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an existing model, once the new one is finished.")
]
Resume = Annotated[bool, Option("--resume", help="Go on from an interrupted run's checkpoint.")]
Config = Annotated[Path | None, Option("--config", metavar="FILE", help="Settings, as TOML.")]
Seed = Annotated[int | None, Option("--seed", min=0, metavar="N", help="For splits and weights.")]
Architecture = Annotated[
    str | None,
    Option("--architecture", metavar="NAME", help="encoder, a baseline or a paper's system."),
]
Encoder = Annotated[
    str | None,
    Option("--encoder", metavar="NAME", help="default, fast, or a Hugging Face id or folder."),
]
Validation = Annotated[
    Path | None,
    Option("--validation", metavar="FILE", help="Rows to choose by; else held out of the data."),
]
Test = Annotated[
    Path | None,
    Option("--test", metavar="FILE", help="Rows for the final figures; else held out of the data."),
]

_LOG_SECONDS = 30


def quieten_libraries() -> None:
    """Hide transformers' loading reports, which list every unused weight as if it were a fault."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def note(message: str) -> None:
    """Say `message` once, however many processes train."""
    if _is_first_process():
        say(message)


@contextmanager
def training_progress() -> Iterator[Callable[[float, str], None]]:
    """Yield `update(fraction_done, activity)`: a bar in a terminal, else a line now and then."""
    if not (sys.stderr.isatty() and _is_first_process()):
        yield _ProgressLines()
        return

    from rich import progress

    columns = progress.Progress.get_default_columns()
    with progress.Progress(*columns, console=rich_console(stderr=True), transient=True) as bar:
        task = bar.add_task("Preparing", total=1)
        yield lambda done, activity: bar.update(task, completed=done, description=activity)


def print_result(result: "TrainingResult", *, json: bool) -> None:
    if not _is_first_process():
        return
    if json:
        print_json(result.to_dict(), indent=2)
    elif result.evaluation:
        print_evaluation(result.evaluation)
    sizes = ", ".join(f"{count:,} {side}" for side, count in result.rows.items())
    say(f"Wrote {result.model.source} (rows: {sizes}).")


def _is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


class _ProgressLines:
    def __init__(self) -> None:
        self.last = (0.0, 0.0)  # when a line was printed, and how much was done
        self.done = math.inf

    def __call__(self, done: float, activity: str) -> None:
        now, (then, done_then) = time.monotonic(), self.last
        if done < self.done:  # a new stage, whose pace the last one says nothing about
            self.last = (now, done)
            note(activity)
        elif now - then >= _LOG_SECONDS and done_then < done < 1:
            self.last = (now, done)
            left = timedelta(seconds=round((1 - done) * (now - then) / (done - done_then)))
            note(f"{activity}: {done:.0%} done, about {left} to go")
        self.done = done
