"""Dividing data into training, validation and test parts."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from multicond.study.datasets.dataset import Dataset
from multicond.study.spec.experiment import Split
from multicond.utils.errors import InputError

DEFAULT_TEST_SHARE = 0.25
DEFAULT_FOLDS = 5
MOST_GROUPS_TO_BALANCE = 20_000
"""Above this many groups, StratifiedGroupKFold is slow, and random folds are balanced enough."""


@dataclass(frozen=True)
class Origin:
    """Which repeat of which data set a case is."""

    data_set: str = ""
    repeat: int = 0
    is_generated: bool = False

    def seed(self, study_seed: int) -> int:
        """Return the seed of this repeat, which every method shares."""
        return study_seed + 1000 * self.repeat


@dataclass(frozen=True)
class Training:
    """All that tuning, fitting and selection may see."""

    data: Dataset
    folds: list[np.ndarray]
    """The rows held out in each round of tuning."""
    validation: np.ndarray
    """The rows held out to choose a restart."""
    origin: Origin = Origin()

    def without(self, held_out: np.ndarray) -> tuple[Dataset, Dataset]:
        """Return the rows to fit on, and the held-out rows to score on."""
        return _divide(self.data, held_out)


def split(
    data: Dataset,
    spec: Split,
    random: np.random.Generator,
    tuned_on: tuple[Training, Dataset] | None = None,
) -> tuple[Training, Dataset]:
    """Return the training and test parts. Splits keep groups whole.

    They are stratified, unless the rows have times. The held-out rows are then the latest.
    ``tuned_on`` is an earlier split whose tuning this one will reuse. No row that was scored in
    that tuning is a test row here.
    """
    scored = np.empty(0, int)
    if tuned_on:
        scored = tuned_on[0].data.row_numbers[np.concatenate(tuned_on[0].folds)]
    if spec.test == "training":
        train, test = data, data.take(np.flatnonzero(pd.notna(data.y)))
    elif data.is_test is not None and not spec.test:
        train, test = _divide(data, np.flatnonzero(data.is_test))
        test = test.take(np.flatnonzero(~np.isin(test.row_numbers, scored)))
    elif tuned_on and data.times is None:
        train, test = _divide(data, _hold_out_again(data, scored, tuned_on[1], random))
    else:
        train, test = _divide(data, _hold_out(data, spec.test or DEFAULT_TEST_SHARE, random))
    if not len(test.y):
        raise InputError("No rows are left to test on.")

    if spec.validation:
        validation = _hold_out(train, spec.validation, random)
        folds = _folds(train, spec.folds, random) if spec.folds else [validation]
    else:
        usual = DEFAULT_FOLDS if train.groups is None or train.times is not None else "groups"
        folds = _folds(train, spec.folds or usual, random)
        validation = folds[0]
    training = Training(train, folds, validation)
    for held_out in *folds, validation:
        if data.has_classes and pd.Series(training.without(held_out)[0].y).nunique() < 2:
            raise InputError(
                "A split leaves a single class to train on: more rows or groups are needed."
            )
    return training, test


def _divide(data: Dataset, held_out: np.ndarray) -> tuple[Dataset, Dataset]:
    """Return the rows to train on, and the held-out rows.

    Unlabelled rows are never held out. A row is in neither part if its group is held out, or if it
    is not earlier than the held-out rows.
    """
    units = np.arange(len(data.y)) if data.groups is None else data.groups
    is_fitted = ~np.isin(units, units[held_out])
    if data.times is not None:
        is_fitted &= data.times < data.times[held_out].min()
        if np.count_nonzero(pd.notna(data.y[is_fitted])) < 2:
            raise InputError(
                "Too few labelled rows are earlier than the held-out ones, and in other groups."
            )
    return data.take(np.flatnonzero(is_fitted)), data.take(held_out)


def _strata(data: Dataset) -> np.ndarray:
    """Return each row's stratum: its class, or 0 for other targets, or −1 if it is unlabelled."""
    if data.has_classes:
        return pd.factorize(data.y, sort=True)[0]
    return np.where(pd.isna(data.y), -1, 0)


