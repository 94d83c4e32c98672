"""What table models make of awkward tables, weights and groups, and what they refuse."""

import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from pandas.testing import assert_frame_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline

from multicond import TableClassifier, TableModel, TableRegressor
from tests.support.estimators import TABLE_MODELS, learnt
from tests.support.messy_table import customers, spending, target_for, tiers, tiny, with_gaps

pytestmark = pytest.mark.filterwarnings("error")
X = customers(120)
SPEND, TIER = spending(X), tiers(X)
IDLE = {"blank": None, "year": 2024, "id": [f"c{i}" for i in range(120)], "tags": [["a"]] * 120}


@pytest.fixture
def odd_rows():
    """Allow the warnings about unseen categories and far values, which have their own tests."""
    warnings.filterwarnings("ignore", "Column .* has values such as|.* far beyond the training")


@pytest.fixture(scope="module")
def regressor():
    return tiny(TableRegressor).fit(X, SPEND)


def test_columns_are_matched_by_name(regressor):
    shuffled = with_gaps(X).iloc[:, ::-1].assign(extra=np.nan)
    assert_array_equal(regressor.predict(shuffled), regressor.predict(with_gaps(X)))
    assert_array_equal(regressor.predict(pl.from_pandas(shuffled)), regressor.predict(shuffled))
    expected = regressor.impute(with_gaps(X)).iloc[:, ::-1].assign(extra=np.nan)
    assert_frame_equal(regressor.impute(shuffled), expected)


@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_no_rows_get_an_empty_answer_of_the_usual_form(estimator):
    """Tools that work a partition at a time pass empty ones."""
    model = tiny(estimator).fit(X, target_for(estimator, X))
    questions = [
        *("predict", "predict_proba", "predict_interval", "explain", "out_of_range"),
        *("impute", "transform", "surprise", "score_samples", "broken_rules"),
    ]
    for ask in (getattr(model, name) for name in questions if hasattr(model, name)):
        empty, usual = ask(X[:0]), ask(X[:1])[:0]
        if isinstance(usual, pd.DataFrame):
            assert_frame_equal(empty, usual)
        else:
            assert_array_equal(empty, usual, strict=True)
        assert len(ask(X.to_numpy()[:0])) == len(ask(pl.from_pandas(X)[:0])) == 0


def test_a_model_of_an_array_answers_a_frame_under_the_frames_names():
    frame = with_gaps(X[["age", "income"]])
    model = tiny(TableModel).fit(frame.to_numpy())
    for question in model.impute, model.transform, model.surprise:
        assert list(question(frame)) == ["age", "income"]
        assert_array_equal(question(frame), question(frame.to_numpy()))


@pytest.mark.usefixtures("odd_rows")
def test_an_unseen_level_is_a_gap_but_is_not_overwritten(regressor):
    unseen, gap = X.assign(plan="student"), X.assign(plan=None)
    assert_array_equal(regressor.predict(unseen), regressor.predict(gap))
    assert not np.allclose(regressor.predict(unseen), regressor.predict(X))
    assert_frame_equal(regressor.impute(unseen), unseen)


def test_a_column_with_no_known_category_gets_a_warning(regressor):
    with pytest.warns(UserWarning, match="'plan' has values such as '[A-Z]+', but.*'basic'"):
        regressor.predict(X.assign(plan=X["plan"].str.upper()))


def test_text_that_was_read_as_numbers_gets_a_warning(regressor):
    with pytest.warns(UserWarning, match="'plan' has values such as 1.0, but.*'basic'"):
        filled = regressor.impute(X.assign(plan=[1, np.nan] * 60))["plan"]
    assert set(filled[::2]) == {1}
    assert set(filled[1::2]) <= set(X["plan"])


@pytest.mark.usefixtures("odd_rows")
def test_a_categorical_gains_the_levels_that_fill_it(regressor):
    filled = regressor.impute(X.assign(plan=pd.Categorical(["student", None] * 60)))["plan"]
    assert filled.dtype == "category"
    assert set(filled[::2]) == {"student"}
    assert set(filled[1::2]) <= set(X["plan"])


