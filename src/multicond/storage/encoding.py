"""Turning a model into JSON and arrays, and back.

In the JSON, every object is one {kind: contents} pair. It knows no model's insides.
"""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

import multicond
from multicond.models.averaging import PosteriorAverage
from multicond.preprocessing import ColumnMatcher, TableEncoder, TextColumn, TextEncoder
from multicond.storage import steps, values
from multicond.storage.migrations import migrate
from multicond.utils.errors import InputError
from multicond.utils.state import check_state

PIPELINE_PARTS = {
    part.__name__: part
    for part in (Pipeline, PosteriorAverage, ColumnMatcher, TableEncoder, TextColumn, TextEncoder)
}
RECORDS = {
    "rules.Constant": "multicond.models.tables.rules.constants:Constant",
    "rules.DatePart": "multicond.models.tables.rules.date_parts:DatePart",
    "rules.EmptyWhere": "multicond.models.tables.rules.empty_cells:EmptyWhere",
    "rules.Lookup": "multicond.models.tables.rules.lookups:Lookup",
    "rules.OneHot": "multicond.models.tables.rules.one_hot:OneHot",
    "rules.Order": "multicond.models.tables.rules.orders:Order",
    "rules.Product": "multicond.models.tables.rules.products:Product",
    "rules.Sum": "multicond.models.tables.rules.sums:Sum",
    "synthesis.Amount": "multicond.models.tables.synthesis.conditional:Amount",
    "synthesis.Anchor": "multicond.models.tables.synthesis.sequence:Anchor",
    "synthesis.Choice": "multicond.models.tables.synthesis.conditional:Choice",
    "synthesis.Conditional": "multicond.models.tables.synthesis.conditional:Conditional",
    "synthesis.Cycle": "multicond.models.tables.synthesis.cycles:Cycle",
    "synthesis.Marginal": "multicond.models.tables.synthesis.marginal:Marginal",
    "synthesis.Phase": "multicond.models.tables.synthesis.sequence:Phase",
    "synthesis.Router": "multicond.models.tables.synthesis.router:Router",
    "synthesis.ColumnSequence": "multicond.models.tables.synthesis.sequence:ColumnSequence",
    "synthesis.Step": "multicond.models.tables.synthesis.sequence:Step",
    "tables.Amount": "multicond.models.tables.chained_equations.conditional:Amount",
    "tables.Basis": "multicond.models.tables.chained_equations.features:Basis",
    "tables.Categories": "multicond.models.tables.encoding.columns:Categories",
    "tables.Conditional": "multicond.models.tables.chained_equations.conditional:Conditional",
    "tables.Conditionals": "multicond.models.tables.chained_equations.chain:Conditionals",
    "tables.Curves": "multicond.models.tables.chained_equations.features:Curves",
    "tables.Derived": "multicond.models.tables.encoding.derived:Derived",
    "tables.Effects": "multicond.models.tables.encoding.effects:Effects",
    "tables.Ensemble": "multicond.models.tables.ensemble.average:Ensemble",
    "tables.Field": "multicond.models.tables.encoding.fields:Field",
    "tables.FoldRule": "multicond.models.tables.training.folds:FoldRule",
    "tables.Forecast": "multicond.models.tables.forecast:Forecast",
    "tables.Forest": "multicond.models.tables.trees.forest:Forest",
    "tables.Gaussians": "multicond.models.tables.ensemble.member:Gaussians",
    "tables.Grid": "multicond.models.tables.encoding.grid:Grid",
    "tables.Hidden": "multicond.models.tables.encoding.hidden:Hidden",
    "tables.Indicators": "multicond.models.tables.chained_equations.features:Indicators",
    "tables.Levels": "multicond.models.tables.ensemble.member:Levels",
    "tables.Line": "multicond.models.tables.trees.line:Line",
    "tables.MeanCalibration": "multicond.models.tables.training.mean_calibration:MeanCalibration",
    "tables.Member": "multicond.models.tables.ensemble.member:Member",
    "tables.Noise": "multicond.models.tables.chained_equations.noise:Noise",
    "tables.Numbers": "multicond.models.tables.encoding.columns:Numbers",
    "tables.Pattern": "multicond.models.tables.encoding.patterns:Pattern",
    "tables.RareValues": "multicond.models.tables.chained_equations.conditional:RareValues",
    "tables.Regression": "multicond.models.tables.chained_equations.conditional:Regression",
    "tables.Regressors": "multicond.models.tables.chained_equations.regressors:Regressors",
    "tables.Schema": "multicond.models.tables.encoding.schema:Schema",
    "tables.Shape": "multicond.models.tables.encoding.shapes:Shape",
    "tables.Support": "multicond.models.tables.chained_equations.support:Support",
    "tables.Tail": "multicond.models.tables.chained_equations.noise:Tail",
    "tables.TargetWarp": "multicond.models.tables.encoding.target_warp:TargetWarp",
    "tables.Trees": "multicond.models.tables.trees.pooled:Trees",
    "tables.Vocabulary": "multicond.models.tables.encoding.effects:Vocabulary",
}
"""The only dataclasses that a file may hold: each one's name in a file, and where it is defined.

A name in a file never changes, and a new field needs a default. The class itself may move.
"""
RECORD_NAMES = {home: name for name, home in RECORDS.items()}


