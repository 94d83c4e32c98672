"""The look of the report's figures."""

from contextlib import AbstractContextManager
from itertools import cycle
from typing import Any

import matplotlib as mpl
import seaborn as sns

# Objectives take the strong colours of Okabe and Ito's palette, and baselines muted ones. A method
# is matched by the first word of its name, so `multi_cv` has the colour of `multi`.
JOINT, CONDITIONAL, MULTI, HYBRID = "#0072b2", "#e69f00", "#d55e00", "#009e73"
COLOURS = {
    **dict.fromkeys(["joint", "ml2"], JOINT),
    **dict.fromkeys(["conditional", "cl"], CONDITIONAL),
    **dict.fromkeys(["multi", "mcl"], MULTI),
    "hybrid": HYBRID,
    "views": "#cc79a7",
    "ml1": "#56b4e9",
    "logistic": "#222222",
    "boosting": "#7b5ea7",
    "chance": "#b5b5b5",
}
OTHERS = ("#6b6b6b", "#8c6d4f", "#5f8a8b", "#9a7b9c", "#7d8a4f")


def method_colours(methods: list[str]) -> dict[str, str]:
    """Return a colour for each method."""
    others = cycle(OTHERS)
    return {name: COLOURS.get(name.partition("_")[0]) or next(others) for name in methods}


def chart_style() -> AbstractContextManager[Any]:
    """Return the settings under which charts are drawn and saved."""
    settings = {
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper", font_scale=1.1),
        "font.sans-serif": ["DejaVu Sans"],
        "grid.color": "#ececec",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # A user's "$5 to $10" is text.
    }
    return mpl.rc_context(settings)
