"""The metrics of regression, topics, embeddings and taggers, against their definitions."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import metrics
from sklearn.linear_model import Ridge

from multicond.study.datasets.dataset import Dataset, ragged
from multicond.study.metrics.scorers import load_metric
from multicond.study.planning.registry import METRICS
from multicond.study.protocol.methods import fit_restart
from multicond.study.protocol.trial import Trial
from multicond.study.results.bootstrap import Estimate
from multicond.study.spec.experiment import Recipe
from multicond.utils.bio_tags import chunks


def answering(predictions, test, **attributes):
    return Trial(SimpleNamespace(predict=lambda X: predictions, **attributes), test, test, seed=0)


def weighted(name, trial, weights):
    return load_metric(METRICS[name]).statistics(trial)[0].of(weights[None])[0, 0]


def score(name, trial):
    return load_metric(METRICS[name]).score(trial)


@pytest.mark.parametrize("as_frame", [False, True])
def test_error_with_gaps_is_the_error_with_that_share_of_cells_hidden(random, as_frame):
    """Each of three columns gives the class away, so a row is wrong only if it loses them all."""
    y, shown = np.ones(20_000, int), []

    def predict(X):
        shown.append(np.isnan(np.asarray(X)))
        return np.nan_to_num(np.asarray(X)).max(axis=1)

    X = np.ones((len(y), 3))
    test = Dataset(pd.DataFrame(X) if as_frame else X, y)
    trial = Trial(SimpleNamespace(predict=predict), test, test, seed=0)
    (curve,) = load_metric(METRICS["error_with_gaps"]).statistics(trial)
    weights = np.vstack([np.ones(len(y)), random.integers(3, size=len(y))])
    assert curve.x == pytest.approx([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert curve.of(weights)[0] == pytest.approx(np.power(curve.x, 3), abs=0.01)
    expected = [np.average(hidden.all(axis=1), weights=weights[1]) for hidden in shown]
    assert curve.of(weights)[1] == pytest.approx(expected)
    assert not np.isnan(np.asarray(test.X)).any()


def test_r2_and_f1_are_scikit_learns_under_any_weights(random):
    weights, X = random.integers(3, size=60).astype(float), random.normal(size=(60, 2))
    y = X[:, 0] + random.normal(size=60)
    trial = Trial(Ridge().fit(X, y), Dataset(X, y), Dataset(X, y), seed=0)
    expected = metrics.r2_score(y, trial.predictions, sample_weight=weights)
    assert weighted("r2", trial, weights) == pytest.approx(expected)

    true, guessed = random.integers(3, size=60), random.integers(4, size=60)
    expected = metrics.f1_score(
        true, guessed, labels=[0, 1, 2], average="macro", sample_weight=weights
    )
    assert weighted("f1", answering(guessed, Dataset(X, true)), weights) == pytest.approx(expected)


def test_chunks_follow_the_conll_rules():
    tags = ["B-NP", "I-NP", "B-NP", "O", "I-VP", "I-PP", "I-PP"]
    assert chunks(tags) == {(0, 2, "NP"), (2, 3, "NP"), (4, 5, "VP"), (5, 7, "PP")}


def test_taggers_are_scored_on_chains_and_on_the_leaves_of_trees():
    X = ragged([np.ones((3, 1)), (np.ones((3, 1)), np.array([-1, 0, 0]))])
    y = ragged([np.array(["B-NP", "I-NP", "B-VP"]), np.array(["inner", "B-NP", "O"])])
    trial = answering(
        [np.array(["B-NP", "B-NP", "B-VP"]), np.array([None, "B-NP", "O"])], Dataset(X, y)
    )
    assert score("node_error", trial) == 1 / 5
    assert score("record_accuracy", trial) == 1 / 2
    assert score("chunk_f1", trial) == pytest.approx(2 * 2 / (3 + 4))
    assert score("field_f1", trial) == pytest.approx((4 / 5 + 0 + 1 + 1) / 4)


def test_word_likelihood_and_class_divergence_follow_their_definitions():
    topics, shares = np.array([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]), np.array([[1, 0], [0.5, 0.5]])
    test = Dataset(sparse.csr_array([[4000.0, 0, 0], [0, 0, 4000]]), np.array([0, 1]))
    trial = answering(None, test, components_=topics, transform=lambda X: shares, top_words=None)
    assert score("word_likelihood", trial) == pytest.approx(np.log([0.5, 0.525]).mean(), abs=1e-3)
    trial.encoder.transform = lambda X: 3 * topics
    expected = (stats.entropy(*topics) + stats.entropy(*topics[::-1])) / 2
    assert score("class_divergence", trial) == pytest.approx(expected)


def test_the_improvement_ratio_is_paired():
    ratio = Estimate(0.9, np.array([0.8, 1.0])).improvement_on(Estimate(0.6, np.array([0.4, 1.0])))
    assert (ratio.value, ratio.draws.tolist()) == (pytest.approx(0.5), [1, 0])


def test_a_gain_on_a_negative_baseline_is_an_improvement():
    ratio = Estimate(-1, np.array([-1, -6])).improvement_on(Estimate(-4, np.array([-2, -2])))
    assert (ratio.value, ratio.draws.tolist()) == (0.75, [0.5, -2])


def test_a_swept_setting_reaches_the_step_that_has_it(random):
    method = {"steps": [{"estimator": "sklearn.decomposition.PCA"}], "estimator": "sklearn.svm.SVC"}
    data = Dataset(random.normal(size=(40, 5)), np.arange(40) % 2)
    model = fit_restart(
        Recipe(**method), {"n_components": 2, "C": 3, "training_size": 25}, data, 0, 0
    ).model()
    assert (model[0].n_components_, model[0].n_samples_, model[1].C) == (2, 25, 3)
