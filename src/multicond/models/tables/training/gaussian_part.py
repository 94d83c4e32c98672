"""The trainable form of a member's ``Gaussians``.

A component starts at the mean m and the shrunk covariance R Rᵀ of its rows, with R upper
triangular. Its parameters a and θ are in coordinates whitened by that mean and covariance:

    μ = m + R a        Λ = Uᵀ U        U = T R⁻¹

T is upper triangular, with exp θ on its diagonal and θ / √size above. θ is the sum of a matrix
that all components share and one of their own.
"""

import numpy as np

from multicond.kernels.elementary import exp, f32, log_lanes
from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES, load, splat, store
from multicond.models.tables.ensemble.gaussian_kernels import gaussian_gradient
from multicond.models.tables.ensemble.member import Gaussians, Scored
from multicond.models.tables.training.parameters import Arrays, Parameter
from multicond.models.tables.training.problem import Gradient
from multicond.models.tables.training.recipes import Recipe

START_TARGET_VARIANCE = 0.1


class GaussianPart:
    def __init__(
        self, columns: np.ndarray, values: np.ndarray, membership: np.ndarray, recipe: Recipe
    ) -> None:
        """``values`` has any numeric target, and then the warped numbers of ``columns``."""
        self.columns, size, n_components = columns, values.shape[1], membership.shape[1]
        floor = np.full(size, recipe.noise**2)
        floor[: size - len(columns)] = START_TARGET_VARIANCE
        means, covariances = _moments(values, membership, floor, recipe.covariance_prior)
        roots = np.linalg.cholesky(covariances[:, ::-1, ::-1])[:, ::-1, ::-1]
        self.start_means, self.roots, self.whitening = (
            np.ascontiguousarray(np.moveaxis(each, 0, -1), np.float32)
            for each in (means, roots, np.linalg.inv(roots))
        )
        self.temper(1.0)
        self.parameters = {
            "means": Parameter((size, n_components), rate=2.0, penalty=3.0),
            "shared shape": Parameter((size, size), rate=0.8, penalty=30 / max(size, 1)),
            "shapes": Parameter((size, size, n_components), rate=1.2, penalty=8.0),
        }

    def temper(self, sharpness: float) -> None:
        """Multiply the initial precisions by ``sharpness``, unless the only cell is the target."""
        self.start_factors = self.whitening * f32(sharpness**0.5 if len(self.columns) else 1)

    def build(self, values: Arrays) -> Gaussians:
        self.factors, *moments = _build(
            values["means"],
            values["shared shape"],
            values["shapes"],
            self.start_means,
            self.roots,
            self.start_factors,
        )
        return Gaussians(self.columns, *moments)

    def differentiate(
        self,
        gaussians: Gaussians,
        values: np.ndarray,
        scored: Scored,
        gradient: Gradient,
        by_log_weights: np.ndarray,
        out: Arrays,
    ) -> None:
        """Fill in the parameters' gradients. ``gaussians`` must be the latest that were built."""
        first, second = gaussian_gradient(
            values,
            gaussians.precisions,
            scored.residuals,
            gradient.scores,
            gradient.means,
            gradient.variances,
        )
        _through_means(first, gaussians.precisions, self.roots, out["means"])
        _through_factors(second, by_log_weights, self.factors, self.start_factors, out["shapes"])
        out["shapes"].sum(axis=2, out=out["shared shape"])


