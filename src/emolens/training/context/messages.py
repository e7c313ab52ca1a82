"""Message passing over a table of neighbours, whose memory grows with the edges."""

from typing import Literal

import torch
from torch import Tensor, nn

Aggregation = Literal["sum", "mean", "max", "weighted", "by_link"]

_FADING = 0.7  # how much a post counts, against the one a step nearer


class MessageLayer(nn.Module):
    """h ← ReLU(W·[h, AGG(neighbours' h)]), where a post with no neighbour gets zeros.

    "weighted" learns a softmax over the neighbours from their states and links. "by_link" gives
    each link its own message, in which nearer posts count more, so that a speaker's own turns can
    weigh differently from the others'.

    Args:
        slots: How many each link has.
    """

    def __init__(
        self, width: int, slots: list[int], aggregation: Aggregation, dropout: float
    ) -> None:
        super().__init__()
        self.aggregation = aggregation
        self.own = nn.Linear(width, width)
        self.others = nn.Linear(
            width * (len(slots) if aggregation == "by_link" else 1), width, False
        )
        self.dropout = nn.Dropout(dropout)
        if aggregation == "weighted":
            self.relevance = nn.Linear(width, 1, bias=False)
            self.link_bias = nn.Parameter(torch.zeros(sum(slots)))
        if aggregation == "by_link":
            fading = [_FADING ** torch.arange(count) for count in slots]
            shares = torch.block_diag(*(weights / weights.sum() for weights in fading))
            self.shares = nn.Buffer(shares)

    def forward(self, states: Tensor, neighbours: Tensor | None) -> Tensor:
        """`states` [posts, width] and `neighbours` [posts, slots], with -1 in an empty slot."""
        combined = self.own(states)
        if neighbours is not None:
            combined = combined + self.others(self.aggregate(states, neighbours))
        return self.dropout(combined.relu())

    def aggregate(self, states: Tensor, neighbours: Tensor) -> Tensor:
        # An empty slot looks up a row of zeros, so the messages need no mask.
        near = torch.cat([torch.zeros_like(states[:1]), states])[neighbours + 1]
        real = neighbours >= 0
        if self.aggregation == "by_link":
            return (self.shares @ near).flatten(1)
        if self.aggregation == "sum":
            return near.sum(1)
        if self.aggregation == "mean":
            return near.sum(1) / real.to(near.dtype).sum(1, keepdim=True).clamp(min=1)
        counted = real | (real.to(near.dtype).sum(1, keepdim=True) == 0)
        if self.aggregation == "max":
            return near.masked_fill(~counted[..., None], -torch.inf).amax(1)
        scores = self.relevance(near)[..., 0] + self.link_bias
        weights = scores.masked_fill(~counted, -torch.inf).softmax(1)
        return (weights[..., None] * near).sum(1)


class MessagePassing(nn.Module):
    """Posts' vectors in, logits out. Exported, it gives what the neighbours change."""

    def __init__(self, layers: list[MessageLayer], width: int, labels: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.output = nn.Linear(width, labels)

    def logits(self, states: Tensor, neighbours: Tensor | None = None) -> Tensor:
        for layer in self.layers:
            states = layer(states, neighbours)
        return self.output(states)

    def forward(self, vectors: Tensor, neighbours: Tensor) -> dict[str, Tensor]:
        return {"shift": self.logits(vectors, neighbours) - self.logits(vectors)}
