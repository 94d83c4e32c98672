"""The mixture against independent witnesses."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.integrate import simpson
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from benchmarks.plain_mixture import diagonal_multi_objective
from multicond import MixtureClassifier
from multicond.models.mixture import moments
from multicond.models.mixture.covariance import COVARIANCE_TYPES
from multicond.models.mixture.problem import Problem
from multicond.models.mixture.rows import canonical_rows, within_class_residuals
from multicond.models.mixture.scaling import centre_and_variance
from multicond.models.mixture.starts import STARTS, _merge, k_means
from multicond.solvers.objective import NAMED_OBJECTIVES, parse_terms, resolve_objective
from tests.support import references

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
VIEWS = {"a": [0, 2], "b": [1], "c": [3]}
OVER_VIEWS = {"y|a": 1, "y|b,c": 0.5, "a,b|y": 0.3, "c|a": 0.7, "b,y|c": 0.2}
every_type = pytest.mark.parametrize("covariance_type", COVARIANCE_TYPES)
seeds, types = st.integers(0, 2**31), st.sampled_from(list(COVARIANCE_TYPES))


def table(random, n_rows=45, gaps=0.0):
    y = np.arange(n_rows) % 3
    X = (random.normal(size=(n_rows, 4)) + y[:, None]) @ random.normal(size=(4, 4))
    X[random.random(X.shape) < gaps] = np.nan
    return X, y


def problem_for(X, labels, weights, covariance_type, objective, views=VIEWS, shrinkage=0.7):
    rows, _ = canonical_rows(X, labels, weights / weights.sum())
    resolved = resolve_objective(parse_terms(objective, 1.0, views), views, X.shape[1])
    covariance = COVARIANCE_TYPES[covariance_type](6, X.shape[1], 0.05)
    return Problem(rows, resolved, np.array([0, 2, 4, 6]), covariance, 0.3, shrinkage)


@every_type
@pytest.mark.parametrize("objective", [*NAMED_OBJECTIVES, OVER_VIEWS], ids=str)
@pytest.mark.parametrize("messy", [False, True])
def test_gradient_matches_finite_differences(random, covariance_type, objective, messy):
    X, y = table(random, 150, gaps=0.2 * messy)
    if messy:
        X[:130, 1], X[7], y[::5] = np.nan, np.nan, -1  # a common pattern, an empty row, no label
    problem = problem_for(X, y, random.uniform(0.5, 2, len(y)), covariance_type, objective)
    point = problem.start(np.random.RandomState(0))
    point += 0.1 * random.normal(size=len(point))
    expected = references.central_differences(lambda p: problem.value_and_gradient(p)[0], point)
    assert_allclose(problem.value_and_gradient(point)[1], expected, rtol=1e-5, atol=1e-7)


def test_blocked_kernel_matches_plain_numpy(random):
    X, y = table(random, 1000)
    problem = problem_for(X, y, np.ones(len(y)), "diag", "multi", shrinkage=0)
    point = problem.start(np.random.RandomState(0))
    owned = problem.rows.labels[:, None] == problem.owners
    plain = diagonal_multi_objective(point, problem.rows.values.T, owned, 0.3 * 0.5 / 12, 0.05)
    for ours, expected in zip(problem.value_and_gradient(point), plain, strict=True):
        assert_allclose(ours, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("covariance_type", "gaps"), [("diag", 0), ("diag", 0.1), ("full", 0), ("tied", 0)]
)
def test_the_large_tables_kernel_matches_blas(random, monkeypatch, covariance_type, gaps):
    X, y = table(random, 1000, gaps)
    y[::5] = -1
    rows, _ = canonical_rows(X, y, random.uniform(0.5, 2, len(y)))
    joint = resolve_objective(parse_terms("joint", 0, None), None, 4)
    covariance = COVARIANCE_TYPES[covariance_type](15, 4, 0.05)
    problem = Problem(rows, joint, np.array([0, 1, 6, 15]), covariance, ridge=0.3)
    point = problem.start(np.random.RandomState(0))
    point += 0.1 * random.normal(size=len(point))
    by_blas = problem.value_and_gradient(point)
    monkeypatch.setattr(moments, "LARGE_TABLE", 0)
    monkeypatch.delattr(moments, "_moments_by_blas")
    for ours, expected in zip(problem.value_and_gradient(point), by_blas, strict=True):
        assert_allclose(ours, expected, rtol=1e-10, atol=1e-9)


@every_type
def test_an_em_step_is_gaussian_mixtures(random, covariance_type):
    X, _ = table(random, 200)
    ours = MixtureClassifier(3, covariance_type=covariance_type, objective="joint", solver="em")
    ours.set_params(
        covariance_ridge=0,
        covariance_shrinkage=0,
        covariance_floor=0,
        n_init=1,
        tol=0,
        random_state=0,
    )
    ours.set_params(max_iter=2).fit(X, np.zeros(200))
    invert = np.linalg.inv if covariance_type in ("full", "tied") else np.reciprocal
    peer = GaussianMixture(3, covariance_type=covariance_type, reg_covar=0, max_iter=1)
    peer.set_params(weights_init=ours.weights_, means_init=ours.means_)
    peer.set_params(precisions_init=invert(ours.covariances_)).fit(X)
    ours.set_params(max_iter=3).fit(X, np.zeros(200))
    for name in "weights_", "means_", "covariances_":
        assert_allclose(getattr(ours, name), getattr(peer, name), atol=1e-9)
    assert ours.objective_value_ == pytest.approx(peer.lower_bound_)
    assert ours.objective_value_ < ours.score_samples(X).mean()
    assert not ours.converged_


@every_type
@pytest.mark.parametrize("floor", [0, 0.9])
def test_em_and_lbfgs_agree_with_gaps_unlabelled_rows_and_priors(random, covariance_type, floor):
    X, y = table(random, 150, gaps=0.15)
    labels = np.where(np.arange(150) % 4, y, np.nan)
    model = MixtureClassifier(1, covariance_type=covariance_type, objective="joint", n_init=1)
    model.set_params(covariance_ridge=0.1, covariance_floor=floor, tol=1e-11, random_state=0)
    value, means = model.fit(X, labels).objective_value_, model.means_
    model.set_params(solver="em").fit(X, labels)
    assert model.converged_
    assert np.diff(model.history_).min() > -1e-12
    assert model.objective_value_ == pytest.approx(value, abs=1e-5)
    assert_allclose(model.means_, means, atol=5e-3)


@every_type
def test_em_stops_short_of_a_collapsed_component(covariance_type):
    X = np.array([[0.0, 0], [1, 3], [5, 1], [6, 7]])
    model = MixtureClassifier(covariance_type=covariance_type, objective="joint", solver="em")
    model.set_params(
        covariance_ridge=0, covariance_shrinkage=0, covariance_floor=0, random_state=0
    ).fit(X, [0, 0, 1, 1])
    assert np.isfinite(model.score_samples(X)).all()


@pytest.mark.parametrize("objective", ["hybrid", "multi", {"x": 1}])
def test_em_refuses_other_objectives(random, objective):
    with pytest.raises(ValueError, match="needs objective='joint'"):
        MixtureClassifier(objective=objective, solver="em").fit(*table(random))


@given(seeds)
def test_k_means_finds_every_distinct_cluster(seed):
    random, centres = np.random.default_rng(seed), 10 * np.eye(6)
    members = np.arange(600) % 6
    X = centres[members] + random.normal(size=(600, 6))
    start = k_means(X.T, 1.0 + members, 6, np.random.RandomState(seed))
    found = cdist(centres, start.means).argmin(axis=1)
    assert_allclose(start.means[found], [X[members == k].mean(axis=0) for k in range(6)], atol=0.01)
    assert_allclose(start.sizes[found], np.arange(1, 7) / 21, atol=1e-4)


def test_k_means_is_as_good_as_three_restarts_where_clusters_overlap(random):
    ratios = []
    for seed in range(5):
        X = random.normal(random.normal(0, 0.5, (8, 20))[np.arange(2000) % 8])
        start = k_means(X.T, np.ones(2000), 8, np.random.RandomState(seed))
        peer = KMeans(8, n_init=3, random_state=seed).fit(X)
        ratios.append(2000 * np.sum(start.deviations**2) / peer.inertia_)
    assert np.mean(ratios) < 1.002


def test_merging_is_wards(random):
    X = random.normal(size=(30, 3))
    means, sizes, clusters = X.copy(), np.ones(30), cut_tree(ward(X), 5).ravel()
    _merge(means, sizes, 5)
    assert_array_equal(sizes[sizes > 0], np.bincount(clusters))
    assert_allclose(means[sizes > 0], pd.DataFrame(X).groupby(clusters).mean())


@pytest.mark.parametrize("layout", ["C", "F"])
def test_canonical_rows_are_the_distinct_rows_in_order(random, layout):
    close = [1, np.nextafter(1, 2), -1, np.nextafter(-1, -2), 0.0, -0.0, 5e-324]
    X = random.choice([*close, -1e300, 1e300, np.nan, -np.nan], (300, 2))
    rows, _ = canonical_rows(np.asarray(X, order=layout), np.zeros(300, int), np.ones(300))
    distinct, counts = np.unique(np.nan_to_num(X, nan=np.inf), axis=0, return_counts=True)
    assert_array_equal(rows.values.T, np.where(np.isinf(distinct), np.nan, distinct))
    assert_array_equal(rows.weights, counts)


def test_centres_and_variances_are_those_of_the_observed_cells(random):
    X, y = table(random, 90)
    X = np.column_stack([X + 1e6, np.full(90, 0.1), 0.1 * y])
    X[random.random(X.shape) < 0.2], X[y == 1, 0] = np.nan, np.nan
    y[:10], weights = -1, random.integers(1, 4, 90)
    centres, variances = centre_and_variance(canonical_rows(X, y, weights / weights.sum())[0])
    copies, labels = pd.DataFrame(X.repeat(weights, axis=0)), y.repeat(weights)
    residuals = (copies - copies.groupby(labels).transform("mean"))[labels >= 0]
    assert_allclose(centres, copies.mean(), rtol=1e-13)
    assert_allclose(variances[:4], (residuals**2).mean()[:4])
    assert (centres[4], variances[4]) == (0.1, 0)
    assert variances[5] == pytest.approx(copies[5].var(ddof=0) / 100)


@every_type
def test_objective_value_is_equation_4_by_brute_force(random, covariance_type):
    X, y = table(random, 100, gaps=0.1)
    X[:90, 3] = np.nan
    labels = [None if i % 4 == 0 else label for i, label in enumerate(y)]
    model = MixtureClassifier(
        covariance_type=covariance_type,
        objective=OVER_VIEWS,
        views=VIEWS,
        covariance_ridge=0,
        covariance_shrinkage=0,
    )
    model.set_params(max_iter=4, n_init=1, random_state=0).fit(X, labels)
    log_marginal = partial(references.mixture_log_marginal, model)
    expected = references.equation_4(log_marginal, OVER_VIEWS, VIEWS, X, labels)
    assert model.objective_value_ == pytest.approx(expected, rel=1e-9)


@every_type
def test_densities_match_scipy(random, covariance_type):
    X, y = table(random)
    model = MixtureClassifier(covariance_type=covariance_type, random_state=0).fit(X * 50, y)
    new = 50 * table(random, 12, gaps=0.3)[0]
    expected = np.array(
        [
            [references.mixture_log_marginal(model, row, range(4), c) for c in range(3)]
            for row in new
        ]
    )
    assert_allclose(model.predict_joint_log_proba(new), expected, rtol=1e-9)
    assert_allclose(np.exp(model.score_samples(new)), np.exp(expected).sum(axis=1), rtol=1e-8)
    prior = model.weights_[model.component_classes_ == 2].sum()
    assert_allclose(
        model.log_likelihood(new, 2), expected[:, 2] - np.log(prior), rtol=1e-9, atol=1e-12
    )


@pytest.mark.parametrize("covariance_type", ["full", "diag", "spherical"])
def test_joint_optimum_is_a_gaussian_mixture_for_each_class(random, covariance_type):
    clusters = random.choice(4, 600, p=[0.1, 0.3, 0.2, 0.4])
    X = np.array([[0, 0], [5, 4], [1, 9], [7, -3]])[clusters] + random.normal(size=(600, 2))
    y = clusters // 2
    bare = {
        "covariance_ridge": 0,
        "covariance_shrinkage": 0,
        "covariance_floor": 0,
        "tol": 1e-12,
        "random_state": 0,
    }
    ours = MixtureClassifier(covariance_type=covariance_type, objective="joint", **bare).fit(X, y)
    for label in 0, 1:
        peer = GaussianMixture(
            2, covariance_type=covariance_type, reg_covar=0, tol=1e-12, random_state=0
        )
        expected = peer.fit(X[y == label]).score_samples(X[y == label]) + np.log(
            np.mean(y == label)
        )
        assert_allclose(ours.predict_joint_log_proba(X[y == label])[:, label], expected, atol=1e-4)


@pytest.mark.parametrize("solver", ["lbfgs", "em"])
def test_tied_joint_optimum_is_the_shrunk_pooled_covariance_plus_the_ridge(random, solver):
    X, y = table(random, 300)
    model = MixtureClassifier(1, covariance_type="tied", objective="joint", covariance_ridge=0.4)
    model.set_params(covariance_shrinkage=2, covariance_floor=0, solver=solver, tol=1e-13)
    model.set_params(random_state=0).fit(X, y)
    pooled = np.mean([np.cov(X[y == c].T, bias=True) for c in range(3)], axis=0)
    assert_allclose(model.covariances_, pooled + 1.4 / 3 * np.diag(np.diag(pooled)), atol=1e-5)


def test_the_pooled_covariance_has_the_observed_variances_of_the_labelled_rows(random):
    X, y = table(random, 90, gaps=0.2)
    y[:10], weights = -1, random.integers(1, 4, 90)
    residuals = within_class_residuals(canonical_rows(X, y, weights / weights.sum())[0])
    copies = pd.DataFrame(X).assign(y=y).iloc[np.repeat(range(90), weights)].query("y >= 0")
    centred = copies.drop(columns="y") - copies.groupby("y").transform("mean")
    scaled = (centred / np.sqrt(centred.count())).fillna(0).to_numpy()
    assert_allclose(residuals @ residuals.T, scaled.T @ scaled)


@given(seeds, types, st.integers(0, 3))
def test_marginalising_and_imputing_agree_with_integration(seed, covariance_type, column):
    X, y = table(np.random.default_rng(seed), gaps=0.05)
    model = MixtureClassifier(covariance_type=covariance_type, max_iter=8, random_state=0).fit(X, y)
    row = X[:1].copy()
    row[0, column] = np.nan
    line = np.repeat(row, 6001, axis=0)
    line[:, column] = grid = np.linspace(-80, 80, len(line))
    density = np.exp(model.score_samples(line) - model.score_samples(row))
    assert simpson(density, x=grid) == pytest.approx(1, abs=1e-5)
    assert simpson(density * grid, x=grid) == pytest.approx(model.impute(row)[0, column], abs=1e-4)


@given(seeds, types, st.floats(0, 0.9), st.sampled_from([1, 1e3, 1e6]))
def test_probabilities_sum_to_one(seed, covariance_type, gaps, distance):
    random = np.random.default_rng(seed)
    model = MixtureClassifier(covariance_type=covariance_type, max_iter=8, random_state=0)
    probabilities = model.fit(*table(random, gaps=gaps)).predict_proba(
        distance * table(random, gaps=gaps)[0]
    )
    assert_allclose(probabilities.sum(axis=1), 1)


@given(seeds, types, st.permutations(["ant", "bee", "cat"]), st.sampled_from(list(STARTS)))
def test_row_order_and_label_names_change_nothing(seed, covariance_type, names, start):
    random = np.random.default_rng(seed)
    X, y = table(random, gaps=0.1)
    X[:, 0] = X[:, 0].round()
    order, names = random.permutation(len(y)), np.array(names)
    model = MixtureClassifier(covariance_type=covariance_type, init_params=start, max_iter=20)
    fit = model.set_params(random_state=0).fit
    expected = fit(X, y).predict_proba(X)[:, np.argsort(names)]
    assert_allclose(fit(X[order], names[y][order]).predict_proba(X), expected, atol=1e-12)


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag"])
def test_units_change_nothing(random, covariance_type):
    X, y = table(random)
    fit = MixtureClassifier(covariance_type=covariance_type, max_iter=15, random_state=0).fit
    expected, other = fit(X, y).predict_proba(X), X * [1e-6, 1, 1e9, 30] + [0, -500, 0, 7]
    assert_allclose(fit(other, y).predict_proba(other), expected, atol=1e-6)


@every_type
def test_samples_have_the_models_moments(random, covariance_type):
    X, y = table(random)
    model = MixtureClassifier(covariance_type=covariance_type, random_state=0).fit(X, y)
    drawn, labels = model.sample(200_000)
    mean = model.weights_ @ model.means_
    second = (
        references.stacked_covariances(model) + model.means_[:, :, None] * model.means_[:, None]
    )
    assert_allclose(drawn.mean(axis=0), mean, atol=0.04)
    assert_allclose(
        np.cov(drawn.T), np.tensordot(model.weights_, second, 1) - np.outer(mean, mean), atol=0.15
    )
    assert_allclose(
        np.bincount(labels) / len(labels), model.predict_proba([[np.nan] * 4])[0], atol=0.005
    )
    assert_array_equal(model.sample(3, y=[2, 0, 2])[1], [2, 0, 2])
    with pytest.raises(ValueError, match="'9', which is not among"):
        model.sample(3, y="9")
