"""Plots of fitted models. Each draws on ``ax``, or on a new figure, and returns the axes."""

from multicond.plots.components import plot_components
from multicond.plots.curves import plot_history, plot_retrieval
from multicond.plots.effects import plot_effect
from multicond.plots.explanations import plot_explanation
from multicond.plots.topics import plot_topics

__all__ = [
    "plot_components",
    "plot_effect",
    "plot_explanation",
    "plot_history",
    "plot_retrieval",
    "plot_topics",
]