class Encoder:
    """Encodes a model as JSON, and gathers the arrays to which the JSON refers."""

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}

    def encode(self, value: Any, place: str = "") -> Any:
        """Return a JSON value. ``place`` names the parameter or attribute that holds ``value``."""
        if isinstance(value, np.datetime64 | np.timedelta64):
            return {"numpy_time": [str(value.dtype), int(value.astype(np.int64))]}
        if isinstance(value, np.generic):
            value = value.item()
        elif isinstance(value, pd.Index | pd.Series):
            value = value.to_numpy()
        match value:
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.encode(item, place) for item in value]
            case set() | frozenset():
                return self.encode(sorted(value, key=str), place)
            case tuple():
                return {"tuple": self.encode(list(value), place)}
            case Mapping():
                return {"dict": [self.encode(list(pair), place) for pair in value.items()]}
            case slice() | range():
                bounds = [value.start, value.stop, value.step]
                return {type(value).__name__: self.encode(bounds, place)}
            case np.ndarray() if value.dtype == object:
                return {"objects": self.encode(value.tolist(), place)}
            case np.ndarray():
                self.arrays[name := f"array_{len(self.arrays)}"] = value
                return {"array": name}
            case np.random.RandomState():
                return {"random_state": self.encode(value.get_state())}
            case BaseEstimator() if _storable_class(type(value).__name__) is type(value):
                return {"estimator": self._parts(*_describe_estimator(value))}
        if steps.is_storable(value):
            return {"step": self._parts(*steps.describe(value))}
        if record := RECORD_NAMES.get(f"{type(value).__module__}:{type(value).__name__}"):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return {"record": self.encode([record, fields], place)}
        if described := values.describe(value):
            kind, contents = described
            return {kind: self.encode(contents, place)}
        raise TypeError(_refusal(value, place))

    def _parts(self, name: str, params: dict[str, Any], learnt: dict[str, Any], *rest: Any) -> Any:
        named = (
            {"dict": [[key, self.encode(value, f"{name}.{key}")] for key, value in part.items()]}
            for part in (params, learnt)
        )
        return [name, *named, *rest]


def _describe_estimator(model: BaseEstimator) -> tuple[str, dict[str, Any], dict[str, Any]]:
    name, params = type(model).__name__, BaseEstimator.get_params(model, deep=False)
    learnt = {
        key: value
        for key, value in vars(model).items()
        if (key[-1] == "_" and key[0] != "_") or key == steps.OUTPUT_CONFIG
    }
    if hasattr(model, "_params_to_store"):
        params = model._params_to_store()
    _estimator(name, params, learnt)  # What `load` would refuse is refused while it can be mended.
    return name, params, learnt


def _refusal(value: Any, place: str) -> str:
    where = f", which is in {place}" if place else ""
    if callable(value):
        return (
            f"multicond.save cannot store the callable {getattr(value, '__name__', value)}{where}: "
            "a model file holds no code. Use a built-in option, or do that work before the model."
        )
    return f"multicond.save cannot store a {type(value).__name__}{where}."


def decode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Return the value that ``Encoder`` encoded. Each estimator in it is migrated and checked."""
    if isinstance(value, list):
        return [decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, contents),) = value.items()
    contents = decode(contents, arrays)
    return arrays[contents] if kind == "array" else BUILDERS[kind](contents)


def _storable_class(name: str) -> type | None:
    found = getattr(multicond, name) if name in multicond.__all__ else PIPELINE_PARTS.get(name)
    return found if isinstance(found, type) else None


def _random_state(state: tuple[Any, ...]) -> np.random.RandomState:
    random_state = np.random.RandomState()
    random_state.set_state(state)
    return random_state


def _estimator(name: str, params: dict[str, Any], learnt: dict[str, Any]) -> Any:
    if (found := _storable_class(name)) is None:
        raise InputError(f"The file holds a {name}, which this release of multicond does not have.")
    params, learnt = migrate(name, params, learnt)
    estimator = found(**params)
    vars(estimator).update(learnt)
    check_state(estimator)
    return estimator


def _record(name: str, fields: dict[str, Any]) -> Any:
    if name not in RECORDS:
        raise InputError(f"The file holds a {name}, which this release of multicond does not have.")
    return _record_class(name)(**fields)


@cache
def _record_class(name: str) -> Any:
    return resolve_name(RECORDS[name])


BUILDERS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "dict": dict,
    "slice": lambda bounds: slice(*bounds),
    "range": lambda bounds: range(*bounds),
    "objects": lambda items: np.array(items, dtype=object),
    "random_state": _random_state,
    "estimator": lambda parts: _estimator(*parts),
    "record": lambda parts: _record(*parts),
    "step": lambda parts: steps.build(*parts),
    **values.BUILDERS,
}
