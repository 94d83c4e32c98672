"""MARS as a classifier, against R's mda package and on cases with a known answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError

from multicond.baselines.mars import MARSClassifier, evaluate, grow


def four_classes():
    """Return 306 rows whose classes depend on a product, a kink and a slope."""
    random = np.random.RandomState(0)
    X = random.uniform(-2, 2, (306, 4))
    scores = np.column_stack([X[:, 0] * X[:, 1], np.abs(X[:, 2]) - 1, X[:, 0], np.full(306, 0.3)])
    return X, (scores + random.normal(0, 0.3, scores.shape)).argmax(axis=1)


# From mda 0.5-3, with the rows above in d:
#   fit <- fda(y ~ ., d[1:300, ], method = mars, degree = degree)
#   length(fit$fit$selected.terms) - 1
#   predict(fit, d[301:306, ], dimension = dimension)
#   apply(predict(fit, d[301:306, ], type = "posterior", dimension = dimension), 1, max)
FROM_R = {
    (2, 3): (11, "121200", [0.9707029, 0.9758990, 0.9932316, 0.9999931, 0.9994242, 0.9999087]),
    (2, 1): (11, "020200", [0.4062794, 0.9553043, 0.4115336, 0.9999834, 0.4158433, 0.3823223]),
    (1, 2): (7, "321200", [0.5556743, 0.7421440, 0.8233470, 0.9812911, 0.5901742, 0.4460251]),
}


@pytest.mark.parametrize(("degree", "dimension"), FROM_R)
def test_it_matches_flexible_discriminant_analysis_in_r(degree, dimension):
    (X, y), (n_terms, classes, probabilities) = four_classes(), FROM_R[degree, dimension]
    penalty = 3 if degree > 1 else 2  # R's default
    model = MARSClassifier(degree, penalty=penalty, n_components=dimension).fit(X[:300], y[:300])
    assert len(model.terms_) == n_terms
    assert "".join(map(str, model.predict(X[300:]))) == classes
    assert_allclose(model.predict_proba(X[300:]).max(axis=1), probabilities, atol=1e-6)


def test_the_forward_pass_recovers_a_planted_knot_and_stops():
    X = np.column_stack([np.random.default_rng(0).normal(size=100), np.arange(1.0, 101)])
    targets = np.abs(X[:, 1:] - 60)
    terms = grow(X, targets, degree=2, max_steps=5)
    assert terms == [(), ((1, 60, 1),), ((1, 60, -1),)]
    assert_allclose(evaluate(terms, X) @ [0, 1, 1], targets[:, 0])


def test_the_units_of_the_columns_do_not_matter():
    X, y = four_classes()
    moved = X * [1e-3, 1, 1e3, 5] + [1, -1e3, 0, 7]
    expected = MARSClassifier().fit(X, y).predict_proba(X)
    assert_allclose(MARSClassifier().fit(moved, y).predict_proba(moved), expected, atol=1e-6)


def test_with_nothing_to_learn_it_predicts_the_class_shares():
    X, y = np.ones((8, 2)), ["b"] * 6 + ["a"] * 2
    with pytest.raises(NotFittedError):
        MARSClassifier().predict(X)
    model = MARSClassifier().fit(X, y)
    assert_allclose(model.predict_proba(X[:1]), [[0.25, 0.75]])
    assert model.predict(X[:1]).tolist() == ["b"]
