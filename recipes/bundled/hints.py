"""Keeps a student's grasp of more than emotion, which later fine-tuning draws on."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from emolens.training.encoders.hub import load_hub_encoder
from emolens.training.examples import padded
from emolens.training.tasks import Classification
from recipes.bundled.settings import HintSettings


class Reference(nn.Module):
    """The first layers of a BERT that has the student's vocabulary, less the emoji."""

    def __init__(self, settings: HintSettings) -> None:
        super().__init__()
        self.encoder, featuriser = load_hub_encoder(settings.encoder)
        del self.encoder.model.encoder.layer[settings.layers :]
        self.vocabulary = featuriser.tokenizer.get_vocab_size()
        self.unknown = featuriser.tokenizer.token_to_id("[UNK]")
        self.eval().bfloat16()

    @torch.no_grad()
    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(ids.where(ids < self.vocabulary, self.unknown), mask).float()
        # A few of BERT's features are far larger than the rest, and would be all that is learned.
        return (states - states.mean((0, 1))) / states.std((0, 1))


@dataclass(frozen=True)
class HintedClassification(Classification):
    """The network's `hint` layer must also give each token's state in the `reference`."""

    reference: Reference = field(kw_only=True)
    weight: float = field(kw_only=True)

    def loss(self, network: nn.Module, batch: np.ndarray, device: torch.device) -> Tensor:
        examples, states = self.training, []
        inputs = padded(examples.features, examples.rows[batch], device)
        with network.encoder.register_forward_hook(lambda *call: states.append(call[-1])):
            logits = network(**inputs)["logits"]
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            wanted, given = self.reference.to(device)(**inputs), network.hint(states[0])
        distances = (1 - torch.cosine_similarity(given.float(), wanted, dim=2)) * inputs["mask"]
        own = self._loss(logits / self.temperature, examples.targets[examples.owners[batch]])
        return own + self.weight * distances.sum() / inputs["mask"].sum()
