"""What the loop optimises: batches, a loss and a validation score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from sklearn.metrics import average_precision_score, f1_score
from torch import Tensor, nn
from torch.nn import functional

from emolens.runtime.features import Rows
from emolens.runtime.manifest import LabelSet
from emolens.training.examples import Examples, padded, run_network


class Task(Protocol):
    def batches(self, size: int, random: np.random.Generator) -> list[Rows]:
        """One epoch's batches, about as many every time."""

    def loss(self, network: nn.Module, batch: Rows, device: torch.device) -> Tensor: ...

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Figures for the history; the epoch with the highest `validation_score` is kept."""


@dataclass(frozen=True)
class Classification:
    """Cross-entropy against labels or a teacher's probabilities. A NaN target is left out.

    Attributes:
        label_sets: Whose outputs stand side by side in the logits and targets.
        label_weights: How much each label's positive examples count.
        temperature: Softens logits, to match targets that were softened likewise.
    """

    training: Examples
    validation: Examples | None
    label_sets: Sequence[LabelSet]
    label_weights: np.ndarray | None = None
    temperature: float = 1.0

    def batches(self, size: int, random: np.random.Generator) -> list[Rows]:
        return self.training.shuffled_batches(size, random)

    def loss(self, network: nn.Module, batch: Rows, device: torch.device) -> Tensor:
        examples = self.training
        logits = network(**padded(examples.features, examples.rows[batch], device))["logits"]
        return self._loss(logits / self.temperature, examples.targets[examples.owners[batch]])

    def validate(self, network: nn.Module) -> dict[str, float]:
        if self.validation is None:
            return {}
        logits = run_network(network, self.validation.features, self.validation.rows)
        targets = self.validation.targets[self.validation.owners]
        first = self.label_sets[0]
        return {
            "validation_loss": self._loss(torch.from_numpy(logits), targets).item(),
            **validation_scores(logits[:, first.columns], targets[:, first.columns], first),
        }

    def _loss(self, logits: Tensor, probabilities: np.ndarray) -> Tensor:
        def tensor(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values.astype(np.float32)).to(logits.device, non_blocking=True)

        targets = tensor(probabilities)
        weights = None if self.label_weights is None else tensor(self.label_weights)
        total = logits.new_zeros(())
        for label_set in self.label_sets:
            columns = slice(label_set.columns[0], label_set.columns[-1] + 1)
            given, wanted = logits[:, columns], targets[:, columns]
            weight = None if weights is None else weights[columns]
            if label_set.multi_label:
                total = total + functional.binary_cross_entropy_with_logits(
                    given, wanted.nan_to_num(), ~wanted.isnan(), pos_weight=weight, reduction="sum"
                )
            else:
                total = total + functional.cross_entropy(given, wanted, weight, reduction="sum")
        return total / len(logits)


def validation_scores(
    logits: np.ndarray, targets: np.ndarray, label_set: LabelSet
) -> dict[str, float]:
    """Mean average precision if multi-label; else the mean of accuracy and macro-F1."""
    if label_set.multi_label:
        truth = targets >= 0.5
        precisions = [
            average_precision_score(truth[:, label], logits[:, label])
            for label in np.flatnonzero(truth.any(axis=0))
        ]
        return {"validation_score": float(np.mean(precisions or [0.0]))}
    wanted, given = targets.argmax(axis=1), logits.argmax(axis=1)
    accuracy = float((wanted == given).mean())
    macro_f1 = float(f1_score(wanted, given, labels=np.unique(wanted), average="macro"))
    return {"validation_accuracy": accuracy, "validation_score": (accuracy + macro_f1) / 2}
