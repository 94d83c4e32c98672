"""Two priors p₀(z | x) for the hidden nodes of a hierarchical PoMEN.

A term that has no label cancels from PoMEN's margin, so the margin cannot learn how a hidden node
depends on the input. All that a hidden node tells its children at test time comes from p₀.
"""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import GroupKFold, cross_val_predict

from multicond.baselines.logistic import PenalisedLogistic
from multicond.models.taggers.hidden import UNIFORM_SHARE, fit_prior, hidden_prior
from multicond.models.taggers.trees import Trees
from multicond.solvers.margin.problem import ROOT

N_FOLDS = 5
PRIOR_C = 10


class ClusterPrior:
    """States are soft k-means clusters of the nodes' features, as in ``LatentMaxMarginTagger``."""

    def __init__(self, n_states: int, temperature: float, random: np.random.Generator) -> None:
        self.n_states, self.temperature, self.random = n_states, temperature, random

    def fit_predict(self, trees: Trees, nodes: np.ndarray, commonest: np.ndarray) -> np.ndarray:
        """Fit the prior to some hidden nodes, and return it for each of them."""
        self.centres, self.bandwidth = fit_prior(
            trees.features[nodes], self.n_states, self.temperature, self.random
        )
        return self.predict(trees, nodes)

    def predict(self, trees: Trees, nodes: np.ndarray) -> np.ndarray:
        return hidden_prior(trees.features[nodes], self.centres, self.bandwidth)


class LearntPrior:
    """A state stands for the commonest label among a node's children.

    Logistic regression predicts it from the features of the node and of its parent. So a child is
    told what its siblings' features say, even where no clustering would find that.
    """

    def fit_predict(self, trees: Trees, nodes: np.ndarray, commonest: np.ndarray) -> np.ndarray:
        """Fit the prior, and return it for each node as predicted from the other trees.

        On the nodes that it was fitted to, it would be right more often than on new ones, and the
        margin would learn to trust it too much.
        """
        features, examples = _with_parents(trees, nodes), trees.starts.searchsorted(nodes, "right")
        if len(set(examples)) < N_FOLDS or np.sort(np.bincount(commonest, minlength=2))[-2] < 2:
            raise ValueError(
                f"A learnt prior needs at least {N_FOLDS} trees, and two labels that are each the "
                "commonest under several hidden nodes. Use hidden_prior='clusters'."
            )
        self.regression = PenalisedLogistic(PRIOR_C, max_iter=1000).fit(features, commonest)
        folds = GroupKFold(N_FOLDS)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Number of classes")  # A fold may lack a rare state.
            shares = cross_val_predict(
                self.regression,
                features,
                commonest,
                groups=examples,
                cv=folds,
                method="predict_proba",
            )
        return _smoothed(shares)

    def predict(self, trees: Trees, nodes: np.ndarray) -> np.ndarray:
        return _smoothed(self.regression.predict_proba(_with_parents(trees, nodes)))


def _with_parents(trees: Trees, nodes: np.ndarray) -> Any:
    """Return each node's features beside its parent's. A root stands for its own parent."""
    parents = np.where(trees.parents[nodes] == ROOT, nodes, trees.parents[nodes])
    features = sparse.csr_array(trees.features)
    return sparse.hstack([features[nodes], features[parents]], format="csr")


def _smoothed(shares: np.ndarray) -> np.ndarray:
    return (1 - UNIFORM_SHARE) * shares + UNIFORM_SHARE / shares.shape[1]
