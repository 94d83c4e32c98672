"""The terms of the PAC-Bayes bound for a maximum entropy discrimination Markov network.

Theorem 3 of Zhu and Xing's lecture bounds the chance that a labelling has a mistake by

    Pr_training(margin ≤ γ) + O(√((KL(q ‖ prior) ln(N |Y|) / γ² + ln N + ln(1/δ)) / N))

for N examples with |Y| labellings. The O(·) hides a constant, so the terms are not a bound.
"""

from typing import Any

import numpy as np

from multicond.models.taggers.trees import Trees

MARGIN, RISK = 1.0, 0.05
"""γ, the margin that training asks for, and δ, the chance that the bound does not hold."""


def margins(model: Any, trees: Trees, labels: np.ndarray) -> np.ndarray:
    """Return how far each example's true labelling scores above the best of the others."""
    scores, nodes = trees.features @ model.coef_.T + model.intercept_, np.arange(len(labels))
    examples = np.repeat(np.arange(len(trees.sizes)), trees.sizes)

    def totals(labelling: np.ndarray) -> np.ndarray:
        edges = (trees.parents >= 0) * model.transitions_[labelling[trees.parents], labelling]
        return np.bincount(examples, scores[nodes, labelling] + edges, len(trees.sizes))

    # Any other labelling differs at some position, so forbid the true label at each in turn.
    best = np.full(len(trees.sizes), -np.inf)
    for position in range(trees.sizes.max()):
        is_long, constrained = trees.sizes > position, scores.copy()
        at = trees.starts[:-1][is_long] + position
        constrained[at, labels[at]] = scores.min() - 1e9
        rivals = totals(trees.best_labels(constrained, model.transitions_))
        best[is_long] = np.maximum(best, rivals)[is_long]
    return totals(labels) - best


def divergence(model: Any) -> float:
    """Return KL(q ‖ prior), for the posterior nearest the prior that has the model's mean."""
    means = np.concatenate([model.coef_.ravel(), model.intercept_, model.transitions_.ravel()])
    if model.prior == "gaussian":
        return float(means @ means / 2)
    roots = np.sqrt(1 + model.prior_strength * means**2)
    return float(np.sum(roots - 1 - np.log((1 + roots) / 2)))


def complexity(model: Any, trees: Trees) -> float:
    """Return the square root inside the O(·). |Y| is that of the largest training example."""
    n, log_labellings = len(trees.sizes), trees.sizes.max() * np.log(len(model.classes_))
    capacity = divergence(model) * (np.log(n) + log_labellings) / MARGIN**2
    return float(np.sqrt((capacity + np.log(n / RISK)) / n))
