"""The baselines for data with several views, against enumeration and special cases."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import gammaln, logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from multicond import (
    Harmonium,
    HarmoniumClassifier,
    InfiniteLatentSVM,
    MaxMarginHarmonium,
    SceneClassifier,
    TopicModel,
)
from multicond.baselines.gaussian_multinomial import (
    GaussianMultinomialLDA,
    GaussianMultinomialMixture,
)
from multicond.baselines.tuned_scenes import TemperedSceneClassifier
from multicond.baselines.views import BalancedViews

WORDS = range(6)


@pytest.fixture
def items(random):
    """Three kinds of item: counts of six words, then two regions of two columns."""
    y, topics = np.arange(90) % 3, np.kron(np.eye(3), [0.7, 0.3])
    shares = np.array([random.dirichlet(0.2 + 3 * np.eye(3)[label]) for label in y])
    regions = random.normal(np.tile(2 * np.eye(3)[y, :2], 2))
    return np.hstack([random.multinomial(30, shares @ topics), regions]), y


def test_balanced_views_share_the_variance_equally_as_in_the_latent_svm(items):
    X, views = items[0], {"words": WORDS, "first": [6]}
    variances = BalancedViews(views).fit_transform(X).var(axis=0)
    assert_allclose([part.sum() for part in np.split(variances, [6, 7])], 10 / 3)
    latent_svm = InfiniteLatentSVM(views=views)
    assert_allclose(BalancedViews(views).fit_transform(X), latent_svm._learn_scale(X))
    overlapping = BalancedViews({"a": range(8), "b": range(6, 9)}).fit_transform(X).var(axis=0)
    assert_allclose([part.sum() for part in np.split(overlapping, [6, 8, 9])], 10 / 4)


@pytest.mark.parametrize("public", [Harmonium, HarmoniumClassifier, MaxMarginHarmonium])
def test_a_harmonium_balances_its_gaussian_views(items, public):
    (X, y), views = items, {"words": slice(0, 6), "first": [6], "rest": [7, 8, 9]}
    model = public(3, views=views, units="gaussian", max_iter=1).fit(X, y)
    assert_allclose(model._visible(X).reals, BalancedViews(views).fit_transform(X))
    model.set_params(units={"first": "gaussian", "rest": "gaussian"}, binarize=10).fit(X, y)
    assert_allclose(model._visible(X).reals.var(axis=0), [2, 2 / 3, 2 / 3, 2 / 3])
    assert_allclose(
        model.set_params(balance_views=False).fit(X, y)._visible(X).reals.var(axis=0), 1
    )


def test_balancing_keeps_the_spread_of_samples_from_very_unequal_views(random):
    X = np.c_[random.normal(size=(400, 3)) @ random.normal(size=(3, 400)), np.zeros(400)]
    X += random.normal(0, 3, X.shape)
    model = Harmonium(8, views={"wide": slice(0, 400), "one": [400]}, units="gaussian")
    ratios = model.set_params(random_state=0).fit(X).sample(400, n_steps=200).std(0) / X.std(0)
    assert [ratios[:400].mean(), ratios[400]] == pytest.approx([1, 1], abs=0.3)


def test_without_words_the_mixture_is_a_gaussian_mixture(items):
    X, options = scale(items[0][:, 6:]), {"reg_covar": 0.01, "random_state": 0}
    ours = GaussianMultinomialMixture(3, max_iter=500, tol=1e-15, **options).fit(X)
    peer = GaussianMixture(3, covariance_type="diag", max_iter=500, tol=1e-14, **options).fit(X)
    assert_allclose(ours.transform(X), peer.predict_proba(X), atol=1e-5)
    assert_allclose(ours.score_samples(X), peer.score_samples(X), atol=1e-5)


def test_without_regions_gm_lda_is_lda(items):
    X = items[0][:, WORDS]
    options = {"doc_topic_prior": 0.5, "topic_word_prior": 0.1, "max_iter": 300, "random_state": 0}
    ours = GaussianMultinomialLDA(3, words=WORDS, tol=0, **options).fit(X)
    peer = TopicModel(3, inference="variational", **options).fit(X)
    in_order = [
        each.components_[each.components_.argmax(axis=1).argsort()] for each in (ours, peer)
    ]
    assert_allclose(*in_order, atol=1e-4)
    assert -ours.history_[-1] / 30 == pytest.approx(peer.history_[-1], abs=1e-5)


def emissions(model, item):
    """Return log p(part | component) for each word and then each region of one item."""
    words = np.log(model.components_[:, np.repeat(WORDS, item[WORDS].astype(int))]).T
    regions = (item[6:].reshape(2, 1, 2) - model.mean_) / model.scale_
    densities = stats.norm.logpdf(regions, model.means_, np.sqrt(model.variances_)).sum(axis=2)
    return np.vstack([words, densities])


def test_the_mixture_gives_all_of_an_item_to_one_component(items):
    item = np.array([1, 0, 2, 0, 0, 0, 0.5, 1, 1, 0])
    model = GaussianMultinomialMixture(3, words=WORDS, n_regions=2, random_state=0).fit(items[0])
    joint = np.log(model.weights_) + emissions(model, item).sum(axis=0)
    assert model.score_samples([item])[0] == pytest.approx(logsumexp(joint))
    assert_allclose(model.transform([item])[0], np.exp(joint - logsumexp(joint)))


@pytest.mark.parametrize(("alpha", "slack"), [(1, 0.5), (1000, 0.002)])
def test_gm_lda_bounds_the_sum_over_every_assignment(items, alpha, slack):
    """Mean field becomes exact as α grows, because θ is then known."""
    item = np.array([1, 0, 2, 0, 0, 0, 0.5, 1, 1, 0])
    model = GaussianMultinomialLDA(3, words=WORDS, n_regions=2, random_state=0).fit(items[0])
    parts, assignments = emissions(model, item), np.array(list(product(range(3), repeat=5)))
    tallies = np.eye(3)[assignments].sum(axis=1)
    joint = parts[range(5), assignments].sum(axis=1) + gammaln(3 * alpha) - gammaln(3 * alpha + 5)
    joint += np.sum(gammaln(alpha + tallies) - gammaln(alpha), axis=1)

    model.set_params(doc_topic_prior=alpha)
    assert 0 < logsumexp(joint) - model.score_samples([item])[0] < slack
    exact_shares = np.exp(joint - logsumexp(joint)) @ tallies / 5
    assert_allclose(model.transform([item])[0], exact_shares, atol=slack / 10)


@pytest.mark.parametrize("kind", [GaussianMultinomialMixture, GaussianMultinomialLDA])
def test_em_climbs_and_a_weight_scales_the_counts(items, kind):
    X, options = items[0], {"words": WORDS, "n_regions": 2, "reg_covar": 1e-9, "random_state": 0}
    model = kind(3, word_weight=0.25, **options).fit(X)
    assert model.converged_
    assert np.diff(model.history_).min() > -1e-9
    assert model.history_[-1] > model.history_[0] + 1e-3
    quartered = X * np.repeat([0.25, 1], [6, 4])
    assert_allclose(model.transform(X), kind(3, **options).fit_transform(quartered), atol=1e-8)


def test_columns_that_are_not_counts_or_whole_regions_are_refused(items):
    with pytest.raises(ValueError, match="Negative values"):
        GaussianMultinomialLDA(2, words=[9]).fit(items[0])
    with pytest.raises(ValueError, match="4 columns do not make 3 regions"):
        GaussianMultinomialMixture(2, words=WORDS, n_regions=3).fit(items[0])


def test_the_tempered_scene_model_runs_from_the_plain_one_to_logistic_regression(items):
    X, y = items
    options = {"views": {"global": range(6, 10)}, "max_iter": 3, "random_state": 0}
    plain = SceneClassifier(3, objective="joint", **options).fit(X, y)
    same = TemperedSceneClassifier(3, **options).fit(X, y)
    assert_allclose(same.decision_function(X), plain.decision_function(X))

    features = np.column_stack([scale(X[:, 6:]), np.ones(len(X))])
    peer = LogisticRegression(fit_intercept=False, tol=1e-10)
    peer.fit(features, y, sample_weight=np.full(len(y), 0.05))
    deaf = TemperedSceneClassifier(3, C=0.05, word_weight=1e-12, **options).fit(X, y)
    assert_allclose(deaf.decision_function(X), peer.decision_function(features), atol=1e-3)
