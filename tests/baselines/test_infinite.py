"""dpMNL, and the controls for the infinite SVMs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from multicond import InfiniteLatentSVM, InfiniteSVM
from multicond.baselines.dp_mnl import DirichletProcessMNL
from multicond.baselines.infinite import MixtureThenSVMs, TransductiveLatentSVM
from multicond.models.nonparametric.sticks import Sticks
from multicond.study.datasets.generated import locally_linear, planted_features


@pytest.fixture
def overlapping(random):
    """Two clusters that touch, so that labels can move rows from one to the other."""
    X = np.vstack([random.normal(size=(60, 2)), random.normal(3, 1, (60, 2))])
    return X, random.integers(3, size=120)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_dpmnl_with_one_cluster_is_logistic_regression(random, n_classes):
    X = random.normal(size=(90, 4)) * [1, 10, 100, 1000]
    y = (scale(X)[:, :n_classes] + random.normal(size=(90, n_classes))).argmax(axis=1)
    ours, features = DirichletProcessMNL(1, C=0.3).fit(X, y), np.c_[scale(X), np.ones(90)]
    peer = LogisticRegression(fit_intercept=False, tol=1e-10).fit(features, y, np.full(len(y), 0.3))
    assert_allclose(ours.predict_proba(X), peer.predict_proba(features), atol=1e-3)

    density = Sticks.given(scale(X), np.ones((90, 1)), 1.0).log_evidences()[1]
    labels = peer.predict_log_proba(features)[np.arange(90), y].sum()
    assert 90 * ours.history_[-1] == pytest.approx(density + labels - np.sum(peer.coef_**2) / 0.6)


@pytest.mark.parametrize("cluster_weight", [1.0, 0.7])
def test_the_bound_of_dpmnl_never_falls(overlapping, cluster_weight):
    model = DirichletProcessMNL(4, C=3, cluster_weight=cluster_weight, tol=0, max_iter=15)
    history = model.set_params(random_state=0).fit(*overlapping).history_
    assert len(history) == 15
    assert np.diff(history).min() > 0
    assert history[-1] > history[0] + 1e-3


def test_dpmnl_fits_a_boundary_in_each_cluster_even_one_that_lacks_a_class(random):
    data = locally_linear(random, n_features=3, spread=10, n_clusters=3, n_train=300)
    y = np.where(data.X[:, 0] > np.quantile(data.X[:, 0], 0.9), 2, data.y)
    model = DirichletProcessMNL(6, C=100, random_state=0).fit(data.X[:300], y[:300])
    assert (model.n_components_, model.converged_) == (3, True)
    assert model.score(data.X[300:], y[300:]) > 0.9


def test_only_the_infinite_svms_clusters_depend_on_the_labels(overlapping, random):
    X, y = overlapping

    def moved_by_other_labels(kind):
        model = kind(4, C=3, cluster_weight=0.7, random_state=0)
        return np.abs(model.fit(X, y).means_ - model.fit(X, random.permutation(y)).means_).max()

    assert moved_by_other_labels(MixtureThenSVMs) == 0
    assert moved_by_other_labels(InfiniteSVM) > 1e-3


@pytest.mark.parametrize("supervised", [True, False])
def test_the_transductive_model_learns_features_that_only_new_rows_have(random, supervised):
    data = planted_features(random, n_latent=2, n_train=100)
    X, y = data.X[:200], np.array(["no", "yes"])[data.y[:200]]
    is_marked = np.arange(100) % 3 == 0
    X[100:][is_marked] += random.choice([-1, 1], 36)

    def agreement_with_the_mark(model):
        psi = model.fit(X[:100], y[:100]).transform(X[100:])
        return np.mean((psi > 0.5) == is_marked[:, None], axis=0).max()

    settings = {"max_components": 5, "C": 1, "supervised": supervised, "random_state": 0}
    model = TransductiveLatentSVM(**settings)
    assert agreement_with_the_mark(model) > 0.95
    assert agreement_with_the_mark(InfiniteLatentSVM(**settings)) < 0.9
    assert_array_equal(model.predict(X[100:]), y[100:])
    assert not hasattr(model, "components_")
