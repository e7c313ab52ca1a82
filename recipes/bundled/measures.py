"""The figures in the bundled models' cards."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, precision_recall_fscore_support

import emolens
from emolens.evaluation.metrics import calibration_error
from emolens.runtime.model import Model
from recipes.bundled import sources
from recipes.bundled.written import written

Row = list[str | float | int]

_FOREIGN = ["deu", "esp", "rus", "hin", "chn"]
_LENGTHS = (30, 200, 1000, 5000)  # words
_DOCUMENTS = 25
_FURIOUS = ["I am absolutely furious.", "This makes me so angry.", "I am livid about this."]


def per_label(model: Model, data: Path, split: str) -> list[Row]:
    """Label, rows, threshold, precision, recall and F1 of `labels` on GoEmotions."""
    texts, targets = sources.goemotions(data, split)
    holds, rows = model.results(texts).holds, []
    for index, (label, column) in enumerate(
        zip(model.labels, model.label_set.columns, strict=True)
    ):
        known = ~np.isnan(targets[:, column])
        truth = targets[known, column] == 1
        figures = precision_recall_fscore_support(
            truth, holds[known, index], average="binary", zero_division=0
        )
        rows.append([label, int(truth.sum()), model.thresholds[label], *figures[:3]])
    return rows


def confidence_error(model: Model, data: Path, split: str) -> float:
    """ECE of `confidence` on the GoEmotions rows that have a label in the model's label set."""
    texts, targets = sources.goemotions(data, split)
    truth, results = targets[:, model.label_set.columns] == 1, model.results(texts)
    rows = np.flatnonzero(truth.any(axis=1) & (results.best >= 0))
    best = results.best[rows]
    return calibration_error(results.scores[rows, best], truth[rows, best])


def other_domain(model: Model, texts: list[str], labels: list[str]) -> float:
    """Macro-F1 of the highest score among the labels that the data has. No score is wrong."""
    names = sorted(set(labels))
    scores = model.scores(texts)[:, [model.labels.index(name) for name in names]]
    given = np.where(np.isnan(scores[:, 0]), "", np.array(names)[scores.argmax(axis=1)])
    return f1_score(labels, given, labels=names, average="macro")


def passes_by_kind(model: Model, cases: list[list[str]]) -> dict[str, list[bool]]:
    """Cases are: kind, text, accepted labels (or none) and rejected labels, joined by |."""
    passes = defaultdict(list)
    for (kind, _, accept, reject), given in zip(
        cases, model.predict(c[1] for c in cases), strict=True
    ):
        allowed = set(accept.split("|") if accept else model.labels) - set(reject.split("|"))
        passes[kind].append(given.label in allowed)
    return dict(sorted(passes.items()))


def held_out_cases() -> list[list[str]]:
    texts, targets, themes = written("dev")
    holds = targets[:, sources.LABEL_SETS["basic"].columns] > 0.5
    accepted = ["|".join(np.array(sources.BASIC)[row]) for row in holds]
    return [
        [theme, text, accept, ""]
        for theme, text, accept in zip(themes, texts, accepted, strict=True)
    ]


def long_texts(model: Model) -> list[Row]:
    """By length: plain texts that stay neutral, and where one furious sentence shows.

    The texts are drawn from held-out neutral sentences that the model calls neutral alone.
    """
    plain = [
        text
        for theme, text, accept, _ in held_out_cases()
        if (theme, accept) == ("plain", "neutral")
    ]
    plain = [text for text in plain if model.predict(text).label == "neutral"]
    chance, rows = random.Random(0), []
    for length in _LENGTHS:
        calm, furious = [], []
        for _ in range(_DOCUMENTS):
            sentences: list[str] = []
            while sum(len(sentence.split()) for sentence in sentences) < length:
                sentences.append(chance.choice(plain))
            calm.append(" ".join(sentences))
            sentences.insert(chance.randint(0, len(sentences)), chance.choice(_FURIOUS))
            furious.append(" ".join(sentences))
        neutral = np.mean([given.label == "neutral" for given in model.predict(calm)])
        rows.append(
            [length, neutral, np.mean(["anger" in p.labels for p in model.predict(furious)])]
        )
    return rows


def flagged_as_foreign(model: Model, data: Path, split: str) -> dict[str, float]:
    sets = {f"BRIGHTER {code}": sources.brighter(data, split, code)[0] for code in _FOREIGN}
    sets["GoEmotions"] = sources.goemotions(data, split)[0]
    return {
        name: float(np.mean(np.array(model.results(texts).statuses) == "unsupported_language"))
        for name, texts in sets.items()
    }


def headline(folder: Path, data: Path, split: str) -> dict[str, float]:
    basic, fine = (emolens.load(folder, label_set=name) for name in ("basic", "fine"))
    return {
        "GoEmotions, macro-F1 of 28 labels": np.mean(
            [row[-1] for row in per_label(fine, data, split)]
        ),
        "GoEmotions, macro-F1 of 7 labels": np.mean(
            [row[-1] for row in per_label(basic, data, split)]
        ),
        "GoEmotions, calibration error of `basic`": confidence_error(basic, data, split),
        "dair_emotion, macro-F1": other_domain(
            basic, *sources.dair_emotion(data, {"dev": "val"}.get(split, split))
        ),
        "MELD, macro-F1": other_domain(basic, *sources.meld(data, split)),
    }
