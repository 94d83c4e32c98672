"""Forward selection against a least-squares fit of every candidate at every step."""

import numpy as np
from numpy.testing import assert_allclose

from multicond.solvers.forward_selection import forward_selection


def test_each_step_takes_the_best_feature_until_none_is_significant(random):
    features = random.normal(size=(12, 12)) @ random.normal(size=(12, 80))
    features[5], features[6] = features[1], 0
    response = features[[1, 3, 8]].T @ [2, -1, 0.5] + random.normal(size=80)
    features, response = features - features.mean(axis=1)[:, None], response - response.mean()

    def squares(chosen):
        slopes = np.linalg.lstsq(features[chosen].T, response)[0]
        return round(np.sum((response - slopes @ features[chosen]) ** 2), 6)

    expected = []
    while True:
        best = min(range(12), key=lambda j: squares([*expected, j]))
        before, after = squares(expected), squares([*expected, best])
        if (before - after) / (after / (80 - len(expected) - 2)) <= 8:
            break
        expected.append(best)
    chosen, slopes = forward_selection(features, response, 8, 12)
    assert chosen.tolist() == expected
    assert 3 <= len(expected) < 10
    assert_allclose(slopes, np.linalg.lstsq(features[chosen].T, response)[0])
    assert forward_selection(features, response, 8, 2)[0].tolist() == expected[:2]
