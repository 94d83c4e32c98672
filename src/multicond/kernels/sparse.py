"""Sparse matrices. A binary one is held as a list of (row, column) entries."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from multicond.kernels.intrinsics import lowest_set_bit, vector_address
from multicond.kernels.jit import kernel, step
from multicond.kernels.lanes import LANES, load, store


@step
def add_row(target: np.ndarray, target_row: int, source: np.ndarray, source_row: int) -> None:
    """Do ``target[target_row] += source[source_row]`` on float32 rows padded to whole vectors."""
    width = target.shape[1]
    for lane in range(0, width, LANES):
        place = target_row * width + lane
        store(target, place, load(target, place) + load(source, source_row * width + lane))


@step
def copy_row(target: np.ndarray, target_row: int, source: np.ndarray, source_row: int) -> None:
    """Do ``target[target_row] = source[source_row]`` on float32 rows padded to whole vectors."""
    width = target.shape[1]
    for lane in range(0, width, LANES):
        store(target, target_row * width + lane, load(source, source_row * width + lane))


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


@intrinsic
def _flags_as_bits(_: Any, flags: Any, offset: Any) -> Any:
    """Return a word whose bits say which of 64 bytes are not zero, and how many those are."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        address = vector_address(context, builder, flags, vector, *arguments)
        is_set = builder.icmp_unsigned("!=", builder.load(address, align=1), vector(None))
        bits = builder.bitcast(is_set, ir.IntType(64))
        return context.make_tuple(builder, signature.return_type, (bits, builder.ctpop(bits)))

    return types.Tuple((types.uint64, types.int64))(flags, types.intp), generate


@kernel
def positions_of_flags(flags: np.ndarray) -> np.ndarray:
    """Return the positions of the 1s among bytes of 0 and 1, whose number is a multiple of 64.

    A test of each byte would be an unpredictable branch. The bytes instead become the bits of a
    word, and the search jumps from set bit to set bit.
    """
    n_found = 0
    for first in range(0, len(flags), 64):
        n_found += _flags_as_bits(flags, first)[1]
    positions = np.empty(n_found, np.uint32)
    found = np.uint64(0)
    for first in range(0, len(flags), 64):
        bits, _ = _flags_as_bits(flags, first)
        while bits:
            positions[found] = first + lowest_set_bit(bits)
            bits &= bits - np.uint64(1)
            found += np.uint64(1)
    return positions
