"""Topic models against enumeration, scikit-learn's special cases, and planted topics."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.optimize import linear_sum_assignment, minimize
from scipy.special import digamma, gammaln, logsumexp, softmax
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from multicond import MedLDAClassifier, MedLDARegressor, TopicModel, load, save
from multicond.models.topics import base, variational
from multicond.models.topics.dirichlet import fit_prior, log_evidence
from multicond.models.topics.fit import Priors, infer_shares
from multicond.models.topics.gibbs import Chain, Hinges, collapsed_log_joint
from multicond.models.topics.plain_sweep import plain_sweep
from multicond.models.topics.seeds import Seeds
from multicond.models.topics.sweep import State, sweep

TINY = sparse.csr_array(np.array([[2.0, 1, 0], [0, 1, 1]]))
WORDS, DOCUMENTS = np.array([0, 0, 1, 1, 2]), np.array([0, 0, 0, 1, 1])
PRIORS = Priors(2, 0.7, 0.4)
STATES = list(product(range(2), repeat=5))
every_inference = pytest.mark.parametrize("inference", ["gibbs", "variational"])


def log_lda(topics):
    """log p(words, topics), one token at a time."""
    by_document, by_word, total = np.zeros((2, 2)), np.zeros((3, 2)), 0.0
    for document, word, k in zip(DOCUMENTS, WORDS, topics, strict=True):
        total += np.log((by_document[document, k] + 0.7) / (by_document[document].sum() + 1.4))
        total += np.log((by_word[word, k] + 0.4) / (by_word[:, k].sum() + 1.2))
        by_document[document, k] += 1
        by_word[word, k] += 1
    return total


def shares_of(topics):
    return np.array([np.eye(2)[list(part)].mean(axis=0) for part in (topics[:3], topics[3:])])


def distance_from(visits, log_weights):
    """Total variation. Exchanging the two topics changes nothing, so mirror states are pooled."""
    counts = np.array([visits[state] for state in STATES])
    frequencies = (counts + counts[::-1]) / (2 * counts.sum())
    return np.abs(frequencies - softmax(log_weights)).sum() / 2


@pytest.mark.parametrize(
    "hinges",
    [
        Hinges.none(2),
        Hinges(np.array([[[1.0, -1], [-1, 1]]]), np.ones((1, 2, 2)), 1.0, 2.0),
        MedLDARegressor(C=1.5, epsilon=0.2)._hinges(np.array([1.5, -1.0])),
    ],
    ids=["lda", "classes", "numbers"],
)
def test_the_sampler_draws_from_the_enumerated_posterior(hinges, random):
    grid = np.array(list(product(np.linspace(-7, 7, 141), repeat=2)))
    log_prior = stats.norm(0, np.sqrt(hinges.weight_variance)).logpdf(grid).sum(axis=1)
    log_weights = np.array([log_lda(state) for state in STATES])
    for i, state in enumerate(STATES):
        scores = (grid @ shares_of(state).T)[:, None, :, None]
        loss = np.maximum(hinges.offsets - hinges.signs * scores, 0).sum(axis=(1, 2))
        log_weights[i] += logsumexp(log_prior[:, None] - 2 * hinges.c * loss, axis=0).sum()

    chain, visits = Chain(TINY, PRIORS, hinges, random), Counter()
    for _ in range(25_000):
        chain.advance()
        visits[tuple(chain.state.topics)] += 1
    assert distance_from(visits, log_weights) < 0.015
    assert not hinges.c or distance_from(visits, [log_lda(state) for state in STATES]) > 0.15
    assert chain.log_joint == pytest.approx(log_lda(chain.state.topics), abs=1e-2)
    from_counts = collapsed_log_joint(chain.state, chain.alpha, PRIORS.beta)
    assert from_counts == pytest.approx(log_lda(chain.state.topics))


def test_the_plain_sweep_draws_from_the_conditional_across_lanes_and_vectors(random):
    priors, counts = Priors(19, 0.3, 0.2), sparse.csr_array(random.poisson(6.0, (3, 4)) + 1.0)
    start, visits = Chain(counts, priors, Hinges.none(3), random).state, np.zeros(19)
    alpha = random.uniform(0.1, 3, 19).astype("f4")
    for key in random.integers(2**63, size=20_000, dtype=np.uint64):
        state = State(*(array.copy() for array in start))
        plain_sweep(state, alpha, priors.beta, Seeds.none(4, 19), key)
        visits[state.topics[0]] += 1
    own = np.eye(19)[start.topics[0]]
    odds = (start.by_document[0, :19] - own + alpha) * (start.by_word[0, :19] - own + 0.2)
    odds /= start.totals - own + 4 * 0.2
    assert stats.chisquare(visits, 20_000 * odds / odds.sum()).pvalue > 0.001


def test_documents_join_a_chain_that_keeps_its_state(random):
    counts, is_new = sparse.csr_array(random.poisson(2.0, (6, 5)) + 1.0), np.arange(6) % 3 == 1
    hinges = MedLDARegressor()._hinges(random.normal(size=6))
    early = Chain(counts[~is_new], PRIORS, hinges.of(~is_new), random)
    early.advance()
    late = early.joined(counts, hinges, is_new)
    assert_array_equal(late.state.by_document[~is_new], early.state.by_document)
    assert_allclose(late.scores[~is_new], early.scores)
    assert_array_equal(late.state.by_word.sum(axis=1), counts.sum(axis=0))


def test_a_sweep_survives_exponents_that_would_overflow(random):
    chain = Chain(TINY, PRIORS, Hinges.none(2), random)
    weights, pull = np.zeros((1, 8), "f4"), np.array([[1.0], [-1.0]])
    weights[0, :2] = 3000, 9000
    sweep(chain.state, PRIORS, weights, np.zeros((2, 1)), pull, np.uint64(1))
    assert chain.state.topics.tolist() == [1, 1, 1, 0, 0]


@pytest.fixture
def planted(random):
    """Four topics on separate words. The class is whether the first outweighs the second."""
    topics = np.kron(np.eye(4), np.full(10, 0.1))
    shares = random.dirichlet(np.full(4, 0.3), 300)
    return random.multinomial(60, shares @ topics), shares, topics


@every_inference
def test_planted_topics_are_recovered(inference, planted):
    X, shares, topics = planted
    model = TopicModel(4, inference=inference, doc_topic_prior=0.3, random_state=0).fit(X)
    _, order = linear_sum_assignment(-topics @ model.components_.T)
    assert_allclose(model.components_[order], topics, atol=0.03)
    assert np.abs(model.transform(X)[:, order] - shares).mean() < 0.04
    assert sorted(model.top_words()[order[1]]) == list(range(10, 20))


def test_the_fitted_prior_maximises_scipys_dirichlet_multinomial(random):
    lengths = random.integers(1, 30, 60)
    counts = random.multinomial(lengths, random.dirichlet([0.2, 0.5, 1], 60))

    def loss(log_prior):
        return -stats.dirichlet_multinomial.logpmf(counts, np.exp(log_prior), lengths).sum()

    best = minimize(loss, np.zeros(3))
    assert_allclose(fit_prior(counts, np.ones(3)), np.exp(best.x), rtol=1e-3)
    orderings = gammaln(lengths + 1).sum() - gammaln(counts + 1).sum()
    assert log_evidence(counts, np.exp(best.x)) + orderings == pytest.approx(-best.fun)


def test_an_uneven_prior_is_learnt_and_predicts_better(planted, random, tmp_path):
    topics, prior = planted[2], np.array([0.05, 0.1, 0.4, 1.5])
    X = random.multinomial(20, random.dirichlet(prior, 3000) @ topics)
    model = TopicModel(4, doc_topic_prior="learn", random_state=0).fit(X[:2000])
    _, order = linear_sum_assignment(-topics @ model.components_.T)
    assert_allclose(model.doc_topic_prior_[order], prior, rtol=0.2)
    save(model, tmp_path / "model.npz")
    learnt_score = load(tmp_path / "model.npz").score(X[2000:])
    model.doc_topic_prior_ = model.doc_topic_prior_.mean()
    assert learnt_score > model.score(X[2000:]) + 0.02
    with pytest.raises(ValueError, match="needs inference"):
        model.set_params(inference="variational").fit(X)


def test_medldas_sweep_with_no_weights_samples_ldas_posterior(random):
    """With C = 0 a fit takes plain LDA's sweep, so the supervised one is called directly."""
    state, visits = Chain(TINY, PRIORS, Hinges.none(2), random).state, Counter()
    weights, a, b = np.zeros((1, 8), "f4"), np.ones((2, 1)), np.ones((2, 1))
    for key in random.integers(2**63, size=30_000, dtype=np.uint64):
        sweep(state, PRIORS, weights, a, b, key)
        visits[tuple(state.topics)] += 1
    assert distance_from(visits, [log_lda(each) for each in STATES]) < 0.015


