"""The table models beside LightGBM, CatBoost and ``IterativeImputer``."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import impute
from sklearn.base import is_classifier
from sklearn.metrics import log_loss, root_mean_squared_error

from benchmarks.inputs import clusters, curved_table, fetched, public
from benchmarks.measuring import in_turn
from benchmarks.rows import Ratio
from multicond import TableClassifier, TableModel, TableRegressor
from multicond.baselines import optional_boosting
from multicond.baselines.imputers import EncodedImputer
from multicond.baselines.sequential_trees import SequentialTrees
from multicond.metrics import sample_quality
from multicond.metrics.real_table import RealTable
from multicond.models.tables.queries.shapley import N_COALITIONS
from multicond.study.datasets.generated import large_table
from multicond.study.datasets.rdatasets import TASKS, rdataset
from multicond.study.metrics.imputation import share_of_correlations
from multicond.study.protocol.masking import hide_cells
from multicond.study.protocol.splits import split
from multicond.study.spec.experiment import Split

TRAINING_ROWS = 4000
TEST_ROWS = 100_000
SCORED_ROWS = 20_000
EXPLAINED_ROWS = 200
MAX_MILLISECONDS = 4
DRAWN_ROWS = 1_000_000


def _models(has_classes: bool) -> list[Any]:
    """Return ours, the five-fold LightGBM and CatBoost."""
    if has_classes:
        kinds = TableClassifier, optional_boosting.FoldedLightGBMClassifier
        return [
            kind(random_state=0) for kind in (*kinds, optional_boosting.DefaultCatBoostClassifier)
        ]
    kinds = TableRegressor, optional_boosting.FoldedLightGBMRegressor
    return [kind(random_state=0) for kind in (*kinds, optional_boosting.DefaultCatBoostRegressor)]


def _loss(model: Any, X: Any, y: Any) -> float:
    if is_classifier(model):
        return log_loss(y, model.predict_proba(X), labels=model.classes_)
    return root_mean_squared_error(y, model.predict(X))


def table_fits() -> Iterator[Ratio]:
    seconds, losses = [], []
    for name in TASKS:
        training, test = split(public(name), Split(test=0.3), np.random.default_rng(0))
        models = _models(test.has_classes)
        *quick, slow = (partial(model.fit, training.data.X, training.data.y) for model in models)
        seconds.append(in_turn(*quick, rounds=2)[0] + in_turn(slow, rounds=1)[0])
        losses.append([_loss(model, test.X, test.y) for model in models])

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
        for share in 0, 0.3:
            rows = hide_cells(whole, share, seed=0)
            (ours, peer), _ = in_turn(*(partial(each.predict, rows) for each in models), rounds=1)
            losses = [_loss(model, rows[:SCORED_ROWS], y[:SCORED_ROWS]) for model in models]
            yield Ratio(
                f"`{type(models[0]).__name__}`: predict 100,000 × 20, {share:.0%} gaps",
                "five-fold LightGBM",
                (ours, peer),
                1,
                f"loss {losses[0]:.3f} / {losses[1]:.3f}",
                sound=losses[0] <= losses[1],
            )


def large_table_fits() -> Iterator[Ratio]:
    random = np.random.default_rng(0)
    tables = {
        "all `diamonds`, log price": rdataset(fetched("diamonds"), max_rows=60_000, log=True),
        "100,000 generated rows, a number": large_table(random),
        "100,000 generated rows, a class": large_table(random, has_classes=True),
    }
    for title, table in tables.items():
        training, test = split(table, Split(test=0.2), random)
        kinds: Any = TableRegressor, optional_boosting.SingleLightGBMRegressor
        if test.has_classes:
            kinds = TableClassifier, optional_boosting.SingleLightGBMClassifier
        fits = (
            partial(kind(random_state=0).fit, training.data.X, training.data.y) for kind in kinds
        )
        (ours, peer), models = in_turn(*fits, rounds=2)
        losses = [_loss(model, test.X, test.y) for model in models]
        yield Ratio(
            f"table predictors: fit, {title}",
            "one LightGBM",
            (ours, peer),
            0.25,
            f"loss {losses[0]:.4f} / {losses[1]:.4f}",
            sound=losses[0] <= losses[1],
        )


def table_explanations() -> Iterator[Ratio]:
    """The peer predicts as many copies of each row as ``explain`` tries subsets of its cells."""
    data = public("credit_data")
    ours, peer, _ = _models(has_classes=True)
    ours, peer, rows = ours.fit(data.X, data.y), peer.fit(data.X, data.y), data.X[:EXPLAINED_ROWS]
    copies = rows.loc[rows.index.repeat(N_COALITIONS)]
    calls = partial(ours.explain, rows, "bad"), partial(peer.predict_proba, copies)
    (own, other), (values, _) = in_turn(*calls, rounds=2)
    error = np.abs(values.sum(axis=1) + ours.base_value_[0] - ours.predict_proba(rows)[:, 0]).max()
    milliseconds = 1000 * own / EXPLAINED_ROWS
    yield Ratio(
        f"`TableClassifier`: explain {EXPLAINED_ROWS} rows of 13 columns",
        f"five-fold LightGBM, {N_COALITIONS:,} predictions a row",
        (own, other),
        1,
        f"{milliseconds:.1f} ms a row, of {MAX_MILLISECONDS} allowed",
        sound=error < 1e-5 and milliseconds <= MAX_MILLISECONDS,
    )


def _fit_and_draw(model: Any, table: pd.DataFrame) -> list[pd.DataFrame]:
    return model.fit(table).impute(table, 10)


def table_draws() -> Iterator[Ratio]:
    models = TableModel(random_state=0), EncodedImputer(impute.IterativeImputer(skip_complete=True))
    for n_rows, n_columns in (400, 5), (4000, 20):
        truth = pd.DataFrame(clusters(n_rows, n_columns)[0]).add_prefix("x")
        gappy = hide_cells(truth, 0.3, seed=0)
        calls = (partial(_fit_and_draw, model, gappy) for model in models)
        (ours, peer), results = in_turn(*calls, rounds=2)
        kept = [np.mean([share_of_correlations(truth, each) for each in own]) for own in results]
        yield Ratio(
            f"`TableModel`: fit and ten draws, {n_rows:,} × {n_columns}, 30% gaps",
            "ten runs of `IterativeImputer`",
            (ours, peer),
            1,
            f"correlations kept {kept[0]:.2f} / {kept[1]:.2f}",
            sound=abs(kept[0] - 1) <= abs(kept[1] - 1) + 0.03,
        )


def _fit_and_sample(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    return model.fit(table).sample(DRAWN_ROWS, random_state=0)


def table_samples() -> Iterator[Ratio]:
    training, test = split(public("mlc_churn"), Split(test=0.3), np.random.default_rng(0))
    models = TableModel(random_state=0), SequentialTrees(random_state=0)
    calls = (partial(_fit_and_sample, model, training.data.X) for model in models)
    (ours, peer), results = in_turn(*calls, rounds=1)
    aucs = [sample_quality(test.X, drawn[: len(test.X)]).auc for drawn in results]
    yield Ratio(
        f"`TableModel`: fit `mlc_churn` and draw {DRAWN_ROWS:,} rows",
        "sequential trees",
        (ours, peer),
        None,
        f"AUC, real or drawn {aucs[0]:.2f} / {aucs[1]:.2f}",
        sound=aucs[0] <= aucs[1] + 0.02,
    )


def table_rules() -> Iterator[Ratio]:
    """A tenth of the columns are sums of two others. The search may add a fifth to a fit."""
    for n_columns in 20, 500:
        table, n_sums = pd.DataFrame(clusters(2000, n_columns)[0].round(2)), n_columns // 10
        for k in range(n_sums):
            table[10 * k + 9] = table[10 * k] + table[10 * k + 1]
        calls = (
            partial(RealTable.of, table),
            partial(TableModel(random_state=0).fit, table),
        )
        (search, fit), (read, _) = in_turn(*calls, rounds=2)
        yield Ratio(
            f"`TableModel`: find the rules, 2,000 × {n_columns}",
            "the rest of its fit",
            (search, fit - search),
            5,
            f"{len(read.rules)} rules, of {n_sums}",
            sound=len(read.rules) == n_sums,
        )
