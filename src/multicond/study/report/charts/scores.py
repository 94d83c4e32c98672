"""Figures drawn from an experiment's tables."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multicond.study.report.charts.names import commonest_classes, short_names
from multicond.study.report.charts.panels import (
    draw_marks,
    is_along_curve,
    panels_per_row,
    split_into_panels,
)
from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import WIDTH, new_panels
from multicond.study.spec.experiment import FigureSpec


def _label_rows(ax: Axes, labels: list[str]) -> None:
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def _draw_interval(ax: Axes, row: Any, position: int, colour: str) -> None:
    ax.hlines(position, row.low, row.high, color=colour, linewidth=2)
    ax.plot(row.value, position, "o", color=colour, markersize=6)


def _draw_strip(ax: Axes, values: pd.Series, position: int, colour: str) -> None:
    # Multiples of the golden ratio spread points evenly, with no random jitter.
    offsets = (np.arange(len(values)) * 0.618 % 1 - 0.5) * 0.55
    ax.scatter(values, position + offsets, s=16, color=colour, alpha=0.6, linewidths=0)


def intervals(results: Results, spec: FigureSpec) -> Figure | None:
    """Each method's estimate and interval, with a panel for each metric or each case."""
    table = results.table("metrics", spec.methods)
    if not (panels := split_into_panels(results, table, spec)):
        return None
    methods = list(dict.fromkeys(table.method))
    figure, axes = new_panels(
        len(panels), 0.9 + 0.3 * len(methods), panels_per_row(panels), sharey=True
    )
    for ax, (case, metric) in zip(axes, panels, strict=True):
        for row in table[(table.case == case) & (table.metric == metric)].itertuples():
            _draw_interval(ax, row, methods.index(row.method), results.colours[row.method])
        ax.set(xlabel=results.metric_label(metric), title=case)
        _label_rows(ax, [results.labels[name] for name in methods])
    draw_marks(axes, spec.marks, "x")
    return figure


def restarts(results: Results, spec: FigureSpec) -> Figure | None:
    """The test score of every restart, with the selected one ringed."""
    table = results.table("restarts", spec.methods)
    scores = table[table.metric == results.metrics[0]]
    if scores.empty:
        return None
    chosen = scores.merge(
        table.query("metric == 'selected' and value == 1")[["method", "case", "seed"]]
    )
    methods = list(dict.fromkeys(scores.method))
    figure, (ax,) = new_panels(1, 1.1 + 0.4 * len(methods))
    for position, name in enumerate(methods):
        _draw_strip(ax, scores.value[scores.method == name], position, results.colours[name])
    rows = [methods.index(name) for name in chosen.method]
    ax.scatter(chosen.value, rows, s=110, facecolors="none", edgecolors="black", label="selected")
    ax.set_xlabel(f"test {results.metric_label(results.metrics[0])}")
    _label_rows(ax, [results.labels[name] for name in methods])
    figure.legend(loc="outside upper right")
    return figure


def spread(results: Results, spec: FigureSpec) -> Figure | None:
    """A point for each case of the data, with the mean and its interval."""
    table = results.table("metrics", spec.methods)
    if not (panels := split_into_panels(results, table, spec)):
        return None
    methods = list(dict.fromkeys(table.method))
    figure, axes = new_panels(len(panels), 1.0 + 0.5 * len(methods), sharey=True)
    for ax, (_, metric) in zip(axes, panels, strict=True):
        for position, name in enumerate(methods):
            rows = table[(table.method == name) & (table.metric == metric)]
            is_mean = rows.case.isin(["", *results.repeated])
            _draw_strip(ax, rows.value[~is_mean], position, results.colours[name])
            for mean in rows[rows.case == ""].itertuples():
                _draw_interval(ax, mean, position, "black")
        ax.set_xlabel(results.metric_label(metric))
        _label_rows(ax, [results.labels[name] for name in methods])
    draw_marks(axes, spec.marks, "x")
    return figure


def differences(results: Results, spec: FigureSpec) -> Figure | None:
    """The experiment's paired differences."""
    table = results.table("differences", spec.methods)
    table = table[~is_along_curve(results, table)]
    if table.empty:
        return None
    figure, (ax,) = new_panels(1, 0.9 + 0.32 * len(table))
    figure.set_figwidth(WIDTH)
    ax.axvline(0, color="black", linewidth=0.8)
    labels, has_several_metrics = [], table.metric.nunique() > 1
    for position, row in enumerate(table.itertuples()):
        _draw_interval(ax, row, position, results.colours[row.method])
        what = results.metric_label(row.metric) + ("" if pd.isna(row.x) else f" at {row.x:g}")
        pair = f"{results.labels[row.method]} − {results.labels[row.minus]}"
        labels.append(f"{pair}: {what}" if has_several_metrics or pd.notna(row.x) else pair)
    _label_rows(ax, labels)
    metric = results.metric_label(row.metric)
    ax.set_xlabel("paired difference" if has_several_metrics else f"paired difference in {metric}")
    return figure


def confusions(results: Results, spec: FigureSpec) -> Figure | None:
    """A confusion matrix for each method, over the commonest classes."""
    table = results.table("confusions", spec.methods)
    if table.empty:
        return None
    classes = commonest_classes(table)
    names = short_names(classes)
    methods = list(dict.fromkeys(table.method))
    has_many_classes = len(classes) > 7
    figure, axes = new_panels(
        len(methods), 4.6 if has_many_classes else 3.2, 2 if has_many_classes else 3
    )
    for ax, name in zip(axes, methods, strict=True):
        counts = table[table.method == name].pivot_table("count", "true", "predicted", "sum")
        counts = counts.reindex(index=classes, columns=classes).fillna(0).astype(int)
        shade = sns.light_palette(results.colours[name], as_cmap=True)
        sns.heatmap(counts.to_numpy(), annot=True, fmt="d", cmap=shade, cbar=False, ax=ax)
        ax.set_xticks(np.arange(len(names)) + 0.5, names, rotation=45, ha="right")
        ax.set_yticks(np.arange(len(names)) + 0.5, names, rotation=0)
        ax.set(title=results.labels[name], xlabel="predicted class", ylabel="true class")
    return figure
