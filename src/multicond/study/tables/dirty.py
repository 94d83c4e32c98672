"""Measures in which a model is fitted to a dirty table, and asked about that same table."""

import numpy as np
import pandas as pd

SPOILT_SHARE = 0.02
MIN_DEVIATIONS_FROM_TRUTH = 1.5


def numeric_columns(table: pd.DataFrame) -> pd.Index:
    """Return the columns of numbers that have more than two values."""
    numbers = table.select_dtypes("number")
    return numbers.columns[numbers.nunique() > 2]


def fill_error(truth: pd.DataFrame, gappy: pd.DataFrame, filled: pd.DataFrame) -> float:
    """Return the RMSE of the filled numbers, each in its column's deviations, over the means'."""
    numeric = numeric_columns(truth)
    hidden = (gappy[numeric].isna() & truth[numeric].notna()).to_numpy()
    errors, mean_errors = (
        ((guess - truth[numeric]) / truth[numeric].std()).to_numpy(float)[hidden]
        for guess in (filled[numeric], gappy[numeric].mean())
    )
    return float(np.sqrt(np.sum(errors**2) / np.sum(mean_errors**2)))


def correlations_kept(truth: pd.DataFrame, drawn: pd.DataFrame) -> float:
    """Return the slope, through 0, of a completion's correlations on the true ones."""
    numeric = numeric_columns(truth)
    pairs = np.triu_indices(len(numeric), 1)
    true, found = (table[numeric].corr().to_numpy()[pairs] for table in (truth, drawn))
    return float(true @ found / (true @ true))


def spoil_cells(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Spoil one cell in 2% of the rows. Return the table, and each spoilt row's column.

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
        if len(columns) >= SPOILT_SHARE * len(table):
            break
    return spoilt, pd.Series(columns)
