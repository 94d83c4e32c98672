"""Building and fitting the methods that an experiment names."""

import pickle
import pkgutil
import time
import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline

from multicond.data.dataset import Dataset
from multicond.errors import InputError
from multicond.labels import PartlyLabelledClassifierMixin
from multicond.study.masking import hide_labels, labelled_only, with_gappy_copies
from multicond.study.restarts import Restart

Method = dict[str, Any]
LABELS_PER_CLASS = "labels_per_class"
"""The one thing that a sweep may vary which is not a parameter of the estimator."""


def build(spec: dict[str, Any], random_state: int, params: dict[str, Any] | None = None) -> Any:
    """Return the unfitted estimator of a method or step, with ``params`` laid over its own."""
    estimator = pkgutil.resolve_name(spec["estimator"])()
    defaults = {"random_state": random_state}
    if spec.get("select"):
        defaults["n_init"] = 1  # The pipeline makes the restarts, so that each is recorded.
    defaults = {name: value for name, value in defaults.items() if hasattr(estimator, name)}
    return estimator.set_params(**_expand(defaults | spec.get("params", {}) | (params or {})))


def _expand(value: Any) -> Any:
    """Replace each ``{range: [start, stop]}`` by those integers."""
    if not isinstance(value, dict):
        return value
    if list(value) == ["range"]:
        return list(range(*value["range"]))
    return {key: _expand(item) for key, item in value.items()}


def sweep_points(method: Method) -> list[tuple[Any, dict[str, Any]]]:
    """Return each value of a method's sweep with the setting that it makes, or (None, {})."""
    if "sweep" not in method:
        return [(None, {})]
    ((name, values),) = method["sweep"].items()
    return [(value, {name: value}) for value in values]


def fit_restart(
    method: Method, params: dict[str, Any], data: Dataset, study_seed: int, seed: int
) -> Restart:
    """Fit a method once, with ``random_state`` = 1000 · study_seed + seed."""
    random_state = 1000 * study_seed + seed
    options = method.get("training", {}) | params
    own = {name: value for name, value in params.items() if name != LABELS_PER_CLASS}
    final = build(method, random_state, own)
    steps = [build(step, random_state) for step in method.get("steps", [])]
    model = Pipeline([*((f"step{i}", step) for i, step in enumerate(steps)), ("model", final)])

    if LABELS_PER_CLASS in options:
        data = hide_labels(data, options[LABELS_PER_CLASS], study_seed)
    if not (isinstance(final, PartlyLabelledClassifierMixin) and options.get("unlabelled", True)):
        data = labelled_only(data)
    if "gap_shares" in options:
        data = with_gappy_copies(data, options["gap_shares"], study_seed)

    began = time.perf_counter()
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(data.X, data.y)  # Whether it converged is recorded below.
        objective = getattr(final, "objective_value_", None)
        if objective is not None and not np.isfinite(objective):
            raise FloatingPointError(f"The objective is {objective}.")
    except (FloatingPointError, np.linalg.LinAlgError) as error:
        print(f"Seed {seed} with {params} diverged: {error}")
        return Restart(seed, None, params, time.perf_counter() - began)
    seconds = time.perf_counter() - began
    if objective is None and method.get("select") == "training_objective":
        raise InputError(f"{method['estimator']} has no objective_value_ to select by.")
    converged = getattr(final, "converged_", None)
    return Restart(seed, pickle.dumps(model), params, seconds, objective, converged)
