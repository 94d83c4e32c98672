import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

from multicond import Harmonium, MixtureClassifier, load, save
from multicond.storage import FORMAT
from tests.support import stored_models
from tests.support.estimators import ESTIMATORS, TABLE_MODELS, fitted, outputs, table
from tests.support.model_files import rewrite_header

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.fixture
def frame(random):
    return pd.DataFrame(table(random, 40, 3)[0], columns=["größe", "a b", "=c"])


@pytest.fixture
def saved(frame, tmp_path):
    save(MixtureClassifier(max_iter=2).fit(frame, np.arange(40) % 2), tmp_path / "model.npz")
    return tmp_path / "model.npz"


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    "classes", [["NA", "é"], [-1, 1], [False, True], pd.Series(["a", "b"]).array]
)
def test_a_loaded_model_is_the_saved_one(estimator, classes, frame, tmp_path):
    model = estimator(max_iter=3, random_state=np.random.RandomState(0))
    labels = pd.Series([0.5, 2.0] if is_regressor(model) else classes)
    fitted(model, frame, labels.iloc[np.arange(40) % 2])
    save(model, tmp_path / "no suffix")
    loaded = load(tmp_path / "no suffix")
    assert type(loaded) is estimator
    assert_array_equal(outputs(loaded, frame), outputs(model, frame))
    if estimator in TABLE_MODELS:
        pd.testing.assert_frame_equal(loaded.sample(3), model.sample(3))
    elif hasattr(model, "sample"):
        assert_equal(loaded.sample(3), model.sample(3))
    for name in vars(model).keys() - {"random_state"}:
        assert repr(getattr(loaded, name)) == repr(getattr(model, name))


def test_every_way_of_naming_a_view_survives(frame, tmp_path):
    views = {"a": ("größe",), "b": slice(1, 3), "c": np.array([0]), "d": range(2)}
    model = Harmonium(views=views, units={"a": "categorical", "b": "gaussian"}, max_iter=2).fit(
        frame
    )
    save(model, tmp_path / "model.npz")
    assert repr(load(tmp_path / "model.npz").views) == repr(views)
    assert_array_equal(load(tmp_path / "model.npz").transform(frame), model.transform(frame))


@pytest.mark.parametrize(
    "name",
    [*(e.__name__ for e in ESTIMATORS if e not in TABLE_MODELS), "TableEncoder", "TextEncoder"],
)
def test_files_of_format_1_still_open(name):
    stored = json.loads((FIXTURES / f"{name}.json").read_text())
    model, X = load(FIXTURES / f"{name}.npz"), pd.DataFrame(stored["X"])
    assert_allclose(outputs(model, X), stored["outputs"], atol=1e-10)
    assert getattr(model, "classes_", np.empty(0)).tolist() == stored["classes"]


@pytest.mark.parametrize("keep", [0, 3, 500, -20])
def test_a_truncated_file_is_named_as_such(saved, keep):
    saved.write_bytes(saved.read_bytes()[:keep])
    with pytest.raises(ValueError, match=r"^[^\n]*model.npz is truncated[^\n]*$"):
        load(saved)


def test_a_later_format_is_named_as_such(saved):
    rewrite_header(saved, lambda header: header.update(format=FORMAT + 1))
    with pytest.raises(ValueError, match=rf"has format {FORMAT + 1}.*Upgrade"):
        load(saved)


def test_an_array_of_another_shape_is_named_as_damage(saved):
    arrays = dict(np.load(saved))
    np.savez(saved, **arrays | {"array_1": arrays["array_1"][:-1]})
    with pytest.raises(ValueError, match=r"damaged.*array_1 has shape"):
        load(saved)


def test_only_known_classes_are_built(saved):
    rewrite_header(saved, lambda header: header["model"]["estimator"].__setitem__(0, "save"))
    with pytest.raises(ValueError, match="holds a save"):
        load(saved)


@pytest.mark.parametrize("name", [e.__name__ for e in ESTIMATORS if e not in TABLE_MODELS])
def test_a_file_of_format_1_gains_all_that_a_new_fit_has(name, tmp_path):
    stored = json.loads((FIXTURES / f"{name}.json").read_text())
    old, X = load(FIXTURES / f"{name}.npz"), pd.DataFrame(stored["X"])
    new = fitted(clone(old), pd.concat([X] * 4), pd.Series(np.arange(4 * len(X)) % 2))
    assert vars(old).keys() == vars(new).keys()
    assert getattr(old, "calibration_fraction", 0) == 0  # Release 0.1 held nothing out.
    save(old, tmp_path / "again.npz")
    assert_array_equal(outputs(load(tmp_path / "again.npz"), X), outputs(old, X))


def test_a_mixture_of_release_0_1_opens_with_the_covariance_type_of_its_fit(tmp_path):
    def set_params(header):
        params = header["model"]["estimator"][1]["dict"]
        params[:] = [[key, "diag" if key == "covariance_type" else value] for key, value in params]

    rewrite_header(path := shutil.copy(FIXTURES / "MixtureClassifier.npz", tmp_path), set_params)
    with pytest.warns(UserWarning, match="set to 'diag' after the fit"):
        assert load(path).covariance_type == "full"


@pytest.mark.parametrize("name", stored_models.NEWER_MODELS)
def test_files_of_sentences_and_texts_still_answer_the_same(name):
    stored = json.loads((stored_models.FOLDER / f"{name}.json").read_text())
    found = stored_models.newer_answers(load(stored_models.FOLDER / f"{name}.npz"))
    assert found.pop("words") == stored.pop("words")
    assert_allclose(found["numbers"], stored["numbers"], atol=1e-5)


def test_a_failed_save_leaves_the_old_file(saved, frame):
    before = saved.read_bytes()
    with pytest.raises(TypeError, match="cannot store a LogisticRegression"):
        save(LogisticRegression().fit(frame, np.arange(40) % 2), saved)
    with pytest.raises(NotFittedError):
        save(MixtureClassifier(), saved)
    (edited := load(saved)).weights_ = np.ones(1)
    with pytest.raises(ValueError, match=r"not as a fit leaves it.*weights_ has shape"):
        save(edited, saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_an_exported_average_of_restarts_still_opens():
    path = FIXTURES.with_name("average") / "PosteriorAverage.npz"
    stored = json.loads(path.with_suffix(".json").read_text())
    probabilities = load(path).predict_proba(stored["X"])
    np.testing.assert_allclose(probabilities, stored["predict_proba"], rtol=1e-9)


def test_a_table_model_that_compare_saved_still_opens():
    model = load(FIXTURES.with_name("compared") / "model.npz")
    probabilities = model.predict_proba(pd.DataFrame({" plot": [1, 2], "size": [3, 3]}))
    assert_allclose(probabilities[:, 0], [0.98876227, 0.01738589], rtol=1e-4)
