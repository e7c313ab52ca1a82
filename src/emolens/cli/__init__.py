"""The `emolens` command: its subcommands, and the one place that turns errors into exits."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from emolens.cli.console import say
from emolens.cli.options import flattened
from emolens.errors import EmolensError

# Command name -> "module:function" in this package, in the order that --help lists them.
COMMANDS = {
    "predict": "predict:predict",
    "explain": "explain:explain",
    "train": "train:train",
    "tune": "train:tune",
    "calibrate": "calibrate:calibrate",
    "distill": "distill:distill",
    "import": "importing:import_model",
    "evaluate": "evaluate:evaluate",
    "compare": "compare:compare",
    "trends": "trends:trends",
    "serve": "serve:serve",
}

BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141  # what a shell reports for any program that SIGPIPE ends


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, by default on `sys.argv`, and exit with its status."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    # Only the chosen command is imported, so start-up does not grow with their number.
    chosen = [name for name in arguments[:1] if name in COMMANDS]
    build_app(chosen or COMMANDS)(arguments, prog_name="emolens")


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Return the Typer application with the commands in `names`."""
    app = typer.Typer(
        cls=_Commands,
        callback=_common_options,
        add_completion=False,
        no_args_is_help=True,
        # Rich tracebacks can show local variables, which hold users' text.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        module, function = COMMANDS[name].split(":")
        app.command(name)(flattened(getattr(import_module(f"{__name__}.{module}"), function)))
    return app


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with _errors_as_exits():
            result = super().invoke(ctx)
            sys.stdout.flush()  # a full disk must show here, not while Python shuts down
            return result


@contextmanager
def _errors_as_exits() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        _exit(CLOSED_PIPE)
    except KeyboardInterrupt:
        _exit(INTERRUPTED, "Interrupted. Earlier output is as it was.")
    except EmolensError as error:
        _exit(BAD_INPUT, f"Error: {error}")
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        _exit(BAD_INPUT, f"Error: {error.strerror or error}{place}.")


def _exit(status: int, message: str | None = None) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes again on its way out, and would print the same failure as a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if message:
        say(message)
    raise typer.Exit(status)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"emolens {version('emolens')}")
        raise typer.Exit


def _common_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Tell which emotions a text expresses."""
