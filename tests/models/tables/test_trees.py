"""The boosted trees: their arrays against LightGBM, their fills, and their part in a prediction."""

from itertools import combinations
from math import comb

import lightgbm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss, root_mean_squared_error

from multicond import TableClassifier, TableRegressor
from multicond.models.tables import supervised_fitting
from multicond.models.tables.encoding.columns import GAP, Numbers
from multicond.models.tables.queries.imputation import expectations, spans
from multicond.models.tables.trees import line
from multicond.models.tables.trees.features import OFFSET, Features
from multicond.models.tables.trees.fitting import with_best_shares
from multicond.models.tables.trees.forest import Forest
from multicond.models.tables.trees.pooled import Trees
from tests.support.messy_table import customers, spending, tiers, tiny, with_gaps


def steps(n_rows, seed):
    """A target of sharp steps in three of five columns, with noise of deviation 0.1."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(-1, 1, (n_rows, 4)), columns=list("abcd"))
    X["e"] = random.choice(list("uvwxy"), n_rows)
    y = 2 * ((X.a > 0.3) & (X.b < 0.5)) + (X.a < -0.4) * X.e.isin(["u", "x"])
    return X, y + random.normal(0, 0.1, n_rows)


@pytest.fixture(scope="module")
def stepped():
    return TableRegressor(random_state=0).fit(*steps(1500, 0))


@pytest.mark.parametrize("objective", ["l2", "binary", "multiclass", "nothing to split"])
def test_a_forest_gives_the_sums_that_lightgbm_gives(objective, random):
    X = np.column_stack([random.normal(8, 1, (700, 2)), random.integers(64, size=700)]).astype("f4")
    y = (X[:, 0] - 8) * (X[:, 1] - 8) + random.normal(size=64)[X[:, 2].astype(int)]
    settings, y = {
        "l2": ({}, y),
        "binary": ({"objective": objective}, y > 0),
        "multiclass": ({"objective": objective, "num_class": 3}, np.digitize(y, [-0.5, 0.5])),
        "nothing to split": ({"min_gain_to_split": 1e9}, y + 5),
    }[objective]
    settings |= {"min_data_per_group": 5, "cat_smooth": 1, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y, categorical_feature=[2]), 8)
    forest = Forest.from_lightgbm(booster.model_to_string())
    forest.check(3, settings.get("num_class", 1))
    assert (forest.left_levels >= 2**32).any() == (objective != "nothing to split")
    # Cells on a threshold, and just above one, show whether it was rounded the right way.
    edges = forest.thresholds[forest.left_levels == 0]
    edges = np.append(edges, np.nextafter(edges, np.inf))
    X = np.vstack([X, np.column_stack([edges, edges, 0 * edges])])
    assert_allclose(forest(X), booster.predict(X, raw_score=True).reshape(len(X), -1), atol=1e-5)


def test_the_line_is_half_of_a_ridge_regression(random):
    X = np.column_stack([random.integers(3, size=80), random.normal(8, 1, 80)])
    y, design = random.normal(X[:, 1] + (X[:, 0] == 1)), np.c_[np.eye(3)[np.intp(X[:, 0])], X[:, 1]]
    fitted = line.Line.fit(X, np.array([3, 0]), y, np.ones(80), 0)
    ridge = Ridge(line.PENALTY).fit(design, y).predict(design)
    assert_allclose(fitted(X)[:, 0], (ridge + y.mean()) / 2)


@pytest.mark.parametrize("kind", [0, 1], ids=["binned", "gaussian"])
def test_a_gap_gets_the_mixtures_expectation(kind):
    X = customers(200).drop(columns="joined")
    model = tiny(TableRegressor).fit(X, spending(X))
    columns, member = model.schema_.columns, model.ensemble_.members[0][kind]
    cells, _ = model._read(with_gaps(X))
    filled = Features(columns, np.ones(len(columns), bool))(member, cells)
    expected, scored = (
        expectations(columns, member, cells),
        member.posterior(cells, len(member.gaussians.means)),
    )
    for j, (column, span) in enumerate(zip(columns, spans(columns), strict=True)):
        is_gap = cells.codes[:, j] == GAP
        if not isinstance(column, Numbers):
            wanted = np.where(is_gap, expected[:, span].argmax(axis=1), cells.codes[:, j])
        elif kind:
            position = 1 + member.gaussians.columns.tolist().index(j)
            wanted = OFFSET + (scored.scores * scored.means[:, position]).sum(axis=1)
        else:
            means = column.positions @ member.levels.probabilities(j)
            wanted = OFFSET + np.where(is_gap, scored.scores @ means, cells.warped[:, j])
        assert_allclose(filled[:, j], wanted, atol=1e-4)


def test_the_share_and_the_reach_that_made_the_truth_are_found(random):
    mixtures, trees = random.normal(size=(2, 2, 4000))
    gaps = np.array([np.zeros(4000), random.random(4000)])
    truth = mixtures + 0.7 * np.maximum(1 - gaps / 0.5, 0) * (trees - mixtures)
    (chosen,) = with_best_shares(
        Trees([], [], None, np.ones(1)),
        mixtures - truth,
        trees - truth,
        gaps,
        lambda errors: errors**2 @ np.ones((4000, 1)),
    )
    assert (chosen.share, chosen.reach) == (pytest.approx(0.7), 0.5)


def test_trees_find_steps_and_the_intervals_follow_them(stepped):
    X, y = steps(2000, 1)
    alone = TableRegressor(tree_share=0, random_state=0).fit(*steps(1500, 0))
    error, error_alone = (root_mean_squared_error(y, m.predict(X)) for m in (stepped, alone))
    assert (alone.trees_, alone.tree_share_) == (None, 0)
    assert stepped.tree_share_ > 0.6
    assert error < 0.8 * error_alone
    low, high = stepped.predict_interval(X).T
    assert 0.86 < y.between(low, high).mean() < 0.96
    # The median must follow the pooled mean where the mixtures alone say something else.
    differs = np.abs(stepped.predict(X) - alone.predict(X)) > 0.3
    medians = stepped.predict_quantiles(X[differs], 0.5)
    to_pool, to_alone = (np.abs(medians - m.predict(X[differs])).mean() for m in (stepped, alone))
    assert to_pool < to_alone / 2


def test_with_gaps_the_pool_beats_the_trees_alone(stepped):
    X, y = steps(2000, 1)
    trees, gappy = (
        TableRegressor(tree_share=1, random_state=0).fit(*steps(1500, 0)),
        with_gaps(X, 0.4),
    )
    pooled, alone = (root_mean_squared_error(y, m.predict(gappy)) for m in (stepped, trees))
    assert pooled < 0.9 * alone
    assert stepped.base_value_ == pytest.approx(steps(1500, 0)[1].mean(), abs=0.01)


def test_explanations_equal_shapley_values_by_enumeration(stepped):
    rows = steps(3, 2)[0]

    def value(kept):
        return stepped.predict(rows.assign(**dict.fromkeys(set(rows) - set(kept))))

    expected = {
        name: sum(
            (value([*others, name]) - value(others)) / (5 * comb(4, size))
            for size in range(5)
            for others in combinations(rows.columns.drop(name), size)
        )
        for name in rows
    }
    found = stepped.explain(rows)
    assert_allclose(found, pd.DataFrame(expected), atol=1e-5)
    assert_allclose(found.sum(axis=1), stepped.predict(rows) - stepped.base_value_, atol=1e-6)


def test_noise_that_the_members_learn_gets_no_importance(random):
    X = pd.DataFrame(random.normal(size=(600, 12)))
    model = TableRegressor(tree_share=1, random_state=0).fit(X, X[0] + 2 * random.normal(size=600))
    # The noise moves the predictions a lot, but it does not move them towards the truth.
    moved = model.explain(X[:100]).var()
    assert 1 - moved[0] / moved.sum() > 0.1
    assert model.feature_importances_[0] > moved[0] / moved.sum()


def test_many_classes_grow_no_trees_if_one_fold_shows_no_gain(random, monkeypatch):
    y = np.arange(600) % 10
    X = random.normal(random.normal(size=(10, 8))[y]) @ random.normal(size=(8, 8))
    grown, fit_trees = [], supervised_fitting.fit_trees
    monkeypatch.setattr(
        supervised_fitting, "fit_trees", lambda *given: grown.append(given[4]) or fit_trees(*given)
    )
    assert TableClassifier(random_state=0).fit(X, y).trees_ is None
    assert grown == [1]


@pytest.mark.parametrize("with_groups", [False, True])
def test_a_large_table_trains_one_fold_and_still_answers_everything(monkeypatch, with_groups):
    monkeypatch.setattr(supervised_fitting, "ROWS_FOR_ALL_FOLDS", 100)
    X, new = with_gaps(customers(900), 0.05), customers(300, seed=1)
    y, groups = tiers(customers(900)), np.arange(900) // 3 if with_groups else None
    one, two = (
        TableClassifier(random_state=0, n_jobs=n_jobs).fit(X, y, groups=groups) for n_jobs in (1, 2)
    )
    assert (len(one.ensemble_.members), len(one.trees_.forests), one.n_folds_) == (1, 1, 5)
    assert log_loss(tiers(new), one.predict_proba(new)) < 0.1
    assert_array_equal(one.predict_proba(new), two.predict_proba(new))
    assert one.surprise(new.assign(income=new["income"] * 100))["income"].min() > 10


@pytest.mark.parametrize("n_rows", [2, 10])
def test_a_few_rows_are_enough(n_rows):
    X, y = steps(n_rows, 0)
    assert np.isfinite(TableRegressor(n_folds=2).fit(X[["a"]], y).predict(X)).all()


def test_a_large_table_with_a_very_rare_class_is_scored_on_every_fold(monkeypatch, random):
    monkeypatch.setattr(supervised_fitting, "ROWS_FOR_ALL_FOLDS", 100)
    model = tiny(TableClassifier, n_folds=5).fit(random.random((900, 2)), np.arange(900) < 8)
    assert len(model.ensemble_.members) == 5


def test_a_large_tables_means_are_not_scaled_to_its_held_out_rows(monkeypatch, random):
    monkeypatch.setattr(supervised_fitting, "ROWS_FOR_ALL_FOLDS", 100)
    X = random.normal(size=(1000, 2))
    # The held-out groups have another mean than the whole table.
    groups, y = (
        np.argsort(np.argsort(X[:, 0])) // 50,
        10 + 3 * X[:, 0] + random.normal(0, 0.1, 1000),
    )
    model = TableRegressor(random_state=0).fit(X, y, groups=groups)
    assert model.mean_calibration_.stretch == pytest.approx(1)
    assert model.base_value_ == pytest.approx(y.mean())


def test_trees_that_grow_in_threads_print_nothing_and_are_the_same(capfd):
    X = pd.DataFrame({"a": np.arange(40.0), "b": np.arange(40.0) % 7})
    alone, shared = (TableClassifier(n_jobs=n, random_state=0).fit(X, X.a > 19) for n in (1, 2))
    assert_array_equal(alone.predict_proba(X), shared.predict_proba(X))
    assert capfd.readouterr().out == ""
