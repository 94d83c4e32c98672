"""The look of the report's figures."""

import math
from contextlib import AbstractContextManager
from itertools import cycle
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multicond.study.report.charts.names import FONT

WIDTH = 10.0

# Objectives take the strong colours of Okabe and Ito's palette, and baselines muted ones. A method
# is matched by its name or its first word, so `multi_cv` has the colour of `multi`.
JOINT, CONDITIONAL, MULTI, HYBRID = "#0072b2", "#e69f00", "#d55e00", "#009e73"
COLOURS = {
    **dict.fromkeys(["joint", "ml2", "lda_svm", "lda_svr", "m3n", "dwh"], JOINT),
    **dict.fromkeys(["conditional", "slda", "crf", "twh"], CONDITIONAL),
    **dict.fromkeys(["ours", "multi", "mcl", "gibbs", "laplace", "mmh", "margin"], MULTI),
    **dict.fromkeys(["hybrid", "cl", "partial", "pomen", "ilsvm", "slda_weighted"], HYBRID),
    **dict.fromkeys(["views", "medlda", "kernel", "isvm", "ml1"], "#cc79a7"),
    **dict.fromkeys(["frozen", "ibp", "dp", "medlda_svm"], "#56b4e9"),
    **dict.fromkeys(["logistic", "linear", "ridge"], "#222222"),
    **dict.fromkeys(["crfsuite", "catboost"], "#8c6d4f"),
    "lightgbm": "#5f8a8b",
    "lightgbm_gaps": "#9cc3c4",
    **dict.fromkeys(["boosting", "rbf", "svm"], "#7b5ea7"),
    **dict.fromkeys(["chance", "majority", "mean"], "#b5b5b5"),
}
MUTED_COLOURS = ("#6b6b6b", "#8c6d4f", "#5f8a8b", "#9a7b9c", "#7d8a4f")


def method_colours(methods: list[str]) -> dict[str, str]:
    """Return a colour for each method."""
    known = {name: COLOURS.get(name) or COLOURS.get(name.partition("_")[0]) for name in methods}
    # If no name is known, as in a user's own experiment, the methods get the strong colours first.
    others = cycle(
        MUTED_COLOURS
        if any(known.values())
        else (JOINT, MULTI, HYBRID, CONDITIONAL, *MUTED_COLOURS)
    )
    return {name: colour or next(others) for name, colour in known.items()}


def chart_style() -> AbstractContextManager[Any]:
    """Return the settings under which charts are drawn and saved."""
    settings = {
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper", font_scale=1.1),
        "font.sans-serif": [FONT],
        "grid.color": "#ececec",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # Otherwise a label such as "$5 to $10" would be read as maths.
    }
    return mpl.rc_context(settings)


def new_panels(
    count: int, height: float, per_row: int = 3, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure as wide as the page, and its axes in reading order."""
    n_columns = min(count, per_row)
    n_rows = math.ceil(count / n_columns)
    figure = Figure((WIDTH if count > 1 else 0.72 * WIDTH, height * n_rows), layout="constrained")
    axes = list(figure.subplots(n_rows, n_columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def legend_below(figure: Figure, **options: Any) -> None:
    """Add one legend for all the panels."""
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in figure.axes)
    entries = {label: handle for each in pairs for handle, label in each}
    figure.legend(entries.values(), entries, loc="outside lower center", **options)
