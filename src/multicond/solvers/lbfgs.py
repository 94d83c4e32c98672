"""Limited-memory BFGS, for maximising.

On small data one evaluation of a mixture takes less time than SciPy's L-BFGS-B spends on its own
bookkeeping. This version has no bounds to track, and shortens any step that overflows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from multicond.kernels.jit import kernel

Function = Callable[[np.ndarray], tuple[float, np.ndarray]]
Point = TypeVar("Point")

MEMORY = 10
# The constants c₁ and c₂ of the Wolfe conditions.
SUFFICIENT_RISE = 1e-4
SUFFICIENT_FLATTENING = 0.9
MAX_TRIALS = 40


@dataclass(frozen=True)
class Ascent(Generic[Point]):
    """Where an ascent ended. ``history`` has the value at the start and after each iteration."""

    point: Point
    history: np.ndarray
    converged: bool


def maximize(
    function: Function,
    start: np.ndarray,
    max_iter: int,
    tol: float,
    on_iteration: Callable[[], object] = lambda: None,
    is_whitened: bool = False,
) -> Ascent[np.ndarray]:
    """Maximise a function that returns its value and gradient.

    The ascent has converged when the last ``MEMORY`` iterations gained less than ``tol`` each on
    average, or when the line search fails and the gradient is negligible. ``is_whitened`` says that
    the Hessian is about −I, so that the first step to try is the gradient itself.
    """
    point = start
    value, gradient = function(point)
    history = [value]
    steps, gradient_drops = np.empty((2, MEMORY, len(start)))
    curvatures = np.empty(MEMORY)
    n_pairs, converged = 0, False
    while len(history) <= max_iter and math.isfinite(value) and not converged:
        direction = _direction(gradient, steps, gradient_drops, curvatures, n_pairs)
        if is_whitened and n_pairs == 0:
            direction = gradient
        found = _line_search(function, point, value, gradient, direction)
        if found is None and n_pairs == 0:
            converged = bool(gradient @ gradient < 1e-9 * max(1.0, abs(value)))
            break
        if found is None:
            n_pairs = 0  # Discard the curvature estimate, and try the plain gradient.
            continue
        new_point, value, new_gradient = found
        step, gradient_drop = new_point - point, gradient - new_gradient
        if (curvature := step @ gradient_drop) > 0:
            slot = n_pairs % MEMORY
            steps[slot], gradient_drops[slot], curvatures[slot] = step, gradient_drop, curvature
            n_pairs += 1
        point, gradient = new_point, new_gradient
        history.append(value)
        converged = len(history) > MEMORY and value - history[-1 - MEMORY] < tol * MEMORY
        on_iteration()
    return Ascent(point, np.array(history), converged)


def _line_search(
    function: Function, point: np.ndarray, value: float, gradient: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray] | None:
    """Return the point, value and gradient after a step that meets the weak Wolfe conditions.

    If none is found, return the last step that raised the value enough, or else None.
    """
    slope = gradient @ direction
    too_short, length, too_long = 0.0, 1.0, math.inf
    accepted = None
    for _ in range(MAX_TRIALS):
        trial = point + length * direction
        trial_value, trial_gradient = function(trial)
        trial_slope = trial_gradient @ direction
        is_finite = math.isfinite(trial_value + trial_slope)
        if is_finite and trial_value > value + SUFFICIENT_RISE * length * slope:
            accepted = trial, trial_value, trial_gradient
            if trial_slope <= SUFFICIENT_FLATTENING * slope:
                break
            too_short = length
        else:
            too_long = length
        length = min(4 * length, too_short + 0.4 * (too_long - too_short))
    return accepted


@kernel
def _direction(
    gradient: np.ndarray,
    steps: np.ndarray,
    gradient_drops: np.ndarray,
    curvatures: np.ndarray,
    n_pairs: int,
) -> np.ndarray:
    """Return the gradient times the inverse Hessian estimate, by the two-loop recursion."""
    direction = gradient.copy()
    oldest = max(0, n_pairs - MEMORY)
    alphas = np.empty(MEMORY)
    for pair in range(n_pairs - 1, oldest - 1, -1):
        slot = pair % MEMORY
        alphas[slot] = _inner(steps[slot], direction) / curvatures[slot]
        for i in range(len(direction)):
            direction[i] -= alphas[slot] * gradient_drops[slot, i]
    if n_pairs:
        slot = (n_pairs - 1) % MEMORY
        scale = curvatures[slot] / _inner(gradient_drops[slot], gradient_drops[slot])
    else:
        scale = 1 / max(1.0, math.sqrt(_inner(gradient, gradient)))
    for i in range(len(direction)):
        direction[i] *= scale
    for pair in range(oldest, n_pairs):
        slot = pair % MEMORY
        correction = alphas[slot] - _inner(gradient_drops[slot], direction) / curvatures[slot]
        for i in range(len(direction)):
            direction[i] += correction * steps[slot, i]
    return direction


@kernel
def _inner(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total
