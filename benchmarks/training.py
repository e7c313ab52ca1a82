"""What `emolens train` reaches with default settings, and what it costs.

    python benchmarks/training.py DATA_FOLDER [PART ...]

The parts are dair, roberta, few, emotion8, brighter, random and million; all by default.
"""

import argparse
import csv
import os
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
import pandas as pd
from support import machine, run_python, tweets

import emolens
from emolens.training.config import TrainConfig
from emolens.training.pipeline import prepare
from emolens.training.reading import read_splits

ROBERTA_STEPS, ROBERTA_BATCH = 50, 32


def report(
    title: str, data: object, output: Path, function: Callable = emolens.train, **options: object
) -> float:
    start = time.perf_counter()
    result = function(data, output, overwrite=True, **options)
    figures, manifest = result.evaluation, result.model.manifest
    print(
        f"{title}: accuracy {figures.accuracy:.1%}, macro-F1 {figures.macro_f1:.1%}, "
        f"ECE {figures.calibration_error:.3f} on {figures.rows:,} rows; "
        f"{time.perf_counter() - start:.0f} s; {manifest.precision}, "
        f"{manifest.architecture.settings.get('source', manifest.architecture.name)}",
        flush=True,
    )
    return figures.accuracy


def dair(data: Path, output: Path) -> None:
    training, validation, test = (
        data / "dair_emotion" / f"{n}.txt" for n in ("train", "val", "test")
    )
    for architecture in ("encoder", "svm"):
        options = {"validation": validation, "test": test, "architecture": architecture}
        report(f"dair_emotion, {architecture}", training, output, **options)


def roberta(data: Path, output: Path) -> None:
    """Time some steps of RoBERTa-base in the same loop, length-sorted batches and all."""
    schedule = {"epochs": 3, "batch_size": ROBERTA_BATCH}
    config = TrainConfig(settings={"encoder": "FacebookAI/roberta-base"}, schedule=schedule)
    architecture, model, job = prepare(
        read_splits(data / "dair_emotion" / "train.txt", config), config
    )
    ends = []

    def count(done: float, activity: str) -> None:
        ends.append(time.perf_counter())
        if len(ends) > ROBERTA_STEPS:
            raise TimeoutError

    with suppress(TimeoutError):
        architecture.fit(model, replace(job, progress=count))
    step = (ends[-1] - ends[0]) / ROBERTA_STEPS
    print(f"RoBERTa-base: {step:.2f} s a step, {step * 3 * 16_000 / ROBERTA_BATCH:,.0f} s in all")


def few(data: Path, output: Path) -> None:
    """The validation rows come out of the thousand."""
    rows = pd.read_csv(data / "dair_emotion" / "train.txt", sep=";", names=["text", "label"])
    test = data / "dair_emotion" / "test.txt"
    accuracies = [
        report(
            f"1,000 rows, seed {seed}",
            rows.sample(1000, random_state=seed),
            output,
            test=test,
            seed=seed,
        )
        for seed in range(3)
    ]
    print(f"1,000 rows: mean accuracy {mean(accuracies):.1%}")
    report(
        "300 rows, calibrate",
        rows.sample(300, random_state=0),
        output,
        emolens.calibrate,
        test=test,
    )


def emotion8(data: Path, output: Path) -> None:
    for architecture in ("encoder", "svm"):
        path = data / "emotion8" / "emotion_dataset_raw.csv"
        report(f"emotion8, {architecture}", path, output, architecture=architecture)


def brighter(data: Path, output: Path) -> None:
    for language in ("deu", "esp"):
        training, test = (
            data / "brighter" / split / f"{language}.csv" for split in ("train", "test")
        )
        for architecture in ("encoder", "logistic-regression"):
            report(
                f"BRIGHTER {language}, {architecture}",
                training,
                output,
                test=test,
                architecture=architecture,
            )


def random_labels(data: Path, output: Path) -> None:
    texts = tweets(data, 2000)
    frame = pd.DataFrame({"text": texts, "label": random.Random(0).choices("abcd", k=len(texts))})
    for seed in range(4):
        report(
            f"Four random labels, five copies, seed {seed}",
            pd.concat([frame] * 5),
            output,
            seed=seed,
        )


def million(data: Path, output: Path) -> None:
    """On the fast encoder, for one epoch: the loop and the data's handling are what grows."""
    for rows in (100_000, 1_000_000):
        texts = tweets(data, rows)
        labels = np.array(["short", "middling", "long"])[
            np.digitize(list(map(len, texts)), [50, 100])
        ]
        path, config = output.with_name("rows.csv"), output.with_name("once.toml")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
        config.write_text("[schedule]\nepochs = 1\nbatch_size = 128\n")
        options = ["--encoder", "fast", "--config", config, "--overwrite"]
        before = sum(os.times()[2:4])
        _, peak = run_python(["-m", "emolens", "train", path, "--output", output, *options])
        used = sum(os.times()[2:4]) - before
        print(f"{rows:,} rows: {used:.0f} s of CPU time, peak {peak:,.0f} MB", flush=True)


PARTS = {
    "dair": dair,
    "roberta": roberta,
    "few": few,
    "emotion8": emotion8,
    "brighter": brighter,
    "random": random_labels,
    "million": million,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART")
    arguments = parser.parse_args()
    print(machine())
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](arguments.data, Path(scratch, "model"))
