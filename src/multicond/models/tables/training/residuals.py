"""What a linear model of the other columns leaves for a many-level column or a text to explain."""

import numpy as np
from scipy import linalg, sparse

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Categories
from multicond.models.tables.encoding.schema import Schema

MAX_ROWS = 10_000
MAX_SLOPES = 3
MIN_Z_SCORE = 4.0
"""Many slopes are tried, so one needs strong evidence."""


def lines_and_residuals(
    schema: Schema, cells: Cells, responses: np.ndarray, weights: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the other columns as regressors, and what a ridge regression on them leaves."""
    widths = np.array(
        [
            len(column.shares) if isinstance(column, Categories) and j not in schema.muted else 0
            for j, column in enumerate(schema.columns)
        ]
    )
    rows, columns = np.nonzero((cells.codes >= 0) & (widths > 0))
    levels = (widths.cumsum() - widths)[columns] + cells.codes[rows, columns]
    indicators = sparse.csr_array((np.ones(len(rows)), (rows, levels)), (len(cells), widths.sum()))
    lines = sparse.hstack([sparse.csr_array(np.nan_to_num(cells.warped)), indicators], "csr")

    used = np.flatnonzero(weights)[:MAX_ROWS]
    design = lines[used].toarray()
    design -= np.average(design, axis=0, weights=weights[used])
    weighted = design.T * weights[used]
    gram = weighted @ design + len(schema.columns) * np.eye(design.shape[1])
    residuals = responses - lines @ linalg.solve(gram, weighted @ responses[used], assume_a="pos")
    return lines, residuals - np.average(residuals, axis=0, weights=weights)


def varying_slopes(
    levels: sparse.csr_array,
    lines: sparse.csr_array,
    residuals: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
) -> list[np.ndarray]:
    """Return products of a residual and a regressor, where their means differ between the levels.

    Such a mean is the level's own slope. A level may matter in that way alone.
    """
    used = np.flatnonzero(weights)[:MAX_ROWS]
    if not len(used):
        return []
    regressors, levels = lines[used].toarray(), levels[used]
    levels, centres, z_scores = levels[:, levels.sum(axis=0) > 1], regressors.mean(axis=0), []
    for residual in residuals[used, :MAX_SLOPES].T:
        products = (regressors - centres) * residual[:, None]
        products = (products - products.mean(axis=0)) * weights[used, None]
        variances = 2 * np.maximum(_over_pairs(products**2, levels, folds[used]), 0)
        z_scores.append(_over_pairs(products, levels, folds[used]) / np.sqrt(variances + 1e-12))
    ranked = np.argsort(-np.ravel(z_scores), kind="stable")[:MAX_SLOPES]
    chosen = ranked[np.ravel(z_scores)[ranked] > MIN_Z_SCORE]
    return [
        (lines[:, [j]].toarray() - centres[j]) * residuals[:, [output]]
        for output, j in zip(*np.divmod(chosen, len(centres)), strict=True)
    ]


def _over_pairs(values: np.ndarray, levels: sparse.csr_array, folds: np.ndarray) -> np.ndarray:
    """Sum each column's products over the pairs of rows that share a level, but not a fold.

    Rows in one fold may be of one group, and then agree whatever their level.
    """

    def within(rows: np.ndarray) -> np.ndarray:
        return ((levels[rows].T @ values[rows]) ** 2).sum(axis=0)

    return within(folds >= 0) - sum(within(folds == fold) for fold in np.unique(folds))
