"""The separation of classes in a latent space, and the picture of its units."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from multicond.study.datasets.dataset import Dataset
from multicond.study.metrics.embeddings import class_divergence
from multicond.study.protocol.trial import Trial
from multicond.study.report.charts.hidden_units import digit_topics


@pytest.fixture
def latent(random):
    y = np.arange(60) % 3
    return Dataset(random.beta(0.5 + np.eye(8)[y], 2), y)


def statistic_of(data):
    model = SimpleNamespace(components_=None, transform=lambda X: X)
    return class_divergence.statistics(Trial(model, data, data, seed=0))[0].of


def test_class_divergence_has_the_slope_of_its_definition(latent, random):
    def definition(weights):
        totals = [(weights * (latent.y == label)) @ latent.X for label in range(3)]
        return sum(stats.entropy(p, q) for p in totals for q in totals) / 6

    ones, step = np.ones(60), 1e-5 * random.normal(size=60)
    at, above, below = statistic_of(latent)(np.array([ones, ones + step, ones - step]))[:, 0]
    assert at == pytest.approx(definition(ones))
    assert above - below == pytest.approx(definition(ones + step) - definition(ones - step), 1e-4)


def test_resamples_of_class_divergence_are_centred_on_the_estimate(latent, random):
    statistic = statistic_of(latent)
    draws = statistic(random.multinomial(60, np.full(60, 1 / 60), size=4000))
    assert abs(draws.mean() - statistic(np.ones((1, 60)))[0, 0]) < draws.std() / 10


def test_each_class_is_shown_with_its_own_unit_that_favours_it(random):
    data = Dataset(random.random((12, 250)), np.arange(12) % 3)
    model = SimpleNamespace(
        classes_=np.arange(3),
        coef_=np.eye(5)[[4, 0, 2]] + [0, 0, 0, 0, 1.5],
        components_=random.normal(size=(5, 250)),
        transform=lambda X: X[:, -5:],
    )
    trials = {"mmh": Trial(model, data, data, seed=0)}
    results = SimpleNamespace(trials=lambda spec, needs: trials, colours={"mmh": "red"})
    axes = digit_topics(results, None).axes
    assert [ax.get_title().split()[1::2] for ax in axes[:3]] == [["0", "4"], ["1", "0"], ["2", "2"]]
    assert_array_equal(axes[0].images[0].get_array().ravel(), model.components_[4, :240])
    keenest = data.X[data.X[:, -1].argmax(), :240]
    assert_array_equal(axes[3].images[0].get_array()[2:18, 2:17].ravel(), keenest)
    assert axes[6].patches[1].get_width() == pytest.approx(data.X[1::3, -1].mean())