@every_inference
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_no_supervision_gives_lda(inference, planted):
    X, settings = planted[0], {"inference": inference, "max_iter": 10, "random_state": 0}
    settings |= {"n_components": 4, "doc_topic_prior": 0.3, "topic_word_prior": 0.1}
    plain = TopicModel(**settings).fit(X)
    supervised = MedLDAClassifier(C=0, calibration_fraction=0, **settings)
    assert_allclose(supervised.fit(X, np.arange(300) % 3).components_, plain.components_)
    supervised.set_params(C=10).fit(X, np.arange(300) % 3)
    assert np.abs(supervised.components_ - plain.components_).max() > 0.005


@pytest.mark.parametrize("alpha", [0.3, np.array([0.2, 0.5, 2.0])])
def test_a_new_document_gets_the_fixed_point_of_the_expected_gibbs_update(alpha, random):
    by_word, counts = random.dirichlet(np.ones(5), 3).T.copy(), np.array([1.0, 0, 2, 1, 1])
    by_token = by_word[np.repeat(np.arange(5), counts.astype(int))]
    posteriors = np.full(by_token.shape, 1 / 3)
    for _ in range(500):
        posteriors = by_token * (posteriors.sum(axis=0) - posteriors + alpha)
        posteriors /= posteriors.sum(axis=1, keepdims=True)
    found = infer_shares(*variational.Corpus.of(sparse.csr_array([counts])), by_word, alpha)
    assert_allclose(found[0], posteriors.mean(axis=0), atol=1e-3)


