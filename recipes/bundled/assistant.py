"""More lessons for the smallest student: new texts, scored by a larger student."""

from pathlib import Path

import numpy as np
import torch

import emolens
from emolens.runtime.decisions import probabilities
from emolens.text.fingerprints import fingerprints
from emolens.training.augmentation import variations
from emolens.training.encoders.hub import load_hub_encoder
from recipes.bundled import sources
from recipes.bundled.lessons import Lessons


def new_texts(
    lessons: Lessons, count: int, data: Path, source: str, banned: np.ndarray
) -> list[str]:
    """A third of the unscored pool, and altered copies of the lessons' texts."""
    altered = variations(
        lessons.texts, count, weights=lessons.repeats.tolist(), similar=_similar_words(source)
    )
    texts = list(dict.fromkeys(sources.pool(data, "unscored")[0][::3] + altered))
    return [
        text
        for text, out in zip(texts, np.isin(fingerprints(texts), banned), strict=True)
        if not out
    ]


def scored_by(assistant: Path, texts: list[str]) -> Lessons:
    logits = emolens.load(assistant).logits(texts, sources.OUTPUTS)
    return Lessons(texts, probabilities(logits, multi_label=True), np.ones(len(texts), int))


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
