"""Drawn rows: their rules, their distribution, and the conditions on them."""

import itertools
import tracemalloc
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from multicond import TableClassifier, TableModel, TableRegressor
from multicond.models.tables.synthesis import drawing, pruning
from multicond.models.tables.synthesis.clusters import cluster_labels
from multicond.models.tables.trees.forest import Forest
from tests.support.messy_table import tiny
from tests.support.ruled_table import broken, stays, with_mistakes

pytestmark = pytest.mark.filterwarnings("error")
X = stays()


@cache
def model():
    return tiny(TableModel).fit(with_mistakes(X))


@cache
def normal_model():
    """x is standard normal, y = 0.8x + 0.6ε, and the sign's log-odds are 2x."""
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 3000))
    sign = np.where(random.random(3000) < expit(2 * x), "+", "-")
    return tiny(TableModel).fit(pd.DataFrame({"x": x, "y": 0.8 * x + 0.6 * noise, "sign": sign}))


def test_no_drawn_row_breaks_a_rule_and_each_column_keeps_its_distribution():
    drawn = model().sample(3000)
    assert not broken(drawn).any(axis=None)
    assert drawn.dtypes.to_dict() == X.dtypes.to_dict()
    assert_array_equal(drawn["points"].isna(), ~drawn["member"])
    for name in "nights", "rate", "tax", "total", "suite", "points":
        assert stats.ks_2samp(drawn[name].dropna(), X[name].dropna()).pvalue > 0.01, name
    assert drawn["end"].sub(drawn["start"]).dt.days.value_counts(normalize=True)[
        list(range(1, 15))
    ].sum() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    "given",
    [
        {"region": "region 2", "suite": 1},
        {"total": 500.25},
        {"end": pd.Timestamp("2022-06-01")},
        {"points": 900.0, "nights": 8},
    ],
    ids=lambda given: " ".join(given),
)
def test_a_column_that_rules_decide_can_be_given(given):
    drawn = model().sample(100, given)
    assert not broken(drawn).any(axis=None)
    assert all((drawn[name] == value).all() for name, value in given.items())
    assert drawn["end"].sub(drawn["start"]).dt.days.between(1, 14).all()
    assert drawn["nights"].isin(X["nights"]).all()
    assert drawn["tax"].nunique() > 40


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"city": "city 1", "region": "region 2"}, "keeps the rule that city determines region"),
        ({"member": False, "points": 900}, "keeps the rule that points is empty where"),
        ({"nights": (2, 4)}, r"Use slice\(low, high\)"),
        ({"nights": slice(4, 2)}, "holds none of its values"),
        ({"nights": pd.Interval(2, 3, "neither")}, "holds none of its values"),
        ({"nights": slice(2, 6, 2)}, "a slice with a step"),
        ({"nights": []}, "an empty set"),
        ({"city": ["city 1", "Atlantis"]}, "'Atlantis', which the model has not learnt"),
        ({"city": slice("city 1", None)}, "whose values have no order"),
    ],
)
def test_a_condition_that_cannot_be_met_says_why(given, message, monkeypatch):
    monkeypatch.setattr(drawing, "MAX_BLOCK_ROWS", drawing.MIN_BLOCK_ROWS)
    with pytest.raises(ValueError, match=message):
        model().sample(5, given)


@pytest.mark.parametrize(
    ("wanted", "values"),
    [
        (slice(3, 5), {3, 4, 5}),
        (slice(6.5, None), {7, 8}),
        (pd.Interval(3, 5), {4, 5}),
        (pd.Interval(3, 5, "left"), {3, 4}),
        ({1, 8}, {1, 8}),
        (range(2, 4), {2, 3}),
        ([slice(None, 2), 2, 7], {1, 2, 7}),
    ],
)
def test_ranges_and_sets(wanted, values):
    assert set(model().sample(150, {"nights": wanted})["nights"]) == values


def test_ranges_of_dates_and_of_ordered_categories():
    days = model().sample(99, {"start": slice("2022-03-01", "2022-03-03")})["start"]
    assert set(days) == set(pd.date_range("2022-03-01", "2022-03-03"))
    sizes = pd.Categorical.from_codes(X["nights"] % 4, ["S", "M", "L", "XL"], ordered=True)
    drawn = (
        tiny(TableModel).fit(X[["tax"]].assign(size=sizes)).sample(99, {"size": slice("M", "L")})
    )
    assert set(drawn["size"]) == {"M", "L"}


