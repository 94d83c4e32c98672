import tracemalloc
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from multicond import Harmonium, HarmoniumClassifier
from multicond.kernels.random import new_streams
from multicond.metrics import mean_average_precision
from multicond.models.harmonium.likelihood import pseudo_likelihood
from multicond.models.harmonium.sampler import draw_visible, pack
from multicond.models.harmonium.training import (
    add_batch_gradient,
    plan_gradient,
)
from multicond.solvers.objective import parse_terms, resolve_objective
from tests.support import references

N_WORDS = 5
VIEWS = {"a": [0, 1], "b": [2, 3]}
TERMS = {
    "joint": {"x,y": 1},
    "conditional": {"y|x": 1},
    "multi": {"y|x": 1, "x|y": 1},
    "hybrid": {"y|x": 1, "x,y": 0.5},
    "views": {"y|a": 1, "a|b": 0.5, "b|y": 1},
}


def entries_of(X):
    return np.array(np.nonzero(X), dtype=np.int32)


def document_numbers(X):
    return (X @ 2 ** np.arange(X.shape[1])[::-1]).astype(int)


@pytest.fixture
def tiny(random):
    """The weights and biases of five words and three classes, with two hidden units."""
    return random.normal(0, 0.6, (N_WORDS + 3, 2)), random.normal(-0.3, 0.5, N_WORDS + 3)


@pytest.fixture
def fitted(tiny):
    weights, biases = tiny
    model = HarmoniumClassifier(2, max_iter=1, random_state=0).fit(
        np.eye(6, N_WORDS), [0, 1, 2] * 2
    )
    model.components_, model.class_components_ = weights[:N_WORDS].T, weights[N_WORDS:].T
    model.intercept_visible_, model.intercept_class_ = biases[:N_WORDS], biases[N_WORDS:]
    return model


