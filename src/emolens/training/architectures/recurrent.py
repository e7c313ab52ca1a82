"""The papers' plain baselines: LSTM, GRU, BiLSTM and CNN-LSTM over words, mean-pooled."""

from typing import Any, ClassVar

from pydantic import Field

from emolens.runtime.featurisers.words import Cleaning, WordFeaturiser
from emolens.runtime.manifest import Component
from emolens.tables.labelled import Labelled
from emolens.training.architectures.base import Architecture
from emolens.training.classifier import Classifier
from emolens.training.encoders.recurrent import RecurrentEncoder, schedule_from_scratch
from emolens.training.export.folder import Exportable
from emolens.training.schedule import Schedule
from emolens.training.sequence_layers import Cell


class RecurrentBaseline(Architecture):
    """Attributes:
    convolution: Whether a convolution of width 3 comes before the recurrent layer.
    units: In each direction.
    cleaning: "all" keeps every word and emoji; "content" and "lemmas" are the cleaning of
        `bigru-attention` and `cbiga`.
    """

    search_space: ClassVar[dict[str, Any]] = {
        "schedule.learning_rate": (1e-4, 1e-2, "log"),
        "schedule.batch_size": [32, 64, 128],
        "settings.units": (32, 256),
        "settings.dropout": (0.1, 0.5),
    }

    cell: Cell = "lstm"
    bidirectional: bool = False
    convolution: bool = False
    embedding: int = Field(128, gt=0)
    units: int = Field(128, gt=0)
    dropout: float = Field(0.3, ge=0, lt=1)
    cleaning: Cleaning = "all"

    def build(self, training: Labelled) -> Exportable:
        featuriser = WordFeaturiser.fit(training.texts, self.cleaning)
        encoder = RecurrentEncoder(featuriser.size, **self.model_dump(exclude={"cleaning"}))
        network = Classifier(encoder, len(training.labels))
        network.set_dropout(self.dropout)
        return Exportable(network, featuriser, Component(name="recurrent"), encoder.max_tokens)

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        return schedule_from_scratch(rows, RecurrentEncoder.learning_rate)
