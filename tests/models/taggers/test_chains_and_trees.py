"""Taggers as users meet them, and the baselines that the experiments set beside them."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import logsumexp, softmax
from sklearn.model_selection import GridSearchCV

from multicond import LatentMaxMarginTagger, MaxMarginTagger
from multicond.baselines.crfsuite import CRFsuite
from multicond.baselines.tree_crf import TreeCRF, marginals
from multicond.models.linear import base
from multicond.solvers.margin.rounds import descend
from multicond.study.datasets.generated import noisy_chains
from tests.support.references import labelling_features, random_parents

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
every_tagger = pytest.mark.parametrize("tagger", [MaxMarginTagger, LatentMaxMarginTagger])


@pytest.fixture
def chains(random):
    y = [random.integers(3, size=size) for size in random.integers(2, 7, 30)]
    return [4 * np.eye(3)[labels] + random.normal(size=(len(labels), 3)) / 2 for labels in y], y


@every_tagger
@pytest.mark.parametrize("tags", [[10, 20, 70], ["B-NP", "O", "é"], [-1, 0, 1]])
def test_the_users_tags_come_back_and_an_unseen_one_is_a_mistake(tagger, tags, chains):
    X, y = chains[0], [[tags[label] for label in labels] for labels in chains[1]]
    model = tagger(random_state=0).fit(X, y)
    assert [labels.tolist() for labels in model.predict(X)] == y
    assert model.score(X[:1], [["new", *y[0][1:]]]) == pytest.approx(1 - 1 / len(y[0]))
    assert model.score(X[:1], [["", *y[0][1:]]]) == 1


@every_tagger
@pytest.mark.parametrize("prior", ["gaussian", "laplace"])
def test_empty_and_one_node_sequences(tagger, prior, chains):
    X, y = [np.empty((0, 3)), [[4, 0, 0]], *chains[0], []], [[], [0], *chains[1], []]
    model = tagger(prior=prior, random_state=0).fit(X, y)
    assert [labels.tolist() for labels in model.predict(X[:2])] == [[], [0]]
    assert model.predict([[]])[0].shape == (0,)
    assert model.score(X, y) == 1


@every_tagger
def test_sparse_features_and_chains_written_as_trees_change_nothing(tagger, chains):
    X, y = chains
    others = [
        (sparse.csr_matrix(x), np.arange(len(x)) - 1) if i % 2 else x for i, x in enumerate(X)
    ]
    plain, mixed = (
        tagger(tol=1e-8, max_iter=3000, random_state=0).fit(each, y) for each in (X, others)
    )
    assert_allclose(plain.coef_, mixed.coef_, atol=1e-4)


def test_a_trees_nodes_may_come_in_any_order(random):
    X = [(random.normal(size=(6, 2)), random_parents(6, random)) for _ in range(20)]
    y, order = random.integers(3, size=(20, 6)), random.permutation(6)
    shuffled = [(x[order], np.append(np.argsort(order), -1)[parents[order]]) for x, parents in X]
    tight = MaxMarginTagger(tol=1e-9, max_iter=10_000, random_state=0)
    expected, transitions = np.array(tight.fit(X, y).predict(X)), tight.transitions_
    assert_array_equal(tight.predict(shuffled), expected[:, order])
    assert_allclose(tight.fit(shuffled, y[:, order]).transitions_, transitions, atol=1e-3)


@every_tagger
def test_supervision_by_leaves_skips_the_inner_nodes(tagger, chains):
    X = [(np.vstack([x, x.mean(axis=0)]), [len(x)] * len(x) + [-1]) for x in chains[0]]
    y = [[*labels, None] for labels in chains[1]]
    model = tagger(supervision="leaves", random_state=0).fit(X, y)
    assert [labels.tolist() for labels in model.predict(X)] == y
    with pytest.raises(ValueError, match="needs a label for each"):
        tagger().fit(X, y)


ROWS = np.eye(3)


@every_tagger
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([ROWS, (ROWS, [-1, 2, 1])], ["aab", "abb"], r"X\[1\] have a cycle"),
        ([(ROWS, [0, 0, 1])], ["aab"], "have a cycle"),
        ([(ROWS, [-1, 0, 3])], ["aab"], "must be 3 integers"),
        ([(ROWS, [-1, 0])], ["aab"], "must be 3 integers"),
        ([ROWS, ROWS[:, :2]], ["aab", "abb"], r"X\[1\] has 2 features"),
        ([ROWS], ["ab"], "a label for each of the 3 nodes"),
        ([ROWS], [ROWS[:, :1]], "a label for each of the 3 nodes"),
        ([ROWS], [[1, "O", "O"]], "text alone"),
        ([ROWS * 1e200], ["aab"], "Rescale"),
        ([ROWS], ["aab", "abb"], "1 examples, but y has 2"),
        (ROWS, "aab", r"pass \[X\]"),
        ([ROWS * np.nan], ["aab"], "NaN"),
        ([[], []], [[], []], "is empty"),
        (
            [pd.DataFrame(ROWS, columns=list(names)) for names in ("abc", "cba")],
            ["aab"] * 2,
            "names",
        ),
        ([sparse.csr_array(([1.0], [7], [0, 1, 1]), (2, 3))], ["ab"], "indices"),
    ],
)
def test_bad_input_is_named(tagger, X, y, message):
    with pytest.raises(ValueError, match=message):
        tagger().fit(X, y)


@every_tagger
def test_grid_search_works(tagger, chains):
    search = GridSearchCV(
        tagger(random_state=0), {"C": [0.1, 1], "prior": ["gaussian", "laplace"]}, cv=2
    )
    assert search.fit(*chains).best_score_ > 0.95


def test_the_laplace_prior_ignores_noise(random):
    data = noisy_chains(random)
    gaussian, laplace = (
        model.fit(data.X[:50], data.y[:50]).score(data.X[50:], data.y[50:])
        for model in (
            MaxMarginTagger(0.01, random_state=0),
            MaxMarginTagger(50, prior="laplace", prior_strength=1e4, random_state=0),
        )
    )
    assert laplace > gaussian + 0.03


@pytest.mark.parametrize("prior", ["gaussian", "laplace"])
def test_one_hidden_state_is_the_plain_tagger(prior, chains):
    plain = MaxMarginTagger(prior=prior, random_state=0).fit(*chains)
    latent = LatentMaxMarginTagger(1, prior=prior, random_state=0).fit(*chains)
    assert_allclose(latent.coef_[0], plain.coef_, atol=1e-9)
    assert_allclose(latent.transitions_, plain.transitions_, atol=1e-9)


def test_hidden_styles_learn_what_one_set_of_weights_cannot_and_the_rounds_descend(
    random, monkeypatch
):
    descents = []
    monkeypatch.setattr(
        base, "descend", lambda *a, **k: descents.append(descend(*a, **k)) or descents[-1]
    )
    corners = random.integers(2, size=(40, 4, 2))
    X, y = list(random.normal(2.0 * corners - 1, 0.4)), corners.sum(axis=2) % 2
    model = LatentMaxMarginTagger(
        4, hidden_prior_strength=0.1, tol=1e-6, temperature=5, random_state=0
    )
    assert model.fit(X, y).score(X, y) > 0.9
    assert MaxMarginTagger(random_state=0).fit(X, y).score(X, y) < 0.75
    objectives = descents[0].objectives
    assert objectives[-1] < 0.98 * objectives[0]
    assert all(after <= before * (1 + 1e-4) for before, after in pairwise(objectives))


def test_a_strong_hidden_prior_is_the_frozen_one(chains, random):
    X, y = [x + 3 * random.normal(size=x.shape) for x in chains[0]], chains[1]
    weak, strong, frozen = (
        LatentMaxMarginTagger(
            3, C=1, hidden_prior_strength=strength, tol=1e-5, max_iter=3000, random_state=0
        ).fit(X, y)
        for strength in (0.3, 1e4, np.inf)
    )
    assert_allclose(strong.coef_, frozen.coef_, atol=0.01)
    assert strong.history_[-1] == pytest.approx(frozen.history_[-1], rel=1e-3)
    assert weak.history_[-1] < 0.9 * frozen.history_[-1]


def test_sum_product_matches_enumeration(random):
    parents, allowed = np.array([-1, 0, 0, 2, -1]), random.random((5, 3)) < [1, 0.6, 0.6]
    scores, transitions = random.normal(size=(5, 3)), random.normal(size=(3, 3))
    labellings = [y for y in product(range(3), repeat=5) if allowed[np.arange(5), y].all()]
    features = np.array([labelling_features(np.eye(5), parents, y, 3) for y in labellings])
    totals = np.sum(features * np.vstack([scores, transitions.T]), axis=(1, 2))
    log_partition, by_node, by_edge = marginals(scores, transitions, parents, allowed)
    assert log_partition == pytest.approx(logsumexp(totals))
    assert_allclose(np.vstack([by_node, by_edge.T]), np.tensordot(softmax(totals), features, 1))


def test_our_crf_on_chains_is_crfsuites(random):
    data = noisy_chains(random)
    X, y = [x[:, :10] for x in data.X[:150]], data.y[:150]
    ours, peer = (
        np.array(crf.fit(X[:50], y[:50]).predict(X))
        for crf in (TreeCRF(random_state=0), CRFsuite())
    )
    assert np.mean(ours == peer) > 0.995
