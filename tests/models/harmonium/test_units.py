"""Harmoniums with categorical and Gaussian units, binary hidden units, and the margin."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.special import expit, logsumexp, softmax
from sklearn.datasets import load_iris
from sklearn.svm import LinearSVC

from multicond import Harmonium, HarmoniumClassifier, MaxMarginHarmonium
from multicond.kernels.random import new_streams
from multicond.models.harmonium.sampler import pack
from multicond.models.harmonium.training import (
    Hinge,
    add_batch_gradient,
    add_hinge_gradient,
    plan_gradient,
)
from multicond.solvers.objective import parse_terms, resolve_objective
from tests.support.references import central_differences

VIEWS = {"word": [0], "kind": [1], "size": [2]}
UNITS = {"kind": "categorical", "size": "gaussian"}
SIZES = np.linspace(-10, 10, 81)
ROWS = np.array(list(product([0, 1], [0, 1, 2], SIZES)))
"""Every state of a word, a variable of three categories, and a real on a grid."""


def units_of(X):
    return np.column_stack([X[:, 0], np.eye(3)[X[:, 1].astype(int)], X[:, 2]])


def log_joint(table, binary):
    """log p(row, class) over ROWS. The table has the five units, any hidden biases, and classes."""
    units, classes = units_of(ROWS), table[5 + binary :]
    classes = classes if len(classes) else np.zeros((1, 3))
    inputs = (units @ table[:5, :2] + binary * table[5 * binary, :2])[:, None] + classes[:, :2]
    if binary:
        hidden = logsumexp(inputs @ np.array(list(product([0, 1], repeat=2))).T, axis=2)
    else:
        hidden = (inputs**2).sum(axis=2) / 2
    scores = hidden + (units @ table[:5, 2] - ROWS[:, 2] ** 2 / 2)[:, None] + classes[:, 2]
    return scores - logsumexp(scores)


def kernel_input(X, binary):
    entries = np.array(np.nonzero(units_of(X)[:, :4]), np.int32)
    return entries, np.column_stack([X[:, 2], np.ones(len(X))]).astype("f4")[:, : 1 + binary].copy()


def random_table(random, binary, n_classes):
    table = random.normal(0, 0.7, (5 + binary + n_classes, 3))
    table[4, :2] = 0.4, -0.3
    return table


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("term", "n_classes"),
    [("x", 0), ("word,kind|size", 0), ("x,y", 2), ("y|x", 2), ("size,y|kind", 2)],
)
def test_gradient_matches_enumeration(random, binary, term, n_classes):
    table, chosen = random_table(random, binary, n_classes), [40, 125, 205, 280, 362, 449]
    labels = np.arange(6) % 2 if n_classes else np.full(6, -1)

    def log_marginal(joint, names):
        columns = [c for name in names for c in (VIEWS | {"x": [0, 1, 2]}).get(name, [])]
        same = (ROWS[chosen][:, None, columns] == ROWS[:, columns]).all(axis=2)
        return sum(
            logsumexp(joint[rows, label] if "y" in names else joint[rows])
            for rows, label in zip(same, labels, strict=True)
        )

    def exact(table):
        (predicted, _, given), joint = term.partition("|"), log_joint(table, binary)
        both = f"{predicted},{given}".split(",")
        return (log_marginal(joint, both) - log_marginal(joint, given.split(","))) / 6

    model, state = (
        pack(table[:, :2], table[:, 2], 1, [3], 1 + binary, binary),
        np.random.RandomState(0),
    )
    objective = resolve_objective(parse_terms({term: 1}, 0, VIEWS), VIEWS, 3)
    plan = plan_gradient(objective, model, np.array([0, 1, 1, 1, 2]), 6000, 6000, 20, False, state)
    batch = (
        *kernel_input(np.tile(ROWS[chosen], (1000, 1)), binary),
        np.tile(labels, 1000).astype("i4"),
    )
    gradient, streams = np.zeros_like(model.table), new_streams(state)
    for _ in range(20):
        add_batch_gradient(gradient, model, plan, np.arange(6000), *batch, streams)
    assert_allclose(gradient[:, [0, 1, -1]] / 120_000, central_differences(exact, table), atol=0.02)


@pytest.mark.parametrize("binary", [False, True])
def test_the_hinges_gradient_matches_finite_differences(random, binary):
    table, X, labels = (
        random_table(random, binary, 0),
        ROWS[[40, 125, 205, 280]],
        np.array([0, 1, 2, 1], "i4"),
    )
    weights = np.zeros((3, 8), "f4")
    weights[:, [0, 1, -1]] = random.normal(size=(3, 3))

    def gain(table):
        means = units_of(X) @ table[:5, :2]
        scores = (expit(means + table[5, :2]) if binary else means) @ weights[:, :2].T + weights[
            :, -1
        ]
        return -0.7 * np.sum(
            (scores + 2 * (1 - np.eye(3)[labels])).max(axis=1) - scores[range(4), labels]
        )

    model = pack(table[:, :2], table[:, 2], 1, [3], 1 + binary, binary)
    gradient, hinge = np.zeros_like(model.table), Hinge(weights, labels, 0.7, 2.0)
    add_hinge_gradient(gradient, model, hinge, np.arange(4), *kernel_input(X, binary))
    assert np.abs(gradient).max() > 0.01
    assert_allclose(gradient[:, [0, 1, -1]], central_differences(gain, table), atol=1e-5)


@pytest.mark.parametrize("binary", [False, True])
def test_predictions_and_samples_follow_the_enumerated_model_in_the_users_units(random, binary):
    def theirs(X):
        return X * [1, 10, 3] + [0, 5, 100]

    model = HarmoniumClassifier(2, views=VIEWS, units=UNITS, max_iter=1, random_state=0)
    model.set_params(hidden_units="binary" if binary else "gaussian")
    model.fit(theirs(np.array(list(product([0, 1], [0, 1, 2], [-1, 1])))), np.arange(12) % 2)
    table = random_table(random, binary, 2)
    model.components_, model.intercept_visible_ = table[:5, :2].T, table[:5, 2]
    model.class_components_, model.intercept_class_ = table[-2:, :2].T, table[-2:, 2]
    model.intercept_hidden_ = binary * table[5, :2]
    joint = log_joint(table, binary)
    assert_allclose(model.predict_proba(theirs(ROWS)), softmax(joint, axis=1), atol=1e-12)

    X, y = model.sample(20_000, n_steps=30)
    cells = np.exp(joint).reshape(2, 3, len(SIZES), 2)
    counts = np.bincount((6 * X[:, 0] + (X[:, 1] - 5) / 5 + y).astype(int))
    assert stats.chisquare(counts, 20_000 * cells.sum(axis=2).ravel()).pvalue > 1e-3
    for power in 1, 2:
        expected = cells.sum(axis=(0, 1, 3)) @ SIZES**power
        assert np.mean(((X[:, 2] - 100) / 3) ** power) == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("hidden_units", ["gaussian", "binary"])
def test_a_fit_learns_how_the_views_go_together(random, hidden_units):
    group = random.integers(2, size=2000)
    sizes = 50 + 8 * group[:, None] + random.normal(size=(2000, 3))
    X = pd.DataFrame(np.column_stack([sizes, 7 * group, group]), columns=list("abckw"))
    views, units = (
        {"sizes": list("abc"), "kind": ["k"]},
        {"sizes": "gaussian", "kind": "categorical"},
    )
    model = Harmonium(4, views=views, units=units, hidden_units=hidden_units, random_state=0).fit(X)
    drawn = model.sample(2000)
    assert set(drawn[:, 3]) == {0, 7}
    assert drawn[:, 0].std() < 4 * X.a.std()  # The model can be normalised.
    assert np.corrcoef(drawn.T)[0, 1:].min() > 0.3
    assert model.history_[-1] > model.history_[0]
    assert np.isfinite(model.transform(X.assign(k=99))).all()


def test_the_margin_keeps_what_the_density_passes_over(random):
    y = np.arange(600) % 2
    loud = np.repeat(random.normal(size=(600, 3)), 6, axis=1) + random.normal(0, 0.5, (600, 18))
    X = sparse.csr_array(np.column_stack([loud, y + random.normal(0, 0.2, 600)]))
    settings = {"units": "gaussian", "hidden_units": "binary", "max_iter": 30, "random_state": 0}
    assert MaxMarginHarmonium(3, **settings).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.93
    plain = Harmonium(3, **settings).fit(X[:400]).transform(X)
    assert LinearSVC().fit(plain[:400], y[:400]).score(plain[400:], y[400:]) < 0.7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"units": {"a": "gaussian"}}, "Each key must be one of the views"),
        ({"views": {"a": [0]}, "units": {"a": "poisson"}}, "one of the types"),
        (
            {"views": {"a": [0], "b": [0]}, "units": {"a": "gaussian", "b": "bernoulli"}},
            "column 0 both",
        ),
        ({"units": "categorical"}, "Is it a measurement"),
    ],
)
def test_bad_units_are_named(random, settings, message):
    with pytest.raises(ValueError, match=message):
        Harmonium(**settings).fit(random.normal(size=(1100, 2)))


def test_categories_survive_float32():
    X, y = load_iris(return_X_y=True)
    model = HarmoniumClassifier(units="categorical", max_iter=2).fit(X, y)
    assert_allclose(model.predict_proba(X.astype("f4")), model.predict_proba(X))


def test_the_defaults_suit_a_small_table_and_say_when_the_units_do_not():
    X, y = load_iris(return_X_y=True)
    assert (
        MaxMarginHarmonium(units="gaussian", random_state=0).fit(X[::2], y[::2]).score(X, y) > 0.9
    )
    with pytest.warns(UserWarning, match="units='gaussian'") as caught:
        MaxMarginHarmonium(max_iter=1).fit(X, y)
    assert caught[0].filename == __file__
