"""Emotion-Aware RoBERTa: a TF-IDF gate, an encoder, and emotion-specific attention (ESA).

The cleaning and the gate are in `runtime.featurisers.gated`. With E the encoder's states:

    X = E + P        Z = softmax(XWq (XWk)ᵀ / √H) XWv ⊙ S + P        logits = Linear(mean Z)
"""

from typing import Any, ClassVar, cast

import torch
from pydantic import Field
from torch import Tensor, nn

from emolens.files import public_name
from emolens.runtime.featurisers.gated import GatedFeaturiser
from emolens.runtime.featurisers.tokenizer import TokenizerFeaturiser
from emolens.runtime.manifest import Component
from emolens.tables.labelled import Labelled
from emolens.training.architectures.base import Architecture
from emolens.training.config import Balance
from emolens.training.encoders.base import Encoder
from emolens.training.export.folder import Exportable
from emolens.training.layers import attention_weights, mean_pool
from emolens.training.schedule import Schedule, schedule_for
from emolens.training.starting import pretrained, window_for

_MOST_TOKENS = 128


class EmotionSpecificAttention(nn.Module):
    """One head, with learned positions P and a learned scale S for each feature."""

    def __init__(self, width: int, positions: int) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.positions = nn.Parameter(0.02 * torch.randn(positions, width))
        self.scale = nn.Parameter(torch.ones(width))
        self.width = width

    def forward(self, states: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        """Z [batch, length, width], and the attention weights [batch, length, length]."""
        positions = self.positions[: states.shape[1]]
        query, key, value = self.query_key_value(states + positions).split(self.width, dim=2)
        weights = attention_weights(query, key, mask)
        return (weights @ value) * self.scale + positions, weights


class EsaNetwork(nn.Module):
    def __init__(self, encoder: Encoder, outputs: int, settings: "EmotionAware") -> None:
        super().__init__()
        self.encoder = encoder
        self.esa = (
            EmotionSpecificAttention(encoder.width, _MOST_TOKENS) if settings.attention else None
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(encoder.width, outputs)

    def forward(
        self, ids: Tensor, gate: Tensor | None = None, mask: Tensor | None = None
    ) -> dict[str, Tensor]:
        states, shown = self.encoder(ids, mask, gate), {}
        if self.esa:
            states, shown["attention"] = self.esa(states, mask)
        return {"logits": self.output(self.dropout(mean_pool(states, mask))), **shown}


class EmotionAware(Architecture):
    """Attributes:
    gate: Whether to drop words that score under `threshold`, and scale the rest.
    attention: Whether the ESA layer follows the encoder.
    dropout: Before the output layer.
    """

    balance: ClassVar[Balance] = "oversample"
    search_space: ClassVar[dict[str, Any]] = {
        "schedule.learning_rate": (1e-5, 3e-4, "log"),
        "schedule.batch_size": [16, 32, 64],
        "settings.threshold": (2.0, 4.0),
        "settings.dropout": (0.1, 0.5),
    }

    encoder: str = "FacebookAI/roberta-base"
    gate: bool = True
    threshold: float = Field(3.5, ge=0)
    attention: bool = True
    dropout: float = Field(0.3, ge=0, lt=1)

    def build(self, training: Labelled) -> Exportable:
        start, subwords = pretrained(self.encoder, training.labels)
        featuriser = GatedFeaturiser(cast(TokenizerFeaturiser, subwords).tokenizer)
        if self.gate:
            featuriser.fit_gate(training.texts, self.threshold)
        network = EsaNetwork(start.encoder, len(training.labels), self)
        window = window_for(training.texts, featuriser, min(start.encoder.max_tokens, _MOST_TOKENS))
        described = Component(name="esa", settings={"source": public_name(self.encoder)})
        return Exportable(network, featuriser, described, window)

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        rate = cast(EsaNetwork, model.network).encoder.learning_rate
        return schedule_for(rows, rate).model_copy(update={"head_learning_rate": 3 * rate})
