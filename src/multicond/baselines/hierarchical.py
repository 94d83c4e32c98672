"""PoMEN and the three hierarchical models that it is compared with, on one tree and one score.

A node v takes a state s_v, and the tree scores Σ_v x_v·w[s_v] + Σ_v T[s_parent(v), s_v]. Leaves are
level 0, and any other node is one level above its lowest child. The lowest ``labelled_levels`` have
labels, each level its own set, and the nodes above them are hidden.

    training       every level labelled    upper levels hidden
    likelihood     hierarchical CRF        partially observed hierarchical CRF
    margin         hierarchical M3N        PoMEN

A CRF is a conditional random field. ``multicond.models.taggers`` spells out M3N and PoMEN.
"""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import rel_entr, softmax

from multicond.baselines.hidden_priors import ClusterPrior, LearntPrior
from multicond.baselines.tree_crf import FORBIDDEN, Graph, TreeCRF
from multicond.models.linear.base import POSITIVE, BaseMaxMargin
from multicond.models.taggers.tagging import TaggerMixin
from multicond.models.taggers.trees import Trees
from multicond.solvers.margin.latent import Links, tilts_of
from multicond.solvers.margin.problem import ROOT, Problem, costed, side_by_side
from multicond.solvers.margin.solver import Solution
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.validation import Seed, fit_method, generators

COUNT = Interval(Integral, 1, None, closed="left")


class HierarchyMixin(TaggerMixin):
    """A tagger of a tree's lowest levels, or of all of them if ``labelled_levels`` is None."""

    labelled_levels: int | None

    def _observed(self, trees: Trees) -> np.ndarray:
        return np.flatnonzero(trees.levels() < (self.labelled_levels or np.inf))

    def _labelled(self, trees: Trees) -> Trees:
        return trees.only(self._observed(trees))

    def _read_training(self, X: Any, y: Any) -> tuple[Trees, Trees, np.ndarray]:
        trees, labelled, labels = super()._read_training(X, y)
        levels = trees.levels()[self._observed(trees)]
        self.level_labels_ = np.zeros((levels.max() + 1, len(self.classes_)), bool)
        self.level_labels_[levels, labels] = True
        return trees, labelled, labels

    def _candidates(self, trees: Trees) -> np.ndarray:
        """Return, for each labelled node, a mask of the labels that its level had in training."""
        return self.level_labels_.take(trees.levels()[self._observed(trees)], axis=0, mode="clip")


