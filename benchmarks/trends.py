"""How well `emolens trends` alerts, and what a million scored posts cost it.

python benchmarks/trends.py alerts [--runs 4000] [--mix NAME ...] [--swing 3] [--seed N]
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
from emolens.conversations.trends.posts import CSV_BATCH_ROWS
from emolens.conversations.trends.rises import find_rises
from emolens.runtime.results import column_names

LABELS = ["anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"]
# The shares of the emotions; the rest is neutral. The first is the one that spikes.
MIXES = {
    "support queue": [0.02, 0.01, 0.02, 0.20, 0.05, 0.04],
    "anger and joy only": [0.02, 0, 0, 0.10, 0, 0],
    "all six at 2%": [0.02] * 6,
    # The alerts were tuned on those above, and on none of these.
    "dialogue": [0.02, 0.027, 0.11, 0.17, 0.07, 0.12],
    "reviews": [0.02, 0.004, 0.008, 0.45, 0.03, 0.015],
    "two labels": [0.02],
    "28 labels": [
        *[0.02, 0.095, 0.052, 0.036, 0.049, 0.06, 0.022, 0.029, 0.041, 0.013, 0.024, 0.038, 0.013],
        *[0.006, 0.016, 0.012, 0.048, 0.001, 0.023, 0.035, 0.002, 0.022, 0.001, 0.016, 0.002],
        *[0.009, 0.017],
    ],  # as in GoEmotions
}
DAYS, POSTS_A_DAY, SPIKE = 30, 200, 0.10


def simulate(mix: list[float], runs: int, seed: int, swing: float) -> tuple[int, int]:
    """In how many of `runs` months a spike is flagged, and how many steady ones stay quiet.

    Each day's volume is up to `swing` times more or less than usual, but for that of the spike.
    """
    random = np.random.default_rng(seed)
    steady = np.array([*mix, 1 - sum(mix)])
    spiked = np.array([SPIKE, *mix[1:], 1 - SPIKE - sum(mix[1:])])
    watched = range(len(mix))
    flagged = quiet = 0
    for _ in range(runs):
        volumes = np.rint(POSTS_A_DAY * swing ** random.uniform(-1, 1, DAYS)).astype(int)
        counts = random.multinomial(volumes, steady)
        quiet += not find_rises(counts, watched)
        day = random.integers(DAYS)
        counts[day] = random.multinomial(POSTS_A_DAY, spiked)
        flagged += any((rise.label, rise.start) == (0, day) for rise in find_rises(counts, watched))
    return flagged, quiet


def alerts(names: list[str], runs: int, seed: int, swing: float) -> None:
    volume = f"{POSTS_A_DAY / swing:.0f} to {POSTS_A_DAY * swing:.0f}" if swing > 1 else POSTS_A_DAY
    print(f"{runs:,} months of {volume} posts a day, with 95% intervals")
    for name in names:
        flagged, quiet = (
            "{:.1%} ({:.1%} to {:.1%})".format(*share_with_interval(count, runs))
            for count in simulate(MIXES[name], runs, seed, swing)
        )
        print(f"{name:20} spike flagged {flagged}   steady month quiet {quiet}", flush=True)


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
    print(f"{name:36} {seconds:5.1f} CPU seconds {megabytes:6.0f} MB")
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
            "the same, in trends's small batches": (
                f"{opening}for batch in table.batches({CSV_BATCH_ROWS}): pass"
            ),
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
    parser.add_argument("--mix", nargs="+", choices=MIXES, default=list(MIXES))
    parser.add_argument("--swing", type=float, default=1, help="how many times the volume varies")
    parser.add_argument("--seed", type=int, default=2025)
    parser.add_argument("--posts", type=int, default=1_000_000)
    options = parser.parse_intermixed_args()
    if options.task == "alerts":
        alerts(options.mix, options.runs, options.seed, options.swing)
    elif options.task == "scale":
        scale(options.posts)
    else:
        write_posts(options.file, options.posts)
