"""The function that a mixture's fit maximises."""

from collections.abc import Callable

import numpy as np

from multicond.models.mixture.components import Components, Gradient
from multicond.models.mixture.covariance import CovarianceType, PullBack
from multicond.models.mixture.rows import Rows, within_class_residuals
from multicond.models.mixture.starts import STARTS
from multicond.solvers.lbfgs import Ascent, maximize
from multicond.solvers.objective import Objective

TARGET_RIDGE = 0.5
"""Covariances shrink towards the pooled one plus this multiple of I, as it too is an estimate."""


class Problem:
    """A signed sum of log marginals, averaged over the weighted rows, less the penalties.

    The rows are standardised, so the ridge and the floor are multiples of I, and their weights
    sum to 1. A point is the components' logits, then their means, then their covariance
    parameters. Class c owns the components from ``class_starts[c]`` up to ``class_starts[c + 1]``.
    """

    def __init__(
        self,
        rows: Rows,
        objective: Objective,
        class_starts: np.ndarray,
        covariance: CovarianceType,
        ridge: float,
        shrinkage: float = 0.0,
    ) -> None:
        self.rows, self.class_starts, self.covariance = rows, class_starts, covariance
        # For the ridge r, the shrinkage s and the pooled within-class covariance P, the penalty is
        #     ½ max(g, 0.01) / K · Σ_k [(r + s/2) tr(Σ_k⁻¹) + s (tr(P Σ_k⁻¹) + log det Σ_k − d)].
        # Scaling it by the generative share g keeps its effect the same under every objective:
        # a scatter S becomes (S + r I + s (P + I/2)) / (1 + s).
        self.column_weights = objective.column_weights
        generative_share = max(self.column_weights.mean(), 0.01)
        scatter, divisor = ridge + TARGET_RIDGE * shrinkage, 2 * covariance.n_components
        self.trace_weight = scatter * generative_share / divisor
        self.shrinkage_weight = shrinkage * generative_share / divisor
        if shrinkage:
            self.pooled = covariance.components.scatter_of(within_class_residuals(rows))
        self.tables = [
            table
            for marginal in objective.marginals
            if len(marginal.columns)
            for table in covariance.components.tables(rows, marginal, class_starts)
        ]
        # log p(y) depends on the logits alone, and on the rows only through each class's weight.
        self.label_coefficient = sum(
            m.with_label for m in objective.marginals if not len(m.columns)
        )
        self.class_weights = np.add.reduceat(rows.weights, rows.bounds[1:-1])
        self.owners = np.repeat(np.arange(len(class_starts) - 1), np.diff(class_starts))

    def start(
        self, random_state: np.random.RandomState, method: str = "random_from_data"
    ) -> np.ndarray:
        """Return a starting point, using the method in ``STARTS`` for each class in turn."""
        logits, means, spreads = [], [], []
        for label, size in enumerate(np.diff(self.class_starts).tolist()):
            members = slice(*self.rows.bounds[label + 1 : label + 3])
            values, weights = self.rows.values[:, members], self.rows.weights[members]
            start = STARTS[method](values, weights, size, random_state)
            logits.append(np.log(self.class_weights[label] * start.sizes / start.sizes.sum()))
            means.append(start.means.ravel())
            spreads += size * [self.covariance.components.scatter_of(start.deviations.T)]
        return np.concatenate([*logits, *means, self.covariance.start(np.array(spreads))])

    def maximize(
        self, start: np.ndarray, max_iter: int, tol: float, on_iteration: Callable[[], object]
    ) -> Ascent[Components]:
        """Maximise the objective by L-BFGS."""
        ascent = maximize(self.value_and_gradient, start, max_iter, tol, on_iteration)
        return Ascent(self.unpack(ascent.point)[0], ascent.history, ascent.converged)

    def unpack(self, point: np.ndarray) -> tuple[Components, PullBack]:
        """Return the components at a point, and the map from ∂/∂Σ to its covariance parameters."""
        n_components, n_columns = self.covariance.n_components, self.covariance.n_columns
        logits, end_of_means = point[:n_components], n_components * (1 + n_columns)
        means = point[n_components:end_of_means].reshape(n_components, n_columns)
        covariances, pull_back = self.covariance.unpack(point[end_of_means:])
        log_weights = logits - np.logaddexp.reduce(logits)
        return self.covariance.components(log_weights, means, covariances), pull_back

    def value_and_gradient(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the objective and its gradient, or NaN where a covariance is singular."""
        try:
            components, pull_back = self.unpack(point)
            value, (by_log_weight, by_mean, by_covariance) = self.evaluate(components)
        except np.linalg.LinAlgError:
            return np.nan, np.zeros_like(point)
        by_logit = by_log_weight - np.exp(components.log_weights) * by_log_weight.sum()
        return value, np.concatenate([by_logit, by_mean.ravel(), pull_back(by_covariance)])

    def evaluate(self, components: Components) -> tuple[float, Gradient]:
        """Return the objective, and its gradient with respect to the components' own arrays."""
        trace, by_trace = components.ridge()
        value, by_covariance = -self.trace_weight * trace, -self.trace_weight * by_trace
        if self.shrinkage_weight:
            distance, by_distance = components.shrinkage(self.pooled)
            value -= self.shrinkage_weight * (distance - components.means.size)
            by_covariance -= self.shrinkage_weight * by_distance
        by_log_weight, by_mean = np.zeros(len(self.owners)), np.zeros(components.means.shape)
        for table in self.tables:
            columns = table.marginal.columns
            if len(columns) == self.covariance.n_columns:
                part, gradient = components.signed_likelihood(table)
                by_mean += gradient.means
                by_covariance += gradient.covariances
            else:
                part, gradient = components.restrict(columns).signed_likelihood(table)
                by_mean[:, columns] += gradient.means
                by_covariance[components.cells(columns)] += gradient.covariances
            value += part
            by_log_weight += gradient.log_weights

        if self.label_coefficient:
            weights = np.exp(components.log_weights)
            priors = np.add.reduceat(weights, self.class_starts[:-1])
            signed = self.label_coefficient * self.class_weights
            value += float(signed @ np.log(priors))
            by_log_weight += weights * (signed / priors)[self.owners]
        return float(value), Gradient(by_log_weight, by_mean, by_covariance)

    def log_jacobian(self, scale: np.ndarray) -> float:
        """Return what the objective gains when the columns are multiplied by ``scale``."""
        observed = np.full(len(scale), self.rows.weights.sum())
        for column in np.flatnonzero(self.rows.has_gaps):
            observed[column] = self.rows.weights @ ~np.isnan(self.rows.values[column])
        return -float((self.column_weights * observed) @ np.log(scale))
