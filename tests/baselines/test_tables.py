"""The methods that the table models are compared with."""

import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from multicond.baselines import mixed_tables, optional_boosting
from multicond.baselines.imputers import EncodedImputer
from multicond.baselines.quantile_forest import QuantileForest
from multicond.study.protocol.masking import hide_cells
from multicond.utils.errors import InputError
from tests.support.made_up_table import made_up

CLASSIFIERS_AND_REGRESSORS = {
    "lightgbm": (
        optional_boosting.FoldedLightGBMClassifier(2, 0),
        optional_boosting.FoldedLightGBMRegressor(2, 0),
    ),
    "catboost": (
        optional_boosting.DefaultCatBoostClassifier(0),
        optional_boosting.DefaultCatBoostRegressor(0),
    ),
    "sklearn": (mixed_tables.boosting_classifier(0), mixed_tables.boosting_regressor(0)),
    "sklearn.linear_model": [
        make_pipeline(mixed_tables.standardised(), each) for each in (LogisticRegression(), Ridge())
    ],
}


@pytest.mark.filterwarnings("ignore:.*new categories")
@pytest.mark.parametrize("has_classes", [True, False])
@pytest.mark.parametrize("library", CLASSIFIERS_AND_REGRESSORS)
def test_a_peer_learns_from_text_with_gaps(library, has_classes, tmp_path, monkeypatch):
    pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    train, test = (made_up(has_classes, seed=seed) for seed in (0, 1))
    test.X.loc[0, "word"] = "unseen"
    model = CLASSIFIERS_AND_REGRESSORS[library][not has_classes].fit(train.X[["word"]], train.y)
    assert model.score(test.X[["word"]], test.y) > (0.95 if has_classes else 0.5)
    assert list(tmp_path.iterdir()) == []


def test_lightgbm_is_not_stopped_on_copies_of_its_training_rows(random):
    noise = random.normal(size=(200, 6))
    model = optional_boosting.FoldedLightGBMRegressor(2, random_state=0).fit(
        noise[:, 1:], noise[:, 0]
    )
    assert np.median([each.best_iteration for each in model.boosters_]) < 20


def test_masked_copies_lose_three_tenths_of_their_cells(random):
    shares = np.isnan(optional_boosting.with_masked_copies(np.ones((500, 200)), 2, random)).mean(
        axis=2
    )
    assert shares.mean(axis=1) == pytest.approx([0, 0.3, 0.3], abs=0.02)
    assert shares[1].std() == pytest.approx(0.6 / 12**0.5, abs=0.02)


def test_an_absent_peer_is_named_with_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    with pytest.raises(InputError, match=r"needs catboost.*\[peers\]"):
        optional_boosting.DefaultCatBoostRegressor().fit(np.eye(9), np.arange(9))


def test_an_imputers_indicators_are_decoded():
    X = pd.DataFrame({"size": [1, 2, 9, np.nan], "kind": ["b", None, "a", "b"]})
    X = pd.concat([X, pd.DataFrame({"size": [4.0], "kind": ["c"]})], ignore_index=True)
    filled = EncodedImputer(SimpleImputer()).fit(X).impute(X)
    assert filled.to_dict("list") == {"size": [1, 2, 9, 4, 4], "kind": list("bbabc")}


def test_only_chained_equations_vary_their_draws():
    from sklearn.impute import IterativeImputer

    X = hide_cells(made_up().X, 0.2, seed=0)
    for imputer, do_vary in (IterativeImputer(), True), (KNNImputer(), False):
        first, second = EncodedImputer(imputer).fit(X).impute(X, draws=2)
        assert first.notna().all(axis=None)
        assert first.equals(second) != do_vary


def test_a_forests_quantiles_are_those_of_the_rows_in_its_leaves(random):
    X, y = random.normal(size=(60, 2)), random.normal(size=60)
    model, levels = QuantileForest(0).fit(X, y), [0.1, 0.5, 0.9]
    leaves = model.forest_.apply(X)
    is_shared = leaves == leaves[7]
    weights = (is_shared / is_shared.sum(axis=0)).mean(axis=1)
    expected = np.quantile(y, levels, weights=weights, method="inverted_cdf")
    assert_allclose(model.predict_quantiles(X[[7]], levels), [expected])
