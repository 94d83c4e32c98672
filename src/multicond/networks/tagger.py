"""Max-margin Markov networks on chains and trees."""

from typing import Any, ClassVar, Self

import numpy as np

from multicond._compat import StrOptions
from multicond.fitting import Seed, fit_method
from multicond.margin.problem import labelling
from multicond.networks.base import BaseMaxMargin
from multicond.networks.tagging import TaggerMixin
from multicond.networks.trees import Trees


class MaxMarginTagger(TaggerMixin, BaseMaxMargin):
    """A max-margin Markov network, which labels every node of a chain or a tree.

    A labelling scores Σ_v x_v·w[y_v] + Σ_v T[y_parent(v), y_v], and the true one must lead each
    other by their Hamming distance. With the Gaussian prior this is M3N, and with the Laplace
    prior it is Laplace MaxEnDNet.

    ``X`` is a list of examples. A dense or sparse matrix of nodes by features is a chain. A pair
    ``(matrix, parents)`` is a tree, where ``parents`` has each node's parent's row, or −1 for a
    root. ``y`` is a list with a sequence of labels for each example.

    Parameters
    ----------
    C : float, default=0.1
        The weight of the hinge. Search from 0.01 to 10.
    prior : {"gaussian", "laplace"}, default="gaussian"
        N(0, I), or the Laplace density, which shrinks the weights of irrelevant features.
    prior_strength : float, default=10
        λ of the Laplace prior, whose variance is 2/λ. When raising it, raise C in proportion.
    supervision : {"nodes", "leaves"}, default="nodes"
        With "leaves", only the leaves of a tree are labelled, as a chain in the order of their
        rows. The other nodes' labels are not read, and are predicted as None.
    fit_intercept : bool, default=True
        Whether to add a constant feature, whose weights have the same prior as the others.
    max_iter : int, default=300
        Most passes over the examples.
    tol : float, default=1e-2
        The duality gap at which to stop, as a share of the objective.
    random_state : int, RandomState or None, default=None
        Seeds the order of the examples.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (n_classes, n_features)
        The posterior mean of w.
    intercept_ : ndarray of shape (n_classes,)
        The weights of the constant feature.
    transitions_ : ndarray of shape (n_classes, n_classes)
        T, with a row for the label of the parent or previous node.
    duality_gap_ : float
        The final gap as a share of the objective; under the Laplace prior, of the last round.
    history_ : ndarray of shape (n_iter_,)
        The dual objective after each pass.
    n_iter_ : int
        Passes made.
    converged_ : bool
        Whether the fit met ``tol``.
    n_features_in_ : int
        Number of features of a node.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if the matrices had text column names.

    Examples
    --------
    >>> X, y = [[[1, 0], [0, 0], [0, 0]], [[0, 1], [0, 0], [0, 0]]], ["aaa", "bbb"]
    >>> MaxMarginTagger(C=10, random_state=0).fit(X, y).predict([[[0, 1], [0, 0]]])[0].tolist()
    ['b', 'b']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMaxMargin._parameter_constraints,
        "supervision": [StrOptions({"nodes", "leaves"})],
        "fit_intercept": ["boolean"],
    }

    def __init__(
        self,
        C: float = 0.1,
        *,
        prior: str = "gaussian",
        prior_strength: float = 10,
        supervision: str = "nodes",
        fit_intercept: bool = True,
        max_iter: int = 300,
        tol: float = 1e-2,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.C = C
        self.prior = prior
        self.prior_strength = prior_strength
        self.supervision = supervision
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        """Fit the weights to a list of chains or trees, and a list of their labellings."""
        _, labelled, labels = self._read_training(X, y)
        forest = labelled.forest(self._with_constant(labelled.features))
        weights = self._solve(labelling(forest, labels, len(self.classes_)))
        coef, intercept, transitions = np.split(weights, [self.n_features_in_, -len(self.classes_)])
        self.coef_, self.intercept_ = coef.T.copy(), intercept[0].copy()
        self.transitions_ = transitions.T.copy()
        return self

    def _decode(self, trees: Trees, labelled: Trees) -> np.ndarray:
        scores = labelled.features @ self.coef_.T + self.intercept_
        return labelled.best_labels(scores, self.transitions_)
