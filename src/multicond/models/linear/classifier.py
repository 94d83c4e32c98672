"""Maximum entropy discrimination for classes."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from multicond.models.linear.base import BaseMaxMargin
from multicond.solvers.margin.problem import forest_of, labelling
from multicond.utils.labels import (
    ScoringClassifierMixin,
    against_first_if_binary,
    encode_all_labels,
    flat_if_binary,
)
from multicond.utils.state import Checker
from multicond.utils.validation import Seed, fit_method, validate_matrix


class MaxMarginClassifier(ScoringClassifierMixin, BaseMaxMargin):
    """A linear classifier by maximum entropy discrimination, on dense or sparse features.

    It finds a distribution q over the weights w that minimises::

        KL(q(w) ‖ prior) + C Σ_i max_y [1(y ≠ y_i) + E_q score(y) − E_q score(y_i)]

    where KL is the Kullback–Leibler divergence. With the Gaussian prior, that is the multiclass
    support vector machine of Crammer and Singer. Scale the features first.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the hinge loss.
    prior : {"gaussian", "laplace"}, default="gaussian"
        The prior on the weights: a standard normal, or a Laplace density, which shrinks the weights
        of irrelevant features more strongly.
    prior_strength : float, default=100
        λ of the Laplace prior, whose variance is 2/λ. When raising it, raise C in proportion.
    fit_intercept : bool, default=True
        Whether to add a constant feature, whose weights have the same prior as the others.
    max_iter : int, default=1000
        The maximum number of passes over the examples.
    tol : float, default=1e-3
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
        The posterior mean of the weights. With two classes there is one row: the second class's
        weights minus the first's.
    intercept_ : ndarray of shape (n_classes,)
        The weights of the constant feature. With two classes there is one entry, as for ``coef_``.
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
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    MaxMarginTagger : The same learning method for chains and trees of labels.
    sklearn.svm.LinearSVC : With ``multi_class="crammer_singer"``, the Gaussian prior's model.

    References
    ----------
    Zhu and Xing, "Maximum entropy discrimination Markov networks", 2009.

    Examples
    --------
    >>> X, y = [[0, 1], [0, 2], [1, 0], [2, 0]], ["up", "up", "right", "right"]
    >>> model = MaxMarginClassifier(random_state=0).fit(X, y)
    >>> model.predict([[0, 3], [3, 1]]).tolist()
    ['up', 'right']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMaxMargin._parameter_constraints,
        "fit_intercept": ["boolean"],
    }

    def __init__(
        self,
        C: float = 1.0,
        *,
        prior: str = "gaussian",
        prior_strength: float = 100,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-3,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.C = C
        self.prior = prior
        self.prior_strength = prior_strength
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the weights.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.
        y : array-like of shape (n_samples,)
            The class labels.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        data = validate_matrix(self, X, reset=True, dtype=np.float64)
        self.classes_, labels = encode_all_labels(y)
        check_consistent_length(data, labels)
        problem = labelling(forest_of(self._with_constant(data)), labels, len(self.classes_))
        weights = against_first_if_binary(self._solve(problem).T)
        self.coef_, self.intercept_ = weights[:, :-1].copy(), weights[:, -1].copy()
        self._fold_constant_features(data)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the score of each class.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The features.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes) or (n_samples,)
            With two classes, the second class's score minus the first's.
        """
        check_is_fitted(self, "coef_")
        data = validate_matrix(self, X, reset=False, dtype=np.float64)
        return flat_if_binary(data @ self.coef_.T + self.intercept_)

    def _check_state(self, check: Checker) -> None:
        _, n_scores = check.classes()
        check.array("coef_", np.float64, n_scores, self.n_features_in_)
        check.array("intercept_", np.float64, n_scores)
