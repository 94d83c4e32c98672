"""Witnesses for the columns' regressions and the target's warp: other libraries, and sums."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from sklearn.linear_model import BayesianRidge, LogisticRegression, Ridge

from multicond.models.tables.chained_equations import softmax
from multicond.models.tables.chained_equations.features import Basis, Curves
from multicond.models.tables.chained_equations.linear import LinearRegression
from multicond.models.tables.chained_equations.noise import Noise, Tail
from multicond.models.tables.chained_equations.normal import guess_lines, line_precisions
from multicond.models.tables.chained_equations.regressors import (
    CONSTANT,
    FOR_AMOUNTS,
    PRODUCTS,
    Regressors,
)
from multicond.models.tables.encoding.rows import hash_rows
from multicond.models.tables.encoding.shapes import Shape
from multicond.models.tables.encoding.target_warp import TargetWarp, _mix_means

GROUPS = np.array([CONSTANT, *[PRODUCTS] * 8])


def regressors_and_signal(random, n_rows=300):
    regressors = np.vstack([np.ones(n_rows), random.normal(size=(8, n_rows))]).astype("f4")
    return regressors, random.normal(0, 0.3, 8) @ regressors[1:]


def covariance(posterior, contrast):
    """Return the covariance of a contrast between the responses' coefficients."""
    return posterior.root.T * (np.square(contrast) @ posterior.scales**2) @ posterior.root


def basis_of(numbers):
    shares = np.full(len(numbers), 1 / len(numbers))
    return Basis([Curves.fit(np.sort(own), shares, Shape.fit(own), 9) for own in numbers.T])


def test_the_linear_posterior_is_that_of_scikit_learns_bayesian_ridge(random):
    regressors, signal = regressors_and_signal(random)
    y = signal + random.normal(size=300)
    ours = LinearRegression(regressors, GROUPS, y, np.ones(300)).first_posterior(20)
    theirs = BayesianRidge().fit(regressors[1:].T, y)
    assert_allclose(ours.mean[0], [theirs.intercept_, *theirs.coef_], atol=1e-3)
    assert_allclose(covariance(ours, [1])[1:, 1:], theirs.sigma_, atol=3e-5)
    assert ours.precisions[1] == pytest.approx(theirs.lambda_ / theirs.alpha_, rel=0.02)


def test_a_folds_coefficients_are_a_ridge_regression_on_the_other_rows(random):
    (regressors, y), weights = regressors_and_signal(random), random.uniform(0.5, 1.5, 300)
    folds = [slice(0, 100), slice(100, 300)]
    by_fold = LinearRegression(regressors, GROUPS, y, weights).by_fold(np.full(9, 20.0), folds)
    for coefficients, others in zip(by_fold, folds[::-1], strict=True):
        ridge = Ridge(20, fit_intercept=False).fit(regressors.T[others], y[others], weights[others])
        assert_allclose(coefficients[0], ridge.coef_, atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_softmax_mean_is_scikit_learns_logistic_regression(n_classes, random):
    regressors, signal = regressors_and_signal(random)
    classes = np.digitize(signal + random.normal(size=300), [0, 1, 1.5][: n_classes - 1])
    model = softmax.SoftmaxRegression(regressors, GROUPS, classes, n_classes, np.ones(300))
    posterior = model._around(np.zeros((n_classes, 9)), np.full(9, 2.0))
    for _ in range(8):
        posterior = model._around(model.moved(posterior).mean, posterior.precisions)
    # For two classes, scikit-learn fits the difference, whose prior variance is twice as large.
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8)
    weights = np.full(len(classes), 1 if n_classes == 2 else 0.5)
    expected = theirs.fit(regressors.T, classes, weights).predict_proba(regressors.T)
    assert_allclose(special.softmax(posterior.mean @ regressors, axis=0).T, expected, atol=2e-3)
    if n_classes == 2:
        hessian = regressors * expected.prod(axis=1) @ regressors.T + np.eye(9)
        assert_allclose(covariance(posterior, [1, -1]), np.linalg.inv(hessian), atol=1e-4)


def test_the_likelihood_with_wrong_labels_has_its_value_and_finite_differences(random):
    logits, classes = random.normal(0, 3, (6, 20)), random.integers(3, size=20, dtype="i4")
    weights, floor = random.random((2, 20), "f4"), random.random(20, "f4") / 10

    def value(logits):
        own = special.softmax(logits.reshape(2, 3, 20), axis=1)[:, classes, np.arange(20)]
        return np.sum(weights * np.log(own + floor))

    gradient, step = logits.astype("f4"), random.normal(0, 1e-4, logits.shape)
    assert softmax._likelihood(gradient, classes, weights, floor) == pytest.approx(
        value(logits), 1e-5
    )
    difference = (value(logits + step) - value(logits - step)) / 2
    assert np.sum(gradient * step) == pytest.approx(difference, rel=1e-3)


def test_features_are_orthonormal_and_straight_beyond_the_knots(random):
    numbers = random.normal(size=(500, 1))
    basis = basis_of(numbers)
    design = basis.design(numbers)
    assert_allclose(design @ design.T / 500, np.eye(5), atol=1e-4)
    assert_allclose(np.diff(basis.design(np.array([[3.0], [4], [5]])), 2), 0, atol=1e-3)


