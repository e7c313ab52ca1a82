import csv
import itertools
import os
import random

import pytest
from hypothesis import settings

# No test may need the network.
os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

CUES = {
    "sadness": ["miserable", "heartbroken", "gloomy", "sorrowful"],
    "anger": ["furious", "outraged", "livid", "angry"],
    "joy": ["delighted", "thrilled", "happy", "cheerful"],
}
THINGS = [
    "order",
    "parcel",
    "meeting",
    "train",
    "dinner",
    "film",
    "hotel",
    "lesson",
    "game",
    "trip",
]
OPENINGS = ["I am {} about the {}", "The {1} left us all {0}", "We were {} after that {}"]


@pytest.fixture(scope="session")
def cue_rows():
    """360 distinct (text, label) rows that one word decides. The labels first come in order."""
    rows = [
        (opening.format(cue, thing), label)
        for opening, thing in itertools.product(OPENINGS, THINGS)
        for label, cues in CUES.items()
        for cue in cues
    ]
    first, rest = rows[:12], rows[12:]
    random.Random(0).shuffle(rest)
    return first + rest


@pytest.fixture(scope="session")
def write_rows():
    def write(path, rows, header=("text", "label")):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture(scope="session")
def cue_file(tmp_path_factory, cue_rows, write_rows):
    return write_rows(tmp_path_factory.mktemp("data") / "cues.csv", cue_rows)


@pytest.fixture(scope="session")
def cue_model(tmp_path_factory, cue_file):
    """A user's own model, quick to make."""
    import emolens

    return emolens.train(
        cue_file, tmp_path_factory.mktemp("models") / "svm", architecture="svm"
    ).model
