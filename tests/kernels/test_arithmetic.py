import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.optimize import minimize, rosen, rosen_der
from scipy.special import expit, psi, softmax

from multicond.kernels.elementary import (
    digamma,
    exp,
    log_double,
    log_lanes,
    log_single,
    sine_single,
    softmax_columns,
)
from multicond.kernels.lanes import larger, largest, load, splat, store, total
from multicond.kernels.random import (
    add_normal,
    draw_bernoulli,
    draw_categorical,
    new_streams,
    next_key,
    uniform,
)
from multicond.kernels.ranking import sort_rows
from multicond.kernels.sparse import add_rows, entries_of_rows, positions_of_flags
from multicond.solvers.lbfgs import maximize


def elementwise(function, values):
    return njit(lambda values: np.array([function(value) for value in values]))(values)


@pytest.fixture
def streams():
    return new_streams(np.random.RandomState(0))


@pytest.mark.parametrize(("dtype", "reach", "rtol"), [("f8", 300, 1e-13), ("f4", 40, 1e-6)])
def test_exp_is_as_accurate_as_documented(dtype, reach, rtol):
    x = np.linspace(-reach, reach, 200_001).astype(dtype)
    result = elementwise(exp, np.append(x, np.array([-np.inf, np.nan], dtype)))
    assert result.dtype == dtype
    assert_allclose(result[:-2], np.exp(x.astype(float)), rtol=rtol)
    assert result[-2] == result[0]
    assert np.isnan(result[-1])


def test_log_and_sine_are_accurate():
    x = np.geomspace(1e-10, 2, 100_001).astype("f4")
    assert_allclose(elementwise(log_single, x), np.log(x.astype(float)), rtol=5e-7, atol=1e-7)
    x = np.linspace(-np.pi / 2, np.pi / 2, 10_001).astype("f4")
    assert_allclose(elementwise(sine_single, x), np.sin(x.astype(float)), atol=3e-7)


def test_double_log_and_digamma_are_accurate():
    x = np.geomspace(1e-9, 1e9, 100_001)
    assert_allclose(elementwise(log_double, x), np.log(x), rtol=1e-14, atol=1e-15)
    assert_allclose(elementwise(digamma, x), psi(x), rtol=1e-11, atol=1e-11)


def test_lanes_compute_as_numpy_does(random):
    @njit
    def compute(values):
        first, second = load(values, 0), load(values, 9)
        store(values, 0, larger(first * second - 2, 1 / (second + splat(values[8]))))
        store(values, 9, exp(10 * second))
        return total(first)

    first, number, second = np.split(values := random.normal(size=17).astype("f4"), [8, 9])
    expected = [
        *np.maximum(first * second - 2, 1 / (second + number)),
        *number,
        *np.exp(10 * second),
    ]
    assert first.sum() == pytest.approx(compute(values), abs=1e-6)
    assert_allclose(values, expected, rtol=2e-6)


def test_lanes_take_logarithms_and_find_their_largest(random):
    @njit
    def compute(values):
        store(values, 0, log_lanes(load(values, 0)))
        return largest(load(values, 0))

    for values in random.permutation(np.geomspace(1e-30, 1e30, 800, dtype="f4")).reshape(-1, 8):
        expected = np.log(values.astype(float))
        assert compute(values) == values.max()
        assert_allclose(values, expected, rtol=5e-7, atol=1e-7)


def test_the_radix_sort_sorts(random):
    keys = random.integers(2**31, size=(3, 5000), dtype="i4") >> np.array([[0], [9], [28]], "i4")
    assert_array_equal(np.sort(keys), sort_rows(keys))


def test_softmax_matches_scipy_on_extreme_scores(random):
    scores, scale = 400 * random.normal(size=(5, 37)), random.normal(size=37)
    expected = scale * softmax(scores, axis=0)
    softmax_columns(scores, scale)
    assert_allclose(scores, expected, atol=1e-13)


