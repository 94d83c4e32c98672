"""Making an estimator from its name and parameters in an experiment."""

import inspect
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

from sklearn.base import BaseEstimator, clone

from multicond.study.spec.documents import unknown
from multicond.study.spec.experiment import Params, Step
from multicond.utils.errors import InputError


def build_estimator(
    step: Step, setting: Params, random_state: int, defaults: Params
) -> tuple[Any, list[str]]:
    """Return an unfitted estimator, and the names of its parameters.

    ``step.estimator`` names a class, a function that returns an estimator, or an estimator to copy.
    It must accept all of ``step.params``. Of ``setting`` and ``defaults``, it gets only the
    parameters that it has.
    """
    source = resolve_name(step.estimator)
    given = {"random_state": random_state} | defaults | step.params | setting
    given = {name: _expand(value, random_state) for name, value in given.items()}
    if isinstance(source, BaseEstimator):
        estimator, arguments = clone(source), []
    else:
        signature = inspect.signature(source).parameters.values()
        arguments = [each.name for each in signature if each.kind != each.VAR_KEYWORD]
        estimator = source(**{name: given[name] for name in arguments if name in given})

    params = estimator.get_params()
    known = list(dict.fromkeys([*arguments, *params]))
    if unknown_names := step.params.keys() - known:
        raise InputError(unknown(f"parameter of {step.estimator}", min(unknown_names), known))
    unseeded = [name for name in params if name.endswith("__random_state") and params[name] is None]
    rest = {name: given[name] for name in params if name in given and name not in arguments}
    return estimator.set_params(**dict.fromkeys(unseeded, random_state) | rest), known


def _is_step(value: Any) -> bool:
    has_step_keys = isinstance(value, dict) and value.keys() <= Step.model_fields.keys()
    return has_step_keys and isinstance(value.get("estimator"), str)


def _expand(value: Any, random_state: int) -> Any:
    """Replace each ``{range: ...}`` by its integers, and ``{estimator: ...}`` by the object."""
    if isinstance(value, list):
        return [_expand(item, random_state) for item in value]
    if not isinstance(value, dict):
        return value
    if list(value) == ["range"]:
        return list(range(*value["range"]))
    if _is_step(value):
        return build_estimator(Step(**value), {}, random_state, {})[0]
    return {key: _expand(item, random_state) for key, item in value.items()}


def estimators_in(contents: Any) -> Iterator[str]:
    """Yield the name of each estimator in a method's keys, at any depth."""
    if isinstance(contents, dict):
        if isinstance(contents.get("estimator"), str):
            yield contents["estimator"]
        contents = list(contents.values())
    for item in contents if isinstance(contents, list) else ():
        yield from estimators_in(item)
