"""Writes the parts of a model folder that every architecture has."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import nn

from emolens.runtime.features import Features
from emolens.runtime.featurisers import Featuriser
from emolens.runtime.manifest import GRAPH_FILE, Component, LabelSet, Manifest, Precision
from emolens.runtime.windowing import split_windows
from emolens.training.export.graph import export_network

_PARITY_TEXTS = 256


@dataclass(frozen=True)
class Exportable:
    """A network and all that is needed to run it."""

    network: nn.Module
    featuriser: Featuriser
    architecture: Component
    window: int
    precision: Precision = "int8"


def write_folder(
    folder: Path, model: Exportable, label_sets: dict[str, LabelSet], sample: Sequence[str]
) -> Manifest:
    """Create `folder`, with a graph that agrees with the network on the `sample` texts."""
    folder.mkdir()
    featuriser = model.featuriser
    spread_out = sample[:: max(1, len(sample) // _PARITY_TEXTS)][:_PARITY_TEXTS]
    windows = split_windows(spread_out, featuriser, model.window)
    probes = _select(windows.features, windows.rows[:_PARITY_TEXTS])
    manifest = Manifest(
        architecture=model.architecture,
        precision=export_network(model.network, probes, folder / GRAPH_FILE, model.precision),
        featuriser=Component(name=featuriser.name, settings=featuriser.save(folder)),
        window=model.window,
        label_sets=label_sets,
    )
    manifest.write(folder)
    return manifest


def _select(features: Features, rows: np.ndarray) -> Features:
    lengths = features.lengths[rows]
    real = np.arange(lengths.max()) < lengths[:, None]
    stacked = features.stack(rows, real.shape[1])
    return Features(lengths, {name: values[real] for name, values in stacked.items()})