def planted(random, n_documents, n_words, density):
    """Two groups, each with its own half of the vocabulary."""
    y, length = np.arange(n_documents) % 2, round(density * n_words)
    words = random.integers(n_words // 2, size=(n_documents, length)) + y[:, None] * (n_words // 2)
    rows = np.repeat(np.arange(n_documents), length)
    return sparse.csr_array((np.ones(words.size), (rows, words.ravel())), (n_documents, n_words)), y


@pytest.mark.parametrize("persistent", [False, True])
@pytest.mark.parametrize(
    ("terms", "n_classes"),
    [*((terms, 3) for terms in TERMS.values()), ({"x": 1}, 0), ({"a|b": 1}, 0)],
    ids=str,
)
def test_gradient_matches_enumeration(tiny, random, terms, n_classes, persistent):
    weights, biases = (part[: N_WORDS + n_classes] for part in tiny)
    X = (random.random((6, N_WORDS)) < 0.5).astype(float)
    labels = [0, 1, 2, None, 1, None] if n_classes else [None] * 6

    def exact(table):
        log_joint = references.harmonium_log_joint(table[:, :2], table[:, 2], N_WORDS)
        log_marginal = partial(references.harmonium_log_marginal, log_joint)
        return references.equation_4(log_marginal, terms, VIEWS | {"x": range(N_WORDS)}, X, labels)

    copies, n_batches = 500, 40
    codes = np.tile([-1 if label is None else label for label in labels], copies).astype(np.int32)
    model, state = pack(weights, biases, N_WORDS), np.random.RandomState(0)
    objective = resolve_objective(parse_terms(terms, 0, VIEWS), VIEWS, N_WORDS)
    plan = plan_gradient(
        objective,
        model,
        np.arange(N_WORDS),
        len(codes),
        len(codes),
        1 if persistent else 25,
        persistent,
        state,
    )
    no_reals = np.empty((len(codes), 0), "f4")
    batch = (
        np.arange(len(codes)),
        entries_of(np.tile(X, (copies, 1))),
        no_reals,
        codes,
        new_streams(state),
    )
    for _ in range(2):  # The first round burns the persistent chains in.
        gradient = np.zeros_like(model.table)
        for _ in range(n_batches):
            add_batch_gradient(gradient, model, plan, *batch)

    expected = references.central_differences(exact, np.column_stack([weights, biases]))
    assert_allclose(gradient[:, [0, 1, -1]] / (n_batches * len(codes)), expected, atol=0.01)
    assert not gradient[:, 2:-1].any()


@pytest.mark.parametrize("label", [None, 1])
def test_samples_follow_the_enumerated_distribution(fitted, label):
    X, y = fitted.sample(30_000, y=label, n_steps=40)
    expected = np.exp(references.fitted_harmonium_log_joint(fitted))
    counts = np.zeros(expected.shape)
    np.add.at(counts, (document_numbers(X), y), 1)
    if label is not None:
        counts, expected = counts[:, label], expected[:, label]
    assert stats.chisquare(counts.ravel(), 30_000 * expected.ravel() / expected.sum()).pvalue > 1e-3


def test_a_large_vocabulary_is_drawn_in_the_right_places(random):
    on = random.random(3000) < 0.1
    model = pack(np.zeros((3000, 2)), np.where(on, 50.0, -50.0), 3000)
    hidden = np.tile(np.eye(8, dtype="f4")[-1], (100, 1))
    drawn = np.zeros((100, 3000), int)
    np.add.at(
        drawn, tuple(draw_visible(model, hidden, new_streams(np.random.RandomState(0)))[0]), 1
    )
    assert_array_equal(drawn, np.tile(on, (100, 1)))


def test_predictions_and_embeddings_match_enumeration(fitted):
    X = references.all_documents(N_WORDS)
    posterior = softmax(references.fitted_harmonium_log_joint(fitted), axis=1)
    linear = X @ fitted.components_.T
    assert_allclose(fitted.predict_proba(X), posterior)
    assert_allclose(fitted.transform(X), linear + posterior @ fitted.class_components_.T)
    assert_allclose(fitted.set_params(embedding="linear").transform(X), linear)


def test_annealing_matches_enumeration(fitted):
    X, y = references.all_documents(N_WORDS), np.arange(2**N_WORDS) % 3
    log_joint = references.fitted_harmonium_log_joint(fitted)
    expected = (log_joint - logsumexp(log_joint, axis=0))[np.arange(len(X)), y]
    assert_allclose(
        fitted.log_likelihood(X, y, n_chains=300, n_temperatures=500), expected, atol=0.02
    )


def test_pseudo_likelihood_matches_enumeration(tiny):
    X, y = references.all_documents(N_WORDS), np.arange(2**N_WORDS, dtype=np.int32) % 3
    views = {str(j): [j] for j in range(N_WORDS)}
    terms = {f"{j}|y,{','.join(views.keys() - {j})}": 1 for j in views} | {
        f"y|{','.join(views)}": 2
    }
    log_joint = references.harmonium_log_joint(*tiny, N_WORDS)
    expected = references.equation_4(
        partial(references.harmonium_log_marginal, log_joint), terms, views, X, y
    )
    ours = pseudo_likelihood(
        pack(*tiny, N_WORDS), entries_of(X), y, np.full(N_WORDS, 1 / 7, "f4"), 2 / 7
    )
    assert ours == pytest.approx(expected, rel=1e-5)


def test_the_conditional_objective_is_logistic_regression(random):
    X = random.random((3000, 10)) < 0.4
    y = (X @ random.normal(size=(10, 3)) + random.gumbel(size=(3000, 3))).argmax(axis=1)
    ours = HarmoniumClassifier(objective="conditional", weight_decay=0, max_iter=60, random_state=0)
    expected = LogisticRegression(tol=1e-8).fit(X, y, np.full(len(y), 1e6)).predict_proba(X)
    assert_allclose(ours.fit(X, y).predict_proba(X), expected, atol=0.01)


def test_training_recovers_a_distribution_from_partly_labelled_rows(fitted):
    X, y = fitted.sample(6000, n_steps=40)
    truth = references.fitted_harmonium_log_joint(fitted)
    model = HarmoniumClassifier(4, objective="joint", weight_decay=0, random_state=0)
    model.fit(X, np.where(np.arange(6000) < 2000, y, np.nan))
    assert (np.exp(truth) * (truth - references.fitted_harmonium_log_joint(model))).sum() < 0.02
    assert model.history_[-1] > model.history_[0]


def test_unlabelled_rows_shape_the_model_of_the_words(random):
    X, y = planted(random, 1000, 10, 0.4)
    few = np.where(np.arange(1000) < 4, y, np.nan)
    assert HarmoniumClassifier(random_state=0).fit(X, few).score(X, y) > 0.95


def test_very_sparse_groups_are_separated(random):
    X, y = planted(random, 2000, 2000, 0.002)
    features = Harmonium(random_state=0).fit_transform(X)
    assert (
        LogisticRegression().fit(features[:1000], y[:1000]).score(features[1000:], y[1000:]) > 0.9
    )
    assert mean_average_precision(features[:200], y[:200], features[200:], y[200:]) > 0.55


@pytest.mark.parametrize("estimator", [Harmonium, HarmoniumClassifier])
def test_counts_are_thresholded_alike_in_every_format(random, estimator):
    counts, y = random.poisson(1.5, (60, 9)), np.arange(60) % 2
    expected = estimator(binarize=None, random_state=0).fit(counts > 1, y).components_
    halves = sparse.csr_array(np.hstack([counts, counts]) / 2)
    duplicated = sparse.csr_array((halves.data, halves.indices % 9, halves.indptr), shape=(60, 9))
    for X in counts, sparse.csc_matrix(counts), sparse.coo_array(counts), duplicated:
        assert_array_equal(estimator(binarize=1, random_state=0).fit(X, y).components_, expected)
    with pytest.raises(ValueError, match="only 0 and 1"):
        estimator(binarize=None).fit(counts, y)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("index", [50, -1])
def test_an_index_outside_the_matrix_is_refused(kind, index):
    X = kind(np.eye(4))
    model = Harmonium(max_iter=1).fit(X)
    X.indices[-1] = index
    for method in model.transform, model.fit:
        with pytest.raises(ValueError, match="ind"):
            method(X)


def test_sparse_input_is_never_made_dense(random):
    X, y = planted(random, 20_000, 5000, 0.001)
    model = HarmoniumClassifier(max_iter=1).fit(X[:10], y[:10])
    tracemalloc.start()
    model.fit(X, y).transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 5000 / 4  # a quarter of a byte for each cell


def test_sgd_takes_the_steps_of_an_independent_implementation(random):
    """The conditional objective needs no chains, so with one batch its steps are deterministic."""
    X, y = 1.0 * (random.random((40, 6)) < 0.4), np.arange(40) % 2
    settings = {"objective": "conditional", "solver": "sgd", "batch_size": 40, "random_state": 0}

    def parameters(**changes):
        model = HarmoniumClassifier(3, weight_decay=0.1, **settings, **changes).fit(X, y)
        return np.vstack([model.components_.T, model.class_components_.T]), model.intercept_class_

    def objective(point):
        (W, U), biases = np.split(point[:-2].reshape(8, 3), [6]), point[-2:]
        scores = X @ W @ U.T + np.sum(U**2, axis=1) / 2 + biases
        penalty = 0.05 * np.sum(point[:-2] ** 2)
        return np.mean(scores[np.arange(40), y] - logsumexp(scores, axis=1)) - penalty

    point, velocity = np.append(*parameters(max_iter=1, learning_rate=1e-12)), 0
    for _ in range(10):
        velocity = 0.7 * velocity + 2 * references.central_differences(objective, point)
        point = point + velocity
    ours = np.append(*parameters(max_iter=10, learning_rate=2, momentum=0.7))
    assert_allclose(ours, point, atol=1e-5)
