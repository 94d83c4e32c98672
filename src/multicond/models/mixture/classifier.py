"""The Gaussian mixture classifier, and how it is fitted."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_consistent_length, check_random_state

from multicond.models.mixture.base import BaseMixture
from multicond.models.mixture.components import Components
from multicond.models.mixture.covariance import COVARIANCE_TYPES
from multicond.models.mixture.em import SMALLEST_FLOOR, expectation_maximisation
from multicond.models.mixture.problem import Problem
from multicond.models.mixture.rows import Rows, canonical_rows
from multicond.models.mixture.scaling import centre_and_variance, rescale
from multicond.models.mixture.starts import STARTS
from multicond.models.mixture.state import check_mixture, with_fitted_covariance_type
from multicond.solvers.lbfgs import Ascent
from multicond.solvers.objective import NAMED_OBJECTIVES, Term, parse_terms, resolve_objective
from multicond.utils.compat import Interval, StrOptions, check_sample_weight
from multicond.utils.labels import encode_labels
from multicond.utils.state import Checker
from multicond.utils.threads import map_in_threads, one_blas_thread
from multicond.utils.validation import (
    Seed,
    check_unmasked,
    fit_method,
    progress_bar,
    warn_user,
)


class MixtureClassifier(BaseMixture):
    """A Gaussian mixture for each class, trained for the predictions that you choose.

    The model is p(x, c) = Σ_k π_k N(x; μ_k, Σ_k), summed over the components k of class c (Pal
    et al., section 2.1). The fit maximises a weighted sum of conditional log-likelihoods.
    NaN in ``X`` is a missing value and is marginalised exactly, in the fit and in every
    prediction. None, NaN or "" in ``y`` marks an unlabelled row. A masked entry counts as NaN.

    Parameters
    ----------
    n_components : int, default=2
        The number of components in each class. A class with fewer distinct rows gets one per row.
    covariance_type : {"full", "tied", "diag", "spherical"}, default="full"
        As in ``GaussianMixture``. "tied" shares one matrix among all classes.
    objective : {"hybrid", "multi", "joint", "conditional"} or dict, default="hybrid"
        A dict from terms to their weights, or the name of such a dict. The term ``"y|x"`` is
        log p(y | x). A term may use the label ``y``, all columns ``x``, and the names in ``views``.
        With b the ``generative_weight``, "hybrid" is ``{"y|x": 1, "x,y": b}`` and "multi" is
        ``{"y|x": 1, "x|y": b}``.
    generative_weight : float, default=0.1
        The weight b above. Pal et al. use 1.
    views : dict, default=None
        Names for groups of columns, each given as a list of positions or names, or a slice.
    covariance_shrinkage : float or "auto", default="auto"
        Strength s of the prior that draws each covariance towards the pooled within-class one, plus
        half the reference variances (see ``covariance_scale``). Under "joint", a component of
        average size moves s / (1 + s) of the way. "auto" is four times the number of covariance
        parameters for each cell of ``X``, where an unlabelled row counts as one cell.
    covariance_ridge : float, default=0.02
        Strength of the prior that keeps variances from collapsing. Under "joint", each component's
        variance grows by about this multiple of the reference variance (see ``covariance_scale``).
    covariance_floor : float, default=0.02
        No direction of a component has less than this multiple of the reference variance.
    covariance_scale : {"column", "shared"}, default="column"
        The reference variance for the three above. "column" is each column's own pooled
        within-class variance, which makes the fit independent of units. "shared" is the mean of
        those, which suits columns in one unit. Spherical covariances always use "shared".
    solver : {"lbfgs", "em"}, default="lbfgs"
        "lbfgs" maximises any objective. "em", expectation-maximisation, is for "joint" alone,
        and needs far fewer passes over the rows if the clusters are distinct.
    init_params : {"random_from_data", "kmeans"}, default="random_from_data"
        Whether components start at random rows of their class, or at its k-means clusters, which
        are found in a sample of at most 2,000 rows.
    n_init : int, default=3
        The number of restarts. The one with the highest objective is kept.
    max_iter : int, default=500
        The maximum number of iterations in each restart.
    tol : float, default=1e-5
        A restart stops when the objective's mean gain over the last ten iterations is below this,
        in nats per row. Under "em", the gain of the last iteration is used.
    n_jobs : int, default=None
        The number of threads that run the restarts. The result does not depend on it.
    random_state : int, RandomState or None, default=None
        Chooses the rows from which components start.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    component_classes_ : ndarray of shape (n_total_components,)
        The class of each component.
    weights_ : ndarray of shape (n_total_components,)
        The mixing weights π_k. They sum to 1, and within a class to that class's prior.
    means_ : ndarray of shape (n_total_components, n_features)
        The means μ_k.
    covariances_ : ndarray
        The covariances Σ_k, shaped by ``covariance_type`` as in ``GaussianMixture``.
    covariance_shrinkage_ : float
        The shrinkage that was used.
    constant_features_ : ndarray of shape (n_constant_features,)
        The indices of the columns that did not vary in ``fit``. They are left out of the objective
        and have no effect on the predicted class, but a new value lowers a row's density.
    objective_value_ : float
        The objective per row, with term weights scaled to sum to 1, less the penalties.
        If "em" runs out of iterations, this is the value before its last step: a lower bound.
    history_ : ndarray of shape (n_iter_,)
        The objective after each iteration of the restart kept.
    n_iter_ : int
        Iterations of the restart kept.
    converged_ : bool
        Whether the restart kept met ``tol``.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    TableClassifier : A mixture for tables that also have categories or dates.
    sklearn.mixture.GaussianMixture : A Gaussian mixture without labels.

    References
    ----------
    Pal, Wang, Kelm and McCallum, "Multi-Conditional Learning for Joint Probability Models with
    Latent Variables".

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = MixtureClassifier(random_state=0).fit(X, y)
    >>> model.predict([[5.0, float("nan"), 1.4, 0.2]])
    array([0])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "covariance_type": [StrOptions(set(COVARIANCE_TYPES))],
        "objective": [StrOptions(set(NAMED_OBJECTIVES)), Mapping],
        "generative_weight": [Interval(Real, 0, None, closed="left")],
        "views": [Mapping, None],
        "covariance_shrinkage": [Interval(Real, 0, None, closed="left"), StrOptions({"auto"})],
        "covariance_ridge": [Interval(Real, 0, None, closed="left")],
        "covariance_floor": [Interval(Real, 0, None, closed="left")],
        "covariance_scale": [StrOptions({"column", "shared"})],
        "solver": [StrOptions({"lbfgs", "em"})],
        "init_params": [StrOptions(set(STARTS))],
        "n_init": [Interval(Integral, 1, None, closed="left")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        covariance_type: str = "full",
        objective: str | Mapping[str, float] = "hybrid",
        generative_weight: float = 0.1,
        views: Mapping[str, Any] | None = None,
        covariance_shrinkage: float | str = "auto",
        covariance_ridge: float = 0.02,
        covariance_floor: float = 0.02,
        covariance_scale: str = "column",
        solver: str = "lbfgs",
        init_params: str = "random_from_data",
        n_init: int = 3,
        max_iter: int = 500,
        tol: float = 1e-5,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.objective = objective
        self.generative_weight = generative_weight
        self.views = views
        self.covariance_shrinkage = covariance_shrinkage
        self.covariance_ridge = covariance_ridge
        self.covariance_floor = covariance_floor
        self.covariance_scale = covariance_scale
        self.solver = solver
        self.init_params = init_params
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the mixture.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows in any units, with NaN for missing cells.
        y : array-like of shape (n_samples,)
            Text or whole numbers, with None or NaN for unlabelled rows.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of 3 acts as three copies of a row, and 0 as none.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        data = self._validate_rows(X, reset=True)
        classes, labels = encode_labels(y)
        check_consistent_length(data, labels)
        check_unmasked(sample_weight, "sample_weight")
        weights = check_sample_weight(
            sample_weight, data, dtype=np.float64, ensure_non_negative=True
        )
        if not weights[labels >= 0].any():
            raise ValueError("Every labelled row has a sample_weight of zero.")

        with one_blas_thread():
            rows, original_labels = canonical_rows(data, labels, weights)
            # Weights count as copies, but weights that sum to 1 do not make the table one row.
            n_rows = max(float(weights.sum()), len(rows.labels))
            centre, scale, varies = self._standardise(rows)
            self.constant_features_ = np.flatnonzero(~varies)
            kept = np.flatnonzero(varies)
            if not len(kept):  # The solvers need a column, so give them one that says nothing.
                kept, empty = np.array([0]), np.full_like(rows.values, np.nan)
                rows = Rows(empty, rows.labels, rows.weights)
            problem = self._problem(rows, kept, classes[original_labels], n_rows)
            best = self._best_restart(problem)
            history = best.history + problem.log_jacobian(scale[kept])

        components = best.point
        owners = original_labels[problem.owners]
        order = np.argsort(owners, kind="stable")
        constant_variance = max(self.covariance_floor, self.covariance_ridge, SMALLEST_FLOOR)
        covariances = problem.covariance.widen(
            components.covariances[order], kept, len(varies), constant_variance
        )
        means = np.zeros((len(order), len(varies)))
        means[:, kept] = components.means[order]
        self.classes_ = classes[np.sort(original_labels)]
        self.component_classes_ = classes[owners[order]]
        self.weights_ = np.exp(components.log_weights[order])
        self.means_ = centre + scale * means
        covariances = problem.covariance.rescale(covariances, scale)
        self.covariances_ = problem.covariance.compact(covariances)
        self.objective_value_ = float(history[-1])
        self.history_, self.n_iter_, self.converged_ = history[1:], len(history) - 1, best.converged
        if not self.converged_:
            warn_user(
                f"The best restart had not converged after {self.n_iter_} iterations. "
                "Raise max_iter, tol or covariance_ridge.",
                ConvergenceWarning,
            )
        return self

    def _terms(self) -> list[Term]:
        return parse_terms(self.objective, self.generative_weight, self.views)

    def _validate_params(self) -> None:
        super()._validate_params()
        terms = [term for term in self._terms() if term.weight]
        is_joint = all(set(term.predicted) == {"x", "y"} and not term.given for term in terms)
        if self.solver == "em" and not is_joint:
            raise ValueError(
                f"solver='em' needs objective='joint', not {self.objective!r}. Use solver='lbfgs'."
            )

    def _standardise(self, rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Bring the rows, in place, to unit total weight, mean 0 and reference variance 1.

        Return each column's centre and scale, and whether it varies.
        """
        rows.weights[:] /= rows.weights.sum()
        with np.errstate(over="ignore", invalid="ignore"):
            centre, variance = centre_and_variance(rows)
        if overflowed := np.flatnonzero(~np.isfinite(variance)).tolist():
            raise ValueError(
                f"Column {overflowed[0]} of X has a value so large that its variance overflows. "
                "Rescale it."
            )
        varies = variance > 0
        if (
            self.covariance_scale == "shared"
            or COVARIANCE_TYPES[self.covariance_type].needs_one_unit
        ):
            variance = np.full_like(variance, variance.sum() / max(1, np.count_nonzero(variance)))
        scale = np.sqrt(np.where(variance > 0, variance, 1.0))  # A constant column has no unit.
        rescale(rows.values, centre, scale)
        return centre, scale, varies

    def _problem(
        self, rows: Rows, columns: np.ndarray, classes: np.ndarray, n_rows: float
    ) -> Problem:
        """Return the function to maximise, over the given columns."""
        n_distinct = np.diff(rows.bounds)[1:]
        if small := classes[n_distinct < self.n_components].tolist():
            warn_user(
                f"The classes {small} have fewer than n_components={self.n_components} distinct "
                "rows, so they get fewer components: one for each row.",
            )
        class_starts = np.append(0, np.cumsum(np.minimum(n_distinct, self.n_components)))
        covariance = COVARIANCE_TYPES[self.covariance_type](
            class_starts[-1], len(columns), self.covariance_floor
        )
        names = getattr(self, "feature_names_in_", None)
        objective = resolve_objective(self._terms(), self.views, self.n_features_in_, names)
        rows = rows.take(columns)
        objective = objective.restrict(columns)
        if self.covariance_shrinkage == "auto":
            # Without its label, a row says less about a class's shape the more columns there are.
            shares = rows.weights @ np.where(rows.labels >= 0, 1, 1 / len(columns))
            self.covariance_shrinkage_ = covariance.suitable_shrinkage(n_rows * shares)
        else:
            self.covariance_shrinkage_ = float(self.covariance_shrinkage)
        strengths = self.covariance_ridge, self.covariance_shrinkage_
        return Problem(rows, objective, class_starts, covariance, *strengths)

    def _best_restart(self, problem: Problem) -> Ascent[Components]:
        random_state = check_random_state(self.random_state)
        starts = [problem.start(random_state, self.init_params) for _ in range(self.n_init)]
        solve = expectation_maximisation if self.solver == "em" else Problem.maximize
        with progress_bar(self, int(self.n_init) * int(self.max_iter), "iteration") as bar:

            def ascend(start: np.ndarray) -> Ascent[Components]:
                with np.errstate(all="ignore"):  # Both solvers reject steps that overflow.
                    ascent = solve(problem, start, self.max_iter, self.tol, bar.update)
                bar.update(self.max_iter + 1 - len(ascent.history))
                return ascent

            ascents = map_in_threads(ascend, starts, self.n_jobs)
        finite = [ascent for ascent in ascents if np.isfinite(ascent.history[-1])]
        if not finite:
            raise FloatingPointError("The objective overflowed in every restart. Rescale X.")
        return max(finite, key=lambda ascent: ascent.history[-1])

    def _check_state(self, check: Checker) -> None:
        check_mixture(self, check)

    def _params_to_store(self) -> dict[str, Any]:
        return with_fitted_covariance_type(self.get_params(deep=False), vars(self))