class HierarchicalCRF(HierarchyMixin, TreeCRF):
    """The hierarchy trained by likelihood, which sums over the states of the hidden nodes."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TreeCRF._parameter_constraints,
        "labelled_levels": [COUNT, None],
    }

    def __init__(
        self,
        labelled_levels: int | None = None,
        n_hidden_states: int = 16,
        c2: float = 1.0,
        max_iter: int = 1000,
        random_state: Seed = None,
    ) -> None:
        self.labelled_levels = labelled_levels
        self.n_hidden_states = n_hidden_states
        self.c2 = c2
        self.max_iter = max_iter
        self.random_state = random_state

    def _graph(self, trees: Trees, labelled: Trees) -> Graph:
        observed, n_labels = self._observed(trees), len(self.classes_)
        n_hidden = self.n_hidden_states if self.labelled_levels else 0
        owners = np.append(np.arange(n_labels), np.full(n_hidden, -1))
        allowed = np.tile(owners < 0, (len(trees.parents), 1))
        allowed[observed] = np.pad(self._candidates(trees), [(0, 0), (0, n_hidden)])
        return Graph(trees, observed, owners, allowed)


class HierarchicalM3N(HierarchyMixin, BaseMaxMargin):
    """The hierarchy trained by margin. With hidden nodes it is PoMEN.

    The true labelling and its rival share the hidden states z, so every term without a label
    cancels from the margin, and its weights stay at zero. What is left of z is T[z, label] on the
    edges from a hidden parent to a labelled child. Predictions average over the prior p₀(z | x),
    which ``hidden_prior`` chooses. "clusters" has ``n_hidden_states`` and a ``temperature``, and
    "learnt" has a state for each label. ``hidden_prior_strength`` is as in
    ``LatentMaxMarginTagger``.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMaxMargin._parameter_constraints,
        "labelled_levels": [COUNT, None],
        "n_hidden_states": [COUNT],
        "hidden_prior_strength": [Interval(Real, 0, np.inf, closed="right")],
        "hidden_prior": [StrOptions({"clusters", "learnt"})],
        "temperature": [POSITIVE],
    }
    prior, fit_intercept, verbose = "gaussian", True, False

    def __init__(
        self,
        labelled_levels: int | None = None,
        n_hidden_states: int = 16,
        C: float = 0.1,
        hidden_prior_strength: float = 10,
        hidden_prior: str = "clusters",
        temperature: float = 0.2,
        max_iter: int = 1000,
        tol: float = 1e-2,
        random_state: Seed = None,
    ) -> None:
        self.labelled_levels = labelled_levels
        self.n_hidden_states = n_hidden_states
        self.C = C
        self.hidden_prior_strength = hidden_prior_strength
        self.hidden_prior = hidden_prior
        self.temperature = temperature
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _hidden_parents(self, trees: Trees) -> tuple[np.ndarray, np.ndarray]:
        """Return which labelled nodes have a hidden parent, and that parent or else the node."""
        observed = self._observed(trees)
        parents = trees.parents[observed]
        is_linked = (parents != ROOT) & ~np.isin(parents, observed)
        return is_linked, np.where(is_linked, parents, observed)

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        trees, labelled, labels = self._read_training(X, y)
        is_linked, above = self._hidden_parents(trees)
        # The latent step needs a variable for every node. One with no edge stays at its prior.
        variables, owners = np.unique(above, return_inverse=True)
        priors = self._fit_prior(trees, variables, owners[is_linked], labels[is_linked])
        own, n_labels = self._with_constant(labelled.features), len(self.classes_)
        is_wrong = labels[:, None] != np.arange(n_labels)
        losses = np.where(self._candidates(trees), is_wrong, FORBIDDEN)
        blocks = [own.shape[1], -n_labels]

        def problem(posteriors: np.ndarray) -> Problem:
            features = side_by_side(own, is_linked[:, None] * posteriors[owners])
            return costed(labelled.forest(features), labels, losses)

        def update_hidden(solution: Solution) -> tuple[Problem, float]:
            by_feature, by_state, _ = np.split(solution.weights[:, :n_labels], blocks)
            gains = (own @ by_feature)[:, None] + is_linked[:, None, None] * by_state
            links = Links(owners, np.arange(len(labels)), gains)
            C, edges = self.C / self.hidden_prior_strength, solution.weights[-n_labels:]
            tol = self.tol / 10 * C * solution.hinges.mean()
            tilts = tilts_of(first, solution.duals, np.log(priors), links, edges, C, tol)
            posteriors = softmax(np.log(priors) + tilts, axis=1)
            divergence = rel_entr(posteriors, priors).sum()
            return problem(posteriors), self.hidden_prior_strength * divergence

        first = problem(priors)
        is_frozen = self.hidden_prior_strength == np.inf or priors.shape[1] == 1
        weights = self._solve(first, None if is_frozen else update_hidden)
        self.weights_, self.hidden_transitions_, transitions = np.split(weights, blocks)
        self.transitions_ = transitions.T
        return self

    def _fit_prior(
        self, trees: Trees, variables: np.ndarray, owners: np.ndarray, labels: np.ndarray
    ) -> np.ndarray:
        """Return each variable's p₀, given the variable and the label of each linked child."""
        self.hidden_prior_: ClusterPrior | LearntPrior | None = None
        if not len(owners):
            return np.ones((len(variables), 1))
        counts = np.zeros((len(variables), len(self.classes_)))
        np.add.at(counts, (owners, labels), 1)
        is_hidden, (random,) = counts.any(axis=1), generators(self.random_state)
        clusters = ClusterPrior(self.n_hidden_states, self.temperature, random)
        self.hidden_prior_ = LearntPrior() if self.hidden_prior == "learnt" else clusters
        commonest = counts[is_hidden].argmax(axis=1)
        found = self.hidden_prior_.fit_predict(trees, variables[is_hidden], commonest)
        priors = np.full((len(variables), found.shape[1]), 1 / found.shape[1])
        priors[is_hidden] = found
        return priors

    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        is_linked, above = self._hidden_parents(trees)
        scores = self._with_constant(labelled.features) @ self.weights_
        if self.hidden_prior_ and is_linked.any():
            priors = self.hidden_prior_.predict(trees, above[is_linked])
            scores[is_linked] += priors @ self.hidden_transitions_
        scores = np.where(self._candidates(trees), scores, FORBIDDEN)
        return labelled.best_labels(scores, self.transitions_)
