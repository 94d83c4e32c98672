"""Fitting a predictor to rows that have times.

A copy of the model is fitted to the earlier rows, and predicts the latest. That backtest gives the
scores, decides whether a trend goes on, and measures how much wider the intervals must be.
"""

import warnings
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Numbers
from multicond.models.tables.encoding.targets import read_labels
from multicond.models.tables.fitting import read_groups, read_weights
from multicond.models.tables.forecast import Forecast, at_anchor, fit_trend
from multicond.models.tables.queries.extrapolation import deviation_of
from multicond.models.tables.supervised_fitting import SupervisedEstimator
from multicond.models.tables.timeline import Timeline
from multicond.models.tables.training.preparation import Prepared

MIN_CYCLES = 2
"""Within fewer cycles than this, a season could not be told from a trend."""
MIN_TREND_GAIN = 0.02
"""A trend goes on only if it lowers the backtest's squared error by this share."""

Fitted = tuple[Prepared, np.ndarray | None]
"""The training rows and, if the label is a number, its out-of-fold means."""


@dataclass(frozen=True)
class Sample:
    """Some labelled rows, as the user gave them."""

    frame: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Sample":
        return Sample(self.frame[rows], self.y[rows], self.weights[rows])


class BacktestingEstimator(SupervisedEstimator):
    _trend_forms: ClassVar[tuple[str, ...]]

    @abstractmethod
    def _fit_rows(self, X: Any, y: Any, sample_weight: Any, groups: Any, min_cycles: int) -> Fitted:
        """Fit with folds that take no account of the order in time."""

    @abstractmethod
    def _score(
        self, predictions: np.ndarray, labels: np.ndarray, weights: np.ndarray, guess: np.ndarray
    ) -> None:
        """Set the scores of some held-out predictions, and of a guess that ignores the columns."""

    def _copy_for_backtest(self) -> Self:
        return clone(self)

    def _in_own_outputs(self, past: Self, predictions: np.ndarray) -> np.ndarray:
        """Convert the predictions of the backtest's copy."""
        return predictions

    def _row_weights(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return weights

    def _drift(
        self, cells: Cells, distances: np.ndarray, errors: np.ndarray, weights: np.ndarray
    ) -> float:
        """Return the least ``Forecast.drift`` with which a number's intervals cover some errors."""
        return 0.0

    def _fit_in_time(self, X: Any, y: Any, sample_weight: Any, groups: Any, times: Any) -> None:
        """Fit to all the rows. If they have times, the scores come from a backtest."""
        if times is None:
            self._fit_sampler(X, groups, *self._fit_rows(X, y, sample_weight, groups, min_cycles=1))
            return
        frame = frames.as_frame(X)
        timeline, weights = Timeline.read(times, frame), read_weights(sample_weight, len(frame))
        groups, (is_labelled, labels) = read_groups(groups, len(frame)), read_labels(y, len(frame))
        earlier, later = timeline.split(is_labelled, weights > 0, groups)

        def fit(model: Self, rows: np.ndarray) -> Fitted:
            units = timeline.periods(rows & is_labelled) if groups is None else groups
            fitted = model._fit_rows(X, y, weights * rows, units, MIN_CYCLES)
            model.forecast_ = Forecast(timeline.column_in(model.schema_, model.schema_.read(frame)))
            return fitted

        past = self._copy_for_backtest()
        rows = Sample(frame[is_labelled], labels, weights[is_labelled])
        self._fit_sampler(X, groups, *fit(self, weights > 0))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # They would repeat.
            try:
                fit(past, earlier)
            except ValueError as error:
                raise ValueError(f"The earlier rows are too few for a backtest. {error}") from error
            after = rows[later[is_labelled]]
            predictions = self._backtest(past, rows[earlier[is_labelled]], after)
            assert past.forecast_
            self.forecast_ = self._with_trend(rows[rows.weights > 0], past.forecast_.form)
            self.forecast_ = self._with_drift(past, after, predictions)

    def _backtest(self, past: Self, earlier: Sample, later: Sample) -> np.ndarray:
        """Give the copy its best trend, and score it on the later rows. Return its predictions."""
        assert self.forecast_
        assert past.forecast_
        has_column = self.forecast_.column is not None and past.forecast_.column is not None
        forms = [None, *self._trend_forms] if has_column else [None]
        labels = self._read_labels(later.y, len(later.y))[:, 0]

        def predict(forecast: Forecast) -> np.ndarray:
            past.forecast_ = forecast
            cells, excess = past._read(later.frame)
            return self._in_own_outputs(past, past._predict_cells(cells, excess.distances))

        def loss(forecast: Forecast) -> float:
            squares = later.weights @ (self._errors(predict(forecast), labels) ** 2).sum(axis=1)
            return squares if forecast.has_slope else (1 - MIN_TREND_GAIN) * squares

        predictions = predict(min([past._with_trend(earlier, form) for form in forms], key=loss))
        guess = self._in_own_outputs(past, np.atleast_2d(past.base_value_))[0]
        self._score(predictions, labels, later.weights, guess)
        return predictions

    def _with_drift(self, past: Self, later: Sample, predictions: np.ndarray) -> Forecast:
        """Widen this model's intervals until they cover the backtest's errors, as far ahead."""
        forecast, schema = self.forecast_, self.schema_
        assert forecast
        assert past.forecast_
        cells = schema.encode(schema.read(later.frame), derive=True, frame=later.frame)
        distances = np.zeros((len(cells), len(schema.modelled)))
        if (column := forecast.column) is not None and (own := past.forecast_.column) is not None:
            scale = deviation_of(past.schema_.columns[own]) / deviation_of(schema.columns[column])
            distances[:, column] = scale * past._read(later.frame)[1].distances[:, own]
            cells = forecast.anchored(cells, schema, distances)
            self.forecast_ = forecast = replace(forecast, horizon=float(distances.max()) or 1.0)
        errors = self._read_labels(later.y, len(later.y))[:, 0] - predictions[:, 0]
        return replace(forecast, drift=self._drift(cells, distances, errors, later.weights))

    def _with_trend(self, rows: Sample, form: str | None) -> Forecast:
        """Fit a trend to how the labels differ from what the rows would have had at one time."""
        forecast, schema = self.forecast_, self.schema_
        assert forecast
        if form is None or forecast.column is None:
            return forecast
        numbers, axis = schema.read(rows.frame), schema.columns[forecast.column]
        assert isinstance(axis, Numbers)
        times = numbers[:, schema.modelled[forecast.column]]
        ahead = (np.clip(times, *axis.quantiles[[0, -1]]) - axis.quantiles[-1]) / deviation_of(axis)
        has_time = ~np.isnan(times)
        cells = schema.encode(numbers, derive=True, frame=rows.frame)[has_time]
        anchored = self._predict_cells(at_anchor(cells, schema, forecast.column, np.array(True)))
        labels = self._read_labels(rows.y, len(rows.y))[has_time, 0]
        errors = self._errors(anchored, labels)
        weights = self._row_weights(labels, rows.weights[has_time])
        return replace(
            forecast, form=form, trend=fit_trend(form, anchored, errors, ahead[has_time], weights)
        )
