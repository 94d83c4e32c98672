"""Tables that are fitted with their gaps, and then filled: judged by the analysis that follows."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.special import expit, logit

from multicond import TableClassifier, TableModel, TableRegressor, load, save
from multicond.study.datasets.dataset import Dataset
from multicond.study.datasets.surveys import sampled_population, simulated_gaps
from multicond.study.metrics import imputation
from multicond.study.protocol.trial import Trial
from tests.support import stored_models
from tests.support.estimators import TABLE_MODELS
from tests.support.messy_table import customers, spending, tiers, tiny, with_gaps

pytestmark = pytest.mark.filterwarnings("error")


def pooled(draw_data, n_runs, *metrics):
    """The mixtures have no part in the draws, so a brief fit is enough."""
    random, scores = np.random.default_rng(0), []
    for run in range(n_runs):
        data = draw_data(random)
        trial = Trial(tiny(TableModel, max_iter=1, random_state=run).fit(data.X), data, data, 0)
        scores.append([metric.score(trial) for metric in metrics])
    return np.mean(scores, axis=0)


def selective(random, n_rows=1500):
    """Return a table in which y = 0.8 x + noise is missing more often where x is high."""
    x, other = random.normal(size=(2, n_rows))
    y = pd.Series(0.8 * x + 0.6 * random.normal(size=n_rows))
    return pd.DataFrame({"x": x, "other": other, "y": y.mask(random.random(n_rows) < expit(2 * x))})


def mean_and_slope(table):
    return table["y"].mean(), np.polyfit(table["x"], table["y"], 1)[0]


def two_gappy_columns(random):
    data = simulated_gaps(random, 0.6, 0, 0.8, (logit(0.35), 0))
    table = data.X[["x", "y", "a"]]
    is_hidden = random.random(400) < expit(table["a"] - 0.5)
    return replace(data, X=table.assign(x=table["x"].mask(is_hidden)))


def test_pooled_intervals_cover_the_truth():
    """Without the parameters' uncertainty, about three quarters of these intervals would cover."""
    designs = [
        simulated_gaps,
        partial(simulated_gaps, slope=0.6, noise=0.8, gap_logit=(logit(0.7), 0)),
        partial(simulated_gaps, slope=0.5, curvature=0.5, noise=0.5, gap_logit=(-0.5, 1)),
        two_gappy_columns,
    ]
    metrics = (
        imputation.mean_bias,
        imputation.slope_bias,
        imputation.mean_coverage,
        imputation.slope_coverage,
    )
    biases, coverages = np.hsplit(np.array([pooled(each, 25, *metrics) for each in designs]), 2)
    assert np.abs(biases).max() < 0.06
    assert 0.9 < coverages.mean() < 0.99


def test_a_category_whose_gaps_follow_the_outcome_keeps_its_effect(random, tmp_path):
    kinds = random.integers(3, size=20_000)
    population = pd.DataFrame({"kind": np.array(list("acb"))[kinds], "x": random.random(20_000)})
    population["y"] = kinds + population["x"] + random.normal(size=20_000)
    (tmp_path / "tables").mkdir()
    population.to_csv(tmp_path / "tables" / "all.csv", index_label="rownames")
    design = partial(sampled_population, tmp_path / "all", table="all", outcome="y")
    design = partial(design, regressors=["kind", "x"])
    bias, coverage = pooled(design, 15, imputation.slope_bias, imputation.slope_coverage)
    assert abs(bias) < 0.04  # The effect is 2.
    assert coverage > 0.8


@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_a_fit_is_unbiased_if_gaps_follow_another_column(estimator, random):
    """The known values of y have a mean of −0.48."""
    table = selective(random)
    target = table["x"] + table["other"] + random.normal(size=len(table))
    model = estimator(n_folds=2, random_state=0)
    model.fit(table, target > 0 if estimator is TableClassifier else target)
    assert_allclose(mean_and_slope(model.impute(table)), [0, 0.8], atol=0.08)
    assert_allclose(mean_and_slope(model.sample(4000)), [0, 0.8], atol=0.15)


