"""Puts an explanation together."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from emolens.errors import InputError
from emolens.explanation.attention import heatmaps
from emolens.explanation.occlusion import ScoreTexts, word_weights
from emolens.explanation.results import Explanation, Sentence, Word
from emolens.explanation.words import word_spans
from emolens.runtime.decisions import calibrated_scores
from emolens.runtime.model import Model, load
from emolens.runtime.results import Prediction
from emolens.text.cells import as_text, is_blank
from emolens.text.sentences import sentence_spans

Context = Mapping[str, Sequence[Any]]


def explain(
    model: Model, cell: object, label: str | None, earlier: Sequence[object], context: Context
) -> Explanation:
    """See `Model.explain`."""
    labels = model.labels
    if label is not None and label not in labels:
        raise InputError(f"This model has no label {label!r}. Choose from: {', '.join(labels)}.")
    if len(earlier) and not (context and model.manifest.context):
        missing = "context" if model.manifest.context else "a conversation model"
        raise InputError(f"Expected {missing} with earlier posts. Give that, or leave them out.")
    text = as_text(cell)
    results = model.results([*earlier, text], context=context)
    prediction = results.predictions()[-1]
    if prediction.label is None:
        return Explanation(text, None, prediction, [], [], [], results.notes)
    label = prediction.label if label is None else label

    score: ScoreTexts = partial(_scores_alone, model)
    if len(earlier):
        score = partial(_scores_in_context, model, earlier, context)
    spans = word_spans(text)
    column = labels.index(label)
    words = [
        Word(text[start:end], start, end, row[column], dict(zip(labels, row, strict=True)))
        for (start, end), row in zip(spans, word_weights(text, spans, score).tolist(), strict=True)
    ]
    sentences, attention = _sentences(model, text, prediction), heatmaps(model, text, spans)
    return Explanation(text, label, prediction, words, sentences, attention, results.notes)


def _scores_alone(model: Model, texts: Iterable[str]) -> np.ndarray:
    # Not `model.scores`: with a word gone, a text may be blank or seem foreign.
    return calibrated_scores(model.logits(texts), model.label_set)


def _scores_in_context(
    model: Model, earlier: Sequence[object], context: Context, texts: Iterable[str]
) -> np.ndarray:
    """The scores of each of `texts` in the last post's place."""
    # Only a post that is judged takes its place in a conversation.
    posts = ["." if is_blank(text) else text for text in texts]
    if any(model.status(post) != "ok" for post in posts):
        model = load(model.source, **{**model.options, "language": "any"})
    return np.array([model.results([*earlier, post], context=context).scores[-1] for post in posts])


def _sentences(model: Model, text: str, whole: Prediction) -> list[Sentence]:
    spans = sentence_spans(text)
    texts = [text[start:end] for start, end in spans]
    predictions = model.stream(texts) if len(texts) > 1 else [whole]
    return [
        Sentence(sentence, *span, prediction.label, prediction.confidence)
        for sentence, span, prediction in zip(texts, spans, predictions, strict=True)
    ]
