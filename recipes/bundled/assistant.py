"""More lessons: new texts, scored by an assistant that has learned the first lessons."""

from pathlib import Path

import numpy as np
import torch

from emolens.text.fingerprints import fingerprints
from emolens.training.augmentation import variations
from emolens.training.encoders.hub import load_hub_encoder
from recipes.bundled import sources
from recipes.bundled.lessons import Lessons
from recipes.bundled.settings import TeacherSettings
from recipes.bundled.teacher import large_model_scores


def new_texts(
    lessons: Lessons, count: int, data: Path, source: str, banned: np.ndarray
) -> list[str]:
    """The unscored pool, and `count` altered copies of its texts and the lessons'."""
    unscored = sources.pool(data, "unscored")[0]
    altered = variations(
        lessons.texts + unscored,
        count,
        weights=lessons.repeats.tolist() + [1] * len(unscored),
        similar=_similar_words(source),
    )
    known = set(lessons.texts)
    texts = [text for text in dict.fromkeys(unscored + altered) if text not in known]
    return [texts[row] for row in np.flatnonzero(~np.isin(fingerprints(texts), banned))]


def assistant_lessons(
    settings: TeacherSettings, lessons: Lessons, texts: list[str], data: Path, work: Path
) -> Lessons:
    training = lessons.texts, lessons.targets
    scores = large_model_scores(
        settings, training, texts, data, work / "assistant", repeats=lessons.repeats
    )
    return Lessons(texts, scores, np.ones(len(texts), int))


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
