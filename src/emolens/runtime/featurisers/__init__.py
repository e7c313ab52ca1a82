"""Featurisers turn texts into a graph's inputs. Training and prediction call the same one."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Protocol, Self

from emolens.errors import EmolensError, ModelError
from emolens.runtime.features import Features
from emolens.runtime.manifest import Component, damaged
from emolens.text.sentences import Span

# A manifest picks from this table; it can never name code of its own.
_FEATURISERS = {
    "gated": "gated:GatedFeaturiser",
    "informal": "informal:InformalFeaturiser",
    "tfidf": "tfidf:TfidfFeaturiser",
    "tokenizer": "tokenizer:TokenizerFeaturiser",
    "words": "words:WordFeaturiser",
}


class Featuriser(Protocol):
    """Safe to share between threads. A text's features never depend on other texts."""

    name: ClassVar[str]

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self: ...

    def save(self, folder: Path) -> dict[str, Any]:
        """Write any files to `folder`, and return the settings that `load` needs."""

    def encode(self, texts: Sequence[str]) -> Features:
        """Whole texts, never truncated, each of one token or more (even "")."""

    def offsets(self, text: str) -> list[Span]:
        """Where each token of `encode([text])` stands in `text`; (0, 0) for special tokens."""


def load_featuriser(folder: Path, component: Component) -> Featuriser:
    if component.name not in _FEATURISERS:
        raise ModelError(
            f"{folder} needs the featuriser {component.name!r}, but this emolens has only "
            f"{', '.join(_FEATURISERS)}. Upgrade emolens."
        )
    featuriser: type[Featuriser] = resolve_name(f"{__name__}.{_FEATURISERS[component.name]}")
    try:
        return featuriser.load(folder, component.settings)
    except EmolensError:
        raise
    except Exception as error:  # the tokenizers library raises plain Exception
        raise damaged(folder, f"its {component.name} featuriser: {error}") from error
