"""Which rules are found, and how the fills and the checks use them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.special import expit

from multicond import TableClassifier, TableModel, TableRegressor
from multicond.metrics.real_table import RealTable
from tests.support.messy_table import tiny
from tests.support.ruled_table import RULES, broken, stays, with_mistakes

pytestmark = pytest.mark.filterwarnings("error")
X = stays()
R = np.random.default_rng(0)
A, B, C = R.integers(0, 60, (3, 400))
U, V = R.lognormal(3, 0.5, (2, 400)).round(2)
DAY = pd.Timestamp("2024-01-01") + pd.to_timedelta(R.integers(0, 400, 400), "D")


def found(columns):
    return [str(rule) for rule in RealTable.of(pd.DataFrame(columns)).rules]


@cache
def model():
    return tiny(TableModel).fit(with_mistakes(X))


def test_each_kind_is_found_with_its_exceptions():
    assert [rule.text for rule in model().rules_] == RULES
    assert [rule.n_exceptions for rule in model().rules_] == [0, 0, 1, 1, 1, 1, 1]
    assert repr(model().rules_[4]) == "city determines region (1 exception)"
    assert model().rules_[4].columns == ["city", "region"]


def test_gaps_and_the_order_of_rows_and_columns_hide_no_rule(random):
    gappy = X.mask((random.random(X.shape) < 0.15) & (X.columns != "member"))[::-1]
    rules = RealTable.of(gappy[random.permutation(X.columns)]).rules
    assert {frozenset(rule.columns) for rule in rules} == {
        frozenset(rule.columns) for rule in model().rules_
    }


@pytest.mark.parametrize(
    ("columns", "rule"),
    [
        ({"all": A + B + C, "a": A, "b": B, "c": C}, "all = a + b + c"),
        ({"a": A, "b": B, "c": C, "net": A + B - C}, "net = a + b - c"),
        ({"a": A, "b": B, "c": 200 - A - B}, "a + b + c = 200"),
        ({"u": U, "v": V, "unrounded": U + V}, "unrounded = u + v"),
        ({"u": np.float32(U), "v": np.float32(V), "s": np.float32(U + V)}, "s = u + v"),
        ({"u": U, "rare": 9 * (A < 3), "s": U + 9 * (A < 3)}, "s = u + rare"),
        ({"c": U, "f": (1.8 * U + 32).round(1)}, "f = 1.8 * c + 32, up to rounding"),
        ({"kg": U, "m": V, "index": (1e3 * U / V**2).round(2)}, "index = 1000 * kg / m^2"),
        ({"cost": (A + 1) * U, "n": A + 1, "price": U}, "cost = n * price"),
        ({"n": A - 2, "price": U, "refund": (A - 2) * U}, "refund = n * price"),
        ({"a": A % 2, "b": B % 2, "c": C % 2, "n": A % 2 + B % 2 + C % 2}, "n = a + b + c"),
        ({"day": DAY, "name": DAY.day_name(), "u": U}, "the weekday of day determines name"),
        ({"in": DAY, "n": A, "out": DAY + pd.to_timedelta(A, "D")}, "out = in + n"),
        ({"day": DAY, "at": DAY + pd.to_timedelta(B * 999, "min")}, "day is never after at"),
        ({"paid": U, "billed": U + A * (B < 30)}, "paid is at most billed"),
        ({"a": A < 15, "b": A > 40, "u": U}, "at most one of a, b is set"),
        ({"k": A % 9, "the name": A % 9 * 5 % 9, "u": U}, "k and 'the name' determine each other"),
        ({"town": A.astype(str), "land": (A % 5).astype(str)}, "town determines land"),
        ({"age": A, "pay": np.where(A < 16, np.nan, U)}, "pay is empty where age is at most 15"),
        (
            {"job": np.array(list("wxyz"))[A % 4], "pay": np.where(A % 2, np.nan, U)},
            "pay is empty where job is one of 'x', 'z'",
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_relation_is_found_and_put_in_words(columns, rule):
    assert found(columns) == [rule]


@pytest.mark.parametrize("n_rows", [15, 60, 1000])
def test_independent_columns_yield_no_rule(n_rows, random):
    draws = [
        lambda: random.normal(random.normal(0, 3), 1, n_rows).round(1),
        lambda: random.poisson(random.choice([0.7, 3, 30]), n_rows),
        lambda: random.permutation(np.arange(n_rows) <= n_rows * random.random() / 5),
        lambda: random.choice(random.choice([2, 5, 1 + n_rows // 4]), n_rows).astype(str),
        lambda: np.where(random.random(n_rows) < 0.6, np.nan, random.lognormal(size=n_rows)),
    ]
    assert found({f"x{j}": draws[j % 5]() for j in range(60)}) == []


@pytest.mark.parametrize(
    "columns",
    [
        {"a": A, "near": A + R.integers(-1, 2, 400)},
        {"u": U, "v": V, "about": (U + V) * R.normal(1, 0.01, 400)},
        {"u": U, "mostly_above": U + R.normal(4, 2, 400)},
        {"u": U, "rare_event": 1 * (np.arange(400) < 2)},
        {"u": U, "v": np.where(R.random(400) < expit(4 * np.log(U / 20)), np.nan, V)},
        {"u": np.tile(U[:100], 4), "v": np.tile(V[:100], 4)},
        {"a": A, "b": B, "s": A + B + (np.arange(400) < 40)},
    ],
    ids=["close", "noisy", "a tail", "rare", "selective gaps", "copies", "many exceptions"],
)
def test_what_only_nearly_holds_is_no_rule(columns):
    assert [rule for rule in found(columns) if not rule.endswith(("most s", "most about"))] == []


def test_rules_that_would_decide_a_column_twice_do_not_starve_the_draws():
    side = A % 20 + 1
    table = pd.DataFrame({"side": side, "u": U, "area": side**2, "mass": (side * U).round(2)})
    drawn = tiny(TableModel).fit(table).sample(2000)
    assert (drawn["area"] == drawn["side"] ** 2).all()
    assert drawn["side"].mean() == pytest.approx(side.mean(), abs=0.5)


def test_the_rows_that_break_a_rule_are_marked():
    rows = with_mistakes(stays(40, seed=1))
    rows.loc[5, ["land", "region"]] = "BE", "a typo"
    assert_frame_equal(model().broken_rules(rows), broken(rows))
    assert broken(rows).sum(axis=1).tolist()[:7] == [1, 1, 1, 1, 1, 2, 0]


@pytest.mark.parametrize("draws", [None, 1])
def test_a_determined_cell_is_filled_exactly(draws):
    rows = stays(60, seed=1)
    # The last two need each other's fills: the rate follows from the cost, and that from the total.
    for names in ["total", "region", "suite"], ["tax", "nights"], ["cost", "rate", "land"]:
        filled = model().impute(rows.assign(**dict.fromkeys(names)), draws)
        assert_frame_equal((filled[0] if draws else filled)[names], rows[names], atol=1e-9, rtol=0)


@pytest.mark.parametrize("draws", [None, 1])
def test_the_other_fills_keep_within_the_rules(draws):
    rows = stays(80, seed=1)
    for names in ["tax", "total", "end", "single", "double"], ["tax", "cost", "rate", "start"]:
        filled = model().impute(rows.assign(**dict.fromkeys(names)), draws)
        filled = filled[0] if draws else filled
        assert not broken(filled)[RULES[:-1]].any(axis=None)  # What does not apply is filled too.
        assert (filled["tax"] > 0).all()


def test_a_filled_key_does_not_contradict_the_cells_that_it_decides():
    rows = stays(200, seed=1)
    for filled in model().impute(rows.assign(member=None, city=None), draws=2):
        assert filled["member"][rows["points"].notna()].all()
        assert not broken(filled)[RULES[4]].any()


def test_a_part_that_does_not_apply_counts_as_zero():
    table = pd.DataFrame({"sells": A < 30, "base": U, "bonus": np.where(A < 30, V, np.nan)})
    table["pay"] = (table["base"] + table["bonus"].fillna(0)).round(2)
    fitted = tiny(TableModel).fit(table)
    drawn = fitted.sample(300)
    assert drawn["bonus"].isna().equals(~drawn["sells"])
    assert_allclose(drawn["pay"], drawn["base"] + drawn["bonus"].fillna(0))
    assert_allclose(fitted.impute(table.assign(pay=None))["pay"], table["pay"])


def test_a_label_takes_part_in_rules():
    table = X[["cost", "tax", "city"]]
    regressor = tiny(TableRegressor).fit(table, X["total"])
    assert_allclose(regressor.impute(table.assign(tax=None), y=X["total"])["tax"], X["tax"])
    drawn = regressor.sample(50)
    assert_allclose(drawn["cost"] + drawn["tax"], drawn["total"])

    regions = pd.Categorical(X["region"], sorted(set(X["region"]), reverse=True))
    classifier = tiny(TableClassifier).fit(table, pd.Series(regions, name="region"))
    assert classifier.broken_rules(table, X["region"][::-1]).any(axis=None)
    assert not classifier.broken_rules(table, X["region"]).any(axis=None)
    assert set(classifier.sample(99, {"region": "region 1"})["city"].str[5:].astype(int) % 4) == {1}


def test_a_rule_can_be_dropped_by_its_text_or_its_column():
    table = X[["start", "end", "cost", "tax", "total", "land"]]
    kept = tiny(TableModel, drop_rules=["total = cost + tax", "end"]).fit(table)
    assert [rule.text for rule in kept.rules_] == RULES[:1]
    drawn = kept.sample(200)
    assert not np.allclose(drawn["cost"] + drawn["tax"], drawn["total"])
    assert tiny(TableModel, drop_rules="all").fit(table).rules_ == []
    with pytest.warns(UserWarning, match="No rule has the text or the column 'totl'"):
        tiny(TableModel, drop_rules=["totl"]).fit(table)
