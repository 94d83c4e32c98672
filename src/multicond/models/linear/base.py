"""What the max-margin estimators share: their parameters, and the call to the solver."""

from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from multicond.solvers.margin.problem import Problem, side_by_side
from multicond.solvers.margin.rounds import Descent, LatentUpdate, descend
from multicond.utils.compat import Interval, StrOptions
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import constant_columns, generators, progress_bar, warn_user

POSITIVE = Interval(Real, 0, None, closed="neither")


class BaseMaxMargin(BaseEstimator):
    """Fits a posterior over linear weights, whose expected scores satisfy margin constraints."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "C": [POSITIVE],
        "prior": [StrOptions({"gaussian", "laplace"})],
        "prior_strength": [POSITIVE],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
        "verbose": ["verbose"],
    }

    def _with_constant(self, X: Any) -> Any:
        """Append the feature whose weights are the intercepts: 1, or 0 if there are to be none."""
        return side_by_side(X, np.full((X.shape[0], 1), float(self.fit_intercept)))

    def _fold_constant_features(self, X: Any) -> None:
        """Move the weights of constant features into the intercepts, if the model has those.

        The training rows keep their scores, and a new value in such a feature changes nothing.
        """
        if not self.fit_intercept:
            return
        first_row = sparse.csr_array(X[:1])  # A feature that is always 0 has no weight to move.
        candidates = X[:, first_row.indices]
        positions = constant_columns(candidates)
        constant = first_row.indices[positions]
        self.intercept_ += self.coef_[..., constant] @ first_row.data[positions]
        self.coef_[..., constant] = 0

    def _solve(self, problem: Problem, update_hidden: LatentUpdate | None = None) -> np.ndarray:
        """Return the mean weights, with a column for each label."""
        return self._descend(problem, update_hidden).solution.weights[:, : len(problem.signs)]

    def _descend(self, problem: Problem, update_hidden: LatentUpdate | None = None) -> Descent:
        """Run the solver, and record how the fit went."""
        with one_blas_thread(), progress_bar(self, self.max_iter, "pass") as bar:
            descent = descend(
                problem,
                self.C,
                self.prior_strength if self.prior == "laplace" else None,
                tol=self.tol,
                max_iter=self.max_iter,
                random=generators(self.random_state)[0],
                update_hidden=update_hidden,
                on_pass=bar.update,
            )
            bar.update(self.max_iter - len(descent.history))
        self.history_, self.n_iter_ = np.array(descent.history), len(descent.history)
        self.duality_gap_, self.converged_ = float(descent.solution.gap), descent.converged
        if not self.converged_:
            warn_user(
                f"The fit had not converged after {self.n_iter_} passes; the duality gap is "
                f"{self.duality_gap_:.2g}. Raise max_iter or tol, lower C, or scale the features.",
                ConvergenceWarning,
            )
        return descent