def test_the_variational_documents_match_scikit_learns_e_step(planted, random):
    X = sparse.csr_array(planted[0][:30], dtype=float)
    state = TopicModel()._mean_field(X, Priors(4, 0.5, 0.01), np.zeros(30, int), random)
    state.word_probabilities = topics = random.dirichlet(np.full(40, 0.2), 4).T.copy() + 1e-9
    for _ in range(300):
        state.word_probabilities = topics
        objective = state._update_topics()
    peer = LatentDirichletAllocation(
        4, doc_topic_prior=0.5, max_doc_update_iter=5000, mean_change_tol=1e-10
    )
    peer.fit(X).exp_dirichlet_component_ = topics.T.copy()
    gamma = 0.5 + state.by_document
    assert_allclose(gamma / gamma.sum(axis=1, keepdims=True), peer.transform(X), atol=1e-4)

    # The objective, from the definition of the ELBO.
    log_theta = digamma(gamma) - digamma(gamma.sum(axis=1, keepdims=True))
    phi = softmax(np.log(topics) + log_theta[:, None], axis=2)
    log_beta = np.log(state.word_probabilities)
    bound = np.sum(X.toarray()[:, :, None] * phi * (log_beta + log_theta[:, None] - np.log(phi)))
    bound += np.sum((0.5 - gamma) * log_theta + gammaln(gamma) - gammaln(0.5))
    bound += np.sum(gammaln(2.0) - gammaln(gamma.sum(axis=1)))
    assert objective == pytest.approx(-bound - 0.01 * log_beta.sum(), rel=1e-7)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        TopicModel(),
        MedLDAClassifier(margin=16, tol=1e-9),
        MedLDARegressor(variant="partial", C=1, tol=1e-9),
        MedLDARegressor(variant="full", C=1, tol=1e-9),
        MedLDARegressor(variant="full", C=0),
    ],
    ids=["lda", "classes", "partial", "full", "slda"],
)
def test_the_variational_objective_falls(model, planted, random, monkeypatch):
    monkeypatch.setattr(variational, "SOLVER_PASSES", 20_000)
    X, y = planted[0][:30], random.integers(3, size=30)  # Labels at odds with words are hardest.
    model.set_params(n_components=4, inference="variational", max_iter=15, random_state=0)
    steps = np.diff(model.fit(X, y).history_)
    assert steps.max() < 1e-7
    assert steps.sum() < -0.1


