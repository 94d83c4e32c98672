"""Files of pipelines with scikit-learn's steps."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)

from multicond import Harmonium, load, save
from multicond.storage.steps import INTERCHANGEABLE_VERSIONS, STEPS
from multicond.utils.errors import InputError
from tests.support.model_files import rewrite_header
from tests.support.stored_models import FOLDER, LABELS, orders, pipeline, pipeline_answers

X = orders()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def replace_in_header(path, old, new):
    def change(header):
        text = json.dumps(header["model"])
        assert old in text
        header["model"] = json.loads(text.replace(old, new))

    rewrite_header(path, change)


@pytest.mark.filterwarnings("ignore:Found unknown categories")
def test_a_pipeline_of_every_step_predicts_and_refits_the_same(path):
    save(model := pipeline().fit(X, LABELS), path)
    header = np.load(path, allow_pickle=False)["header"].item()
    assert [name for name in STEPS if f'"{name}"' not in header] == []
    loaded, new = load(path), X.assign(shop="unseen", note="rain, soup and hail")
    for each in model, loaded:
        each[0].named_transformers_["ordinal"].set_params(
            handle_unknown="use_encoded_value", unknown_value=9
        )
    assert_array_equal(loaded.decision_function(new), model.decision_function(new))
    assert pipeline_answers(loaded) == pipeline_answers(model)
    assert pipeline_answers(clone(loaded).fit(X, LABELS)) == pipeline_answers(model)


def test_set_output_survives(path):
    columns = make_column_transformer(
        (OneHotEncoder(sparse_output=False), make_column_selector("shop")),
        (Harmonium(2, max_iter=1, random_state=0), ["count", "is_paid"]),
        ("passthrough", ["weight"]),
        verbose_feature_names_out=False,
    )
    model = make_pipeline(columns, Harmonium(2, max_iter=1)).set_output(transform="pandas")
    save(model.fit(X.fillna({"shop": "none"})), path)
    rows = X.dropna()
    for steps in slice(1), slice(2):
        found, expected = load(path)[steps].transform(rows), model[steps].transform(rows)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize(
    ("step", "data"),
    [
        (SimpleImputer(strategy="most_frequent"), X[["shop", "count"]]),
        (SimpleImputer(missing_values=pd.NA, strategy="constant"), X[["shop"]].astype("string")),
        (SimpleImputer(), X[["price"]].assign(empty=np.nan).astype(np.float32)),
        (OneHotEncoder(drop="if_binary", dtype=int, sparse_output=False), X[["is_paid", "price"]]),
        (OneHotEncoder(sparse_output=False), pd.DataFrame({"day": pd.to_datetime([0, 1])})),
        (OrdinalEncoder(categories=[[4, 3, 2, 1, 0]]), X[["count"]].astype(object)),
        (OrdinalEncoder(max_categories=2), X[["shop"]].astype("category")),
        (StandardScaler(with_mean=False, with_std=False), X[["price"]]),
        (RobustScaler(with_centering=False, with_scaling=False), X[["price"]]),
        (CountVectorizer(vocabulary={"wind", "rain", "salt"}, dtype=bool), X["note"]),
        (TfidfVectorizer(analyzer="char_wb", use_idf=False, dtype=np.float32), X["note"]),
    ],
    ids=lambda each: type(each).__name__,
)
@pytest.mark.filterwarnings("ignore:Skipping features")
def test_a_step_transforms_the_same_whatever_its_options(step, data, path):
    save(step.fit(data), path)
    found, expected = (each.transform(data) for each in (load(path), step))
    assert (type(found), found.dtype) == (type(expected), expected.dtype)
    dense = (each.toarray() if hasattr(each, "toarray") else each for each in (found, expected))
    assert_array_equal(*dense)
    assert_array_equal(load(path).get_feature_names_out(), step.get_feature_names_out())


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (CountVectorizer(tokenizer=str.split), "callable split, which is in CountVectorizer.tok"),
        (FunctionTransformer(np.log1p), "callable log1p, which is in FunctionTransformer.func"),
        (type("StandardScaler", (StandardScaler,), {})(), "cannot store a StandardScaler"),
        (make_column_transformer(("drop", lambda _: [0])), "<lambda>.*ColumnTransformer.transf"),
    ],
)
@pytest.mark.filterwarnings("ignore:The parameter 'token_pattern'")
def test_code_is_refused_by_name(step, message, path):
    step.fit(X["note"] if isinstance(step, CountVectorizer) else X[["count"]])
    with pytest.raises(TypeError, match=message):
        save(step, path)
    assert not path.exists()


@pytest.mark.parametrize("version", sorted(INTERCHANGEABLE_VERSIONS))
def test_files_of_each_version_of_scikit_learn_answer_the_same(version):
    path = min(FOLDER.parent.glob(f"*/scikit-learn-{version}.npz"))
    assert f'"{version}.' in np.load(path)["header"].item()
    stored, found = json.loads(path.with_suffix(".json").read_text()), pipeline_answers(load(path))
    assert found["names"] == stored["names"]
    assert_allclose(found["scores"], stored["scores"], atol=1e-7)


def test_a_file_from_a_later_scikit_learn_opens_unless_it_uses_a_new_option(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sklearn.__version__", "7.0.1")
        save(model := make_pipeline(StandardScaler(with_mean=False)).fit(X[["count"]]), path)
    replace_in_header(path, '["copy", true]', '["copy", true], ["new", 1]')
    replace_in_header(path, '["memory", null]', '["memory", null], ["newer", 1]')
    with pytest.warns(UserWarning, match="written with scikit-learn 7.0.1"):
        assert_array_equal(load(path).transform(X[["count"]]), model.transform(X[["count"]]))
    replace_in_header(path, '["with_mean"]', '["with_mean", "new"]')
    with pytest.raises(InputError, match=r"sets 'new'.*Load it with scikit-learn 7.0.1"):
        load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"TfidfVectorizer"', '"Popen"', "holds a Popen"),
        ('"numpy.float64"', '"numpy.load"', "damaged"),
        ('["and", 0]', '["and", 99]', "vocabulary_ skips"),
        ('["n_features_in_", 11]', '["n_features_in_", 12]', "idf_ has shape"),
    ],
)
def test_only_known_and_sound_steps_are_built(old, new, message, path):
    save(TfidfVectorizer().fit(X["note"]), path)
    replace_in_header(path, old, new)
    with pytest.raises(InputError, match=message):
        load(path)
