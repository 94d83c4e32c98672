"""Plots of fitted models. Each draws on ``ax``, or on a new figure, and returns the axes."""

from multicond.plots.components import plot_components
from multicond.plots.curves import plot_history, plot_retrieval
from multicond.plots.topics import plot_topics

__all__ = ["plot_components", "plot_history", "plot_retrieval", "plot_topics"]
