"""Scores of the table that was fitted: its wrong cells, its amounts and its out-of-fold loss."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.metrics import average_precision_score

from multicond import TableClassifier, TableModel, TableRegressor
from multicond.models.tables import fitting
from multicond.study.protocol.damage import spoil_cells
from tests.support.estimators import TABLE_MODELS
from tests.support.messy_table import customers, target_for, tiny, with_gaps

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_a_rows_cells_lead_back_to_the_fold_that_held_it_out(estimator, monkeypatch):
    fits, make = [], fitting.Fit
    monkeypatch.setattr(fitting, "Fit", lambda *parts: fits.append(make(*parts)) or fits[-1])
    X = with_gaps(customers(90), 0.1)
    model = tiny(estimator, n_folds=3).fit(X, target_for(estimator, customers(90)))
    prepared, asked = fits[0].prepared, model._query(X[::-1]).numbers[:, :8]
    assert_array_equal(model.fold_rule_(prepared.rows.numbers), prepared.folds.of_rows)
    assert np.bincount(model.fold_rule_(asked)).tolist() == [30, 30, 30]


@pytest.mark.parametrize("groups", [None, np.arange(200) // 4], ids=["no groups", "groups"])
def test_training_rows_gain_nothing_from_the_members_that_trained_on_them(groups, random):
    """Only a model that has seen these rows can give them more than their true probability."""
    X = pd.DataFrame(random.integers(12, size=(200, 10))).astype(str)
    model, truth = TableModel(n_folds=2, random_state=0).fit(X, groups=groups), -10 * np.log(12)
    assert model.score_samples(X).mean() < truth
    model.conditionals_ = None  # As in a file of release 0.2, whose members all score every row.
    assert model.score_samples(X).mean() > truth


@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_planted_cells_lead_the_fitted_table_and_get_the_blame(estimator):
    clean = customers(600).reset_index(drop=True).drop(columns=["debt", "noise", "joined", "size"])
    clean["size"], clean["born"] = clean["plan"].str.upper(), 2024 - clean["age"]
    table, columns = spoil_cells(clean, 0.02, seed=0)
    model = estimator(n_folds=3, max_iter=10, random_state=0)
    surprise = model.fit(table, target_for(estimator, clean)).surprise(table)
    assert average_precision_score(table.index.isin(columns.index), surprise.max(axis=1)) > 0.85
    typos = columns[::3]
    assert surprise.loc[typos.index].idxmax(axis=1).tolist() == typos.tolist()


def test_surprise_is_no_more_common_than_its_chance(random):
    X = random.normal(size=(1500, 1)) + random.normal(size=(1500, 6))
    chances = np.exp(-TableModel(n_folds=2, random_state=0).fit(X).surprise(X).to_numpy())
    assert 0.001 < (chances < 0.02).mean() < 0.02
    assert chances.min() > 0.05 / chances.size


@pytest.mark.parametrize("seed", range(4))
def test_a_nearly_empty_column_makes_no_other_cell_odd(seed):
    x, z, noise = np.random.default_rng(seed).normal(size=(3, 300))
    X = pd.DataFrame(
        {"x": x, "z": z, "rare": pd.Series(3 * z + 0.3 * noise)[:5].reindex(range(300))}
    )
    assert tiny(TableModel, n_folds=5).fit(X).surprise(X)[["x", "z"]].max(axis=None) < 10


def test_wrong_labels_lead_the_fitted_table(random):
    classes = np.arange(300) % 2
    X, wrong = 3 * classes[:, None] + random.normal(size=(300, 4)), np.arange(300) < 10
    y = pd.Series(np.where(classes ^ wrong, "yes", "no"), name="answer")
    surprise = TableClassifier(random_state=0).fit(X, y).surprise(X, y)
    assert wrong[surprise.max(axis=1).nlargest(20).index].sum() >= 9
    assert (surprise[wrong].idxmax(axis=1) == "answer").sum() >= 9


def test_a_wrong_number_in_the_label_leads_too(random):
    X = random.normal(size=(300, 3))
    y = X.sum(axis=1) + random.normal(0, 0.2, 300)
    y[7] += 3 * np.sign(-y[7])
    surprise = tiny(TableRegressor, max_iter=10).fit(X, y).surprise(X, y)
    assert surprise.stack().idxmax() == (7, "target")


def test_far_values_that_predict_the_target_are_not_typos(random):
    is_fraud = np.arange(2000) < 25
    amounts = random.normal(50, 10, (2000, 1)) + 1000 * is_fraud[:, None]
    model = tiny(TableClassifier, max_iter=10).fit(amounts, is_fraud)
    assert model.predict([[1050.0], [amounts[25:].max()]]).tolist() == [True, False]


def claims(random, n_rows):
    """Return rows, an amount that is mostly zero and otherwise lognormal, and its true mean."""
    X = random.normal(size=(n_rows, 2))
    chances, sizes = expit(2 * X[:, 0] - 1), np.exp(4 + X[:, 1])
    y = (random.random(n_rows) < chances) * sizes * random.lognormal(0, 0.5, n_rows)
    return X, y, chances * sizes * np.exp(0.125)


def test_an_amount_has_its_own_shape_and_its_mean(random):
    (X, y, _), (new, new_y, means) = claims(random, 2000), claims(random, 2000)
    model = TableRegressor(n_folds=2, random_state=0).fit(X, y)
    low, median, high = model.predict_quantiles(new, [0.05, 0.5, 0.95]).T
    assert (median[new[:, 0] < -0.3] == 0).mean() > 0.97
    assert (median[new[:, 0] > 1.3] > 0).mean() > 0.97
    small, large = means < np.quantile(means, 0.3), means > np.quantile(means, 0.7)
    assert 5 * np.mean((high - low)[small]) < np.mean((high - low)[large])
    for rows in small, large:
        assert ((low <= new_y) & (new_y <= high))[rows].mean() > 0.87
    assert model.predict(new)[large].mean() == pytest.approx(means[large].mean(), rel=0.12)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.04)
    assert model.base_value_ == pytest.approx(y.mean())


def test_large_true_values_stay_in_the_mean(random):
    X = random.normal(size=(1000, 2))
    y = np.append([2e5, 1e6], np.exp(3 + X[2:, 0] / 2 + random.normal(0, 0.7, 998)))
    with pytest.warns(UserWarning, match="count in the mean"):
        model = tiny(TableRegressor, max_iter=10).fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.05)
    assert np.median(model.predict_interval(X)[:, 1]) < 100


def test_a_code_in_a_skewed_target_is_left_out_of_the_mean(random):
    X = random.normal(size=(300, 2))
    y = np.append(999_999, np.exp(3 + X[1:, 0]))
    with pytest.warns(UserWarning, match="taken for typos"):
        assert tiny(TableRegressor).fit(X, y).base_value_ == pytest.approx(y[1:].mean(), rel=0.1)


def test_the_score_and_its_baseline_have_the_same_extreme_target(random):
    X, y = random.normal(size=(300, 2)), np.append(99_999, random.normal(100, 10, 299))
    with pytest.warns(UserWarning, match="taken for typos"):
        model = tiny(TableRegressor).fit(X, y)
    assert_allclose([model.oof_baseline_, model.oof_score_], y.std(), rtol=0.01)
    assert_allclose(model.predict(X), 100, atol=10)


@pytest.mark.parametrize("estimator", TABLE_MODELS)
@pytest.mark.parametrize(
    ("n_rows", "gap_share", "n_runs"), [(30, 0, 12), (60, 0.4, 6), (300, 0, 2)]
)
def test_noise_does_not_beat_the_baseline(estimator, n_rows, gap_share, n_runs, random):
    ratios = []
    for _ in range(n_runs):
        X, y = (
            with_gaps(pd.DataFrame(random.normal(size=(n_rows, 8))), gap_share),
            random.random(n_rows),
        )
        model = estimator(random_state=0).fit(X, y > 0.5 if estimator is TableClassifier else y)
        ratios.append(model.oof_score_ / model.oof_baseline_)
    assert np.mean(ratios) > 0.995


def test_a_gap_indicator_that_only_all_rows_would_choose_is_not_scored():
    """The gaps pass the χ² test with these 60 rows, but not with either half of them."""
    y = np.arange(60) % 2
    is_gap = np.arange(60) // 2 < np.where(y, 22, 8)
    X = pd.DataFrame({"tick": np.where(is_gap, None, "x"), "noise": np.sin(np.arange(60))})
    model = tiny(TableClassifier, max_iter=10).fit(X, y)
    assert model.score(X, y) > 0.7
    assert model.oof_score_ > model.oof_baseline_ - 0.02