@pytest.mark.parametrize(
    "given",
    [
        {"x": 1.5},
        {"y": 1.0},
        {"y": slice(1, None)},
        {"y": [slice(None, -2), slice(0, 0.5)]},
        {"sign": "+", "y": -0.5},
    ],
    ids=str,
)
def test_conditional_draws_match_rejection_from_the_true_distribution(given, random):
    x, noise = random.normal(size=(2, 400_000))
    sign = np.where(random.random(len(x)) < expit(2 * x), "+", "-")
    truth = pd.DataFrame({"x": x, "y": 0.8 * x + 0.6 * noise, "sign": sign})
    for name, wanted in given.items():
        if name == "sign":
            truth = truth[truth[name] == wanted]
            continue
        parts = wanted if isinstance(wanted, list) else [wanted]
        parts = [p if isinstance(p, slice) else slice(p - 0.02, p + 0.02) for p in parts]
        limits = [(-9 if p.start is None else p.start, p.stop or 9) for p in parts]
        truth = truth[np.any([truth[name].between(*each) for each in limits], axis=0)]
    drawn = normal_model().sample(2000, given)
    assert_allclose(drawn[["x", "y"]].mean(), truth[["x", "y"]].mean(), atol=0.12)
    assert_allclose(drawn[["x", "y"]].std(), truth[["x", "y"]].std(), atol=0.1)
    assert drawn["sign"].eq("+").mean() == pytest.approx(truth["sign"].eq("+").mean(), abs=0.05)
    assert drawn.duplicated().mean() < 0.01


def test_a_condition_beyond_the_range_warns_and_is_drawn_as_at_its_end():
    with pytest.warns(UserWarning, match="condition on 'x' is beyond the training range"):
        drawn = normal_model().sample(200, {"x": 50})
    assert (drawn["x"] == 50).all()
    assert 1.8 < drawn["y"].mean() < 3.5
    with pytest.warns(UserWarning, match="condition on 'tax' is beyond"):
        assert not broken(model().sample(20, {"tax": slice(9000, None)})).any(axis=None)


def test_a_predictors_draws_agree_with_its_predictions(random):
    table = pd.DataFrame({"size": random.uniform(1, 3, 1500), "top": random.random(1500) < 0.1})
    price = 1000 * table["size"] ** (1 + table["top"]) * random.lognormal(0, 0.1, 1500)
    given = {"size": 2.5, "top": True}
    regressor = tiny(TableRegressor, max_iter=10).fit(table, price)
    (expected,) = regressor.predict(pd.DataFrame([given]))
    assert regressor.sample(500, given)["target"].mean() == pytest.approx(expected, rel=0.06)

    labels = random.random(1500) < 0.1 + 0.5 * table["top"]
    classifier = tiny(TableClassifier, class_weight="balanced").fit(table, labels.rename("y"))
    assert classifier.sample(3000)["y"].mean() == pytest.approx(labels.mean(), abs=0.03)
    classifier.class_weight_[:] = 1
    expected = classifier.predict_proba(pd.DataFrame([given]))[0, 1]
    assert classifier.sample(3000, given)["y"].mean() == pytest.approx(expected, abs=0.03)


def test_ordinary_gaps_are_drawn_on_request_with_their_causes(random):
    age = random.integers(20, 70, 1000)
    is_hidden = random.random(1000) < np.where(age > 50, 0.6, 0.1)
    tests = pd.DataFrame(random.normal(size=(1000, 2)), columns=["a", "b"])
    fitted = tiny(TableModel).fit(tests.mask(pd.Series(is_hidden), axis=0).assign(age=age))
    assert fitted.sample(500).notna().all(axis=None)
    drawn = fitted.sample(3000, gaps=True)
    assert_allclose(drawn["a"].isna().groupby(drawn["age"] > 50).mean(), [0.1, 0.6], atol=0.06)
    assert (drawn["a"].isna() == drawn["b"].isna()).mean() > 0.99
    assert fitted.sample(99, {"a": slice(0, None)}, gaps=True)["a"].notna().all()


def test_times_keep_to_working_days_and_hours(random):
    days = pd.bdate_range("2020-01-01", periods=900)[random.integers(900, size=600)]
    times = days + pd.to_timedelta(random.integers(9 * 60, 17 * 60, 600), "min")
    drawn = tiny(TableModel).fit(pd.DataFrame({"at": times, "x": random.random(600)})).sample(1000)
    assert (drawn["at"].dt.hour.between(9, 16) & (drawn["at"].dt.day_of_week < 5)).mean() > 0.99


def test_the_parts_of_a_date_agree_with_it():
    days = X["start"]
    table = pd.DataFrame({"weekday": days.dt.day_name(), "quarter": days.dt.quarter, "day": days})
    drawn = tiny(TableModel).fit(table).sample(300)
    assert drawn["weekday"].tolist() == drawn["day"].dt.day_name().tolist()
    assert drawn["quarter"].tolist() == drawn["day"].dt.quarter.tolist()


