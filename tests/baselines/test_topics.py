"""sLDA for classes and DiscLDA, against enumeration, plain LDA and tomotopy's samplers."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import digamma, logsumexp, softmax

from multicond import TopicModel
from multicond.baselines import disclda
from multicond.baselines.disclda import DiscLDA, Documents, own_and_shared
from multicond.baselines.slda import SupervisedLDA
from multicond.models.topics.fit import Priors

PLANTED = 0.9 * np.kron(np.eye(3), np.full(3, 1 / 3)) + 0.1 / 9
PRIORS = {"doc_topic_prior": 0.5, "topic_word_prior": 0.01, "random_state": 0}


def logistic_corpus():
    """The log odds of the second class are 4 (z̄₀ − z̄₁).

    Tokens are drawn one by one, since the stream of ``multinomial`` differs between NumPy versions.
    """
    random = np.random.RandomState(0)
    topics = [random.choice(3, 50, p=random.dirichlet([0.5] * 3)) for _ in range(400)]
    words = np.argmax(random.rand(400, 50, 1) < PLANTED.cumsum(axis=1)[np.array(topics)], axis=2)
    tallies, X = np.eye(3)[np.array(topics)].sum(axis=1), np.eye(9, dtype=int)[words].sum(axis=1)
    return X, (random.logistic(size=400) < tallies @ [4, -4, 0] / 50).astype(int)


def block_corpus():
    """Class c mixes topic c with topic 2."""
    random, y = np.random.RandomState(0), np.arange(400) % 2
    own = random.beta(0.5, 0.5, (400, 1))
    mixtures = own * PLANTED[y] + (1 - own) * PLANTED[2]
    return np.array([random.multinomial(50, mixture) for mixture in mixtures]), y


@pytest.fixture
def tiny_state(random):
    """sLDA on one document of four tokens, in class 1 of three, with two topics and a random η."""
    model = SupervisedLDA(C=2, label_weight=3)
    model.classes_ = np.arange(3)
    counts = sparse.csr_array([[2.0, 1, 1]])
    state = model._mean_field(counts, Priors(2, 0.7, 0.4), np.array([1], np.int32), random)
    state.word_probabilities = random.dirichlet(np.ones(3), 2).T.copy()
    state.weights = random.normal(0, 2, (2, 3))
    return state


def enumerated_bounds(by_token, weights):
    """Return E log p(y = 1 | z), and η₁·E z̄ − log E Σ_c exp(η_c·z̄), by summing over every z."""
    states = np.array(list(product(range(2), repeat=4)))
    chances = by_token[np.arange(4), states].prod(axis=1)
    scores = np.eye(2)[states].mean(axis=1) @ weights
    exact = chances @ (scores[:, 1] - logsumexp(scores, axis=1))
    return exact, chances @ scores[:, 1] - np.log(chances @ np.exp(scores).sum(axis=1))


def test_sldas_bound_and_its_gradient_match_enumeration(tiny_state, random):
    tiny_state.posteriors = random.dirichlet([1, 1], 3)
    exact, bound = enumerated_bounds(tiny_state.posteriors[[0, 0, 1, 2]], tiny_state.weights)
    point = tiny_state.weights.T.flatten()
    value, gradient = tiny_state.supervision(point)
    assert bound < exact
    assert value == pytest.approx(3 * bound - point @ point / 4)
    slopes = approx_fprime(point, lambda eta: tiny_state.supervision(eta)[0], 1e-6)
    assert_allclose(gradient, slopes, atol=1e-4)


def test_sldas_words_settle_where_the_enumerated_objective_is_flat(tiny_state):
    topics = tiny_state.word_probabilities
    for _ in range(100):
        tiny_state.word_probabilities = topics
        tiny_state._update_topics()
    words = [0, 0, 1, 2]
    unsupervised = np.log(topics[words]) + digamma(0.7 + tiny_state.by_document)

    def objective(logits):
        by_token = softmax(logits.reshape(4, 2), axis=1)
        label_bound = enumerated_bounds(by_token, tiny_state.weights)[1]
        return np.sum(by_token * (unsupervised - np.log(by_token))) + 3 * label_bound

    assert_allclose(
        approx_fprime(np.log(tiny_state.posteriors[words]).ravel(), objective), 0, atol=1e-5
    )
    assert np.abs(approx_fprime(unsupervised.ravel(), objective)).max() > 0.01


def test_slda_with_no_weights_is_lda():
    X, y = logistic_corpus()
    plain = TopicModel(3, inference="variational", max_iter=10, **PRIORS).fit(X)
    model = SupervisedLDA(3, label_weight=0, max_iter=10, **PRIORS).fit(X, y)
    assert not model.coef_.any()
    assert_allclose(model.components_, plain.components_)
    assert_allclose(model.history_, plain.history_)


def test_slda_for_two_classes_agrees_with_tomotopy():
    # tomotopy 0.14.0: SLDAModel(k=3, vars="b", alpha=0.5, eta=0.01, nu_sq=[200], seed=1) with
    # optim_interval = 0. The mean of get_regression_coef over sweeps 501 to 1,000.
    peer = [3.95, -4.35, -0.12]
    X, y = logistic_corpus()
    model = SupervisedLDA(3, C=100, max_iter=60, **PRIORS).fit(X, y)
    order = (PLANTED @ model.components_.T).argmax(axis=1)
    # A mean field leans further towards the labels than the posterior does, which inflates η.
    assert_allclose(model.coef_[0, order], peer, atol=0.5)
    assert np.diff(model.history_).max() < 0
    assert model.score(X, y) > 0.75


def test_disclda_with_shared_topics_alone_is_lda():
    X, y = logistic_corpus()
    plain = TopicModel(3, inference="variational", max_iter=10, **PRIORS).fit(X)
    model = DiscLDA(3, shared=1, transformation_steps=0, max_iter=10, **PRIORS).fit(X, y)
    assert_allclose(model.components_, plain.components_)


def test_disclda_with_a_fixed_transformation_agrees_with_tomotopy():
    # tomotopy 0.14.0: PLDAModel(latent_topics=1, topics_per_label=1, alpha=0.5, eta=0.01, seed=1)
    # with optim_interval = 0. The mean of get_topic_word_dist over sweeps 501 to 1,000.
    peer = [
        [0.312, 0.332, 0.317, 0.013, 0.01, 0.011, 0.004, 0.001, 0.0],
        [0.012, 0.014, 0.011, 0.313, 0.309, 0.316, 0.012, 0.001, 0.013],
        [0.009, 0.008, 0.009, 0.012, 0.014, 0.011, 0.305, 0.318, 0.314],
    ]
    X, y = block_corpus()
    model = DiscLDA(3, transformation_steps=0, max_iter=100, **PRIORS).fit(X, y)
    assert_allclose(model.components_, peer, atol=0.015)
    assert np.diff(model.history_).max() < 1e-12
    shares = model.transform(X)
    assert_allclose(shares.sum(axis=1), 1)
    assert np.mean(shares[:, :2].argmax(axis=1) == y) > 0.85


def test_discldas_gradient_matches_finite_differences(random, monkeypatch):
    monkeypatch.setattr(disclda, "INFERENCE_PASSES", 300)  # It holds where the bounds are tight.
    X, y = block_corpus()
    model = DiscLDA(3, transformation_steps=1, max_iter=5, **PRIORS).fit(X, y)
    model.temperature_, logits = 3.0, random.normal(0, 2, (2, 3, 2))
    arguments = Documents(sparse.csr_array(X[:6], dtype=float)), y[:6]

    def value(point):
        return model._conditional(point.reshape(logits.shape), *arguments)[0]

    slopes = approx_fprime(logits.ravel(), value, 1e-6)
    assert_allclose(model._conditional(logits, *arguments)[1], slopes, atol=1e-4)


def test_learning_the_transformation_finds_classes_that_the_blocks_miss():
    """With shared topics alone, the fixed T gives both classes the same model."""
    X, y = block_corpus()
    fixed, learnt = (
        DiscLDA(3, shared=1, transformation_steps=steps, **PRIORS).fit(X[:300], y[:300])
        for steps in (0, 15)
    )
    assert fixed.score(X[300:], y[300:]) == 0.5
    assert learnt.score(X[300:], y[300:]) > 0.8


@pytest.mark.parametrize(
    ("n_classes", "n_topics", "n_own", "n_shared"), [(2, 10, 4, 2), (20, 50, 2, 10), (20, 21, 1, 1)]
)
def test_each_class_has_its_own_topics_and_shares_the_rest(n_classes, n_topics, n_own, n_shared):
    users = own_and_shared(n_classes, n_topics, 0.2).sum(axis=(0, 2))
    assert users.tolist() == [1] * (n_classes * n_own) + [n_classes] * n_shared
