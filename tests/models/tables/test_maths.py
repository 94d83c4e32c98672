"""Witnesses for the table models: finite differences, enumeration, and draws."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import log_softmax, logsumexp

from multicond import TableClassifier, TableModel, TableRegressor
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP, Categories, Numbers
from multicond.models.tables.encoding.target_warp import TargetWarp
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.level_kernels import smooth
from multicond.models.tables.ensemble.term_kernels import class_terms
from multicond.models.tables.queries import shapley
from multicond.models.tables.queries.imputation import expectations, spans
from multicond.models.tables.queries.quantiles import TargetDistribution, Window
from multicond.models.tables.queries.surprise import cell_probabilities
from multicond.models.tables.synthesis.from_mixtures import draw_from_mixtures
from multicond.models.tables.training.blending import blend_errors, blend_likelihoods
from multicond.models.tables.training.loop import Learner
from multicond.models.tables.training.parameters import Optimiser, Parameter
from multicond.models.tables.training.problem import ClassProblem, NumberProblem, Objective, Problem
from multicond.models.tables.training.recipes import Recipe
from tests.support import table_references as reference

TARGETS = {"class": ClassProblem, "number": NumberProblem, "none": Problem}
every_target = pytest.mark.parametrize("target", TARGETS)
either_kind = pytest.mark.parametrize("gaussian", [False, True], ids=["binned", "gaussian"])


@cache
def tiny_table():
    """Return two categories and three numbers of four values, which all follow one cause."""
    random = np.random.default_rng(0)
    cause = random.normal(size=200)
    noisy = cause + random.normal(size=(6, 200))
    cuts = [[0], [-0.6, 0.6], *[[-1, 0, 1]] * 3]
    X = pd.DataFrame(
        {name: np.digitize(x, at) for name, x, at in zip("abcde", noisy, cuts, strict=False)}
    )
    return X, noisy[-1] / noisy[-1].std()


def tiny_problem(target, mask_share=0.6):
    X, y = tiny_table()
    numbers, weights = list(X.to_numpy(float).T), np.linspace(0.5, 1.5, len(X), dtype="f4")
    columns = [Categories.fit(x, weights, int(x.max()) + 1, False) for x in numbers[:2]]
    columns += [Numbers.fit(x, weights) for x in numbers[2:]]
    targets = {"class": np.digitize(y, [-0.5, 0.5]), "number": y.astype("f4"), "none": 0 * y}
    labelled = np.arange(len(X)) % 4 > 0
    cells, objective = Cells.encode(columns, numbers), Objective(1, 0.5, mask_share)
    return TARGETS[target](
        columns,
        np.arange(5),
        np.zeros(5, bool),
        cells,
        weights,
        targets[target],
        labelled,
        objective,
    )


def random_learner(target, gaussian):
    """Return a learner, and parameters far from its start."""
    random = np.random.default_rng(1)
    recipe = Recipe(8, "k-means", gaussian=gaussian)
    learner = Learner(tiny_problem(target), np.arange(200), recipe, random)
    shapes = {name: each.shape for name, each in learner.parameters.items()}
    return learner, {name: random.normal(0, 0.3, shapes[name]).astype("f4") for name in shapes}


def random_member(target, gaussian):
    """Return a member, its columns, and rows with patterns of gaps from none to all."""
    learner, values = random_learner(target, gaussian)
    hidden = np.array(list(itertools.product([False, True], repeat=5)))[[*range(0, 31, 3), 31]]
    cells = learner.problem.cells[: len(hidden)].hiding(hidden)
    return learner.build(values), learner.problem.columns, cells


def batch_of(problem, rows, gaussian_columns):
    streams = np.array([5], "u8")
    return next(problem.batches(rows[None], gaussian_columns, 0.1, np.ones(2), streams))


def rows_of(member, cells):
    return zip(cells.codes, member.gaussians.values_of(cells), strict=True)


@every_target
@either_kind
def test_each_gradient_matches_finite_differences(target, gaussian, random):
    learner, values = random_learner(target, gaussian)
    problem, gaps = learner.problem, np.zeros((200, 5), bool)
    gaps[1:4] = [[1, 0, 1, 0, 1], [0, 1, 1, 0, 1], [0, 0, 1, 1, 1]]
    problem = replace(problem, cells=problem.cells.hiding(gaps))
    batch = batch_of(problem, np.arange(7), learner.gaussians.columns)
    gradients = {name: np.zeros_like(value) for name, value in values.items()}
    learner.differentiate(values, batch, gradients)

    for name, gradient in gradients.items():
        step = random.normal(0, 3e-3, gradient.shape).astype("f4")
        above, below = (
            reference.objective(learner.build(values | {name: moved}), batch)
            for moved in (values[name] + step, values[name] - step)
        )
        assert (gradient * step).sum() == pytest.approx((above - below) / 2, 5e-3, 3e-6), name


def test_class_terms_hold_for_scores_far_below_zero_and_far_apart(random):
    scores = random.normal(-500, 100, (50, 16)).astype("f4")
    owners, labels = np.arange(16) % 3, np.arange(50) % 3
    overall = log_softmax(scores.astype(float), axis=1)
    own = np.where(owners == labels[:, None], overall, -np.inf)
    conditionals = class_terms(scores, labels, owners, np.tile(np.float32([2, -1, 0]), (50, 1)))
    assert_allclose(conditionals, logsumexp(own, axis=1), atol=1e-4)
    assert_allclose(scores, 2 * np.exp(log_softmax(own, axis=1)) - np.exp(overall), atol=1e-4)


@pytest.mark.parametrize(
    ("target", "labelled", "unlabelled"),
    [
        ("class", [[0.6, -0.5, 0], [0.5, -0.5, 0]], [[0, 0.1, 0], [0, 0, 0]]),
        ("none", [[0, 0.3, 0], [0, -0.2, 0]], [[0, 0.3, 0], [0, -0.2, 0]]),
    ],
)
def test_the_terms_are_those_of_the_stated_objective(target, labelled, unlabelled):
    problem = tiny_problem(target)
    batch = batch_of(problem, np.arange(2), np.array([2, 4]))
    terms = 2 * batch.terms.reshape(2, 2, 3) / problem.weights[:2, None]
    assert_allclose(terms.swapaxes(0, 1), [unlabelled, labelled], atol=1e-7)


@pytest.mark.parametrize(("mask_share", "expected"), [(0, 0), (0.6, 15 / 16 * 0.3 + 1 / 24)])
def test_masks_hide_the_stated_share_of_a_copy(mask_share, expected):
    problem, rows = tiny_problem("class", mask_share), np.arange(64_000) % 200
    batch = batch_of(problem, rows, np.array([2, 4]))
    whole, masked = (batch.codes == GAP).reshape(2, -1).mean(axis=1)
    assert (whole, masked) == (0, pytest.approx(expected, abs=0.005))
    assert (np.isnan(batch.values) == (batch.codes[:, [2, 4]] == GAP)).all()


@every_target
@either_kind
def test_marginals_equal_sums_over_the_hidden_cells(target, gaussian):
    member, _, cells = random_member(target, gaussian)
    expected = [logsumexp(reference.log_joint(member, *row)) for row in rows_of(member, cells)]
    assert_allclose(member.log_marginal(cells), expected, atol=2e-5)
    assert expected[-1] == pytest.approx(0, abs=1e-5)  # With every cell hidden, the total is 1.


@either_kind
def test_class_probabilities_equal_ratios_of_sums(gaussian):
    member, _, cells = random_member("class", gaussian)
    shares = [reference.responsibilities(member, *row) for row in rows_of(member, cells)]
    expected = [np.bincount(member.owners, own) for own in shares]
    assert_allclose(member.class_probabilities(cells), expected, atol=1e-5)


@either_kind
def test_a_numeric_target_has_the_enumerated_mean_and_distribution(gaussian):
    member, _, cells = random_member("number", gaussian)
    mixtures = [reference.target_mixture(member, *row) for row in rows_of(member, cells)]
    expected = [(shares * means).sum() for shares, means, _ in mixtures]
    unwarped = TargetWarp(*np.array([[-100.0, 100.0]] * 2))
    assert_allclose(unwarped.mean(member, cells)[:, 0], expected, atol=1e-5)

    ensemble = Ensemble([[member]], np.ones(1))
    window = Window.around(ensemble, -8, 8)
    curves = TargetDistribution(ensemble, window, np.ones(5, bool))(cells)
    points = window.points[::16, None, None]
    for curve, (shares, means, variances) in zip(curves, mixtures, strict=True):
        expected = (shares * stats.norm.cdf(points, means, np.sqrt(variances))).sum(axis=(1, 2))
        assert_allclose(curve[::16], expected, atol=1e-4)


def level_probabilities(member, columns, codes, values, j):
    """Return p(each level or bin of column j | the row's other cells)."""
    codes, values = codes.copy(), values.copy()
    if j in member.gaussians.columns:
        position = member.gaussians.n_targets + list(member.gaussians.columns).index(j)
        values[position] = np.nan
        means, variances = reference.conditional_normals(member, values, position)
        edges = np.array([-np.inf, *columns[j].warp(columns[j].edges), np.inf])
        below = stats.norm.cdf(edges[:, None], means, np.sqrt(variances))
        return np.diff(below @ reference.responsibilities(member, codes, values))
    odds = []
    for level in range(len(columns[j].shares)):
        codes[j] = level
        odds.append(np.exp(reference.log_joint(member, codes, values)).sum())
    return odds / np.sum(odds)


@pytest.mark.parametrize("target", ["none", "number"])
@either_kind
def test_a_cell_given_the_rest_has_the_enumerated_probabilities(target, gaussian):
    member, columns, cells = random_member(target, gaussian)
    cells = cells[::2]
    of_seen = cell_probabilities(columns, member, cells)
    of_hidden = expectations(columns, member, cells)
    for i, (codes, values) in enumerate(rows_of(member, cells)):
        for j, span in enumerate(spans(columns)):
            expected = level_probabilities(member, columns, codes, values, j)
            if codes[j] != GAP:
                assert of_seen[i, j] == pytest.approx(expected[codes[j]], abs=1e-5)
            elif isinstance(columns[j], Categories):
                assert_allclose(of_hidden[i, span], expected, atol=1e-5)
            else:  # A Gaussian's mean comes from quadrature on the warp, and not from its bins.
                tolerance = 0.1 if gaussian else 1e-5
                assert_allclose(of_hidden[i, span], expected @ columns[j].means, atol=tolerance)


def draws_of(member, columns, random):
    return draw_from_mixtures(Ensemble([[member]], np.ones(1)), columns, 8000, random)


@every_target
def test_drawn_levels_match_their_probabilities(target, random):
    member, columns, cells = random_member(target, gaussian=False)
    row = cells[:1].hiding(np.array(True))
    (codes, values), odds = next(rows_of(member, row)), np.zeros((2, 3, 4))
    codes = codes.copy()
    for levels in np.ndindex(odds.shape):
        codes[:3] = levels
        odds[levels] = np.exp(reference.log_joint(member, codes, values)).sum()

    drawn = draws_of(member, columns, random)[:, :3].astype(int)
    counts = np.bincount(np.ravel_multi_index(drawn.T, odds.shape), minlength=odds.size)
    assert stats.chisquare(counts, counts.sum() * odds.ravel() / odds.sum()).pvalue > 1e-3


def test_drawn_classes_and_numbers_have_their_shares(random):
    member, columns, cells = random_member("class", gaussian=True)
    drawn = draws_of(member, columns, random).astype(int)
    of_classes = member.class_probabilities(cells[:1].hiding(np.array(True)))[0].astype(float)
    for own, shares in (drawn[:, -1], of_classes), (drawn[:, 2], columns[2].shares.astype(float)):
        assert stats.chisquare(np.bincount(own), len(own) * shares / shares.sum()).pvalue > 1e-3


def test_one_members_row_probabilities_sum_to_one():
    X, _ = tiny_table()
    X = X[["a", "b", "c"]]
    model = TableModel(8, categorical_features=[0, 1, 2], n_folds=2, max_iter=2, random_state=0)
    every_row = pd.DataFrame(np.ndindex(2, 3, 4), columns=X.columns)
    members = model.fit(X).ensemble_.members[0]
    model.ensemble_ = Ensemble([members[:1]] * 2, np.ones(1))
    assert logsumexp(model.score_samples(every_row)) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("estimator", [TableClassifier, TableRegressor])
def test_explanations_equal_the_mean_over_every_ordering(estimator, monkeypatch):
    X, y = tiny_table()
    model = estimator(8, n_folds=2, max_iter=3, random_state=0)
    model.fit(X, y > 0 if estimator is TableClassifier else y)
    row, orders = X[3:4].to_numpy(float)[0], np.array(list(itertools.permutations(range(5))))
    revealed = np.where(orders[:, None] < np.arange(6)[:, None], row, np.nan).reshape(-1, 5)
    if estimator is TableClassifier:
        worth, options = model.predict_proba(revealed)[:, 1], {"label": True}
    else:
        worth, options = model.predict(revealed), {}
    expected = np.take_along_axis(np.diff(worth.reshape(-1, 6)), orders, axis=1).mean(axis=0)
    assert_allclose(model.explain(X[3:4], **options), [expected], atol=1e-6)

    monkeypatch.setattr(shapley, "MOST_ENUMERATED", 0)
    sampled = model.explain(X[3:4], **options).to_numpy()[0]
    assert 1e-6 < np.abs(sampled - expected).max() < 0.05 * np.abs(expected).max()
    assert sampled.sum() == pytest.approx(expected.sum(), abs=1e-6)


def test_smoothing_equals_its_matrix(random):
    starts, band = np.array([0, 5, 7]), random.uniform(0.2, 1, (4, 7)).astype("f4")
    (decay, near, own, trend), matrix = band, np.zeros((7, 7))
    for levels in range(1, 5), range(6, 7):
        for a, b in itertools.product(levels, levels):
            path = decay[min(a, b) + 1 : max(a, b) + 1].prod()
            matrix[a, b] = near[a] * path + own[a] * (a == b) + trend[a] * trend[b]
    table = random.normal(size=(7, 16)).astype("f4")
    assert_allclose(smooth(table, starts, band), matrix @ table, atol=1e-5)


def test_adam_finds_the_penalised_maximum():
    optimiser = Optimiser({"x": Parameter((2,), rate=1.0, penalty=5.0)}, 0.02, 10, 0.9)
    for _ in range(1000):
        optimiser.gradients["x"][:] = [3, -1.5] - optimiser.values["x"]
        optimiser.step()
    assert_allclose(optimiser.averages["x"], [2, -1], atol=5e-3)  # c − x − (5 / 10) x = 0


def test_blends_find_the_known_best_shares(random):
    errors = random.normal(size=(20_000, 2)) * [1, 2]  # Shares go by inverse variance.
    assert_allclose(blend_errors(errors, np.ones(20_000)), [0.8, 0.2], atol=0.01)
    assert_allclose(blend_likelihoods(np.eye(2), np.array([3e3, 7e3])), [0.3, 0.7], atol=0.01)


def test_few_rows_leave_the_shares_nearer_to_equal():
    share = np.linspace(0.01, 0.99, 9801)
    penalised = np.log(share) + 5 * np.log(1 - share) - 2 * 2 * (share - 0.5) ** 2
    found = blend_likelihoods(np.eye(2), np.array([1.0, 5.0]))
    assert found[0] == pytest.approx(share[penalised.argmax()], abs=1e-3)
    assert found[0] > 1 / 6 + 0.05
