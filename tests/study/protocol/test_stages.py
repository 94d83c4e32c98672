"""Splits, tuning, metrics, intervals and verdicts."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

from multicond.study.datasets.dataset import Dataset
from multicond.study.metrics.classification import brier, calibration, error, log_loss
from multicond.study.protocol.fits import Fit, keep, read
from multicond.study.protocol.masking import hide_cells, hide_labels, with_gappy_copies
from multicond.study.protocol.methods import fit_restart
from multicond.study.protocol.splits import split
from multicond.study.protocol.trial import trials_of
from multicond.study.spec.experiment import Recipe, Split
from multicond.utils.errors import InputError
from tests.support.staging import staged

WINE = Dataset(*load_wine(return_X_y=True))
FOUR_COPIES = """
import re

import numpy as np
from sklearn.datasets import make_moons

def grouped():
    X, y = make_moons(400, noise=0.6, random_state=0)
    return np.tile(X, (4, 1)), np.tile(y, 4), np.tile(np.arange(400), 4)

def ungrouped():
    return grouped()[:2]
"""
NEIGHBOURS = {"estimator": "sklearn.neighbors.KNeighborsClassifier"}
MIXTURE = {
    "estimator": "multicond.MixtureClassifier",
    "params": {"covariance_type": "diag", "max_iter": 3},
}


@pytest.mark.parametrize("grouped", [False, True])
def test_parts_are_disjoint_stratified_and_labelled(random, grouped):
    y = np.array([None if i % 5 == 0 else "ab"[i % 4 == 1] for i in range(400)] + ["lone"])
    groups = random.integers(40, size=401) if grouped else None
    training, test = split(Dataset(np.arange(401)[:, None], y, groups), Split(folds=4), random)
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
        split(Dataset(np.ones((30, 1)), y, np.arange(30) // 10), Split(), random)


def test_hidden_cells_and_labels_are_nested():
    few, many = (np.isnan(hide_cells(WINE.X, share, 0)) for share in (0.2, 0.5))
    assert (many[few].all(), round(many.mean(), 1)) == (True, 0.5)
    few, many = (hide_labels(WINE, count, 0).y for count in (2, 4))
    assert pd.Series(many).value_counts().tolist() == [4, 4, 4]
    assert pd.notna(many[pd.notna(few)]).all()


def test_metrics_match_scikit_learns(random):
    training, test = split(WINE, Split(test=0.5), random)
    method = {"estimator": "multicond.baselines.logistic.PenalisedLogistic", "params": {"C": 1e-3}}
    (trial,) = trials_of(
        [fit_restart(Recipe(**method), {}, training.data, 0, 0)], None, training.data, test, 0
    )
    probabilities = trial.model.predict_proba(test.X)
    assert error.score(trial) == pytest.approx(1 - trial.model.score(test.X, test.y))
    assert log_loss.score(trial) == pytest.approx(metrics.log_loss(test.y, probabilities))
    assert brier.score(trial) == pytest.approx(metrics.brier_score_loss(test.y, probabilities))
    (ours,) = calibration.statistics(trial)
    expected = calibration_curve(
        np.eye(3)[test.y].ravel(), probabilities.ravel(), n_bins=5, strategy="uniform"
    )
    assert_allclose([ours.of(np.ones((1, len(test.y))))[0], ours.x], expected)


def test_tuning_matches_a_grid_search_on_the_same_folds(tmp_path):
    method = NEIGHBOURS | {"grid": {"n_neighbors": [60, 1, 7]}}
    keys = {"data": "wine", "split": {"test": 58, "folds": 4}, "metrics": ["error"]}
    run = staged(tmp_path, methods={"a": method}, **keys)
    training = read(run.work / "train", dict)["wine"]
    folds = [(np.setdiff1d(np.arange(120), fold), fold) for fold in training.folds]
    peer = GridSearchCV(KNeighborsClassifier(), method["grid"], cv=folds)
    peer.fit(training.data.X, training.data.y)
    tuned = read(run.work / "a" / "tuning", dict)["wine", None]
    assert (tuned.params, tuned.score) == (peer.best_params_, pytest.approx(1 - peer.best_score_))


@pytest.mark.parametrize("rule", [None, "validation", "average"])
def test_each_rule_of_selection_gives_the_figure_that_it_should(tmp_path, rule):
    methods = {"a": MIXTURE | {"select": rule, "restarts": 4}}
    keys = {"data": "wine", "split": {"validation": 0.3}, "metrics": ["log_loss"]}
    run = staged(tmp_path, methods=methods, **keys)
    by_seed, value = (
        run.table("restarts").pivot_table("value", "seed", "metric"),
        run.scores().item(),
    )
    assert by_seed.log_loss.nunique() == 4
    if rule == "validation":
        assert value == pytest.approx(by_seed.log_loss[by_seed.validation.idxmin()])
    elif rule == "average":
        assert value < by_seed.log_loss.mean() - 1e-4  # Jensen's inequality
    else:
        assert value == pytest.approx(by_seed.log_loss.mean())


@pytest.mark.parametrize(("metric", "sign"), [("accuracy", 1), ("error", -1)])
def test_differences_improvements_and_the_winner_follow_from_the_scores(tmp_path, metric, sign):
    run = staged(
        tmp_path,
        data="wine",
        methods={
            "guess": {"estimator": "sklearn.dummy.DummyClassifier"},
            "bayes": {"estimator": "sklearn.naive_bayes.GaussianNB"},
        },
        metrics=[metric],
        differences=[{"method": "bayes", "minus": "guess"}],
        relative_to="guess",
        conclude=True,
    )
    bayes, guess = run.scores()["bayes", metric], run.scores()["guess", metric]
    assert run.table("differences").value.item() == pytest.approx(bayes - guess)
    assert run.scores()["bayes", "improvement"] == pytest.approx(bayes / guess - 1)
    lead = f"its lead of {sign * (bayes - guess):.3f} over guess"
    assert re.fullmatch(f"bayes won, .*{lead} .* is beyond noise.", run.tables.conclusion)


def test_a_restart_whose_score_is_nan_is_never_the_best():
    fits = [Fit(seed, b"model", {}, 0, validation=v) for seed, v in enumerate([np.nan, -2, -1, -1])]
    assert keep(fits, lambda fit: fit.validation) == [fits[2]]


@pytest.mark.parametrize(("reader", "n_units"), [("grouped", 200), ("ungrouped", 800)])
def test_intervals_resample_groups_and_are_paired_along_a_sweep(tmp_path, reader, n_units):
    (tmp_path / "copies.py").write_text(FOUR_COPIES)
    method = NEIGHBOURS | {"sweep": {"n_neighbors": [1, 29]}}
    run = staged(
        tmp_path,
        data=f"copies:{reader}",
        split={"test": 0.5},
        methods={"a": method, "b": dict(method)},
        metrics=["error"],
        differences=[{"method": "a", "minus": "b", "at": 29}],
    )
    assert run.table("differences")[["low", "high"]].values.tolist() == [[0, 0]]
    curves = run.table("curves").query("x == 29")
    binomial = 3.92 * np.sqrt(curves.value * (1 - curves.value) / n_units)
    assert_allclose(curves.high - curves.low, binomial, rtol=0.12)


def test_gappy_copies_of_word_counts_stay_sparse():
    counts = Dataset(sparse.csr_array(np.ones((40, 10))), np.arange(40) % 2)
    X = with_gappy_copies(counts, [0.5], seed=0).X
    assert sparse.issparse(X)
    assert X.shape == (80, 10)
    assert X[:40].sum() == 400
    assert 150 < X[40:].sum() < 250
