"""The solver, its oracle and the latent step, against other solvers and enumeration."""

from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import LinearConstraint, minimize
from scipy.special import rel_entr, softmax
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC, LinearSVR

from multicond import MaxMarginClassifier, MaxMarginTagger
from multicond.solvers.margin.duals import label_shares, new_duals, with_room
from multicond.solvers.margin.latent import Hidden, latent_step
from multicond.solvers.margin.oracle import decode_all
from multicond.solvers.margin.problem import forest_of, labelling, pad, regression
from multicond.solvers.margin.rounds import descend
from multicond.solvers.margin.solver import solve
from tests.support.references import labelling_features, random_parents

TIGHT = {"tol": 1e-9, "max_iter": 50_000}
PEER = {"fit_intercept": False, "tol": 1e-10, "max_iter": 10**6, "random_state": 0}
WINE = scale(load_wine().data), load_wine().target


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.coo_matrix])
def test_classes_give_crammer_and_singers_svm(form):
    X, y = WINE
    ours = MaxMarginClassifier(C=0.1, random_state=0, **TIGHT).fit(form(X), y)
    peer = LinearSVC(C=0.1, multi_class="crammer_singer", **PEER | {"fit_intercept": True}).fit(
        X, y
    )
    assert_allclose(ours.decision_function(form(X)), peer.decision_function(X), atol=1e-3)
    assert ours.converged_
    assert ours.duality_gap_ <= 1e-9


def test_prior_variances_act_as_scaled_features(random):
    (X, y), variances = WINE, random.uniform(0.1, 3, (13, 1))
    problem, table = labelling(forest_of(X), y, 3), np.tile(variances, 8)
    ours = solve(problem, 0.1, variances=table, random=random, **TIGHT)
    peer = LinearSVC(C=0.1, multi_class="crammer_singer", **PEER).fit(X * np.sqrt(variances.T), y)
    assert_allclose(ours.weights[:, :3], peer.coef_.T * np.sqrt(variances), atol=1e-3)


def test_numbers_give_the_svr(random):
    X = random.normal(size=(60, 4))
    y = X @ [1, -2, 0, 0.5] + random.normal(size=60)
    ours = solve(regression(forest_of(X), y, 0.3), 0.5, random=random, **TIGHT)
    assert_allclose(
        ours.weights[:, 0], LinearSVR(C=0.5, epsilon=0.3, **PEER).fit(X, y).coef_, atol=1e-3
    )
    assert_allclose(ours.hinges, np.maximum(abs(y - X @ ours.weights[:, 0]) - 0.3, 0), atol=1e-12)


def test_the_gap_is_the_distance_to_the_dual_and_a_warm_start_keeps_its_place(random):
    problem = labelling(forest_of(WINE[0]), WINE[1], 3)
    early = solve(problem, 1, tol=0, max_iter=3, random=random)
    assert early.gap == pytest.approx(1 - early.history[-1] / early.objective)
    final = solve(problem, 1, random=random, start=early.duals, **TIGHT)
    assert (np.diff([*early.history, *final.history]) >= -1e-12).all()
    assert early.history[-1] < final.objective < early.objective
    assert (
        len(solve(problem, 1, tol=1e-6, max_iter=9, random=random, start=final.duals).history) == 1
    )
    shares = label_shares(final.duals, problem.forest.starts, 3)
    assert_allclose(final.weights[:, :3], WINE[0].T @ (np.eye(3)[WINE[1]] - shares), atol=1e-9)


def test_a_fit_that_is_cut_short_on_long_chains_keeps_better_weights_and_their_true_gap(random):
    y = (random.random(30_000) < 0.1).cumsum() % 3
    X = np.column_stack([random.normal(np.eye(3)[y], 2), np.ones(len(y))])
    forest = forest_of(X, np.arange(0, len(y) + 1, 300), np.arange(len(y)) % 300 - 1)
    problem, settings = labelling(forest, y, 3), {"tol": 0, "max_iter": 3}
    latest = solve(problem, 0.01, random=np.random.default_rng(0), **settings)
    mean = descend(problem, 0.01, None, random=np.random.default_rng(0), **settings).solution
    assert mean.objective < 0.95 * latest.objective
    assert mean.objective == pytest.approx(np.sum(mean.weights**2) / 2 + 0.01 * mean.hinges.sum())
    assert mean.gap == pytest.approx(1 - mean.history[-1] / mean.objective)


