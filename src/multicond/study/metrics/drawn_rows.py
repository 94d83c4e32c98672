"""Metrics of the new rows that a model draws: are they like real rows, and are they copies?"""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.stats import percentileofscore
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from multicond.baselines.mixed_tables import NearestRows, boosting_classifier
from multicond.metrics.real_table import RealTable
from multicond.study.metrics.base import Statistic, metric, ratio_of
from multicond.study.protocol.trial import Trial
from multicond.utils.errors import InputError

N_FOLDS = 5
MAX_CATEGORIES = 255
"""The most that scikit-learn's boosting takes."""


@lru_cache(maxsize=1)
def _real_and_drawn(trial: Trial) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Drawn rows lack ordinary gaps, which would give them away, so only whole test rows count."""
    real = pd.DataFrame(trial.inputs).dropna()
    if len(real) < N_FOLDS:
        raise InputError(
            f"Drawn rows are compared with complete test rows, and {len(real)} are too few."
        )
    drawn = trial.final.sample(len(real), random_state=trial.seed)
    drawn = drawn[0] if isinstance(drawn, tuple) else drawn  # A mixture also returns the classes.
    return real, pd.DataFrame(drawn, columns=real.columns)


def _chance_of_being_higher(trial: Trial, real: np.ndarray, drawn: np.ndarray) -> Statistic:
    """Return the chance that a real row has a higher value than a drawn one, which is an AUC."""
    is_complete = pd.DataFrame(trial.inputs).notna().all(axis=1).to_numpy()
    shares = np.zeros(len(is_complete))
    shares[is_complete] = percentileofscore(drawn, real, kind="mean") / 100
    return Statistic(ratio_of(shares, is_complete))


@metric("AUC, real or drawn", higher_is_better=False, needs="sample")
def detection_auc(trial: Trial) -> Statistic:
    """How well boosting tells test rows from drawn ones, out of fold."""
    real, drawn = _real_and_drawn(trial)
    both = pd.concat([real, drawn], ignore_index=True).infer_objects()
    for name, cells in both.select_dtypes(exclude=["number", "datetime", "datetimetz"]).items():
        if cells.nunique(dropna=False) > MAX_CATEGORIES:
            both[name] = pd.factorize(cells.astype(str), sort=True)[0]
    chances = cross_val_predict(
        boosting_classifier(trial.seed),
        both,
        np.repeat([True, False], len(real)),
        cv=StratifiedKFold(N_FOLDS, shuffle=True, random_state=trial.seed),
        method="predict_proba",
    )
    return _chance_of_being_higher(trial, *np.split(chances[:, 1], 2))


@metric("chance that a drawn row is nearer", higher_is_better=None, needs="sample")
def drawn_nearer(trial: Trial) -> Statistic:
    """The chance that a drawn row is nearer to the training rows than a test row is."""
    training = NearestRows().fit(pd.DataFrame(trial.prepare(trial.train.X)))
    real, drawn = (training.distances(rows)[:, 0] for rows in _real_and_drawn(trial))
    return _chance_of_being_higher(trial, real, drawn)


@lru_cache(maxsize=1)
def _training_table(trial: Trial) -> RealTable:
    return RealTable.of(pd.DataFrame(trial.prepare(trial.train.X)))


def _breaks_a_rule(trial: Trial, rows: pd.DataFrame) -> np.ndarray:
    table = _training_table(trial)
    return table.breaks(table.read(rows)).any(axis=1).to_numpy(float)


@metric("share of drawn rows that break a rule", higher_is_better=False, needs="sample")
def drawn_breaking(trial: Trial) -> np.ndarray:
    """The rules are those found in the training rows. Each test row stands for one drawn row."""
    return np.resize(_breaks_a_rule(trial, _real_and_drawn(trial)[1]), len(trial.test.y))


@metric("share of test rows that break a rule", higher_is_better=None, needs="sample")
def real_breaking(trial: Trial) -> np.ndarray:
    """Whether the rules that were found in the training rows hold in new real ones."""
    return _breaks_a_rule(trial, pd.DataFrame(trial.inputs))
