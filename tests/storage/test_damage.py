"""``load`` opens every genuine file, and refuses one with any array of a wrong shape or type."""

import copy
import json
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import multicond as mc
from multicond import load, save
from multicond.storage.encoding import Encoder, decode
from multicond.utils.errors import InputError
from tests.support import stored_models
from tests.support.estimators import ESTIMATORS, fitted, outputs, table
from tests.support.messy_table import customers, target_for, tiny, with_gaps
from tests.support.model_files import rewrite_header

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X = pd.DataFrame(table(np.random.default_rng(0), 60, 7)[0], columns=list("abcdefg"))
MIXED_UNITS = {
    "views": {"one": [0, 1], "two": [2]},
    "units": {"one": "categorical", "two": "gaussian"},
}
ON_COUNTS = [
    *(mc.MixtureClassifier(covariance_type=t) for t in ("full", "tied", "diag", "spherical")),
    *(
        harmonium(4, **options)
        for harmonium in (mc.Harmonium, mc.HarmoniumClassifier, mc.MaxMarginHarmonium)
        for options in ({"hidden_units": "binary"}, {"hidden_units": "gaussian", **MIXED_UNITS})
    ),
    mc.InfiniteSVM(4),
    mc.InfiniteSVM(4, kernel="rbf", n_landmarks=9),
    mc.InfiniteLatentSVM(4, views={"one": [0, 1]}),
    mc.MaxMarginClassifier(),
    mc.MaxMarginTagger(),
    mc.LatentMaxMarginTagger(4),
    mc.SceneClassifier(4),
    mc.SceneClassifier(4, views={"words": [0, 1, 2], "global": ["f", "g"]}, objective="joint"),
    *(
        topics(4, inference=inference)
        for topics in (mc.TopicModel, mc.MedLDAClassifier, mc.MedLDARegressor)
        for inference in ("gibbs", "variational")
    ),
    mc.MedLDAClassifier(4, n_chains=2, calibration_fraction=0),
]
ANY_PRECISION = {"history_", "frequencies_", "topic_shares_", "coherence_"}
"""No kernel reads these as they are."""
ANY_LENGTH = {
    "constant_features_",
    "unseen_words_",
    "known",
    "muted",
    "knots entry",
    "link",
    "cluster_shares",
}
"""Lists of columns or values, which are safe at any length if their entries are in range."""
MAX_OF_ONE_ATTRIBUTE = 3
"""The model with every kind of rule has many columns, and so has each record many times."""


def on_counts(model, n_classes):
    model = clone(model).set_params(max_iter=2, random_state=0)
    return lambda: fitted(model, X, pd.Series(np.arange(60) % n_classes))


def on_table(estimator):
    frame = customers(60)
    columns = with_gaps(frame[["age", "plan", "income"]])
    return lambda: tiny(estimator).fit(columns, target_for(estimator, frame))


VARIANTS = {
    **{
        f"{type(model).__name__}-{i}-{n_classes}": on_counts(model, n_classes)
        for i, model in enumerate(ON_COUNTS)
        for n_classes in ((2, 3) if hasattr(model, "predict") else (2,))
    },
    **{f"{name}-words": fit for name, fit in stored_models.NEWER_MODELS.items()},
    **{e.__name__: on_table(e) for e in (mc.TableClassifier, mc.TableRegressor, mc.TableModel)},
    **stored_models.TABLE_PREDICTORS,
    "TableModel-rules": stored_models.with_rules,
}


@cache
def variant(name):
    return VARIANTS[name]()


def encoded(model):
    encoder = Encoder()
    return json.loads(json.dumps(encoder.encode(model))), encoder.arrays


def stored_arrays(node, attribute=None):
    """Yield each array in a header, with the name of the attribute that holds it."""
    if isinstance(node, dict) and node.keys() & {"array", "objects"}:
        yield attribute, node
    elif isinstance(node, dict):
        for key, value in node.get("dict", [(attribute, *node.values())]):
            yield from stored_arrays(value, f"{attribute} entry" if isinstance(key, int) else key)
    elif isinstance(node, list):
        for item in node:
            yield from stored_arrays(item, attribute)


def damaged(attribute, array):
    """Yield an array one longer and one shorter along each axis, and of other types."""
    for axis, length in enumerate(() if attribute in ANY_LENGTH else array.shape):
        yield np.zeros(np.add(array.shape, np.arange(array.ndim) == axis), array.dtype)
        if length:
            yield np.delete(array, -1, axis)
    yield array[None]
    yield np.zeros(array.shape, complex)
    if not attribute.endswith("classes_"):  # Labels can be of any type.
        yield np.zeros(array.shape, np.int32)
        if array.dtype.kind == "f" and attribute not in ANY_PRECISION:
            yield array.astype(np.float32 if array.dtype == np.float64 else np.float64)


def is_refused(header, arrays):
    try:
        decode(header, arrays)
    except ValueError:
        return True
    return False


