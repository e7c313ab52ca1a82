"""Reruns papers' experiments, then writes each one's HTML report and prints its tables.

A run is named RECIPE/DATA/SYSTEM/SEED. Finished runs are skipped. Without --data nothing is
trained, and the report is built from the runs that the work folder holds.
"""

import argparse
import sys
from fnmatch import fnmatch
from pathlib import Path

from emolens.errors import EmolensError
from recipes.papers.recipe import RECIPES, Recipe, read_recipe
from recipes.papers.report import write_report
from recipes.papers.runner import most_steps, pending, perform_all, start_pool
from recipes.papers.tables import read_results

parser = argparse.ArgumentParser(prog="python -m recipes.papers", description=__doc__)
option = parser.add_argument
option("names", nargs="+", choices=RECIPES, help="which recipes")
option("--data", type=Path, help="the folder of public data sets")
option("--work", type=Path, required=True, help="where runs and reports are kept")
option("--size", choices=["cpu", "full"], default="cpu")
option("--only", nargs="+", metavar="PATTERN", help="whole parts of run names: svm, 'esa/*/no-*'")
option("--seeds", nargs="+", type=int, help="instead of the recipe's")
option("--jobs", type=int, default=1, help="runs at a time; if several, each has one thread")
option("--encoders", type=Path, help="a folder of encoders, each under its Hugging Face id")
option("--rows", type=int, help="a trial on this many rows, kept apart from real results")
option("--epochs", type=int, help="at most this many, kept apart from the other results")
option("--list", action="store_true", help="only print the runs left to do, with their steps")
option("--no-report", action="store_true", help="only train")


def main(given: argparse.Namespace) -> int:
    shorter = {"most_epochs": given.epochs}
    recipes = {name: read_recipe(name).model_copy(update=shorter) for name in given.names}
    cuts = [f"{count}-{unit}" for unit in ("rows", "epochs") if (count := getattr(given, unit))]
    folder = given.work / "-".join([given.size, *cuts])
    if given.list and not given.data:
        parser.error("--list counts steps from the data: give --data too")
    failures = _train(given, recipes, folder) if given.data else 0
    if not (given.list or given.no_report):
        for name, recipe in recipes.items():
            if results := read_results(name, recipe, given.size, folder):
                print(write_report(folder / f"{name}.html", recipe, given.size, results), "\n")
                print(f"Wrote {folder / name}.html", file=sys.stderr)
            else:
                print(f"{folder} has no finished run of {name}. Give --data.", file=sys.stderr)
                failures += 1
    return int(failures > 0)


def _train(given: argparse.Namespace, recipes: dict[str, Recipe], folder: Path) -> int:
    runs = [
        run
        for name, recipe in recipes.items()
        for run in recipe.runs(name, given.size, given.seeds)
        if any(fnmatch(f"/{run.name}/", f"*/{pattern}/*") for pattern in given.only or ["*"])
    ]
    if not runs:
        parser.error("--only matches no run: see them with --list")
    if given.list:
        for run, splits in pending(runs, recipes, given.data, folder, given.rows):
            print(f"{most_steps(run, splits):>7,}  {run.name}")
        return 0
    pool = start_pool(min(given.jobs, len(runs)))
    try:
        waiting = pending(runs, recipes, given.data, folder, given.rows)
        failed = perform_all(pool, waiting, recipes, folder, given.encoders)
    finally:
        pool.shutdown(cancel_futures=True)
    if failed:
        print("Failed:", *(run.name for run in failed), file=sys.stderr)
    return len(failed)


try:
    sys.exit(main(parser.parse_args()))
except (EmolensError, OSError) as error:
    parser.exit(2, f"{error}\n")
