"""Adam against its definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from multicond.solvers.adam import adam_step, new_adam


@pytest.mark.parametrize("decay", [0.9, 0.999])
def test_adam_follows_its_definition(random, decay):
    values, penalties = random.normal(size=9).astype("f4"), np.arange(9) / 4
    adam, expected, mean, square = new_adam(penalties, decay), values.astype(float), 0, 0
    for t in range(1, 6):
        gradient = random.normal(size=9).astype("f4")
        slope = gradient / 4 - penalties * expected
        mean, square = 0.9 * mean + 0.1 * slope, decay * square + (1 - decay) * slope**2
        expected += 0.1 * mean / (1 - 0.9**t) / np.sqrt(square / (1 - decay**t))
        adam_step(adam, values, gradient, 1 / 4, 0.1, t)
        assert not gradient.any()
    assert_allclose(values, expected, atol=1e-5)
