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
TRAINING_SWEEPS = ("labels_per_class", "training_size")
"""What a sweep may vary that is not a parameter of an estimator."""


def build(spec: dict[str, Any], random_state: int, params: dict[str, Any] | None = None) -> Any:
    """Return the unfitted estimator of a method or step, with ``params`` laid over its own."""
    estimator = pkgutil.resolve_name(spec["estimator"])()
    defaults = {"random_state": random_state}
    if spec.get("select"):
        defaults["n_init"] = 1  # The pipeline makes the restarts, so that each is recorded.
    defaults = {name: value for name, value in defaults.items() if hasattr(estimator, name)}
    return estimator.set_params(**_expand(defaults | spec.get("params", {}) | (params or {})))


def shared_out(method: Method, params: dict[str, Any]) -> list[tuple[Method, dict[str, Any]]]:
    """Return a method's steps and then itself, each with its part of a grid's or sweep's setting.

    A parameter goes to the last of them that has it.
    """
    left = {name: value for name, value in params.items() if name not in TRAINING_SWEEPS}
    parts = []
    for spec in method, *reversed(method.get("steps", [])):
        known = pkgutil.resolve_name(spec["estimator"])().get_params()
        parts.append((spec, {name: left.pop(name) for name in list(left) if name in known}))
    parts[0][1].update(left)  # The final estimator reports what none of them has.
    return parts[::-1]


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
    *steps, final = (build(spec, random_state, own) for spec, own in shared_out(method, params))
    model = Pipeline([*((f"step{i}", step) for i, step in enumerate(steps)), ("model", final)])

    if "training_size" in options:
        order = np.random.default_rng(study_seed).permutation(len(data.y))
        data = data.take(order[: options["training_size"]])
    if "labels_per_class" in options:
        data = hide_labels(data, options["labels_per_class"], study_seed)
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
