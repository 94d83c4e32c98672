"""What every exported estimator promises. A new one joins by being exported."""

import copy
import inspect
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numba.core import event
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks
from tqdm.auto import tqdm

import multicond
from multicond.utils.labels import PartlyLabelledClassifierMixin
from tests.support.estimators import (
    ESTIMATORS,
    TABLE_MODELS,
    TAGGERS,
    fitted,
    learnt,
    outputs,
    shaped,
    table_for,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS)
every_partly_labelled = pytest.mark.parametrize(
    "estimator", [e for e in ESTIMATORS if issubclass(e, PartlyLabelledClassifierMixin)]
)


@pytest.fixture
def data(estimator, random):
    return table_for(estimator, random)


def inapplicable_checks(estimator):
    if isinstance(estimator, multicond.MedLDAClassifier):  # test_texts.py checks it on counts.
        return {"check_decision_proba_consistency": "It passes negative counts, despite our tag."}
    return {}


@parametrize_with_checks(
    [estimator(max_iter=25) for estimator in ESTIMATORS if estimator not in TAGGERS + TABLE_MODELS]
    + [estimator(8, n_folds=2, max_iter=2) for estimator in TABLE_MODELS]
    + [multicond.MixtureClassifier(covariance_type="diag", objective="multi", n_init=1)]
    + [multicond.MaxMarginHarmonium(8, units="gaussian", max_iter=20)]
    + [multicond.InfiniteSVM(kernel="rbf", n_landmarks=20, max_iter=2)]
    + [multicond.MaxMarginClassifier(prior="laplace", max_iter=60)]
    + [e(3, inference="variational", max_iter=3) for e in ESTIMATORS if hasattr(e(), "inference")],
    expected_failed_checks=inapplicable_checks,
    xfail_strict=True,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@every_estimator
def test_the_docstring_matches_the_code(estimator, data):
    parameters, attributes = inspect.getdoc(estimator).split("Attributes\n")
    attributes = attributes.partition("See Also\n")[0]
    assert re.findall(r"^(\w+) : ", parameters, re.M) == list(
        inspect.signature(estimator).parameters
    )
    model = fitted(estimator(max_iter=2), pd.DataFrame(data[0]).add_prefix("c"), data[1])
    assert set(re.findall(r"^(\w+) : ", attributes, re.M)) == set(vars(model)) - set(
        model.get_params()
    )
    assert len(model.history_) == model.n_iter_


@every_partly_labelled
@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: [None if i % 3 == 0 else "ab"[c] for i, c in enumerate(y)],
        lambda y: [np.nan if i % 3 == 0 else "ab"[c] for i, c in enumerate(y)],
        lambda y: np.array(["" if i % 3 == 0 else "ab"[c] for i, c in enumerate(y)]),
        lambda y: pd.Series(y, dtype="Int64").mask(np.arange(len(y)) % 3 == 0),
        lambda y: pd.Series(y).astype(str).astype("category").mask(np.arange(len(y)) % 3 == 0),
        lambda y: 2 * y - 1,
        lambda y: y.astype(bool),
    ],
)
def test_there_are_two_classes_however_they_are_written(estimator, data, wrap):
    X, y = data[0][:, :8] - 3, wrap(data[1])
    model = fitted(estimator(random_state=0), X, y)
    assert len(model.classes_) == 2
    assert model.predict(X[1:3]).tolist() == list(y)[1:3]
    assert model.score(X, y) > 0.95


@every_partly_labelled
def test_no_label_at_all_is_an_error(estimator, data):
    with pytest.raises(ValueError, match="no label at all"):
        estimator().fit(data[0], [None] * 90)


@every_estimator
def test_another_width_is_refused(estimator, data):
    model = fitted(estimator(max_iter=2), *data)
    for name in "predict", "transform", "decision_function", "impute", "score_samples":
        if hasattr(model, name):
            with pytest.raises(ValueError, match=f"53 features.*expecting {data[0].shape[1]}"):
                getattr(model, name)(shaped(model, np.ones((2, 53))))


