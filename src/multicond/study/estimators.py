"""Making an estimator from its name and parameters in an experiment."""

import inspect
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

from sklearn.base import BaseEstimator, clone

from multicond.errors import InputError
from multicond.study.documents import unknown
from multicond.study.spec import Params, Step


def build_estimator(
    step: Step, setting: Params, random_state: int, defaults: Params
) -> tuple[Any, list[str]]:
    """Return an unfitted estimator, and the names of its parameters.

    ``step.estimator`` names a class, a function that returns an estimator, or an estimator to copy.
    It takes all of ``step.params``, and those of the setting and the defaults that it has.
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

    own = estimator.get_params()
    known = list(dict.fromkeys([*arguments, *own]))
    if strays := step.params.keys() - known:
        raise InputError(unknown(f"parameter of {step.estimator}", min(strays), known))
    unseeded = [name for name in own if name.endswith("__random_state") and own[name] is None]
    rest = {name: given[name] for name in own if name in given and name not in arguments}
    return estimator.set_params(**dict.fromkeys(unseeded, random_state) | rest), known


def _is_step(value: Any) -> bool:
    is_shaped = isinstance(value, dict) and value.keys() <= Step.model_fields.keys()
    return is_shaped and isinstance(value.get("estimator"), str)


def _expand(value: Any, random_state: int) -> Any:
    """Replace ``{range: [start, stop]}`` by those integers, and ``{estimator: ...}`` by one."""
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
