"""Expectation-maximisation (EM) for the joint objective.

The gradient of a log-likelihood is the expected gradient of the complete data's (Fisher's
identity). It therefore holds the expected sufficient statistics, even with gaps and unlabelled
rows, and the E-step is the pass that L-BFGS uses. A penalty tr(T Σ⁻¹) has the form of a
scatter 2T, so its part of the gradient enters the M-step in the same way. The shrinkage's
q · log det Σ counts as 2q more rows.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from multicond.models.mixture.components import Components, Gradient
from multicond.models.mixture.problem import Problem
from multicond.solvers.lbfgs import Ascent

SMALLEST_COUNT = 1e-12
"""A component that loses all its rows keeps this share of them, so that its update is finite."""
SMALLEST_FLOOR = 1e-9
"""EM can collapse a component in one step, so it keeps a floor even if none is asked for."""


def expectation_maximisation(
    problem: Problem,
    start: np.ndarray,
    max_iter: int,
    tol: float,
    on_iteration: Callable[[], object],
) -> Ascent[Components]:
    """Iterate until a step gains less than ``tol``, or would make a covariance singular.

    The objective after a step is computed by the next E-step. Step number ``max_iter`` has no next
    E-step, so it reports the previous value. That is a lower bound, as EM never lowers the value.
    """
    components, _ = problem.unpack(start)
    value, gradient = problem.evaluate(components)
    history, converged = [value], False
    while len(history) <= max_iter and not converged:
        is_last = len(history) == max_iter
        try:
            updated = _maximisation_step(problem, components, gradient)
            precision_trace, _ = updated.ridge()
            if not is_last:
                value, gradient = problem.evaluate(updated)
        except np.linalg.LinAlgError:
            break
        if not math.isfinite(value + precision_trace):
            break
        components, converged = updated, not is_last and bool(value - history[-1] < tol)
        history.append(value)
        on_iteration()
    return Ascent(components, np.array(history), converged)


def _maximisation_step(problem: Problem, components: Components, gradient: Gradient) -> Components:
    counts = np.maximum(gradient.log_weights, SMALLEST_COUNT)
    shifts, scatters = components.scatters(gradient._replace(log_weights=counts))
    covariance = replace(problem.covariance, floor=max(problem.covariance.floor, SMALLEST_FLOOR))
    prior_rows = 2 * problem.shrinkage_weight
    scatters += prior_rows * components.covariances  # The gradient of log det Σ is no scatter.
    covariances = covariance.most_likely(scatters, counts + prior_rows)
    return type(components)(np.log(counts / counts.sum()), components.means + shifts, covariances)
