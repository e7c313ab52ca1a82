"""Training on runs of consecutive posts, each with the neighbours that reach it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from emolens.conversations.context import ContextSettings
from emolens.conversations.crf import places_in
from emolens.conversations.neighbours import PostGraph
from emolens.conversations.threads import Conversations, build_conversations
from emolens.runtime.features import Rows
from emolens.runtime.manifest import LabelSet
from emolens.runtime.windowing import Windows, split_windows
from emolens.tables.labelled import Labelled
from emolens.training.context.crf import negative_log_likelihood
from emolens.training.context.network import ThreadNetwork
from emolens.training.examples import device_of, padded
from emolens.training.export.folder import Exportable
from emolens.training.tasks import validation_scores

_MOST_WINDOWS = 4  # of one post, so that a very long one cannot fill the memory
# A thread mixes short and long posts. A CPU pays for padding, and a GPU for each call.
_WINDOWS_A_GROUP = {"cpu": 12, "cuda": 1024}
_SCORED_TOGETHER = 256


def conversations_of(rows: Labelled) -> Conversations:
    return build_conversations(rows.texts, rows.context, day_first=rows.day_first)


@dataclass(frozen=True)
class Threads:
    """Labelled posts as a graph, by their numbers in it.

    Attributes:
        targets: [posts, labels].
        in_turn: The posts, thread after thread. The graph's chains may be parts of threads.
        places: The position of each of `in_turn` in its thread.
    """

    graph: PostGraph
    windows: Windows
    targets: np.ndarray
    in_turn: Rows
    places: Rows
    hops: int

    @classmethod
    def of(cls, rows: Labelled, model: Exportable, settings: ContextSettings) -> Self:
        posts, judged = conversations_of(rows), np.ones(len(rows), bool)
        graph = PostGraph.of(posts, judged, settings.links, settings.chains)
        texts = [rows.texts[row] for row in graph.rows]
        windows = split_windows(texts, model.featuriser, model.window)
        in_turn, places = graph.rows.argsort()[posts.order], posts.place[posts.order]
        return cls(graph, windows, rows.targets[graph.rows], in_turn, places, settings.hops)

    @cached_property
    def first_windows(self) -> Rows:
        return self.windows.starts

    def run(self, network: nn.Module, posts: Rows, device: torch.device) -> dict[str, Tensor]:
        """The network's outputs for `posts`."""
        members, neighbours, places = self.graph.around(posts, self.hops)
        features, counts = (
            self.windows.features,
            self.windows.counts[members].clip(1, _MOST_WINDOWS),
        )
        owners = np.repeat(np.arange(len(members)), counts)
        rows = self.windows.rows[self.first_windows[members][owners] + places_in(counts)]
        order = np.argsort(features.lengths[rows], kind="stable")
        rows, owners = rows[order], owners[order]
        shares = (owners == np.arange(len(members))[:, None]) * features.lengths[rows]
        groups = np.array_split(rows, -(-len(rows) // _WINDOWS_A_GROUP[device.type]))
        outputs = network(
            [padded(features, group, device) for group in groups],
            _tensor(shares / shares.sum(axis=1, keepdims=True), device),
            _tensor(neighbours, device),
        )
        wanted = _tensor(places, device)
        return {name: values[wanted].float() for name, values in outputs.items()}


class ThreadTask:
    """A batch is the numbers of some runs: pieces of threads, of at most `run_length` posts.

    Most of a post's neighbours are then in its batch, and are encoded only once.

    Args:
        alone_weight: How much the loss of reading each post alone counts as well.
        label_weights: How much each label counts.
        repeats: How often each training row should be shown. A run takes its posts' mean.
    """

    def __init__(
        self,
        network: ThreadNetwork,
        settings: ContextSettings,
        training: Threads,
        validation: Threads,
        label_set: LabelSet,
        *,
        run_length: int,
        alone_weight: float,
        label_weights: np.ndarray | None,
        repeats: Rows,
    ) -> None:
        self.network, self.settings, self.label_set = network, settings, label_set
        self.training, self.validation = training, validation
        self.alone_weight, self.label_weights = alone_weight, label_weights
        self.starts = np.flatnonzero(training.places % run_length == 0)
        self.sizes = np.diff(self.starts, append=len(training.targets))
        graph = training.graph
        self.chain = np.repeat(np.arange(len(graph.lengths)), graph.lengths)
        repeats = repeats[graph.rows[training.in_turn]]
        self.repeats = np.add.reduceat(repeats, self.starts) / self.sizes

    def batches(self, size: int, random: np.random.Generator) -> list[Rows]:
        times = (self.repeats + random.random(len(self.sizes))).astype(np.intp)
        runs = np.repeat(np.arange(len(times)), times)
        runs = random.permutation(runs)
        batch = (self.sizes[runs].cumsum() - self.sizes[runs] // 2) // size
        return np.split(runs, np.flatnonzero(np.diff(batch)) + 1)

    def loss(self, network: nn.Module, batch: Rows, device: torch.device) -> Tensor:
        posts, sizes = self._chains(batch)
        outputs, targets = self.training.run(network, posts, device), self.training.targets[posts]
        if self.network.transitions is None:
            loss = self._cross_entropy(outputs["emissions"], targets)
        else:
            loss = self._chain_loss(outputs["emissions"], targets.argmax(axis=1), sizes)
        if not self.alone_weight:
            return loss
        alone = self._cross_entropy(outputs["alone"], targets)
        return (loss + self.alone_weight * alone) / (1 + self.alone_weight)

    @torch.no_grad()
    def validate(self, network: nn.Module) -> dict[str, float]:
        network.eval()
        threads, device = self.validation, device_of(network)
        posts = np.arange(len(threads.targets))
        parts = np.split(posts, range(_SCORED_TOGETHER, len(posts), _SCORED_TOGETHER))
        emissions = torch.cat([threads.run(network, part, device)["emissions"] for part in parts])
        settings = with_transitions(self.settings, self.network)
        logits = settings.decode(emissions.cpu().numpy(), threads.graph)
        loss = self._cross_entropy(torch.from_numpy(logits).float(), threads.targets).item()
        return {"validation_loss": loss} | validation_scores(
            logits, threads.targets, self.label_set
        )

    def _chains(self, batch: Rows) -> tuple[Rows, Rows]:
        """The posts of the runs in `batch`, chain after chain, and each chain's length."""
        sizes = self.sizes[batch]
        posts = self.training.in_turn[np.repeat(self.starts[batch], sizes) + places_in(sizes)]
        chain = np.repeat(np.arange(len(batch)), sizes) * len(self.chain) + self.chain[posts]
        return posts[np.argsort(chain, kind="stable")], np.unique(chain, return_counts=True)[1]

    def _chain_loss(self, emissions: Tensor, labels: Rows, sizes: Rows) -> Tensor:
        device, transitions = emissions.device, self.network.transitions
        assert transitions is not None
        starts, steps = sizes.cumsum() - sizes, np.arange(sizes.max())
        mask = steps < sizes[:, None]
        grid = (starts[:, None] + steps) * mask
        losses = negative_log_likelihood(
            emissions[_tensor(grid, device)],
            _tensor(labels[grid], device),
            _tensor(mask, device),
            transitions,
        )
        if self.label_weights is not None:
            weights = np.add.reduceat(self.label_weights[labels], starts) / sizes
            losses = losses * _tensor(weights, device)
        return losses.sum() / len(labels)

    def _cross_entropy(self, logits: Tensor, targets: np.ndarray) -> Tensor:
        wanted = _tensor(targets.astype(float), logits.device)
        weight = None if self.label_weights is None else _tensor(self.label_weights, logits.device)
        if self.label_set.multi_label:
            total = functional.binary_cross_entropy_with_logits(
                logits, wanted, pos_weight=weight, reduction="sum"
            )
            return total / len(logits)
        return functional.cross_entropy(logits, wanted, weight)


def with_transitions(settings: ContextSettings, network: ThreadNetwork) -> ContextSettings:
    learned = None if network.transitions is None else network.transitions.tolist()
    return settings.model_copy(update={"transitions": learned})


def _tensor(values: np.ndarray, device: torch.device) -> Tensor:
    narrow = values.astype(np.float32) if values.dtype.kind == "f" else values
    return torch.from_numpy(narrow).to(device, non_blocking=True)
