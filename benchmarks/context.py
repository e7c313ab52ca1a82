"""What a conversation model's graph and CRF add to prediction time.

    python benchmarks/context.py DATA_FOLDER [--encoder fast] [--posts 20000] [--threads N]

DATA_FOLDER holds meld. The model is trained for a few seconds, which costs the same to run. The
posts are copied up to the number asked for, each copy with threads of its own. The baseline is
the same model reading the same texts alone, so the overhead includes putting the posts in order.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from support import machine

import emolens
from emolens.tables import open_table

TEXT, LABEL = "Utterance", "Emotion"
COLUMNS = {"thread": "Dialogue_ID", "author": "Speaker", "time": "Utterance_ID"}


def train(source: Path, folder: Path, encoder: str) -> None:
    config = {
        "architecture": "rgc",
        "settings": {"encoder": encoder},
        "schedule": {"epochs": 1, "max_minutes": 0.05},
    }
    named = {f"{role}_column": name for role, name in COLUMNS.items()}
    emolens.train(source, folder, config=config, text_column=TEXT, label_column=LABEL, **named)


def read(source: Path, size: int) -> tuple[list[str], dict[str, list[str]]]:
    table = open_table(source)
    texts, *columns = table.read([*map(table.find_column, [TEXT, *COLUMNS.values()])]).columns
    rows = [divmod(row, len(texts)) for row in range(size)]
    context = {
        role: [f"{copy}/{cells[row]}" if role == "thread" else cells[row] for copy, row in rows]
        for role, cells in zip(COLUMNS, columns, strict=True)
    }
    return [texts[row] for _, row in rows], context


def compare(model: emolens.Model, source: Path, size: int, repeats: int) -> None:
    texts, context = read(source, size)
    cases = {
        "Each text alone": None,
        "In their threads": context,
        "As one thread": context | {"thread": ["all"] * size, "time": list(map(str, range(size)))},
    }
    model.results(texts, context=context)
    seconds: dict[str, list[np.ndarray]] = {name: [] for name in cases}
    for _ in range(repeats):
        for name, columns in cases.items():
            started = clocks()
            model.results(texts, context=columns)
            seconds[name].append(clocks() - started)

    print("| Posts | Posts a second | Added time | Added CPU time |\n|---|---:|---:|---:|")
    for name, times in seconds.items():
        wall, cpu = np.median(np.divide(times, seconds["Each text alone"]), axis=0) - 1
        rate = size / median(elapsed for elapsed, _ in times)
        print(f"| {name} | {rate:,.0f} | {wall:+.1%} | {cpu:+.1%} |")


def clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--encoder", default="default")
    parser.add_argument("--posts", type=int, default=20_000)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()

    print(f"{machine()}; {given.posts:,} posts on the {given.encoder} encoder\n")
    with tempfile.TemporaryDirectory() as scratch:
        folder, meld = Path(scratch, "model"), given.data / "meld"
        train(meld / "dev_sent_emo.csv", folder, given.encoder)
        model = emolens.load(folder, threads=given.threads)
        compare(model, meld / "train_sent_emo.csv", given.posts, given.repeats)


if __name__ == "__main__":
    main()
