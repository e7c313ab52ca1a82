"""An encoder learned from nothing: word embeddings under a recurrent layer."""

from torch import Tensor, nn

from emolens.training.encoders.base import Encoder, gated
from emolens.training.schedule import Schedule
from emolens.training.sequence_layers import Cell, Convolution, Recurrent


class RecurrentEncoder(Encoder):
    """For the ids of a `WordFeaturiser`, whose `size` is the `vocabulary`."""

    learning_rate = 3e-3
    max_tokens = 64

    def __init__(
        self,
        vocabulary: int,
        cell: Cell = "lstm",
        *,
        embedding: int = 128,
        units: int = 128,
        bidirectional: bool = False,
        convolution: bool = False,
        dropout: float = 0.3,
    ) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, embedding)
        # A rare word gets few updates, which PyTorch's unit variance would drown.
        nn.init.normal_(self.words.weight, std=0.1)
        self.dropout = nn.Dropout(dropout)
        self.convolution = Convolution(embedding, embedding, 3) if convolution else None
        self.recurrent = Recurrent(cell, embedding, units, bidirectional=bidirectional)
        self.width = self.recurrent.width

    def forward(
        self, ids: Tensor, mask: Tensor | None = None, gate: Tensor | None = None
    ) -> Tensor:
        states = self.dropout(gated(self.words(ids), gate))
        if self.convolution:
            states = self.convolution(states, mask)
        return self.recurrent(states, mask)


def schedule_from_scratch(rows: int, learning_rate: float) -> Schedule:
    """For networks with nothing pretrained: about 1,500 steps, or two passes if that is more."""
    batch_size = 16 if rows < 4000 else 64
    epochs = min(30, max(2, round(1500 * batch_size / rows)))
    return Schedule(
        epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, patience=epochs
    )
