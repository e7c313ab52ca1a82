"""BERT, then a BiLSTM, a BiGRU and a Transformer layer, mean-pooled.

From "An Intelligent System to Identify the Emotions in the Text Using a Hybrid Deep Learning
Model" (doi:10.5220/0013590700004664). Its baselines are shorter lists of `layers`.
"""

from typing import Any, ClassVar, Literal, cast

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from emolens.files import public_name
from emolens.runtime.manifest import Component
from emolens.tables.labelled import Labelled
from emolens.training.architectures.base import Architecture
from emolens.training.encoders.base import Encoder
from emolens.training.encoders.transformer import TransformerLayer, TransformerShape
from emolens.training.export.folder import Exportable
from emolens.training.layers import max_pool, mean_pool
from emolens.training.schedule import Schedule, schedule_for
from emolens.training.sequence_layers import Convolution, Recurrent
from emolens.training.starting import pretrained, window_for

Layer = Literal["bilstm", "bigru", "transformer", "gru", "cnn"]

_MOST_TOKENS = 128
_HEADS, _FEED_FORWARD, _INNER_DROPOUT = 4, 2048, 0.1
_KERNELS = (3, 4, 5)


class Transformer(TransformerLayer):
    """Self-attention and a ReLU feed-forward block, each added and normalised. No positions."""

    def __init__(self, width: int) -> None:
        shape = TransformerShape(
            vocabulary=0,
            positions=0,
            layers=1,
            width=width,
            heads=_HEADS,
            head_width=-(-width // _HEADS),
            feed_forward=_FEED_FORWARD,
        )
        super().__init__(shape, functional.relu)
        self.width, self.dropout.p = width, _INNER_DROPOUT


class Convolutions(nn.Module):
    """Filters of several widths, side by side."""

    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        self.kernels = nn.ModuleList(Convolution(inputs, filters, kernel) for kernel in _KERNELS)
        self.width = filters * len(_KERNELS)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return torch.cat([kernel(states, mask) for kernel in self.kernels], 2)


def _layer(name: Layer, inputs: int, units: int) -> Recurrent | Transformer | Convolutions:
    if name == "transformer":
        return Transformer(inputs)
    if name == "cnn":
        return Convolutions(inputs, units)
    cell: Literal["lstm", "gru"] = "lstm" if name == "bilstm" else "gru"
    return Recurrent(cell, inputs, units, bidirectional=name != "gru")


class HybridNetwork(nn.Module):
    def __init__(self, encoder: Encoder, outputs: int, settings: "Hybrid") -> None:
        super().__init__()
        self.encoder, self.layers, width = encoder, nn.ModuleList(), encoder.width
        for name in settings.layers:
            self.layers.append(layer := _layer(name, width, settings.units))
            width = layer.width
        self.pool = max_pool if settings.layers[-1:] == ["cnn"] else mean_pool
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(width, outputs)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        states = self.encoder(ids, mask)
        for layer in self.layers:
            states = layer(states, mask)
        return {"logits": self.output(self.dropout(self.pool(states, mask)))}


class Hybrid(Architecture):
    """Attributes:
    layers: What follows the encoder, in order. The paper's baselines are ["cnn"], which is
        max-pooled, ["bilstm"] and ["gru"]; [] is the encoder alone.
    units: In each direction of a recurrent layer, and filters of each width.
    dropout: Before the output layer.
    """

    search_space: ClassVar[dict[str, Any]] = {
        "schedule.learning_rate": (1e-5, 3e-4, "log"),
        "schedule.head_learning_rate": (1e-5, 1e-3, "log"),
        "schedule.batch_size": [16, 32, 64],
        "settings.dropout": (0.1, 0.5),
    }

    encoder: str = "google-bert/bert-base-uncased"
    layers: list[Layer] = Field(["bilstm", "bigru", "transformer"])
    units: int = Field(128, gt=0)
    dropout: float = Field(0.3, ge=0, lt=1)

    def build(self, training: Labelled) -> Exportable:
        start, featuriser = pretrained(self.encoder, training.labels)
        network = HybridNetwork(start.encoder, len(training.labels), self)
        window = window_for(training.texts, featuriser, min(start.encoder.max_tokens, _MOST_TOKENS))
        described = Component(name="hybrid", settings={"source": public_name(self.encoder)})
        return Exportable(network, featuriser, described, window)

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        rate = cast(HybridNetwork, model.network).encoder.learning_rate
        return schedule_for(rows, rate).model_copy(update={"head_learning_rate": 3e-4})
