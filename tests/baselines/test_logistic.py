import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from multicond.baselines.logistic import PenalisedLogistic


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("C", [0.02, 3])
def test_the_gradient_of_the_stated_objective_vanishes(C, container, random):
    X = random.normal(size=(60, 3))
    y = (X + random.normal(size=X.shape)).argmax(axis=1)
    model = PenalisedLogistic(C).fit(container(X), y)
    errors = np.eye(3)[y] - model.predict_proba(container(X))
    assert_allclose(C * errors.T @ X, model.coef_, atol=0.02 * C)
