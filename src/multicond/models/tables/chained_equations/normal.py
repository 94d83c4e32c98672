"""One multivariate normal over all the columns' lines, which gives a first guess at a row's gaps.

If two columns are nearly collinear and both are missing, their regressions only keep them in step
with each other. The normal's conditional mean also uses the rest of the row.
"""

import numpy as np

from multicond.models.tables.chained_equations.features import Basis

N_STEPS = 12
RIDGE = 0.25
"""Each line's variance is raised by this share, times the number of lines per row."""


def line_precisions(basis: Basis, design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the inverse of the lines' second moments, with the constant first."""
    lines = design[_constant_and_lines(basis)] * np.sqrt(np.float32(weights / weights.sum()))
    moments = (lines @ lines.T).astype(np.float64)
    ridge = (1e-4 + RIDGE * len(lines) / len(weights)) * moments.diagonal() + 1e-9
    ridge[0] = 0
    return np.linalg.inv(moments + np.diag(ridge)).astype(np.float32)


def guess_lines(
    basis: Basis,
    precisions: np.ndarray,
    design: np.ndarray,
    is_gap: np.ndarray,
    random: np.random.Generator | None = None,
) -> None:
    """Put the conditional means of the gaps' lines in the design or, given a generator, a draw.

    The means solve (Λ x)_h = 0 for the hidden entries h, by conjugate gradients with step sizes of
    each row's own. A draw has noise of covariance Λ in place of that 0.
    """
    features = _constant_and_lines(basis)
    is_hidden = is_gap.T[basis.sources[features]] & (features > 0)[:, None]
    lines, precisions = design[features].astype(np.float64), precisions.astype(np.float64)
    noise = np.zeros(1)
    if random:
        root = np.linalg.cholesky(precisions + np.diag(1e-5 * precisions.diagonal()))
        noise = root @ random.standard_normal(lines.shape)
    direction = residual = (noise - precisions @ lines) * is_hidden
    squares = np.einsum("pn,pn->n", residual, residual)
    for _ in range(min(N_STEPS, is_hidden.sum(axis=0).max(initial=0))):
        change = precisions @ direction * is_hidden
        step = squares / (np.einsum("pn,pn->n", direction, change) + 1e-12)
        lines, residual = lines + step * direction, residual - step * change
        earlier, squares = squares, np.einsum("pn,pn->n", residual, residual)
        direction = residual + squares / (earlier + 1e-12) * direction
    design[features] = lines


def _constant_and_lines(basis: Basis) -> np.ndarray:
    return np.append(0, np.flatnonzero(basis.are_lines))
