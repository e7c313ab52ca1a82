"""Each paper's exported model against its PyTorch form, featuriser included on both sides.

    python benchmarks/architectures.py DATA_FOLDER [NAME ...] [--paper-encoders] [--precision P]

DATA_FOLDER holds dair_emotion. PyTorch gets length-sorted, padded batches; the exported model
runs `Model.scores`, language check and calibration included. Both get the same cores, and new
texts on every repeat. The weights are untrained, which costs the same time.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch

import emolens
from emolens.runtime.graph import available_cpus
from emolens.runtime.windowing import split_windows
from emolens.tables import ReadOptions
from emolens.training.config import TrainConfig
from emolens.training.examples import run_network
from emolens.training.pipeline import prepare
from emolens.training.reading import read_splits
from emolens.training.splits import Splits

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WITH_ENCODER = ("esa", "hybrid")
NAMES = (*WITH_ENCODER, "bigru-attention", "cbiga", "recurrent")
REPEATS = 3


def measure(config: TrainConfig, splits: Splits, size: int, threads: int) -> str:
    architecture, untrained, job = prepare(splits, config)
    # Export judges rounding against the spread of the logits, and untrained ones have almost none.
    torch.nn.init.normal_(untrained.network.output.bias, std=2)

    def in_pytorch(texts: list[str]) -> None:
        windows = split_windows(texts, untrained.featuriser, untrained.window)
        run_network(untrained.network, windows.features, windows.rows)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        manifest = architecture.write(folder, untrained, job)
        manifest.model_copy(update={"languages": ["en"]}).write(folder)
        forms: list[Callable] = [in_pytorch, emolens.load(folder, threads=threads).scores]
        rates: list[list[float]] = [[], []]
        for repeat in range(REPEATS + 1):  # the first warms up
            texts = splits.training.texts[repeat * size : (repeat + 1) * size]
            for form, own in zip(forms, rates, strict=True):
                started = time.perf_counter()
                form(texts)
                own.append(len(texts) / (time.perf_counter() - started))
        megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    before, after = (median(own[1:]) for own in rates)
    return (
        f"| {config.architecture} | {before:,.0f} | {after:,.0f} | {after / before:.2f} "
        f"| {megabytes:.1f} MB, {manifest.precision} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--paper-encoders", action="store_true", help="instead of MiniLM-L6")
    parser.add_argument("--precision", choices=["int8", "float16", "float32"])
    parser.add_argument("--threads", type=int, default=available_cpus())
    given = parser.parse_args()

    torch.set_num_threads(given.threads)
    options = ReadOptions(header=False, separator=";")
    source = given.data / "dair_emotion" / "train.txt"
    splits = read_splits(source, TrainConfig(test_share=0), options=options)
    print(f"Texts a second on {given.threads} threads, median of {REPEATS}\n")
    print("| Architecture | PyTorch | Exported | Ratio | Model |\n|---|---:|---:|---:|---:|")
    for name in given.names:
        settings, size = {}, 3000
        if name in WITH_ENCODER:
            settings, size = (
                ({}, 150) if given.paper_encoders else ({"encoder": SMALL_ENCODER}, 400)
            )
        config = TrainConfig(architecture=name, settings=settings, precision=given.precision)
        print(measure(config, splits, size, given.threads), flush=True)


if __name__ == "__main__":
    main()
