"""The mixture on the inputs that break tools like it."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

from multicond import MixtureClassifier
from multicond.models.mixture.covariance import COVARIANCE_TYPES
from multicond.study.datasets.generated import interleaved_clusters

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
every_type = pytest.mark.parametrize("covariance_type", COVARIANCE_TYPES)


@pytest.fixture
def iris():
    return load_iris(return_X_y=True)


def test_float32_far_from_zero_keeps_its_variances(random):
    X, y = random.normal(20_000, 1, (2000, 3)).astype("f4"), np.arange(2000) % 2
    fit = MixtureClassifier(1, covariance_type="diag", random_state=0).fit
    single = fit(X, y).covariances_
    assert_array_equal(single, fit(X.astype(float), y).covariances_)
    assert_allclose(single, 1, atol=0.15)


@every_type
@pytest.mark.parametrize("fault", ["copied", "constant", "wide", "class-constant", "empty"])
def test_degenerate_columns_give_finite_probabilities(random, covariance_type, fault):
    X = random.normal(size=(5, 20) if fault == "wide" else (60, 3))
    y = np.arange(len(X)) % 2
    if fault == "copied":
        X[y == 0, 1] = X[y == 0, 0]
    elif fault != "wide":
        X[:, 2] = {"constant": 0.1, "class-constant": 0.1 * y, "empty": np.nan}[fault]
    model = MixtureClassifier(covariance_type=covariance_type, random_state=0).fit(X, y)
    assert np.isfinite(model.predict_log_proba(np.vstack([X, X + 1]))).all()
    if fault == "class-constant" and covariance_type != "spherical":
        assert model.score(X, y) == 1


@every_type
def test_a_distant_row_is_improbable_and_raises_no_warning(iris, covariance_type):
    model = MixtureClassifier(covariance_type=covariance_type, random_state=0).fit(*iris)
    with warnings.catch_warnings(action="error"):
        assert model.predict_proba([[1000] * 4]).sum() == pytest.approx(1)
        assert -np.inf < model.score_samples([[1000] * 4])[0] < -1e5


def test_a_tiny_class_gets_fewer_components_and_says_so(random):
    y = np.repeat(["a", "b", "tiny"], [58, 60, 2])
    with pytest.warns(UserWarning, match=r"\['tiny'\].*fewer components"):
        model = MixtureClassifier(3, random_state=0).fit(random.normal(size=(120, 2)), y)
    assert model.component_classes_.tolist() == ["a"] * 3 + ["b"] * 3 + ["tiny"] * 2


@every_type
@pytest.mark.parametrize("seed", range(3))
def test_an_empty_row_gets_the_class_prior(iris, covariance_type, seed):
    X, y = iris[0][30:], iris[1][30:]
    X[::7, 1], X[3] = np.nan, np.nan
    model = MixtureClassifier(covariance_type=covariance_type, n_init=1, random_state=seed).fit(
        X, y
    )
    prior = np.bincount(model.component_classes_, model.weights_)
    assert_allclose(model.predict_proba(X[3:4])[0], prior)
    # The first class is easy, so its prior comes from 0.1 · p(x, y) on all rows and p(y) on row 3.
    assert prior[0] == pytest.approx((0.1 * 20 + 1) / (0.1 * 120 + 1), abs=0.005)
    assert model.score(X, y) > 0.9


def test_weights_are_copies(iris):
    X, y = iris
    weights = np.ones(151)
    weights[[10, 150]] = 3, 0
    fit = MixtureClassifier(random_state=0).fit
    weighted = fit(np.vstack([X, [1e6] * 4]), np.append(y, 7), weights).predict_proba(X)
    rows = np.append(np.arange(150), [10, 10])
    assert_array_equal(weighted, fit(X[rows], y[rows]).predict_proba(X))
    assert not np.allclose(weighted, fit(X, y).predict_proba(X), atol=1e-9, rtol=0)
    for bad in np.ones(149), -np.ones(150), np.zeros(150):
        with pytest.raises(ValueError, match=r"(?i)weight"):
            fit(X, y, bad)


def test_every_attribute_belongs_to_the_restart_kept(random):
    X, y, state = random.normal(size=(120, 3)), np.arange(120) % 2, np.random.RandomState(0)
    singles = [
        MixtureClassifier(n_init=1, max_iter=60, random_state=state).fit(X, y) for _ in range(5)
    ]
    best = max(singles, key=lambda model: model.objective_value_)
    kept = MixtureClassifier(n_init=5, max_iter=60, random_state=0, n_jobs=2).fit(X, y)
    assert best is not singles[-1]
    for name in "objective_value_", "n_iter_", "converged_", "history_", "means_":
        assert_array_equal(getattr(kept, name), getattr(best, name))
    assert_array_equal(kept.predict_proba(X), best.predict_proba(X))
    assert (np.diff(kept.history_) > 0).all()


def test_running_out_of_iterations_is_reported(iris):
    with pytest.warns(ConvergenceWarning):
        model = MixtureClassifier(max_iter=3).fit(*iris)
    assert (model.converged_, model.n_iter_) == (False, 3)


def test_unlabelled_rows_help(random):
    y = np.arange(600) % 2
    X = (random.normal(size=(600, 2)) + np.outer(y, [0, 6])) @ [[5, 5], [-0.5, 0.5]]
    few = np.where(np.arange(600) < 6, y, np.nan)
    model = MixtureClassifier(1, covariance_type="tied", random_state=0)
    without = model.fit(X[:6], y[:6]).score_samples(X).mean()
    assert model.fit(X, few).score(X, y) > 0.98
    assert model.score_samples(X).mean() > without + 0.2


def test_impute_keeps_observed_cells_and_the_frame(iris):
    X = pd.DataFrame(iris[0], np.arange(150) + 7, list("abcd"))
    model = MixtureClassifier(random_state=0).fit(X, iris[1])
    gappy = X.assign(c=X.c.mask(X.index % 3 == 0))
    filled = model.impute(gappy)
    pd.testing.assert_frame_equal(filled.where(gappy.notna()), gappy)
    assert np.sqrt(np.mean((filled.c - X.c)[gappy.c.isna()] ** 2)) < X.c.std() / 4
    pd.testing.assert_frame_equal(model.impute(X), X)


def test_multi_bends_the_prior_and_hybrid_does_not(random):
    data = interleaved_clusters(random)
    X, y = data.X[~data.is_test], data.y[~data.is_test]
    bends = {}
    for objective in "multi", "hybrid":
        model = MixtureClassifier(objective=objective, generative_weight=1, covariance_type="diag")
        model.set_params(covariance_shrinkage=0, n_init=30, random_state=0).fit(X, y)
        bends[objective] = abs(model.weights_[:2].sum() - 0.5)
    assert bends["hybrid"] < 0.1 < 0.3 < bends["multi"]


@pytest.mark.parametrize(
    ("kind", "n_parameters"), [("full", 4 * 21), ("tied", 21), ("diag", 4 * 6), ("spherical", 4)]
)
def test_the_default_shrinkage_follows_the_parameters_for_each_cell(random, kind, n_parameters):
    X, y = random.normal(size=(60, 6)), np.arange(60) % 2
    model = MixtureClassifier(covariance_type=kind, n_init=1, tol=0.1, random_state=0)
    strengths = [model.fit(X, y, np.full(60, w)).covariance_shrinkage_ for w in (1, 1 / 60, 2)]
    expected = 4 * n_parameters / 360
    assert strengths == pytest.approx([expected, expected, expected / 2])
    model.fit(X, np.where(np.arange(60) < 20, y, np.nan))
    assert model.covariance_shrinkage_ == pytest.approx(4 * n_parameters / (20 * 6 + 40))


def test_by_default_a_wide_table_gets_sound_probabilities(random):
    y = np.arange(1120) % 2
    X = random.normal(0.6 * y[:, None], size=(1120, 30))
    losses = [
        log_loss(y[120:], model.fit(X[:120], y[:120]).predict_proba(X[120:]))
        for model in (
            MixtureClassifier(covariance_shrinkage=s, random_state=0) for s in ("auto", 0)
        )
    ]
    assert losses[0] < 0.3 < 1 < losses[1]


def test_by_default_a_small_table_keeps_its_correlations(random):
    y = np.arange(100) % 2
    X = random.normal(size=(100, 1)) + random.normal(0, 0.1, size=(100, 4))
    drawn, _ = MixtureClassifier(random_state=0).fit(X, y).sample(5000)
    assert np.corrcoef(drawn.T).min() > 0.83  # Shrinking towards I alone gives under 0.7.