def test_labels_that_are_missing_selectively_do_not_bias_the_base_value(random):
    table = selective(random)
    X, y = table[["x", "other"]], table["y"]
    assert abs(TableRegressor(n_folds=2, random_state=0).fit(X, y).base_value_) < 0.15
    signs = (y > 0).astype("boolean").mask(y.isna())
    shares = TableClassifier(n_folds=2, random_state=0).fit(X, signs).base_value_
    assert_allclose(shares, 0.5, atol=0.08)


def test_draws_keep_the_correlations_and_collinear_columns_are_filled_closely(random):
    truth = pd.DataFrame(random.normal(size=(400, 3)) @ random.normal(size=(3, 9)))
    truth += random.normal(0, 0.05, truth.shape)
    gappy = with_gaps(truth, 0.3)
    model = tiny(TableModel, n_folds=5).fit(gappy)
    assert imputation.share_of_correlations(truth, model.impute(gappy, 1)[0]) == pytest.approx(
        1, abs=0.03
    )
    data = Dataset(gappy, np.zeros(400), clean=Dataset(truth, np.zeros(400)))
    assert imputation.fill_rmse.score(Trial(model, data, data, 0)) < 0.17


def test_draws_are_possible_values(random):
    cause = random.normal(size=600)
    noisy = cause + random.normal(size=(7, 600))
    truth = pd.DataFrame(
        {
            "flag": 1.0 * (noisy[0] > 0),
            "count": 1.0 * random.poisson(np.exp(cause)),
            "price": (np.exp(noisy[1]) + 0.01).round(2),
            "claim": np.where(noisy[2] > 1, np.exp(noisy[3]), 0),
            "percent": np.clip(80 + 15 * noisy[4], 0, 100),
            "term": 12.0 * np.digitize(noisy[5], [-2, -1, 0, 1]),
            "day": pd.Timestamp(2024, 1, 1) + pd.to_timedelta((40 * noisy[6]).round(), "D"),
        }
    )
    gappy = with_gaps(truth, 0.3)
    model = tiny(TableModel).fit(gappy)
    drawn, best = pd.concat(model.impute(gappy, draws=5)), model.impute(gappy)
    for name in "flag", "term":
        assert set(drawn[name]) == set(truth[name])
    for whole in drawn[["count"]], best[["flag", "count", "term"]]:
        assert_array_equal(whole, whole.round().abs())
    assert_array_equal(drawn["price"], drawn["price"].round(2))
    assert (drawn["price"] > 0).all()
    assert drawn["percent"].between(0, 100).all()
    assert (drawn["day"] == drawn["day"].dt.normalize()).all()
    assert drawn["claim"].min() == 0
    assert (drawn["claim"] == 0).mean() == pytest.approx((truth["claim"] == 0).mean(), abs=0.03)


def test_a_typo_sets_neither_the_fills_nor_the_draws(random):
    height = random.normal(170, 9, 600).round()
    table = pd.DataFrame({"height": height, "weight": height - 100 + random.normal(0, 6, 600)})
    table.loc[5, "height"], table.loc[500:, "height"], table.loc[5, "weight"] = 17e3, np.nan, np.nan
    model = tiny(TableModel).fit(table)
    for filled in model.impute(table), *model.impute(table, draws=3):
        assert filled["height"][5] == 17_000
        assert filled["height"].drop(5).between(130, 210).all()
        assert 30 < filled["weight"][5] < 110
    assert model.sample(3000)["height"].max() < 210


