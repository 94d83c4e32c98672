"""The commands' memory, on files that grow from one to ten million rows."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet

from benchmarks.commands import MAIN
from benchmarks.measuring import in_a_new_process, in_gigabytes
from benchmarks.rows import FlatMemory
from multicond.files.writing.tables import write_table

SIZES = 1_000_000, 10_000_000
BLOCK_ROWS = 100_000


def _orders(n_rows: int, seed: int) -> pd.DataFrame:
    """Return six columns, of which one has gaps in a twentieth of its cells."""
    random = np.random.default_rng(seed)
    size, weight = random.integers(10, 99, n_rows), random.gamma(4, 2, n_rows).round(1)
    cost = (3 * size + weight + random.normal(0, 9, n_rows)).round(2)
    columns = {
        "size": size,
        "weight": weight,
        "cost": np.where(random.random(n_rows) < 0.05, np.nan, cost),
        "day": pd.Timestamp(2024, 1, 1) + pd.to_timedelta(random.integers(0, 300, n_rows), "D"),
        "shop": random.choice(["north", "south", "web"], n_rows),
        "kind": np.where(size + random.normal(0, 9, n_rows) > 50, "big", "small"),
    }
    return pd.DataFrame(columns)


def _run(*arguments: object) -> tuple[float, float]:
    """Return a command's seconds and its peak memory in GB."""
    began, words = time.perf_counter(), [sys.executable, "-c", MAIN, *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, words)
    return time.perf_counter() - began, in_gigabytes(usage.ru_maxrss)


def _n_rows(path: Path) -> int:
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_metadata(path).num_rows
    with path.open("rb") as file:
        return sum(1 for _ in file) - 1


def streaming() -> Iterator[FlatMemory]:
    with tempfile.TemporaryDirectory() as name:
        model, small = Path(name, "model.npz"), Path(name, "small.csv")
        write_table([_orders(2000, 0)], small)
        _run("fit", small, "--label=kind", "--out", model)
        for command in "predict", "impute":  # Compiling would add to the first one's memory.
            _run(command, model, small)
        _run("sample", model, "--rows=10")
        for suffix, title in ("csv", "CSV"), ("parquet", "Parquet"):
            files, out = (
                [Path(name, f"{size}.{suffix}") for size in SIZES],
                Path(name, f"out.{suffix}"),
            )
            for size, path in zip(SIZES, files, strict=True):
                write_table((_orders(BLOCK_ROWS, 1 + k) for k in range(size // BLOCK_ROWS)), path)
            for command in "predict", "impute", "sample":
                measured, is_whole = [], True
                for size, path in zip(SIZES, files, strict=True):
                    source = f"--rows={size}" if command == "sample" else path
                    # A child's peak starts at its parent's size, so the parent must be small.
                    measured.append(in_a_new_process(_run, command, model, source, "--out", out))
                    is_whole &= _n_rows(out) == size
                seconds, gigabytes = zip(*measured, strict=True)
                yield FlatMemory(f"`{command}`, {title}", SIZES, seconds, gigabytes, is_whole)
