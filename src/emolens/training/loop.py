"""The one training loop: CPU, CUDA with mixed precision, or several processes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import Tensor, nn

from emolens.errors import ModelError
from emolens.files import written_aside
from emolens.training.examples import any_length_attention
from emolens.training.schedule import Schedule
from emolens.training.tasks import Task

History = list[dict[str, float]]
# Told the share of the work that is done, and what is going on.
Progress = Callable[[float, str], None]

_CHECKPOINT_SECONDS = 120


class Diverged(ModelError):
    """The loss is no longer finite."""


@dataclass
class _State:
    """All that a resumed run needs besides weights, optimisers and the random generator."""

    epoch: int = 0
    step: int = 0
    seconds: float = 0.0
    loss_sum: float = 0.0
    history: History = field(default_factory=list)
    best_epoch: int = 0
    best_weights: dict[str, Tensor] | None = None
    finished: bool = False


def new_accelerator() -> Accelerator:
    """On CUDA if there is any, and in as many processes as were launched."""
    cuda = torch.cuda.is_available()
    half = "bf16" if cuda and torch.cuda.is_bf16_supported() else "fp16"
    # Hugging Face encoders carry layers that no loss reaches, such as BERT's pooler.
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    return Accelerator(
        cpu=not cuda, mixed_precision=half if cuda else "no", kwargs_handlers=[unused]
    )


def fit(
    network: nn.Module,
    task: Task,
    schedule: Schedule,
    *,
    seed: int = 0,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> History:
    """Train `network` in place, leave it at its best epoch, and return each epoch's figures.

    If the file `checkpoint` exists, training goes on from it to the same result.
    """
    with any_length_attention():
        return _Run(network, task, schedule, seed, checkpoint, progress).finish()


class _Run:
    def __init__(
        self,
        network: nn.Module,
        task: Task,
        schedule: Schedule,
        seed: int,
        checkpoint: Path | None,
        progress: Progress | None,
    ) -> None:
        self.network, self.task, self.schedule = network, task, schedule
        self.seed, self.checkpoint, self.progress = seed, checkpoint, progress
        self.accelerator = accelerator = new_accelerator()
        torch.manual_seed(seed + accelerator.process_index)
        network.to(accelerator.device)
        sparse = accelerator.device.type == "cpu" and accelerator.num_processes == 1
        optimisers = _optimisers(network, schedule, sparse_embeddings=sparse)
        self.prepared, *self.optimisers = accelerator.prepare(network, *optimisers)
        self.state = _State()
        if checkpoint and checkpoint.exists():
            self._restore(checkpoint)
        self.started = time.monotonic() - self.state.seconds
        self.saved = time.monotonic()

    def finish(self) -> History:
        while not self.state.finished:
            out_of_time = self._train_epoch()
            self._end_epoch(out_of_time)
            self._save()
        self.accelerator.unwrap_model(self.prepared, keep_fp32_wrapper=False)
        # Else Accelerate would skip this network in a later stage, and leave it in full precision.
        vars(self.network).pop("_is_accelerate_prepared", None)
        self.network.zero_grad()
        if self.state.best_weights:
            self.network.load_state_dict(self.state.best_weights)
        self.network.eval()
        return self.state.history

    def _train_epoch(self) -> bool:
        state, schedule, accelerator = self.state, self.schedule, self.accelerator
        random = np.random.default_rng([self.seed, state.epoch])
        batches = self.task.batches(schedule.batch_size, random)
        # Every process must take the same number of steps.
        steps = -(-len(batches) // accelerator.num_processes)
        self.prepared.train()
        loss_sum = torch.tensor(state.loss_sum, device=accelerator.device)
        time_used = 0.0
        while state.step < steps and time_used < 1:
            done = max((state.epoch + (state.step + 0.5) / steps) / schedule.epochs, time_used)
            index = state.step * accelerator.num_processes + accelerator.process_index
            loss_sum += self._step(batches[index % len(batches)], schedule.rate_factor(done))
            state.step += 1
            time_used = self._time_used()
            if self.progress:
                self.progress(done, f"Epoch {state.epoch + 1} of {schedule.epochs}")
            if time.monotonic() - self.saved > _CHECKPOINT_SECONDS:
                state.loss_sum = loss_sum.item()
                self._save()
        state.loss_sum = loss_sum.item()
        return time_used >= 1

    def _step(self, batch: np.ndarray, rate_factor: float) -> Tensor:
        loss = self.task.loss(self.prepared, batch, self.accelerator.device)
        self.accelerator.backward(loss)
        groups = self.optimisers[0].param_groups
        self.accelerator.clip_grad_norm_([p for group in groups for p in group["params"]], 1.0)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["full_rate"] * rate_factor
            optimiser.step()
            optimiser.zero_grad()
        return loss.detach()

    def _time_used(self) -> float:
        if self.schedule.max_minutes is None:
            return 0.0
        used = (time.monotonic() - self.started) / 60 / self.schedule.max_minutes
        if self.accelerator.num_processes == 1:
            return used
        shared = torch.tensor(used, device=self.accelerator.device)
        return self.accelerator.reduce(shared, "mean").item()

    def _end_epoch(self, out_of_time: bool) -> None:
        state = self.state
        if not np.isfinite(state.loss_sum):
            raise Diverged("Training diverged: the loss is not finite. Lower the learning rate.")
        state.epoch += 1
        figures = {
            "epoch": state.epoch,
            "steps": state.step,
            "training_loss": state.loss_sum / state.step,
        }
        state.history.append(figures | self.task.validate(self.network))
        state.step, state.loss_sum = 0, 0.0
        if "validation_score" not in state.history[-1]:
            state.best_epoch = state.epoch
        elif state.history[-1] is max(state.history, key=_merit):
            state.best_epoch = state.epoch
            weights = self.network.state_dict()
            state.best_weights = {
                name: value.to("cpu", copy=True) for name, value in weights.items()
            }
        stalled = state.epoch - state.best_epoch >= self.schedule.patience
        state.finished = out_of_time or stalled or state.epoch == self.schedule.epochs

    def _save(self) -> None:
        self.state.seconds = time.monotonic() - self.started
        if self.checkpoint and self.accelerator.is_main_process:
            contents = {
                "state": vars(self.state),
                "weights": self.network.state_dict(),
                "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
                "random": torch.get_rng_state(),
            }
            # Through a Python file, a full disk is an OSError.
            with written_aside(self.checkpoint) as draft, draft.open("wb") as file:
                torch.save(contents, file)
        self.saved = time.monotonic()

    def _restore(self, checkpoint: Path) -> None:
        contents = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self.state = _State(**contents["state"])
        self.network.load_state_dict(contents["weights"])
        for optimiser, saved in zip(self.optimisers, contents["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        torch.set_rng_state(contents["random"])


def _merit(epoch: dict[str, float]) -> tuple[float, float]:
    """On few validation rows scores often tie; then a clearly lower loss decides."""
    return epoch["validation_score"], -round(epoch.get("validation_loss", 0.0), 2)


def _optimisers(
    network: nn.Module, schedule: Schedule, *, sparse_embeddings: bool
) -> list[torch.optim.Optimizer]:
    """AdamW first; then, if asked, a lazy Adam that touches only the words in each batch."""
    tables = set()
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            module.sparse = sparse_embeddings and module.num_embeddings > 2048
            if module.sparse:
                tables.add(module.weight)
    groups: dict[tuple[bool, float, float], list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            own_rate = None if name.startswith("encoder.") else schedule.head_learning_rate
            decay = schedule.weight_decay if parameter.dim() > 1 else 0.0
            key = (parameter in tables, own_rate or schedule.learning_rate, decay)
            groups.setdefault(key, []).append(parameter)

    def of_kind(lazy: bool) -> list[dict[str, Any]]:
        return [
            {"params": parameters, "full_rate": rate, "weight_decay": decay}
            for (is_table, rate, decay), parameters in groups.items()
            if is_table == lazy
        ]

    dense = torch.optim.AdamW(of_kind(lazy=False), fused=True)
    return [dense, torch.optim.SparseAdam(lazy)] if (lazy := of_kind(lazy=True)) else [dense]
