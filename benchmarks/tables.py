"""The table models beside LightGBM and CatBoost."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.metrics import log_loss, root_mean_squared_error

from benchmarks.inputs import curved_table, fetched
from benchmarks.measuring import in_turn
from benchmarks.rows import Ratio
from multicond import TableClassifier, TableRegressor
from multicond.baselines import boosting
from multicond.study.datasets.rdatasets import TASKS, load_table
from multicond.study.protocol.masking import hide_cells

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


def table_fits() -> Iterator[Ratio]:
    folder, seconds, losses = fetched("tables"), [], []
    for name in TASKS:
        table = load_table(name, folder)
        models = _models(table.has_classes)
        *quick, slow = (partial(model.fit, table.X_train, table.y_train) for model in models)
        seconds.append(in_turn(*quick, rounds=2)[0] + in_turn(slow, rounds=1)[0])
        losses.append([_loss(model, table.X_test, table.y_test) for model in models])

    times, mean_losses = pd.DataFrame(seconds), np.mean(losses, axis=0)
    for position, peer, target in (1, "five-fold LightGBM", 1), (2, "CatBoost", 5):
        yield Ratio(
            "table predictors: fit, median of 21 tables",
            peer,
            (times[0].median(), times[position].median()),
            target,
            f"mean loss {mean_losses[0]:.3f} / {mean_losses[position]:.3f}",
            sound=mean_losses[0] <= mean_losses[position],
            ratio=(times[position] / times[0]).median(),
        )


def table_predictions() -> Iterator[Ratio]:
    for has_classes in True, False:
        X, y = curved_table(TEST_ROWS + TRAINING_ROWS, has_classes)
        models = [model.fit(X[TEST_ROWS:], y[TEST_ROWS:]) for model in _models(has_classes)[:2]]
        whole, y = X[:TEST_ROWS], y[:TEST_ROWS]
        for share, target in (0, 1), (0.3, 0.34):
            rows = hide_cells(whole, share, seed=0)
            (ours, peer), _ = in_turn(*(partial(each.predict, rows) for each in models), rounds=1)
            losses = [_loss(model, rows[:SCORED_ROWS], y[:SCORED_ROWS]) for model in models]
            yield Ratio(
                f"`{type(models[0]).__name__}`: predict 100,000 × 20, {share:.0%} gaps",
                "five-fold LightGBM",
                (ours, peer),
                target,
                f"loss {losses[0]:.3f} / {losses[1]:.3f}",
                sound=losses[0] <= losses[1],
            )
