"""Multivariate adaptive regression splines (MARS), and the classifier that is built on them.

The splines are those of Friedman, "Multivariate Adaptive Regression Splines" (1991). The classifier
is the flexible discriminant analysis of Hastie, Tibshirani and Buja (1994), whose error on the
vowels is the best earlier result that Pal et al. cite.
"""

from itertools import product
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from multicond.utils.compat import Interval
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import fit_method

FALSE_KNOT_CHANCE = 0.05
"""Friedman's α, which sets how far knots keep from each other and from the ends of a column."""
MIN_GAIN = 1e-3
"""The forward pass stops once a step explains less than this share of what is left."""
MIN_NEW_VARIANCE = 0.01
"""A knot is skipped if the basis already explains all but this share of its hinge's variance."""
ROUNDING = 1e-10


class Hinge(NamedTuple):
    """The function max(0, sign · (x[column] − knot))."""

    column: int
    knot: float
    sign: int


Term = tuple[Hinge, ...]
"""A product of hinges on different columns. The empty product is the constant."""


class MARSClassifier(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis on hinge products that are chosen to predict the classes.

    Parameters
    ----------
    degree : int, default=2
        The maximum number of hinges in a product.
    max_steps : int, default=10
        Steps of the forward pass. Each adds one term or two.
    penalty : float, default=3.0
        Degrees of freedom that generalised cross-validation charges for a knot.
    n_components : int, default=None
        The number of discriminant directions in which classes are compared. By default, all.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    terms_ : list of tuple of Hinge
        The products that pruning kept, without the constant.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "degree": [Interval(Integral, 1, None, closed="left")],
        "max_steps": [Interval(Integral, 1, None, closed="left")],
        "penalty": [Interval(Real, 0, None, closed="left")],
        "n_components": [Interval(Integral, 1, None, closed="left"), None],
    }

    def __init__(
        self,
        degree: int = 2,
        max_steps: int = 10,
        penalty: float = 3.0,
        n_components: int | None = None,
    ) -> None:
        self.degree = degree
        self.max_steps = max_steps
        self.penalty = penalty
        self.n_components = n_components

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the terms, and find the discriminant directions among them."""
        data, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        # Scaled indicators have the same residuals as any orthonormal scores of the classes.
        targets = np.eye(len(counts))[codes] / np.sqrt(counts)
        with one_blas_thread():
            terms = grow(data, targets, self.degree, self.max_steps)
            kept = prune(evaluate(terms, data), targets, self.penalty)
        self.terms_ = [terms[index] for index in kept[1:]]
        self.priors_ = counts / len(codes)
        if self.terms_:
            self.discriminant_ = LinearDiscriminantAnalysis().fit(
                evaluate(self.terms_, data), codes
            )
        variates = self._variates(data)
        self.centroids_ = np.array([variates[codes == c].mean(axis=0) for c in range(len(counts))])
        # Versions of scikit-learn differ in the divisor of the covariance. R's is the row count.
        self.variances_ = np.mean((variates - self.centroids_[codes]) ** 2, axis=0)
        return self

    def _variates(self, data: np.ndarray) -> np.ndarray:
        """Return the leading discriminant coordinates, which are uncorrelated within a class."""
        if not self.terms_:
            return np.empty((len(data), 0))
        return self.discriminant_.transform(evaluate(self.terms_, data))[:, : self.n_components]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return p(class | x), of shape (n_samples, n_classes)."""
        check_is_fitted(self, "centroids_")
        variates = self._variates(validate_data(self, X, reset=False, dtype=np.float64))
        distances = ((variates[:, None] - self.centroids_) ** 2) @ (
            1 / np.maximum(self.variances_, 1e-12)
        )
        return softmax(np.log(self.priors_) - distances / 2, axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most probable class of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def evaluate(terms: list[Term], X: np.ndarray) -> np.ndarray:
    """Return the value of each term at each row."""
    basis = np.ones((len(X), len(terms)))
    for index, term in enumerate(terms):
        for column, knot, sign in term:
            basis[:, index] *= np.maximum(0, sign * (X[:, column] - knot))
    return basis


def grow(X: np.ndarray, targets: np.ndarray, degree: int, max_steps: int) -> list[Term]:
    """Return the constant, then the terms that each step of the forward pass adds.

    A step multiplies one term by the two hinges at one knot, choosing the term, column and knot
    that lower the squared error of all the targets most. As in Hastie and Tibshirani's program,
    only the rising hinge is added if some term already has the same set of columns.
    """
    terms: list[Term] = [()]
    orthonormal, orders = np.full((len(X), 1), len(X) ** -0.5), np.argsort(X, axis=0, kind="stable")
    total = np.sum((targets - targets.mean(axis=0)) ** 2)
    for _ in range(max_steps):
        residuals = targets - orthonormal @ (orthonormal.T @ targets)
        basis, left, splits = evaluate(terms, X), np.sum(residuals**2), []
        used = [{hinge.column for hinge in term} for term in terms]
        for (index, term), column in product(enumerate(terms), range(X.shape[1])):
            if len(term) < degree and column not in used[index]:
                x, values, order = X[:, column], basis[:, index], orders[:, column]
                knots = _allowed_knots(x[order], values[order], X.shape[1])
                is_pair = used[index] | {column} not in used
                best = _best_knot(x, values, knots, orthonormal, residuals, is_pair)
                splits.append((*best, column, term, is_pair))
        gain, knot, column, parent, is_pair = max(splits, key=lambda split: split[0])
        if gain <= MIN_GAIN * left or left <= MIN_GAIN * total:
            break
        for sign in (1, -1) if is_pair else (1,):
            term = (*parent, Hinge(column, knot, sign))
            direction = _new_direction(evaluate([term], X)[:, 0], orthonormal)
            if direction.any():
                terms.append(term)
                orthonormal = np.column_stack([orthonormal, direction])
    return terms


def _new_direction(values: np.ndarray, orthonormal: np.ndarray) -> np.ndarray:
    """Return the unit vector along what the basis leaves of ``values``, or zeros if nothing."""
    rest = values - orthonormal @ (orthonormal.T @ values)
    if rest @ rest <= ROUNDING * (values @ values):
        return np.zeros(len(values))
    return rest / np.linalg.norm(rest)


def _best_knot(
    x: np.ndarray,
    parent: np.ndarray,
    knots: np.ndarray,
    orthonormal: np.ndarray,
    residuals: np.ndarray,
    is_pair: bool,
) -> tuple[float, float]:
    """Return the largest fall in squared error from hinges on ``x``, and their knot.

    With the parent b in the basis, a pair spans the same as b·x and b·(x − t)₊, and the first does
    not depend on the knot t. A column h lowers the error by ‖hᵀ residuals‖² over the squared length
    of its part outside the basis.
    """
    linear = _new_direction(parent * (x - x.mean()), orthonormal) if is_pair else np.zeros(len(x))
    slopes, rows = linear @ residuals, np.flatnonzero(parent)
    hinges = np.maximum(0, x[rows] - knots[:, None]) * parent[rows]
    squares = np.einsum("kn,kn->k", hinges, hinges)
    with_basis, with_linear = (hinges @ orthonormal[rows]) ** 2, hinges @ linear[rows]
    new, variance = squares - with_basis.sum(axis=1) - with_linear**2, squares - with_basis[:, 0]
    usable = new > np.maximum(MIN_NEW_VARIANCE * variance, ROUNDING * squares)
    if not usable.any():
        return float(slopes @ slopes), float(x.min())  # That hinge is the linear term.
    with_residuals = hinges @ residuals[rows] - np.outer(with_linear, slopes)
    gains = (with_residuals[usable] ** 2).sum(axis=1) / new[usable]
    return float(slopes @ slopes + gains.max()), float(knots[usable][gains.argmax()])


def _allowed_knots(x: np.ndarray, parent: np.ndarray, width: int) -> np.ndarray:
    """Return the values of sorted ``x`` that Friedman's spans allow, among ``width`` columns.

    The spans keep a knot from fitting a run of errors of one sign that arose by chance.
    """
    chance = -np.log1p(-FALSE_KNOT_CHANCE) / (width * np.count_nonzero(parent))
    between, from_end = int(-np.log2(chance) / 2.5), int(3 - np.log2(FALSE_KNOT_CHANCE / width))
    ranks = np.arange(from_end, len(x) - from_end + 1)
    places = ranks[ranks % between == 0] - 1
    return x[places[(parent[places + 1] > 0) & (x[places] > x[places - 1])]]


def prune(basis: np.ndarray, targets: np.ndarray, penalty: float) -> list[int]:
    """Drop the least useful column in turn, and return the set with the best score.

    Column 0, the constant, is always kept. The score is generalised cross-validation: the squared
    error over (1 − d/n)². Each other term adds 1 + penalty/2 to the degrees of freedom d, since two
    terms share a knot.
    """
    basis, scores = basis / np.linalg.norm(basis, axis=0), {}
    kept = list(range(basis.shape[1]))
    while True:
        inverse = np.linalg.pinv(basis[:, kept])
        coefficients = inverse @ targets
        error = np.sum((targets - basis[:, kept] @ coefficients) ** 2)
        spare = 1 - (1 + (len(kept) - 1) * (1 + penalty / 2)) / len(basis)
        scores[tuple(kept)] = error / spare**2 if spare > 0 else np.inf
        if len(kept) == 1:
            return list(min(scores, key=scores.__getitem__))
        # Without column j the squared error rises by ‖β_j‖² / [(BᵀB)⁻¹]_jj.
        rises = (coefficients**2).sum(axis=1) / (inverse**2).sum(axis=1)
        del kept[1 + int(rises[1:].argmin())]
