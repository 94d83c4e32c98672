"""Dense linear algebra for kernels. The rows here are short, of float64, and not padded."""

import numpy as np

from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, load, splat, store, total


@step
def row_dot(matrix: np.ndarray, row: int, vector: np.ndarray) -> float:
    """Return ``matrix[row] @ vector``."""
    width, sums = len(vector), splat(0.0)
    for lane in range(0, width - LANES + 1, LANES):
        sums += load(matrix, row * width + lane) * load(vector, lane)
    result = total(sums)
    for column in range(width - width % LANES, width):
        result += matrix[row, column] * vector[column]
    return result


@step
def add_scaled_row(vector: np.ndarray, scale: float, matrix: np.ndarray, row: int) -> None:
    """Do ``vector += scale * matrix[row]``."""
    width = len(vector)
    for lane in range(0, width - LANES + 1, LANES):
        store(vector, lane, load(vector, lane) + scale * load(matrix, row * width + lane))
    for column in range(width - width % LANES, width):
        vector[column] += scale * matrix[row, column]


@step
def set_row_to_product(
    target: np.ndarray,
    row: int,
    source: np.ndarray,
    source_row: int,
    vector: np.ndarray,
    scale: float,
) -> None:
    """Do ``target[row] = source[source_row] * vector * scale``."""
    width = len(vector)
    for lane in range(0, width - LANES + 1, LANES):
        product = load(source, source_row * width + lane) * load(vector, lane)
        store(target, row * width + lane, product * scale)
    for column in range(width - width % LANES, width):
        target[row, column] = source[source_row, column] * vector[column] * scale


# Numba compiles ``@``, ``sum`` and ``array[:] = 0`` several times as slowly as these.


@kernel
def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return ``left @ right``, by BLAS."""
    return np.dot(left, right, np.empty((len(left), right.shape[1]), left.dtype))


@kernel
def sum_of(vector: np.ndarray) -> float:
    """Return ``vector.sum()``."""
    result = 0.0
    for i in range(len(vector)):
        result += vector[i]
    return result


@kernel
def clear(array: np.ndarray) -> None:
    """Do ``array[:] = 0``, for a contiguous array."""
    cells = array.reshape(-1)
    for i in range(len(cells)):
        cells[i] = 0
