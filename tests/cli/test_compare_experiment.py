"""The metrics, baselines and names that `multicond compare` reports."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binomtest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import (
    mean_absolute_error,
    recall_score,
    roc_auc_score,
    root_mean_squared_error,
)
from threadpoolctl import threadpool_limits

from multicond.baselines.sklearn_boosting import StoppedBoostingClassifier, StoppedBoostingRegressor
from multicond.cli.compare_experiment import comparison
from multicond.files.roles import Table
from multicond.study.datasets.dataset import Dataset
from multicond.study.metrics import by_class, classification, regression
from multicond.study.protocol import splits
from multicond.study.protocol.methods import build
from multicond.study.protocol.trial import Trial
from multicond.study.report.charts.names import short_names
from multicond.study.spec.experiment import Split
from tests.support.staging import staged


def trial_of(model, X, y):
    data = Dataset(X, y)
    return Trial(model.fit(X, y), data, data, seed=0)


def weighted(metric, trial, weights):
    return [each.of(weights[None])[0, 0] for each in metric.statistics(trial)]


def test_metrics_by_class_are_scikit_learns_under_any_weights(random):
    X, y = random.integers(4, size=(90, 2)), random.choice(["a", "b", "c"], 90)  # with many ties
    trial, weights = trial_of(LogisticRegression(), X, y), random.poisson(1.0, 90).astype(float)
    areas = roc_auc_score(
        y, trial.probabilities, average=None, multi_class="ovr", sample_weight=weights
    )
    assert_allclose(weighted(by_class.auc_of, trial, weights), areas)
    assert_allclose(weighted(by_class.auc, trial, weights), areas.mean())
    recalls = recall_score(y, trial.predictions, average=None, sample_weight=weights)
    assert_allclose(weighted(by_class.recall_of, trial, weights), recalls)


def test_errors_of_numbers_are_scikit_learns(random):
    X, y, weights = random.random((30, 2)), random.random(30), random.poisson(1.0, 30).astype(float)
    trial = trial_of(Ridge(), X, y)
    for ours, theirs in (
        (regression.rmse, root_mean_squared_error),
        (regression.mae, mean_absolute_error),
    ):
        expected = theirs(y, trial.predictions, sample_weight=weights)
        assert_allclose(weighted(ours, trial, weights), expected)


def test_calibration_of_two_classes_shows_a_bias():
    """The model always gives the rarer class 0.1, and it is true three times in ten."""
    X, y = np.zeros((10, 1)), np.array(["yes"] * 3 + ["no"] * 7)
    trial = trial_of(LogisticRegression(), X, y)
    trial.final.intercept_[:] = np.log(1 / 9)
    (curve,) = classification.calibration.statistics(trial)
    assert_allclose([curve.x, curve.of(np.ones((1, 10)))[0]], [[0.1], [0.3]])


def test_a_method_with_no_mistake_has_an_exact_interval(tmp_path):
    table = pd.DataFrame({"x": np.arange(80) % 2 + np.linspace(0, 0.1, 80), "y": ["a", "b"] * 40})
    table.to_csv(tmp_path / "a.csv", index=False)
    methods = {"bayes": {"estimator": "sklearn.naive_bayes.GaussianNB"}}
    data, metrics = {"file": "a.csv", "label": "y"}, ["error", "accuracy", "recall_of"]
    scores = staged(tmp_path, data=data, methods=methods, metrics=metrics).table("metrics")
    expected = [
        binomtest(*each).proportion_ci() for each in [(0, 20), (20, 20), (10, 10), (10, 10)]
    ]
    assert_allclose(scores[["low", "high"]], expected)


@pytest.mark.parametrize(("task", "text"), [("classes", None), ("numbers", None), ("classes", "x")])
def test_quick_gives_every_method_its_default_setting(task, text):
    table = Table(pd.DataFrame({"x": range(20)}), pd.Series([0, 1] * 10, name="y"), None, task, [])
    for method in comparison(table, text, "", quick=True).methods.values():
        defaults = build(method, {}, 0)[-1].get_params()
        if defaults.get("C") == "deprecated":  # scikit-learn 1.10 prefers alpha = 1 / C.
            defaults["C"] = 1 / defaults["alpha"]
        for name, values in (method.grid or [{}])[0].items():
            assert name == "objective" or values == [defaults[name]]


@threadpool_limits.wrap(1, user_api="openmp")  # As in a job. More threads stall on busy cores.
def test_boosting_stops_early_and_then_learns_every_row(random):
    X = random.normal(size=(200, 3))
    y = X[:, 0] + random.normal(size=200)
    model = StoppedBoostingRegressor(max_iter=300, random_state=0).fit(X, y)
    assert 3 < model.n_iter_ < 100
    assert model.max_iter == 300
    plain = HistGradientBoostingRegressor(max_iter=model.n_iter_, random_state=0).fit(X, y)
    assert_allclose(model.predict(X), plain.predict(X))
    labels = np.array(["once", *np.where(y[1:] > 0, "high", "low")])
    assert len(StoppedBoostingClassifier(random_state=0).fit(X, labels).classes_) == 3


def test_many_groups_stay_whole_and_classes_in_proportion(monkeypatch, random):
    monkeypatch.setattr(splits, "MOST_GROUPS_TO_BALANCE", 10)
    groups = np.arange(400) // 2
    training, test = splits.split(
        Dataset(np.zeros((400, 1)), groups % 5 == 0, groups), Split(), random
    )
    assert not set(training.data.groups) & set(test.groups)
    assert (len(test.y), test.y.sum()) == (100, 20)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ash", "Ñu", 3], ["ash", "Ñu", "3"]),
        (["松树", "柳树"], ["class 1", "class 2"]),
        (["a" * 30 + "b", "a" * 30 + "c"], [f"{'a' * 14}…{'a' * 12}{end}" for end in "bc"]),
    ],
)
def test_classes_get_names_that_fit_a_figure_and_differ(names, expected):
    assert short_names(names) == expected
