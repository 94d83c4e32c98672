"""Figures of an experiment's curves and sweeps."""

from collections import Counter
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from multicond.plots.curves import draw_curve
from multicond.study.report.charts.panels import (
    DASHES,
    draw_marks,
    panels_per_row,
    split_into_panels,
)
from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import legend_below, new_panels
from multicond.study.spec.experiment import FigureSpec


def curves(results: Results, spec: FigureSpec) -> Figure | None:
    """Curves with their intervals. A method that has only a scalar is a horizontal line."""
    table, levels = (results.table(name, spec.methods) for name in ("curves", "metrics"))
    if not (panels := split_into_panels(results, table, spec)):
        return None
    gaps = results.table("differences", spec.methods).dropna(subset="x")
    gaps = gaps[gaps.metric.isin(metric for _, metric in panels) & spec.with_differences]
    count = len(panels) + gaps.metric.nunique()
    figure, axes = new_panels(count, 3.9 if count < 3 else 2.7, panels_per_row(panels))
    axes, gap_axes = axes[: len(panels)], axes[len(panels) :]
    for ax in axes[1:] if spec.share_y else ():
        ax.sharey(axes[0])
    for name, style in _line_styles(results, spec).items():
        for ax, (case, metric) in zip(axes, panels, strict=True):
            line, level = (
                rows[(rows.method == name) & (rows.case == case) & (rows.metric == metric)]
                for rows in (table, levels)
            )
            if len(line):
                band = (line.low, line.high) if spec.bands else None
                draw_curve(ax, line.x, line.value, band, **style)
            elif len(level):
                ax.axhline(level.value.iloc[0], linewidth=1.2, **style)
    for ax, (case, metric) in zip(axes, panels, strict=True):
        _label_curves(ax, table[table.metric == metric], results.metric_label(metric), case, spec)
    for ax, (metric, rows) in zip(gap_axes, gaps.groupby("metric", sort=False), strict=True):
        label = f"difference in {results.metric_label(metric)}"
        _label_curves(ax, table[table.metric == metric], label, "", spec)
        _draw_differences(ax, rows, results)
    draw_marks(axes, spec.marks, "y")
    legend_below(figure, ncols=4 if count > 1 else 3)
    figure.set_figheight(figure.get_figheight() + 0.5)
    return figure


def _draw_differences(ax: Axes, rows: pd.DataFrame, results: Results) -> None:
    ax.axhline(0, color="black", linewidth=0.8)
    names = []
    for ((method, minus), line), dashes in zip(rows.groupby(["method", "minus"]), cycle(DASHES)):
        names.append(f"{results.labels[method]} − {results.labels[minus]}")
        style = {"color": results.colours[method], "linestyle": dashes}
        draw_curve(ax, line.x, line.value, (line.low, line.high), **style)
    if len(names) > 1:
        ax.legend(ax.lines[1:], names)
    else:
        ax.set_title(names[0])


def _line_styles(results: Results, spec: FigureSpec) -> dict[str, dict[str, Any]]:
    """Return the style of each method's line. Those that share a colour differ in their dashes."""
    styles, used = {}, Counter[str]()
    for name in spec.methods or results.labels:
        colour = results.colours[name]
        dashes = DASHES[used[colour] % len(DASHES)]
        styles[name] = {"color": colour, "linestyle": dashes, "label": results.labels[name]}
        used[colour] += 1
    return styles


def _label_curves(ax: Axes, rows: pd.DataFrame, y_label: str, case: str, spec: FigureSpec) -> None:
    x_name = rows.x_name.iloc[0]
    ax.set(xlabel=spec.x_label or x_name.replace("_", " "), ylabel=y_label, title=case)
    if x_name == "stated_probability":
        ax.axline((0, 0), (1, 1), color="#999999", linewidth=0.8, zorder=0)
    if spec.log_x:
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        ax.set_xticks(sorted(set(rows.x)))


def progress(results: Results, spec: FigureSpec) -> Figure | None:
    """A score against the sweep of a number of iterations, and against the time that those took.

    Each point is a fit of its own, so any estimator that has such a parameter can be drawn.
    """
    metric, table = (spec.metrics or results.metrics)[0], results.table("curves", spec.methods)
    scores = table[(table.case == "") & (table.metric == metric)]
    timed = table[table.metric == "training_seconds"]
    timed = timed[timed.case != ""] if timed.case.any() else timed
    times = timed.groupby(["method", "x"]).value.median()  # A job's first fit also warms up.
    if scores.empty:
        return None
    figure, (by_steps, by_time) = new_panels(2, 4.4, sharey=True)
    for name, style in _line_styles(results, spec).items():
        if len(line := scores[scores.method == name]):
            band = (line.low, line.high) if spec.bands else None
            seconds = times.loc[name].loc[line.x]
            draw_curve(by_steps, line.x, line.value, band, **style)
            draw_curve(by_time, seconds, line.value, band, **style)
    _label_curves(by_steps, scores, results.metric_label(metric), "", spec)
    by_time.set(xlabel="seconds to train", xscale="log")
    _plain_log_ticks(by_time.xaxis)
    draw_marks([by_steps, by_time], spec.marks, "y")
    legend_below(figure, ncols=4)
    return figure


def _plain_log_ticks(axis: Axis) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(FormatStrFormatter("%g"))
    axis.set_minor_locator(NullLocator())


def timings(results: Results, spec: FigureSpec) -> Figure | None:
    """The median time of a fit along a sweep. A method with no sweep is a horizontal line."""
    table = results.table("timings", spec.methods)
    if table.empty:
        return None
    figure, (ax,) = new_panels(1, 4.2)
    for name, style in _line_styles(results, spec).items():
        rows = table[table.method == name]
        if len(medians := rows.groupby("x").seconds.median()):
            draw_curve(ax, medians.index, medians, **style)
        else:
            ax.axhline(rows.seconds.median(), linewidth=1.2, **style)
    ax.set(xlabel=spec.x_label or "", ylabel="seconds for a fit", yscale="log")
    _plain_log_ticks(ax.yaxis)
    legend_below(figure, ncols=2)
    return figure
