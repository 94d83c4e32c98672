"""``read_table`` beside ``pandas.read_csv``, and its growth with the rows."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.measuring import in_a_new_process, in_turn, peak_gigabytes
from benchmarks.rows import Growth, Ratio, Row
from multicond import read_table

SIZES = 100_000, 300_000, 1_000_000
EUROPEAN = {"sep": ";", "decimal": ",", "thousands": "."}


def _write(path: Path, n_rows: int, is_european: bool) -> None:
    """Write 14 columns of amounts such as 12345.67 or 12.345,67, 3 of counts and 3 of words."""
    random, columns = np.random.default_rng(0), {}
    grouping, mark = (".", ",") if is_european else ("", ".")

    def digits(low: int, high: int, width: int = 1) -> pa.Array:
        return pc.utf8_lpad(pa.array(random.integers(low, high, n_rows)).cast("string"), width, "0")

    for j in range(14):
        parts = digits(1, 100), grouping, digits(0, 1000, 3), mark, digits(0, 100, 2)
        columns[f"amount {j}"] = pc.binary_join_element_wise(*parts, "")
    for j in range(3):
        columns[f"count {j}"] = digits(0, 1000)
        columns[f"word {j}"] = pa.array(["ash", "elm", "oak"]).take(random.integers(3, size=n_rows))
    options = pyarrow.csv.WriteOptions(delimiter=";" if is_european else ",", quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def _memory(path: Path) -> float:
    pa.set_cpu_count(1)
    before = peak_gigabytes()
    read_table(path)
    return peak_gigabytes() - before


def reading() -> Iterator[Row]:
    pa.set_cpu_count(1)
    with suppress(KeyError):  # Older versions of pandas have only one thread.
        pd.set_option("mode.max_threads", 1)
    with tempfile.TemporaryDirectory() as name:
        *paths, european = (Path(name, f"{stem}.csv") for stem in "abcd")
        for path, n_rows in zip(paths, SIZES, strict=True):
            _write(path, n_rows, is_european=False)
        _write(european, SIZES[-1], is_european=True)
        cases = [(paths[-1], {}, "clean", 0.8), (european, EUROPEAN, "decimal commas", 0.17)]
        for path, told, title, target in cases:
            calls = partial(read_table, path), partial(pd.read_csv, path, **told)
            seconds, (table, expected) = in_turn(*calls)
            is_same = table.round(6).equals(expected.round(6))
            work = f"`read_table`: 1,000,000 × 20, {title}"
            quality = "the same table" if is_same else "another table"
            yield Ratio(work, "`pandas.read_csv`", tuple(seconds), target, quality, is_same)
        seconds, tables = in_turn(*(partial(read_table, path) for path in paths))
        is_whole = tuple(map(len, tables)) == SIZES
        gigabytes = [in_a_new_process(_memory, path) for path in paths]
    quality = "every row" if is_whole else "rows are lost"
    yield Growth("`read_table`", SIZES, "rows", seconds, gigabytes, quality, is_whole)
