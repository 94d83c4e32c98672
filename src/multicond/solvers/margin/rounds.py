"""Alternating the solver with the Laplace prior's update, and with a latent step.

Under the prior (√λ/2) exp(−√λ|w|), the least KL divergence of a posterior with mean μ is

    Σ_k ρ_k − 1 − log((1 + ρ_k)/2),     ρ_k = √(1 + λμ_k²).

That is concave in μ², so the Gaussian penalty with s_k = (1 + ρ_k)/λ bounds it from above and
touches it at the current μ. Solving again with those variances therefore descends.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from multicond.solvers.margin.problem import Problem
from multicond.solvers.margin.solver import Solution, solve

PASSES_PER_ROUND = 30

LatentUpdate = Callable[[Solution], tuple[Problem, float]]
"""Given the weights, return the problem with new expected features, and their KL term."""


@dataclass(frozen=True)
class Descent:
    """The result of ``descend``."""

    solution: Solution
    objectives: list[float]
    """The whole objective after each round."""
    history: list[float]
    """After each pass, the dual's lower bound on what that round can reach."""
    converged: bool
    problem: Problem
    """The problem of the last round."""
    variances: np.ndarray | float
    """The prior's variances, as a further round would have them."""


def descend(
    problem: Problem,
    C: float,
    laplace: float | None,
    *,
    tol: float,
    max_iter: int,
    random: np.random.Generator,
    update_hidden: LatentUpdate | None = None,
    on_pass: Callable[[], object] = lambda: None,
) -> Descent:
    """Minimise KL + C Σ hinge, in at most ``max_iter`` passes. ``laplace`` is λ, or None.

    It has converged when the relative duality gap is at most ``tol``, and the last round lowered
    the objective by at most a fraction ``tol / 10``.
    """
    alternates = laplace is not None or update_hidden is not None
    variances: np.ndarray | float = 2 / laplace if laplace else 1.0
    objectives: list[float] = []
    history: list[float] = []
    duals, hidden_term, offset = None, 0.0, 0.0
    while True:
        passes = min(max_iter - len(history), PASSES_PER_ROUND if alternates else max_iter)
        solution = solve(
            problem,
            C,
            tol=tol,
            max_iter=passes,
            random=random,
            variances=variances,
            start=duals,
            on_pass=on_pass,
            is_final=len(history) + passes == max_iter,
        )
        history += [dual + offset + hidden_term for dual in solution.history]
        duals, divergence = solution.duals, solution.penalty
        if laplace:
            roots = np.sqrt(1 + laplace * solution.weights**2)
            divergence, variances = (
                np.sum(roots - 1 - np.log((1 + roots) / 2)),
                (1 + roots) / laplace,
            )
            offset = divergence - np.sum(solution.weights**2 / variances) / 2
        objectives.append(divergence + hidden_term + C * solution.hinges.sum())

        gain = objectives[-2] - objectives[-1] if len(objectives) > 1 else np.inf
        converged = solution.gap <= tol and (not alternates or gain <= tol / 10 * objectives[-1])
        if converged or len(history) == max_iter:
            return Descent(solution, objectives, history, bool(converged), problem, variances)
        if update_hidden:
            problem, hidden_term = update_hidden(solution)
