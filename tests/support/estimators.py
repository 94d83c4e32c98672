"""Every exported estimator, and one table in the form that each of them takes."""

import dataclasses

import numpy as np
import pandas as pd

import multicond
from multicond.models.tables.base import BaseTableModel
from multicond.models.taggers.tagging import TaggerMixin

EXPORTED = [getattr(multicond, name) for name in multicond.__all__]
ESTIMATORS = [item for item in EXPORTED if isinstance(item, type)]
TAGGERS = [estimator for estimator in ESTIMATORS if issubclass(estimator, TaggerMixin)]
TABLE_MODELS = [estimator for estimator in ESTIMATORS if issubclass(estimator, BaseTableModel)]


def table(random, n_rows=90, n_columns=50):
    """Counts, which every estimator accepts, in two classes that are easy to tell apart."""
    y = np.arange(n_rows) % 2
    return random.poisson(0.1 + 9 * (y[:, None] == np.arange(n_columns) % 2)).astype(float), y


def table_for(estimator, random):
    """The same, but narrower for a table model, which fits a regression to every column."""
    return table(random, n_columns=8 if estimator in TABLE_MODELS else 50)


def shaped(model, rows):
    """Cut rows, or their labels, into chains of five for a tagger."""
    if not isinstance(model, TaggerMixin):
        return rows
    indexed = rows.iloc if isinstance(rows, pd.DataFrame | pd.Series) else rows
    return [indexed[start : start + 5] for start in range(0, rows.shape[0], 5)]


def fitted(model, X, y):
    """Fit any estimator. A table model gets two folds, which is quicker than five."""
    if isinstance(model, BaseTableModel):
        model.set_params(n_folds=2)
    return model.fit(shaped(model, X), shaped(model, y))


def learnt(model):
    """The fitted attributes, with dataclasses as dicts so that their arrays can be compared."""

    def plain(value):
        if isinstance(value, list):
            return [plain(each) for each in value]
        return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else value

    return {name: plain(value) for name, value in vars(model).items() if name.endswith("_")}


def outputs(model, X):
    """The most informative answer that a model gives, as an array of numbers."""
    if isinstance(model, TaggerMixin):
        labels = np.concatenate(model.predict(shaped(model, X)))
        return np.searchsorted(model.classes_, labels)
    if isinstance(model, multicond.TableModel):  # Its transform leaves whole rows as they are.
        return model.score_samples(X)
    names = "predict_proba", "decision_function", "predict", "transform"
    return next(getattr(model, name) for name in names if hasattr(model, name))(X)
