"""Gathering a batch: some rows whole, followed by the same rows with random cells hidden."""

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel
from multicond.kernels.random import next_key, uniform
from multicond.models.tables.encoding.columns import GAP

ROWS_PER_MASK = 4
"""Consecutive rows share a mask, so that each Gaussian is factorised once for all of them."""
HEAVY_MASK_PERIOD = 16
"""One mask in this many may hide up to all cells, which trains predictions from few cells."""


@kernel
def whole_and_masked(
    codes: np.ndarray,
    warped: np.ndarray,
    rows: np.ndarray,
    sources: np.ndarray,
    gaussian_columns: np.ndarray,
    n_targets: int,
    noise: np.float32,
    mask_share: np.float32,
    streams: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the batch's codes, and its Gaussian cells with uniform noise added.

    ``noise`` is the standard deviation of that noise.
    """
    n_rows, n_columns, n_numbers = len(rows), codes.shape[1], len(gaussian_columns)
    both_codes = np.empty((2 * n_rows, n_columns), np.int16)
    values = np.empty((2 * n_rows, n_targets + n_numbers), np.float32)
    n_masks = -(-n_rows // ROWS_PER_MASK)
    shares, chances = _uniforms(n_masks, streams), _uniforms(n_masks * n_columns, streams)
    jitters, width = _uniforms(n_rows * n_numbers, streams), noise * f32(12**0.5)
    # A mask is 0 or GAP, which has every bit set. So `code | mask` hides a cell with no branch.
    masks = np.empty(n_columns, np.int16)
    for i in range(n_rows):
        if i % ROWS_PER_MASK == 0:
            mask_index = i // ROWS_PER_MASK
            is_heavy = mask_share > 0 and mask_index % HEAVY_MASK_PERIOD == HEAVY_MASK_PERIOD - 1
            share = shares[mask_index] * (f32(1.5) if is_heavy else mask_share)
            for j in range(n_columns):
                masks[j] = GAP * (chances[mask_index * n_columns + sources[j]] < share)
        row = np.uintp(rows[i])
        for j in range(n_columns):
            both_codes[i, j] = code = codes[row, j]
            both_codes[n_rows + i, j] = code | masks[j]
        for j in range(n_targets):
            values[i, j] = values[n_rows + i, j] = np.nan
        for j in range(n_numbers):
            column, place = np.uintp(gaussian_columns[j]), np.uintp(n_targets + j)
            value = warped[row, column] + width * (jitters[np.uintp(i * n_numbers + j)] - f32(0.5))
            values[i, place] = value
            values[n_rows + i, place] = f32(np.nan) if masks[column] else value
    return both_codes, values


@kernel
def _uniforms(count: int, streams: np.ndarray) -> np.ndarray:
    key, draws = next_key(streams), np.empty(count, np.float32)
    for i in range(count):
        draws[i] = uniform(key, i)
    return draws


@kernel
def weigh_terms(
    terms: np.ndarray, labelled: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return ``terms[has a label, is masked]`` times the row's weight, for each row of a batch."""
    weighted = np.empty((2 * len(rows), 3), np.float32)
    for copy in range(2):
        for i, row in enumerate(rows):
            for term in range(3):
                weighted[copy * len(rows) + i, term] = (
                    terms[np.intp(labelled[row]), copy, term] * weights[i]
                )
    return weighted
