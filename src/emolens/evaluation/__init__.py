"""How well a model does on labelled rows, and whether one model beats another. NumPy only."""

from emolens.evaluation.comparison import Comparison, compare
from emolens.evaluation.figures import Figures, measure
from emolens.evaluation.outcomes import Outcomes
from emolens.evaluation.scoring import Evaluation, evaluate

__all__ = ["Comparison", "Evaluation", "Figures", "Outcomes", "compare", "evaluate", "measure"]
