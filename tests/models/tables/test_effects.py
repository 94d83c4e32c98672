"""Columns of many levels and of free text, on tables whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss, root_mean_squared_error

from multicond import TableClassifier, TableRegressor, save
from multicond.plots import plot_effect
from tests.support.messy_table import tiny

SHOP_EFFECTS = np.random.default_rng(0).normal(size=150)
FILLER = ["order", "parcel", "today", "box", "shop", "item", "week", "came"]


def orders(n_rows, seed):
    """The amount is 2x plus the shop's effect, and noise of deviation 0.3. The code is noise."""
    random = np.random.default_rng(seed)
    x, shop, code = random.normal(size=n_rows), *random.integers(150, size=(2, n_rows))
    X = pd.DataFrame({"x": x, "shop": [f"s{i}" for i in shop], "code": [f"c{i}" for i in code]})
    return X, 2 * x + SHOP_EFFECTS[shop] + random.normal(0, 0.3, n_rows)


def complaints(n_rows, seed):
    """A refund needs both the word "broken" and a large amount. Each note has a name, too."""
    random = np.random.default_rng(seed)
    is_broken, amount = random.random(n_rows) < 0.5, random.normal(size=n_rows)
    notes = [
        " ".join([*random.choice(FILLER, 6), "broken" if each else "lovely", f"secret{seed}x{i}"])
        for i, each in enumerate(is_broken)
    ]
    return pd.DataFrame({"note": notes, "amount": amount}), is_broken & (amount > -0.3)


@pytest.fixture(scope="module")
def shops():
    return TableRegressor(random_state=0).fit(*orders(1500, 1))


@pytest.fixture(scope="module")
def refunds():
    return TableClassifier(random_state=0).fit(*complaints(400, 0))


def test_a_column_with_signal_is_used_and_one_without_is_not(shops):
    X, y = orders(1000, 2)
    assert root_mean_squared_error(y, shops.predict(X)) < 0.42  # Without the shop it is over 1.
    assert shops.feature_importances_ == pytest.approx([0.8, 0.2, 0], abs=0.06)
    assert_array_equal(shops.predict(X), shops.predict(X.assign(code="c7")))
    assert_allclose(shops.explain(X[:20])["code"], 0, atol=1e-9)


def test_the_out_of_fold_score_is_not_flattered_by_the_effects(shops):
    X, y = orders(1000, 2)
    assert 1 < shops.oof_score_ / root_mean_squared_error(y, shops.predict(X)) < 1.3


def test_random_codes_cost_nothing():
    (X, y), (new, truth) = orders(1200, 1), orders(3000, 2)
    X, new = (each.assign(shop=each["shop"].to_numpy()[::-1]) for each in (X, new))
    losses = [
        log_loss(truth > 0, TableClassifier(random_state=0).fit(X[own], y > 0).predict_proba(new))
        for own in (["x", "shop", "code"], ["x"])
    ]
    assert losses[0] < 1.02 * losses[1]


def test_a_new_level_has_no_effect_and_a_gap_widens_the_interval(shops):
    row = pd.DataFrame({"x": [0.0], "shop": f"s{SHOP_EFFECTS.argmax()}", "code": "c1"})
    assert shops.predict(row) > 1.5
    assert abs(shops.predict(row.assign(shop="new"))) < 0.4
    known, unknown = (np.ptp(shops.predict_interval(each)) for each in (row, row.assign(shop=None)))
    assert unknown > 2 * known


@pytest.mark.parametrize(("n_levels", "n_rows"), [(12, 700), (100, 3000)])
def test_a_column_that_only_changes_a_slope_is_used(n_levels, n_rows, random):
    shop, x = random.integers(n_levels, size=2 * n_rows), random.normal(size=2 * n_rows).clip(-3, 3)
    X, y = pd.DataFrame({"shop": shop.astype(str), "x": x}), x * np.where(shop % 2, 2, -2)
    model = TableRegressor(random_state=0).fit(X[:n_rows], random.normal(y, 0.3)[:n_rows])
    assert model.schema_.muted.tolist() == [0]
    assert model.score(X[n_rows:], y[n_rows:]) > 0.95


def test_a_level_that_is_a_group_says_nothing_about_other_groups():
    X, y = orders(900, 1)
    model = tiny(TableRegressor).fit(X, y, groups=X["shop"])
    assert model.feature_importances_[1] == pytest.approx(0, abs=1e-9)


def test_a_many_level_column_is_still_filled_and_drawn(random):
    town = random.integers(40, size=800)
    X = pd.DataFrame({"town": [f"t{i}" for i in town], "east": town + random.normal(0, 0.1, 800)})
    model = TableClassifier(random_state=0).fit(X, X["east"] + random.normal(0, 3, 800) > 20)
    assert model.schema_.muted.tolist() == [0]
    for rows in model.impute(X.assign(town=None)), model.sample(800):
        assert np.corrcoef(rows["town"].str[1:].astype(int), rows["east"])[0, 1] > 0.5


def test_a_table_of_nothing_but_codes_predicts_the_mean():
    X, y = orders(600, 1)
    model = tiny(TableRegressor).fit(X[["code"]], y)
    assert_allclose(model.predict(X), y.mean(), atol=0.1)


@pytest.mark.filterwarnings("ignore:In 1 row, a value is far")
def test_a_text_and_a_number_predict_together(refunds):
    X, y = complaints(500, 1)
    assert refunds.score(X, y) > 0.97
    assert refunds.feature_importances_.min() > 0.25
    reasons = refunds.explain(X[:50], True)
    assert_array_equal(reasons["note"] > 0, X["note"][:50].str.contains("broken"))
    assert_allclose(
        reasons.sum(axis=1), refunds.predict_proba(X[:50])[:, 1] - refunds.base_value_[1]
    )


def test_a_missing_text_is_marginalised_and_a_missing_column_is_named(refunds):
    row = pd.DataFrame({"note": [None], "amount": 2.0})
    assert refunds.predict_proba(row)[0, 1] == pytest.approx(0.5, abs=0.15)
    with pytest.raises(ValueError, match="lacks the columns 'note'"):
        refunds.predict(row[["amount"]])


def test_an_effect_plot_follows_a_given_text(refunds):
    ends = [
        plot_effect(refunds, "amount", given={"note": f"box came {word}"}).lines[0].get_ydata()[-1]
        for word in ("broken", "lovely")
    ]
    assert ends == pytest.approx([1, 0], abs=0.1)


def test_a_text_that_does_not_help_is_named_and_not_needed():
    X, _ = complaints(300, 0)
    with pytest.warns(UserWarning, match="words in 'note' did not help"):
        model = tiny(TableRegressor).fit(X, X["amount"])
    assert model.score(X[["amount"]], X["amount"]) > 0.9


def test_a_file_holds_common_words_and_no_text(refunds, tmp_path):
    save(refunds, tmp_path / "model.npz")
    header = np.load(tmp_path / "model.npz")["header"].item()
    assert '"broken"' in header
    assert "secret" not in header
