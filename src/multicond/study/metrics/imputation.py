"""Metrics of filling gaps: the best fill beside the true cells, and draws by their analysis."""

import inspect
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from multicond.models.tables.pooling import pool
from multicond.study.metrics.base import Statistic, constant, metric, ratio_of
from multicond.study.protocol.damage import numeric_columns
from multicond.study.protocol.trial import Trial
from multicond.utils.errors import InputError

N_DRAWS = 8


def _impute(trial: Trial, *draws: int) -> Any:
    if len(trial.steps) > 1:
        raise InputError(
            "Filled cells are compared with the data, so the method can have no steps."
        )
    return trial.final.impute(trial.test.X, *draws)


def _can_draw(trial: Trial) -> bool:
    return "draws" in inspect.signature(trial.final.impute).parameters


@lru_cache(maxsize=1)
def _best_fill(trial: Trial) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the true table, the filled one, and which cells were hidden."""
    assert trial.test.clean is not None
    truth, gappy = pd.DataFrame(trial.test.clean.X), pd.DataFrame(trial.test.X)
    return truth, pd.DataFrame(_impute(trial)), gappy.isna() & truth.notna()


@metric("relative RMSE of filled numbers", higher_is_better=False, needs="impute")
def fill_rmse(trial: Trial) -> Iterator[Statistic]:
    """Errors are in their columns' standard deviations, and relative to those of the means."""
    if trial.test.clean is None:
        return
    truth, filled, is_hidden = _best_fill(trial)
    numeric = numeric_columns(truth)
    if is_hidden[numeric].any(axis=None):
        truth, means = truth[numeric], pd.DataFrame(trial.train.X)[numeric].mean()
        squares = (
            (((guess - truth) / truth.std()) ** 2).where(is_hidden[numeric]).sum(axis=1)
            for guess in (filled[numeric], means)
        )
        ratio = ratio_of(*(each.to_numpy() for each in squares))
        yield Statistic(lambda weights: np.sqrt(ratio(weights)))


@metric("error of filled categories", higher_is_better=False, needs="impute")
def fill_error(trial: Trial) -> Iterator[Statistic]:
    """A column of two numbers counts as categories, and its fills are rounded to the nearer."""
    if trial.test.clean is None:
        return
    truth, filled, is_hidden = _best_fill(trial)
    is_wrong = {}
    for name in truth.columns.difference(numeric_columns(truth)):
        if truth[name].infer_objects().dtype.kind == "M":  # A date is no category.
            continue
        if pd.api.types.is_numeric_dtype(truth[name]):
            middle = (truth[name].min() + truth[name].max()) / 2
            is_wrong[name] = (filled[name] > middle) != (truth[name] > middle)
        else:
            is_wrong[name] = filled[name] != truth[name]
    is_hidden = is_hidden[list(is_wrong)]
    if is_hidden.any(axis=None):
        n_wrong = (pd.DataFrame(is_wrong) & is_hidden).sum(axis=1)
        yield Statistic(ratio_of(n_wrong.to_numpy(), is_hidden.sum(axis=1).to_numpy()))


def share_of_correlations(truth: pd.DataFrame, drawn: pd.DataFrame) -> float:
    """Return the slope, through 0, of a completion's correlations on the true ones."""
    numeric = numeric_columns(truth)
    pairs = np.triu_indices(len(numeric), 1)
    true, found = (table[numeric].corr().to_numpy()[pairs] for table in (truth, drawn))
    return float(true @ found / (true @ true))


@metric("correlations kept by a draw", higher_is_better=None, needs="impute")
def correlations_kept(trial: Trial) -> Iterator[Statistic]:
    if trial.test.clean is not None and _can_draw(trial):
        truth, (drawn,) = trial.test.clean.X, _impute(trial, 1)
        yield constant(share_of_correlations(pd.DataFrame(truth), pd.DataFrame(drawn)))


@lru_cache(maxsize=1)
def _pooled(trial: Trial) -> pd.DataFrame:
    """Return each quantity's bias, and whether its pooled 95% interval covers the truth."""
    if (analysis := trial.test.analysis) is None or not _can_draw(trial):
        return pd.DataFrame()
    results = map(analysis.run, _impute(trial, N_DRAWS))
    estimates, variances = map(list, zip(*results, strict=True))
    complete_df = len(trial.test.y) - len(analysis.regressors) - 1
    truth = pd.Series(analysis.truth)
    pooled = pool(estimates, variances, complete_df=complete_df).loc[truth.index]
    bias = (pooled["estimate"] - truth) / analysis.unit
    return pd.DataFrame({"bias": bias, "covers": truth.between(pooled["lower"], pooled["upper"])})


def _of_pooled(trial: Trial, quantity: str, column: str) -> Iterator[Statistic]:
    if quantity in (pooled := _pooled(trial)).index:
        yield constant(float(pooled.at[quantity, column]))


@metric("bias of the slope", higher_is_better=None, needs="impute")
def slope_bias(trial: Trial) -> Iterator[Statistic]:
    return _of_pooled(trial, "slope", "bias")


@metric("coverage of the slope", higher_is_better=None, needs="impute")
def slope_coverage(trial: Trial) -> Iterator[Statistic]:
    return _of_pooled(trial, "slope", "covers")


@metric("bias of the mean", higher_is_better=None, needs="impute")
def mean_bias(trial: Trial) -> Iterator[Statistic]:
    return _of_pooled(trial, "mean", "bias")


@metric("coverage of the mean", higher_is_better=None, needs="impute")
def mean_coverage(trial: Trial) -> Iterator[Statistic]:
    return _of_pooled(trial, "mean", "covers")