def test_decoding_matches_enumeration_on_random_forests(random):
    for n_nodes in [1, 2, 3, 4, 5, 6] * 5:
        parents = random_parents(n_nodes, random)
        scores, transitions = random.normal(size=(n_nodes, 3)), random.normal(size=(3, 3))
        weights = np.vstack([scores, transitions])
        best = max(
            product(range(3), repeat=n_nodes),
            key=lambda y: np.sum(labelling_features(np.eye(n_nodes), parents, y, 3) * weights),
        )
        arguments = np.array([0, n_nodes]), parents.astype("i4"), pad(scores), pad(transitions.T)
        assert_array_equal(decode_all(*arguments, 3), best)


@pytest.mark.parametrize("prior", ["gaussian", "laplace"])
@pytest.mark.parametrize("shape", ["chains", "trees"])
def test_taggers_reach_the_optimum_of_the_enumerated_programme(random, prior, shape):
    sizes, C, strength = [1, 2, 3, 3, 3], 0.7, 3.0
    X, y = [random.normal(size=(n, 2)) for n in sizes], [random.integers(3, size=n) for n in sizes]
    parents = [np.arange(n) - 1 if shape == "chains" else random_parents(n, random) for n in sizes]
    rows, losses = [], []
    for i, n in enumerate(sizes):
        truth = labelling_features(X[i], parents[i], y[i], 3)
        for other in product(range(3), repeat=n):
            difference = truth - labelling_features(X[i], parents[i], other, 3)
            rows.append(np.append(difference, np.eye(5)[i]))
            losses.append(np.sum(y[i] != other))

    def objective(point):
        weights, roots = point[:-5], np.sqrt(1 + strength * point[:-5] ** 2)
        laplace = np.sum(roots - 1 - np.log((1 + roots) / 2))
        return (weights @ weights / 2 if prior == "gaussian" else laplace) + C * point[-5:].sum()

    margins = LinearConstraint(np.array(rows), losses)
    peer = minimize(objective, np.append(np.zeros(15), [3] * 5), constraints=margins, tol=1e-12)
    ours = MaxMarginTagger(
        C, prior=prior, prior_strength=strength, fit_intercept=False, random_state=0, **TIGHT
    )
    ours.fit(X if shape == "chains" else list(zip(X, parents, strict=True)), y)
    assert_allclose(np.vstack([ours.coef_.T, ours.transitions_]).ravel(), peer.x[:-5], atol=2e-3)
    assert ours.history_[-1] == pytest.approx(peer.fun, rel=1e-6)


def test_the_laplace_rounds_descend(random):
    problem = labelling(forest_of(WINE[0]), WINE[1], 3)
    objectives = descend(problem, 0.3, 50.0, tol=1e-6, max_iter=2000, random=random).objectives
    assert len(objectives) > 3
    assert all(after <= before * (1 + 1e-4) for before, after in pairwise(objectives))


def test_the_latent_step_minimises_divergence_plus_hinge(random):
    """Three hidden variables in two blocks, linked to a chain of three nodes."""
    truth, parents, C = np.array([0, 1, 1]), np.array([-1, 0, 1]), 1.5
    problem = labelling(forest_of(np.empty((3, 0)), np.array([0, 3]), parents), truth, 2)
    priors, counts = random.dirichlet(np.ones(3), 3), np.array([1.0, 2, 1])
    blocks, gains = np.array([0, 0, 1]), random.normal(size=(3, 3, 2))
    hidden = Hidden(priors, counts, np.array([0, 2, 3]), blocks, np.arange(3), gains)
    observed, transitions = problem.losses[truth], random.normal(size=(2, 2)) / 3
    duals = with_room(new_duals(problem), problem, 8)
    tilts = latent_step(problem, duals, 0, hidden, observed, pad(transitions.T), C, 1e-10)

    def hinges(q):
        tallies = np.array([counts[:2] @ q[:2], q[2]])
        weights = np.vstack([np.einsum("ls,lsy->ly", tallies[blocks], gains), transitions])
        own = np.sum(weights * labelling_features(np.eye(3), parents, truth, 2))
        return np.array(
            [
                np.sum(weights * labelling_features(np.eye(3), parents, y, 2))
                - own
                + np.sum(truth != y)
                for y in product(range(2), repeat=3)
            ]
        )

    def posteriors(point):
        return softmax(point[:9].reshape(3, 3), axis=1)

    peer = minimize(
        lambda point: counts @ rel_entr(posteriors(point), priors).sum(axis=1) + C * point[9],
        np.append(np.log(priors), 10),
        constraints={"type": "ineq", "fun": lambda point: point[9] - hinges(posteriors(point))},
        tol=1e-12,
    )
    ours = softmax(np.log(priors) + tilts[blocks], axis=1)
    assert np.abs(ours - priors).max() > 0.05
    assert_allclose(ours, posteriors(peer.x), atol=1e-3)
