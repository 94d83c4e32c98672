"""Sum-product against enumeration."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax

from multicond.solvers.sum_product import tree_marginals


@pytest.mark.parametrize("scale", [1, 30])
def test_a_forest_with_forbidden_labels_and_pairs(random, scale):
    parents, children = np.array([-1, 0, 0, 2, -1, 4]), np.array([1, 2, 3, 5])
    scores, transitions = scale * random.normal(size=(6, 3)), scale * random.normal(size=(3, 3))
    scores[2, 1] = transitions[0, 2] = -np.inf
    every = np.array(list(product(range(3), repeat=6)))
    pairs = every[:, parents[children]], every[:, children]
    totals = scores[range(6), every].sum(axis=1) + transitions[pairs].sum(axis=1)
    chances, edges = softmax(totals), np.zeros((3, 3))
    np.add.at(edges, pairs, chances[:, None])

    found = tree_marginals(parents, scores, transitions)
    assert found.log_partition == pytest.approx(logsumexp(totals))
    assert_allclose(found.nodes, np.tensordot(chances, np.eye(3)[every], 1), atol=1e-10)
    assert_allclose(found.edges, edges, atol=1e-10)
