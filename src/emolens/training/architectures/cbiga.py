"""IERT-HDLMWEP: weighted Word2Vec and tag embeddings, a CNN, a BiGRU and linear attention.

From "Empowering people with intellectual disabilities using integrated deep learning architecture
driven enhanced text-based emotion classification". Its cleaning is in `text.cleaning.lemmas`.

    xₜ = [tf · idf · CDW(wₜ) · word2vec(wₜ); tag(wₜ)]
    Oₜ = Wf forwardₜ + Wb backwardₜ + b,  of a BiGRU over ReLU(Conv(x))
    logits = Linear(mean D⁻¹ Q′(K′ᵀV)),  Q′ = φ(Q),  K′ = φ(K),  D = diag(Q′(K′ᵀ1))
"""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field, field_serializer
from torch import Tensor, nn

from emolens.errors import InputError
from emolens.runtime.featurisers.words import WordFeaturiser
from emolens.runtime.manifest import Component
from emolens.tables.labelled import Labelled
from emolens.text.cleaning.lemmas import TAGS
from emolens.training.architectures.base import Architecture
from emolens.training.architectures.recurrent import RecurrentBaseline
from emolens.training.encoders.recurrent import RecurrentEncoder, schedule_from_scratch
from emolens.training.export.folder import Exportable
from emolens.training.layers import mean_pool, zero_padding
from emolens.training.schedule import Schedule
from emolens.training.sequence_layers import Convolution, Recurrent
from emolens.training.word_vectors import embedding_table, supplied_vectors, trained_vectors

_TAG_WIDTH = 10


def category_weights(featuriser: WordFeaturiser, training: Labelled) -> np.ndarray:
    """CDW by id: 1 for an unknown or evenly spread word, and towards 2 for one label's word.

    The formula is ours: 2 − H(label | word) / ln C, with one added to every count.
    """
    counts = np.ones((featuriser.size, len(training.labels)))
    for words, target in zip(featuriser.documents(training.texts), training.targets, strict=True):
        counts[list({featuriser.ids[word] for word in words if word in featuriser.ids})] += target
    shares = counts / counts.sum(axis=1, keepdims=True)
    return 2 + (shares * np.log(shares)).sum(axis=1) / np.log(max(2, len(training.labels)))


class LinearAttention(nn.Module):
    """Self-attention whose cost follows the length, not its square: φ(x) = ReLU(Ωx / d^¼) + ε."""

    omega: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.register_buffer("omega", torch.randn(width, width) / width**0.25)

    def features(self, vectors: Tensor) -> Tensor:
        return (vectors @ self.omega.T).relu() + 0.001

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        query = self.features(self.query(states))
        key = zero_padding(self.features(self.key(states)), mask).transpose(1, 2)
        return query @ (key @ self.value(states)) / (query @ key.sum(2, keepdim=True))


class CbigaNetwork(nn.Module):
    def __init__(self, vectors: np.ndarray, outputs: int, settings: "Cbiga") -> None:
        super().__init__()
        units = settings.units
        self.words = nn.Embedding.from_pretrained(torch.from_numpy(vectors), settings.freeze)
        self.tags = nn.Embedding(len(TAGS) + 1, _TAG_WIDTH) if settings.tags else None
        width = vectors.shape[1] + _TAG_WIDTH * settings.tags
        self.convolution = Convolution(width, units, 3) if settings.convolution else None
        self.bigru = Recurrent("gru", units if settings.convolution else width, units)
        self.merge = nn.Linear(self.bigru.width, units)
        self.attention = LinearAttention(units) if settings.attention else None
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(units, outputs)

    def forward(
        self, ids: Tensor, weights: Tensor, tags: Tensor | None = None, mask: Tensor | None = None
    ) -> dict[str, Tensor]:
        states = self.dropout(self.words(ids) * weights[..., None])
        if self.tags:
            states = torch.cat([states, self.tags(tags)], 2)
        if self.convolution:
            states = self.convolution(states, mask)
        states = self.merge(self.bigru(states, mask))
        if self.attention:
            states = self.attention(states, mask)
        return {"logits": self.output(self.dropout(mean_pool(states, mask)))}


class Cbiga(Architecture):
    """Attributes:
    vectors: A file in word2vec's format. Without one, CBOW learns from the training texts.
    embedding, word2vec_epochs: The width of the vectors that CBOW learns, and its passes.
    freeze: Whether the word vectors stay as they are.
    cdw, tags, convolution, attention: Whether each of these parts is used.
    units: Filters, units in each direction, and the width of the attention.
    """

    search_space: ClassVar[dict[str, Any]] = RecurrentBaseline.search_space

    vectors: Path | None = None
    embedding: int = Field(300, gt=0)
    word2vec_epochs: int = Field(10, gt=0)
    freeze: bool = True
    cdw: bool = True
    tags: bool = True
    convolution: bool = True
    attention: bool = True
    units: int = Field(128, gt=0)
    dropout: float = Field(0.3, ge=0, lt=1)

    @field_serializer("vectors")
    def _without_folders(self, path: Path | None) -> str | None:
        return path.name if path else None

    def build(self, training: Labelled) -> Exportable:
        vectors = supplied_vectors(self.vectors) if self.vectors else {}
        featuriser = WordFeaturiser.fit(
            training.texts, "lemmas", weighted=True, tagged=self.tags, extra_words=vectors
        )
        if featuriser.ids and not self.vectors:
            documents, seed = featuriser.documents(training.texts), torch.initial_seed() % 2**32
            vectors = trained_vectors(documents, self.embedding, self.word2vec_epochs, seed)
        if len(vectors.keys() & featuriser.ids) < 2:
            raise InputError(
                "cbiga reads English words that have vectors, but its cleaning left fewer than "
                "two. Give more English texts or other vectors, or choose another architecture."
            )
        if self.cdw:
            featuriser.importance = featuriser.importance * category_weights(featuriser, training)
        network = CbigaNetwork(embedding_table(featuriser.ids, vectors), len(training.labels), self)
        return Exportable(network, featuriser, Component(name="cbiga"), RecurrentEncoder.max_tokens)

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        return schedule_from_scratch(rows, 2e-3)
