"""scikit-learn's preprocessing steps in a model file.

A step is stored with its private attributes too, since ``transform`` reads some of them. Those are
no part of scikit-learn's interface, so the file records the version that wrote it.
"""

from importlib import import_module
from inspect import signature
from typing import Any

import sklearn

from multicond.storage.layouts import check_model
from multicond.storage.migrations import RETIRED_STEP_PARAMETERS
from multicond.utils.errors import InputError, listed
from multicond.utils.fitting import warn_user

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


def is_storable(value: Any) -> bool:
    """Return whether a value is one of the steps. A subclass is not, since it may add code."""
    return _step_class(type(value).__name__) is type(value)


def describe(step: Any) -> tuple[str, dict[str, Any], dict[str, Any], list[str], str]:
    """Return the arguments from which ``build`` remakes a step."""
    check_model(step)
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
    check_model(step)
    return step
