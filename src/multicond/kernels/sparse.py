"""Sparse matrices. A binary one is held as a list of (row, column) entries."""

import numpy as np

from multicond.kernels.intrinsics import lowest_set_bit
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, load, store


@step
def add_row(target: np.ndarray, target_row: int, source: np.ndarray, source_row: int) -> None:
    """Do ``target[target_row] += source[source_row]`` on float32 rows padded to whole vectors."""
    width = target.shape[1]
    for lane in range(0, width, LANES):
        place = target_row * width + lane
        store(target, place, load(target, place) + load(source, source_row * width + lane))


@kernel
def add_rows(
    target: np.ndarray, target_rows: np.ndarray, source: np.ndarray, source_rows: np.ndarray
) -> None:
    """Do ``target[t] += source[s]`` for each pair of rows.

    Given the entries of a binary X this is ``target += X @ source``, and with the two lists
    exchanged ``target += X.T @ source``.
    """
    for entry in range(len(target_rows)):
        add_row(target, target_rows[entry], source, source_rows[entry])


@kernel
def entries_of_rows(indptr: np.ndarray, indices: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the entries of some rows of a CSR matrix, renumbered from 0. Shape (2, n_entries)."""
    n_entries = 0
    for row in rows:
        n_entries += indptr[row + 1] - indptr[row]
    entries = np.empty((2, n_entries), np.int32)
    entry = 0
    for position, row in enumerate(rows):
        for stored in range(indptr[row], indptr[row + 1]):
            entries[0, entry], entries[1, entry] = position, indices[stored]
            entry += 1
    return entries


@kernel
def compress_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a dense matrix's CSR arrays, without SciPy's detour through coordinates."""
    size = 0
    for value in matrix.reshape(-1):
        size += value != 0
    indptr, stored = np.zeros(len(matrix) + 1, np.intp), 0
    indices, values = np.empty(size + 1, np.int32), np.empty(size + 1)
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            indices[stored], values[stored] = column, matrix[row, column]
            stored += matrix[row, column] != 0
        indptr[row + 1] = stored
    return indptr, indices[:size], values[:size]


@step
def positions_of_flags(flags: np.ndarray) -> np.ndarray:
    """Return the positions of the 1s among bytes of 0 and 1, whose number is a multiple of 64.

    A test of each byte would be an unpredictable branch. One multiplication instead gathers the
    low bits of eight bytes into one byte, and the search jumps from set bit to set bit.
    """
    octets = flags.view(np.uint64)
    n_found = np.int64(0)
    for i in range(len(octets)):
        pairs = octets[i] + (octets[i] >> np.uint64(32))
        pairs += pairs >> np.uint64(16)
        n_found += np.int64((pairs + (pairs >> np.uint64(8))) & np.uint64(255))
    positions = np.empty(n_found, np.uint32)
    found = np.uint64(0)
    for word in range(len(octets) // 8):
        bits = np.uint64(0)
        for i in range(8):
            gathered = (octets[8 * word + i] * np.uint64(0x0102040810204080)) >> np.uint64(56)
            bits |= gathered << np.uint64(8 * i)
        while bits:
            positions[found] = 64 * word + lowest_set_bit(bits)
            bits &= bits - np.uint64(1)
            found += np.uint64(1)
    return positions
