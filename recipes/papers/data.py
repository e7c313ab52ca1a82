"""Reads and splits a recipe's data sets."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from emolens.tables.labelled import Labelled
from emolens.training.config import TrainConfig
from emolens.training.reading import read_splits
from emolens.training.splits import Splits
from recipes.papers.recipe import DataSet


def read_data(data: DataSet, folder: Path, rows: int | None = None) -> Splits:
    """The same split every time. `rows` cuts each side short, for a trial."""
    splits = read_splits(
        _source(folder, data.training),
        TrainConfig(validation_share=data.validation_share, test_share=data.test_share),
        validation=data.validation and folder / data.validation,
        test=data.test and folder / data.test,
        text_column=data.text_column,
        label_column=data.label_column,
        context_columns=data.context_columns,
        options=data.options,
        whole_threads=data.whole_threads,
    )
    sides = [splits.training, splits.validation, splits.test]
    if data.oversample_first:
        sides = _oversampled_then_split(sides, data)
    if rows:
        sides = [_first_rows(side, rows) for side in sides]
    return Splits(*sides, notes=[] if data.oversample_first else splits.notes)


def _source(folder: Path, name: str) -> object:
    """The file `name`, or the rows of all the CSV files that fit it, if it has a `*`."""
    paths = sorted(folder.glob(name)) if "*" in name else []
    if not paths:
        return folder / name
    return pd.concat(pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths)


def _oversampled_then_split(sides: list[Labelled], data: DataSet) -> list[Labelled]:
    """The mistake that `train` never makes: copies of one row land on both sides."""
    targets = np.vstack([side.targets for side in sides])
    pooled = replace(
        sides[0],
        texts=[text for side in sides for text in side.texts],
        targets=targets,
        row_numbers=np.arange(len(targets)),
        unlabelled=np.zeros(len(targets), bool),
    )
    random, most = np.random.default_rng(0), targets.sum(axis=0).max()
    copies = [random.choice(rows, most - len(rows)) for rows in map(np.flatnonzero, targets.T)]
    order = random.permutation(np.concatenate([np.arange(len(targets)), *copies]))
    ends = len(order) * np.cumsum([data.test_share, data.validation_share])
    return [pooled.take(rows) for rows in reversed(np.split(order, ends.round().astype(int)))]


def _first_rows(side: Labelled, count: int) -> Labelled:
    """Those, and the first row of every label."""
    return side.take(np.union1d(np.arange(min(count, len(side))), side.targets.argmax(axis=0)))
