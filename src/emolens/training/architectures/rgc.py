"""Emotion-RGC Net: an encoder, message passing between posts, and a CRF along each chain."""

from pathlib import Path
from typing import ClassVar, Literal, cast

import numpy as np
from pydantic import Field
from torch import nn

from emolens.conversations.context import ContextSettings, Decoding, read_in_context
from emolens.conversations.neighbours import LINKS, Chains, links_in
from emolens.files import public_name
from emolens.runtime.featurisers import Featuriser
from emolens.runtime.featurisers.words import WordFeaturiser
from emolens.runtime.manifest import CONTEXT_FILE, Component, LabelSet, Manifest
from emolens.runtime.model import Model
from emolens.tables.labelled import Labelled
from emolens.training.architectures.base import Architecture, Job
from emolens.training.calibration import calibrated
from emolens.training.classifier import Classifier
from emolens.training.context.export import export_messages
from emolens.training.context.messages import Aggregation, MessageLayer, MessagePassing
from emolens.training.context.network import LonePosts, ThreadNetwork
from emolens.training.context.task import Threads, ThreadTask, conversations_of, with_transitions
from emolens.training.encoders.recurrent import RecurrentEncoder, schedule_from_scratch
from emolens.training.export.folder import Exportable
from emolens.training.loop import History
from emolens.training.schedule import Schedule, schedule_for
from emolens.training.starting import encoder_for, pretrained, window_for


class EmotionRgc(Architecture):
    """The defaults suit a live conversation; docs/conversations.md gives the paper's settings.

    Attributes:
        encoder: As for the default architecture, or "lstm" for an untrained one over words.
        pooling: A post's vector is pooled as its encoder's classifier does, or its first token's.
        nodes: What posts pass to each other: their labels' scores, or their vectors.
        history: Link a post to several recent turns, the thread's and its speaker's, not just one.
        layers: Rounds of message passing; 0 for no graph.
        keep_head: Add the graph's logits to those of the encoder's own classifier.
        crf: Whether labels along a chain depend on each other. Multi-label data gets no CRF.
        chains: What the CRF runs along: a thread, or one speaker's turns within a thread (if
            the data has authors).
        whole_thread: Let later posts count too, which rules out following a live conversation.
        decoding: Labels and scores come from marginal probabilities, or from the best paths.
        alone_weight: How much training also counts the loss of reading each post alone.
        run_length: The most consecutive posts of a thread that are trained on together.
    """

    reads_context: ClassVar[bool] = True

    encoder: str | None = None
    pooling: Literal["pooled", "first_token"] = "pooled"
    nodes: Literal["scores", "vectors"] = "scores"
    history: bool = True
    layers: int = Field(1, ge=0, le=4)
    width: int = Field(32, gt=0)
    aggregation: Aggregation = "by_link"
    keep_head: bool = True
    crf: bool = True
    chains: Chains = "speaker"
    whole_thread: bool = False
    decoding: Decoding = "marginals"
    alone_weight: float = Field(0.0, ge=0)
    run_length: int = Field(16, gt=1)
    dropout: float = Field(0.1, ge=0, lt=1)

    def build(self, training: Labelled) -> Exportable:
        source = self.encoder or encoder_for(training.texts)
        text, featuriser = _reader(source, training)
        if self.pooling == "first_token":
            text = Classifier(text.encoder, len(training.labels))
        text.set_dropout(self.dropout)
        network = ThreadNetwork(
            text,
            *self._graph(text, self._context(training)),
            crf=self.crf and not training.multi_label,
            keep_head=self.keep_head,
            first_token=self.pooling == "first_token",
            from_scores=self.nodes == "scores",
        )
        description = Component(name="rgc", settings={"source": public_name(source)})
        window = window_for(training.texts, featuriser, text.encoder.max_tokens)
        return Exportable(LonePosts(network), featuriser, description, window)

    def schedule(self, model: Exportable, rows: int) -> Schedule:
        plan = schedule_from_scratch if self.encoder == "lstm" else schedule_for
        return plan(rows, _threads(model).encoder.learning_rate)

    def fit(self, model: Exportable, job: Job) -> History:
        network, context = _threads(model), self._context(job.training)
        task = ThreadTask(
            network,
            context,
            Threads.of(job.training, model, context),
            Threads.of(job.validation, model, context),
            job.label_set,
            run_length=self.run_length,
            alone_weight=self.alone_weight,
            label_weights=job.label_weights(),
            repeats=job.repeats(),
        )
        return job.run(network, task, self.schedule(model, len(job.training)))

    def write(self, folder: Path, model: Exportable, job: Job) -> Manifest:
        manifest = super().write(folder, model, job)
        network = _threads(model)
        context = with_transitions(self._context(job.training), network)
        if network.graph and context.hops:
            export_messages(network.graph, sum(_slots(context)), folder / CONTEXT_FILE)
        stage = Component(name="graph-crf", settings=context.model_dump())
        manifest = manifest.model_copy(update={"context": stage})
        manifest.write(folder)
        return manifest

    def logits(self, model: Model, rows: Labelled) -> np.ndarray:
        # Until the model is finished it knows no language, so it judges every row.
        return read_in_context(model, [rows.texts], rows.context, day_first=rows.day_first).logits

    def calibrate(self, label_set: LabelSet, logits: np.ndarray, targets: np.ndarray) -> LabelSet:
        # A bias for each label would move the labels off the Viterbi path.
        return calibrated(
            label_set,
            logits,
            targets,
            per_label=label_set.multi_label or self.decoding != "viterbi",
        )

    def _context(self, training: Labelled) -> ContextSettings:
        posts = conversations_of(training)
        links = links_in(posts, whole_thread=self.whole_thread, walks=self.history)
        return ContextSettings(
            columns=training.context_columns,
            links=links if self.layers else [],
            hops=self.layers if links else 0,
            transitions=None,
            chains=self.chains if posts.author_names else "thread",
            whole_thread=self.whole_thread,
            decoding=self.decoding,
        )

    def _graph(
        self, text: Classifier, context: ContextSettings
    ) -> tuple[nn.Module, MessagePassing | None]:
        """The layer from a text's vector to a node's, and the graph network."""
        if not context.hops:
            return nn.Identity(), None
        layers = [
            MessageLayer(self.width, _slots(context), self.aggregation, self.dropout)
            for _ in range(self.layers)
        ]
        graph = MessagePassing(layers, self.width, text.output.out_features)
        if self.keep_head:
            # Training then starts from the encoder's own predictions.
            nn.init.zeros_(graph.output.weight)
        if self.nodes == "scores":
            linear = nn.Linear(text.output.out_features, self.width, bias=False)
            nn.init.normal_(linear.weight)
            return nn.Sequential(nn.Softmax(1), linear), graph
        size = text.output.in_features
        return nn.Sequential(nn.LayerNorm(size), nn.Linear(size, self.width)), graph


def _reader(source: str, training: Labelled) -> tuple[Classifier, Featuriser]:
    if source != "lstm":
        return pretrained(source, training.labels)
    words = WordFeaturiser.fit(training.texts)
    return Classifier(RecurrentEncoder(words.size), len(training.labels)), words


def _threads(model: Exportable) -> ThreadNetwork:
    return cast(LonePosts, model.network).threads


def _slots(context: ContextSettings) -> list[int]:
    return [LINKS[name].slots for name in context.links]
