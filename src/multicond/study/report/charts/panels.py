"""What the charts of an experiment's tables share: their panels, and the lines that mark values."""

from itertools import cycle, product
from typing import Any, Literal

import pandas as pd
from matplotlib.axes import Axes

from multicond.study.report.charts.results import Results
from multicond.study.spec.experiment import FigureSpec

DASHES = ("-", "--", ":", "-.")


def split_into_panels(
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


def panels_per_row(panels: list[tuple[str, str]]) -> int:
    n_cases = len({case for case, _ in panels})
    if len(panels) == 4:
        return 4
    return n_cases if 1 < n_cases < len(panels) else 3


def draw_marks(axes: list[Axes], marks: dict[str, float], axis: Literal["x", "y"]) -> None:
    """Draw a line across each panel at each named value, with a legend above them."""
    lines = []
    for (name, value), dashes in zip(marks.items(), cycle(DASHES)):
        style: dict[str, Any] = {
            "color": "black",
            "linewidth": 0.9,
            "linestyle": dashes,
            "zorder": 1,
        }
        drawn = [(ax.axvline if axis == "x" else ax.axhline)(value, **style) for ax in axes]
        lines.append((drawn[0], f"{name}: {value:g}"))
    if lines:
        axes[0].figure.legend(*zip(*lines, strict=True), loc="outside upper center", ncols=2)


def is_along_curve(results: Results, differences: pd.DataFrame) -> pd.Series:
    """Return which rows of the differences belong to one that was asked for at every point."""
    first = results.metrics[0]
    asked = {(d.method, d.minus, d.metric or first, d.at) for d in results.experiment.differences}
    keys = zip(*(differences[name] for name in ("method", "minus", "metric", "x")), strict=True)
    is_asked = pd.Series([key in asked for key in keys], differences.index, dtype=bool)
    return differences.x.notna() & ~is_asked
