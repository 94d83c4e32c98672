"""Rows that are later than the training rows, or otherwise beyond their range."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.metrics import root_mean_squared_error

from multicond import TableClassifier, TableRegressor
from tests.support.messy_table import tiny

pytestmark = pytest.mark.filterwarnings("ignore:.* far beyond the training range")
DAYS = np.arange(700)
X = pd.DataFrame(
    {
        "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(DAYS, "D"),
        "promo": np.random.default_rng(0).integers(2, size=700),
    }
)
# Every hundred days have the same noise, so that coverage does not vary with its sample.
NOISE = np.concatenate(
    [
        np.random.default_rng(i).permutation(norm.ppf(np.arange(0.5, 100) / 100, 0, 4))
        for i in range(7)
    ]
)
SALES = {
    "line": 100 + 0.3 * DAYS + 30 * X["promo"] + NOISE,
    "proportion": (1 + DAYS / 300) * (50 + 50 * X["promo"]) + NOISE,
    "level": 100 + 0.3 * np.minimum(DAYS, 250) + 30 * X["promo"] + NOISE,
}


def coverage(model, rows, y):
    return y.between(*model.predict_interval(rows).T).mean()


@pytest.fixture(scope="module")
def trending():
    return TableRegressor(random_state=0).fit(X[:500], SALES["line"][:500], times="day")


@pytest.mark.parametrize("form", SALES)
def test_a_trend_goes_on_only_if_it_held_on_the_latest_rows(form):
    y = SALES[form]
    model = TableRegressor(random_state=0).fit(X[:500], y[:500], times=X["day"][:500])
    assert model.forecast_.form == form
    assert root_mean_squared_error(y[500:], model.predict(X[500:])) < 5
    assert coverage(model, X[500:], y[500:]) > 0.85


def test_a_forecast_has_narrow_intervals_and_reasons_that_add_up(trending):
    widths = np.ptp(trending.predict_interval(X[500:]), axis=1)
    assert widths[:20].mean() < widths[-20:].mean() < 35
    reasons = trending.explain(X[490:510])
    assert_allclose(reasons.sum(axis=1), trending.predict(X[490:510]) - trending.base_value_)


def test_scores_and_intervals_come_from_later_rows_even_with_no_column_of_times():
    y = SALES["level"] + 25 * (DAYS >= 400)
    y = y - 0.3 * np.minimum(DAYS, 250)
    timed = TableRegressor(random_state=0).fit(X[["promo"]][:500], y[:500], times=DAYS[:500])
    plain = TableRegressor(random_state=0).fit(X[["promo"]][:500], y[:500])
    assert timed.oof_score_ == pytest.approx(np.hypot(25, 4), rel=0.05)
    assert timed.oof_baseline_ == pytest.approx(np.linalg.norm([25, 15, 4]), rel=0.1)
    assert plain.oof_score_ < 12
    assert coverage(timed, X[500:], y[500:]) > 0.9 > coverage(plain, X[500:], y[500:])


def test_the_odds_of_a_class_go_on_rising_and_keep_their_weights(random):
    rows = pd.DataFrame({"day": np.arange(6000), "x": random.normal(size=6000)})
    truth = rows["day"] / 800 - 4.5 + rows["x"]
    y = random.random(6000) < expit(truth)
    model = tiny(TableClassifier, max_iter=20, class_weight={True: 4})
    model.fit(rows[:4000], y[:4000], times="day")
    errors = logit(model.predict_proba(rows[5000:])[:, 1]) - np.log(4) - truth[5000:]
    assert model.forecast_.form == "odds"
    assert abs(errors.mean()) < 0.5  # With no trend it is below −2.


def test_a_class_that_appears_late_is_scored_as_a_miss():
    y = np.where(DAYS >= 650, "new", np.where(X["promo"], "a", "b"))
    model = tiny(TableClassifier, pos_label="new", class_weight={"new": 1}).fit(X, y, times="day")
    assert model.oof_accuracy_ == pytest.approx(90 / 140, abs=0.01)
    assert np.isfinite(model.oof_score_)


def test_the_order_of_the_rows_and_the_form_of_the_times_do_not_matter(random):
    order, y = random.permutation(500), SALES["line"]
    named = tiny(TableRegressor).fit(X[:500], y[:500], times="day")
    shuffled = tiny(TableRegressor).fit(X.iloc[order], y[order], times=2.5 * order)
    assert_allclose(named.predict_interval(X), shuffled.predict_interval(X))


def test_a_forecast_starts_from_the_latest_level_and_follows_the_named_column():
    rows = pd.DataFrame({"invoice": DAYS**2, "t": DAYS})
    y = 0.3 * DAYS + 30 * (DAYS >= 620) + NOISE / 10
    model = TableRegressor(random_state=0).fit(rows, y, times="t")
    assert model.forecast_.column == 1
    model = TableRegressor(random_state=0).fit(rows[["t"]], y, times="t")
    assert model.predict(pd.DataFrame({"t": [700, 750]})) == pytest.approx([240, 255], abs=3)


def test_labels_may_be_on_the_latest_rows_alone():
    y = SALES["line"].mask(DAYS < 675)
    model = tiny(TableRegressor).fit(X, y, times=pd.period_range("2021", periods=700, freq="D"))
    assert np.isfinite(model.oof_score_)


def test_a_falling_amount_stops_at_zero():
    model = tiny(TableRegressor).fit(X[:500], (520 - DAYS + NOISE)[:500], times="day")
    assert_array_equal(model.predict(X[-20:]), 0)
    assert model.predict_interval(X[-20:]).min() == 0


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"times": "when"}, "times is 'when', but the columns are 'day', 'promo'"),
        ({"times": DAYS[:5]}, "a value for each of the 700 rows"),
        ({"times": DAYS.astype(str)}, "numbers or dates"),
        ({"times": DAYS % 2}, "at least 3 different values"),
        ({"times": DAYS, "groups": DAYS % 7}, "give times and no groups"),
    ],
)
def test_unusable_times_are_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        tiny(TableRegressor).fit(X, SALES["line"], **keywords)


def test_without_times_a_far_row_gets_a_warning_a_flag_and_a_wider_interval():
    y = SALES["line"]
    model = TableRegressor(random_state=0).fit(X[:500], y[:500])
    with pytest.warns(UserWarning, match="In 151 rows, a value is far beyond .* of 'day'"):
        assert coverage(model, X[500:], y[500:]) > 0.85
    assert_array_equal(model.out_of_range(X), np.c_[DAYS >= 549, np.zeros(700, bool)])
    assert np.ptp(model.predict_interval(X[:500]), axis=1).mean() < 20


def test_a_far_cell_widens_the_interval_even_in_a_column_that_did_not_matter(random):
    rows = random.normal(size=(300, 2))
    model = tiny(TableRegressor).fit(rows, rows[:, 0] + random.normal(0, 0.3, 300))
    edge, far = np.ptp(model.predict_interval([[0, rows[:, 1].max()], [0, 30]]), axis=1)
    assert far > 2 * edge


@pytest.mark.parametrize("n_rows", [20, 100, 1000])
def test_new_rows_like_the_old_are_seldom_flagged(n_rows, random):
    rows = random.normal(size=(n_rows + 2000, 5))
    model = tiny(TableRegressor).fit(rows[:n_rows], rows[:n_rows, 0])
    assert model.out_of_range(rows[n_rows:]).to_numpy().mean() < 0.01
