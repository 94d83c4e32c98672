"""Splits, tuning, metrics, intervals and verdicts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from multicond.data.dataset import Dataset
from multicond.errors import InputError
from multicond.study import store
from multicond.study.masking import hide_cells, hide_labels
from multicond.study.measures import METRICS, score
from multicond.study.methods import fit_restart
from multicond.study.splits import split
from multicond.study.stages import evaluate, fit, select, tabulate, tune
from multicond.study.trial import trials_of
from multicond.study.verdicts import Estimate, judge

WINE = Dataset(*load_wine(return_X_y=True))
MIXTURE = {
    "estimator": "multicond.MixtureClassifier",
    "params": {"covariance_type": "diag", "max_iter": 3},
}


@pytest.mark.parametrize("grouped", [False, True])
def test_parts_are_disjoint_stratified_and_labelled(random, grouped):
    y = np.array([None if i % 5 == 0 else "ab"[i % 4 == 1] for i in range(400)] + ["lone"])
    groups = random.integers(40, size=401) if grouped else None
    training, test = split(Dataset(np.arange(401)[:, None], y, groups), {"folds": 4}, random)
    assert len(test.y) == pytest.approx(80, abs=12)
    assert np.mean(test.y == "b") == pytest.approx(0.25, abs=0.05)
    for part, held_out in (training.data, test), *map(training.without, training.folds):
        assert not set(part.X.flat) & set(held_out.X.flat)
        assert pd.notna(held_out.y).all()
        assert not grouped or not set(part.groups) & set(held_out.groups)
    if not grouped:
        assert pd.isna(training.data.y).sum() == 80
        assert len(np.unique(np.concatenate(training.folds))) == 240


def test_a_split_with_one_class_left_is_refused(random):
    y = np.repeat([0, 1, 1], 10)
    with pytest.raises(InputError, match="single class"):
        split(Dataset(np.ones((30, 1)), y, np.arange(30) // 10), {}, random)


def test_hidden_cells_and_labels_are_nested():
    few, many = (np.isnan(hide_cells(WINE.X, share, 0)) for share in (0.2, 0.5))
    assert (many[few].all(), round(many.mean(), 1)) == (True, 0.5)
    few, many = (hide_labels(WINE, count, 0).y for count in (2, 4))
    assert pd.Series(many).value_counts().tolist() == [4, 4, 4]
    assert pd.notna(many[pd.notna(few)]).all()


def test_metrics_match_scikit_learns(random):
    training, test = split(WINE, {"test": 0.5}, random)
    method = {"estimator": "sklearn.linear_model.LogisticRegression", "params": {"C": 1e-3}}
    (trial,) = trials_of(
        [fit_restart(method, {}, training.data, 0, 0)], None, training.data, test, 0
    )
    probabilities = trial.model.predict_proba(test.X)
    assert score("error", trial) == pytest.approx(1 - trial.model.score(test.X, test.y))
    assert score("log_loss", trial) == pytest.approx(metrics.log_loss(test.y, probabilities))
    assert score("brier", trial) == pytest.approx(metrics.brier_score_loss(test.y, probabilities))
    (ours,) = METRICS["calibration"].statistics(trial)
    expected = calibration_curve(np.eye(3)[test.y].ravel(), probabilities.ravel(), n_bins=5)
    assert_allclose([ours.of(np.ones((1, len(test.y))))[0], ours.x], expected)


def test_tuning_matches_a_grid_search_on_the_same_folds(random, tmp_path):
    training, _ = split(WINE, {"test": 58, "folds": 4}, random)
    train, out = tmp_path / "train.pickle", tmp_path / "tuned.pickle"
    store.write(train, {"wine": training})
    method = {
        "estimator": "sklearn.neighbors.KNeighborsClassifier",
        "grid": {"n_neighbors": [60, 1, 7]},
    }
    tune.run({"method": method, "metric": "error", "restarts": 1, "seed": 0}, [train], [out])
    folds = [(np.setdiff1d(np.arange(120), fold), fold) for fold in training.folds]
    peer = GridSearchCV(KNeighborsClassifier(), method["grid"], cv=folds).fit(
        training.data.X, training.data.y
    )
    tuned = store.read(out)["wine", None]
    assert (tuned["params"], tuned["score"]) == (
        peer.best_params_,
        pytest.approx(1 - peer.best_score_),
    )


def evaluated(folder, method, training, test, names):
    """Run fit, select and evaluate on four seeds."""
    folder.mkdir()
    train, held, selected, out = ([folder / f"{name}.pickle"] for name in ("a", "b", "c", "d"))
    fits = [folder / f"{seed}.pickle" for seed in range(4)]
    store.write(train[0], {"wine": training})
    store.write(held[0], {"wine": test})
    settings = {"method": method, "select": method.get("select"), "seed": 0, "metric": names[0]}
    settings |= {
        "metrics": names,
        "sweep": next(iter(method.get("sweep", {})), None),
        "own_restarts": True,
    }
    fit.run(settings, train, [], fits)
    select.run(settings, train, fits, selected)
    evaluate.run(settings, train, held, fits, selected, [], out)
    return out[0]


@pytest.mark.parametrize("rule", [None, "validation", "average"])
def test_each_rule_of_selection_gives_the_figure_that_it_should(random, tmp_path, rule):
    training, test = split(WINE, {"validation": 0.3}, random)
    result = store.read(
        evaluated(tmp_path / "m", MIXTURE | {"select": rule}, training, test, ["log_loss"])
    )
    by_seed = pd.DataFrame(result["restarts"]).pivot_table("value", "seed", "metric")
    value = result["estimates"][0]["estimate"].value
    assert by_seed.log_loss.nunique() == 4
    if rule == "validation":
        assert value == pytest.approx(by_seed.log_loss[by_seed.validation.idxmin()])
    elif rule == "average":
        assert value < by_seed.log_loss.mean() - 1e-4  # Jensen's inequality
    else:
        assert value == pytest.approx(by_seed.log_loss.mean())


def test_intervals_resample_groups_and_are_paired_along_a_sweep(random, tmp_path):
    training, test = split(WINE, {"test": 0.5}, random)
    method = {
        "estimator": "sklearn.neighbors.KNeighborsClassifier",
        "sweep": {"n_neighbors": [1, 9]},
    }
    doubled = test.take(np.tile(np.arange(len(test.y)), 4))
    grouped = Dataset(doubled.X, doubled.y, np.tile(np.arange(len(test.y)), 4))
    paths = [
        evaluated(tmp_path / name, method, training, part, ["error"])
        for name, part in [("a", grouped), ("b", grouped), ("c", doubled)]
    ]
    spec = {"name": "e", "data": [{}], "metrics": ["error"], "claims": [], "conclude": False}
    spec["differences"] = [{"method": "a", "minus": "b", "at": 9}]
    tabulate.run({"experiment": spec, "seed": 0}, paths, [tmp_path / "tables.json"])
    tables = store.read(tmp_path / "tables.json")
    assert [tables["differences"][0][end] for end in ("low", "high")] == [0, 0]
    curves = pd.DataFrame(tables["curves"]).query("x == 9").set_index("method")
    binomial = 3.92 * np.sqrt(curves.value["a"] * (1 - curves.value["a"]) / len(test.y))
    assert_allclose(curves.high - curves.low, [binomial, binomial, binomial / 2], rtol=0.12)


@pytest.mark.parametrize(
    ("rule", "sign", "verdict"),
    [
        ({"at_most": 0.6}, 1, "reproduced"),
        ({"at_most": 0.55}, 1, "inconclusive"),
        ({"at_most": 0.4}, 1, "not reproduced"),
        ({"at_least": 0.4}, 1, "reproduced"),
        ({"at_least": 0.6}, 1, "not reproduced"),
        ({"beats": "lower"}, 1, "reproduced"),
        ({"beats": "lower"}, -1, "not reproduced"),
        ({"beats": "ours"}, 1, "not reproduced"),
        ({"beats": "unpaired"}, 1, "inconclusive"),
        ({"ties": "lower", "within": 0.02}, 1, "reproduced"),
        ({"ties": "lower", "within": 0.005}, 1, "not reproduced"),
        ({"ties": 0.5, "within": 0.05}, 1, "inconclusive"),
    ],
)
def test_verdicts_follow_the_whole_interval(rule, sign, verdict):
    draws = np.linspace(0.4, 0.6, 101)
    estimates = {
        "ours": Estimate(0.5, draws),
        "lower": Estimate(0.49, draws - 0.01),
        "unpaired": Estimate(0.49, draws[::-1] - 0.01),
    }
    assert judge({"method": "ours"} | rule, sign, estimates.get)[1] == verdict