def _moments(
    values: np.ndarray, membership: np.ndarray, floor: np.ndarray, prior_rows_per_cell: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each component's mean, and its covariance shrunk to the pooled one."""
    n_rows, size = values.shape
    is_seen, values = np.float32(~np.isnan(values)), np.nan_to_num(values)
    weights, components = membership.sum(axis=1), membership.argmax(axis=1)
    n_seen = weights @ is_seen + 1e-9
    overall = weights @ values / n_seen
    means = (membership.T @ values + 0.5 * overall) / (membership.T @ is_seen + 0.5)

    # A gap counts as a residual of 0. Scaling the others restores each column's variance.
    residuals = (values - means[components]) * is_seen * np.sqrt(weights[:, None] * n_rows / n_seen)
    order, counts = components.argsort(), np.bincount(components, minlength=len(means))
    scatters = np.array(
        [part.T @ part for part in np.split(residuals[order], counts.cumsum()[:-1])]
    )
    within = scatters.sum(axis=0, dtype=np.float64) / n_rows
    total_variances = weights @ ((values - overall) * is_seen) ** 2 / n_seen
    share = size / (size + n_rows)
    pooled = (1 - share) * within + share * np.diag(np.diag(within) + total_variances) / 2
    prior_rows = prior_rows_per_cell * (size + 10)
    sizes = membership.sum(axis=0) * n_rows / weights.sum()
    covariances = (scatters + prior_rows * pooled) / (sizes + prior_rows)[:, None, None]
    return means, covariances + np.diag(floor)


@kernel
def _build(
    shifts: np.ndarray,
    shared_shape: np.ndarray,
    shapes: np.ndarray,
    start_means: np.ndarray,
    roots: np.ndarray,
    start_factors: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return U, μ, Λ and ½ log|Λ|."""
    size, width = shifts.shape
    factors, precisions = np.zeros_like(shapes), np.empty_like(shapes)
    means, half_log_determinants = np.empty_like(shifts), np.empty(width, np.float32)
    off_diagonal = f32(1 / np.sqrt(size))
    for k in range(0, width, LANES):
        half_log_determinant = splat(f32(0))
        for a in range(size):
            mean = load(start_means, a * width + k)
            for c in range(a, size):
                mean += load(roots, (a * size + c) * width + k) * load(shifts, c * width + k)
                entry = load(shapes, (a * size + c) * width + k) + shared_shape[a, c]
                entry = exp(entry) if c == a else entry * off_diagonal
                for b in range(c, size):
                    at, start = (a * size + b) * width + k, (c * size + b) * width + k
                    store(factors, at, load(factors, at) + entry * load(start_factors, start))
            store(means, a * width + k, mean)
            half_log_determinant += log_lanes(load(factors, (a * size + a) * width + k))
        store(half_log_determinants, k, half_log_determinant)
        for a in range(size):
            for b in range(a + 1):
                entry = splat(f32(0))
                for c in range(b + 1):
                    row = c * size * width + k
                    entry += load(factors, row + a * width) * load(factors, row + b * width)
                store(precisions, (a * size + b) * width + k, entry)
                store(precisions, (b * size + a) * width + k, entry)
    return factors, means, precisions, half_log_determinants


@kernel
def _through_means(
    first: np.ndarray, precisions: np.ndarray, roots: np.ndarray, out: np.ndarray
) -> None:
    """Write Rᵀ Λ u, the gradient with respect to a."""
    size, width = first.shape
    for k in range(0, width, LANES):
        for a in range(size):
            store(out, a * width + k, splat(f32(0)))
        for a in range(size):
            by_mean, row = splat(f32(0)), a * size * width + k
            for b in range(size):
                by_mean += load(precisions, row + b * width) * load(first, b * width + k)
            for b in range(a, size):
                at = b * width + k
                store(out, at, load(out, at) + by_mean * load(roots, row + b * width))


@kernel
def _through_factors(
    second: np.ndarray,
    by_half_log_determinants: np.ndarray,
    factors: np.ndarray,
    start_factors: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the gradient with respect to θ, given that the gradient in U is −U M."""
    size, _, width = second.shape
    by_row, off_diagonal = np.empty((size, LANES), np.float32), f32(1 / np.sqrt(size))
    for k in range(0, width, LANES):
        for a in range(size):
            row = a * size * width + k
            for b in range(a, size):
                entry = splat(f32(0))
                for c in range(a, size):
                    at = (max(b, c) * size + min(b, c)) * width + k
                    entry = entry - load(factors, row + c * width) * load(second, at)
                store(by_row, b * LANES, entry)
            for b in range(a, size):
                entry = splat(f32(0))
                for c in range(b, size):
                    entry += load(by_row, c * LANES) * load(
                        start_factors, (b * size + c) * width + k
                    )
                if b == a:
                    diagonal = load(factors, row + a * width) / load(start_factors, row + a * width)
                    entry = entry * diagonal + load(by_half_log_determinants, k)
                else:
                    entry = entry * off_diagonal
                store(out, row + b * width, entry)
