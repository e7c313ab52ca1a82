"""Layers that read along a text, and never its padding. `layers` describes the `mask`."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from emolens.training.layers import zero_padding

Cell = Literal["lstm", "gru"]


class Recurrent(nn.Module):
    """[batch, length, inputs] -> [batch, length, width]; forward states, then backward ones."""

    def __init__(self, cell: Cell, inputs: int, units: int, *, bidirectional: bool = True) -> None:
        super().__init__()
        kind = nn.LSTM if cell == "lstm" else nn.GRU
        self.cells = kind(inputs, units, batch_first=True, bidirectional=bidirectional)
        self.width = units * (1 + bidirectional)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        # Rounding errors build up from step to step, so these layers keep full precision.
        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            if mask is None:
                return self.cells(states)[0]
            lengths = mask.sum(1).cpu()
            packed = pack_padded_sequence(states, lengths, batch_first=True, enforce_sorted=False)
            read, _ = self.cells(packed)
            return pad_packed_sequence(read, batch_first=True, total_length=mask.shape[1])[0]


class Convolution(nn.Module):
    """A convolution with "same" padding, then ReLU: [batch, length, inputs] -> [..., width].

    It is a linear layer over each token's neighbours, which export can run in integers.
    """

    def __init__(self, inputs: int, filters: int, kernel: int) -> None:
        super().__init__()
        self.filters = nn.Linear(kernel * inputs, filters)
        self.kernel, self.width = kernel, filters

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        reach = self.kernel - 1
        states = functional.pad(zero_padding(states, mask), (0, 0, reach // 2, reach - reach // 2))
        neighbours = [states[:, shift : shift - reach or None] for shift in range(self.kernel)]
        return self.filters(torch.cat(neighbours, 2)).relu()
