import numpy as np
import pandas as pd
import pytest

from multicond import Harmonium, HarmoniumClassifier, MixtureClassifier
from multicond.solvers.objective import parse_terms, resolve_objective


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("joint", {2: (1, 0), 0: (0, -1)}),
        ("conditional", {2: (1, -1)}),
        ("multi", {2: (1, -0.8), 0: (-0.2, 0)}),
        ("hybrid", {2: (1, -0.8), 0: (0, -0.2)}),
    ],
)
def test_named_objectives_are_the_papers_signed_marginals(name, expected):
    marginals = resolve_objective(parse_terms(name, 0.25, None), None, 2).marginals
    found = {len(m.columns): pytest.approx((m.with_label, m.without_label)) for m in marginals}
    assert found == expected


@pytest.mark.parametrize("estimator", [MixtureClassifier, HarmoniumClassifier])
@pytest.mark.parametrize(
    ("objective", "views", "message"),
    [
        ({"a|b": 1}, {"a": [0, 1], "b": [1, 2]}, "overlap: both have column 1"),
        ({"a|x": 1}, {"a": [0]}, "overlap"),
        ({"y|y": 1}, None, "overlap: both have the label"),
        ({"y|audio": 1}, {"video": [0]}, "unknown name 'audio'.*video"),
        ({"y|": 1}, None, "unknown name ''"),
        ({"y|x|x": 1}, None, "more than one"),
        ({"y|x": -1}, None, "finite number >= 0"),
        ({"y|x": 0}, None, "positive weight"),
        ({"y|a": 1}, {"a": [3]}, "unknown column 3"),
        ({"y|a": 1}, {"a": ["hue"]}, "unknown column 'hue'.*'p', 'q', 'r'"),
        ({"y|a": 1}, {"a": []}, "no columns"),
        ("joint", {"y": [0]}, "cannot be called 'y'"),
    ],
)
def test_bad_objectives_are_refused_by_name(estimator, objective, views, message):
    X = pd.DataFrame(np.eye(6, 3), columns=list("pqr"))
    with pytest.raises(ValueError, match=message):
        estimator(objective=objective, views=views).fit(X, [0, 1] * 3)


def test_views_by_name_position_and_slice_agree(random):
    X, y = pd.DataFrame(random.normal(size=(40, 3)), columns=list("pqr")), np.arange(40) % 2
    fits = [
        MixtureClassifier(1, objective={"y|a": 1, "x": 1}, views={"a": view}, random_state=0).fit(
            X, y
        )
        for view in (["q", "r"], [2, 1], slice(1, None))
    ]
    assert len({fit.objective_value_ for fit in fits}) == 1


def test_the_unlabelled_harmonium_refuses_a_label():
    with pytest.raises(ValueError, match="HarmoniumClassifier"):
        Harmonium(objective={"y|x": 1}).fit(np.eye(3))
