"""scikit-learn's preprocessing steps in a model file.

A step is stored with its private attributes too, since ``transform`` reads some of them. Those are
no part of scikit-learn's interface, so the file records the version that wrote it.
"""

from importlib import import_module
from inspect import signature
from typing import Any

import numpy as np
import sklearn

from multicond.storage.migrations import RETIRED_STEP_PARAMETERS
from multicond.utils.errors import InputError, listed
from multicond.utils.state import ANY, SOME, Checker, is_fitted
from multicond.utils.validation import warn_user

STEPS = {
    "ColumnTransformer": "sklearn.compose",
    "CountVectorizer": "sklearn.feature_extraction.text",
    "FunctionTransformer": "sklearn.preprocessing",  # With no function, it is "passthrough".
    "MaxAbsScaler": "sklearn.preprocessing",
    "MinMaxScaler": "sklearn.preprocessing",
    "MissingIndicator": "sklearn.impute",
    "Normalizer": "sklearn.preprocessing",
    "OneHotEncoder": "sklearn.preprocessing",
    "OrdinalEncoder": "sklearn.preprocessing",
    "RobustScaler": "sklearn.preprocessing",
    "SimpleImputer": "sklearn.impute",
    "StandardScaler": "sklearn.preprocessing",
    "TfidfTransformer": "sklearn.feature_extraction.text",
    "TfidfVectorizer": "sklearn.feature_extraction.text",
    "make_column_selector": "sklearn.compose",
}
INTERCHANGEABLE_VERSIONS = {"1.8", "1.9", "1.10"}
"""The versions of scikit-learn that read each other's steps. Each has a file among the fixtures."""
OUTPUT_CONFIG = "_sklearn_output_config"
"""Where ``set_output`` keeps its choice."""
NOT_STORED = {"_stop_words_id", "_metadata_request", "_skl_callbacks"}
"""An address in memory, and settings that only a new fit would use."""


def _step_class(name: str) -> type | None:
    return getattr(import_module(STEPS[name]), name) if name in STEPS else None


def _check_state(step: Any) -> None:
    """Check what a fitted step's ``transform`` reads. SciPy's loops trust indices, as ours do."""
    if not is_fitted(step):
        return
    check, n_features = Checker(step), getattr(step, "n_features_in_", SOME)
    check.array("feature_names_in_", np.generic, n_features, optional=True)
    match type(step).__name__:
        case "CountVectorizer" | "TfidfVectorizer":
            columns = sorted(getattr(step, "vocabulary_", {}).values())
            is_whole = columns == list(range(len(columns)))
            check.require(is_whole, "vocabulary_", "skips or repeats a column")
        case "MaxAbsScaler":
            check.array("scale_", np.floating, n_features)
        case "MinMaxScaler":
            check.array("scale_", np.floating, n_features)
            check.array("min_", np.floating, n_features)
        case "RobustScaler" | "StandardScaler" | "TfidfTransformer":
            for name in "center_", "mean_", "scale_", "idf_":
                check.array(name, np.floating, n_features, optional=True)
        case "MissingIndicator":
            check.array("features_", np.int64, ANY)
            check.indices("features_", n_features)
        case "OneHotEncoder" | "OrdinalEncoder":
            check.length("categories_", n_features)
        case "SimpleImputer":
            check.array("statistics_", np.generic, n_features)


def is_storable(value: Any) -> bool:
    """Return whether a value is one of the steps. A subclass is not, since it may add code."""
    return _step_class(type(value).__name__) is type(value)


def describe(step: Any) -> tuple[str, dict[str, Any], dict[str, Any], list[str], str]:
    """Return the arguments from which ``build`` remakes a step."""
    _check_state(step)
    declared = signature(type(step)).parameters
    params = {name: getattr(step, name) for name in declared}
    learnt = {k: v for k, v in vars(step).items() if k not in params and k not in NOT_STORED}
    chosen = [name for name in declared if repr(params[name]) != repr(declared[name].default)]
    return type(step).__name__, params, learnt, chosen, sklearn.__version__


def build(
    name: str, params: dict[str, Any], learnt: dict[str, Any], chosen: list[str], version: str
) -> Any:
    """Return a step. ``chosen`` lists the parameters that were not at their defaults."""
    if (found := _step_class(name)) is None:
        raise InputError(f"The file holds a {name}, which this release of multicond does not read.")
    declared = signature(found).parameters
    if lacking := set(chosen) - set(declared) - RETIRED_STEP_PARAMETERS:
        raise InputError(
            f"The file's {name} sets {listed(sorted(lacking))}, which scikit-learn "
            f"{sklearn.__version__} does not have. Load it with scikit-learn {version}."
        )
    versions = {".".join(each.split(".")[:2]) for each in (version, sklearn.__version__)}
    if len(versions) > 1 and not versions <= INTERCHANGEABLE_VERSIONS:
        warn_user(
            f"The file was written with scikit-learn {version}, and this release of multicond has "
            f"not been tested reading that with {sklearn.__version__}. Check the model's "
            "predictions, or upgrade multicond."
        )
    step = found(**{key: value for key, value in params.items() if key in declared})
    vars(step).update(learnt)
    _check_state(step)
    return step
