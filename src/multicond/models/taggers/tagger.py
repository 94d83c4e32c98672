"""Max-margin Markov networks on chains and trees."""

from typing import Any, Self

import numpy as np

from multicond.models.taggers.margin_tagger import BaseMarginTagger
from multicond.models.taggers.trees import Trees
from multicond.solvers.margin.problem import labelling
from multicond.utils.state import Checker
from multicond.utils.validation import Seed, fit_method


class MaxMarginTagger(BaseMarginTagger):
    """A max-margin Markov network, which labels every node of a chain or a tree.

    The score of a labelling y is a sum over the nodes v::

        Σ_v x_v·w[y_v] + Σ_v T[y_parent(v), y_v]

    Training asks the true labelling to outscore every other by at least their Hamming distance.
    With the Gaussian prior this is the max-margin Markov network (M3N). With the Laplace prior it
    is the Laplace maximum entropy discrimination Markov network (MaxEnDNet).

    ``X`` is a list of examples, and ``y`` has a sequence of labels for each. A sentence is a list
    with a dict of features for each token, as sklearn-crfsuite takes, or else a dense or sparse
    matrix of nodes by features. A pair ``(nodes, parents)`` is a tree, where ``parents`` has the
    position of each node's parent, or −1 for a root. A token's dict may hold vectors of numbers,
    such as a word's embedding.

    Parameters
    ----------
    C : float, default=0.1
        The weight of the hinge loss. Values from 0.01 to 10 are worth searching.
    prior : {"gaussian", "laplace"}, default="gaussian"
        The prior on the weights: a standard normal, or a Laplace density, which shrinks the weights
        of irrelevant features more strongly.
    prior_strength : float, default=10
        λ of the Laplace prior, whose variance is 2/λ. When raising it, raise C in proportion.
    supervision : {"nodes", "leaves"}, default="nodes"
        With "leaves", only the leaves of a tree have labels, and they are joined into a chain in
        the order of their rows. The other nodes' labels are not read, and are predicted as None.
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
        The maximum number of passes over the examples.
    tol : float, default=1e-2
        The duality gap at which to stop, as a fraction of the objective.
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
    vocabulary_ : dict or None
        The column of each named feature, such as "word:the". None if ``X`` had matrices.
    calibration_temperature_ : float or None
        The temperature by which ``predict_marginals`` divides the scores, or None if not
        calibrated.
    duality_gap_ : float
        The final duality gap, as a fraction of the objective. The Laplace prior is fitted by a
        series of convex problems, and this is the gap of the last.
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
    LatentMaxMarginTagger : Adds hidden states that choose the weights.
    multicond.metrics.chunk_f1 : Scores BIO tags by whole chunks.

    References
    ----------
    Taskar, Guestrin and Koller, "Max-margin Markov networks", 2003.

    Zhu and Xing, "Maximum entropy discrimination Markov networks", 2009.

    Examples
    --------
    >>> X = [[{"word": word} for word in text.split()] for text in ("the dog runs", "dogs run")]
    >>> y = [["B-NP", "I-NP", "B-VP"], ["B-NP", "B-VP"]]
    >>> tagger = MaxMarginTagger(C=10, scheme="BIO", random_state=0).fit(X, y)
    >>> tagger.predict([[{"word": "the"}, {"word": "cat"}, {"word": "runs"}]])
    [['B-NP', 'I-NP', 'B-VP']]
    """

    def __init__(
        self,
        C: float = 0.1,
        *,
        prior: str = "gaussian",
        prior_strength: float = 10,
        supervision: str = "nodes",
        scheme: str | None = None,
        calibration_fraction: float = 0.2,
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
        forest = labelled.forest(self._with_constant(labelled.features))
        descent = self._descend(labelling(forest, labels, len(self.classes_)))
        self._calibrate_and_store(descent, trees, labelled, labels)
        return self

    def _set_weights(self, weights: np.ndarray) -> None:
        coef, intercept, transitions = np.split(weights, [self.n_features_in_, -len(self.classes_)])
        # Keep each feature's weights contiguous, or SciPy would copy them at each prediction.
        self.coef_, self.intercept_ = coef.copy().T, intercept[0].copy()
        self.transitions_ = transitions.T.copy()

    def _node_scores(self, trees: Trees, labelled: Trees) -> np.ndarray:
        return labelled.features @ self.coef_.T + self.intercept_

    def _feature_weights(self) -> dict[str, np.ndarray]:
        return {"weight": self.coef_}

    def _check_state(self, check: Checker) -> None:
        super()._check_state(check)
        check.array("coef_", np.float64, len(self.classes_), self.n_features_in_)
        check.array("intercept_", np.float64, len(self.classes_))
