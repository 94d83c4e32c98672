"""Sparsity, the PAC-Bayes terms and F1 by field, against their definitions."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.optimize import brentq
from sklearn.metrics import f1_score

from multicond import LatentMaxMarginTagger, MaxMarginTagger
from multicond.models.taggers.reading import read_trees
from multicond.study.datasets.dataset import Dataset, ragged
from multicond.study.datasets.generated import noisy_chains
from multicond.study.metrics import pac_bayes, sequences
from multicond.study.protocol.trial import Trial
from tests.support.references import labelling_features


@pytest.fixture
def trial(random):
    y = [random.integers(3, size=size) for size in [1, 2, 3, 4] * 4]
    data = Dataset(ragged([random.normal(np.eye(3, 12)[labels], 0.5) for labels in y]), ragged(y))
    return Trial(MaxMarginTagger(0.2, random_state=0).fit(data.X, data.y), data, data, seed=0)


def test_margins_match_enumeration(trial):
    model, data, expected = trial.final, trial.train, []
    weights = np.vstack([model.coef_.T, model.intercept_, model.transitions_])
    for x, y in zip(data.X, data.y, strict=True):
        nodes, parents = np.column_stack([x, np.ones(len(x))]), np.arange(len(x)) - 1
        scores = {
            labels: np.sum(weights * labelling_features(nodes, parents, labels, 3))
            for labels in product(range(3), repeat=len(x))
        }
        expected.append(scores.pop(tuple(y)) - max(scores.values()))
    trees = read_trees(model, data.X, reset=False)
    assert_allclose(pac_bayes.margins(model, trees, np.concatenate(data.y)), expected)
    # A support vector's margin is exactly 1, so rounding may put it on either side.
    below, up_to = (np.mean(np.array(expected) <= 1 + rounding) for rounding in (-1e-9, 1e-9))
    assert 0 < below <= sequences.margin_error.score(trial) <= up_to < 1
    inside = np.sum(weights**2) / 2 * np.log(16 * 3**4) + np.log(16) + np.log(20)
    assert sequences.pac_bayes_term.score(trial) == pytest.approx(np.sqrt(inside / 16))


def test_the_laplace_divergence_is_that_of_the_tilted_prior():
    model = MaxMarginTagger(prior="laplace", prior_strength=9)
    model.coef_, model.intercept_, model.transitions_ = np.array([[0.4]]), np.zeros(1), np.zeros(1)

    def moment(tilt, power):
        return quad(lambda w: w**power * 1.5 * np.exp(tilt * w - 3 * abs(w)), -60, 60, points=[0])[
            0
        ]

    tilt = brentq(lambda t: moment(t, 1) / moment(t, 0) - 0.4, 0, 2.5)
    assert pac_bayes.divergence(model) == pytest.approx(0.4 * tilt - np.log(moment(tilt, 0)))


def test_a_model_with_hidden_nodes_has_no_pac_bayes_terms(trial):
    model = LatentMaxMarginTagger(2, random_state=0).fit(trial.train.X, trial.train.y)
    assert sequences.pac_bayes_term.statistics(Trial(model, trial.train, trial.test, 0)) == []


def test_three_measures_of_sparsity(trial):
    trial.final.coef_ = np.array([[-6, 0.05, 0.95, *[0] * 7, 1, -2]])
    assert sequences.irrelevant_weight.score(trial) == pytest.approx(3 / 10)
    assert sequences.negligible_weights.score(trial) == 8 / 12
    assert sequences.zero_weights.score(trial) == 7 / 12


def test_the_relevant_features_are_the_generators(random):
    data = noisy_chains(random)
    means = np.vstack(data.X)[np.concatenate(data.y) == 0].mean(axis=0)
    assert np.flatnonzero(np.abs(means) > 0.3).tolist() == list(range(sequences.N_RELEVANT))


def test_f1_by_field_is_scikit_learns(trial):
    trial.predictions = [np.sort(labels) for labels in trial.test.y]
    found = {s.variant: s.of(np.ones((1, 16)))[0, 0] for s in sequences.f1_of.statistics(trial)}
    expected = f1_score(*map(np.concatenate, (trial.test.y, trial.predictions)), average=None)
    assert found == pytest.approx(dict(zip("012", expected, strict=True)))
    unsorted = np.mean([np.any(np.diff(labels) < 0) for labels in trial.test.y])
    assert 0 < sequences.record_error.score(trial) == unsorted