def test_a_rare_code_keeps_the_zero_bound_and_100_is_not_always_a_ceiling(random):
    x = random.normal(size=400)
    table = pd.DataFrame(
        {"x": x, "cost": np.exp(x + random.normal(size=400)), "pulse": 88 + 10 * x}
    )
    table.loc[0, "cost"], table.loc[200:, "cost"], table.loc[x > 1, "pulse"] = -9, np.nan, np.nan
    drawn = pd.concat(tiny(TableModel).fit(table).impute(table, draws=5)).drop(0)
    assert drawn["cost"].min() > 0
    assert_allclose(drawn["pulse"], 88 + 10 * drawn["x"], atol=1)


@pytest.mark.parametrize("has_kind", [True, False])
def test_a_small_subgroup_is_not_taken_for_typos(has_kind, random):
    is_lorry = np.arange(300) < 5
    weight = np.where(is_lorry, 10_000, 1500) * random.normal(1, 0.07, 300)
    table = pd.DataFrame({"weight": weight, "fuel": weight / 300 + random.normal(0, 0.3, 300)})
    table = table.assign(kind=np.where(is_lorry, "lorry", "car")) if has_kind else table
    filled = tiny(TableModel, n_folds=5).fit(table).impute(table[:5].assign(fuel=np.nan))
    assert_allclose(filled["fuel"], table["fuel"][:5], rtol=0.2)


def test_a_saved_model_draws_for_new_rows_with_its_parameters_uncertainty(random, tmp_path):
    """Thirty rows give a slope a standard error of about 0.2, which all new rows share."""
    x = random.normal(size=30)
    table = pd.DataFrame({"x": x, "y": x + random.normal(size=30)})
    save(model := tiny(TableModel).fit(table), tmp_path / "model.npz")
    new = pd.DataFrame({"x": np.ones(400), "y": np.nan})
    draws = load(tmp_path / "model.npz").impute(new, draws=40)
    assert_frame_equal(draws[0], model.impute(new, draws=1)[0])
    assert 0.15 < np.std([each["y"].mean() for each in draws]) < 0.45


@pytest.mark.parametrize("estimator", [TableClassifier, TableRegressor])
def test_a_known_label_informs_the_fills(estimator):
    X = customers(400)[["age", "plan", "noise"]].reset_index(drop=True)
    y = (tiers if estimator is TableClassifier else spending)(X)
    model, rows = tiny(estimator).fit(X, y), X[X["plan"] != "plus"].assign(age=np.nan)
    labels, ages = y[rows.index], X["age"][rows.index]
    for filled in model.impute(rows, y=labels), *model.impute(rows, 1, y=labels):
        assert filled["age"].corr(ages) > 0.6
    assert_frame_equal(model.impute(rows, y=[None] * len(rows)), model.impute(rows))
    assert abs(model.impute(rows, 1)[0]["age"].corr(ages)) < 0.25
    with pytest.raises(ValueError, match="y has 400 labels"):
        model.impute(rows, y=y)


@pytest.mark.parametrize("draws", [None, 1])
@pytest.mark.parametrize("columns", [["age"], "age", [0], np.arange(8) == 0])
def test_only_the_chosen_columns_are_filled(columns, draws):
    gappy = with_gaps(customers(40))
    model = tiny(TableModel).fit(gappy)
    some, every = (model.impute(gappy, draws, columns=each) for each in (columns, None))
    if draws:
        (some,), (every,) = some, every
    assert_frame_equal(some, gappy.assign(age=every["age"].to_numpy()))


def test_bad_requests_say_why():
    X = customers(40)
    model = tiny(TableModel).fit(X)
    with pytest.raises(ValueError, match="columns has 'agee', which X lacks"):
        model.impute(X, columns=["agee"])
    with pytest.raises(ValueError, match="takes no y"):
        model.impute(X, y=tiers(X))
    with pytest.warns(UserWarning, match="y has '1', but the classes are 0, 1"):
        tiny(TableClassifier).fit(X, np.arange(40) % 2).impute(X, y=["1"] * 40)
    with pytest.raises(ValueError, match=r"saved by multicond 0\.2.*Fit it again"):
        load(stored_models.FOLDER / "TableModel.npz").impute(stored_models.rows(3), draws=2)
