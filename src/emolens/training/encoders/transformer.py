"""The default model's encoder: BERT's layers, with any number of heads and feed-forward units."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from emolens.runtime.manifest import Record
from emolens.training.encoders.base import Encoder, gated
from emolens.training.layers import attention_weights


class TransformerShape(Record):
    kind: Literal["transformer"] = "transformer"
    vocabulary: int
    width: int
    positions: int
    layers: int
    heads: int
    head_width: int
    feed_forward: int

    def build(self) -> "TransformerEncoder":
        return TransformerEncoder(self)


class TransformerLayer(nn.Module):
    def __init__(
        self, shape: TransformerShape, activation: Callable[[Tensor], Tensor] = functional.gelu
    ) -> None:
        super().__init__()
        self.activation = activation
        self.heads, self.head_width = shape.heads, shape.head_width
        self.query_key_value = nn.Linear(shape.width, 3 * shape.heads * shape.head_width)
        self.merge = nn.Linear(shape.heads * shape.head_width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, eps=1e-12)
        self.expand = nn.Linear(shape.width, shape.feed_forward)
        self.contract = nn.Linear(shape.feed_forward, shape.width)
        self.output_norm = nn.LayerNorm(shape.width, eps=1e-12)
        self.dropout = nn.Dropout(0.0)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        batch, length, _ = states.shape
        projected = self.query_key_value(states).view(batch, length, -1, self.head_width)
        query, key, value = projected.transpose(1, 2).split(self.heads, dim=1)
        attended = (attention_weights(query, key, mask) @ value).transpose(1, 2)
        merged = self.merge(attended.reshape(batch, length, -1))
        states = self.attention_norm(states + self.dropout(merged))
        transformed = self.contract(self.activation(self.expand(states)))
        return self.output_norm(states + self.dropout(transformed))


class TransformerEncoder(Encoder):
    learning_rate = 3e-4

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.shape, self.width, self.max_tokens = shape, shape.width, shape.positions
        self.words = nn.Embedding(shape.vocabulary, shape.width)
        self.positions = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, eps=1e-12)
        self.dropout = nn.Dropout(0.0)
        self.layers = nn.ModuleList(TransformerLayer(shape) for _ in range(shape.layers))

    def forward(
        self, ids: Tensor, mask: Tensor | None = None, gate: Tensor | None = None
    ) -> Tensor:
        positions = self.positions(torch.arange(ids.shape[1], device=ids.device))
        states = self.dropout(self.norm(gated(self.words(ids), gate) + positions))
        for layer in self.layers:
            states = layer(states, mask)
        return states
