"""Repeated, warm-started solves for a latent model, whose features change between them."""

from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from multicond.solvers.margin.duals import label_shares, new_duals
from multicond.solvers.margin.latent import Links, tilts_of
from multicond.solvers.margin.problem import bare_forest, forest_of, labelling
from multicond.solvers.margin.solver import solve
from multicond.utils.validation import warn_user

PASSES = 200
FINAL_PASSES = 10_000


class Classifier:
    """A multiclass SVM, each of whose fits starts from the last one's duals."""

    def __init__(
        self,
        labels: np.ndarray,
        n_classes: int,
        C: float,
        margin: float,
        random: np.random.Generator,
        tol: float,
    ) -> None:
        self.problem = labelling(bare_forest(len(labels)), labels, n_classes, margin)
        self.C, self.random, self.tol = float(C), random, float(tol)
        self.duals = new_duals(self.problem)
        self.objective = self.gap = 0.0
        """½‖μ‖² + C Σ hinge at the latest fit, and the duality gap as a share of it."""

    def refit(self, features: Any, max_iter: int | None = None) -> np.ndarray:
        """Return the weights, of shape (n_features, n_classes)."""
        problem = self.problem._replace(forest=forest_of(features))
        solution = solve(
            problem,
            self.C,
            tol=self.tol,
            max_iter=max_iter or PASSES,
            random=self.random,
            start=self.duals,
        )
        self.duals, self.objective, self.gap = solution.duals, solution.objective, solution.gap
        return solution.weights[:, : len(problem.signs)]

    def finish(self, features: Any) -> np.ndarray:
        """Return the weights that the model keeps, solved to the tolerance.

        The solver ascends the dual. Stopped early at a large C, it can leave weights that classify
        worse than a constant.
        """
        weights = self.refit(features, FINAL_PASSES)
        if self.gap > self.tol:
            warn_user(
                f"The classifier's duality gap is {self.gap:.2g} after {FINAL_PASSES:,} passes, "
                f"and tol is {self.tol:g}. Lower C or raise tol.",
                ConvergenceWarning,
            )
        return weights

    def hinges(self, scores: np.ndarray) -> np.ndarray:
        """Return each example's hinge loss, given its scores."""
        truth, losses = self.problem.truth, self.problem.losses[self.problem.loss_rows]
        highest = (scores + losses[:, : scores.shape[1]]).max(axis=1)
        return highest - scores[np.arange(len(truth)), truth]

    def shares(self) -> np.ndarray:
        """Return the dual weights divided by C, of shape (n_examples, n_classes). Rows sum to 1."""
        return label_shares(self.duals, self.problem.forest.starts, len(self.problem.signs))

    def tilts(self, log_priors: np.ndarray, gains: np.ndarray, weight: float = 1.0) -> np.ndarray:
        """Take the latent step, with ``weight`` times C, and return what it adds to ``log_priors``.

        Their shape is (n_examples, n_variables, n_states), and ``gains`` adds an axis of classes.
        """
        n_examples, n_variables, n_states = log_priors.shape
        variables = np.arange(n_examples * n_variables)
        links = Links(
            variables, variables // n_variables, gains.reshape(len(variables), n_states, -1)
        )
        flat, no_edges = log_priors.reshape(-1, n_states), self.problem.losses[:0]
        tol = weight * self.tol * self.objective / n_examples
        tilts = tilts_of(self.problem, self.duals, flat, links, no_edges, weight * self.C, tol)
        return tilts.reshape(log_priors.shape)
