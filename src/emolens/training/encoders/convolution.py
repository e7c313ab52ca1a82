"""The fast model's encoder: residual blocks of depthwise convolution and a gated linear unit."""

from typing import Literal

from torch import Tensor, nn
from torch.nn import functional

from emolens.runtime.manifest import Record
from emolens.training.encoders.base import Encoder, gated
from emolens.training.layers import zero_padding


class ConvolutionShape(Record):
    kind: Literal["convolution"] = "convolution"
    vocabulary: int
    width: int
    layers: int
    kernel: int = 5

    def build(self) -> "ConvolutionEncoder":
        return ConvolutionEncoder(self)


class ConvolutionBlock(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        # As a picture one row high: only 2-D convolutions have quick depthwise kernels.
        self.neighbours = nn.Conv2d(
            width, width, (1, kernel), padding=(0, kernel // 2), groups=width
        )
        self.expand = nn.Linear(width, 2 * width)
        self.dropout = nn.Dropout(0.0)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        picture = zero_padding(self.norm(states), mask).unsqueeze(1).permute(0, 3, 1, 2)
        mixed = self.neighbours(picture).permute(0, 2, 3, 1).flatten(1, 2)
        return states + self.dropout(functional.glu(self.expand(mixed)))


class ConvolutionEncoder(Encoder):
    learning_rate = 2e-3
    max_tokens = 512

    def __init__(self, shape: ConvolutionShape) -> None:
        super().__init__()
        self.shape, self.width = shape, shape.width
        self.words = nn.Embedding(shape.vocabulary, shape.width)
        self.dropout = nn.Dropout(0.0)
        self.layers = nn.ModuleList(
            ConvolutionBlock(shape.width, shape.kernel) for _ in range(shape.layers)
        )

    def forward(
        self, ids: Tensor, mask: Tensor | None = None, gate: Tensor | None = None
    ) -> Tensor:
        states = self.dropout(gated(self.words(ids), gate))
        for layer in self.layers:
            states = layer(states, mask)
        return states