def test_the_full_model_knows_the_second_moment_of_the_shares(random):
    regressor = MedLDARegressor(inference="variational")
    state = regressor._mean_field(TINY, PRIORS, np.array([1.0, -1.0]), random)
    state.run(2, lambda: None)
    by_token = state.posteriors[[0, 0, 1, 2, 3]]
    expected = sum(
        by_token[np.arange(5), topics].prod() * shares_of(topics).T @ shares_of(topics)
        for topics in STATES
    )
    assert_allclose(state.products, expected)


def test_the_full_model_settles_where_each_token_is_its_expected_conditional(random):
    y = np.array([1.0, -1.0])
    state = MedLDARegressor(inference="variational", C=0)._mean_field(TINY, PRIORS, y, random)
    state.run(3, lambda: None)
    topics, (_, _, mean, moment, noise) = state.word_probabilities, state.response
    for _ in range(100):
        state.word_probabilities = topics
        state._update_topics()
    by_token = state.posteriors[[0, 0, 1, 2, 3]]
    logits = np.log(topics[WORDS]) + digamma(0.7 + state.by_document[DOCUMENTS])
    for z in STATES:
        shares, chances = shares_of(z), by_token[np.arange(5), z]
        fit = (2 * y * (shares @ mean) - np.sum(shares @ moment * shares, axis=1)) / (2 * noise)
        logits[np.arange(5), z] += chances.prod() / chances * fit[DOCUMENTS]
    assert_allclose(by_token, softmax(logits, axis=1), atol=1e-5)


@every_inference
def test_supervision_finds_the_words_that_lda_passes_over(inference, planted, random):
    """Two topics cannot hold four groups of words, and the class is in eight rare others."""
    y = np.arange(300) % 2
    X = np.hstack([planted[0], random.poisson(4 * np.repeat(np.eye(2), 4, axis=1)[y])])
    settings = {"inference": inference, "random_state": 0}
    assert MedLDAClassifier(2, **settings).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9
    shares = TopicModel(2, **settings).fit(X[:200]).transform(X[200:])
    assert np.abs(np.corrcoef(shares.T, y[200:])[-1, :-1]).max() < 0.5


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"inference": "variational"},
        {"inference": "variational", "variant": "partial"},
        {"inference": "variational", "C": 0},
    ],
)
def test_regression_works_in_the_users_unit(settings, planted):
    X, y = planted[0], 5000 + 300 * planted[1][:, 0]
    model = MedLDARegressor(6, doc_topic_prior=0.3, random_state=0, **settings).fit(
        X[:200], y[:200]
    )
    assert model.score(X[200:], y[200:]) > 0.85


