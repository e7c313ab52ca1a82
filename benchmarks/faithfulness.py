"""Whether the words that an explanation marks are those the score rests on, and what it costs.

    python benchmarks/faithfulness.py DATA_FOLDER

DATA_FOLDER holds goemotions/test.tsv.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

import emolens
from emolens.explanation.results import Word
from emolens.explanation.words import without

TEXTS = 500
RANDOM_DRAWS = 5
COSTED_TEXTS = 50
LENGTHS = (20, 100, 500, 2500)


def removed(text: str, words: Sequence[Word]) -> str:
    for word in sorted(words, key=lambda word: -word.start):
        text = without(text, word.start, word.end)
    return text


def falls(model: emolens.Model, texts: list[str]) -> np.ndarray:
    """The predicted label's fall without the top fifth of words, and a random fifth: [texts, 2]."""
    chance = random.Random(0)
    rows = []
    for text in texts:
        explanation = model.explain(text)
        words = explanation.words
        count = min(len(words), max(1, round(len(words) / 5)))
        choices = [sorted(words, key=lambda word: -word.weight)[:count]]
        choices += [chance.sample(words, count) for _ in range(RANDOM_DRAWS)]
        # A text that is left blank has no score, so its fall is that of a plain full stop.
        variants = [removed(text, choice) or "." for choice in choices]
        scores = model.scores(variants)[:, model.labels.index(explanation.label)]
        fall = explanation.prediction.confidence - scores
        rows.append((fall[0], fall[1:].mean()))
    return np.array(rows)


def cpu_seconds(function: Callable[[str], object], text: str, repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        function(text)
        times.append(time.process_time() - started)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--label-set")
    arguments = parser.parse_args()
    model = emolens.load(arguments.model, label_set=arguments.label_set, language="any")
    lines = (arguments.data / "goemotions/test.tsv").read_text("utf-8").splitlines()
    texts = [line.split("\t")[0] for line in lines]

    rows = falls(model, random.Random(0).sample(texts, TEXTS))
    top, chosen_at_random = rows.mean(axis=0)
    resampled = rows[np.random.default_rng(0).integers(TEXTS, size=(2000, TEXTS))].mean(axis=1)
    low, high = np.percentile(resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    print(f"{model!r}, {TEXTS} GoEmotions test texts")
    print(f"fall without the top fifth {top:.3f}, without a random fifth {chosen_at_random:.3f}")
    print(f"ratio {top / chosen_at_random:.1f} (95% interval {low:.1f} to {high:.1f})")

    twenty = [text for text in texts if len(text.split()) == 20][:COSTED_TEXTS]
    costs = [cpu_seconds(model.explain, text) / cpu_seconds(model.predict, text) for text in twenty]
    print(
        f"a 20-word text costs the CPU time of {statistics.median(costs):.1f} predictions "
        f"(at most {max(costs):.1f}, of {len(twenty)} texts)"
    )
    words = " ".join(texts).split()
    for length in LENGTHS:
        text = " ".join(words[:length])
        seconds = cpu_seconds(model.explain, text, repeats=1 if length > 100 else 3)
        print(
            f"{length:5,} words: {1e3 * seconds / length:.2f} CPU ms a word, "
            f"{seconds / cpu_seconds(model.predict, text):.0f} predictions of that text"
        )


if __name__ == "__main__":
    main()
