"""Files of table models. ``test_column_types`` saves and loads each type of column."""

import json
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from multicond import TableClassifier, TableModel, TableRegressor, load, save
from tests.support import stored_models
from tests.support.estimators import TABLE_MODELS
from tests.support.messy_table import customers, spending, tiers, tiny, with_gaps
from tests.support.model_files import rewrite_header

X = customers(60)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.mark.parametrize("estimator", TABLE_MODELS)
@pytest.mark.parametrize("suffix", ["", "-regressions"], ids=["of 0.2", "with regressions"])
def test_files_of_format_2_still_open_and_answer_the_same(estimator, suffix):
    name = f"{estimator.__name__}{suffix}"
    model = load(stored_models.FOLDER / f"{name}.npz")
    stored, found = (
        json.loads((stored_models.FOLDER / f"{name}.json").read_text()),
        stored_models.answers(model),
    )
    assert type(model) is estimator
    for question, answer in stored.items():  # Single precision rounds by the processor.
        assert_allclose(found[question], answer, rtol=2e-3, atol=2e-3, err_msg=question)
    types = stored_models.rows(60).dtypes
    assert model.sample(2).dtypes[: len(types)].to_dict() == types.to_dict()


@pytest.mark.parametrize("name", stored_models.TABLE_PREDICTORS)
def test_files_with_trees_effects_and_a_trend_answer_the_same_without_lightgbm(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    model = load(stored_models.FOLDER / f"{name}.npz")
    assert model.trees_
    assert model.forecast_.form
    assert {each.vocabulary is None for each in model.schema_.effects} == {True, False}
    found = stored_models.predictor_answers(model)
    for question, answer in json.loads((stored_models.FOLDER / f"{name}.json").read_text()).items():
        assert_allclose(found[question], answer, rtol=2e-3, atol=2e-3, err_msg=question)


def test_a_file_with_rules_keeps_them_and_draws_within_them():
    model, real = load(stored_models.FOLDER / "TableModel-rules.npz"), stored_models.bookings()
    stored = json.loads((stored_models.FOLDER / "TableModel-rules.json").read_text())
    assert stored_models.rule_answers(model) == stored
    assert len({type(rule) for rule in model.rules_}) == 8
    drawn = model.sample(1000, gaps=True)
    assert_allclose(drawn["total"], drawn["cost"] + drawn["fee"].fillna(0))
    assert drawn["end"].sub(drawn["start"]).dt.days.between(1, 13).all()
    assert set(drawn["weekday"]) == set(real["weekday"])
    assert set(drawn["city"]) - set(real["city"]) == {"(rare)"}
    assert drawn["nights"].isna().mean() == pytest.approx(0.1, abs=0.04)
    assert drawn["rate"].mean() == pytest.approx(real["rate"].mean(), abs=4)


def test_column_names_of_any_type_survive(path):
    names = [
        *[3, 2.5, None, ("a", 1), b"a", Decimal("1.10"), date(2020, 1, 2), time(3, tzinfo=UTC)],
        datetime(2021, 10, 31, 2, 30, tzinfo=ZoneInfo("Europe/Paris"), fold=1),
        *[pd.Timestamp("2020-01-01 00:00:00.000000001"), pd.Timedelta(1), timedelta(-1, 2, 3)],
        *[pd.Period("2020Q1"), pd.Interval(pd.Timestamp(0), pd.Timestamp(1), "left")],
    ]
    frame = pd.DataFrame(np.random.default_rng(0).random((20, len(names))), columns=names)
    save(model := tiny(TableModel).fit(frame), path)
    found = load(path).sample().columns.tolist()
    assert [(type(name), str(name)) for name in found] == [(type(n), str(n)) for n in names]
    assert_array_equal(load(path).score_samples(frame.iloc[:, ::-1]), model.score_samples(frame))


def test_a_file_holds_no_identifier_and_does_not_grow_with_the_rows(path):
    sizes = []
    for n_rows in 1500, 4500:
        frame = customers(n_rows)[["age", "income", "noise"]]
        names = [f"secret {i}" for i in range(n_rows)]
        with pytest.warns(UserWarning, match="identifier-like 'name', 'code'"):
            model = tiny(TableModel).fit(frame.assign(name=names, code=pd.Categorical(names)))
        save(model, path)
        with np.load(path, allow_pickle=False) as arrays:
            assert "secret" not in arrays["header"].item()
            sizes.append(sum(array.nbytes for array in arrays.values()))
    assert sizes[1] < 1.1 * sizes[0]


def test_a_pipeline_with_an_imputer_survives(path):
    gappy = with_gaps(X[["age", "income"]])
    pipeline = make_pipeline(tiny(TableModel), tiny(TableClassifier)).fit(gappy, tiers(X))
    save(pipeline, path)
    assert_array_equal(load(path).predict_proba(gappy), pipeline.predict_proba(gappy))


def test_only_known_records_are_built(path):
    def rename(header):
        assert header["format"] == 3
        header["model"] = json.loads(
            json.dumps(header["model"]).replace('"tables.Member"', '"Popen"')
        )

    save(tiny(TableRegressor).fit(X, spending(X)), path)
    rewrite_header(path, rename)
    with pytest.raises(ValueError, match="holds a Popen"):
        load(path)


def test_what_cannot_be_stored_is_named_and_nothing_is_written(path):
    model = tiny(TableModel).fit(X.assign(colour=list(Enum("Colour", "RED BLUE")) * 30))
    with pytest.raises(TypeError, match="cannot store a Colour"):
        save(model, path)
    assert not list(path.parent.iterdir())
