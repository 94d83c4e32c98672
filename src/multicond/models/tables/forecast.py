"""Predicting rows that are later than the training rows.

The members know least at the very end of the training range, so a trend does not start from there.
A later row is predicted as if it were at an *anchor* well inside the range, though in its own hour,
weekday and month. A line in time then corrects that prediction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Numbers
from multicond.models.tables.encoding.schema import Schema
from multicond.utils.state import Checker

ANCHOR_RANK = 0.6
RECENT_SHARE = 0.1
CLASS_FORMS, NUMBER_FORMS = ("odds",), ("level", "line", "proportion")
ODDS_PENALTY = 1.0
TINY = 1e-12


@dataclass(frozen=True)
class Forecast:
    """What a backtest showed. Time is in deviations of its column, from the end of its range."""

    column: int | None
    """The modelled column that holds the time, if any does."""
    form: str | None = None
    """A trend adds to a prediction ("line"), to its factor ("proportion") or to log-"odds".

    A "level" is a line with no slope. With None, a later time counts as the last one in training.
    """
    trend: np.ndarray | None = None
    """Two rows: the correction of each output at the end of the range, and its slope."""
    drift: float = 0.0
    """The deviation of the error that later rows have, beyond that of the held-out folds."""
    horizon: float = 1.0
    """How far ahead the backtest looked."""

    @property
    def has_slope(self) -> bool:
        return self.form not in (None, "level")

    def anchored(self, cells: Cells, schema: Schema, distances: np.ndarray) -> Cells:
        """Move to the anchor the rows that ``extended`` will correct."""
        if self.trend is None or self.column is None:
            return cells
        return at_anchor(cells, schema, self.column, distances[:, self.column] > 0)

    def extended(self, predictions: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """Carry predictions from the anchor to the rows' own times."""
        if self.trend is None or self.column is None:
            return predictions
        ahead = distances[:, self.column, None]
        steps = (self.trend[0] + ahead * self.trend[1]) * (ahead > 0)
        if self.form == "odds":
            return softmax(np.log(predictions + TINY) + steps, axis=1)
        if self.form == "proportion":
            return predictions * np.maximum(1 + steps, 0)
        return predictions + steps

    def check(self, schema: Schema, n_outputs: int) -> None:
        check, modelled = Checker(self), schema.columns[: len(schema.modelled)]
        numeric = [j for j, column in enumerate(modelled) if isinstance(column, Numbers)]
        check.require(self.column in (None, *numeric), "column", "is no column of numbers")
        check.require(self.form in (None, *CLASS_FORMS, *NUMBER_FORMS), "form", "is unknown")
        check.array("trend", np.float64, 2, n_outputs, optional=True)
        check.require(self.trend is None or self.column is not None, "trend", "has no column")
        check.numbers("drift", "horizon")


def at_anchor(cells: Cells, schema: Schema, position: int, rows: np.ndarray) -> Cells:
    """Return the cells with the anchor as the time of the rows in a mask, which is broadcast."""
    column = schema.columns[position]
    assert isinstance(column, Numbers)
    anchor, codes, warped = column.at_ranks(np.array([ANCHOR_RANK])), cells.codes, cells.warped
    is_moved = rows[..., None] & (np.arange(codes.shape[1]) == position)
    return Cells(
        np.where(is_moved, column.encode(anchor).astype(codes.dtype), codes),
        np.where(is_moved, column.warp(anchor).astype(warped.dtype), warped),
    )


def fit_trend(
    form: str, anchored: np.ndarray, errors: np.ndarray, ahead: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return ``Forecast.trend``, from the training rows' predictions at the anchor."""
    # The latest rows get a level of their own, since a forecast starts from where they are.
    is_recent = ahead >= np.quantile(ahead, 1 - RECENT_SHARE)
    design = np.column_stack([np.ones(len(ahead)), ahead * (form != "level"), is_recent])
    weights = weights[:, None] / weights.mean()
    if form == "odds":
        level, slope, step = _fit_odds(design, anchored, anchored + errors, weights)
    else:
        design, roots = design * (anchored if form == "proportion" else 1), np.sqrt(weights)
        level, slope, step = np.linalg.lstsq(roots * design, roots * errors)[0]
    return np.array([level + step, slope])


def _fit_odds(
    design: np.ndarray, chances: np.ndarray, is_true: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Fit a softmax regression whose offsets are the logarithms of ``chances``."""
    logs, shape = np.log(chances + TINY), (design.shape[1], chances.shape[1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        corrected = log_softmax(logs + design @ flat.reshape(shape), axis=1)
        gradient = design.T @ (weights * (np.exp(corrected) - is_true))
        penalty = ODDS_PENALTY * flat @ flat / 2
        return penalty - np.sum(
            weights * is_true * corrected
        ), gradient.ravel() + ODDS_PENALTY * flat

    return minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x.reshape(shape)
