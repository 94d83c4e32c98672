"""A category that `fit` did not see is as surprising as new categories are rare in its column."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import multicond
from multicond import TableClassifier, TableModel
from multicond.models.tables.encoding.new_values import good_turing
from tests.support import stored_models
from tests.support.estimators import TABLE_MODELS
from tests.support.messy_table import tiny

pytestmark = pytest.mark.filterwarnings("ignore:y has")


def people(n, random):
    status = random.choice(["married", "single", "widowed"], n)
    return pd.DataFrame({"status": status, "age": random.normal(50, 9, n), "land": "NL"})


@pytest.mark.parametrize("estimator", TABLE_MODELS)
def test_a_typo_is_the_oddest_cell_and_a_gap_is_not_scored(estimator, random, tmp_path):
    X = people(400, random)
    multicond.save(tiny(estimator).fit(X, np.arange(400) % 2), tmp_path / "model.npz")
    rows = X[:3].assign(status=["marrried", None, "single"], land=["NL", "NL", "N"], age=50.0)
    surprise = multicond.load(tmp_path / "model.npz").surprise(rows)
    assert surprise.idxmax(axis=1).tolist() == ["status", "age", "land"]
    assert_allclose(surprise["status"][:2], [np.log(401), np.nan])


def test_a_typo_in_the_label_is_surprising(random):
    X = people(400, random)
    model = tiny(TableClassifier).fit(X[["age"]], X["status"])
    assert_allclose(model.surprise(X[:2], ["marrried", None])["status"], [np.log(401), np.nan])


def test_the_estimate_is_the_share_of_cells_that_are_new_when_left_out(random):
    values, weights = random.zipf(1.5, 200).clip(max=1000).astype(float), random.random(200)
    is_new = [value not in np.delete(values, i) for i, value in enumerate(values)]
    expected = np.average([*is_new, True], weights=[*weights, weights.mean()])
    assert good_turing(np.append(values, np.nan), np.append(weights, 9)) == pytest.approx(expected)


@pytest.mark.parametrize("rows_per_person", [1, 3])
def test_among_many_levels_new_ones_are_as_common_as_their_surprise_says(rows_per_person, random):
    towns = np.repeat([f"town {k}" for k in random.zipf(1.5, 2000)], rows_per_person)
    X, n = people(len(towns), random).assign(town=towns), 500 * rows_per_person
    model = tiny(TableModel).fit(X[:n], groups=np.arange(n) // rows_per_person)
    is_new = ~X["town"][n:].isin(towns[:n])
    chances = np.exp(-model.surprise(X[n:])["town"][is_new])
    assert_allclose(
        chances, is_new.mean(), atol=0.05
    )  # three standard errors, beside a mean of 0.1


def test_the_placeholder_in_a_drawn_row_is_no_typo(random):
    X = people(100, random)
    X.loc[:2, "status"] = "engaged"
    assert tiny(TableModel).fit(X).surprise(X[:1].assign(status="(rare)"))["status"].isna().all()


def test_a_model_of_release_0_2_finds_a_typo_too():
    model = multicond.load(stored_models.FOLDER / "TableModel.npz")
    surprise = model.surprise(stored_models.rows(1).assign(text="a typo"))
    assert 3 < surprise["text"][0] < 6
