"""The infinite SVM and the infinite latent SVM, against special cases and enumeration."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import digamma, logit, softmax
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import BayesianGaussianMixture
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from multicond import InfiniteLatentSVM, InfiniteSVM, MaxMarginHarmonium
from multicond.models.nonparametric import svm
from multicond.models.nonparametric.buffet import Buffet, without_surplus
from multicond.models.nonparametric.latent_svm import _supervised_step
from multicond.models.nonparametric.sticks import Sticks
from multicond.solvers.margin import alternation
from multicond.study.datasets.dataset import Dataset
from multicond.study.datasets.generated import locally_linear, planted_features, quadrants
from tests.support.references import central_differences


@pytest.fixture
def tight(monkeypatch):
    monkeypatch.setattr(alternation, "PASSES", 20_000)


def test_one_component_is_the_svm(random, tight):
    X = random.normal(size=(90, 4)) * [1, 10, 100, 1000]
    y = (scale(X)[:, :3] + random.normal(size=(90, 3))).argmax(axis=1)
    ours = InfiniteSVM(1, C=0.3, tol=1e-9, max_iter=2, random_state=0).fit(X, y)
    peer = LinearSVC(C=0.3, multi_class="crammer_singer", tol=1e-10, max_iter=10**6).fit(
        scale(X), y
    )
    assert_allclose(ours.decision_function(X), peer.decision_function(scale(X)), atol=1e-3)


def test_the_clusters_are_scikit_learns_dirichlet_process(random):
    """In one column, where its Wishart prior is our gamma. It leaves the last stick free."""
    X = np.append(random.normal(-1, 0.2, 70), random.normal(1.5, 0.5, 30))[:, None]
    priors = {
        "mean_prior": [0],
        "degrees_of_freedom_prior": 1,
        "covariance_prior": [1],
        "reg_covar": 0,
    }
    peer = BayesianGaussianMixture(
        n_components=3, covariance_type="diag", weight_concentration_prior=2, **priors
    )
    shares = peer.set_params(tol=1e-14, max_iter=5000, random_state=0).fit(X).predict_proba(X)
    sticks = Sticks.given(X, shares, 2.0)
    taken, left = peer.weight_concentration_
    last_stick = [0, 0, digamma(taken[-1]) - digamma(taken[-1] + left[-1])]
    assert_allclose(sticks.variances, peer.covariances_, rtol=1e-5)
    assert_allclose(
        softmax(sticks.log_weights() + last_stick + sticks.log_densities(X), axis=1),
        shares,
        atol=1e-5,
    )


def test_the_evidences_are_those_of_drawing_a_row_at_a_time(random):
    X, members = random.normal(size=(6, 2)), np.array([0, 1, 0, 2, 1, 0])
    assignments = rows = 0.0
    for i, t in enumerate(members):
        before = Sticks.given(X[:i], np.eye(3)[members[:i]], 1.5)
        n, later = before.counts, [before.counts[1:].sum(), before.counts[2]]
        sticks = np.append((1 + n[:2]) / (2.5 + n[:2] + later), 1)
        assignments += np.log(sticks[t] * np.prod(1 - sticks[:t]))
        spread = np.sqrt(before.variances[t] * (2 + n[t]) / (1 + n[t]))
        rows += stats.t(1 + n[t], before.means[t], spread).logpdf(X[i]).sum()
    assert_allclose(Sticks.given(X, np.eye(3)[members], 1.5).log_evidences(), [assignments, rows])


@pytest.mark.parametrize(
    "model",
    [
        InfiniteSVM(4, C=3, cluster_weight=0.8),
        InfiniteSVM(4, kernel="rbf", n_landmarks=20),
        InfiniteLatentSVM(4, C=1),
    ],
    ids=["linear", "rbf", "latent"],
)
def test_the_objective_falls(model, random, tight, monkeypatch):
    monkeypatch.setattr(svm, "NEGLIGIBLE_SHARE", 0)  # Dropping small shares makes a step inexact.
    X = np.vstack([random.normal(size=(20, 3)), random.normal(2.5, 1, (20, 3))])
    model.set_params(tol=1e-8, max_iter=10, random_state=0).fit(X, random.integers(3, size=40))
    assert np.diff(model.history_).max() < 1e-6
    assert model.history_[-1] < model.history_[0] - 1e-4


def test_clusters_with_a_boundary_each_are_found(random):
    data = locally_linear(random)
    model = InfiniteSVM(C=10, random_state=0).fit(data.X[:600], data.y[:600])
    assert model.n_components_ == 5
    assert model.score(data.X[600:], data.y[600:]) > 0.9


def test_a_kernel_bends_the_boundary_within_a_cluster(random):
    X, members = random.normal(size=(600, 2)), np.arange(600) % 2
    y = np.hypot(*X.T) > 1.2
    X[:, 0] += 12 * members
    model = InfiniteSVM(kernel="rbf", gamma=10, C=10, random_state=0).fit(X[:400], y[:400])
    assert adjusted_rand_score(members, model.predict_component(X)) == 1
    assert model.score(X[400:], y[400:]) > 0.85


@pytest.fixture
def buffet(random):
    X, psi = random.normal(size=(7, 4)), random.uniform(0.1, 0.9, (7, 3))
    return X, psi, Buffet.given(X, psi, 2.0, 0.8, 1.3)


def test_the_bound_matches_enumeration(buffet):
    X, psi, model = buffet
    chances = [stats.beta(*pair) for pair in model.betas.T]
    logs = np.array([[q.expect(np.log), q.expect(lambda p: np.log1p(-p))] for q in chances])
    expected = np.zeros(len(X))
    for z in np.array(list(product([0, 1], repeat=3))):
        log_q = stats.bernoulli(psi).logpmf(z).sum(axis=1)
        fit = stats.norm(model.offset + z @ model.means, np.sqrt(model.noise)).logpdf(X).sum(axis=1)
        fit -= 4 * z @ model.variances / (2 * model.noise)
        expected += np.exp(log_q) * (log_q - fit - logs[np.arange(3), 1 - z].sum())
    assert_allclose(model.row_costs(X, psi), expected, rtol=1e-6)

    frequencies = sum(-q.entropy() - q.expect(stats.beta(2 / 3, 1).logpdf) for q in chances)
    spreads = np.sqrt(model.variances)[:, None]
    prior = stats.norm(0, np.sqrt(model.spread)).logpdf(model.means) - spreads**2 / (
        2 * model.spread
    )
    weights = -np.sum(stats.norm(0, spreads).entropy() + prior)
    assert model.divergence(2.0) == pytest.approx(frequencies + weights, rel=1e-6)


def test_the_slopes_vanish_after_the_updates(buffet):
    X, psi, model = buffet
    model = model._replace(noise=0.8, spread=1.3)
    for name in "means", "variances", "offset", "betas":

        def cost(value, name=name):
            moved = model._replace(**{name: value})
            return moved.row_costs(X, psi).sum() + moved.divergence(2.0)

        assert_allclose(central_differences(cost, getattr(model, name)), 0, atol=1e-6)
    settled = model.swept(X, psi, 200)
    assert_allclose(
        central_differences(lambda p: model.row_costs(X, p).sum(), settled, 1e-7), 0, atol=1e-5
    )


def test_planted_binary_features_are_recovered(random):
    z, patterns = random.random((500, 4)) < 0.4, np.kron(np.eye(4), np.ones(9))
    X, y = z @ patterns + random.normal(0, 0.4, (500, 36)), z[:, 0].astype(int) + z[:, 1]
    model = InfiniteLatentSVM(10, C=1, random_state=0).fit(X[:300], y[:300])
    agreement = np.abs(
        np.corrcoef(z[300:].T, model.transform(X[300:]).T + 1e-9 * X[300:, 0])[:4, 4:]
    )
    assert agreement.max(axis=1).min() > 0.95
    assert model.score(X[300:], y[300:]) > 0.95


@pytest.mark.parametrize("supervised", [True, False])
def test_features_that_only_split_the_noise_are_removed(random, supervised):
    data = planted_features(random, n_latent=2)
    model = InfiniteLatentSVM(12, supervised=supervised, random_state=0)
    model.fit(data.X[:300], data.y[:300])
    assert model.n_components_ == 2
    assert model.history_[-1] < model.history_[-2]
    assert np.sum(model.transform(data.X[300:]).max(axis=0) > 0.5) == 2


def test_a_feature_that_the_labels_need_is_kept(random):
    psi = (random.random((200, 3)) < 0.5).astype(float)
    X = random.normal(3 * psi[:, :1], 1, (200, 8))
    model = Buffet.given(X, psi, 1.0, 1.0, 1.0)
    alone, _ = without_surplus(X, psi, model, 1.0, lambda psi, goal: 0.0)
    needed, _ = without_surplus(
        X, psi, model, 1.0, lambda psi, goal: 0.0 if psi[:, 1].any() else 1e4
    )
    assert alone.any(axis=0).tolist() == [True, False, False]
    assert needed.any(axis=0)[:2].all()


def test_with_one_feature_the_supervised_step_is_each_rows_minimum(random):
    X, y = random.normal(size=(30, 2)), np.arange(30) % 2
    psi = np.clip(y + random.normal(0, 0.3, 30), 0.1, 0.9)[:, None]
    model, classifier = (
        Buffet.given(X, psi, 1.0, 1.0, 1.0),
        alternation.Classifier(y, 2, 1, 1, random, 1e-8),
    )
    weights = classifier.refit(np.column_stack([psi, np.ones(30)]))
    grid = np.linspace(0, 1, 1001)
    costs = [
        model.row_costs(X, np.full((30, 1), p))
        + classifier.hinges(np.tile([p, 1] @ weights, (30, 1)))
        for p in grid
    ]
    ours = _supervised_step(X, psi, model, classifier, weights)
    assert_allclose(ours[:, 0], grid[np.argmin(costs, axis=0)], atol=2e-3)
    assert np.abs(ours - model.swept(X, psi, 1)).mean() > 0.1


def test_views_get_equal_variance(random):
    X, y = random.normal(size=(50, 10)) * np.arange(1, 11), np.arange(50) % 2
    model = InfiniteLatentSVM(2, views={"narrow": [0, 1]}, max_iter=1).fit(X, y)
    variances = (X / model.scale_).var(axis=0)
    assert variances[:2].sum() == pytest.approx(variances[2:].sum())


def held_out_accuracy(model, data):
    model.set_params(random_state=0).fit(data.X[~data.is_test], data.y[~data.is_test])
    return model.score(data.X[data.is_test], data.y[data.is_test])


def test_the_margin_keeps_clusters_that_only_the_labels_need(random):
    data = quadrants(random)
    model = InfiniteSVM(4, C=10, shared_variance=0, init_params="by_class", max_iter=30, tol=0.01)
    with_margin = held_out_accuracy(model, data)
    assert with_margin > 0.85
    assert with_margin > held_out_accuracy(model.set_params(cluster_weight=1), data) + 0.1


def test_by_default_correlated_columns_cost_the_infinite_svm_little(random):
    X, y = load_digits(return_X_y=True)
    data = Dataset(X, y, is_test=random.random(len(y)) < 0.6)
    linear, default, published = (
        held_out_accuracy(InfiniteSVM(**changes), data)
        for changes in ({"max_components": 1}, {}, {"shared_variance": 0})
    )
    assert default > max(linear - 0.01, published + 0.01)


def test_the_margin_keeps_a_faint_feature_that_the_labels_need(random):
    data = planted_features(random, n_latent=9, first_strength=0.25)
    model = InfiniteLatentSVM(8, C=100, init_params="by_class", temperature=1, tol=0.01)
    assert held_out_accuracy(model, data) > 0.8
    for changes in {"C": 0.1}, {"supervised": False}:
        assert held_out_accuracy(clone(model).set_params(**changes), data) < 0.75


@pytest.mark.parametrize("kind", [InfiniteSVM, InfiniteLatentSVM, MaxMarginHarmonium])
def test_the_last_solve_reaches_the_tolerance_or_warns(kind, random, monkeypatch):
    X = random.normal(size=(300, 3))
    y = X[:, 0] + random.normal(size=300) > 0
    model = kind(3, C=100, max_iter=2, tol=0.01, random_state=0)
    model.set_params(**{"units": "gaussian"} if kind is MaxMarginHarmonium else {})
    solutions, solve = [], alternation.solve

    def recorded(*arguments, **keywords):
        solutions.append(solve(*arguments, **keywords))
        return solutions[-1]

    monkeypatch.setattr(alternation, "solve", recorded)
    monkeypatch.setattr(alternation, "PASSES", 1)
    model.fit(X, y)
    assert solutions[-1].gap <= 0.01 < solutions[-2].gap
    monkeypatch.setattr(alternation, "FINAL_PASSES", 1)
    with pytest.warns(ConvergenceWarning, match="Lower C or raise tol"):
        model.fit(X, y)


def test_a_temperature_divides_the_log_odds_of_a_lone_feature(random):
    X, psi = random.normal(size=(30, 2)), np.tile([[0.0], [1.0]], (15, 1))
    model = Buffet.given(X + psi, psi, 1.0, 1.0, 1.0)
    prior = digamma(model.betas[0]) - digamma(model.betas[1])
    plain, soft = (logit(model.inferred(X, temperature)) - prior for temperature in (1, 4))
    assert_allclose(soft, plain / 4)
