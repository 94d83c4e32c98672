"""The answers of table models, on a table whose right answers are known."""

import copy
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.pipeline import make_pipeline

from multicond import TableClassifier, TableModel, TableRegressor
from multicond.models.tables.ensemble.average import BLOCK_ROWS
from tests.support.estimators import TABLE_MODELS
from tests.support.messy_table import customers, spending, target_for, tiers, tiny, with_gaps

pytestmark = pytest.mark.filterwarnings("error")
every_model = pytest.mark.parametrize("estimator", TABLE_MODELS)
X, NEW = customers(500), customers(500, seed=1)
GAPPY, NEW_SPEND = with_gaps(NEW), spending(NEW, seed=1)


@cache
def trained(estimator):
    return estimator(n_folds=2, max_iter=25, random_state=0).fit(X, target_for(estimator, X))


def test_probabilities_are_calibrated_and_the_out_of_fold_loss_is_honest():
    def labelled(seed):
        random = np.random.default_rng(seed)
        rows = random.normal(size=(1500, 3))
        chances = 1 / (1 + np.exp(-2 * rows[:, 0]))
        return rows, random.random(1500) < chances, chances

    model, (rows, labels, chances) = tiny(TableClassifier, max_iter=15), labelled(1)
    probabilities = model.fit(*labelled(0)[:2]).predict_proba(rows)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert np.abs(probabilities[:, 1] - chances).mean() < 0.06
    assert model.oof_score_ == pytest.approx(log_loss(labels, probabilities), abs=0.05)


def test_classes_are_predicted_from_whole_rows_and_with_gaps():
    model = trained(TableClassifier)
    assert model.score(NEW, tiers(NEW)) > 0.95
    assert model.score(GAPPY, tiers(NEW)) > 0.85
    assert_allclose(model.predict_proba([[None] * 8])[0], model.base_value_, atol=1e-6)
    assert_allclose(model.base_value_, tiers(X).value_counts(normalize=True).sort_index(), atol=0.1)


def test_the_regressors_out_of_fold_error_is_that_of_new_rows():
    model = trained(TableRegressor)
    error = root_mean_squared_error(NEW_SPEND, model.predict(NEW))
    assert error < 4
    assert model.oof_score_ == pytest.approx(error, rel=0.25)


def test_intervals_cover_and_widen_as_cells_go_missing():
    widths = []
    for share in 0, 0.5, 1:
        low, high = trained(TableRegressor).predict_interval(with_gaps(NEW, share)).T
        assert 0.83 < NEW_SPEND.between(low, high).mean() < 0.99
        widths.append((high - low).mean())
    assert 1.3 * widths[0] < widths[1] < widths[2] / 1.3


def test_quantiles_rise_and_have_their_share_of_targets_below():
    model, levels = trained(TableRegressor), [0.1, 0.5, 0.9]
    quantiles = model.predict_quantiles(GAPPY, levels)
    assert (np.diff(quantiles) > 0).all()
    assert_allclose((NEW_SPEND.to_numpy()[:, None] < quantiles).mean(axis=0), levels, atol=0.08)
    assert_allclose(model.predict_quantiles(GAPPY, 0.5), quantiles[:, 1])
    assert_allclose(model.predict_interval(GAPPY, level=0.8), quantiles[:, ::2])


@every_model
def test_imputing_keeps_the_frame_and_beats_the_mean_and_the_mode(estimator):
    before = GAPPY.copy()
    filled = trained(estimator).impute(GAPPY)
    assert_frame_equal(GAPPY, before)
    assert filled.notna().all(axis=None)
    assert_frame_equal(filled.mask(GAPPY.isna().to_numpy()), GAPPY, check_exact=True)
    errors = (filled["age"] - NEW["age"])[GAPPY["age"].isna()]
    assert errors.pow(2).mean() ** 0.5 < 0.5 * NEW["age"].std()
    assert (filled["plan"] == NEW["plan"])[GAPPY["plan"].isna()].mean() > 0.6
    assert_frame_equal(trained(estimator).impute(NEW), NEW)


@every_model
def test_draws_differ_only_in_the_gaps_and_average_near_the_best_guess(estimator):
    model, rows = trained(estimator), GAPPY[:80]
    draws = model.impute(rows, draws=8, random_state=1)
    for each in draws:
        assert each.notna().all(axis=None)
        assert_frame_equal(each.mask(rows.isna().to_numpy()), rows, check_exact=True)
    incomes = np.array([each["income"][rows["income"].isna()] for each in draws])
    assert len(incomes) == 8
    assert incomes.std(axis=0).all()
    assert (
        np.corrcoef(incomes.mean(0), model.impute(rows)["income"][rows["income"].isna()])[0, 1]
        > 0.85
    )
    assert_frame_equal(model.impute(rows, draws=1, random_state=1)[0], draws[0])