@every_inference
def test_refitted_weights_predict_noisy_targets_even_at_a_large_c(inference, planted, random):
    X, truth = planted[0], planted[1][:, 0] / planted[1][:, 0].std()
    y = truth + random.normal(0, 0.7, len(truth))
    model = MedLDARegressor(6, inference=inference, C=200, doc_topic_prior=0.3, random_state=0)
    published = model.set_params(refit=False).fit(X[:200], y[:200]).score(X[200:], truth[200:])
    refitted = model.set_params(refit=True).fit(X[:200], y[:200]).score(X[200:], truth[200:])
    assert published < 0.5 < 0.9 < refitted
    # The normal equations of ridge regression.
    residuals = y[:200] - model.predict(X[:200])
    assert_allclose(model.transform(X[:200]).T @ residuals, 0.3 * model.coef_, atol=1e-8)


def test_copies_of_a_chain_are_refitted_as_one(planted, monkeypatch):
    X, y = planted[0], planted[1][:, 0]
    monkeypatch.setattr(
        base, "generators", lambda _, n: [np.random.default_rng(0) for _ in range(n)]
    )
    one, three = (MedLDARegressor(6, n_chains=n, max_iter=5).fit(X, y) for n in (1, 3))
    assert_allclose(three.predict(X), one.predict(X))


def test_chains_are_averaged_and_a_document_does_not_depend_on_its_batch(planted):
    X, y = planted[0], planted[1].argmax(axis=1)
    one, three = (
        MedLDAClassifier(8, n_chains=n, n_jobs=2, random_state=0).fit(X, y) for n in (1, 3)
    )
    assert three.components_.shape == (24, 40)
    assert_array_equal(three.components_[:8], one.components_)
    assert not np.allclose(three.components_[8:16], one.components_)
    assert_allclose(3 * three.transform(X)[:, :8], one.transform(X))
    assert_array_equal(three.predict(X), (three.transform(X) @ three.coef_.T).argmax(axis=1))
    assert_array_equal(three.transform(X[7:8]), three.transform(X)[7:8])
    assert (
        three.top_words(n_words=3)[three.top_topics(1)[:, 0]] // 10 == np.arange(4)[:, None]
    ).all()


@every_inference
def test_documents_with_no_known_word_get_a_row_each(inference):
    texts, y = ["goal team match", "soup bread salt", ""] * 10, ["sport", "food", "food"] * 10
    model = make_pipeline(
        CountVectorizer(stop_words="english"),
        MedLDAClassifier(2, inference=inference, random_state=0),
    ).fit(texts, y)
    asked = ["team goal", "", "the of and", "zyzzyva", "salt soup bread"]
    assert_allclose(model.transform(asked)[1:4], 0.5)
    assert model.predict(asked)[[0, 4]].tolist() == ["sport", "food"]


def test_column_names_are_the_vocabulary(planted):
    model = TopicModel(4, max_iter=2).fit(pd.DataFrame(planted[0]).add_prefix("w"))
    assert model.top_words(n_words=1)[0, 0] == f"w{model.components_[0].argmax()}"
    with pytest.raises(ValueError, match="each of the 40 columns"):
        model.top_words(["too", "few"])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, -1], [1, 0]], [0, 1], "Negative"),
        ([[0, 0], [0, 0]], [0, 1], "no words"),
        ([[1e9, 0], [1, 0]], [0, 1], "too many tokens"),
        ([[1, 0], [0, 1], [1, 1]], ["a", "b", None], "needs a label for each"),
        (sparse.csr_array(([1.0], [7], [0, 1, 1]), (2, 3)), [0, 1], "indices"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        MedLDAClassifier().fit(X, y)


def test_tf_idf_and_a_stalled_fit_are_pointed_out(planted):
    with pytest.warns(UserWarning, match="not tf-idf"):
        TopicModel(max_iter=1).fit(planted[0] / 7)
    with pytest.warns(ConvergenceWarning, match="stalled"):
        MedLDAClassifier(1, random_state=0).fit(planted[0], np.arange(300) % 2)
