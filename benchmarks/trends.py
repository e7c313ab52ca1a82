"""How well `emolens trends` alerts, and what a million scored posts cost it.

python benchmarks/trends.py alerts [--runs 4000]
python benchmarks/trends.py scale [--posts 1000000]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from emolens.conversations.trends.counting import share_with_interval
from emolens.conversations.trends.rises import find_rises
from emolens.runtime.results import column_names

LABELS = ["anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"]
# The shares of the six emotions; the rest is neutral. Anger is the one that spikes.
MIXES = {
    "support queue": [0.02, 0.01, 0.02, 0.20, 0.05, 0.04],
    "anger and joy only": [0.02, 0, 0, 0.10, 0, 0],
    "all six at 2%": [0.02] * 6,
}
DAYS, POSTS_A_DAY, SPIKE = 30, 200, 0.10


def simulate(mix: list[float], runs: int, seed: int) -> tuple[int, int]:
    """In how many of `runs` months a spike is flagged, and how many steady ones stay quiet."""
    random = np.random.default_rng(seed)
    steady = np.array([*mix, 1 - sum(mix)])
    spiked = steady + (SPIKE - mix[0]) * np.array([1, 0, 0, 0, 0, 0, -1])
    flagged = quiet = 0
    for _ in range(runs):
        counts = random.multinomial(POSTS_A_DAY, steady, DAYS)
        quiet += not find_rises(counts, range(6))
        day = random.integers(DAYS)
        counts[day] = random.multinomial(POSTS_A_DAY, spiked)
        flagged += any(
            (rise.label, rise.start) == (0, day) for rise in find_rises(counts, range(6))
        )
    return flagged, quiet


def alerts(runs: int) -> None:
    print(f"{runs:,} months of {POSTS_A_DAY} posts a day, with 95% intervals")
    for name, mix in MIXES.items():
        flagged, quiet = (
            "{:.1%} ({:.1%} to {:.1%})".format(*share_with_interval(count, runs))
            for count in simulate(mix, runs, seed=0)
        )
        print(f"{name:20} spike flagged {flagged}   steady month quiet {quiet}")


def write_posts(path: Path, size: int) -> None:
    """A quarter's scored posts of about 100 characters, in threads, with every context column."""
    random = np.random.default_rng(0)
    words = "the order app late again thanks refund please still waiting love broken".split()  # noqa: SIM905
    texts = [" ".join(random.choice(words, 15)) for _ in range(1000)]
    scores = [[f"{score:.4f}" for score in row] for row in random.random((5000, 7))]
    seconds = np.sort(random.integers(90 * 86_400, size=size)).tolist()
    threads = (np.arange(size) // 5 + random.integers(50, size=size)).tolist()
    authors = random.integers(size // 10 + 1, size=size).tolist()
    mix = MIXES["support queue"]
    labels = random.choice(7, size, p=[*mix, 1 - sum(mix)]).tolist()
    latest: dict[int, int] = {}
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        own = ["id", "thread", "parent", "author", "time", "product", "text"]
        writer.writerow(own + column_names(LABELS, "pred_"))
        for row, (thread, label) in enumerate(zip(threads, labels, strict=True)):
            time = datetime(2025, 1, 1) + timedelta(seconds=seconds[row])
            post = [row, f"T{thread}", latest.get(thread, ""), f"user_{authors[row]}", time]
            post += [f"product {thread % 12}", f"{texts[row % 1000]} {row}"]
            own_scores = scores[row % 5000]
            writer.writerow(
                [*post, LABELS[label], own_scores[label], LABELS[label], "ok", *own_scores]
            )
            latest[thread] = row


def measure(name: str, *arguments: str) -> float:
    """Run Python in a process of its own, and print its CPU time and peak memory."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{name} failed")
    seconds = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{name:34} {seconds:5.1f} CPU seconds {megabytes:6.0f} MB")
    return seconds


def scale(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scored.csv")
        # Written by a child, whose memory would otherwise count towards every later peak.
        subprocess.run([sys.executable, __file__, "write", "--posts", str(size), path], check=True)
        print(f"{size:,} scored posts, {path.stat().st_size / 1e6:.0f} MB")
        opening = f"from emolens.tables import open_table; table = open_table({str(path)!r})\n"
        bare = f"import csv\nfor row in csv.reader(open({str(path)!r}, newline='')): pass"
        readings = {
            "csv.reader, keeping nothing": bare,
            "emolens's reader, keeping nothing": opening + "for batch in table.batches(): pass",
        }
        seconds = {name: measure(name, "-c", code) for name, code in readings.items()}
        command = ["trends", str(path), "--by", "product", "--report", f"{folder}/mood.html"]
        total = measure("emolens trends --by --report", "-m", "emolens", *command)
        for name, reading in seconds.items():
            print(f"trends takes {total / reading:.2f} times as long as {name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["alerts", "scale", "write"])
    parser.add_argument("file", nargs="?", type=Path, default=Path("scored.csv"))
    parser.add_argument("--runs", type=int, default=4000)
    parser.add_argument("--posts", type=int, default=1_000_000)
    options = parser.parse_intermixed_args()
    if options.task == "alerts":
        alerts(options.runs)
    elif options.task == "scale":
        scale(options.posts)
    else:
        write_posts(options.file, options.posts)