def test_a_tick_box_is_not_always_ticked_and_an_identifier_may_not_apply():
    table = X[["member", "tax"]].assign(
        tick=np.where(X["nights"] > 6, "x", None),
        card=X.index.map("C{:04}".format).where(X["member"]),
    )
    drawn = tiny(TableModel, identifiers=["card"]).fit(table).sample(2000)
    assert drawn["tick"].notna().mean() == pytest.approx(table["tick"].notna().mean(), abs=0.04)
    assert drawn["card"].notna().equals(drawn["member"])


def test_a_total_is_met_through_a_chain_of_formulas():
    table = X[["nights", "rate", "cost"]].assign(fee=5.0 * X["suite"] + 10)
    fitted = tiny(TableModel).fit(table.assign(total=table["cost"] + table["fee"]))
    drawn = fitted.sample(30, {"total": slice(249, 251)}), fitted.sample(1, {"total": 250})
    for rows in drawn:
        assert_allclose(rows["nights"] * rows["rate"] + rows["fee"], 250, atol=1)


def test_conditions_that_few_draws_meet_get_a_warning(monkeypatch):
    monkeypatch.setattr(drawing, "MAX_BLOCK_ROWS", drawing.MIN_BLOCK_ROWS)
    with pytest.warns(UserWarning, match="so rare that the 600 rows stem from only"):
        model().sample(600, {"end": pd.Timestamp("2022-06-01"), "total": slice(500, 501)})


def test_common_values_are_drawn_exactly_and_rare_ones_without_their_noise(random):
    rate = np.float32(random.integers(1, 60, 1500) / 100).astype(float)
    fitted = tiny(TableModel).fit(pd.DataFrame({"rate": rate, "flat": random.random(1500)}))
    drawn = fitted.sample(20_000)
    assert drawn["rate"].isin(rate).all()
    counts, _ = np.histogram(drawn["flat"], 100, (0.01, 0.99))
    assert counts.std() / counts.mean() < 0.18  # The real rows give 0.26.


def test_only_a_table_with_clusters_gets_the_hidden_column(random):
    noise, centres = random.normal(size=(400, 12)), random.normal(0, 3, (8, 12))
    kinds = np.arange(400) % 8
    labels = cluster_labels(noise + centres[kinds], [False] * 12)
    assert pd.crosstab(labels, kinds).max(axis=1).sum() > 340
    assert not cluster_labels(noise, [False] * 12).any()


def test_integers_that_floats_cannot_tell_apart_are_drawn_exactly(random):
    table = pd.DataFrame({"code": 2**53 + 1 + 2 * random.integers(5, size=99), "x": range(99)})
    assert set(tiny(TableModel).fit(table).sample(200)["code"]) == set(table["code"])


def test_memory_beyond_the_rows_themselves_does_not_grow_with_their_number(monkeypatch):
    monkeypatch.setattr(drawing, "MAX_BLOCK_ROWS", 2048)
    fitted, peaks = normal_model(), []
    for n_rows in 10_000, 50_000:
        tracemalloc.start()
        fitted.sample(n_rows, {"sign": "+"})
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 40_000 * 3 * 8 * 4


def test_pruning_keeps_the_cheapest_of_all_subtrees_and_sends_rows_to_its_leaves(random):
    features, y = random.random((60, 2)).astype("f4"), random.normal(size=60)
    grown = DecisionTreeRegressor(max_leaf_nodes=9, random_state=0).fit(features, y)
    tree, costs = grown.tree_, grown.tree_.n_node_samples * (9 * grown.tree_.impurity + 1)
    costs += random.normal(0, 20, len(costs))

    def subtrees(node):
        """Yield the cost and the leaves of each."""
        yield costs[node], [node]
        if (left := tree.children_left[node]) > 0:
            for a, b in itertools.product(subtrees(left), subtrees(tree.children_right[node])):
                yield a[0] + b[0] + pruning.NATS_PER_SPLIT, a[1] + b[1]

    _, leaves = min(subtrees(0))
    assert 2 < len(leaves) < 9
    expected = grown.decision_path(features).toarray()[:, leaves].argmax(axis=1)
    numbered = Forest.numbering_leaves(tree, pruning.kept_splits(tree, costs))(features)[:, 0]
    assert_array_equal(pd.factorize(numbered)[0], pd.factorize(expected)[0])
    assert set(numbered) == set(range(len(leaves)))