def test_rare_levels_are_pooled():
    towns = [f"hamlet {i}" if i < 30 else "city" for i in range(120)]
    model = tiny(TableClassifier, max_iter=5).fit(
        X[["noise"]].assign(town=towns), np.arange(120) < 30
    )
    rows = pd.DataFrame({"noise": 0.0, "town": ["hamlet 0", "hamlet 1", "city"]})
    first, second, city = model.predict_proba(rows)[:, 1]
    assert first == pytest.approx(second, rel=1e-5)
    assert first > 0.5 > city


@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_useless_columns_are_named_and_have_no_say(estimator):
    message = "empty 'blank'; identifier-like 'id'; nested 'tags'"
    with pytest.warns(UserWarning, match=message) as caught:
        model = tiny(estimator).fit(X.assign(**IDLE), target_for(estimator, X))
    assert [warning.filename for warning in caught] == [__file__]
    changed = X.assign(blank=7, year=[1999, None] * 60, id=None)
    assert_array_equal(model.score_samples(changed), model.score_samples(X))
    assert model.impute(changed)["year"].tolist() == [1999, 2024] * 60
    drawn = model.sample(3)
    assert drawn["year"].tolist() == [2024] * 3
    assert drawn[["blank", "tags"]].isna().all(axis=None)
    if estimator is not TableModel:
        assert not model.explain(X[:1])[list(IDLE)].any(axis=None)
        assert not model.feature_importances_[-4:].any()


def test_a_warning_counts_the_columns_that_it_does_not_list():
    with pytest.warns(UserWarning, match=r"empty 'c0', .* 'c7' and 42 more\.$"):
        tiny(TableModel).fit(X.assign(**{f"c{j}": None for j in range(50)}))


def test_a_tick_or_a_blank_is_two_categories():
    ticked = X[["noise"]].assign(tick=np.where(X["retired"], "x", None))
    model = tiny(TableClassifier, max_iter=5).fit(ticked, X["retired"])
    assert model.score(ticked, X["retired"]) == 1


@pytest.mark.usefixtures("odd_rows")
def test_infinity_counts_as_the_most_extreme_finite_value():
    low, high = X["age"].min(), X["age"].max()
    endless = X.assign(age=X["age"].astype(float).replace({low: -np.inf, high: np.inf}))
    with pytest.warns(UserWarning, match="hold infinities: 'age'"):
        model = tiny(TableRegressor).fit(endless, SPEND)
    assert_array_equal(model.predict(endless), model.predict(X))
    assert_frame_equal(model.impute(endless), endless)
    assert np.isfinite(model.sample(200)["age"]).all()


@pytest.mark.parametrize("huge", [1e200, np.inf])
@pytest.mark.usefixtures("odd_rows")
def test_a_huge_cell_has_a_finite_prediction_and_a_very_low_density(regressor, huge):
    row = X[:1].assign(income=huge)
    assert np.isfinite(regressor.predict_interval(row)).all()
    assert -np.inf < regressor.score_samples(row)[0] < regressor.score_samples(X).min() - 1000


@pytest.mark.parametrize("coded", [["age"], [0], X.columns == "age", X.columns[:1]])
@pytest.mark.usefixtures("odd_rows")
def test_categorical_features_takes_names_positions_or_a_mask(coded):
    codes = X.assign(age=np.where(X["retired"], 10, 30))
    model = tiny(TableModel, categorical_features=coded).fit(codes)
    unseen, gap = (model.score_samples(codes.assign(age=each)) for each in (20, np.nan))
    assert_array_equal(unseen, gap)


