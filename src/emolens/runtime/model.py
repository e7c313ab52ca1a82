"""`Model`: a model folder, ready to predict."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from emolens.errors import InputError, ModelError
from emolens.files import StrPath
from emolens.runtime.decisions import calibrated_scores, decide
from emolens.runtime.featurisers import load_featuriser
from emolens.runtime.graph import Graph
from emolens.runtime.manifest import (
    CONTEXT_FILE,
    GRAPH_FILE,
    MANIFEST_FILE,
    SEEN_FILE,
    LabelSet,
    Manifest,
)
from emolens.runtime.results import Prediction, Results, Status, column_names
from emolens.runtime.windowing import Windows, split_windows
from emolens.text.cells import MAX_CHARACTERS, as_text, is_blank
from emolens.text.fingerprints import fingerprints
from emolens.text.language import foreign_language

if TYPE_CHECKING:
    from emolens.explanation.results import Explanation

BUNDLED_FOLDER = Path(__file__).parents[1] / "bundled"
BUNDLED_MODELS = ("default", "fast")

Frame = TypeVar("Frame")

_CHUNK_TEXTS = 2048
_CHUNK_CHARACTERS = 500_000


def load(
    model: StrPath = "default",
    *,
    label_set: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    language: str = "auto",
) -> "Model":
    """Open a model. Nothing is downloaded.

    Args:
        model: "default", "fast", or the path of a model folder.
        label_set: Which of the model's label sets to use; its first by default.
        threads: How many cores to use; all that the process may use by default.
        device: "cpu" or "cuda".
        language: "auto" gives texts in other languages than the model's the status
            "unsupported_language"; "any" scores them all.
    """
    folder = BUNDLED_FOLDER / model if model in BUNDLED_MODELS else Path(model).expanduser()
    if not (folder / MANIFEST_FILE).is_file():
        found = f"has no {MANIFEST_FILE}" if folder.exists() else "does not exist"
        raise ModelError(
            f"Expected 'default', 'fast' or a model folder, but {model} {found}. "
            "To use a Hugging Face model, run `emolens import` on it first."
        )
    return Model(folder, label_set=label_set, threads=threads, device=device, language=language)


def emolens_model(source: StrPath) -> "Model | None":
    """The model that `source` names, or None if it is something else, such as a hub id."""
    is_ours = source in BUNDLED_MODELS or Path(source, MANIFEST_FILE).expanduser().is_file()
    return load(source) if is_ours else None


class Model:
    """Made by `load`. Safe to share between threads, to fork and to pickle."""

    def __init__(
        self,
        folder: Path,
        *,
        label_set: str | None,
        threads: int | None,
        device: str,
        language: str,
    ) -> None:
        if language not in ("auto", "any"):
            raise InputError(f"Expected the language option 'auto' or 'any', but got {language!r}.")
        self.folder = folder.resolve()
        self.manifest = Manifest.read(self.folder)
        self.label_set_name = label_set or next(iter(self.manifest.label_sets))
        if self.label_set_name not in self.manifest.label_sets:
            raise InputError(
                f"This model has no label set {label_set!r}. "
                f"Choose from: {', '.join(self.manifest.label_sets)}."
            )
        self.label_set = self.manifest.label_sets[self.label_set_name]
        self.featuriser = load_featuriser(self.folder, self.manifest.featuriser)
        self.graph = Graph(self.folder / GRAPH_FILE, threads=threads, device=device)
        has_graph = self.manifest.context and self.manifest.context.settings.get("hops")
        self.context_graph = Graph(self.folder / CONTEXT_FILE) if has_graph else None
        self.options: dict[str, Any] = {
            "label_set": self.label_set_name,
            "threads": threads,
            "device": device,
            "language": language,
        }
        self._languages = frozenset(self.manifest.languages if language == "auto" else ())

    def __reduce__(self) -> tuple[Callable[[], "Model"], tuple[()]]:
        return partial(load, self.source, **self.options), ()

    def __repr__(self) -> str:
        return f"Model({self.source!r}, label_set={self.label_set_name!r})"

    @property
    def source(self) -> str:
        """What `load` takes to open this model: a bundled model's name, or the folder's path."""
        bundled = self.folder.parent == BUNDLED_FOLDER.resolve()
        return self.folder.name if bundled else str(self.folder)

    @property
    def labels(self) -> list[str]:
        """Label names, in the order of the columns of `scores`."""
        return list(self.label_set.labels)

    @property
    def multi_label(self) -> bool:
        """Whether several labels may hold for one text."""
        return self.label_set.multi_label

    @property
    def thresholds(self) -> dict[str, float]:
        """The score from which each label holds."""
        return dict(zip(self.label_set.labels, self.label_set.thresholds, strict=True))

    @property
    def context_columns(self) -> dict[str, str]:
        """For a conversation model, the name of its training data's column for each role."""
        context = self.manifest.context
        return dict(context.settings.get("columns", {})) if context else {}

    @overload
    def predict(self, texts: str | float | None) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[object]) -> list[Prediction]: ...
    def predict(self, texts: object) -> Prediction | list[Prediction]:
        """One `Prediction` for one text, or a list of them for any iterable of texts."""
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            return self.results([texts]).predictions()[0]
        return list(self.stream(texts))

    def stream(self, texts: Iterable[object]) -> Iterator[Prediction]:
        """Predictions in order, reading at most a few thousand texts ahead."""
        for results in self.score_batches(_chunks(texts)):
            yield from results.predictions()

    def scores(self, texts: Iterable[object]) -> NDArray[np.float32]:
        """Probabilities [texts, labels], with a row of NaN where the status is not "ok"."""
        return self.results(texts).scores

    def results(
        self,
        texts: Iterable[object],
        *,
        context: Mapping[str, Sequence[Any]] | None = None,
        day_first: bool | None = None,
        progress: Callable[[int, float], None] | None = None,
    ) -> Results:
        """The predictions for `texts` as arrays, which is cheaper than `predict`.

        Args:
            texts: The posts, in any order.
            context: A cell for each text under any of "thread", "author", "time", "id" and
                "parent". Only a conversation model (`manifest.context`) reads it.
            day_first: Whether 01/02/2024 is in February; needed only if no date settles it.
            progress: Told the rows and the fraction done, while posts are read in context.
        """
        if context and self.manifest.context:
            from emolens.conversations.context import read_in_context

            chunks = _chunks(texts)
            reading = read_in_context(self, chunks, context, day_first=day_first, progress=progress)
            return reading.results(self)
        return Results.concatenate(list(self.score_batches(_chunks(texts))) or [self._start([])()])

    def predict_table(
        self,
        frame: Frame,
        text_column: str | None = None,
        *,
        thread_column: str | None = None,
        author_column: str | None = None,
        time_column: str | None = None,
        id_column: str | None = None,
        parent_column: str | None = None,
        day_first: bool | None = None,
        prefix: str = "pred_",
    ) -> Frame:
        """A copy of a pandas or Polars data frame, with the columns of `output_columns` added.

        The texts are in the obvious column, unless `text_column` is given. A conversation model
        takes context from the columns named, else from those named as in its training data, and
        gives a warning for anything that it had to assume.
        """
        from emolens.tables.frame_scoring import score_frame
        from emolens.tables.roles import role_names

        named = role_names(thread_column, author_column, time_column, id_column, parent_column)
        return score_frame(self, frame, text_column, named, day_first=day_first, prefix=prefix)

    def score_batches(self, batches: Iterable[Sequence[object]]) -> Iterator[Results]:
        """`Results` for each batch. It reads one ahead, so the cores work while the caller does."""
        finish: Callable[[], Results] | None = None
        for batch in batches:
            previous = finish
            finish = self._start(batch)
            if previous:
                yield previous()
        if finish:
            yield finish()

    def explain(
        self,
        text: object,
        *,
        label: str | None = None,
        earlier: Sequence[object] = (),
        context: Mapping[str, Sequence[Any]] | None = None,
    ) -> "Explanation":
        """Which words count for and against `label`, by default the predicted one.

        A conversation model reads `text` with the `earlier` posts. `context` is as for `results`,
        with a cell for each of those posts and then one for `text`.
        """
        from emolens.explanation.explain import explain

        return explain(self, text, label, earlier, context or {})

    def output_columns(self, prefix: str = "pred_") -> list[str]:
        """The names of the columns that a scored table gains."""
        return column_names(self.labels, prefix)

    def status(self, text: str) -> Status:
        """Whether the model can judge `text`, which has been through `as_text`."""
        if len(text) > MAX_CHARACTERS:
            return "too_long"
        if is_blank(text):
            return "empty"
        if self._languages and foreign_language(text, self._languages):
            return "unsupported_language"
        return "ok"

    def logits(self, texts: Iterable[object], label_sets: Sequence[LabelSet] = ()) -> np.ndarray:
        """Uncalibrated logits [texts, labels] of every text, whatever its status.

        They are those of the model's label set, or of `label_sets` side by side.
        """
        chunks = (list(map(as_text, chunk)) for chunk in _chunks(texts))
        parts = [self._start_logits(chunk, label_sets)() for chunk in chunks]
        return np.concatenate(parts or [self._start_logits([], label_sets)()])

    def has_seen(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        """Which texts the model was trained on, ignoring case, spacing and punctuation."""
        return np.isin(fingerprints(texts), self.seen_fingerprints())

    def seen_fingerprints(self) -> NDArray[np.uint64]:
        """Hashes of the training texts; none for an imported model."""
        path = self.folder / SEEN_FILE
        return np.fromfile(path, "<u8") if path.exists() else np.empty(0, "<u8")

    def windows(self, texts: Sequence[str]) -> Windows:
        """The graph's inputs for `texts`."""
        return split_windows(texts, self.featuriser, self.manifest.window, self.manifest.packing)

    def _start_logits(
        self, texts: Sequence[str], label_sets: Sequence[LabelSet] = ()
    ) -> Callable[[], np.ndarray]:
        wanted = label_sets or [self.label_set]
        if not texts:
            return lambda: np.empty((0, sum(len(each.labels) for each in wanted)), np.float32)
        windows = self.windows(texts)
        wait = self.graph.start(windows.features, windows.rows, ["logits"])

        def finish() -> np.ndarray:
            [outputs] = wait()
            return np.concatenate([windows.logits(outputs, each) for each in wanted], axis=1)

        return finish

    def _start(self, cells: Sequence[object]) -> Callable[[], Results]:
        texts = list(map(as_text, cells))
        statuses = list(map(self.status, texts))
        wait = self._start_logits([t for t, s in zip(texts, statuses, strict=True) if s == "ok"])

        def finish() -> Results:
            scores = calibrated_scores(wait(), self.label_set)
            return Results.of_judged(self.labels, statuses, scores, *decide(scores, self.label_set))

        return finish


def _chunks(texts: Iterable[object]) -> Iterator[list[object]]:
    """Lists of bounded size, however long the texts are."""
    if isinstance(texts, str | bytes):
        texts = [texts]
    elif isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise InputError(
            f"Expected texts, but got a {type(texts).__name__}. "
            "Pass one column of it, or use predict_table."
        )
    chunk: list[object] = []
    characters = 0
    for text in texts:
        chunk.append(text)
        characters += len(text) if isinstance(text, str) else 0
        if len(chunk) == _CHUNK_TEXTS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
