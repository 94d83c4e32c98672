"""Building and fitting the methods that an experiment names."""

import pickle
import time
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from multicond.study.datasets.dataset import Dataset
from multicond.study.protocol.building import build_estimator
from multicond.study.protocol.fits import Fit
from multicond.study.protocol.masking import hide_labels, labelled_only, with_gappy_copies
from multicond.study.protocol.stopwatch import stopwatch
from multicond.study.spec.documents import unknown
from multicond.study.spec.experiment import Params, Recipe
from multicond.utils.compat import validate_parameters
from multicond.utils.errors import InputError
from multicond.utils.labels import PartlyLabelledClassifierMixin

TRAINING_SWEEPS = ("labels_per_class", "training_size")
"""What a sweep may vary that is not a parameter of an estimator."""


def build(recipe: Recipe, setting: Params, random_state: int) -> Pipeline:
    """Return a method's unfitted steps and estimator, at one setting of its grid and sweep.

    A parameter of the setting goes to the last of them that has it.
    """
    remaining = {name: value for name, value in setting.items() if name not in TRAINING_SWEEPS}
    # With `select`, the workflow runs the restarts itself so as to record each, and n_init is 1.
    final, known = build_estimator(
        recipe, remaining, random_state, {"n_init": 1} if recipe.select else {}
    )
    parts = [("model", final)]
    for position, step in reversed(list(enumerate(recipe.steps))):
        remaining = {name: value for name, value in remaining.items() if name not in known}
        estimator, step_params = build_estimator(step, remaining, random_state, {})
        parts, known = [(f"step{position}", estimator), *parts], known + step_params
    if unknown_names := remaining.keys() - known:
        raise InputError(unknown(f"parameter of {recipe.estimator}", min(unknown_names), known))
    return Pipeline(parts)


def problem_with(recipe: Recipe, setting: Params) -> str | None:
    """Return why a method cannot take a setting, as far as that is known without fitting."""
    try:
        for _, estimator in build(recipe, setting, 0).steps:
            validate_parameters(estimator)
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        return str(error)
    return None


def fit_restart(recipe: Recipe, setting: Params, data: Dataset, study_seed: int, seed: int) -> Fit:
    """Fit a method once, with ``random_state`` = 1000 · study_seed + seed."""
    model, rows = build(recipe, setting, (1000 * study_seed + seed) % 2**32), recipe.training
    if size := setting.get("training_size", rows.training_size):
        data = data.take(np.random.default_rng(study_seed).permutation(len(data.y))[:size])
    if (n_labels := setting.get("labels_per_class", rows.labels_per_class)) is not None:
        data = hide_labels(data, n_labels, study_seed)
    if not (isinstance(model[-1], PartlyLabelledClassifierMixin) and rows.unlabelled):
        data = labelled_only(data)
    if rows.gap_shares:
        data = with_gappy_copies(data, rows.gap_shares, study_seed)

    extras = {
        f"model__{name}": values
        for name, values in {"groups": data.groups, "times": data.times}.items()
        if values is not None and has_fit_parameter(model[-1], name)
    }
    began = time.perf_counter()
    try:
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            stopwatch() as watch,
        ):
            model.fit(data.X, data.y, **extras)  # Whether it converged is recorded below.
        objective = getattr(model[-1], "objective_value_", None)
        if objective is not None and not np.isfinite(objective):
            raise FloatingPointError(f"The objective is {objective}.")
    except (FloatingPointError, np.linalg.LinAlgError) as error:
        print(f"Seed {seed} with {setting} diverged: {error}")
        return Fit(seed, None, setting, time.perf_counter() - began)
    seconds = time.perf_counter() - began
    converged = getattr(model[-1], "converged_", None)
    return Fit(
        seed,
        pickle.dumps(model),
        setting,
        seconds,
        objective,
        converged,
        warm_seconds=watch.seconds,
    )