@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_a_weight_is_a_number_of_copies_and_the_order_of_rows_is_nothing(estimator, random):
    weights, y = random.integers(4, size=120), target_for(estimator, X)
    copies = random.permutation(np.arange(120).repeat(weights))
    weighted = tiny(estimator).fit(X, y, sample_weight=weights)
    repeated = tiny(estimator).fit(X.iloc[copies], y if y is None else y.iloc[copies])
    assert_allclose(weighted.score_samples(X), repeated.score_samples(X))
    assert weighted.oof_score_ == pytest.approx(repeated.oof_score_)
    assert weighted.oof_score_ != tiny(estimator).fit(X, y).oof_score_


@pytest.mark.parametrize("weights", [np.full(300, 10), np.linspace(100, 3000, 300)])
def test_large_weights_do_not_put_a_row_in_two_folds(weights, random):
    """The labels are coin tosses, and the table has so few combinations that rows recur."""
    answers, labels = random.random((300, 9)) < 0.5, random.integers(2, size=300)
    model = tiny(TableClassifier, n_components=64, n_folds=3, max_iter=8)
    assert model.fit(answers, labels, sample_weight=weights).oof_score_ > 0.66


def test_a_table_of_counts_gives_its_frequencies():
    cells = pd.DataFrame({"deck": list("aabbcc")})
    model = tiny(TableClassifier, max_iter=10)
    model.fit(cells, [0, 1] * 3, sample_weight=[91, 10, 50, 50, 20, 80])
    assert_allclose(model.predict_proba(cells[::2])[:, 1], [0.1, 0.5, 0.8], atol=0.08)


def test_groups_keep_the_out_of_fold_loss_honest(random):
    """Each patient's label is a coin toss, which only another visit of theirs can give away."""
    patients = np.arange(240) // 8
    visits = random.normal(size=(30, 4))[patients] + random.normal(0, 0.01, (240, 4))
    model, labels = tiny(TableClassifier, n_components=32, max_iter=5), patients % 2
    assert model.fit(visits, labels).oof_score_ < 0.4
    assert model.fit(visits, labels, groups=[f"p{each}" for each in patients]).oof_score_ > 0.55


@pytest.mark.usefixtures("odd_rows")
@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_a_search_routes_its_groups_to_the_models_own_folds(estimator):
    model, y, groups = tiny(estimator), target_for(estimator, X), np.arange(120) // 8
    search = GridSearchCV(model, {"max_iter": [2]}, cv=GroupKFold(2), scoring=lambda *_: 0)
    with config_context(enable_metadata_routing=True):
        routed = search.fit(X, y, groups=groups).best_estimator_.oof_score_
    assert routed == model.fit(X, y, groups=groups).oof_score_ != model.fit(X, y).oof_score_


@pytest.mark.usefixtures("odd_rows")
def test_cross_validation_routes_its_groups_to_each_step_of_a_pipeline():
    pipeline, groups = make_pipeline(tiny(TableModel), tiny(TableRegressor)), np.arange(120) // 8
    folds = list(GroupKFold(2).split(X, groups=groups))
    with config_context(enable_metadata_routing=True):
        results = cross_validate(
            pipeline, X, SPEND, cv=GroupKFold(2), params={"groups": groups}, return_estimator=True
        )
    for fitted, (rows, _) in zip(results["estimator"], folds, strict=True):
        for step in fitted:
            direct = clone(step).fit(X.iloc[rows], SPEND.iloc[rows], groups=groups[rows])
            assert step.oof_score_ == direct.oof_score_


@pytest.mark.parametrize("estimator", [TableClassifier, TableRegressor])
def test_rows_with_no_label_teach_the_columns_and_not_the_target(estimator):
    y = target_for(estimator, X).mask(X["age"] > 70)
    model = tiny(estimator, max_iter=10).fit(X, y)
    drawn = model.sample(300)
    assert drawn[y.name].notna().all()
    assert drawn["age"].max() > 70
    assert model.score(X, y) > 0.8


