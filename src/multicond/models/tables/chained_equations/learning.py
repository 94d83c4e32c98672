"""Fitting one column's ``Conditional``, again and again as the other columns' gaps are redrawn."""

from dataclasses import replace

import numpy as np

from multicond.models.tables.chained_equations.conditional import (
    N_SHIFTS,
    Amount,
    Conditional,
    RareValues,
    Regression,
    outcomes_of,
)
from multicond.models.tables.chained_equations.features import Basis
from multicond.models.tables.chained_equations.linear import (
    LinearRegression,
    Posterior,
    determined_shares,
)
from multicond.models.tables.chained_equations.noise import Noise, Tail
from multicond.models.tables.chained_equations.regressors import (
    FOR_AMOUNTS,
    FOR_CHOICES,
    FOR_COMPLETE_CHOICES,
    Regressors,
)
from multicond.models.tables.chained_equations.softmax import SoftmaxRegression
from multicond.models.tables.chained_equations.support import Support
from multicond.models.tables.encoding.columns import centre_and_scale, decimal_places
from multicond.models.tables.encoding.shapes import Shape, compress, spikes

MAX_ATOMS = 64
MIN_ROWS_PER_ATOM = 2
MAX_NUMBERS_AS_ATOMS = 3
"""A column of numbers with at most this many values is treated as a category."""
GROSS_RESIDUAL = 3.0
"""A residual is gross if it is this many times the 95% point of their sizes."""
ROWS_PER_LINE_PRECISION = 30
"""Coefficients that only predict may shrink the lines, by at most one row in this many."""
LOG_SCALE_ALLOWANCE = 1.05
"""The log scale is kept unless its errors are this much larger, since its noise is more regular."""
MIN_DEGREES_OF_FREEDOM = 3.0


class _RegressionLearner:
    """A regression on the ``rows`` in which its response is known."""

    regressors: Regressors

    def __init__(self, rows: np.ndarray, weights: np.ndarray) -> None:
        self.rows, self.weights = rows, weights[rows]
        self.posteriors: list[Posterior] = []

    def unpooled(self, posterior: Posterior) -> Regression:
        """Return a regression that can be drawn from, but that has no folds."""
        mean, zeros = posterior.mean, np.zeros((N_SHIFTS, *posterior.mean.shape))
        return Regression(self.regressors, mean, posterior.root, posterior.scales, zeros, zeros[:0])

    def pooled(self, by_fold: np.ndarray) -> Regression:
        """Combine the last posteriors by Rubin's rules."""
        settled = self.posteriors[1:] or self.posteriors  # The first saw means in the other gaps.
        means = np.array([each.mean for each in settled[-N_SHIFTS:]])
        count, mean = len(means), means.mean(axis=0)
        shifts = np.zeros((N_SHIFTS, *mean.shape))
        shifts[:count] = (means - mean) * np.sqrt((1 + 1 / count) / max(count - 1, 1))
        root, scales = self.posteriors[-1].root.astype(np.float32), self.posteriors[-1].scales
        return Regression(self.regressors, mean, root, scales, shifts, by_fold)

    def slices(self, folds: np.ndarray) -> list[slice]:
        """Return each fold's positions among ``rows``. The table is sorted by fold."""
        edges = np.searchsorted(folds[self.rows], np.arange(folds[-1] + 2)).tolist()
        return list(map(slice, edges[:-1], edges[1:]))


class _ChoiceLearner(_RegressionLearner):
    def __init__(self, rows: np.ndarray, weights: np.ndarray, outcomes: np.ndarray) -> None:
        super().__init__(rows, weights)
        self.outcomes, self.n_outcomes = outcomes, outcomes.max() + 1
        self.sharpness = 1.0

    def choose(self, basis: Basis, column: int, design: np.ndarray) -> None:
        indicators = self.outcomes == np.arange(self.n_outcomes)[:, None]
        budget = FOR_COMPLETE_CHOICES if len(self.rows) == design.shape[1] else FOR_CHOICES
        self.regressors = Regressors.choose(basis, column, design, self.rows, indicators, budget)

    def _model(self, design: np.ndarray) -> SoftmaxRegression:
        regressors, groups = self.regressors(design, self.rows), self.regressors.groups
        return SoftmaxRegression(regressors, groups, self.outcomes, self.n_outcomes, self.weights)

    def update(self, design: np.ndarray, folds: np.ndarray | None) -> Regression:
        model = self._model(design)
        if not self.posteriors:
            posterior = model.first_posterior()
        elif len(self.posteriors) == 1:  # The gaps of the other columns now hold draws.
            posterior = model.moved(model.reshaped(self.posteriors[-1]))
        else:
            posterior = model.moved(self.posteriors[-1])
        is_last_of_many = folds is not None and self.posteriors
        self.posteriors.append(model.reshaped(posterior) if is_last_of_many else posterior)
        if folds is None:
            return self.unpooled(posterior)
        regression = self.pooled(model.by_fold(self.posteriors[-1], self.slices(folds)))
        self.sharpness = model.sharpness(regression.of_folds(model.regressors, folds[self.rows]))
        return regression


