"""The context stage of a conversation model: a second graph over posts, then the CRF."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationError, field_validator

from emolens.conversations.crf import chain_logits
from emolens.conversations.neighbours import LINKS, Chains, PostGraph
from emolens.conversations.threads import build_conversations
from emolens.runtime.decisions import calibrated_scores, decide
from emolens.runtime.graph import Graph
from emolens.runtime.manifest import MANIFEST_FILE, Record, damaged, first_problem
from emolens.runtime.results import Results, Status
from emolens.text.cells import as_text

if TYPE_CHECKING:
    from emolens.runtime.model import Model

Decoding = Literal["marginals", "viterbi"]

_POSTS_A_RUN = 512


class ContextSettings(Record):
    """The settings of a manifest's `context`.

    Attributes:
        columns: The training data's column for each role.
        links: The kinds of neighbour that the context graph takes, in order.
        hops: Its rounds of message passing; 0 if there is no graph.
        transitions: The CRF's [earlier label, later label] scores, if there is a CRF.
    """

    columns: dict[str, str]
    links: list[str]
    hops: int = Field(ge=0)
    transitions: list[list[float]] | None
    chains: Chains
    whole_thread: bool
    decoding: Decoding

    @field_validator("links")
    @classmethod
    def _check_links(cls, links: list[str]) -> list[str]:
        if not set(links) <= set(LINKS):
            raise ValueError(f"expected only {', '.join(LINKS)}")
        return links

    @classmethod
    def of(cls, model: "Model") -> Self:
        assert model.manifest.context is not None
        try:
            return cls.model_validate(model.manifest.context.settings)
        except ValidationError as error:
            raise damaged(model.folder / MANIFEST_FILE, first_problem(error)) from error

    def decode(self, emissions: np.ndarray, graph: PostGraph) -> np.ndarray:
        """Each post's logits, once its chain has had its say."""
        if self.transitions is None:
            return emissions
        return chain_logits(
            emissions,
            graph.lengths,
            np.array(self.transitions),
            whole_chain=self.whole_thread,
            viterbi=self.decoding == "viterbi",
        )


@dataclass(frozen=True)
class Reading:
    """Uncalibrated `logits` for the rows whose status is "ok", and what was assumed."""

    statuses: list[Status]
    logits: np.ndarray
    notes: list[str]

    def results(self, model: "Model") -> Results:
        scores = calibrated_scores(self.logits, model.label_set)
        decisions = decide(scores, model.label_set)
        results = Results.of_judged(model.labels, self.statuses, scores, *decisions)
        return replace(results, notes=self.notes)


def read_in_context(
    model: "Model",
    chunks: Iterable[Sequence[object]],
    context: Mapping[str, Sequence[Any]],
    *,
    day_first: bool | None = None,
    progress: Callable[[int, float], None] | None = None,
) -> Reading:
    """Read the texts in `chunks` with a conversation model. See `Model.results`."""
    settings = ContextSettings.of(model)
    parts = [list(map(as_text, chunk)) for chunk in chunks]
    texts = [text for part in parts for text in part]
    columns = {role: _as_list(cells) for role, cells in context.items()}
    posts = build_conversations(texts, columns, day_first=day_first)

    statuses: list[Status] = []
    logits = np.empty((len(texts), len(model.labels)), np.float32)
    vectors = None
    for rows, own_logits, own_vectors in _read_alone(model, parts, statuses):
        if vectors is None:
            vectors = np.empty((len(texts), own_vectors.shape[1]), np.float32)
        logits[rows], vectors[rows] = own_logits, own_vectors
        if progress:
            progress(int(rows[-1]) + 1, (rows[-1] + 1) / len(texts))

    judged = np.array([status == "ok" for status in statuses], bool)
    if vectors is not None:
        graph = PostGraph.of(posts, judged, settings.links, settings.chains)
        emissions = logits[graph.rows]
        if model.context_graph:
            add_shifts(emissions, model.context_graph, graph, vectors, settings.hops)
        logits[graph.rows] = settings.decode(emissions, graph)
    return Reading(statuses, logits[judged], posts.notes)


def add_shifts(
    emissions: np.ndarray, network: Graph, graph: PostGraph, vectors: np.ndarray, hops: int
) -> None:
    """Add what its neighbours change in each post's logits, a few hundred posts at a time."""
    linked = np.flatnonzero((graph.neighbours >= 0).any(axis=1))
    for start in range(0, len(linked), _POSTS_A_RUN):
        posts = linked[start : start + _POSTS_A_RUN]
        members, neighbours, places = graph.around(posts, hops)
        inputs = {"vectors": vectors[graph.rows[members]], "neighbours": neighbours}
        emissions[posts] += network.run(inputs, ["shift"])[0][places]


def _read_alone(
    model: "Model", parts: list[list[str]], statuses: list[Status]
) -> Iterator[tuple[np.ndarray, ...]]:
    """The rows, logits and vectors of each part's judged texts. It fills in `statuses`."""

    def start(rows: np.ndarray, texts: list[str]) -> Callable[[], tuple[np.ndarray, ...]]:
        windows = model.windows(texts)
        wait = model.graph.start(windows.features, windows.rows, ["logits", "vector"])

        def finish() -> tuple[np.ndarray, ...]:
            logits, vectors = wait()
            pooled = windows.logits(logits, model.label_set)
            return rows, pooled, windows.mean(vectors)

        return finish

    # One part ahead, so that the cores work while the next is tokenised.
    waiting = []
    for part in parts:
        first = len(statuses)
        statuses += map(model.status, part)
        if judged := [index for index, status in enumerate(statuses[first:]) if status == "ok"]:
            waiting.append(start(first + np.array(judged), [part[index] for index in judged]))
        if len(waiting) == 2:
            yield waiting.pop(0)()
    yield from (finish() for finish in waiting)


def _as_list(cells: Any) -> list[Any]:
    """A column by position, with pandas' own kinds of missing value as None."""
    if hasattr(cells, "isna"):
        return [None if missing else cell for cell, missing in zip(cells, cells.isna())]  # noqa: B905
    return (
        cells.tolist() if isinstance(cells, np.ndarray) and cells.dtype.kind != "M" else list(cells)
    )