@every_estimator
def test_a_clone_with_the_same_seed_and_a_pickle_are_the_same_model(estimator, data):
    model = fitted(estimator(max_iter=3, random_state=0), *data)
    for twin in fitted(clone(model), *data), pickle.loads(pickle.dumps(model)):
        assert_equal(learnt(twin), learnt(model))
        assert_array_equal(outputs(twin, data[0]), outputs(model, data[0]))
    other = fitted(estimator(max_iter=3, random_state=1), *data)
    assert not np.array_equal(other.history_, model.history_)


@every_estimator
def test_read_only_sparse_and_named_input_give_the_same_model_and_stay_unchanged(estimator, data):
    (X, y), model = data, estimator(max_iter=3, random_state=0)
    expected, frozen = outputs(fitted(model, X.copy(), y), X.copy()), np.asfortranarray(X)
    frozen.flags.writeable = y.flags.writeable = False
    forms = [X.copy(), frozen, pd.DataFrame(X).add_prefix("c")]
    if get_tags(model).input_tags.sparse:
        forms.append(sparse.csr_array(X))
    for form in forms:
        assert_allclose(outputs(fitted(clone(model), form, y), form), expected, atol=1e-6)
        assert_array_equal(form.toarray() if sparse.issparse(form) else form, X)


@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if e not in TABLE_MODELS])
def test_columns_in_another_order_are_refused(estimator, data):
    frame = pd.DataFrame(data[0]).add_prefix("c")
    model = fitted(estimator(max_iter=2), frame, data[1])
    with pytest.raises(ValueError, match="same order"):
        outputs(model, frame.iloc[:, ::-1])


@every_estimator
def test_a_failed_fit_leaves_the_model_as_it_was(estimator, data, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model, unfitted = fitted(estimator(max_iter=2), *data), estimator()
    before = copy.deepcopy(learnt(model))
    monkeypatch.setattr(tqdm, "update", interrupt)
    for each in model, unfitted:
        with pytest.raises(KeyboardInterrupt):
            fitted(each, np.tile(3 * data[0], 2), data[1] + 5)
    assert_equal(learnt(model), before)
    assert not learnt(unfitted)


@every_estimator
def test_an_unfitted_model_says_so(estimator, data):
    with pytest.raises(NotFittedError):
        outputs(estimator(), data[0])


@every_estimator
@pytest.mark.parametrize("verbose", [False, True])
def test_a_progress_bar_shows_only_when_asked_for(estimator, data, verbose, capsys):
    fitted(estimator(max_iter=2, verbose=verbose), *data)
    out, err = capsys.readouterr()
    assert (out, "100%" in err, bool(err)) == ("", verbose, verbose)


def test_the_library_loads_neither_plotting_nor_snakemake():
    code = (
        "import sys; from multicond import *; print({'matplotlib', 'snakemake'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_it_fits_with_nowhere_to_cache():
    """Permissions would not stop root, so a file stands where each cache folder would go."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        ignore = shutil.ignore_patterns("__pycache__")
        package = shutil.copytree(
            Path(multicond.__file__).parent, root / "multicond", ignore=ignore
        )
        for folder in {path.parent for path in package.rglob("*.py")}:
            (folder / "__pycache__").touch()
        (root / "home").touch()
        environment = {"PATH": os.environ["PATH"], "HOME": str(root / "home"), "PYTHONPATH": name}
        code = (
            "from multicond import *;"
            "m = MixtureClassifier(1, covariance_type='diag');"
            "m.fit([[0], [1], [8], [9]], list('aabb'));"
            "print(*m.predict([[7]]))"
        )
        words = [sys.executable, "-c", code]
        done = subprocess.run(words, env=environment, text=True, capture_output=True, check=True)
    assert done.stdout.split() == ["b"]
    assert done.stderr.count("Set NUMBA_CACHE_DIR") == 1


@every_estimator
def test_another_number_of_components_compiles_nothing(estimator, data):
    """The first parameter is the number of components, where there is one."""
    outputs(fitted(estimator(2, max_iter=3), *data), data[0])
    with event.install_recorder("numba:compiler_lock") as compilations:
        for n_components in 1, 7, 33:
            outputs(fitted(estimator(n_components, max_iter=3), *data), data[0])
    assert not compilations.buffer
