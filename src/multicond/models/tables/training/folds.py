"""The internal folds, and how a row's fold is found again when that row is scored.

A model keeps no rows and no hashes of rows. But if a row's fold is a function of its cells, then
any row can be sent to the members that did not train on it, whether or not it was a training row.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.rows import Rows, hash_rows
from multicond.utils.errors import counted

MAX_SHARE_OF_TIES = 0.05
"""If more rows than this repeat another's inputs, such rows must be allowed in different folds."""
N_QUARTERS = 4
MAX_SALTS = 200
HASHES_FOR_SALTS = 50_000


@dataclass(frozen=True)
class FoldRule:
    """Hashes a row's cells to a position from 0 to 1, and cuts that interval into folds."""

    salt: int
    cuts: np.ndarray

    def __call__(self, numbers: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cuts, _positions(hash_rows(*numbers.T), np.uint64(self.salt)))


@dataclass(frozen=True)
class Folds:
    of_rows: np.ndarray
    quarters: np.ndarray
    """Each row's quarter of its fold. It is scored by members that the other quarters stopped."""
    rule: FoldRule | None
    """None if the cells cannot decide the folds, because of groups or many equal rows."""

    @property
    def count(self) -> int:
        return int(self.of_rows.max()) + 1


def assign_folds(
    rows: Rows, columns: np.ndarray, strata: np.ndarray, n_folds: int, random: np.random.Generator
) -> Folds:
    """Divide the rows. Every fold has a labelled row, so there may be fewer than ``n_folds``.

    ``columns`` are those that are modelled, and ``strata`` has an entry for each labelled row.
    """
    _, firsts, units = np.unique(rows.units, return_index=True, return_inverse=True)
    labelled = ~np.isnan(rows.targets)
    sizes = np.bincount(units, labelled)
    if (n_usable := int(np.count_nonzero(sizes))) < 2:
        raise ValueError(
            "At least 2 distinct labelled rows, in different groups, are needed so that one can be "
            f"held out; got {counted(n_usable, 'sample')}."
        )
    n_folds = min(n_folds, n_usable)

    keys = hash_rows(*(rows.numbers[:, j] for j in columns))
    distinct, one_of_each = np.unique(keys[labelled], return_index=True)
    groups_are_copies = np.array_equal(keys, keys[firsts][units])
    if groups_are_copies and len(distinct) >= max(n_folds, (1 - MAX_SHARE_OF_TIES) * n_usable):
        rule = _balanced_rule(distinct, strata[one_of_each], n_folds, random)
        folds = np.searchsorted(rule.cuts, _positions(keys, np.uint64(rule.salt)))
        units = np.unique(keys, return_inverse=True)[1]
    else:
        rule = None
        mean_targets = np.bincount(units, np.nan_to_num(rows.targets)) / np.maximum(sizes, 1)
        folds = _dealt(
            np.lexsort((random.random(len(sizes)), mean_targets, -sizes)), n_folds, random
        )
        folds = folds[units]

    fold_of_unit = np.empty(units.max() + 1, int)
    fold_of_unit[units] = folds
    has_label = np.bincount(units, labelled) > 0
    order = np.lexsort((random.random(len(fold_of_unit)), fold_of_unit, has_label))
    return Folds(folds, (order.argsort() % N_QUARTERS)[units], rule)


def _dealt(order: np.ndarray, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """Give the units to the folds in turn, so that the folds are balanced in what sorted them."""
    n_rounds = math.ceil(len(order) / n_folds)
    shuffled_folds = random.permuted(np.tile(np.arange(n_folds), (n_rounds, 1)), axis=1)
    return shuffled_folds.ravel()[order.argsort()]


def _balanced_rule(
    keys: np.ndarray, strata: np.ndarray, n_folds: int, random: np.random.Generator
) -> FoldRule:
    """Try some salts, and keep the one whose folds share the strata most evenly."""
    n_salts = np.clip(HASHES_FOR_SALTS // len(keys), 1, MAX_SALTS) if strata.any() else 1
    salts = random.integers(2**53, size=n_salts, dtype=np.uint64)
    positions = _positions(keys, salts[:, None])
    folds, n_strata = np.arange(len(keys)) * n_folds // len(keys), strata.max() + 1
    fair_shares = np.bincount(strata) / n_folds + 1e-9

    def imbalance(own: np.ndarray) -> float:
        counts = np.bincount(folds * n_strata + strata[own.argsort()], minlength=n_folds * n_strata)
        return np.sum(counts.reshape(n_folds, -1) ** 2 / fair_shares)

    best = np.argmin([imbalance(own) for own in positions])
    ranked, starts = np.sort(positions[best]), np.flatnonzero(np.diff(folds)) + 1
    return FoldRule(int(salts[best]), (ranked[starts - 1] + ranked[starts]) / 2)


def _positions(keys: np.ndarray, salts: np.ndarray | np.uint64) -> np.ndarray:
    salted = keys ^ salts
    return pd.util.hash_array(salted.ravel()).reshape(salted.shape) / 2.0**64
