"""What the students learn from: texts, target scores, and how often an epoch shows each."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from emolens.text.fingerprints import fingerprints
from recipes.bundled import sources
from recipes.bundled.sources import FINE, LABELLED_SOURCE, Labelled, column, joined
from recipes.bundled.written import generated, sharpened, written

_PASSAGES = 40_000
_PASSAGE_WORDS = 46
_MOST_REPEATS = 12


@dataclass(frozen=True)
class Lessons:
    texts: list[str]
    targets: np.ndarray
    repeats: np.ndarray

    def __add__(self, other: Self) -> "Lessons":
        texts, targets = joined([(self.texts, self.targets), (other.texts, other.targets)])
        return Lessons(texts, targets, np.r_[self.repeats, other.repeats])

    def save(self, stem: Path) -> None:
        stem.with_suffix(".json").write_text(json.dumps(self.texts))
        np.savez(stem.with_suffix(".npz"), targets=self.targets, repeats=self.repeats)

    @classmethod
    def load(cls, stem: Path) -> Self:
        arrays = np.load(stem.with_suffix(".npz"))
        return cls(
            json.loads(stem.with_suffix(".json").read_text()), arrays["targets"], arrays["repeats"]
        )


def banned_fingerprints(data: Path, excluded: list[str]) -> np.ndarray:
    """Texts that are measured on, and so never trained on."""
    return fingerprints(excluded + written("dev")[0] + sources.goemotions(data, "dev")[0])


def teacher_lessons(data: Path, teacher: Path, banned: np.ndarray) -> Lessons:
    """The teacher's scores for the pool, the project's own examples, and passages made of both."""

    def allowed(labelled: Labelled, keep: np.ndarray | bool = True) -> Labelled:
        return _rows(labelled, keep & ~np.isin(fingerprints(labelled[0]), banned))

    texts, origins = sources.pool(data, "scored")
    scores = sources.teacher_scores(teacher)
    neutral = column("basic", "neutral")
    plain = _rows((texts, scores), (scores[:, neutral] > 0.9) & (origins != "irc"))[0]
    labelled = allowed((texts, scores), origins == LABELLED_SOURCE)
    others = allowed((texts, scores), origins != LABELLED_SOURCE)
    own = allowed(written("train")[:2])
    fillers = plain[::5] + _rows(own, own[1][:, neutral] > 0.5)[0] * 4
    parts = [
        (allowed(generated([text for text in plain if len(text.split()) <= 10])), 1),
        (allowed(sharpened(*labelled)), 2),
        (labelled, 3 * rarity(labelled[1], scores)),
        (others, 0.8 * rarity(others[1], scores) ** 1.5),
        (own, 7),
        (_passages(joined([labelled, own, own]), fillers), 1),
    ]
    wanted = np.concatenate([np.broadcast_to(times, len(part[0])) for part, times in parts])
    repeats = wanted.clip(max=_MOST_REPEATS) + np.random.default_rng(0).random(len(wanted))
    return Lessons(*joined([part for part, _ in parts]), repeats.astype(int))


def rarity(scores: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """How rare each row's emotions are in `pool`, with a mean of 1: plain chatter teaches less."""
    weights = scores[:, : len(FINE)] @ pool[:, : len(FINE)].mean(axis=0) ** -0.5
    return weights / weights.mean()


def _rows(labelled: Labelled, keep: np.ndarray) -> Labelled:
    return [labelled[0][row] for row in np.flatnonzero(keep)], labelled[1][keep]


def _passages(cores: Labelled, fillers: list[str]) -> Labelled:
    """Windows of plain sentences around one text, whose scores they must not dilute."""
    chance = random.Random(0)
    neutral = cores[1][:, column("basic", "neutral")]
    plain_rows = np.flatnonzero(neutral >= np.quantile(neutral, 0.8)).tolist()
    rows = chance.choices(range(len(cores[0])), k=_PASSAGES * 3 // 4)
    rows += chance.choices(plain_rows, k=_PASSAGES - len(rows))
    passages = []
    for row in rows:
        sentences = [cores[0][row]]
        for filler in chance.choices(fillers, k=chance.choice([1, 1, 2, 8])):
            if len(" ".join([*sentences, filler]).split()) <= _PASSAGE_WORDS:
                sentences.insert(chance.randint(0, len(sentences)), filler)
        passages.append(" ".join(sentences))
    return passages, cores[1][rows]