def test_uniform_draws_are_uniform_and_independent(streams):
    draw = njit(lambda key: np.array([uniform(key, i) for i in range(400_000)]))
    first, second = (draw(np.uint64(next_key(streams))) for _ in range(2))
    assert 0 < first.min() <= first.max() <= 1
    assert stats.kstest(first, "uniform").pvalue > 1e-3
    lagged = [(first[:-lag], first[lag:]) for lag in (1, 2, 100, 2**16)]
    for left, right in [(first, second), *lagged]:
        counts, *_ = np.histogram2d(left, right, bins=32, range=[[0, 1], [0, 1]])
        assert stats.chisquare(counts.ravel()).pvalue > 1e-3


def test_normal_draws_are_normal_and_independent(streams):
    values = np.full(400_000, 3, "f4")
    add_normal(values, streams)
    assert stats.kstest(values, stats.norm(3).cdf).pvalue > 1e-3
    assert (
        stats.binomtest(int(np.sum(abs(values - 3) > 3.5)), 400_000, 2 * stats.norm.sf(3.5)).pvalue
        > 1e-3
    )
    cosines, sines = (values - 3).reshape(2, -1)
    assert abs(np.corrcoef(cosines, sines)[0, 1]) < 0.01
    assert abs(np.corrcoef(cosines**2, sines**2)[0, 1]) < 0.01


def test_bernoulli_draws_equal_the_plain_comparison(streams, random):
    logits = np.append(random.normal(-2, 4, 7 * 9001 - 2), [-1e6, 1e6]).astype("f4")
    key = np.uint64(next_key(streams.copy()))
    draws = njit(lambda key, n: np.array([uniform(key, i) for i in range(n)]))(key, len(logits))
    expected = (draws < expit(logits.astype(float))).reshape(7, 9001)
    assert_array_equal(draw_bernoulli(logits.reshape(7, 9001), streams), np.nonzero(expected))


def test_categorical_draws_have_the_given_probabilities(streams):
    probabilities = np.array([0.1, 0.0, 0.6, 0.3], "f4")
    drawn = draw_categorical(np.repeat(probabilities[:, None], 100_000, axis=1), streams)
    assert_allclose(np.bincount(drawn) / len(drawn), probabilities, atol=0.005)


@pytest.mark.parametrize("density", [0, 0.05, 1])
def test_flags_are_found(random, density):
    flags = (random.random(640) < density).astype(np.uint8)
    assert_array_equal(positions_of_flags(flags), np.flatnonzero(flags))


def test_row_sums_are_sparse_products(random):
    X = sparse.csr_array(random.random((30, 17)) < 0.2)
    rows, table = np.array([4, 29, 4, 0]), random.normal(size=(17, 24)).astype("f4")
    entries = entries_of_rows(X.indptr.astype(np.intp), X.indices, rows)
    product = np.zeros((4, 24), "f4")
    add_rows(product, entries[0], table, entries[1])
    assert_allclose(product, X[rows] @ table, atol=1e-5)


def test_lbfgs_is_about_as_quick_as_scipys():
    start = np.full(12, -1.2)
    peer = minimize(rosen, start, jac=rosen_der, method="L-BFGS-B", options={"ftol": 1e-14})
    ascent = maximize(lambda x: (-rosen(x), -rosen_der(x)), start, 500, 1e-14)
    assert ascent.converged
    assert_allclose(ascent.point, peer.x, atol=1e-4)
    assert len(ascent.history) < 2 * peer.nit
    assert (np.diff(ascent.history) > 0).all()


def test_lbfgs_does_not_call_running_out_convergence():
    ascent = maximize(lambda x: (-rosen(x), -rosen_der(x)), np.full(12, -1.2), 15, 1e-9)
    assert (ascent.converged, len(ascent.history)) == (False, 16)


def test_lbfgs_backs_away_from_overflow():
    def walled(x):
        return (-((x[0] - 0.2) ** 2) * 50 if x[0] < 0.25 else np.nan), -100 * (x - 0.2)

    assert_allclose(maximize(walled, np.zeros(1), 50, 1e-12).point, 0.2)