@every_model
def test_samples_look_like_the_table(estimator):
    table = X if estimator is TableModel else pd.concat([X, target_for(estimator, X)], axis=1)
    drawn = trained(estimator).sample(1500, random_state=0)
    assert drawn.dtypes.to_dict() == table.dtypes.to_dict()
    for name, column in table.select_dtypes(["number", "datetimetz"]).items():
        assert drawn[name].between(column.min(), column.max()).all()
    assert_array_equal(drawn["income"], drawn["income"].round(2))
    assert (drawn["debt"] == 0).mean() == pytest.approx((X["debt"] == 0).mean(), abs=0.1)
    assert drawn["age"].corr(drawn["income"]) > 0.6
    assert drawn.merge(X, on=["income", "noise"]).shape[0] < 5


def test_a_seed_fixes_a_sample():
    model = trained(TableModel)
    assert_frame_equal(model.sample(5, random_state=1), model.sample(5, random_state=1))
    assert not model.sample(5, random_state=1).equals(model.sample(5, random_state=2))


@every_model
def test_samples_follow_what_is_given(estimator):
    drawn = trained(estimator).sample(200, given={"age": 70, "plan": "plus"})
    assert drawn[["age", "plan"]].drop_duplicates().to_numpy().tolist() == [[70, "plus"]]
    assert drawn["income"].median() == pytest.approx(35_000, rel=0.2)
    assert (drawn["size"] == "M").mean() > 0.6


def test_the_target_can_be_given():
    gold = trained(TableClassifier).sample(200, given={"tier": "gold"})
    assert set(gold["tier"]) == {"gold"}
    assert (gold["plan"] == "plus").mean() > 0.8
    frugal = trained(TableRegressor).sample(200, given={"spend": 25.0})
    assert set(frugal["spend"]) == {25.0}
    assert frugal["age"].median() < 33


@every_model
def test_a_wrong_cell_is_surprising_and_its_row_is_odd(estimator):
    young = NEW[NEW["age"] < 30]
    model, wrong = trained(estimator), young.assign(income=35_000.0)
    assert (model.score_samples(wrong) < model.score_samples(young)).mean() > 0.9
    assert (model.surprise(wrong).idxmax(axis=1) == "income").mean() > 0.7
    assert_frame_equal(model.surprise(GAPPY).isna(), GAPPY.isna())
    beyond = model.surprise(NEW.iloc[[0, 0, 0]].assign(income=[6e4, 1e5, 1e6]))["income"]
    assert (np.diff(beyond) > 0).all()


@pytest.mark.parametrize("label", [None, "old", ["old", "gold", "young", "old"]])
def test_a_classs_explanation_sums_to_its_probability_less_the_base(label):
    model, rows = trained(TableClassifier), GAPPY[:4]
    values, excess = model.explain(rows, label), model.predict_proba(rows) - model.base_value_
    explained = np.searchsorted(model.classes_, model.predict(rows) if label is None else label)
    assert_allclose(values.sum(axis=1), excess[np.arange(4), explained], atol=1e-5)
    assert_frame_equal(values.abs() < 1e-7, rows.isna())


def test_an_unknown_class_cannot_be_explained():
    with pytest.raises(ValueError, match=r"no class 'tin'.*'gold', 'old', 'young'"):
        trained(TableClassifier).explain(NEW, "tin")


def test_explanations_sum_up_beyond_ten_columns_and_find_the_column_that_matters(random):
    rows = random.normal(size=(200, 14))
    model = tiny(TableRegressor, max_iter=5).fit(rows, 5 * rows[:, 3] + 100)
    values = model.explain(rows[:10])
    assert_allclose(values.sum(axis=1), model.predict(rows[:10]) - model.base_value_, atol=1e-3)
    assert values.abs().mean().idxmax() == 3
    assert model.feature_importances_[3] > 0.8
    assert model.feature_importances_.sum() == pytest.approx(1)


@every_model
def test_threads_change_no_answer(estimator):
    rows = with_gaps(customers(BLOCK_ROWS + 50))
    alone, shared = trained(estimator), copy.copy(trained(estimator)).set_params(n_jobs=2)
    for name in "predict_proba", "predict_interval", "score_samples", "surprise", "impute":
        if hasattr(alone, name):
            first, second = (pd.DataFrame(getattr(each, name)(rows)) for each in (alone, shared))
            assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas, np.array])
@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_a_table_model_is_an_imputer_in_a_pipeline(container, output):
    gappy = with_gaps(X[["age", "income"]][:150], 0.1).assign(blank=np.nan)
    pipeline = make_pipeline(tiny(TableModel), LinearRegression()).set_output(transform=output)
    with pytest.warns(UserWarning, match="set aside: empty"):
        pipeline.fit(container(gappy), X["age"][:150])
    assert pipeline.score(container(gappy), X["age"][:150]) > 0.9
    filled = pipeline[0].transform(container(gappy))
    kinds = {"default": type(container(gappy)), "pandas": pd.DataFrame, "polars": pl.DataFrame}
    assert type(filled) is kinds[output]
    assert_allclose(filled, np.nan_to_num(np.asarray(pipeline[0].impute(container(gappy)))))


def test_transform_gives_the_training_columns_in_their_order():
    model = trained(TableModel)
    assert_frame_equal(model.transform(GAPPY.iloc[:, ::-1].assign(extra=1)), model.impute(GAPPY))
    assert model.get_feature_names_out().tolist() == list(X)
