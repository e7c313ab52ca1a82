"""What the students learn from: two million texts, with the large models' scores."""

import json
import random
from pathlib import Path

import numpy as np
import torch

from emolens.text.fingerprints import fingerprints
from emolens.training.augmentation import variations
from emolens.training.encoders.hub import load_hub_encoder
from recipes.bundled import sources
from recipes.bundled.settings import Recipe
from recipes.bundled.sources import FINE, Labelled, column
from recipes.bundled.teachers import Teacher, joined
from recipes.bundled.written import generated, written

LABELLED_SOURCE = "goemotions+brighter"
_PASSAGE_WORDS = 46


def write_variations(recipe: Recipe, data: Path, teacher: Path, work: Path) -> None:
    """Alter the real texts, most often those with rare emotions."""
    scored, origins = sources.pool(data, "scored")
    scores = sources.teacher_scores(teacher)
    weights = _rarity(scores, scores) * np.where(origins == LABELLED_SOURCE, 3, 1)
    unscored, own = sources.pool(data, "unscored")[0], written("train")[0]
    texts = variations(
        scored + unscored + own,
        recipe.variations,
        weights=[*weights.tolist(), *[1.0] * len(unscored), *[7.0] * len(own)],
        similar=_similar_words(recipe.student_source),
    )
    (work / "variations.json").write_text(json.dumps(list(dict.fromkeys(texts))))


def write_lessons(
    recipe: Recipe, data: Path, teacher: Path, work: Path, excluded: list[str]
) -> None:
    """Train the assistant, score every text, and save the texts, targets and repeats."""
    scored, origins = sources.pool(data, "scored")
    scores = sources.teacher_scores(teacher)
    is_labelled = origins == LABELLED_SOURCE
    own_texts, own_targets, _ = written("train")
    is_plain = (scores[:, column("basic", "neutral")] > 0.9) & (origins != "irc")
    plain = [scored[row] for row in np.flatnonzero(is_plain)]
    banned = fingerprints(excluded + written("dev")[0] + sources.goemotions(data, "dev")[0])

    def allowed(texts: list[str], targets: np.ndarray) -> Labelled:
        return _rows((texts, targets), ~np.isin(fingerprints(texts), banned))

    own = allowed(own_texts, own_targets)
    made = allowed(*generated([text for text in plain if len(text.split()) <= 10]))
    parts: list[tuple[Labelled, float | np.ndarray]] = [(made, 1)]
    if recipe.assistant:
        training = [allowed(scored, scores), _rows((scored, scores), is_labelled), *[own] * 3, made]
        assistant = Teacher(recipe.assistant, joined(training), data)
        unscored = sources.pool(data, "unscored")[0]
        unscored += json.loads((work / "variations.json").read_text())
        parts.append((allowed(unscored, assistant.scores(unscored)), 1))
        scores = 0.6 * scores + 0.4 * assistant.scores(scored)
        own = (own[0], (own[1] + assistant.scores(own[0])) / 2)

    labelled = allowed(*_rows((scored, scores), is_labelled))
    fillers = plain[::5] + _rows(own, own[1][:, column("basic", "neutral")] > 0.5)[0] * 4
    others = allowed(*_rows((scored, scores), ~is_labelled))
    parts += [
        (labelled, 3 * _rarity(labelled[1], scores)),
        (others, 0.8 * _rarity(others[1], scores) ** 1.5),
        (own, 7),
        (_passages(joined([labelled, own, own]), fillers, recipe.passages), 1),
    ]
    texts, targets = joined([part for part, _ in parts])
    wanted = np.concatenate([np.broadcast_to(times, len(part[0])) for part, times in parts])
    repeats = (wanted.clip(max=12) + np.random.default_rng(0).random(len(texts))).astype(int)
    (work / "lessons.json").write_text(json.dumps(texts))
    np.savez(work / "lessons.npz", targets=targets, repeats=repeats)


def read_lessons(work: Path) -> tuple[list[str], np.ndarray, np.ndarray]:
    arrays = np.load(work / "lessons.npz")
    return json.loads((work / "lessons.json").read_text()), arrays["targets"], arrays["repeats"]


def _rarity(scores: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """How rare each row's emotions are in `pool`, with a mean of 1: plain chatter teaches less."""
    weights = scores[:, : len(FINE)] @ pool[:, : len(FINE)].mean(axis=0) ** -0.5
    return weights / weights.mean()


def _rows(labelled: Labelled, keep: np.ndarray) -> Labelled:
    return [labelled[0][row] for row in np.flatnonzero(keep)], labelled[1][keep]


def _passages(cores: Labelled, fillers: list[str], count: int) -> Labelled:
    """Windows of plain sentences around one text, whose scores they must not dilute."""
    chance = random.Random(0)
    neutral = cores[1][:, column("basic", "neutral")]
    plain_rows = np.flatnonzero(neutral >= np.quantile(neutral, 0.8)).tolist()
    rows = chance.choices(range(len(cores[0])), k=count * 3 // 4)
    rows += chance.choices(plain_rows, k=count - len(rows))
    passages = []
    for row in rows:
        sentences = [cores[0][row]]
        for filler in chance.choices(fillers, k=8):
            if len(" ".join([*sentences, filler]).split()) <= _PASSAGE_WORDS:
                sentences.insert(chance.randint(0, len(sentences)), filler)
        passages.append(" ".join(sentences))
    return passages, cores[1][rows]


def _similar_words(source: str, count: int = 12) -> dict[str, list[str]]:
    """Each word's nearest neighbours by its embedding, which bring in the rarer vocabulary."""
    encoder, featuriser = load_hub_encoder(source)
    vocabulary = featuriser.tokenizer.get_vocab()
    words = sorted(
        word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 2
    )
    table = encoder.model.get_input_embeddings().weight.detach()
    vectors = torch.nn.functional.normalize(table[[vocabulary[word] for word in words]])
    nearest = torch.cat(
        [(part @ vectors.T).topk(count + 1).indices for part in vectors.split(2048)]
    )
    return {
        word: [words[i] for i in row[1:]] for word, row in zip(words, nearest.tolist(), strict=True)
    }
