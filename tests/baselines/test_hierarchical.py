"""The hierarchical models and PoMEN's likelihood twin, against enumeration on small graphs."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import logsumexp, rel_entr

from multicond import LatentMaxMarginTagger, MaxMarginTagger
from multicond.baselines import tree_crf
from multicond.baselines.by_node import UsedColumns
from multicond.baselines.crfsuite import CRFsuite
from multicond.baselines.hierarchical import HierarchicalCRF, HierarchicalM3N
from multicond.baselines.laplace import laplace_tagger
from multicond.baselines.latent_crf import LatentChainCRF
from multicond.baselines.tree_crf import TreeCRF
from multicond.models.taggers.hidden import hidden_prior, state_mixing
from multicond.models.taggers.reading import read_trees
from tests.support.references import central_differences, labelling_features

# A top node, over a chain of two middle nodes, over three leaves.
PARENTS, LEVELS = np.array([-1, 0, 1, 1, 1, 2]), np.array([2, 1, 1, 0, 0, 0])


@pytest.fixture
def trees(random):
    """Four trees. Level k has the labels 2k and 2k + 1."""
    bits = random.integers(2, size=(4, 6))
    bits[0], bits[1] = 0, 1
    X = [(random.normal(row[:, None], 1, (6, 2)), PARENTS) for row in bits]
    return X, 2 * LEVELS + bits


@pytest.fixture
def tight(monkeypatch):
    monkeypatch.setattr(tree_crf, "GAIN_PER_LABEL", 1e-13)


def all_states(n_levels):
    """Every way to fill the tree. The two hidden states come after the labels."""
    return np.array(list(product(*([0, 1] + 2 * np.minimum(LEVELS, n_levels)[:, None]))))


def all_features(x, states):
    with_ones = np.column_stack([x, np.ones(len(x))])
    return np.array([labelling_features(with_ones, PARENTS, s, states.max() + 1) for s in states])


def test_levels_count_up_from_the_nearest_leaf_and_a_part_keeps_its_edges(trees):
    both = read_trees(MaxMarginTagger(), trees[0][:2], reset=True)
    assert_array_equal(both.levels(), np.tile(LEVELS, 2))
    lower = both.only(np.flatnonzero(both.levels() < 2))
    assert lower.parents.tolist() == [-1, 0, 0, 0, 1, -1, 5, 5, 5, 6]
    assert lower.starts.tolist() == [0, 5, 10]


@pytest.mark.parametrize("levels", [1, 2, None])
def test_the_hierarchical_crf_maximises_the_enumerated_likelihood(levels, trees, tight):
    (X, y), states, seen = trees, all_states(levels or 3), np.less(LEVELS, levels or 3)
    model = HierarchicalCRF(levels, 2, c2=0.05, random_state=0).fit(X, y)
    features = np.array([all_features(x, states) for x, _ in X])
    agrees = (states[:, seen] == y[:, None, seen]).all(axis=2)

    def objective(weights):
        scores = np.tensordot(features, weights)
        given = logsumexp(scores, axis=1, b=agrees)
        return np.sum(given - logsumexp(scores, axis=1)) - 0.05 * np.sum(weights**2)

    weights = np.vstack([model.weights_, model.transitions_.T])
    assert model.history_[-1] == pytest.approx(objective(weights))
    assert_allclose(central_differences(objective, weights), 0, atol=1e-4)
    assert np.abs(model.transitions_[:, -2:]).max() > 0.1  # The top level's edges are in use.

    scores = np.tensordot(features, weights)
    by_node = np.tensordot(np.exp(scores), np.eye(6)[states], 1).argmax(axis=2)
    expected = by_node if levels else states[scores.argmax(axis=1)]
    assert_array_equal(np.array(model.predict(X))[:, seen], expected[:, seen])


@pytest.mark.parametrize("levels", [1, 2, None])
def test_the_hierarchical_m3n_solves_the_enumerated_problem_of_the_whole_tree(levels, trees):
    """The generic solver has weights for every node and edge, and a joint q over hidden nodes."""
    (X, y), states, seen = trees, all_states(levels or 3), np.less(LEVELS, levels or 3)
    model = HierarchicalM3N(
        levels, 2, 0.5, 1, "clusters", 2, max_iter=20_000, tol=1e-7, random_state=0
    )
    model.fit(X, y)
    n_joint, kept = 2 ** np.sum(~seen), np.arange(2 * (levels or 3))
    # Hidden nodes come first, so these axes are: example, hidden states, labelling.
    grid = states.reshape(n_joint, -1, 6)
    features = np.array([all_features(x, states) for x, _ in X])
    shape, features = features.shape[2:], features.reshape(4, *grid.shape[:2], -1)
    losses = (grid[0][:, seen] != y[:, None, seen]).sum(axis=2)
    gaps = features - features[np.arange(4), :, losses.argmin(axis=1)][:, :, None]
    priors = np.ones((4, n_joint))
    for (i, (x, _)), node in product(enumerate(X), np.flatnonzero(~seen)):
        own = hidden_prior(x[[node]], model.hidden_prior_.centres, model.hidden_prior_.bandwidth)[0]
        priors[i] *= own[grid[:, 0, node] - len(kept)]

    def parts(point):
        weights, slacks, q = np.split(point, [gaps.shape[-1], gaps.shape[-1] + 4])
        return weights, slacks, q.reshape(4, -1)

    def cost(point):
        weights, slacks, q = parts(point)
        value = weights @ weights / 2 + 0.5 * slacks.sum() + rel_entr(q, priors).sum()
        return value, np.concatenate([weights, np.full(4, 0.5), np.log(q / priors).ravel() + 1])

    def room(point):
        weights, slacks, q = parts(point)
        return (slacks[:, None] - losses - np.einsum("iz,izy->iy", q, gaps @ weights)).ravel()

    def best(weights=None, q=None):
        """Minimise over the slacks, and over the weights and q unless they are given."""
        bounds = [(None, None)] * (gaps.shape[-1] + 4) + [(1e-9, None)] * priors.size
        start = np.concatenate([np.zeros(gaps.shape[-1]), np.full(4, 6.0), priors.ravel()])
        constraints = [{"type": "ineq", "fun": room}]
        if weights is not None:
            bounds[: weights.size] = [(each, each) for each in weights.ravel()]
        if q is not None:
            bounds[-q.size :] = [(each, each) for each in q.ravel()]
        else:
            constraints += [{"type": "eq", "fun": lambda point: parts(point)[2].sum(axis=1) - 1}]
        problem = {"jac": True, "bounds": bounds, "constraints": constraints}
        return minimize(
            cost, start, method="SLSQP", options={"ftol": 1e-10, "maxiter": 300}, **problem
        )

    # The hinge has corners, so alternating may stop short of the joint optimum, at a point that
    # depends on rounding. There, each of w and q must be the best for the other.
    ours, objective = np.zeros(shape), model.history_[-1]
    blocks = [model.weights_, model.transitions_, model.hidden_transitions_]
    ours[:, kept] = np.vstack(blocks[: 3 if levels else 2])
    q_step = best(weights=ours)
    w_step = best(q=parts(q_step.x)[2])
    assert q_step.fun == pytest.approx(objective, rel=1e-5)
    assert w_step.fun == pytest.approx(objective, rel=1e-5)
    assert_allclose(parts(w_step.x)[0].reshape(shape), ours, atol=2e-3)
    assert not levels or objective < best(q=priors).fun - 1e-3


@pytest.mark.parametrize("supervision", ["leaves", "nodes"])
def test_the_latent_crf_maximises_the_enumerated_likelihood(supervision, trees, tight):
    leaves, y = np.array([x[3:] for x, _ in trees[0]]), trees[1][:, 3:]
    data = trees if supervision == "leaves" else (list(leaves), y)
    hidden = [x[1:3] for x, _ in trees[0]] if supervision == "leaves" else leaves
    owners = [0, 0, 1] if supervision == "leaves" else [0, 1, 2]
    settings = {"temperature": 2, "supervision": supervision, "random_state": 0}
    model = LatentChainCRF(2, c2=0.05, **settings).fit(*data)
    assert_array_equal(model.centres_, LatentMaxMarginTagger(2, **settings).fit(*data).centres_)
    log_priors = np.log([hidden_prior(x, model.centres_, model.bandwidth_) for x in hidden])
    labellings, mixing = np.array(list(product([0, 1], repeat=3))), state_mixing(2)
    with_ones = np.dstack([leaves, np.ones((4, 3))])

    def log_probabilities(point):
        blocks, transitions = point[:-4].reshape(3, 3, 2), point[-4:].reshape(2, 2)
        by_node, totals = np.einsum("ivd,zb,dby->ivzy", with_ones, mixing, blocks), []
        for z in map(np.array, product([0, 1], repeat=owners[-1] + 1)):
            prior = log_priors[:, np.arange(len(z)), z].sum(axis=1, keepdims=True)
            edges = transitions[labellings[:, :-1], labellings[:, 1:]].sum(axis=1)
            totals.append(prior + edges + by_node[:, np.arange(3), z[owners], labellings].sum(2))
        return logsumexp(totals, axis=0) - logsumexp(totals, axis=(0, 2))[:, None]

    def objective(point):
        return log_probabilities(point)[np.arange(4), y @ [4, 2, 1]].sum() - 0.05 * point @ point

    # Of the blocks that give these weights, the penalty picks the shortest.
    blocks = np.linalg.pinv(mixing) @ model.weights_.reshape(3, 2, 2)
    point = np.append(blocks, model.transitions_)
    assert model.history_[-1] == pytest.approx(objective(point))
    assert_allclose(central_differences(objective, point), 0, atol=1e-4)
    expected = np.exp(log_probabilities(point)) @ labellings > 0.5
    assert_array_equal(np.array(model.predict(data[0]))[:, -3:], expected)


def test_the_latent_crf_refuses_labels_that_are_not_chains(trees):
    with pytest.raises(ValueError, match="must form chains"):
        LatentChainCRF(2, random_state=0).fit(*trees)


@pytest.fixture
def chains(random):
    y = random.integers(3, size=(20, 5))
    return list(random.normal(np.eye(3, 6)[y])), y


def test_crfsuites_weights_are_our_crfs_and_its_l1_penalty_makes_zeros(chains, tight):
    ours, peer = TreeCRF().fit(*chains), CRFsuite().fit(*chains)
    assert_allclose(peer.coef_, ours.weights_[:-1].T, atol=5e-3)
    assert_array_equal(peer.predict(chains[0]), ours.predict(chains[0]))
    assert peer.converged_
    assert not CRFsuite(max_iter=2).fit(*chains).converged_
    lasso = CRFsuite(c2=0, c1=8).fit(*chains).coef_
    assert np.all(lasso.diagonal() > 0)
    assert np.mean(lasso[:, 3:] == 0) > 0.8


def test_dropping_unused_columns_changes_no_weight(chains):
    X = [sparse.csr_array(x * [1, 0, 1, 1, 0, 1]) for x in chains[0]]
    whole, narrow = (
        MaxMarginTagger(random_state=0).fit(each, chains[1]).coef_
        for each in (X, UsedColumns().fit_transform(X))
    )
    assert_allclose(narrow, whole[:, [0, 2, 3, 5]])


def test_a_weak_laplace_prior_is_m3n_at_the_same_constant(chains):
    laplace, gaussian = (
        model.set_params(tol=1e-5, max_iter=5000).fit(*chains).coef_
        for model in (
            laplace_tagger(0.05, 1e-3, random_state=0),
            MaxMarginTagger(0.05, random_state=0),
        )
    )
    assert_allclose(laplace, gaussian, atol=5e-3)


def test_a_learnt_prior_lets_a_hidden_node_tell_its_children_what_they_cannot_see(random):
    """The leaves are noise. Their parent has their label in one quiet column among loud ones."""
    labels, parents = random.integers(2, size=160), np.array([-1, 0, 0, 0])
    nodes = random.normal(size=(160, 4, 6)) * [0.1, 3, 3, 3, 3, 3]
    nodes[:, 0, 0] += labels
    X, y = [(each, parents) for each in nodes], np.repeat(labels[:, None], 4, axis=1)

    def accuracy(prior):
        model = HierarchicalM3N(1, 4, hidden_prior=prior, random_state=0).fit(X[:80], y[:80])
        return np.mean(np.array(model.predict(X[80:]))[:, 1:] == y[80:, 1:])

    assert accuracy("learnt") > 0.95
    assert accuracy("clusters") < 0.65
