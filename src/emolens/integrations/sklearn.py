"""`emolens.train` as a scikit-learn estimator, for `cross_val_score` and grid searches."""

import tempfile
from pathlib import Path
from typing import Any, Self

import numpy as np

from emolens.errors import InputError
from emolens.integrations.portable import PortableModel
from emolens.runtime.decisions import calibrated_scores, decide
from emolens.tables.labelled import Labelled
from emolens.text.cells import as_text
from emolens.training import require_training
from emolens.training.config import ConfigSource, read_config
from emolens.training.train import train

require_training()

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.validation import check_consistent_length, check_is_fitted  # noqa: E402


class EmotionClassifier(ClassifierMixin, BaseEstimator):
    """Learns labels of texts. `y` is one label a text, or a 0/1 matrix for several.

    scikit-learn has no place for a status, so every text gets a prediction, even an empty one.
    The arguments mean what they do for `emolens.train`.
    """

    def __init__(
        self,
        architecture: str | None = None,
        encoder: str | None = None,
        config: ConfigSource = None,
        seed: int | None = None,
    ) -> None:
        self.architecture, self.encoder, self.config, self.seed = (
            architecture,
            encoder,
            config,
            seed,
        )

    def fit(self, X: Any, y: Any) -> Self:
        check_consistent_length(X, y)
        y = np.asarray(y)
        multi_label = y.ndim == 2 and y.shape[1] > 1
        self.classes_ = np.arange(y.shape[1]) if multi_label else np.unique(y)
        targets = y.astype(bool) if multi_label else y.reshape(-1, 1) == self.classes_
        labels = list(map(str, self.classes_))
        rows = Labelled(_texts(X), targets, labels, multi_label, np.arange(1, len(y) + 1))
        with tempfile.TemporaryDirectory() as scratch:
            # The caller's folds are the test.
            options = self.get_params() | {"config": read_config(self.config) | {"test_share": 0}}
            self.model_ = PortableModel.of(train(rows, Path(scratch, "model"), **options).model)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        model = self.model_.open()
        return calibrated_scores(model.logits(_texts(X)), model.label_set)

    def predict(self, X: Any) -> np.ndarray:
        scores, label_set = self.predict_proba(X), self.model_.open().label_set
        best, holds = decide(scores, label_set)
        return holds.astype(int) if label_set.multi_label else self.classes_[best]


def _texts(X: Any) -> list[str]:
    cells = np.asarray(X, dtype=object)
    if cells.ndim == 0 or cells.size != len(cells):
        raise InputError(f"Expected one column of texts, but got the shape {cells.shape}.")
    return list(map(as_text, cells.ravel()))
