"""A picture of how one row's cells add up to its prediction."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import is_classifier
from sklearn.utils import check_scalar

from multicond.plots.axes import axes_or_new
from multicond.plots.predictors import check_predictor, class_text, column_text
from multicond.plots.text import make_readable, short_text

RAISING, LOWERING = "tab:orange", "tab:blue"


def plot_explanation(
    model: Any, row: Any, *, label: Any = None, n_columns: int = 10, ax: Axes | None = None
) -> Axes:
    """Plot one row's Shapley values, as steps from the base value to the prediction.

    Parameters
    ----------
    model : TableClassifier or TableRegressor
        A fitted model.
    row : DataFrame of one row, Series, dict or array-like of shape (n_features,)
        The row to explain.
    label : label, default=None
        For a classifier, the class to explain. By default it is the model's ``pos_label``, or else
        the predicted class.
    n_columns : int, default=10
        The maximum number of columns to name. The largest steps are kept; the rest share one bar.
    ax : Axes, default=None
        Where to draw.

    Returns
    -------
    ax : Axes
        The axes that were drawn on.
    """
    check_predictor(model, label)
    check_scalar(n_columns, "n_columns", Integral, min_val=1)
    frame = model._named_frame(_as_table(row))
    if len(frame) != 1:
        raise ValueError(f"row must be one row, but has {len(frame)}.")
    if is_classifier(model):
        label = model.pos_label if label is None else label
        label = model.predict(frame)[0] if label is None else label
        (index,) = model._class_indices(label, 1)
        values, base = model.explain(frame, label), model.base_value_[index]
        quantity = class_text(model, index)
    else:
        values, base = model.explain(frame), model.base_value_
        quantity = short_text(model.target_.name)
    names, steps = _largest_steps(model, frame, values.to_numpy()[0], n_columns)

    ax = axes_or_new(ax)
    ends, places = base + steps.cumsum(), np.arange(len(steps))
    starts, low, high = ends - steps, min(base, ends.min()), max(base, ends.max())
    span = high - low or 1.0
    ax.barh(places, steps, 0.7, starts, color=np.where(steps > 0, RAISING, LOWERING))
    ax.vlines(ends[:-1], places[:-1] - 0.35, places[1:] + 0.35, color="grey", linewidth=0.8)
    for place, (step, right) in enumerate(zip(steps, np.maximum(starts, ends), strict=True)):
        _write_beside(ax, _rounded(step, span, "+"), right, place)
    last = len(steps) - 1
    for value, place, bar in (base, -1, 0), (ends[-1], last + 1, last):
        ax.plot([value, value], [place, bar], "o-k", markevery=[0], markersize=4, linewidth=0.8)
        _write_beside(ax, _rounded(value, span), value, place)
    ax.set_xlim(low - 0.04 * span, high + 0.22 * span)
    ax.set_ylim(len(steps) + 0.6, -1.6)
    ax.set_yticks(np.arange(-1, len(steps) + 1), ["base value", *names, "prediction"])
    ax.locator_params(axis="x", nbins=5)
    ax.set_xlabel(quantity)
    make_readable(ax, named_rows=True)
    return ax


def _write_beside(ax: Axes, text: str, x: float, y: float) -> None:
    ax.annotate(text, (x, y), (4, 0), textcoords="offset points", va="center", fontsize="small")


def _rounded(number: float, span: float, sign: str = "") -> str:
    """Return a number to the decimal places that give ``span`` three significant digits."""
    places = 2 - int(np.floor(np.log10(span)))
    style = f",.{max(places, 0)}f" if -9 <= places <= 6 else ".3g"
    return format(number, sign + style).replace("-", "−")


def _as_table(row: Any) -> Any:
    if isinstance(row, Mapping | pd.Series):
        return pd.DataFrame({name: [value] for name, value in row.items()})
    return row if len(getattr(row, "shape", ())) == 2 else np.atleast_2d(np.array(row, object))


def _largest_steps(
    model: Any, frame: pd.DataFrame, values: np.ndarray, n_columns: int
) -> tuple[list[str], np.ndarray]:
    """Return the bars' labels and lengths, largest first, with any others summed at the end."""
    inputs, names = model.schema_.inputs, []
    order = inputs[np.argsort(-np.abs(values[inputs]), kind="stable")]
    shown, others = order[:n_columns], order[n_columns:]
    for j in shown:
        name = model.schema_.fields[j].name
        cell = frame[name].iloc[0]
        state = "is missing" if pd.isna(cell) is True else f"= {short_text(cell)}"
        names.append(f"{column_text(model, name)} {state}")
    if not len(others):
        return names, values[shown]
    names.append("1 other column" if len(others) == 1 else f"{len(others)} other columns")
    return names, np.append(values[shown], values[others].sum())
