"""What a network's linear layers read, observed on sample texts."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from emolens.training.export.integers import Scale

# Other texts reach a little further than the sample's.
_HEADROOM = 1.1
# A fixed scale's step, as a share of the inputs' spread: to damp above, and to give up above.
_FINE_STEP, _COARSEST_STEP = 0.16, 0.22
# Fewer say too little about the range.
_FEWEST_TOKENS = 1000
_ORDINARY_FEATURES = 0.9


class LayerInput(NamedTuple):
    """How to round what one layer reads.

    Attributes:
        mean: Of each feature.
        scale: One for all tokens, if there is a safe one.
        damping: If given, `scale` holds the features only once they are multiplied by these.
    """

    mean: np.ndarray
    scale: Scale | None = None
    damping: np.ndarray | None = None


class _Batch(NamedTuple):
    tokens: int
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    spread: float


@contextmanager
def layer_inputs(network: nn.Module) -> Iterator[dict[str, LayerInput]]:
    """Fill a dict, by each linear layer's name, from what runs within the block."""
    seen: dict[str, list[_Batch]] = defaultdict(list)

    def record(name: str, layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        rows = inputs[0].flatten(0, -2).numpy()
        spread = np.median(rows.std(0))  # of a typical feature, which no outlier can inflate
        seen[name].append(_Batch(len(rows), rows.mean(0), rows.min(0), rows.max(0), spread))

    found: dict[str, LayerInput] = {}
    with ExitStack() as hooks:
        for name, layer in network.named_modules():
            if isinstance(layer, nn.Linear):
                hooks.enter_context(layer.register_forward_pre_hook(partial(record, name)))
        yield found
    found |= {name: _summary(batches) for name, batches in seen.items()}


def _summary(batches: list[_Batch]) -> LayerInput:
    tokens, means, lows, highs, spreads = map(np.array, zip(*batches, strict=True))
    mean, low, high = means.mean(0), _HEADROOM * lows.min(0), _HEADROOM * highs.max(0)
    if tokens.sum() < _FEWEST_TOKENS:
        return LayerInput(mean)
    fine, coarsest = _FINE_STEP * spreads.mean(), _COARSEST_STEP * spreads.mean()
    if (scale := Scale.between(low.min(), high.max())).step <= fine:
        return LayerInput(mean, scale)
    # A transformer has a few outsize features. Their weights take on part of the excess.
    peaks = np.maximum(np.maximum(high, -low), 1e-12)
    ordinary = np.quantile(peaks, _ORDINARY_FEATURES)
    damping = np.sqrt(np.clip(ordinary / peaks, 1e-4, 1), dtype=np.float32)
    scale = Scale.between((low * damping).min(), (high * damping).max())
    return LayerInput(mean, scale, damping) if scale.step <= coarsest else LayerInput(mean)
