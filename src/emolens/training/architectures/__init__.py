"""The architectures that `train` offers, one module each."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from emolens.errors import InputError
from emolens.training.config import validated

if TYPE_CHECKING:
    from emolens.training.architectures.base import Architecture

ARCHITECTURES = {
    "encoder": "encoder:FineTunedEncoder",
    "esa": "esa:EmotionAware",
    "bigru-attention": "bigru_attention:BiGruAttention",
    "hybrid": "hybrid:Hybrid",
    "cbiga": "cbiga:Cbiga",
    "recurrent": "recurrent:RecurrentBaseline",
    "rgc": "rgc:EmotionRgc",
    "logistic-regression": "baselines:LogisticRegression",
    "naive-bayes": "baselines:NaiveBayes",
    "svm": "baselines:LinearSvm",
    "decision-tree": "baselines:DecisionTree",
}


def architecture_named(name: str, settings: Mapping[str, Any]) -> "Architecture":
    if name not in ARCHITECTURES:
        raise InputError(
            f"There is no architecture {name!r}. Choose from: {', '.join(ARCHITECTURES)}."
        )
    kind = resolve_name(f"{__name__}.{ARCHITECTURES[name]}")
    return validated(kind, settings, f"the settings of {name}")
