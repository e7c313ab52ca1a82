"""DRMWE-OASER: a TF-IDF-weighted sequence, a BiGRU and additive attention.

From "An enhanced social emotional recognition model using bidirectional gated recurrent unit and
attention mechanism with advanced optimization algorithms". Its optimiser is `emolens tune`.

    xₜ = tfidf(wₜ) · Embedding(wₜ)        hₜ = [forward; backward]
    α = softmaxₜ(vᵀ tanh(W hₜ + b))       logits = Linear(Σ αₜ hₜ)
"""

from typing import Any, ClassVar

from pydantic import Field
from torch import Tensor, nn

from emolens.runtime.featurisers.words import Cleaning, WordFeaturiser
from emolens.runtime.manifest import Component
from emolens.tables.labelled import Labelled
from emolens.training.architectures.base import Architecture
from emolens.training.architectures.recurrent import RecurrentBaseline
from emolens.training.encoders.recurrent import RecurrentEncoder, schedule_from_scratch
from emolens.training.export.folder import Exportable
from emolens.training.layers import masked_softmax, mean_pool
from emolens.training.schedule import Schedule


class AdditiveAttention(nn.Module):
    """[batch, length, width] -> [batch, width]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        scores = self.score(self.project(states).tanh()).transpose(1, 2)
        return (masked_softmax(scores, mask) @ states)[:, 0]


class BiGruNetwork(nn.Module):
    def __init__(self, vocabulary: int, outputs: int, settings: "BiGruAttention") -> None:
        super().__init__()
        sizes = settings.model_dump(include={"embedding", "units", "dropout"})
        self.encoder = RecurrentEncoder(vocabulary, "gru", bidirectional=True, **sizes)
        self.pool = AdditiveAttention(self.encoder.width) if settings.attention else mean_pool
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(self.encoder.width, outputs)

    def forward(
        self, ids: Tensor, weights: Tensor | None = None, mask: Tensor | None = None
    ) -> dict[str, Tensor]:
        context = self.pool(self.encoder(ids, mask, gate=weights), mask)
        return {"logits": self.output(self.dropout(context))}


class BiGruAttention(Architecture):
    """Attributes:
    tfidf: Whether embeddings are weighted.
    attention: Without it, states are averaged.
    units: In each direction.
    cleaning: The paper's "content" drops stop words and symbols; "all" keeps every word.
    """

    search_space: ClassVar[dict[str, Any]] = RecurrentBaseline.search_space

    tfidf: bool = True
    attention: bool = True
    embedding: int = Field(128, gt=0)
    units: int = Field(128, gt=0)
    dropout: float = Field(0.3, ge=0, lt=1)
    cleaning: Cleaning = "content"

    def build(self, training: Labelled) -> Exportable:
        featuriser = WordFeaturiser.fit(training.texts, self.cleaning, weighted=self.tfidf)
        network = BiGruNetwork(featuriser.size, len(training.labels), self)
        described = Component(name="bigru-attention")
        return Exportable(network, featuriser, described, RecurrentEncoder.max_tokens)

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        return schedule_from_scratch(rows, RecurrentEncoder.learning_rate)
