"""The table models beside LightGBM and CatBoost, and their growth with the rows."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.metrics import log_loss, root_mean_squared_error

from benchmarks.inputs import curved_table, fetched
from benchmarks.measuring import Row, in_a_new_process, in_turn, peak_gigabytes
from multicond import TableClassifier, TableRegressor
from multicond.baselines import boosting
from multicond.data.rdatasets import TASKS, load_table
from multicond.study.masking import hide_cells

TRAINING_ROWS = 4000
TEST_ROWS = 100_000
SCORED_ROWS = 20_000


def _models(has_classes: bool) -> list[Any]:
    """Return ours, the five-fold LightGBM and CatBoost."""
    if has_classes:
        kinds = TableClassifier, boosting.FoldedLightGBMClassifier
        return [kind(random_state=0) for kind in (*kinds, boosting.DefaultCatBoostClassifier)]
    kinds = TableRegressor, boosting.FoldedLightGBMRegressor
    return [kind(random_state=0) for kind in (*kinds, boosting.DefaultCatBoostRegressor)]


def _loss(model: Any, X: Any, y: Any) -> float:
    if is_classifier(model):
        return log_loss(y, model.predict_proba(X), labels=model.classes_)
    return root_mean_squared_error(y, model.predict(X))


def table_fits() -> Iterator[Row]:
    folder, seconds, losses = fetched("tables"), [], []
    for name in TASKS:
        table = load_table(name, folder)
        models = _models(table.has_classes)
        *quick, slow = (partial(model.fit, table.X_train, table.y_train) for model in models)
        seconds.append(in_turn(*quick, rounds=2)[0] + in_turn(slow, rounds=1)[0])
        losses.append([_loss(model, table.X_test, table.y_test) for model in models])

    times, has_classes = pd.DataFrame(seconds), [task.has_classes for task in TASKS.values()]
    for position, peer, target in (1, "five-fold LightGBM", 1), (2, "CatBoost", 5):
        ratios, mean_losses = times[position] / times[0], np.mean(losses, axis=0)
        for_numbers, for_classes = ratios.groupby(has_classes).median()
        yield Row(
            f"Table predictors, fit on the median of 21 tables, beside {peer}",
            ratios.median(),
            "×",
            at_least=target,
            detail=f"{times[0].median():.2f} s against {times[position].median():.2f}; "
            f"{for_classes:.2g}× for classes, {for_numbers:.2g}× for numbers; "
            f"from {ratios.min():.2g}× to {ratios.max():.0f}×",
            quality=f"mean loss {mean_losses[0]:.3f} against {mean_losses[position]:.3f}",
            sound=mean_losses[0] <= mean_losses[position],
        )


def table_predictions() -> Iterator[Row]:
    for has_classes in True, False:
        X, y = curved_table(TEST_ROWS + TRAINING_ROWS, has_classes)
        models = [model.fit(X[TEST_ROWS:], y[TEST_ROWS:]) for model in _models(has_classes)[:2]]
        whole, y = X[:TEST_ROWS], y[:TEST_ROWS]
        for share, target in (0, 1), (0.3, 0.34):
            rows = hide_cells(whole, share, seed=0)
            (ours, peer), _ = in_turn(*(partial(each.predict, rows) for each in models), rounds=1)
            losses = [_loss(model, rows[:SCORED_ROWS], y[:SCORED_ROWS]) for model in models]
            yield Row(
                f"`{type(models[0]).__name__}`, predicting 100,000 × 20 with {share:.0%} gaps, "
                "beside five LightGBM models",
                peer / ours,
                "×",
                at_least=target,
                detail=f"{ours:.2f} s against {peer:.2f}",
                quality=f"loss {losses[0]:.3f} against {losses[1]:.3f}",
                sound=losses[0] <= losses[1],
            )


def _fit_at_size(n_rows: int, has_classes: bool) -> tuple[float, float, float]:
    """Return a fit's seconds, the GB that it and its input add to the peak, and its loss."""
    model = _models(has_classes)[0].fit(*curved_table(1000, has_classes))
    before = peak_gigabytes()
    X, y = curved_table(1_000_000 + TEST_ROWS, has_classes)
    unused = X[n_rows + TEST_ROWS :].nbytes + X[:TEST_ROWS].nbytes
    rows = slice(TEST_ROWS, TEST_ROWS + n_rows)
    (seconds,), _ = in_turn(partial(model.fit, X[rows], y[rows]), rounds=1)
    gigabytes = peak_gigabytes() - before - unused / 1e9
    return seconds, gigabytes, _loss(model, X[:TEST_ROWS], y[:TEST_ROWS])


def table_growth() -> Iterator[Row]:
    for has_classes in True, False:
        small, large = (
            in_a_new_process(_fit_at_size, n_rows, has_classes) for n_rows in (100_000, 1_000_000)
        )
        name = type(_models(has_classes)[0]).__name__
        for position, (measure, unit) in enumerate([("time", "s"), ("memory", "GB")]):
            yield Row(
                f"`{name}`, {measure} for 1,000,000 rows of 20 columns over that for 100,000",
                large[position] / small[position],
                "×",
                at_most=10,
                detail=f"{large[position]:.3g} {unit} against {small[position]:.3g}",
                quality=f"loss {large[2]:.3f} against {small[2]:.3f}",
                sound=large[2] < small[2],
            )
