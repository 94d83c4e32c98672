"""The tasks on which the table models are scored. Every method is scored in the same way."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error
from sklearn.model_selection import StratifiedKFold, cross_val_score

from multicond.baselines.mixed_tables import NearestRows, histogram_boosting, text_columns
from multicond.data.rdatasets import SplitTable
from multicond.study.masking import hide_cells

GAP_SHARE = 0.3
CURVE_SHARES = (0.0, 0.1, GAP_SHARE, 0.5, 0.7)
INTERVAL_LEVEL = 0.9
CRPS_LEVELS = (np.arange(20) + 0.5) / 20
PLANTED_SHARE = 0.05
ROWS_FOR_PLANTING = 1500
MIN_DEVIATIONS_FROM_TRUTH = 2


class Score(NamedTuple):
    metric: str
    value: float
    missing: float = 0.0
    """The share of the test cells that was hidden."""


def prediction(model: Any, table: SplitTable, seed: int) -> Iterator[Score]:
    """Score the predictions of the target as cells go missing."""
    for share in CURVE_SHARES:
        X, y = hide_cells(table.X_test, share, seed), table.y_test
        if table.has_classes:
            probabilities = model.predict_proba(X)
            yield Score("error", np.mean(model.classes_[probabilities.argmax(axis=1)] != y), share)
            yield Score("log_loss", log_loss(y, probabilities, labels=model.classes_), share)
        else:
            yield Score("rmse", root_mean_squared_error(y, model.predict(X)), share)


def intervals(model: Any, table: SplitTable, seed: int) -> Iterator[Score]:
    """Score the intervals of a numeric target. Wide ones cover easily, so the width is kept too."""
    if table.has_classes:
        return
    for share in 0.0, GAP_SHARE:
        low, high = model.predict_interval(hide_cells(table.X_test, share, seed), INTERVAL_LEVEL).T
        yield Score("coverage", table.y_test.between(low, high).mean(), share)
        yield Score("width", np.mean(high - low), share)


def relative_crps(model: Any, table: SplitTable) -> float:
    """Return the CRPS of a model's quantiles, over that of the training targets' quantiles.

    The continuous ranked probability score is twice the mean pinball loss over the levels.
    """

    def pinball(quantiles: np.ndarray) -> float:
        errors = table.y_test.to_numpy()[:, None] - quantiles
        return float(np.mean(errors * (CRPS_LEVELS - (errors < 0))))

    ours = model.predict_quantiles(table.X_test, CRPS_LEVELS)
    return pinball(ours) / pinball(np.quantile(table.y_train, CRPS_LEVELS))


def imputation(model: Any, table: SplitTable, seed: int) -> Iterator[Score]:
    """Score the filling of hidden cells.

    Numeric errors are pooled in units of each column's training deviation, and their RMSE is
    divided by that of the training means. A column of two numbers, such as 0 and 1, counts as a
    category, and its imputed values are rounded to the nearer of the two.
    """
    truth, gappy = table.X_test, hide_cells(table.X_test, GAP_SHARE, seed)
    filled, hidden = model.impute(gappy), gappy.isna() & truth.notna()

    numbers = table.X_train.select_dtypes("number")
    deviations, n_values = numbers.std(), numbers.nunique()
    if len(numeric := numbers.columns[n_values > 2]):
        errors, mean_errors = (
            ((guess - truth[numeric]) / deviations[numeric]).to_numpy(float)[hidden[numeric]]
            for guess in (filled[numeric], numbers[numeric].mean())
        )
        yield Score("fill_rmse", np.sqrt(np.sum(errors**2) / np.sum(mean_errors**2)), GAP_SHARE)

    is_wrong = {name: filled[name] != truth[name] for name in text_columns(truth)}
    for name in numbers.columns[n_values == 2]:
        middle = (numbers[name].min() + numbers[name].max()) / 2
        is_wrong[name] = (filled[name] > middle) != (truth[name] > middle)
    if is_wrong:
        mistakes = pd.DataFrame(is_wrong).to_numpy()[hidden[list(is_wrong)]]
        yield Score("fill_error", mistakes.mean(), GAP_SHARE)


def sampling(model: Any, table: SplitTable, seed: int) -> Iterator[Score]:
    """Score drawn rows: can they be told from test rows, and are they nearer to training rows?

    Drawn rows have no gaps, which would give them away, so only complete test rows are used.
    """
    real = table.X_test.dropna()
    drawn = model.sample(len(real), random_state=seed)[real.columns]
    is_real = np.repeat([True, False], len(real))
    aucs = cross_val_score(
        histogram_boosting(has_classes=True, random_state=seed),
        pd.concat([real, drawn], ignore_index=True),
        is_real,
        scoring="roc_auc",
        cv=StratifiedKFold(shuffle=True, random_state=seed),
        error_score="raise",
    )
    yield Score("detection_auc", aucs.mean())

    training = NearestRows().fit(table.X_train)
    of_drawn, of_test = (training.distances(rows)[:, 0] for rows in (drawn, real))
    yield Score("drawn_distance", np.median(of_drawn))
    yield Score("test_distance", np.median(of_test))
    # This AUC is the chance that a drawn row is nearer to the training rows than a test row is.
    yield Score("drawn_nearer", roc_auc_score(is_real, np.concatenate([of_test, of_drawn])))


def wrong_cells(model: Any, table: SplitTable, seed: int) -> Iterator[Score]:
    """Score the ranking of rows in which a wrong cell was planted."""
    # A small test part is repeated, or its score would rest on two or three planted cells.
    repeats = math.ceil(ROWS_FOR_PLANTING / len(table.X_test))
    rows = pd.concat([table.X_test] * repeats, ignore_index=True)
    corrupted, is_planted = plant_wrong_cells(rows, seed)
    yield Score("row_score_auc", roc_auc_score(is_planted, -model.score_samples(corrupted)))
    if hasattr(model, "surprise"):
        yield Score(
            "surprise_auc", roc_auc_score(is_planted, model.surprise(corrupted).max(axis=1))
        )


def plant_wrong_cells(X: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Give one cell in 5% of the rows another row's value. Return the table, and which rows.

    The value is another level, or a number at least two standard deviations from the true one.
    """
    random = np.random.default_rng(seed)
    corrupted, is_planted = X.copy(), np.zeros(len(X), bool)
    deviations = X.std(numeric_only=True)
    for row in random.choice(len(X), round(PLANTED_SHARE * len(X)), replace=False):
        for j in random.permutation(np.flatnonzero(X.iloc[row].notna())):
            column, true = X.iloc[:, j].dropna(), X.iat[row, j]
            is_far = column != true
            if column.name in deviations:
                is_far &= (column - true).abs() >= MIN_DEVIATIONS_FROM_TRUTH * deviations[
                    column.name
                ]
            if is_far.any():
                corrupted.iat[row, j] = random.choice(column[is_far].to_numpy())
                is_planted[row] = True
                break
    return corrupted, is_planted
