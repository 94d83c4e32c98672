"""Ridge regression on a sparse matrix, for several responses and penalties at once."""

import numpy as np
from scipy import sparse

MAX_STEPS = 50
TOLERANCE = 1e-3


def ridge_path(
    X: sparse.csr_array, responses: np.ndarray, weights: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """Solve (XᵀWX + penalty · I) B = XᵀWY. The result has shape (penalties, columns, responses).

    This is the shifted method of conjugate gradients (Jegerlehner, 1996). The residuals of all the
    systems are multiples of each other, so every penalty shares one product with X in each step.
    """
    least = penalties.min()
    shifts = (penalties - least)[:, None, None]
    residual = X.T @ (weights[:, None] * responses)
    direction, norms = residual.copy(), (residual**2).sum(axis=0)
    goal = TOLERANCE**2 * norms
    directions = np.tile(residual, (len(penalties), 1, 1))
    solutions = np.zeros_like(directions)
    # A system's residual is `multiples` times that of the least penalty.
    multiples = ratios = np.ones((len(penalties), 1, responses.shape[1]))
    last_step, carry = np.ones(len(norms)), np.zeros(len(norms))
    for _ in range(MAX_STEPS):
        if (norms <= goal).all():
            break
        image = X.T @ (weights[:, None] * (X @ direction)) + least * direction
        step = _quotient(norms, (direction * image).sum(axis=0))
        ratios = 1 / (1 + shifts * step + _quotient(step * carry, last_step) * (1 - ratios))
        multiples = multiples * ratios
        solutions += step * ratios * directions
        residual -= step * image
        last_step, last_norms, norms = step, norms, (residual**2).sum(axis=0)
        carry = _quotient(norms, last_norms)
        direction = residual + carry * direction
        directions = multiples * residual + carry * ratios**2 * directions
    return solutions


def _quotient(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Divide, but give 0 for a system that is already solved exactly."""
    return np.divide(numerators, denominators, np.zeros(len(numerators)), where=denominators > 0)
