"""Intervals over repeats and rows: their coverage in simulation, and what they pair."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from multicond.study.claims.judging import judge
from multicond.study.datasets.dataset import Dataset
from multicond.study.results import bootstrap
from multicond.study.results.bootstrap import Estimate, Sample
from multicond.study.spec.claim import Comparison

N_REPEATS, N_STUDIES = 10, 600


def rows_of(numbers, groups=None):
    whole = Dataset(np.zeros((numbers.max() + 1, 1)), np.zeros(numbers.max() + 1), groups)
    return whole.take(numbers)


def simulate(random, n_rows, n_test, by_row, by_seed, by_both, is_generated=False):
    """Yield studies of two methods that truly tie, each as the estimate of their difference."""
    splits = [np.sort(random.permutation(n_rows)[:n_test]) for _ in range(N_REPEATS)]
    tests = {f"repeat {i}": rows_of(rows) for i, rows in enumerate(splits)}
    sample = Sample.of("data", tests, is_generated, seed=0)
    weights = [np.vstack(list(sample.resamples(*case, seed=0))) for case in tests.items()]
    with np.errstate(invalid="ignore"):  # A draw may miss all of a small test part.
        weights = [each / each.sum(axis=1, keepdims=True) for each in weights]
    for study in range(N_STUDIES):
        row_effects, repeats = random.normal(0, by_row, n_rows), []
        for rows, shares in zip(splits, weights, strict=True):
            own = random.normal(0, by_row, n_test) if is_generated else row_effects[rows]
            figures = shares @ (own + random.normal(0, by_seed) + random.normal(0, by_both, n_test))
            repeats.append(Estimate(figures[0], figures[1:]))
        yield sample.mean(repeats, seed=study)


@pytest.mark.parametrize(
    "design",
    [
        pytest.param((100, 100, 1, 0, 0), id="rows alone"),
        pytest.param((100, 100, 0, 1, 0), id="seeds alone"),
        pytest.param((100, 100, 1, 0.3, 0.5), id="one test set, with all three"),
        pytest.param((200, 80, 1, 0.3, 0.5), id="overlapping splits"),
        pytest.param((7, 7, 1, 0.1, 0.1), id="seven speakers"),
        pytest.param((8, 2, 1, 0, 0), id="two of eight groups"),
        pytest.param((20, 5, 1, 0.1, 0.1), id="five of twenty groups"),
        pytest.param((100, 100, 1, 0.1, 0.5, True), id="generated"),
    ],
)
def test_intervals_cover_at_95_percent_and_a_tie_is_seldom_a_win(random, monkeypatch, design):
    monkeypatch.setattr(bootstrap, "N_DRAWS", 500)
    beats = Comparison(metric="m", method="a", beats="b")
    verdicts = np.array(
        [judge(*each.with_interval()[1:], beats, sign=1) for each in simulate(random, *design)]
    )
    # The standard error of a coverage from 600 studies is 0.009.
    assert 0.925 <= np.mean(verdicts == "inconclusive") <= 0.98
    assert np.mean(verdicts == "holds") <= 0.05


def test_over_seeds_alone_the_interval_is_students(random, monkeypatch):
    monkeypatch.setattr(bootstrap, "N_DRAWS", 50_000)
    values, row_noise = random.normal(size=N_REPEATS), random.normal(size=50_000)
    sample = Sample("data", list("0123456789"), units=np.arange(100))
    mean = sample.mean([Estimate(each, each + row_noise) for each in values], 0, fixed_rows=True)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert_allclose(mean.with_interval()[1:], expected, atol=0.03 * np.ptp(expected))


@pytest.mark.parametrize("groups", [None, np.arange(12) // 2])
def test_a_row_or_group_has_one_weight_in_all_splits(groups):
    tests = {"a": rows_of(np.r_[0:8, 10:12], groups), "b": rows_of(np.r_[4:12], groups)}
    sample = Sample.of("data", tests, is_generated=False, seed=0)
    a, b = (np.vstack(list(sample.resamples(*case, seed=0))) for case in tests.items())
    assert_array_equal(a[:, 4:8], b[:, :4])
    assert np.array_equal(a[:, 0], a[:, 1]) == (groups is not None)


def test_a_biased_bootstrap_does_not_move_the_interval_off_its_estimate(random):
    sample = Sample("data", ["a", "b", "c"], units=np.arange(100))
    biased = [Estimate(value, random.normal(9, 0.01, bootstrap.N_DRAWS)) for value in (1, 1.1, 1.2)]
    value, low, high = sample.mean(biased, seed=0).with_interval()
    assert low < value < high < 2