def _eligible_rows(data: Dataset, random: np.random.Generator) -> np.ndarray:
    """Return the labelled rows, shuffled within each class. A class's only row is left out."""
    codes = _strata(data)
    rows = np.flatnonzero((codes >= 0) & (np.bincount(codes + 1)[codes + 1] > 1))
    if len(rows) < 2:
        raise InputError("There are too few labelled rows to hold any out.")
    return rows[np.lexsort((random.random(len(rows)), codes[rows]))]


def _hold_out(data: Dataset, size: float, random: np.random.Generator) -> np.ndarray:
    """Return ``size`` rows, or that share of the labelled rows if it is below 1."""
    rows = _eligible_rows(data, random)
    count = max(1, round(size * len(rows))) if size < 1 else int(size)
    if count >= len(rows):
        raise InputError(f"Cannot hold out {count} of {len(rows)} labelled rows.")
    if data.times is not None:
        return _periods(data, np.array([1 - count / len(rows)]))[0]
    if data.groups is not None:
        return _folds(data, max(2, round(len(rows) / count)), random)[0]
    # The rows are sorted by class, so evenly spaced ones are a stratified sample.
    return np.sort(rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)])


def _periods(data: Dataset, starts: np.ndarray) -> list[np.ndarray]:
    """Cut the labelled rows at some quantiles of time, and return each part after the first.

    The rows of one time stay together.
    """
    assert data.times is not None
    rows = np.flatnonzero(pd.notna(data.y))
    times = data.times[rows]
    if not len(later := times[times > times.min()]):
        raise InputError("There are too few different times to hold the latest out.")
    cuts = np.unique(np.maximum(np.quantile(times, starts, method="higher"), later.min()))
    periods = np.searchsorted(cuts, times, side="right")
    return [rows[periods == period] for period in range(len(cuts), 0, -1)]


def _hold_out_again(
    data: Dataset, scored: np.ndarray, earlier: Dataset, random: np.random.Generator
) -> np.ndarray:
    """Return as many test rows as an earlier split had, but none that was scored in its tuning."""
    free = np.flatnonzero(~np.isin(data.row_numbers, scored))
    if len(_eligible_rows(data.take(free), random)) <= len(earlier.y):
        return np.flatnonzero(np.isin(data.row_numbers, earlier.row_numbers))
    return free[_hold_out(data.take(free), len(earlier.y), random)]


def _folds(data: Dataset, count: int | str, random: np.random.Generator) -> list[np.ndarray]:
    if data.times is not None:
        if isinstance(count, str):
            raise InputError("split.folds must be a number, because these data have times.")
        return _periods(data, np.linspace(0.5, 1, count, endpoint=False))
    rows = _eligible_rows(data, random)
    if data.groups is None:
        if isinstance(count, str):
            raise InputError("split.folds is 'groups', but these data have no groups.")
        return [np.sort(rows[fold::count]) for fold in range(min(count, len(rows)))]
    rows = np.sort(rows)
    groups, codes = data.groups[rows], _strata(data)[rows]
    names = np.unique(groups)
    if len(names) < 2:
        raise InputError("There are too few groups to hold one out.")
    if isinstance(count, str) or count >= len(names):
        return [rows[groups == name] for name in random.permutation(names)]
    if len(names) > MOST_GROUPS_TO_BALANCE:
        # Deal the groups out in turn, in the order of their first rows' classes.
        _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
        turns = np.lexsort((random.random(len(names)), codes[first])).argsort()
        return [rows[turns[group_of] % count == fold] for fold in range(count)]
    n_splits, seed = min(count, np.bincount(codes).max()), int(random.integers(2**31))
    splitter = StratifiedGroupKFold(n_splits, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # It warns if a fold lacks a rare class.
        return [rows[held] for _, held in splitter.split(rows, codes, groups) if len(held)]
