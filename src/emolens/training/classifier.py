"""An encoder with a pooling head: the network of the bundled models and of default training."""

from typing import Any, Self

import torch
from pydantic import TypeAdapter
from torch import Tensor, nn

from emolens.errors import ModelError
from emolens.files import public_name
from emolens.runtime.manifest import GRAPH_FILE, Component
from emolens.runtime.model import Model
from emolens.training.encoders.base import Encoder
from emolens.training.encoders.convolution import ConvolutionEncoder, ConvolutionShape
from emolens.training.encoders.transformer import TransformerEncoder, TransformerShape
from emolens.training.export.weights import read_weights
from emolens.training.layers import max_pool, mean_pool


class Classifier(nn.Module):
    """Mean pooling, or with `hidden` units, mean and max pooling and one more layer."""

    def __init__(self, encoder: Encoder, outputs: int, *, hidden: int = 0) -> None:
        super().__init__()
        self.encoder = encoder
        self.hidden = nn.Linear(2 * encoder.width, hidden) if hidden else None
        self.dropout = nn.Dropout(0.0)
        self.output = nn.Linear(hidden or encoder.width, outputs)
        self.word_pairs: nn.Module | None = None  # may be added once the rest is trained

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        logits = self.output(self.dropout(self.vector(ids, mask)))
        return {"logits": logits + self.word_pairs(ids, mask) if self.word_pairs else logits}

    def vector(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """One vector a text, [batch, output.in_features]."""
        states = self.encoder(ids, mask)
        if self.hidden is None:
            return mean_pool(states, mask)
        return self.hidden(torch.cat([mean_pool(states, mask), max_pool(states, mask)], 1)).relu()

    def set_dropout(self, rate: float) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    def describe(self, source: str) -> Component:
        """The manifest's entry, from which `from_model` rebuilds a network begun from `source`."""
        settings: dict[str, Any] = {
            "source": public_name(source),
            "outputs": self.output.out_features,
            "hidden": self.hidden.out_features if self.hidden else 0,
        }
        if isinstance(self.encoder, TransformerEncoder | ConvolutionEncoder):
            settings["encoder"] = self.encoder.shape.model_dump()
        return Component(name="encoder", settings=settings)

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """Load the weights in a model's graph back into PyTorch."""
        architecture = model.manifest.architecture
        settings = architecture.settings
        if architecture.name != "encoder" or "encoder" not in settings:
            raise ModelError(
                f"Training can start from 'default', 'fast' or a model trained from one of them, "
                f"but {model.source} is none of these. Give its Hugging Face encoder instead."
            )
        shapes: TypeAdapter[Any] = TypeAdapter(TransformerShape | ConvolutionShape)
        encoder = shapes.validate_python(settings["encoder"]).build()
        network = cls(encoder, settings["outputs"], hidden=settings["hidden"])
        weights = read_weights(model.folder / GRAPH_FILE)
        network.load_state_dict(
            {name: torch.tensor(weights[name]) for name in network.state_dict()}
        )
        return network
