"""Featurised texts with targets, served to a network in padded batches."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from emolens.runtime.features import Features, Rows
from emolens.runtime.featurisers import Featuriser
from emolens.runtime.windowing import split_windows

# Batches are sorted by length within groups of this many: little padding, yet still shuffled.
_BATCHES_SORTED_TOGETHER = 50
_SCORING_TOKENS = {"cpu": 2048, "cuda": 65_536}


@dataclass(frozen=True)
class Examples:
    """Example i is text `rows[i]` of `features`, with the probabilities `targets[owners[i]]`."""

    features: Features
    rows: Rows
    owners: Rows
    targets: np.ndarray

    @classmethod
    def of(
        cls, texts: Sequence[str], targets: np.ndarray, featuriser: Featuriser, window: int
    ) -> Self:
        """A text longer than `window` gives one example a window, each with the text's target."""
        windows = split_windows(texts, featuriser, window)
        owners = np.repeat(np.arange(len(texts)), windows.counts)
        return cls(windows.features, windows.rows, owners, targets)

    def __len__(self) -> int:
        return len(self.rows)

    def repeated(self, times: Rows) -> Self:
        """With text i `times[i]` times over."""
        times = times[self.owners]
        return replace(self, rows=self.rows.repeat(times), owners=self.owners.repeat(times))

    def shuffled_batches(self, size: int, random: np.random.Generator) -> list[Rows]:
        order = random.permutation(len(self))
        group = np.arange(len(self)) // (size * _BATCHES_SORTED_TOGETHER)
        order = order[np.lexsort((self.features.lengths[self.rows[order]], group))]
        return [
            order[start : start + size] for start in random.permutation(range(0, len(self), size))
        ]


def padded(features: Features, rows: Rows, device: torch.device) -> dict[str, Tensor]:
    """A network's inputs for `rows`, with the `mask` of real tokens."""
    lengths = features.lengths[rows]
    mask = np.arange(lengths.max()) < lengths[:, None]
    inputs = {name: values * mask for name, values in features.stack(rows, mask.shape[1]).items()}
    return {
        name: torch.from_numpy(values).to(device, non_blocking=True)
        for name, values in {**inputs, "mask": mask}.items()
    }


def any_length_attention() -> AbstractContextManager[None]:
    """Leave out cuDNN's attention, which builds a new plan for every batch length."""
    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )


def device_of(network: nn.Module) -> torch.device:
    return next(iter(network.state_dict().values())).device


@torch.no_grad()
def run_network(
    network: nn.Module, features: Features, rows: Rows, output: str = "logits"
) -> np.ndarray:
    """A per-text `output` for `rows` (one or more), from length-sorted batches, without dropout."""
    network.eval()
    device = device_of(network)
    order = np.argsort(-features.lengths[rows], kind="stable")
    parts, start = [], 0
    while start < len(order):
        end = start + max(1, _SCORING_TOKENS[device.type] // features.lengths[rows[order[start]]])
        with torch.autocast(device.type, enabled=device.type == "cuda"), any_length_attention():
            outputs = network(**padded(features, rows[order[start:end]], device))
        parts.append(outputs[output].float())
        start = end
    return torch.cat(parts).cpu().numpy()[order.argsort()]
