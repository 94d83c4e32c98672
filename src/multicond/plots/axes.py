"""Finding axes to draw on."""

from matplotlib.axes import Axes


def axes_or_new(ax: Axes | None) -> Axes:
    """Return ``ax``, or the axes of a new figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # Only now, since importing it chooses a backend.

    return plt.subplots(layout="constrained")[1]
