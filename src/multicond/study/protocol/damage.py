"""Making a clean data set dirty, so that a method can be asked to mend it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from multicond.study.datasets.dataset import Dataset
from multicond.study.protocol.masking import hide_cells
from multicond.study.spec.experiment import Damage
from multicond.utils.errors import InputError

MIN_DEVIATIONS_FROM_TRUTH = 1.5


def damaged(data: Dataset, damage: Damage, seed: int) -> Dataset:
    """Return a damaged copy, whose ``clean`` is the original."""
    if isinstance(data.X, pd.DataFrame):  # Metrics match the two copies by their row labels.
        data = replace(data, X=data.X.reset_index(drop=True))
    elif not (isinstance(data.X, np.ndarray) and data.X.ndim == 2):
        raise InputError("damage: the data must be a dense table.")
    X, y = data.X, data.y
    if damage.wrong_cells:
        spoilt = spoil_cells(pd.DataFrame(X), damage.wrong_cells, seed)[0]
        X = spoilt if isinstance(X, pd.DataFrame) else spoilt.to_numpy()
    if damage.wrong_labels:
        y = _swap_labels(y, damage.wrong_labels, seed)
    if damage.gaps:
        X = hide_cells(X, damage.gaps, seed)
    if damage.codes:
        X = with_random_codes(pd.DataFrame(X), damage.codes, seed)
    return replace(data, X=X, y=y, clean=data)


def with_random_codes(table: pd.DataFrame, sizes: list[int], seed: int) -> pd.DataFrame:
    """Add a column of meaningless text codes for each number of levels in ``sizes``."""
    random = np.random.default_rng([seed, 1])
    codes = {f"random_code_{size}": random.integers(size, size=len(table)) for size in sizes}
    return table.join(pd.DataFrame(codes, table.index).map("c{}".format).astype(object))


def numeric_columns(table: pd.DataFrame) -> pd.Index:
    """Return the columns of numbers that have more than two values."""
    numbers = table.select_dtypes("number")
    return numbers.columns[numbers.nunique() > 2]


def spoil_cells(table: pd.DataFrame, share: float, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Spoil one cell in a share of the rows. Return the table, and each spoilt row's column.

    By turns, a number is multiplied by 10 or 100, a number is replaced by a distant one from its
    column, and a category is replaced by another. A table with no categories skips the last.
    """
    random, numeric = np.random.default_rng(seed), numeric_columns(table)
    spoilt = table.astype(dict.fromkeys(numeric, float))
    categories = table.columns[table.nunique() > 1].difference(numeric)
    faults = [("scaled", numeric), ("swapped", numeric), ("swapped", categories)]
    faults = [(fault, names) for fault, names in faults if len(names)]
    columns: dict[int, str] = {}
    for row in random.permutation(table.index):
        fault, names = faults[len(columns) % len(faults)]
        name = random.choice(names)
        true, others = table.at[row, name], table[name].dropna()
        if fault == "scaled":
            wrong = pd.Series([10 * true, 100 * true])
        elif name in numeric:
            wrong = others[(others - true).abs() >= MIN_DEVIATIONS_FROM_TRUTH * others.std()]
        else:
            wrong = others
        if pd.notna(true) and len(wrong := wrong[wrong != true]):
            spoilt.at[row, name], columns[row] = random.choice(wrong.to_numpy()), name
        if len(columns) >= share * len(table):
            break
    return spoilt, pd.Series(columns)


def _swap_labels(y: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Give a share of the labelled rows the label of a random row whose label differs."""
    random, swapped, labelled = np.random.default_rng(seed), y.copy(), np.flatnonzero(pd.notna(y))
    for row in random.choice(labelled, round(share * len(labelled)), replace=False):
        swapped[row] = random.choice(y[labelled][y[labelled] != y[row]])
    return swapped
