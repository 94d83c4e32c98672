"""The quantiles of a numeric target: calibrated on held-out rows, and widened beyond the range."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline

from multicond.models.tables.backtesting import BacktestingEstimator
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP
from multicond.models.tables.ensemble.average import in_blocks
from multicond.models.tables.fitting import Fit
from multicond.models.tables.queries.extrapolation import slopes_beyond, widened
from multicond.models.tables.queries.quantiles import TargetDistribution, Window, calibration_curve

ROWS_FOR_CALIBRATION = 1500
CALIBRATED_GAP_SHARES = (0.0, 0.4, 1.0)
"""Quantiles are calibrated with these shares of the cells hidden, and interpolated between."""
LEVEL_FOR_DRIFT = 0.9
TIME_DOUBT = 0.1
"""The share of ``slopes_beyond`` that remains for a column of times, once it was backtested."""


class IntervalEstimator(BacktestingEstimator):
    @property
    def _range(self) -> np.ndarray:
        return self.target_column_.quantiles[[0, -1]]

    def _gap_shares(self, cells: Cells) -> np.ndarray:
        """Weight each gap by its column's importance, as the main one may be most of the row."""
        schema = self.schema_
        is_unknown = cells.codes[:, schema.representatives] == GAP
        return is_unknown @ self.feature_importances_[schema.inputs]

    def _window(self) -> Window:
        return Window.around(
            self.ensemble_, *self.target_warp_.finite_scores_of(self._range).diagonal()
        )

    def _calibrate(self, fit: Fit) -> np.ndarray:
        held_out, window = fit.held_out(ROWS_FOR_CALIBRATION), self._window()
        labels, sources = fit.prepared.numbers[held_out.rows, -1], self.schema_.sources
        # A value that stands for an interval of scores gets a random rank within that interval.
        ends, mixes = self.target_warp_.scores_of(labels), fit.random.random((len(labels), 1))
        chances = fit.random.random(held_out.whole.codes.shape)[:, sources]
        copies = [held_out.whole.hiding(chances < share) for share in CALIBRATED_GAP_SHARES]

        def ranks(fold: int, rows: np.ndarray) -> np.ndarray:
            pool = self._pool.fold(fold)
            distribution = TargetDistribution(pool.mixtures, window, ~self.schema_.is_muted)
            curves = [(distribution(each[rows]), pool.score_shifts(each[rows])) for each in copies]
            lows, highs = (
                np.column_stack(
                    [window.evaluate(each, end[rows] - shifts) for each, shifts in curves]
                )
                for end in ends
            )
            return lows + mixes[rows] * (highs - lows)

        return np.array(
            [calibration_curve(own, held_out.weights) for own in held_out.by_fold(ranks).T]
        )

    def predict_quantiles(self, X: Any, quantiles: ArrayLike) -> np.ndarray:
        """Return quantiles of the target, calibrated on the out-of-fold rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.
        quantiles : float or array-like of shape (n_quantiles,)
            Levels from 0 to 1.

        Returns
        -------
        values : ndarray of shape (n_samples,) or (n_samples, n_quantiles)
            The quantiles, which are whole numbers if the training targets were. They lie within
            those targets' range, unless a cell is beyond its own range or ``fit`` had ``times``.
        """
        cells, excess = self._read(X)
        return self._quantiles(cells, quantiles, excess.distances)

    def predict_interval(self, X: Any, level: float = 0.9) -> np.ndarray:
        """Return a central interval for the target. It widens with gaps and with far cells.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.
        level : float, default=0.9
            The share of targets that should fall within their intervals.

        Returns
        -------
        bounds : ndarray of shape (n_samples, 2)
            The lower and the upper bound.
        """
        return self.predict_quantiles(X, _ends_of(level))

    def _interval(self, cells: Cells, level: float) -> np.ndarray:
        within_range = np.zeros((len(cells), len(self.schema_.modelled)))
        return self._quantiles(cells, _ends_of(level), within_range)

    def _quantiles(self, cells: Cells, quantiles: ArrayLike, distances: np.ndarray) -> np.ndarray:
        wanted = np.asarray(quantiles, dtype=np.float64)
        if wanted.ndim > 1 or not ((wanted >= 0) & (wanted <= 1)).all():
            raise ValueError(
                f"quantiles must be one or a list of levels from 0 to 1; got {quantiles!r}."
            )
        within = self._quantiles_within_range(cells, np.append(wanted, 0.5))
        drift = self.forecast_.drift if self.forecast_ else 0.0
        values = self._carried_beyond(within, wanted.ravel(), distances, drift)
        return values.reshape(len(cells), *wanted.shape)

    def _quantiles_within_range(self, cells: Cells, levels: np.ndarray) -> np.ndarray:
        """The mixtures' distribution of the score is moved to the pooled mean, and calibrated."""
        grid = np.linspace(0, 1, self.calibration_.shape[1])
        calibrated = [np.interp(levels, grid, curve) for curve in self.calibration_]
        levels_at = make_interp_spline(CALIBRATED_GAP_SHARES, calibrated, k=1)
        pool, window = self._pool, self._window()
        may_be_missing = (cells.codes == GAP).any(axis=0) & ~self.schema_.is_muted
        distribution = TargetDistribution(pool.mixtures, window, may_be_missing)

        def of_block(block: Cells) -> np.ndarray:
            scores = window.invert(distribution(block), levels_at(self._gap_shares(block)))
            return scores + pool.score_shifts(block)[:, None]

        values = self.target_warp_.values_at(in_blocks(of_block, cells, self.n_jobs))
        return np.clip(values, *self._range)

    def _carried_beyond(
        self, within: np.ndarray, levels: np.ndarray, distances: np.ndarray, drift: float
    ) -> np.ndarray:
        """Add any trend and any doubt to quantiles, whose last column is the median."""
        importances = self.feature_importances_[self.schema_.modelled]
        slopes = slopes_beyond(importances, self.target_scale_)
        if self.forecast_ and (j := self.forecast_.column) is not None:
            slopes[j] = max(TIME_DOUBT * slopes[j], drift / self.forecast_.horizon)
        doubts = np.hypot(drift, np.linalg.norm(distances * slopes, axis=1))
        moved = self._extended(within, distances)
        values = widened(moved[:, :-1], moved[:, -1], levels, doubts)
        return self.target_column_.rounded(self._with_known_sign(values))

    def _drift(
        self, cells: Cells, distances: np.ndarray, errors: np.ndarray, weights: np.ndarray
    ) -> float:
        labels = self._with_known_sign(self._predict_cells(cells, distances)[:, 0] + errors)
        labels = self.target_column_.rounded(labels)
        levels = _ends_of(LEVEL_FOR_DRIFT)
        within = self._quantiles_within_range(cells, np.append(levels, 0.5))
        greatest = np.abs(labels - self._extended(within[:, -1:], distances)[:, 0]).max()
        for drift in 0.0, *(greatest * np.geomspace(1e-3, 1, 80)):
            low, high = self._carried_beyond(within, levels, distances, drift).T
            if np.average((low <= labels) & (labels <= high), weights=weights) >= LEVEL_FOR_DRIFT:
                break
        return float(drift)

    def _extended(self, predictions: np.ndarray, distances: np.ndarray | None) -> np.ndarray:
        return self._with_known_sign(super()._extended(predictions, distances))

    def _with_known_sign(self, values: np.ndarray) -> np.ndarray:
        lowest, highest = self._range
        return np.clip(values, 0 if lowest >= 0 else -np.inf, 0 if highest <= 0 else np.inf)


def _ends_of(level: float) -> np.ndarray:
    """Return the quantile levels of a central interval."""
    if not (isinstance(level, Real) and 0 < level < 1):
        raise ValueError(f"level must lie between 0 and 1, such as 0.9; got {level!r}.")
    return np.array([1 - level, 1 + level]) / 2
