"""Partially observed max-margin Markov networks."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import gen_batches

from multicond.models.linear.base import POSITIVE
from multicond.models.taggers.hidden import (
    HiddenNodes,
    by_state,
    fit_prior,
    hidden_nodes,
    hidden_prior,
)
from multicond.models.taggers.margin_tagger import BaseMarginTagger
from multicond.models.taggers.trees import Trees
from multicond.solvers.margin.problem import Problem
from multicond.solvers.margin.solver import Solution
from multicond.utils.compat import Interval
from multicond.utils.state import SOME, Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators

BLOCK_NODES = 4096


class LatentMaxMarginTagger(BaseMarginTagger):
    """A max-margin Markov network with hidden nodes.

    This is the partially observed maximum entropy discrimination Markov network (PoMEN). It takes
    the same input as ``MaxMarginTagger``.

    Each labelled node v is joined to a hidden node, whose state z chooses the weights in its score
    x_v·w[z, y_v]. A state is a soft cluster of the features, such as a style of handwriting: its
    prior p₀(z | x) comes from k-means. With KL the Kullback–Leibler divergence, the fit minimises::

        KL(q(w) ‖ prior) + κ Σ KL(q(z) ‖ p₀(z | x)) + C Σ hinge loss of the expected score

    Predictions average over p₀(z | x). With one hidden state, this is ``MaxMarginTagger``.

    Parameters
    ----------
    n_hidden_states : int, default=8
        The number of states of a hidden node. Time and memory grow in proportion.
    C : float, default=0.1
        The weight of the hinge loss. Values from 0.01 to 10 are worth searching.
    prior : {"gaussian", "laplace"}, default="gaussian"
        The prior on the weights: a standard normal, or a Laplace density, which shrinks the weights
        of irrelevant features more strongly.
    prior_strength : float, default=10
        λ of the Laplace prior, whose variance is 2/λ. When raising it, raise C in proportion.
    hidden_prior_strength : float, default=10
        κ, which keeps q(z) close to its prior. The published model has κ = 1, at which q(z) can
        overfit the training labels. Infinity fixes q(z) at its prior, which is often as accurate.
    temperature : float, default=0.2
        The bandwidth of p₀, as a multiple of the mean squared distance to the nearest centre.
        Larger values give softer clusters.
    supervision : {"nodes", "leaves"}, default="nodes"
        With "nodes", every node is labelled and has a hidden node of its own. With "leaves", the
        leaves of a tree are labelled, as a chain in the order of their rows, and their parents are
        the hidden nodes. The other nodes' labels are not read, and are predicted as None.
    scheme : {"BIO"} or None, default=None
        With "BIO" (begin, inside, outside), an I- tag is predicted only after a B- or I- tag of the
        same type. It does not affect training, so it can be set after ``fit``.
    calibration_fraction : float, default=0.2
        The fraction of the examples in each held-out fold that calibrates ``predict_marginals``. At
        most five folds are held out, with at most about 10,000 nodes in all. The final weights are
        fitted to all the examples. With 0, fitting is quicker and there are no marginals.
    fit_intercept : bool, default=True
        Whether to add a constant feature, whose weights have the same prior as the others.
    max_iter : int, default=300
        The maximum number of passes over the examples, in all rounds together.
    tol : float, default=1e-2
        The duality gap at which to stop, as a fraction of the objective.
    random_state : int, RandomState or None, default=None
        Seeds the clustering and the order of the examples.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    coef_ : ndarray of shape (n_hidden_states, n_classes, n_features)
        The posterior mean of w.
    intercept_ : ndarray of shape (n_hidden_states, n_classes)
        The weights of the constant feature.
    transitions_ : ndarray of shape (n_classes, n_classes)
        The score of a pair of labels, with a row for the parent or previous node.
    centres_ : ndarray of shape (n_hidden_states, n_features)
        The centre of each hidden state.
    bandwidth_ : float
        p₀(z | x) is about proportional to exp(−‖x − centre‖² / bandwidth).
    vocabulary_ : dict or None
        The column of each named feature, such as "word:the". None if ``X`` had matrices.
    calibration_temperature_ : float or None
        The temperature by which ``predict_marginals`` divides the scores, or None if not
        calibrated.
    duality_gap_ : float
        The duality gap of the last convex problem that was solved, as a fraction of its objective.
    history_ : ndarray of shape (n_iter_,)
        The dual objective after each pass.
    n_iter_ : int
        The number of passes made.
    converged_ : bool
        Whether the fit met ``tol``.
    n_features_in_ : int
        Number of features of a node.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if the matrices had text column names.

    See Also
    --------
    MaxMarginTagger : The same network with no hidden nodes, which is quicker.

    References
    ----------
    Zhu, Xing and Zhang, "Partially observed maximum entropy discrimination Markov networks", 2008.

    Examples
    --------
    >>> X = [[{"word": word} for word in text.split()] for text in ("the dog runs", "dogs run")]
    >>> y = [["det", "noun", "verb"], ["noun", "verb"]]
    >>> LatentMaxMarginTagger(2, C=10, random_state=0).fit(X, y).predict(X[1:])
    [['noun', 'verb']]
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMarginTagger._parameter_constraints,
        "n_hidden_states": [Interval(Integral, 1, None, closed="left")],
        "hidden_prior_strength": [Interval(Real, 0, np.inf, closed="right")],
        "temperature": [POSITIVE],
    }

    def __init__(
        self,
        n_hidden_states: int = 8,
        *,
        C: float = 0.1,
        prior: str = "gaussian",
        prior_strength: float = 10,
        hidden_prior_strength: float = 10,
        temperature: float = 0.2,
        supervision: str = "nodes",
        scheme: str | None = None,
        calibration_fraction: float = 0.2,
        fit_intercept: bool = True,
        max_iter: int = 300,
        tol: float = 1e-2,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_hidden_states = n_hidden_states
        self.C = C
        self.prior = prior
        self.prior_strength = prior_strength
        self.hidden_prior_strength = hidden_prior_strength
        self.temperature = temperature
        self.supervision = supervision
        self.scheme = scheme
        self.calibration_fraction = calibration_fraction
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : list
            For each example, a list of feature dicts, a matrix, or a pair (nodes, parents).
        y : list
            For each example, a sequence of labels.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        trees, labelled, labels = self._read_training(X, y)
        features, owners = hidden_nodes(trees, self.supervision)
        self.centres_, self.bandwidth_ = fit_prior(
            features, self.n_hidden_states, self.temperature, generators(self.random_state)[0]
        )
        own, n_labels = self._with_constant(labelled.features), len(self.classes_)
        hidden = HiddenNodes(labelled, own, labels, n_labels, owners, self._prior(features))
        strength = self.hidden_prior_strength

        def update_hidden(solution: Solution) -> tuple[Problem, float]:
            C = self.C / strength
            posteriors = hidden.posteriors(solution, C, self.tol / 10 * C * solution.hinges.mean())
            return hidden.problem(posteriors), strength * hidden.divergence(posteriors)

        is_frozen = strength == np.inf or self.n_hidden_states == 1
        descent = self._descend(hidden.problem(hidden.priors), None if is_frozen else update_hidden)
        self._calibrate_and_store(descent, trees, labelled, labels)
        return self

    def _set_weights(self, weights: np.ndarray) -> None:
        n_labels = len(self.classes_)
        table = by_state(weights, len(self.centres_), n_labels)
        # Keep each feature's weights contiguous, or SciPy would copy them at each prediction.
        self.coef_ = np.asfortranarray(table[:-1].transpose(1, 2, 0))
        self.intercept_, self.transitions_ = table[-1].copy(), weights[-n_labels:].T.copy()

    def _prior(self, features: Any) -> np.ndarray:
        with one_blas_thread():
            return hidden_prior(features, self.centres_, self.bandwidth_)

    def _node_scores(self, trees: Trees, labelled: Trees) -> np.ndarray:
        features, owners = hidden_nodes(trees, self.supervision)
        shares, by_feature = self._prior(features)[owners], self.coef_.T
        scores = shares @ self.intercept_
        with one_blas_thread():
            for block in gen_batches(len(shares), BLOCK_NODES):
                flat = labelled.features[block] @ by_feature.reshape(len(by_feature), -1)
                each = flat.reshape(-1, *by_feature.shape[1:])  # nodes, labels, states
                scores[block] += np.einsum("nls,ns->nl", each, shares[block])
        return scores

    def _feature_weights(self) -> dict[str, np.ndarray]:
        states = {f"state {state}": weights for state, weights in enumerate(self.coef_)}
        return {"weight": self.coef_.mean(axis=0), **states}

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        n_states, n_features = check.array("centres_", np.float64, SOME, self.n_features_in_)
        check.numbers("bandwidth_")
        check.array("coef_", np.float64, n_states, len(self.classes_), n_features)
        check.array("intercept_", np.float64, n_states, len(self.classes_))
