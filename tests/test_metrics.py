import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity

from multicond.metrics import mean_average_precision, retrieval, retrieval_curve
from multicond.metrics.retrieval import retrieval_by_query
from tests.support.references import precision_over_tie_orders


def test_without_ties_it_is_scikit_learns_average_precision(random):
    queries, items = random.normal(size=(30, 5)), random.normal(size=(200, 5))
    asked, labels = random.choice(list("abc"), 30), random.choice(list("abc"), 200)
    pairs = zip(asked, cosine_similarity(queries, items), strict=True)
    expected = np.mean([average_precision_score(labels == label, row) for label, row in pairs])
    for form in np.asarray, sparse.csr_array:
        assert mean_average_precision(form(queries), asked, form(items), labels) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("seed", range(12))
def test_with_ties_it_is_the_mean_over_their_orders(seed):
    random = np.random.default_rng(seed)
    angles = random.permutation(np.repeat(random.permutation([0.1, 0.5, 0.9, 2]), [5, 1, 3, 2]))
    items = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(1, 9, (11, 1))
    relevant, recall = np.append(True, random.random(10) < 0.5), np.arange(1, 11) / 10
    average, curve = precision_over_tie_orders(np.cos(angles), relevant, recall)
    arguments = [[1, 0]], [True], items, relevant
    assert mean_average_precision(*arguments) == pytest.approx(average)
    assert_allclose(retrieval_curve(*arguments, recall=recall)[1], curve)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array])
def test_repeated_queries_get_the_scores_of_their_own_vector_and_label(form, random, monkeypatch):
    monkeypatch.setattr(retrieval, "BLOCK_SIMILARITIES", 16)  # two queries in a block
    copies, labels = [0, 1, 0, 2, 3, 1, 0, 4], np.array(list("aabbaaba"))
    vectors, items = random.normal(size=(3, 4)), random.normal(size=(5, 4))
    chosen, asked = [2, 2, 0, 2, 1, 0, 0, 2, 1], list("aabbabaab")
    cosines, recall = cosine_similarity(vectors, items)[chosen][:, copies], np.array([0.3, 1])
    ours = retrieval_by_query(form(vectors[chosen]), asked, items[copies], labels, recall)
    for row, label, average, curve in zip(cosines, asked, *ours, strict=True):
        expected_average, expected_curve = precision_over_tie_orders(row, labels == label, recall)
        assert average == pytest.approx(expected_average)
        assert_allclose(curve, expected_curve)


def test_a_repeated_query_is_ranked_once(monkeypatch):
    sort_rows = Mock(wraps=retrieval.sort_rows)
    monkeypatch.setattr(retrieval, "sort_rows", sort_rows)
    mean_average_precision(np.eye(2)[[0, 1, 0, 0, 1]], list("abbab"), np.eye(2), ["a", "b"])
    assert sum(len(call.args[0]) for call in sort_rows.call_args_list) == 3


def test_one_large_tie_is_negative_hypergeometric():
    labels, ahead = np.arange(5000) < 1200, np.arange(3801)
    _, ours = retrieval_curve([[0]], [True], np.ones((5000, 1)), labels, recall=[0.001, 0.5, 1])
    expected = [
        stats.nhypergeom.pmf(ahead, 5000, 3800, n) @ (n / (n + ahead)) for n in (2, 600, 1200)
    ]
    assert_allclose(ours, expected, rtol=1e-8)


def test_a_query_with_nothing_relevant_scores_zero():
    assert mean_average_precision(np.eye(2), ["a", "z"], np.eye(2), ["a", "b"]) == 0.5


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="2 columns and the database 3"):
        mean_average_precision(np.eye(2), [0, 1], np.eye(3), [0, 1, 2])
    with pytest.raises(ValueError, match="inconsistent"):
        mean_average_precision(np.eye(2), [0, 1], np.eye(2), [0])
    with pytest.raises(ValueError, match="recall"):
        retrieval_curve(np.eye(2), [0, 1], np.eye(2), [0, 1], recall=[0, 1])


def test_the_similarity_matrix_is_never_held_whole(random):
    points, labels = random.normal(size=(6000, 3)), np.arange(6000) % 3
    retrieval_curve(points[:2], labels[:2], points, labels)
    tracemalloc.start()
    retrieval_curve(points, labels, points, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 6000  # a byte for each pair