def test_a_curve_and_a_product_are_found_among_many_columns(random):
    numbers = random.normal(size=(600, 14))
    y = numbers[:, 1] ** 2 + 2 * numbers[:, 2] * numbers[:, 3] + random.normal(size=600)
    basis = basis_of(numbers)
    chosen = Regressors.choose(
        basis, 0, basis.design(numbers), np.arange(600), y[None], FOR_AMOUNTS
    )
    sources = basis.sources[chosen.features]
    assert np.bincount(sources[1:])[:2].tolist() == [0, 4]
    assert sorted(sources[chosen.products[0]]) == [2, 3]


def test_the_first_guess_is_the_normals_conditional_mean(random):
    numbers = random.normal(size=(400, 6)) @ random.normal(size=(6, 6))
    basis, is_gap = basis_of(numbers), random.random((10, 6)) < 0.5
    precisions = line_precisions(basis, basis.design(numbers), np.ones(400))
    design = basis.design(np.where(is_gap, np.nan, numbers[:10]))
    guess_lines(basis, precisions, design, is_gap)
    moments = np.linalg.inv(precisions.astype(float))[1:, 1:]
    for lines, hidden in zip(design[basis.are_lines].T, is_gap, strict=True):
        slopes = np.linalg.solve(moments[~hidden][:, ~hidden], moments[~hidden][:, hidden])
        assert_allclose(lines[hidden], lines[~hidden] @ slopes, atol=1e-3)


def test_a_drawn_first_guess_has_the_normals_conditional_covariance(random):
    numbers = random.normal(size=(400, 4)) @ random.normal(size=(4, 4))
    basis, is_gap = basis_of(numbers), np.tile([True, True, False, False], (20_000, 1))
    precisions = line_precisions(basis, basis.design(numbers), np.ones(400))
    design = basis.design(np.where(is_gap, np.nan, numbers[0]))
    guess_lines(basis, precisions, design, is_gap, random)
    expected = np.linalg.inv(precisions[1:3, 1:3])
    assert_allclose(np.cov(design[basis.are_lines][:2]), expected, atol=0.03 * expected.max())


def test_drawn_residuals_have_the_local_spread_and_skew(random):
    predictions = random.integers(1, 3, 8000) + random.normal(0, 0.01, 8000)
    noise = Noise.fit(predictions, predictions * (random.exponential(size=8000) - 1), np.ones(8000))
    for size in 1, 2:
        drawn = noise.draw(size + random.normal(0, 0.01, 20_000), random) / size
        assert_allclose([drawn.mean(), drawn.std(), np.median(drawn)], [0, 1, -0.307], atol=0.08)


def test_a_tail_recovers_students_distribution():
    sizes = 2 * stats.t.ppf(np.linspace(0.5, 1, 10_000, endpoint=False), 4)
    chance = Tail.fit(sizes).chance_beyond(np.array(20.0))
    assert chance == pytest.approx(2 * stats.t.sf(10, 4), rel=0.1)


def test_the_mean_through_a_warp_is_that_of_a_mixture_of_lognormals(random):
    scores = np.linspace(-8, 8, 1025)
    warp = TargetWarp(scores, np.exp(scores))
    shares = random.dirichlet(np.ones(8), 20).astype("f4")
    means, variances = random.normal(size=(20, 8)).astype("f4"), random.random((20, 8), "f4")
    low, high = warp._span
    found = _mix_means(shares, means, variances, warp._means, low, high - low)
    assert_allclose(found, (shares * np.exp(means + variances / 2)).sum(axis=1), rtol=2e-3)


def test_a_warp_gives_back_its_targets(random):
    targets = np.where(random.random(500) < 0.6, 0, random.lognormal(size=500))
    warp, scores = TargetWarp.fit(targets, np.ones(500), random)
    assert_allclose(warp.values_at(scores), targets, atol=0.02, rtol=0.02)
    assert_array_equal(warp.values_at(scores) == 0, targets == 0)


@pytest.mark.parametrize(
    ("draw", "typos"),
    [
        (lambda r: r.integers(18, 90, 2000), [999, 999, -999]),
        (lambda r: r.normal(170, 9, 60), [17_000, 17]),
        (lambda r: r.integers(2, size=200), [99]),
        (lambda r: r.lognormal(10, 0.6, 2000), [1e9]),
        (lambda r: r.lognormal(0, 2, 2000), []),
        (lambda r: r.pareto(1.2, 2000), []),
        (lambda r: (r.random(2000) < 0.05) * r.lognormal(8, 1, 2000), []),
        (lambda r: r.normal(size=2000) + 100 * (r.random(2000) < 0.1), []),
    ],
)
def test_typos_are_wild_and_long_tails_and_clusters_are_not(draw, typos, random):
    numbers = np.append(draw(random).astype(float), typos)
    assert numbers[Shape.fit(numbers).is_wild(numbers)].tolist() == typos


def test_the_hash_on_which_stored_folds_rely_has_not_changed():
    assert hash_rows(np.array([1.5, np.nan]), np.array([0.0, 2.0])).tolist() == [
        2584684525627693745,
        10973103580388404168,
    ]
