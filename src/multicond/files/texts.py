"""Columns of text in Arrow's form, in which a gap is null.

A long column stays in pieces, one for each batch of its file, since joining them would copy it.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

from multicond.preprocessing import as_text

TEXT = pa.large_string()
SAMPLE_SIZE = 500


def as_arrow(cells: pd.Series) -> pa.Array:
    """Return a column in one piece, with no dictionary. A mixture of types becomes text."""
    values = None
    # Arrow would read a number among dates as microseconds since 1970.
    if cells.dtype != object or infer_dtype(cells) not in ("mixed", "mixed-integer"):
        with suppress(pa.ArrowException, OverflowError):
            values = pa.array(cells, from_pandas=True)
    if values is None:
        return pa.array([None if pd.isna(c) is True else cell_text(c) for c in cells], TEXT)
    if pa.types.is_dictionary((values := in_one_piece(values)).type):
        values = values.dictionary_decode()
    return values.cast(TEXT) if values.type in (pa.string(), pa.string_view()) else values


def in_one_piece(values: pa.Array) -> pa.Array:
    if isinstance(values, pa.ChunkedArray):
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    return values


def pieces_of(values: pa.Array) -> list[pa.Array]:
    return values.chunks if isinstance(values, pa.ChunkedArray) else [values]


def as_floats(values: pa.Array) -> np.ndarray:
    """Return a column as floats, with NaN for a gap. Each is nearest to the decimal shown."""
    if values.type == pa.float32() or pa.types.is_decimal(values.type):
        values = values.cast(TEXT)  # A float32's 2.02 would else become 2.0199999809.
    floats, start = np.empty(len(values)), 0
    for piece in pieces_of(values):
        floats[start : start + len(piece)] = piece.cast(pa.float64(), safe=False).to_numpy(False)
        start += len(piece)
    return floats


def as_duration(seconds: float) -> str:
    """Return seconds as h:mm:ss."""
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").rstrip(".")
    return f"-{clock}" if seconds < 0 else clock


def cell_text(cell: Any) -> str:
    """Return any cell as text that reads back as the same value. Text itself is unchanged."""
    if isinstance(cell, timedelta):
        return as_duration(cell.total_seconds())
    return cell if isinstance(cell, str) else as_text(cell)


def each_distinct(function: Callable[[Any], str], values: pa.Array) -> pa.Array:
    """Turn a column into text, with one call for each distinct value."""
    if isinstance(values.type, pa.BaseExtensionType) or pa.types.is_nested(values.type):
        return pa.array([None if v is None else function(v) for v in values.to_pylist()], TEXT)
    distinct = pc.unique(values).drop_null()
    cells = as_floats(distinct).tolist() if values.type == pa.float32() else distinct.to_pylist()
    return pa.array(map(function, cells), TEXT).take(pc.index_in(values, distinct))


def trimmed_text(cells: pd.Series) -> pa.Array:
    """Return a column as trimmed text, in which an empty cell is null."""
    if cells.dtype == object:
        texts = pa.array(map(cell_text, cells), TEXT)
    elif cells.dtype == pd.ArrowDtype(TEXT):
        texts = pa.array(cells.array)
    elif (texts := as_arrow(cells)).type != TEXT:
        texts = each_distinct(cell_text, texts)
    # As signed bytes, every kind of space is at most " ". Most columns have none to trim.
    if lowest_byte(texts) <= ord(" "):
        texts = pc.utf8_trim_whitespace(texts)
    return without(texts, pc.equal(pc.binary_length(texts), 0))


def without(texts: pa.Array, is_gap: Any) -> pa.Array:
    return pc.if_else(is_gap, None, texts) if pc.any(is_gap).as_py() else texts


def is_among(texts: pa.Array, words: Collection[str]) -> pa.Array:
    return pc.is_in(texts, pa.array(list(words), TEXT))


def _bytes_of(piece: pa.Array) -> np.ndarray:
    """Return a piece's buffer as ``int8``, for a quick search. It may hold other cells too."""
    return np.frombuffer(piece.buffers()[2] or b"", np.int8)


def lowest_byte(texts: pa.Array) -> int:
    """It is negative if any character is not ASCII."""
    return min((_bytes_of(piece).min(initial=127) for piece in pieces_of(texts)), default=127)


def has_character(texts: pa.Array, character: str) -> bool:
    return any(ord(character) in _bytes_of(piece) for piece in pieces_of(texts))


def replace_range(texts: pa.Array, first: str, last: str, new: str) -> pa.ChunkedArray:
    """Replace a range of ASCII characters. This is quick, because no cell changes its length."""

    def replaced(piece: pa.Array) -> pa.Array:
        old = _bytes_of(piece)
        data = old + (ord(new) - old) * ((old >= ord(first)) & (old <= ord(last)))
        buffers = [*piece.buffers()[:2], pa.py_buffer(data)]
        return pa.Array.from_buffers(TEXT, len(piece), buffers, -1, piece.offset)

    return pa.chunked_array(map(replaced, pieces_of(texts)), TEXT)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Return which cells match a regular expression. A gap does not."""
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(False)


def groups_in(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """Return each named group of a regular expression. It is null where a cell does not match."""
    found = pc.extract_regex(texts, pattern)
    return dict(zip((field.name for field in found.type), found.flatten(), strict=True))


def sample_of(values: pa.Array) -> pa.Array:
    """Return some cells that are not gaps, from all along a column."""
    present = values.drop_null()
    n_taken = min(len(present), SAMPLE_SIZE)
    positions, taken = np.linspace(0, len(present) - 1, n_taken).astype(int), []
    for piece in pieces_of(present):  # Arrow's ``take`` would first join the pieces.
        taken.append(piece.take(positions[(positions >= 0) & (positions < len(piece))]))
        positions -= len(piece)
    return pa.chunked_array(taken, values.type).combine_chunks()
