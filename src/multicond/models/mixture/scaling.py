"""The centre and the unit in which a mixture is fitted."""

import numpy as np

from multicond.kernels.jit import kernel, scalar
from multicond.models.mixture.rows import Rows


def centre_and_variance(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and pooled within-class variance, over its observed cells.

    A column that varies only between classes gets a hundredth of its total variance.
    """
    totals, means, scatters = _moments_by_label(rows.values, rows.weights, rows.bounds)
    tiny = np.finfo(float).tiny
    whole = np.maximum(totals.sum(axis=0), tiny)
    # Differences from one of the means are exactly 0 in a constant column.
    origin = means[totals.argmax(axis=0), np.arange(len(rows.values))]
    centre = origin + np.sum(totals * (means - origin), axis=0) / whole
    between = totals * np.where(totals > 0, means - centre, 0) ** 2
    total = np.sum(scatters + between, axis=0) / whole
    within = scatters[1:].sum(axis=0) / np.maximum(totals[1:].sum(axis=0), tiny)
    return centre, np.where(within > 1e-10 * total, within, total / 100)


@kernel
def _moments_by_label(values: np.ndarray, weights: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return the observed cells' weight, mean and scatter, for each run of rows and each column."""
    moments = np.zeros((3, len(bounds) - 1, len(values)))
    for run in range(len(bounds) - 1):
        shares = weights[bounds[run] : bounds[run + 1]]
        for d in range(len(values)):
            cells, first = values[d, bounds[run] : bounds[run + 1]], 0
            while first < len(cells) and cells[first] != cells[first]:
                first += 1
            if first == len(cells):
                continue
            # Summing differences from a cell makes the mean of equal cells exact.
            origin, total, excess, scatter = cells[first], 0.0, 0.0, 0.0
            for i in range(len(cells)):
                share, difference = shares[i], _difference(cells[i], origin)
                total += share if cells[i] == cells[i] else 0.0
                excess += share * difference
            mean = origin + excess / total
            for i in range(len(cells)):
                scatter += shares[i] * _difference(cells[i], mean) ** 2
            moments[0, run, d], moments[1, run, d], moments[2, run, d] = total, mean, scatter
    return moments


@scalar
def _difference(cell: float, origin: float) -> float:
    return cell - origin if cell == cell else 0.0


@kernel
def rescale(values: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> None:
    """Subtract each column's centre and divide by its scale, in place."""
    for d in range(len(values)):
        cells, own_centre, own_scale = values[d], centre[d], scale[d]
        for i in range(len(cells)):
            cells[i] = (cells[i] - own_centre) / own_scale