class _AmountLearner(_RegressionLearner):
    def __init__(
        self, rows: np.ndarray, weights: np.ndarray, numbers: np.ndarray, shape: Shape
    ) -> None:
        super().__init__(rows, weights)
        self.numbers, self.shape = numbers, shape
        values, counts = np.unique(numbers, return_counts=True)
        self.support = Support.fit(values, counts, shape, decimal_places(values))

    def choose(self, basis: Basis, column: int, design: np.ndarray) -> None:
        """Choose the regressors and, for a skewed column, the scale that gives better means."""
        self._use_scale(self.shape.unit)
        self.regressors = Regressors.choose(
            basis, column, design, self.rows, self.response[None], FOR_AMOUNTS
        )
        if self.shape.unit:
            regressors = self.regressors(design, self.rows)
            on_log_scale = self._means(regressors)
            self._use_scale(0.0)
            means = np.array([on_log_scale, self._means(regressors)])
            # The errors are weighted as if their variance grew with the mean.
            sizes = np.abs(means.mean(axis=0)) + self.shape.unit
            log_error, plain_error = ((means - self.numbers) ** 2 / sizes) @ self.weights
            if log_error < LOG_SCALE_ALLOWANCE * plain_error:
                self._use_scale(self.shape.unit)

    def _use_scale(self, unit: float) -> None:
        compressed = compress(self.numbers, unit)
        self.unit = unit
        self.centre, self.scale = centre_and_scale(compressed, self.weights / self.weights.sum())
        self.response = (compressed - self.centre) / self.scale

    def _means(self, regressors: np.ndarray) -> np.ndarray:
        """Return the fitted means on the current scale, in the column's own units."""
        posterior = self._model(regressors, self.weights).first_posterior(1)
        amount, predictions = self._amount(posterior, regressors)
        return amount.mean(predictions)

    def _amount(self, posterior: Posterior, regressors: np.ndarray) -> tuple[Amount, np.ndarray]:
        """Return an amount that can be drawn from but not scored, and its fitted values."""
        (predictions,), n_rows = np.float32(posterior.mean) @ regressors, len(self.rows)
        degrees = max(n_rows - float(determined_shares(posterior).sum()), MIN_DEGREES_OF_FREEDOM)
        # Fitting makes residuals smaller than the noise.
        residuals = (self.response - predictions) * np.sqrt(max(n_rows / degrees, 1))
        noise = Noise.fit(predictions, residuals, self.weights)
        regression, scale = self.unpooled(posterior), (self.unit, self.centre, self.scale)
        return Amount(regression, *scale, noise, degrees, Tail(1.0, 1.0), self.support), predictions

    def _model(self, regressors: np.ndarray, weights: np.ndarray) -> LinearRegression:
        return LinearRegression(regressors, self.regressors.groups, self.response, weights)

    def update(self, design: np.ndarray, folds: np.ndarray | None) -> Amount:
        regressors = self.regressors(design, self.rows)
        model = self._model(regressors, self.weights)
        if self.posteriors:
            posterior = model.posterior(model.next_precisions(self.posteriors[-1]))
        else:
            posterior = model.first_posterior(3)
        self.posteriors.append(posterior)
        amount, predictions = self._amount(posterior, regressors)
        if folds is None:
            return amount

        sizes, n_rows = np.abs(self.response - predictions), len(self.rows)
        is_gross = sizes > GROSS_RESIDUAL * np.sort(sizes)[int(0.95 * n_rows)]
        if is_gross.any():
            model = self._model(regressors, self.weights * ~is_gross)
        limit = n_rows / ROWS_PER_LINE_PRECISION
        precisions = model.next_precisions(posterior, limit)
        amount = replace(
            amount, regression=self.pooled(model.by_fold(precisions, self.slices(folds)))
        )
        sizes = amount.residual_sizes(design, self.rows, self.numbers, folds)
        return replace(amount, tail=Tail.fit(sizes))


class ColumnLearner:
    """Learns one column. ``shape`` is None for a category."""

    def __init__(self, numbers: np.ndarray, weights: np.ndarray, shape: Shape | None) -> None:
        rows = np.flatnonzero(~np.isnan(numbers))
        values, inverse, counts = np.unique(numbers[rows], return_inverse=True, return_counts=True)
        shares = np.bincount(inverse, weights[rows]) / weights[rows].sum()
        if shape is None:
            commonest = np.argsort(-counts, kind="stable")[:MAX_ATOMS]
            self.atoms = np.sort(values[commonest[counts[commonest] >= MIN_ROWS_PER_ATOM]])
        else:
            is_few = len(values) <= MAX_NUMBERS_AS_ATOMS
            self.atoms = values if is_few else spikes(values, shares)
        outcomes = outcomes_of(values, self.atoms)
        in_rest = outcomes == len(self.atoms)

        self.choice = self.amount = self.rare = None
        if outcomes.any():
            self.choice = _ChoiceLearner(rows, weights, outcomes[inverse])
        if in_rest.any() and shape:
            rows = rows[in_rest[inverse]]
            self.amount = _AmountLearner(rows, weights, numbers[rows], shape)
        elif in_rest.any():
            self.rare = RareValues(values[in_rest], shares[in_rest] / shares[in_rest].sum())

    def choose(self, basis: Basis, column: int, design: np.ndarray) -> None:
        """Choose the regressors, before the first update."""
        for learner in self.choice, self.amount:
            if learner:
                learner.choose(basis, column, design)

    def update(self, design: np.ndarray, folds: np.ndarray | None = None) -> Conditional:
        """Refit on the current completion. The last call gives ``folds``, and finishes the fit."""
        return Conditional(
            self.atoms,
            self.choice.update(design, folds) if self.choice else None,
            self.amount.update(design, folds) if self.amount else self.rare,
            self.choice.sharpness if self.choice else 1.0,
        )
