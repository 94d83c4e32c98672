"""Learning one column's conditional: a sparse additive line, and then one tree.

The line carries the relations that are smooth, which a tree would cut into steps. The tree carries
the others, and how the noise differs between rows. A leaf keeps only shares or quantiles.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from multicond.models.tables.encoding.shapes import compress
from multicond.models.tables.synthesis import pruning
from multicond.models.tables.synthesis.conditional import LEVELS, Amount, Choice, quantile_at
from multicond.models.tables.synthesis.lines import Design
from multicond.models.tables.synthesis.marginal import Marginal
from multicond.models.tables.synthesis.router import Router
from multicond.models.tables.synthesis.sources import Sources, log_unit
from multicond.models.tables.trees.forest import Forest

MIN_LEAF_ROWS = 5
MAX_LEAVES, MAX_CHANCES = 512, 65_536
MIN_BITS, MIN_SQUARES = 2.0, 0.5
"""A tree is grown while a split gains this much in all its rows. It is then pruned."""
MAX_CONTRASTED = 16
SIZE_WEIGHT, VALUE_WEIGHT = 0.7, 1.5
"""Beside the residuals, a tree tells apart their sizes and the values themselves."""
WITHIN_A_VALUE = np.array([-3, -1, 1, 3]) / 8
SIMULATED_ROWS = 8192
LINK_SHARES = (1 - np.cos(np.linspace(0, np.pi, 129))) / 2
GOLDEN_RATIO = (1 + np.sqrt(5)) / 2


@dataclass(frozen=True)
class Learner:
    """Learns from some of the training rows."""

    sources: Sources
    rows: np.ndarray
    weights: np.ndarray
    """Those of ``rows``."""

    def choice(self, outcomes: np.ndarray, n_outcomes: int) -> Choice:
        from sklearn.tree import DecisionTreeClassifier  # It is slow to import.

        commonest = np.argsort(-np.bincount(outcomes), kind="stable")[:MAX_CONTRASTED]
        indicators = 1.0 * (outcomes == commonest[:, None])
        indicators -= indicators.mean(axis=1, keepdims=True)
        keys, crosses = self.sources.closest(self.rows, indicators)
        # The line is for the contrast between the outcomes that the sources tell best.
        contrast = np.linalg.eigh(crosses.T @ crosses)[1][:, -1] @ indicators
        design = Design.of(self.sources, keys, self.rows, self.weights, contrast)
        router = design.router(design.fit(contrast)[0])

        features = router.features(self.sources.places, self.rows).T
        max_leaves = int(np.clip(MAX_CHANCES // n_outcomes, 2, MAX_LEAVES))
        tree = DecisionTreeClassifier(criterion="entropy", **self._settings(MIN_BITS, max_leaves))
        if 2 * n_outcomes <= len(outcomes):
            grown = tree.fit(features, outcomes, self.weights, check_input=False).tree_
            router = _with_tree(router, grown, pruning.choice_costs(grown))
        leaves = router.leaves(features)
        masses = np.zeros((leaves.max() + 1, n_outcomes))
        np.add.at(masses, (leaves, outcomes), self.weights)
        return Choice(router, (masses / masses.sum(axis=1, keepdims=True)).astype(np.float32))

    def amount(self, numbers: np.ndarray, marginal: Marginal) -> Amount:
        from sklearn.tree import DecisionTreeRegressor  # It is slow to import.

        numbers = numbers.clip(*marginal.ends)
        router, scaled, n_terms = self._line_on_the_best_scale(numbers, marginal)
        features = router.features(self.sources.places, self.rows).T
        lines = features[:, -1].astype(np.float64)
        # A new row's error is larger than a training row's residual, by Akaike's factor.
        residuals = (scaled - lines) * np.sqrt((len(lines) + n_terms) / (len(lines) - n_terms))

        standard = _standardised(residuals)
        sizes = _standardised(np.sqrt(np.abs(standard)))
        responses = np.array([standard.clip(-3, 3), SIZE_WEIGHT * sizes, VALUE_WEIGHT * scaled]).T
        tree = DecisionTreeRegressor(**self._settings(MIN_SQUARES, MAX_LEAVES))
        grown = tree.fit(features, responses, self.weights, check_input=False).tree_
        costs = pruning.normal_costs(
            grown, tree.apply(features, check_input=False), np.array([residuals, scaled]).T
        )
        router = _with_tree(router, grown, costs)
        leaves = router.leaves(features)

        # A row stands for all the ranks of its value, or for those of its neighbours if it is rare.
        first, last = marginal.ranks_between(numbers, numbers)
        widths = np.maximum(last - first, self.sources.min_count / len(numbers))
        ranks = np.clip((first + last)[:, None] / 2 + widths[:, None] * WITHIN_A_VALUE, 0, 1)
        repeated = (own.repeat(len(WITHIN_A_VALUE)) for own in (leaves, self.weights))
        quantiles, link = _quantiles(ranks.ravel(), *repeated), np.zeros((2, 1))
        follows_line = _variances(residuals, leaves) < _variances(scaled, leaves)
        if follows_line.any():
            quantiles[follows_line] = _quantiles(residuals, leaves, self.weights)[follows_line]
            link = _link(lines, quantiles, leaves, ranks, self.weights * follows_line[leaves])
        return Amount(router, quantiles, follows_line, link, marginal)

    def _line_on_the_best_scale(
        self, numbers: np.ndarray, marginal: Marginal
    ) -> tuple[Router, np.ndarray, int]:
        """Try the normal scores, the numbers, and their logarithms if they are skewed.

        Return the best line, the standardised response on its scale, and its number of terms.
        """
        values, inverse = np.unique(numbers, return_inverse=True)
        scores = ndtri(np.mean(marginal.ranks_between(values, values), axis=0).clip(1e-3, 0.999))
        scales = [scores, values, *([compress(values, u)] if (u := log_unit(numbers)) else [])]
        first = _standardised(scores[inverse])
        keys, _ = self.sources.closest(self.rows, first[None])
        design, fits = Design.of(self.sources, keys, self.rows, self.weights, first), []
        for scale in scales:
            scaled = _standardised(scale[inverse])
            coefficients, lines = design.fit(scaled)
            by_value = np.empty(len(values))
            by_value[inverse] = scaled
            error = np.abs(np.interp(lines, by_value, scores) - scores[inverse]).mean()
            fits.append((error, coefficients, scaled))
        _, coefficients, scaled = min(fits, key=lambda fit: fit[0])
        return design.router(coefficients), scaled, int(np.count_nonzero(coefficients))

    def _settings(self, min_gain: float, max_leaves: int) -> dict[str, Any]:
        return {
            "min_samples_leaf": max(self.sources.min_count, MIN_LEAF_ROWS),
            "min_impurity_decrease": min_gain / len(self.rows),
            "max_leaf_nodes": max_leaves,
            "random_state": 0,
        }


def _with_tree(router: Router, tree: Any, costs: np.ndarray) -> Router:
    is_split = pruning.kept_splits(tree, costs)
    return replace(router, tree=Forest.numbering_leaves(tree, is_split) if is_split.any() else None)


def _link(
    lines: np.ndarray,
    quantiles: np.ndarray,
    leaves: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Simulate line + residual in the rows that have weight, and match that to their true ranks."""
    turns, running = np.arange(SIMULATED_ROWS), weights.cumsum()
    rows = np.searchsorted(running, (turns + 0.5) / SIMULATED_ROWS * running[-1])
    # The multiples of the golden ratio are spread more evenly than random levels would be.
    simulated = lines[rows] + quantile_at(quantiles[leaves[rows]], turns * GOLDEN_RATIO % 1)
    both = np.sort([simulated, ranks[rows, turns % ranks.shape[1]]])
    return both[:, np.rint(LINK_SHARES * turns[-1]).astype(int)]


def _standardised(numbers: np.ndarray) -> np.ndarray:
    centred = numbers - numbers.mean()
    return centred / (centred.std() or 1)


def _variances(numbers: np.ndarray, leaves: np.ndarray) -> np.ndarray:
    sizes = np.bincount(leaves)
    means = np.bincount(leaves, numbers) / sizes
    return np.bincount(leaves, (numbers - means[leaves]) ** 2) / sizes


def _quantiles(numbers: np.ndarray, leaves: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each leaf's weighted quantiles at ``LEVELS``."""
    order = np.lexsort((numbers, leaves))
    numbers, leaves, weights = numbers[order], leaves[order], weights[order]
    shares = weights / np.bincount(leaves, weights)[leaves]
    ranks = shares.cumsum() - shares / 2  # Those of leaf k lie between k and k + 1.
    firsts = np.flatnonzero(np.diff(leaves, prepend=-1))
    lasts = np.append(firsts[1:], len(leaves)) - 1
    wanted = np.arange(len(firsts))[:, None] + LEVELS
    wanted = wanted.clip(ranks[firsts, None], ranks[lasts, None])
    return np.interp(wanted, ranks, numbers).astype(np.float32)
