"""What the benchmarks share: texts, timing and a description of the machine."""

import csv
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

from emolens.runtime.graph import available_cpus


def goemotions(data: Path, split: str = "test") -> list[str]:
    lines = (data / "goemotions" / f"{split}.tsv").read_text("utf-8").split("\n")
    return list(dict.fromkeys(line.split("\t")[0] for line in lines if line))


def tweets(data: Path, count: int) -> list[str]:
    """Texts that no bundled model was trained or tuned on, numbered to stay distinct."""
    with (data / "crowdflower" / "tweet_emotions.csv").open(encoding="utf-8", newline="") as file:
        texts = list(dict.fromkeys(row["content"] for row in csv.DictReader(file)))
    numbered = enumerate(islice(cycle(texts), count))
    return [
        text if index < len(texts) else f"{text} {index // len(texts)}" for index, text in numbered
    ]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_python(arguments: Sequence[object], **options: object) -> tuple[float, float]:
    """Seconds and peak megabytes of a fresh `python ARGUMENTS`."""
    # Through a small parent, since a child's peak starts from that of the process it forked from.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(done.stderr)
    elapsed, peak = map(float, done.stdout.split())
    return elapsed, peak / (2**20 if sys.platform == "darwin" else 2**10)


def machine() -> str:
    processor = platform.processor()
    if (info := Path("/proc/cpuinfo")).exists():
        names = [line for line in info.read_text().splitlines() if line.startswith("model name")]
        processor = names[0].partition(": ")[2] if names else processor
    return f"{available_cpus()} cores of {processor}, Python {platform.python_version()}"
