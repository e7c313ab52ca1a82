"""Evaluations and comparisons in the terminal."""

from typing import TYPE_CHECKING

from emolens.cli.console import printable, show
from emolens.tables.table import count_rows

if TYPE_CHECKING:
    from emolens.evaluation import Comparison, Evaluation
    from emolens.evaluation.display import Grid


def print_evaluation(evaluation: "Evaluation") -> None:
    """Print the overall and per-label figures, then the notes, to standard output."""
    from emolens.evaluation import display

    show(f"Measured on {count_rows(evaluation.rows)}.")
    print_grid(display.overall_grid(evaluation))
    print_grid(display.label_grid(evaluation))
    _print_notes(evaluation.notes)


def print_comparison(comparison: "Comparison") -> None:
    """Print a table and a verdict for each pair of models, then the notes."""

    show(f"Compared on the same {count_rows(comparison.evaluations[0].rows)}.")
    for grid, test in zip(comparison.grids(), comparison.tests, strict=True):
        print_grid(grid)
        show(f"\n{test.verdict()}")
    _print_notes(comparison.notes)


def print_grid(grid: "Grid") -> None:
    """Print a blank line and a table. No cell is cut short, however narrow the terminal."""
    from rich.cells import cell_len

    rows = [list(map(printable, row)) for row in [grid.header, *grid.rows]]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    show("")
    for name, *cells in rows:
        padded = (" " * (w - cell_len(c)) + c for c, w in zip(cells, widths[1:], strict=True))
        show("  ".join([name + " " * (widths[0] - cell_len(name)), *padded]).rstrip())


def _print_notes(notes: list[str]) -> None:
    if notes:
        show("\n".join(["", *notes]))
