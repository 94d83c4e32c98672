"""Figures drawn from an experiment's tables."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from multicond.plots.curves import draw_curve
from multicond.study.report.charts.names import commonest_classes, short_names
from multicond.study.report.charts.results import Results
from multicond.study.report.charts.style import WIDTH, legend_below, new_panels
from multicond.study.spec.experiment import FigureSpec

DASHES = ("-", "--", ":", "-.")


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
    if not (panels := _split_into_panels(results, table, spec)):
        return None
    methods = list(dict.fromkeys(table.method))
    figure, axes = new_panels(
        len(panels), 0.9 + 0.3 * len(methods), _panels_per_row(panels), sharey=True
    )
    for ax, (case, metric) in zip(axes, panels, strict=True):
        for row in table[(table.case == case) & (table.metric == metric)].itertuples():
            _draw_interval(ax, row, methods.index(row.method), results.colours[row.method])
        ax.set(xlabel=results.metric_label(metric), title=case)
        _label_rows(ax, [results.labels[name] for name in methods])
    return figure


def _split_into_panels(
    results: Results, table: pd.DataFrame, spec: FigureSpec
) -> list[tuple[str, str]]:
    """Return the case and the metric of each panel. The case "" is the mean over all the data."""
    wanted = spec.metrics or results.metrics[:1]
    present = list(dict.fromkeys(table.metric))
    metrics = [
        name
        for asked in wanted
        for name in ([asked] if asked in present else [n for n in present if n.startswith(asked)])
    ]
    cases = [case for case in dict.fromkeys(table.case) if case] if spec.by_case else []
    cases = [name for name in results.data_sets if name in cases] or cases
    return [(case, metric) for metric, case in product(metrics, cases or [""])]


def _panels_per_row(panels: list[tuple[str, str]]) -> int:
    n_cases = len({case for case, _ in panels})
    if len(panels) == 4:
        return 4
    return n_cases if 1 < n_cases < len(panels) else 3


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
    if not (panels := _split_into_panels(results, table, spec)):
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
    return figure


def differences(results: Results, spec: FigureSpec) -> Figure | None:
    """The experiment's paired differences."""
    table = results.table("differences", spec.methods)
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


def curves(results: Results, spec: FigureSpec) -> Figure | None:
    """Curves with their intervals. A method that has only a scalar is a horizontal line."""
    table, levels = (results.table(name, spec.methods) for name in ("curves", "metrics"))
    if not (panels := _split_into_panels(results, table, spec)):
        return None
    height = 3.9 if len(panels) < 3 else 2.7
    figure, axes = new_panels(len(panels), height, _panels_per_row(panels), sharey=spec.share_y)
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
    legend_below(figure, ncols=4 if len(axes) > 1 else 3)
    figure.set_figheight(figure.get_figheight() + 0.5)
    return figure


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
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    ax.yaxis.set_minor_locator(NullLocator())
    legend_below(figure, ncols=2)
    return figure
