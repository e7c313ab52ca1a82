"""TF-IDF baselines: scikit-learn fits them, and they export like any other network."""

from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from scipy.sparse import csr_matrix
from sklearn import linear_model, naive_bayes, svm, tree
from torch import Tensor, nn

from emolens.runtime.featurisers.tfidf import TfidfFeaturiser
from emolens.runtime.manifest import Component
from emolens.tables.labelled import Labelled
from emolens.training.architectures.base import Architecture, Job
from emolens.training.export.folder import Exportable
from emolens.training.loop import History

_WINDOW = 4096  # distinct terms


class Linear(nn.Module):
    terms: Tensor
    bias: Tensor

    def forward(
        self, ids: Tensor, weights: Tensor, mask: Tensor | None = None
    ) -> dict[str, Tensor]:
        terms = nn.functional.embedding(ids, self.terms)
        return {"logits": (terms * weights[..., None]).sum(1) + self.bias}


class Tree(nn.Module):
    """A tree as a matrix product: a text's leaf is the one whose path it follows in full."""

    terms: Tensor
    thresholds: Tensor
    paths: Tensor
    right_turns: Tensor
    leaves: Tensor

    def assign(self, fitted: Any, logits: np.ndarray) -> None:
        """`fitted` is scikit-learn's tree structure, and `logits` is [its nodes, labels]."""
        is_leaf = fitted.children_left < 0
        # +1 where a node's path turns right at a fork, and -1 where left. Parents come first.
        paths = np.zeros((fitted.node_count, fitted.node_count), np.float32)
        for fork in np.flatnonzero(~is_leaf):
            for child, turn in (fitted.children_left[fork], -1), (fitted.children_right[fork], 1):
                paths[child] = paths[fork]
                paths[child, fork] = turn
        forks = ~is_leaf | (fitted.node_count == 1)  # a lone leaf still needs a column
        paths = paths[is_leaf][:, forks]
        self.register_buffer("terms", torch.tensor(fitted.feature[forks], dtype=torch.int32))
        buffers = {
            "thresholds": fitted.threshold[forks],
            "paths": paths.T.copy(),
            "right_turns": (paths > 0).sum(axis=1),
            "leaves": logits[is_leaf],
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32))

    def forward(
        self, ids: Tensor, weights: Tensor, mask: Tensor | None = None
    ) -> dict[str, Tensor]:
        tested = (weights[:, None] @ (ids[..., None] == self.terms).float())[:, 0]
        turns = (tested > self.thresholds).float() @ self.paths
        return {"logits": (turns == self.right_turns).float() @ self.leaves}


class Baseline(Architecture):
    network: ClassVar[type[nn.Module]] = Linear

    def build(self, training: Labelled) -> Exportable:
        featuriser = TfidfFeaturiser.fit(training.texts)
        described = Component(name="tfidf", settings={"classifier": type(self).__name__})
        return Exportable(self.network(), featuriser, described, _WINDOW, "float32")

    def fit(self, model: Exportable, job: Job) -> History:
        assert isinstance(model.featuriser, TfidfFeaturiser)
        features = model.featuriser.encode(job.training.texts)
        rows = np.r_[0, features.lengths.cumsum()]
        shape = (len(features), len(model.featuriser.idf) + 1)
        terms = csr_matrix((features.tokens["weights"], features.tokens["ids"], rows), shape, float)
        weights = job.repeats().astype(float)
        if (by_label := job.label_weights()) is not None:
            targets = job.training.targets
            heaviest = np.broadcast_to(by_label, targets.shape).max(1, where=targets, initial=0)
            weights *= np.where(targets.any(1), heaviest, 1)
        self.learn(model.network, terms, weights, job)
        return []

    def learn(self, network: Any, terms: csr_matrix, weights: np.ndarray, job: Job) -> None:
        """One classifier for each label against the rest."""
        labels = len(job.training.labels)
        table, bias = np.empty((terms.shape[1], labels), np.float32), np.empty(labels, np.float32)
        for label, holds in enumerate(job.training.targets.T):
            table[:, label], bias[label] = self.separate(terms, holds, weights)
        network.register_buffer("terms", torch.from_numpy(table))
        network.register_buffer("bias", torch.from_numpy(bias))

    def separate(
        self, terms: csr_matrix, holds: np.ndarray, weights: np.ndarray
    ) -> tuple[Any, float]:
        """The coefficients and bias that tell where one label `holds`."""
        raise NotImplementedError


class LogisticRegression(Baseline):
    c: float = Field(10.0, gt=0)
    search_space: ClassVar[dict[str, Any]] = {"settings.c": (0.1, 100.0, "log")}

    def separate(
        self, terms: csr_matrix, holds: np.ndarray, weights: np.ndarray
    ) -> tuple[Any, float]:
        fitted = linear_model.LogisticRegression(C=self.c, max_iter=300).fit(terms, holds, weights)
        return fitted.coef_[0], fitted.intercept_[0]


class LinearSvm(Baseline):
    c: float = Field(0.5, gt=0)
    search_space: ClassVar[dict[str, Any]] = {"settings.c": (0.01, 10.0, "log")}

    def separate(
        self, terms: csr_matrix, holds: np.ndarray, weights: np.ndarray
    ) -> tuple[Any, float]:
        fitted = svm.LinearSVC(C=self.c, random_state=0).fit(terms, holds, weights)
        return fitted.coef_[0], fitted.intercept_[0]


class NaiveBayes(Baseline):
    alpha: float = Field(0.1, gt=0)
    search_space: ClassVar[dict[str, Any]] = {"settings.alpha": (0.001, 3.0, "log")}

    def separate(
        self, terms: csr_matrix, holds: np.ndarray, weights: np.ndarray
    ) -> tuple[Any, float]:
        fitted = naive_bayes.MultinomialNB(alpha=self.alpha).fit(terms, holds, weights)
        return np.diff(fitted.feature_log_prob_, axis=0)[0], np.diff(fitted.class_log_prior_)[0]


class DecisionTree(Baseline):
    network: ClassVar[type[nn.Module]] = Tree
    leaves: int = Field(1000, ge=2, le=4000)
    search_space: ClassVar[dict[str, Any]] = {"settings.leaves": (20, 4000, "log")}

    def learn(self, network: Any, terms: csr_matrix, weights: np.ndarray, job: Job) -> None:
        # Least squares on 0/1 columns is the Gini criterion, and serves multi-label data too.
        regressor = tree.DecisionTreeRegressor(
            max_leaf_nodes=self.leaves, random_state=job.config.seed
        )
        fitted = regressor.fit(terms, job.training.targets, weights).tree_
        sizes, shares = fitted.n_node_samples[:, None], fitted.value[:, :, 0]
        shares = ((shares * sizes + shares[0]) / (sizes + 1)).clip(1e-6, 1 - 1e-6)
        network.assign(
            fitted, np.log(shares / (1 - shares) if job.label_set.multi_label else shares)
        )
