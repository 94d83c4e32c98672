"""Rubin's rules, against a worked example and against simulation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

from multicond import pool


def test_a_worked_example():
    """W = 2, B = 1 and m = 3, so T = 10/3, and λ = 0.4 of it is between the draws."""
    large, small = (pool([1, 2, 3], [1, 2, 3], complete_df=df).iloc[0] for df in (None, 10))
    assert_allclose(large[["estimate", "std_error", "df"]], [2, (10 / 3) ** 0.5, 2 / 0.4**2])
    assert large["missing_information"] == pytest.approx((2 / 3 + 2 / 15.5) / (5 / 3))
    observed_df = 11 / 13 * 10 * 0.6
    assert small["df"] == pytest.approx(12.5 * observed_df / (12.5 + observed_df))
    interval = stats.t.interval(0.95, small["df"], 2, small["std_error"])
    assert_allclose(small[["lower", "upper"]], interval)


def test_intervals_cover_a_mean_whose_missing_half_is_drawn_from_its_posterior(random):
    known = random.normal(size=(10, 4000))
    deviations = known.std(axis=0, ddof=1) * np.sqrt(9 / random.chisquare(9, (5, 1, 4000)))
    means = known.mean(axis=0) + deviations * random.normal(size=(5, 1, 4000)) / 10**0.5
    drawn = means + deviations * random.normal(size=(5, 10, 4000))
    tables = np.concatenate([np.tile(known, (5, 1, 1)), drawn], axis=1)
    pooled = pool(tables.mean(axis=1), tables.var(axis=1, ddof=1) / 20, complete_df=19, level=0.9)
    assert 0.88 < ((pooled["lower"] < 0) & (pooled["upper"] > 0)).mean() < 0.93


def test_equal_estimates_give_the_usual_interval():
    pooled = pool([[5, 1]] * 4, [[4, 0]] * 4)
    assert_allclose(pooled[["lower", "upper"]], [stats.norm.interval(0.95, 5, 2), [1, 1]])
    assert pooled["missing_information"].tolist() == [0, 0]


def test_quantities_are_matched_by_label_or_else_by_position():
    estimates = [pd.Series({"a": 1.0 + i, "b": 10.0 * i}) for i in range(3)]
    expected = pool(estimates, [[1, 9]] * 3)
    assert expected.index.tolist() == ["a", "b"]
    assert_frame_equal(pool(pd.DataFrame(estimates), [{"b": 9, "a": 1}] * 3), expected)
    assert_frame_equal(pool(np.array(estimates), [{"a": 1, "b": 9}] * 3), expected)


@pytest.mark.parametrize(
    ("estimates", "variances", "options", "message"),
    [
        ([1], [1], {}, "at least 2 draws"),
        ([1, 2], [1, 2, 3], {}, "same shape"),
        ([1, np.nan], [1, 1], {}, "estimates must have a finite"),
        ([{"a": 1}, {"b": 1}], [[1, 1]] * 2, {}, "estimates must have a finite"),
        ([1, 2], [1, -1], {}, "not be negative"),
        ([{"a": 1}] * 2, [{"b": 1}] * 2, {}, "same quantities"),
        ([[1, 2]] * 2, [np.eye(2)] * 2, {}, "one row of numbers"),
        ({0: 1, 1: 2}, {0: 1, 1: 1}, {}, "not a dict"),
        (3, 3, {}, "for each draw"),
        ([1, 2], [1, 1], {"level": 95}, "between 0 and 1"),
        ([1, 2], [1, 1], {"complete_df": 0}, "positive"),
    ],
)
def test_bad_input_says_why(estimates, variances, options, message):
    with pytest.raises(ValueError, match=message):
        pool(estimates, variances, **options)