@pytest.mark.parametrize("estimator", TABLE_MODELS)
@pytest.mark.parametrize("shape", [(20, 3), (30, 1), (24, 500)], ids=str)
@pytest.mark.usefixtures("odd_rows")
def test_short_narrow_and_wide_tables_work(estimator, shape, random):
    side = np.arange(shape[0]) % 2
    rows, new = 6 * side[:, None] + random.normal(size=(2, *shape))
    model = tiny(estimator, max_iter=1 if shape[1] > 100 else 5).fit(rows, side)
    assert (model.score_samples(new) > model.score_samples(new + 20)).all()
    if estimator is not TableModel:
        assert np.mean(np.rint(model.predict(new)) == side) > 0.9


def test_a_hundred_classes_and_a_class_of_one(random):
    labels = np.append(np.arange(100).repeat(8), 100)
    rows = pd.DataFrame({"tens": labels // 10, "units": labels % 10}).astype(str)
    rows["noise"] = random.normal(size=len(rows))
    model = tiny(TableClassifier, max_iter=4).fit(rows, labels)
    assert model.classes_.tolist() == list(range(101))
    assert np.isfinite(model.predict_log_proba(rows)).all()
    assert np.isfinite(model.oof_score_)
    assert model.score(rows, labels) > 0.9


def test_a_target_that_never_varies_is_predicted():
    assert set(tiny(TableClassifier).fit(X, ["a"] * 120).predict(X)) == {"a"}
    assert_array_equal(tiny(TableRegressor).fit(X, [3] * 120).predict_interval(X), 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": X.rename(columns={"debt": "age"})}, "more than one column named 'age'"),
        ({"X": X[:0]}, "0 rows and 8 columns"),
        ({"X": X.assign(age=1j)}, "Complex data.*'age'"),
        ({"X": X.assign(age=X["age"] * 1e200)}, "'age' has a value beyond"),
        ({"X": pd.DataFrame(IDLE)}, "No column can be modelled.*constant 'year'"),
        ({"X": pl.from_pandas(X).lazy()}, r"LazyFrame.*collect\(\)"),
        ({"X": pa.table(X)}, "Table, whose column names"),
        ({"X": X.to_dict("list")}, "dict, whose column names"),
        ({"y": TIER}, "must hold numbers.*TableClassifier"),
        ({"y": X["joined"]}, "Convert its times"),
        ({"y": SPEND * np.inf}, "y contains infinity"),
        ({"y": SPEND[:5]}, "inconsistent numbers of samples"),
        ({"y": [1] + [None] * 119}, "At least 2 distinct labelled rows"),
        ({"sample_weight": -np.ones(120)}, "Negative values"),
        ({"y": [1, None] * 60, "sample_weight": [0, 1] * 60}, "Every labelled row"),
        ({"groups": [0] * 120}, "in different groups"),
        ({"groups": [0, 1]}, "each of the 120 rows"),
    ],
)
def test_a_bad_fit_says_why_and_loses_nothing(regressor, change, message):
    before = learnt(regressor)
    with pytest.raises((TypeError, ValueError), match=message):
        regressor.fit(**{"X": X, "y": SPEND} | change)
    assert_equal(learnt(regressor), before)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: m.predict(X.drop(columns="debt")), "lacks the columns 'debt'"),
        (lambda m: m.predict(X.assign(age="old")), "'age' must hold numbers.*'old'"),
        (lambda m: m.predict(X.assign(joined=3)), "'joined' must hold dates.*holds numbers"),
        (lambda m: m.predict(X.assign(plan=IDLE["tags"])), "'plan' must hold categories"),
        (lambda m: m.predict_interval(X, 90), "level must lie between 0 and 1"),
        (lambda m: m.predict_quantiles(X, [5, 95]), "levels from 0 to 1"),
        (lambda m: m.impute(X, draws=0), "draws == 0"),
        (lambda m: m.sample(0), "n_samples == 0"),
        (lambda m: m.sample(1, ["age"]), "must map columns to values"),
        (lambda m: m.sample(1, {"agee": 3}), "given has 'agee', but the columns are"),
        (lambda m: m.sample(1, {"plan": "student"}), "has not learnt"),
        (lambda m: m.sample(1, {"age": 30.5}), "beyond that column's type"),
        (lambda m: m.sample(1, {"age": 1e30}), "beyond that column's type"),
        (lambda m: m.sample(1, {"debt": np.inf}), "beyond that column's type"),
        (lambda _: TableModel(categorical_features=["zip"]).fit(X), "has 'zip', which X lacks"),
        (lambda _: TableModel(categorical_features=[True]).fit(X), "length 1, but X has 8 columns"),
    ],
)
def test_a_bad_question_says_why(regressor, ask, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ask(regressor)


def test_one_wild_target_is_clipped_and_spoils_no_other_prediction(random):
    X = random.normal(size=(600, 2))
    y = np.append(1e6, X[1:, 0] + random.normal(0, 0.1, 599))
    with pytest.warns(UserWarning, match=r"also has 1e\+06"):
        model = TableRegressor(random_state=0).fit(X, y)
    assert np.median(np.abs(model.predict(X) - y)) < 0.3


def test_hundreds_of_equally_common_levels_are_all_learnt(random):
    effects, stores = random.normal(size=300), np.arange(300).repeat(12)
    X, y = pd.DataFrame({"store": stores.astype(str)}), effects[stores] + random.random(3600) / 10
    assert TableRegressor(random_state=0).fit(X, y).score(X, y) > 0.9


def test_levels_past_the_limit_are_pooled_with_a_warning():
    X = pd.DataFrame({"store": np.arange(1280).repeat(2).astype(str), "day": np.arange(2560)})
    with pytest.warns(UserWarning, match="'store' has 1,280 levels.* 20% of its cells"):
        tiny(TableModel).fit(X)


def test_an_identifier_with_a_placeholder_is_set_aside():
    X = pd.DataFrame({"mail": [*map("user{}".format, range(70)), *"?" * 30], "x": range(100)})
    with pytest.warns(UserWarning, match="identifier-like 'mail'"):
        assert not tiny(TableModel).fit(X).sample(50)["mail"].isin(X["mail"]).any()


def test_an_unseen_level_does_not_mean_what_an_empty_cell_means(random):
    y = random.random(400) < 0.3
    kinds, shops = random.choice(["a", "b"], (2, 400))
    X = pd.DataFrame({"kind": pd.Series(kinds).mask(y), "shop": shops, "x": random.random(400)})
    rows = pd.DataFrame({"kind": [None, "new", None], "shop": ["a", "a", "new"], "x": 0.5})
    chances = TableClassifier(random_state=0).fit(X, y).predict_proba(rows)[:, 1]
    assert_allclose(chances, [1, y.mean(), 1], atol=0.15)


def test_whole_weights_on_sparse_categories_do_not_leak_between_folds(random):
    X, y = random.integers(3, size=(300, 7)), random.random(300) < 0.5
    model = TableClassifier(categorical_features=range(7), random_state=0)
    assert model.fit(X, y, sample_weight=random.integers(800, 1200, 300)).oof_score_ > 0.62


def test_copies_of_common_rows_are_separate_observations():
    X = pd.DataFrame({"deck": ["first", "second", "third"] * 50})
    assert TableClassifier(random_state=0).fit(X, X["deck"] == "first").oof_score_ < 0.1


def test_counts_have_whole_quantiles_and_a_constant_has_no_importances(random):
    X = random.random((100, 2))
    counts = tiny(TableRegressor).fit(X, random.poisson(5 * X[:, 0])).predict_interval(X)
    assert_array_equal(counts, counts.round())
    assert_array_equal(tiny(TableRegressor).fit(X, np.full(100, 3.0)).feature_importances_, 0)


def test_long_decimal_keys_are_not_merged(random):
    keys = pd.Series([Decimal(10**19 + int(k)) for k in random.integers(3, size=90)])
    table = pd.DataFrame({"key": keys, "x": random.random(90)})
    drawn = TableModel(max_iter=2, n_folds=2, random_state=0).fit(table).sample(50)
    assert set(drawn.key) == set(keys)
