"""Chooses and loads the pretrained network that training starts from."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from emolens.runtime.featurisers import Featuriser
from emolens.runtime.model import emolens_model
from emolens.text.language import foreign_language
from emolens.training.classifier import Classifier
from emolens.training.encoders.hub import load_hub_encoder

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FOREIGN_SHARE = 0.05
_SAMPLE = 5000
_SHORTEST_WINDOW, _LONGEST_WINDOW = 32, 256


def encoder_for(texts: Sequence[str]) -> str:
    """The bundled encoder for English, and a multilingual one for anything else."""
    sample = _sample(texts)
    foreign = sum(foreign_language(text, {"en"}) is not None for text in sample)
    return MULTILINGUAL_ENCODER if foreign > _FOREIGN_SHARE * len(sample) else "default"


def pretrained(source: str, labels: Sequence[str]) -> tuple[Classifier, Featuriser]:
    """A classifier for `labels`, from an emolens model or any Hugging Face encoder.

    A label that an emolens model already knows by name starts from that model's output for it.
    """
    if (model := emolens_model(source)) is None:
        encoder, featuriser = load_hub_encoder(source)
        return Classifier(encoder, len(labels)), featuriser
    network = Classifier.from_model(model)
    known = {
        label.casefold(): column
        for label_set in reversed(model.manifest.label_sets.values())
        if label_set.mixing is None
        for label, column in zip(label_set.labels, label_set.columns, strict=True)
    }
    old, network.output = network.output, nn.Linear(network.output.in_features, len(labels))
    with torch.no_grad():
        network.output.weight[:], network.output.bias[:] = old.weight.mean(0), old.bias.mean()
        for row, label in enumerate(labels):
            if (column := known.get(label.casefold())) is not None:
                network.output.weight[row] = old.weight[column]
                network.output.bias[row] = old.bias[column]
    return network, model.featuriser


def window_for(texts: Sequence[str], featuriser: Featuriser, max_tokens: int) -> int:
    """A window that holds nearly all training texts whole, within what the encoder can read."""
    longest = np.quantile(featuriser.encode(_sample(texts)).lengths, 0.998)
    return min(max_tokens, int(np.clip(longest * 1.25, _SHORTEST_WINDOW, _LONGEST_WINDOW)))


def _sample(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: max(1, len(texts) // _SAMPLE)]
