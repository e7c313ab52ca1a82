"""The samplers of `emolens tune` at equal budgets.

    python benchmarks/samplers.py functions
    python benchmarks/samplers.py model DATA_FOLDER [--rows N] [--trials N] [--seeds N]

`functions` sets the improved whale optimiser against the plain one. `model` tunes
bigru-attention on part of dair_emotion, and reports the best validation score of each study.
"""

import argparse
from pathlib import Path

import numpy as np
import optuna
import pandas as pd

from emolens.training.config import Search, TrainConfig
from emolens.training.reading import read_splits
from emolens.training.tuning import run_study
from emolens.training.whales import whale_search

DIMENSIONS, EVALUATIONS, WHALES, RUNS = 10, 3000, 30, 20
# Each function, and the half-width of its usual domain.
FUNCTIONS = {
    "Sphere": (lambda x: x @ x, 100),
    "Rosenbrock": (lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(), 30),
    "Rastrigin": (lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(), 5.12),
    "Ackley": (
        lambda x: (
            20
            + np.e
            - 20 * np.exp(-0.2 * np.sqrt((x**2).mean()))
            - np.exp(np.cos(2 * np.pi * x).mean())
        ),
        32,
    ),
}


def lowest(name: str, *, shifted: bool, improved: bool, seed: int) -> float:
    function, half_width = FUNCTIONS[name]
    centre = 0.5 + shifted * np.random.default_rng([seed, 1]).uniform(-0.3, 0.3, DIMENSIONS)
    search = whale_search(DIMENSIONS, EVALUATIONS, whales=WHALES, seed=seed, improved=improved)
    position, costs = next(search), []
    for _ in range(EVALUATIONS):
        costs.append(function((position - centre) * 2 * half_width))
        position = search.send(costs[-1])
    return min(costs)


def on_functions() -> None:
    print("| Function | Centred: plain | improved | Shifted: plain | improved |")
    print("|---|---:|---:|---:|---:|")
    for name in FUNCTIONS:
        medians = [
            np.median(
                [lowest(name, shifted=shifted, improved=improved, seed=s) for s in range(RUNS)]
            )
            for shifted in (False, True)
            for improved in (False, True)
        ]
        print(f"| {name} | {' | '.join(f'{value:,.3g}' for value in medians)} |")


def on_model(data: Path, rows: int, trials: int, seeds: int) -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    frame = pd.read_csv(data / "dair_emotion" / "train.txt", sep=";", names=["text", "label"])[
        :rows
    ]
    print("| Sampler | Mean | By seed |\n|---|---:|---|")
    for sampler in ("whale", "tpe", "random"):
        scores = []
        for seed in range(seeds):
            config = TrainConfig(
                architecture="bigru-attention", seed=seed, validation_share=0.3, test_share=0
            )
            search = Search(trials=trials, sampler=sampler, trial_epochs=4)
            scores.append(run_study(read_splits(frame, config), config, search).best_value)
        print(
            f"| {sampler} | {np.mean(scores):.3f} | {', '.join(f'{s:.3f}' for s in scores)} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["functions", "model"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--rows", type=int, default=3000)
    parser.add_argument("--trials", type=int, default=18)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.what == "functions":
        on_functions()
    else:
        on_model(arguments.data, arguments.rows, arguments.trials, arguments.seeds)
