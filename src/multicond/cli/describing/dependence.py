"""Which columns of a table depend on each other.

The strength of a pair is Linfoot's √(1 − exp(−2 I)), for the mutual information I of their binned
values. For normal data that is the size of the correlation, but it also sees curves and categories.
It is divided by the most that the pair's entropies allow, so a column and its copy get 1.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from multicond.cli.describing.words import Bar

MAX_BINS, ROWS_IN_A_CELL = 10, 5
MAX_COLUMNS, N_IN_GRID, N_PAIRS = 100, 14, 8
MAX_CHANCE, WEAKEST = 0.05, 0.15
STRENGTHS = {0.9: "very strong", 0.6: "strong", 0.35: "moderate", 0: "weak"}


@dataclass(frozen=True)
class Dependence:
    grid: pd.DataFrame
    """The strengths among the columns that depend most on others."""
    pairs: list[Bar]
    n_columns: int
    n_left_out: int
    related: set[str]
    """The columns that depend on any other."""


def _codes(values: pd.Series, n_bins: int) -> np.ndarray:
    """Return each cell's bin, or −1 for a gap. Rarer categories share the last bin."""
    if values.dtype.kind in "iufM" and values.nunique() > n_bins:
        ranks = values.rank(pct=True).to_numpy(float, na_value=np.nan)
        return np.nan_to_num(np.ceil(n_bins * ranks) - 1, nan=-1).astype(int)
    codes = values.value_counts().index.get_indexer(values)
    return np.minimum(codes, 3 * n_bins)


def _strength(first: np.ndarray, second: np.ndarray, n_tests: int) -> float:
    """Return 0 unless a chi-squared test, corrected for ``n_tests``, rules out chance."""
    is_known = (first >= 0) & (second >= 0)
    if is_known.sum() < 2 * ROWS_IN_A_CELL:
        return 0
    counts = stats.contingency.crosstab(first[is_known], second[is_known]).count
    test = stats.chi2_contingency(counts, correction=False)
    if test.pvalue > MAX_CHANCE / n_tests:
        return 0
    entropies = [stats.entropy(counts.sum(axis)) for axis in (0, 1)]
    # Independent columns have a mutual information of dof / 2n on average (Miller and Madow).
    bias = test.dof / (2 * counts.sum())
    information = sum(entropies) - stats.entropy(counts.ravel()) - bias
    if information <= 0:
        return 0
    return float(np.sqrt(np.expm1(-2 * information) / np.expm1(-2 * (min(entropies) - bias))))


def strengths(frame: pd.DataFrame) -> pd.DataFrame:
    n_bins = int(np.clip(np.sqrt(len(frame) / ROWS_IN_A_CELL), 2, MAX_BINS))
    codes = [_codes(values, n_bins) for _, values in frame.items()]
    pairs, found = list(combinations(range(len(codes)), 2)), np.zeros((len(codes), len(codes)))
    for i, j in pairs:
        found[i, j] = found[j, i] = _strength(codes[i], codes[j], len(pairs))
    return pd.DataFrame(found, frame.columns, frame.columns)


def find_dependence(frame: pd.DataFrame, importances: pd.Series) -> Dependence:
    """Look at the ``MAX_COLUMNS`` most important columns, in rows from all along the table."""
    chosen = importances.reindex(frame.columns, fill_value=0).nlargest(MAX_COLUMNS).index
    n_left_out = frame.shape[1] - len(chosen)
    frame = frame.iloc[:: 1 + len(frame) // 20_000, frame.columns.isin(chosen)]
    found = strengths(frame)
    found[found < WEAKEST] = 0
    upper = found.where(np.triu(np.ones(found.shape, bool), 1)).stack()
    pairs = [
        Bar(f"{a} and {b}", strength, _in_words(strength, frame[a], frame[b]))
        for (a, b), strength in upper[upper > 0].nlargest(N_PAIRS).items()
    ]
    strongest = found.max()[found.max() > 0]
    names = found.columns[found.columns.isin(strongest.nlargest(N_IN_GRID).index)]
    return Dependence(found.loc[names, names], pairs, len(chosen), n_left_out, set(strongest.index))


def _in_words(strength: float, first: pd.Series, second: pd.Series) -> str:
    words = next(words for least, words in STRENGTHS.items() if strength >= least)
    if first.dtype.kind in "iufM" and second.dtype.kind in "iufM":
        correlation = first.rank().astype(float).corr(second.rank().astype(float))
        if abs(correlation) > 0.7 * strength:
            return (
                f"{words}: {'they rise together' if correlation > 0 else 'they go opposite ways'}"
            )
    return words
