"""Puts an explanation together."""

from collections.abc import Iterable

import numpy as np

from emolens.errors import InputError
from emolens.explanation.attention import heatmaps
from emolens.explanation.occlusion import word_weights
from emolens.explanation.passages import passage_spans
from emolens.explanation.results import Explanation, Sentence, Word
from emolens.explanation.words import word_spans
from emolens.runtime.decisions import calibrated_scores
from emolens.runtime.model import Model
from emolens.runtime.results import Prediction
from emolens.text.cells import as_text
from emolens.text.sentences import sentence_spans

# A word is weighed within a passage of at most this many tokens, so the cost grows with the
# text's length and not with its square.
PASSAGE_TOKENS = 48


def explain(model: Model, cell: object, *, label: str | None = None) -> Explanation:
    """See `Model.explain`."""
    labels = model.labels
    if label is not None and label not in labels:
        raise InputError(f"This model has no label {label!r}. Choose from: {', '.join(labels)}.")
    text = as_text(cell)
    prediction = model.predict(text)
    if prediction.label is None:
        return Explanation(text, None, prediction, [], [], [])
    label = prediction.label if label is None else label

    # Not `model.scores`: with a word gone, a text may be blank or seem foreign.
    def score(texts: Iterable[str]) -> np.ndarray:
        return calibrated_scores(model.logits(texts), model.label_set)

    spans = word_spans(text)
    passages = passage_spans(text, model.featuriser, min(PASSAGE_TOKENS, model.manifest.window))
    rows = word_weights(text, spans, passages, score).tolist()
    column = labels.index(label)
    words = [
        Word(text[start:end], start, end, row[column], dict(zip(labels, row, strict=True)))
        for (start, end), row in zip(spans, rows, strict=True)
    ]
    sentences = _sentences(model, text, prediction)
    return Explanation(text, label, prediction, words, sentences, heatmaps(model, text, spans))


def _sentences(model: Model, text: str, whole: Prediction) -> list[Sentence]:
    spans = sentence_spans(text)
    texts = [text[start:end] for start, end in spans]
    predictions = model.stream(texts) if len(texts) > 1 else [whole]
    return [
        Sentence(sentence, *span, prediction.label, prediction.confidence)
        for sentence, span, prediction in zip(texts, spans, predictions, strict=True)
    ]
