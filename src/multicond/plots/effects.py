"""A picture of how a prediction depends on one column."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.ticker import MaxNLocator
from sklearn.base import is_classifier

from multicond.plots.axes import axes_or_new
from multicond.plots.curves import draw_curve
from multicond.plots.predictors import check_predictor, class_text, column_text
from multicond.plots.text import make_readable, short_text, short_texts

if TYPE_CHECKING:
    from multicond.models.tables.queries.sweeps import Sweep

MAX_CLASSES = 6
LONGEST_NAME_IN_TWO_COLUMNS = 18
"""A legend with a longer name has only one column."""
DRAWABLE_DATES = np.array(["0001-01-02", "9999-12-30"], "datetime64[s]")
SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True)
class Curve:
    name: str
    middle: np.ndarray
    band: np.ndarray
    """The lower bounds, and the upper bounds."""


def plot_effect(
    model: Any,
    column: Any,
    *,
    given: Mapping[Any, Any] | None = None,
    label: Any = None,
    level: float = 0.9,
    ax: Axes | None = None,
) -> Axes:
    """Plot the prediction for each value of one column, with a band.

    The other columns are marginalised, so the curve includes what this column implies about them.
    It shows an association, not a cause. A regressor's band is its prediction interval. A
    classifier's is the range of the folds' predictions, not a confidence interval.

    Parameters
    ----------
    model : TableClassifier or TableRegressor
        A fitted model.
    column : name or int
        The column, by name or position. A number or a time runs over the middle 98% of its
        training values, and a category over its 20 commonest.
    given : dict, default=None
        Values at which other columns are held. It may be a row of ``X``.
    label : label, default=None
        For a classifier, the class to show. By default it is the model's ``pos_label``, or else the
        second of two classes, or the six commonest of more.
    level : float, default=0.9
        For a regressor, the share of targets that the band should hold.
    ax : Axes, default=None
        Where to draw.

    Returns
    -------
    ax : Axes
        The axes that were drawn on.
    """
    check_predictor(model, label)
    sweep = model._sweep(column, given)
    if is_classifier(model):
        curves, quantity = _class_curves(model, sweep, label)
        band_name = "range over folds"
    else:
        middle, band = model._predict_cells(sweep.cells)[:, 0], model._interval(sweep.cells, level)
        curves, quantity = [Curve("mean", middle, band.T)], short_text(model.target_.name)
        band_name = f"{100 * level:g}% interval"

    ax, name = axes_or_new(ax), column_text(model, sweep.field.name)
    n_lines = len(ax.lines)
    place: dict[str, Any] = {"loc": "best"}
    if sweep.field.kind == "category":
        longest = max(len(curve.name) for curve in curves)
        n_columns = 2 if longest <= LONGEST_NAME_IN_TWO_COLUMNS else 1
        _draw_levels(ax, sweep, curves, n_legend_rows=1 + len(curves) // n_columns)
        x_label, y_label = quantity, name
        place = {"loc": "upper center", "ncols": n_columns}
    else:
        x_label, y_label = _draw_curves(ax, sweep, curves, name), quantity
    ax.set(xlabel=x_label, ylabel=y_label)
    # Handles are passed by hand, or a class whose name begins with "_" would be left out.
    handles = [*ax.lines[n_lines:], ax.collections[-len(curves)]]
    names = [*(curve.name for curve in curves), band_name]
    ax.legend(handles, names, fontsize="small", **place)
    make_readable(ax, named_rows=sweep.field.kind == "category")
    return ax


def _class_curves(model: Any, sweep: "Sweep", label: Any) -> tuple[list[Curve], str]:
    if (label := model.pos_label if label is None else label) is not None:
        shown = model._class_indices(label, 1)
    elif len(model.classes_) == 2:
        shown = [1]
    else:
        shown = np.sort(np.argsort(-model.base_value_, kind="stable")[:MAX_CLASSES])
    middles, by_fold = model._predict_cells(sweep.cells), model._predict_by_fold(sweep.cells)
    bands = np.array([by_fold.min(axis=0), by_fold.max(axis=0)])
    names = short_texts(model.classes_)
    curves = [Curve(names[k], middles[:, k], bands[..., k]) for k in shown]
    if len(curves) == 1:
        return curves, class_text(model, shown[0])
    return curves, f"probability of {short_text(model.target_.name)}"


def _draw_levels(ax: Axes, sweep: "Sweep", curves: list[Curve], n_legend_rows: int) -> None:
    """Draw a row for each category. Unless they have an order, they are sorted by prediction."""
    places = np.arange(len(sweep.numbers))
    order = places if sweep.field.ordered else np.argsort(curves[0].middle, kind="stable")
    shifts = np.linspace(0.4, -0.4, len(curves) + 2)[1:-1]
    for curve, shift in zip(curves, shifts, strict=True):
        (points,) = ax.plot(curve.middle[order], places + shift, "o", markersize=4)
        low, high = curve.band[:, order]
        ax.hlines(places + shift, low, high, points.get_color(), alpha=0.3, linewidth=4)
    names = short_texts(sweep.field.values[int(index)] for index in sweep.numbers[order])
    ax.set_yticks(places, names)
    if len(curves) > 1:
        ax.set_yticks(places[1:] - 0.5, minor=True)
        ax.tick_params(axis="y", which="minor", length=0)
        ax.grid(axis="y", which="minor", alpha=0.4)
    # Matplotlib would put the legend over the bands, so it gets room of its own at the top.
    legend_share = 0.04 + 0.06 * n_legend_rows
    ax.set_ylim(-0.5, len(places) / (1 - legend_share) - 0.5)
    ax.locator_params(axis="x", nbins=5)


def _draw_curves(ax: Axes, sweep: "Sweep", curves: list[Curve], name: str) -> str:
    """Draw against a number or a time, and return the axis's name with any unit."""
    field, x = sweep.field, sweep.numbers
    if field.kind == "date":
        x = replace(field, zone=None).to_series(x, np.dtype("datetime64[us]")).to_numpy()
    elif field.kind == "duration":
        seconds = x * field.step
        unit = next((u for u, size in SECONDS_IN.items() if np.ptp(seconds) >= 3 * size), "seconds")
        x, name = seconds / SECONDS_IN[unit], f"{name} ({unit})"
    for curve in curves:
        draw_curve(ax, x, curve.middle, (curve.band[0], curve.band[1]))
    if field.kind == "date":
        # Matplotlib's years run from 1 to 9999, which a margin or a tick would pass.
        ax.set_xlim(np.clip(ax.get_xlim(), *date2num(DRAWABLE_DATES)))
        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=not (x % 1).any()))
    return name
