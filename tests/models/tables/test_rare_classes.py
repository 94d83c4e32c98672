"""``class_weight``, ``pos_label`` and the scores of a rare class."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

from multicond import TableClassifier
from multicond.plots import plot_effect, plot_explanation
from tests.support.messy_table import tiny

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(3000, 2))
CHANCES = expit(1.5 * X[:, 0] - 4)
Y = np.where(RANDOM.random(3000) < CHANCES, "fraud", "ok")


@pytest.fixture(scope="module")
def plain():
    return tiny(TableClassifier, max_iter=10).fit(X, Y)


@pytest.mark.parametrize(
    "class_weight", ["balanced", {"fraud": (Y == "ok").sum() / (Y != "ok").sum()}]
)
def test_weights_multiply_the_odds_so_that_the_rare_class_is_found(plain, class_weight):
    model = tiny(TableClassifier, max_iter=10, class_weight=class_weight).fit(X, Y)
    odds, plain_odds = (np.divide(*each.predict_proba(X).T) for each in (model, plain))
    assert_allclose(odds / plain_odds, (Y == "ok").sum() / (Y == "fraud").sum())
    found, plain_found = (each.predict(X[Y == "fraud"]) == "fraud" for each in (model, plain))
    assert found.mean() > 0.65
    assert plain_found.mean() < 0.2
    assert model.oof_baseline_ == pytest.approx(np.log(2))
    reasons = model.explain(X[:5], "fraud").sum(axis=1)
    assert_allclose(reasons, model.predict_proba(X[:5])[:, 0] - model.base_value_[0], atol=1e-6)


def test_the_scores_of_the_ranking_are_near_those_of_the_true_chances(plain):
    assert plain.oof_auc_[0] == pytest.approx(roc_auc_score(Y == "fraud", CHANCES), abs=0.03)
    precision = average_precision_score(Y == "fraud", CHANCES)
    assert plain.oof_average_precision_[0] == pytest.approx(precision, abs=0.05)
    assert plain.oof_baseline_precision_[0] == pytest.approx(np.mean(Y == "fraud"))
    assert plain.oof_baseline_accuracy_ == pytest.approx(np.mean(Y == "ok"))


def test_explanations_and_plots_follow_the_positive_class(plain):
    model = tiny(TableClassifier, max_iter=10, pos_label="fraud").fit(X, Y)
    assert_array_equal(model.explain(X[:5]), plain.explain(X[:5], "fraud"))
    assert plot_explanation(model, X[0]).get_xlabel().endswith("fraud")
    assert plot_effect(model, 0).get_ylabel().endswith("fraud")
    assert plot_effect(plain, 0).get_ylabel().endswith("ok")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"pos_label": "Fraud"}, "pos_label names 'Fraud'"),
        ({"class_weight": {"Fraud": 2}}, "class_weight names 'Fraud'"),
        ({"class_weight": {"ok": -1}}, "must be positive"),
    ],
)
def test_a_wrong_class_or_weight_is_refused(parameters, message):
    with pytest.raises(ValueError, match=message):
        tiny(TableClassifier, **parameters).fit(X, Y)
