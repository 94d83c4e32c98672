"""The path of ridge regressions, against scikit-learn's solution for each penalty."""

import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge

from multicond.solvers.ridge import ridge_path


def test_every_penalty_and_response_is_solved(random):
    X = sparse.random_array((60, 90), density=0.1, rng=random, format="csr") / 2
    responses = np.column_stack([random.normal(size=(60, 2)), np.zeros(60)])
    weights, penalties = random.integers(3, size=60) / 2, np.array([3, 0.1, 30])
    for penalty, found in zip(penalties, ridge_path(X, responses, weights, penalties), strict=True):
        ridge = Ridge(penalty, fit_intercept=False).fit(X.toarray(), responses, weights)
        assert_allclose(found, ridge.coef_.T, atol=0.01 * np.abs(ridge.coef_).max())
