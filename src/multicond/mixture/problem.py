"""The function that a mixture's fit maximises, and the points from which it starts."""

import numpy as np

from multicond.labels import UNLABELLED
from multicond.mixture.components import Components
from multicond.mixture.covariance import CovarianceType, PullBack
from multicond.mixture.rows import Rows
from multicond.objective import Objective

START_ROWS = 2000
"""At most this many rows of a class are used to estimate its starting covariance."""


class Problem:
    """A signed sum of log marginals for each unit of row weight, less the ridge penalty.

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
    ) -> None:
        self.rows, self.class_starts, self.covariance = rows, class_starts, covariance
        # The penalty is ½ r max(g, 0.01) / K · Σ_k tr(Σ_k⁻¹). Scaling it by the generative share g
        # keeps its effect on a variance the same under every objective.
        self.column_weights = objective.column_weights
        generative_share = max(self.column_weights.mean(), 0.01)
        self.penalty = ridge * generative_share / (2 * covariance.n_components)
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
        labelled = rows.labels != UNLABELLED
        self.class_weights = np.bincount(rows.labels[labelled], rows.weights[labelled])
        self.owners = np.repeat(np.arange(len(class_starts) - 1), np.diff(class_starts))

    def start(self, random_state: np.random.RandomState) -> np.ndarray:
        """Centre components on random rows of their class, and give them the class's spread."""
        means, deviations = [], []
        for label, size in enumerate(np.diff(self.class_starts)):
            first, end = np.searchsorted(self.rows.labels, [label, label + 1])
            weights = self.rows.weights[first:end]
            # The earliest of exponential clocks are a weighted draw without replacement.
            clocks = random_state.standard_exponential(end - first)
            chosen = np.argpartition(clocks / weights, np.arange(size))[:size]
            sample = np.sort(np.argsort(clocks)[:START_ROWS])
            cells = self.rows.values[:, first + sample].T
            shares = weights[sample] / weights[sample].sum()
            observed_share = shares @ ~np.isnan(cells)
            centre = shares @ np.nan_to_num(cells) / np.maximum(observed_share, 1e-300)
            means.append(centre + np.nan_to_num(self.rows.values[:, first + chosen].T - centre))
            deviations += size * [np.nan_to_num(cells - centre) * np.sqrt(shares)[:, None]]
        logits = np.log(self.class_weights / np.diff(self.class_starts))[self.owners]
        return np.concatenate([logits, np.vstack(means).ravel(), self.covariance.start(deviations)])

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
            return self._value_and_gradient(point)
        except np.linalg.LinAlgError:
            return np.nan, np.zeros_like(point)

    def _value_and_gradient(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        components, pull_back = self.unpack(point)
        trace, by_trace = components.ridge()
        value, by_covariance = -self.penalty * trace, -self.penalty * by_trace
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

        weights = np.exp(components.log_weights)
        if self.label_coefficient:
            priors = np.add.reduceat(weights, self.class_starts[:-1])
            signed = self.label_coefficient * self.class_weights
            value += signed @ np.log(priors)
            by_log_weight += weights * (signed / priors)[self.owners]
        by_logit = by_log_weight - weights * by_log_weight.sum()
        return float(value), np.concatenate([by_logit, by_mean.ravel(), pull_back(by_covariance)])

    def log_jacobian(self, scale: np.ndarray) -> float:
        """Return what the objective gains when the columns are multiplied by ``scale``."""
        observed = np.array([self.rows.weights @ ~np.isnan(cells) for cells in self.rows.values])
        return -float((self.column_weights * observed) @ np.log(scale))
