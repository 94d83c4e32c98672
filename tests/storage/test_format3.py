"""The files that release 0.3 wrote open, and answer as they did."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from multicond import load
from multicond.study.planning.loading import load_experiment
from tests.support.estimators import ESTIMATORS
from tests.support.format3 import FOLDER, MODELS


def test_every_estimator_has_a_file():
    assert {each.__name__ for each in ESTIMATORS} <= {name.partition("-")[0] for name in MODELS}


@pytest.mark.filterwarnings("ignore:.*(far beyond|percentages as fractions)")
@pytest.mark.parametrize("name", MODELS)
def test_a_model_answers_as_it_did(name):
    assert json.loads(np.load(FOLDER / f"{name}.npz")["header"].item())["format"] == 3
    stored = json.loads((FOLDER / f"{name}.json").read_text())
    found = MODELS[name][1](load(FOLDER / f"{name}.npz"))
    assert found.keys() == stored.keys()
    for question, answer in stored.items():
        if question != "words" and np.asarray(answer).dtype.kind == "f":
            assert_allclose(found[question], answer, rtol=1e-3, atol=1e-4)
        else:
            assert found[question] == answer


def test_the_experiment_that_compare_wrote_is_valid():
    assert "hybrid" in load_experiment(FOLDER / "experiment.yaml").methods