def test_every_estimator_has_a_variant():
    assert {name.partition("-")[0] for name in VARIANTS} == {e.__name__ for e in ESTIMATORS}


@pytest.mark.parametrize("name", VARIANTS)
def test_every_array_is_checked(name):
    model = variant(name)
    header, arrays = encoded(model)
    assert type(decode(header, arrays)) is type(model)
    places = list(stored_arrays(header))
    assert {node["array"] for _, node in places if "array" in node} == arrays.keys()
    accepted, n_tried = [], Counter()
    for attribute, node in places:
        n_tried[attribute] += 1
        if name == "TableModel-rules" and n_tried[attribute] > MAX_OF_ONE_ATTRIBUTE:
            continue
        if "objects" in node:
            last = node["objects"].pop()
            accepted += [] if is_refused(header, arrays) else [attribute]
            node["objects"].append(last)
            continue
        for wrong in damaged(attribute, arrays[node["array"]]):
            if not is_refused(header, arrays | {node["array"]: wrong}):
                accepted.append((attribute, wrong.dtype, wrong.shape))
    assert accepted == []


@pytest.mark.parametrize("lists_shapes", [False, True])
def test_the_refusal_is_one_line_whatever_the_header_lists(lists_shapes, tmp_path):
    save(variant("TopicModel-words"), path := tmp_path / "model.npz")
    arrays = dict(np.load(path))
    name = next(name for name, array in arrays.items() if array.ndim == 2)
    np.savez(path, **arrays | {name: arrays[name][:, :-1]})
    rewrite_header(
        path, lambda h: h["shapes"].update({name: [3, 8]}) if lists_shapes else h.pop("shapes")
    )
    with pytest.raises(InputError) as caught:
        load(path)
    assert str(caught.value) == (
        f"{path} is truncated, damaged or not a multicond model "
        "(TopicModel.components_ has shape (3, 8), not (3, 9))."
    )


@pytest.mark.parametrize(
    "name", [*stored_models.TABLE_PREDICTORS, "TableRegressor", "MixtureClassifier-0-3"]
)
@pytest.mark.parametrize("index", [-2, 1000])
def test_every_index_is_checked(name, index):
    header, arrays = encoded(variant(name))
    indices = {k: v for k, v in arrays.items() if v.dtype.kind == "i" and v.size}
    assert indices
    for key, array in indices.items():
        assert is_refused(header, arrays | {key: np.append(array[:-1], index)}), key


@pytest.mark.parametrize(
    "name", ["MixtureClassifier-0-2", "SceneClassifier-17-2", "TopicModel-18-2"]
)
def test_ignored_columns_must_exist(name):
    header, arrays = encoded(variant(name))
    (key,) = (node["array"] for owner, node in stored_arrays(header) if owner in ANY_LENGTH)
    width = 3 if name.startswith("Scene") else 7
    for column, is_wrong in (-1, True), (width - 1, False), (width, True):
        assert is_refused(header, arrays | {key: np.array([column])}) == is_wrong


@pytest.mark.parametrize("name", stored_models.NEWER_MODELS)
def test_a_vocabulary_must_number_the_columns(name):
    header, arrays = encoded(variant(f"{name}-words"))
    words = dict(header["estimator"][2]["dict"])["vocabulary_"]["dict"]
    words[-1][1] += 1
    assert is_refused(header, arrays)
    words.pop()
    assert is_refused(header, arrays)


@pytest.mark.parametrize("name", VARIANTS)
def test_set_params_after_fit_is_no_damage(name):
    model = copy.copy(variant(name))
    changes = dict.fromkeys(["n_components", "max_components", "n_hidden_states", "n_chains"], 11)
    changes |= dict.fromkeys(["max_iter", "n_folds", "n_landmarks"], 13)
    changes |= {"kernel": "rbf", "units": "gaussian", "views": {"global": [0]}, "scheme": None}
    changes |= {"calibration_fraction": 0.5, "inference": "variational", "hidden_units": "binary"}
    model.set_params(**{key: changes[key] for key in changes.keys() & model.get_params()})
    assert decode(*encoded(model)).get_params() == model.get_params()


@pytest.mark.parametrize("fitted_as", ["full", "tied", "diag", "spherical"])
def test_a_mixture_is_saved_with_the_covariance_type_of_its_fit(fitted_as, tmp_path):
    square = X.iloc[:, :4]  # As many columns as components, so that "tied" and "diag" look alike.
    model = mc.MixtureClassifier(covariance_type=fitted_as, max_iter=2).fit(square, X.index % 2)
    expected = outputs(model, square)
    model.set_params(covariance_type="spherical" if fitted_as == "full" else "full")
    with pytest.warns(UserWarning, match=f"has covariance_type='{fitted_as}'"):
        save(model, path := tmp_path / "model.npz")
    assert_array_equal(outputs(load(path), square), expected)

    header, arrays = encoded(load(path))
    changed = json.dumps(header).replace(f'"{fitted_as}"', f'"{model.covariance_type}"')
    assert is_refused(json.loads(changed), arrays)
