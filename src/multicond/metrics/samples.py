"""How good a synthetic table is: how like the real one, and how near to its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from multicond.utils.errors import counted, joined
from multicond.utils.validation import Seed, generators

MIN_ROWS, MAX_ROWS, MAX_NEIGHBOURS = 20, 5000, 50_000
N_SHOWN = 3


@dataclass(frozen=True, repr=False, eq=False)
class SampleQuality:
    """The result of `sample_quality`, which describes its attributes."""

    auc: float
    columns: pd.Series
    pairs: pd.Series
    broken_rules: pd.DataFrame
    nearer: float
    copies: float

    def __repr__(self) -> str:
        columns = (f"{name!r} {own:.2f}" for name, own in self.columns.head(N_SHOWN).items())
        pairs = (f"{a!r} with {b!r} {own:.2f}" for (a, b), own in self.pairs.head(N_SHOWN).items())
        shares = self.broken_rules["drawn"]
        broken = [f"  {text}: {share:.1%} of drawn rows" for text, share in shares.items() if share]
        lines = [
            f"Real told from drawn: AUC {self.auc:.2f} (0.5 is ideal).",
            f"Least alike columns: {joined(columns)} (0 is ideal, and 1 the worst).",
            f"Least alike pairs: {joined(pairs) or 'none'}.",
            f"Broken: {len(broken):,} of the real table's {counted(len(shares), 'rule')}.",
            *broken,
            f"Nearer to a real row than real rows are to each other: {self.nearer:.0%} "
            "(well over 50% is copying).",
            f"Drawn rows that equal a real row: {self.copies:.1%}.",
        ]
        return "\n".join(lines)


def sample_quality(real: Any, drawn: Any, *, random_state: Seed = 0) -> SampleQuality:
    """Compare drawn rows with real ones. Print the result for a summary.

    Identifiers and free text are left out. If a column has gaps only in the real rows, the drawn
    rows are given the same gaps first. Only the rules and the copies use more than 5,000 rows.

    Parameters
    ----------
    real : DataFrame or array-like of shape (n_real, n_features)
        The real rows. To look for copying, they must be those that the model was fitted to.
    drawn : DataFrame or array-like of shape (n_drawn, n_features)
        Rows from ``sample``, or from any other tool. Columns are matched by name.
    random_state : int, RandomState or None, default=0
        Seeds the choice of rows and the folds.

    Returns
    -------
    quality : object
        It has these attributes:

        auc : float
            The out-of-fold area under the ROC curve of boosting that tells real rows from drawn
            ones. It is 0.5 if they cannot be told apart.
        columns : Series
            For each column, the share of rows that would have to move for its two histograms to
            agree. The worst comes first. Chance alone gives about 1.7 / √rows.
        pairs : Series
            The same for each pair of columns, counting only how the two depend on each other.
        broken_rules : DataFrame
            For each rule that is found in ``real``, the share of the "real" and of the "drawn" rows
            that break it.
        nearer : float
            The chance that a drawn row is nearer to a real row than a real row is to another. New
            real rows would give 0.5, and copies 1.
        copies : float
            The share of drawn rows that equal a real row. With few columns, many do by chance.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> wine = load_wine(as_frame=True).data
    >>> shuffled = wine.apply(lambda column: column.sample(frac=1).to_numpy())
    >>> sample_quality(wine, shuffled).auc > 0.7
    True
    """
    # Here, so that the other metrics need neither the table models nor boosting.
    from multicond.metrics import distances
    from multicond.metrics.real_table import RealTable
    from multicond.models.tables.encoding.rows import hash_rows

    table, (random,) = RealTable.of(real), generators(random_state)
    real, drawn = (random.permutation(own) for own in (table.numbers, table.read(drawn)))
    if (n_rows := min(len(real), len(drawn), MAX_ROWS)) < MIN_ROWS:
        raise ValueError(f"Both tables need {MIN_ROWS} rows or more, but one has {n_rows}.")
    broken = {"real": table.breaks(real).mean(), "drawn": table.breaks(drawn).mean()}
    copies = np.isin(hash_rows(*drawn.T), hash_rows(*real.T)).mean()

    some, drawn = real[:n_rows], drawn[:n_rows]
    drawn[np.isnan(some) & ~np.isnan(drawn).any(axis=0)] = np.nan
    is_category = np.array([field.kind == "category" for field in table.fields])
    names = pd.Index([field.name for field in table.fields], tupleize_cols=False)
    first, second = np.triu_indices(len(names), 1)
    pairs = pd.Series(
        distances.pair_distances(real[:MAX_ROWS], drawn, is_category)[first, second],
        pd.MultiIndex.from_arrays([names[first], names[second]]),
    )
    columns = pd.Series(distances.column_distances(real[:MAX_ROWS], drawn, is_category), names)
    return SampleQuality(
        distances.detection_auc(some, drawn, is_category, int(random.integers(2**31))),
        columns.sort_values(ascending=False, kind="stable"),
        pairs.sort_values(ascending=False, kind="stable"),
        pd.DataFrame(broken),
        distances.chance_of_being_nearer(real[:MAX_NEIGHBOURS], drawn, is_category, n_rows),
        float(copies),
    )
