"""What `Model.explain` returns. All offsets count characters of the original text."""

from dataclasses import asdict, dataclass
from typing import Any

from emolens.runtime.results import Prediction


@dataclass(frozen=True, slots=True)
class Word:
    """One word, and what it does to the scores.

    Attributes:
        weight: How far the explained label's score falls without the word. A negative weight
            means that the word counts against the label.
        weights: The same for every label.
    """

    text: str
    start: int
    end: int
    weight: float
    weights: dict[str, float]


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence, judged alone. Its label is None if the model cannot judge it."""

    text: str
    start: int
    end: int
    label: str | None
    confidence: float | None


@dataclass(frozen=True, slots=True)
class Token:
    """A row and column of a heatmap: a word, a punctuation mark, or a marker with no text.

    Attributes:
        saliency: The mean attention that it receives, summed over its subwords.
    """

    text: str
    start: int
    end: int
    saliency: float


@dataclass(frozen=True, slots=True)
class Heatmap:
    """The attention within one window: `weights[i][j]` is token i's share paid to token j."""

    tokens: list[Token]
    weights: list[list[float]]


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a text got its scores. A text that was not judged has no words or sentences.

    Attributes:
        label: The label that each word's `weight` is about; None if the text was not judged.
        prediction: What `Model.predict` gives for the text.
        attention: One heatmap for each window, from models that export their attention.
        notes: What a conversation model had to assume about the context.
    """

    text: str
    label: str | None
    prediction: Prediction
    words: list[Word]
    sentences: list[Sentence]
    attention: list[Heatmap]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON-ready values, as the command line and the server give them."""
        return asdict(self)

    def to_html(self) -> str:
        """A whole page that opens offline."""
        from emolens.explanation.display import render_html

        return render_html(self, whole_page=True)

    def _repr_html_(self) -> str:
        from emolens.explanation.display import render_html

        return render_html(self, whole_page=False)
