"""Reads the public data sets as texts and targets. NaN marks a label that a source lacks."""

import csv
import gzip
import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emolens.runtime.manifest import LabelSet
from emolens.text.cells import as_text

BASIC = ["anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"]
FINE = """admiration amusement anger annoyance approval caring confusion curiosity desire
disappointment disapproval disgust embarrassment excitement fear gratitude grief joy love
nervousness optimism pride realization relief remorse sadness surprise neutral""".split()  # noqa: SIM905
LABEL_SETS = {
    "basic": LabelSet.uncalibrated(BASIC, multi_label=True, first_column=len(FINE)).model_copy(
        update={"neutral_stands_alone": True}
    ),
    "fine": LabelSet.uncalibrated(FINE, multi_label=True),
}
# In the order of the networks' outputs.
OUTPUTS = [LABEL_SETS["fine"], LABEL_SETS["basic"]]
COLUMNS = len(FINE) + len(BASIC)

# Each basic label: the fine labels that clearly mean it, and the rest of its Ekman group.
GROUPS = {
    "anger": ("anger annoyance", "disapproval"),
    "disgust": ("disgust", ""),
    "fear": ("fear nervousness", ""),
    "joy": (
        "joy amusement excitement love relief pride gratitude",
        "admiration approval caring desire optimism",
    ),
    "sadness": ("sadness grief disappointment remorse", "embarrassment"),
    "surprise": ("surprise", "confusion curiosity realization"),
    "neutral": ("neutral", ""),
}
XED_LABELS = {
    "1": "anger",
    "3": "disgust",
    "4": "fear",
    "5": "joy",
    "6": "sadness",
    "7": "surprise",
}

# The pool's name for the texts of the training splits that people labelled.
LABELLED_SOURCE = "goemotions+brighter"

Labelled = tuple[list[str], np.ndarray]


def column(label_set: str, label: str) -> int:
    return LABEL_SETS[label_set].columns[LABEL_SETS[label_set].labels.index(label)]


def joined(parts: Sequence[Labelled]) -> Labelled:
    return [text for texts, _ in parts for text in texts], np.vstack([part[1] for part in parts])


def tab_rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").split("\n") if line]


def csv_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def goemotions(data: Path, split: str) -> Labelled:
    rows = tab_rows(data / "goemotions" / f"{split}.tsv")
    targets = np.zeros((len(rows), COLUMNS), np.float32)
    for target, (_, ids, _) in zip(targets, rows, strict=True):
        target[list(map(int, ids.split(",")))] = 1
    for label, groups in GROUPS.items():
        clear, unclear = (targets[:, list(map(FINE.index, g.split()))].any(axis=1) for g in groups)
        targets[:, column("basic", label)] = np.where(clear, 1, np.where(unclear, np.nan, 0))
    no_clear_label = ~(targets[:, len(FINE) :] == 1).any(axis=1)
    targets[no_clear_label, column("basic", "neutral")] = np.nan
    return [row[0] for row in rows], targets


def brighter(data: Path, split: str, language: str = "eng") -> Labelled:
    rows = csv_rows(data / "brighter" / split / f"{language}.csv")
    targets = np.full((len(rows), COLUMNS), np.nan, np.float32)
    for label in set(BASIC) & set(rows[0]):
        targets[:, column("basic", label)] = [float(row[label] or "nan") for row in rows]
    targets[:, column("basic", "neutral")] = ~(targets == 1).any(axis=1)
    return [row["text"] for row in rows], targets


def xed(data: Path) -> Labelled:
    rows = tab_rows(data / "xed" / "en-annotated.tsv")
    rows += [row[::-1] for row in tab_rows(data / "xed" / "neu_en.txt")]
    targets = np.full((len(rows), COLUMNS), np.nan, np.float32)
    for target, (_, ids) in zip(targets, rows, strict=True):
        labels = {(XED_LABELS | {"9": "neutral"}).get(code.strip()) for code in ids.split(",")}
        target[len(FINE) :] = [label in labels for label in BASIC]
    return [detokenised(row[0]) for row in rows], targets


def detokenised(text: str) -> str:
    """XED has a space before punctuation only in its emotional lines, which gives them away."""
    return re.sub(r" (?=[.,!?;:])", "", text).replace(" - ", "-")


def pool(data: Path, name: str) -> tuple[list[str], np.ndarray]:
    """The texts of the "scored" or "unscored" pool, and the source of each."""
    with gzip.open(data / "pool" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    texts = [detokenised(row["text"]) if row["source"] == "xed" else row["text"] for row in rows]
    return list(map(as_text, texts)), np.array([row["source"] for row in rows])


def teacher_scores(path: Path) -> np.ndarray:
    scores = np.load(path)
    assert list(scores["fine_labels"]) == FINE and list(scores["basic_labels"]) == BASIC
    return np.hstack([scores["fine"], scores["basic"]]).astype(np.float32)


def dair_emotion(data: Path, split: str) -> tuple[list[str], list[str]]:
    """For measuring only. Rows labelled love are left out: `basic` has no such label."""
    lines = (data / "dair_emotion" / f"{split}.txt").read_text("utf-8").splitlines()
    rows = [row for row in (line.rsplit(";", 1) for line in lines) if row[1] != "love"]
    return [text for text, _ in rows], [label for _, label in rows]


def meld(data: Path, split: str) -> tuple[list[str], list[str]]:
    """For measuring only."""
    rows = csv_rows(data / "meld" / f"{split}_sent_emo.csv")
    return [row["Utterance"] for row in rows], [row["Emotion"] for row in rows]
