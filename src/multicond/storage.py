"""Saving fitted models without pickle.

A file is a NumPy ``.npz``. Its entry ``header`` is JSON: the format's version, and the model as a
class name, parameters and fitted attributes, with arrays held as other entries. An estimator can
be stored if all that it learns is in public attributes that end with an underscore, so a new one
needs no code here.
"""

import json
import os
import zlib
from collections.abc import Mapping
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

import multicond
from multicond.atomic import replacing
from multicond.errors import InputError
from multicond.preprocessing import TableEncoder, TextEncoder

FORMAT = 1
PIPELINE_PARTS = {part.__name__: part for part in (Pipeline, TableEncoder, TextEncoder)}


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted multicond estimator, or a ``Pipeline`` of them, to exactly this path.

    If saving fails, an existing file is left as it was.
    """
    check_is_fitted(model)
    arrays: dict[str, Any] = {}
    header = {"format": FORMAT, "version": multicond.__version__, "model": _encode(model, arrays)}
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, header=np.array(json.dumps(header)), **arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Return the model that ``save`` wrote. Loading runs no code from the file."""
    with open(path, "rb") as file:  # noqa: PTH123
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].item())
                if header["format"] > FORMAT:
                    raise InputError(
                        f"{path} has format {header['format']}, and this release of multicond "
                        f"reads up to format {FORMAT}. Upgrade to load it."
                    )
                return _decode(header["model"], arrays)
        except InputError:
            raise
        except (
            BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            KeyError,
            TypeError,
            ValueError,
        ) as error:
            raise InputError(
                f"{path} is truncated, damaged or not a multicond model ({error})."
            ) from error


def _storable_class(name: str) -> type | None:
    found = getattr(multicond, name) if name in multicond.__all__ else PIPELINE_PARTS.get(name)
    return found if isinstance(found, type) else None


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """Return a JSON value, in which every object is one {kind: contents} pair."""
    if isinstance(value, np.generic):
        value = value.item()
    elif isinstance(value, pd.Index | pd.Series):
        value = value.to_numpy()
    match value:
        case None | bool() | int() | float() | str():
            return value
        case list() | set():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case Mapping():
            return {"dict": [_encode(list(pair), arrays) for pair in value.items()]}
        case slice() | range():
            return {type(value).__name__: _encode([value.start, value.stop, value.step], arrays)}
        case np.ndarray() if value.dtype == object:
            return {"objects": _encode(value.tolist(), arrays)}
        case np.ndarray():
            arrays[name := f"array_{len(arrays)}"] = value
            return {"array": name}
        case np.random.RandomState():
            return {"random_state": _encode(value.get_state(), arrays)}
        case BaseEstimator() if _storable_class(type(value).__name__) is type(value):
            learnt = {k: v for k, v in vars(value).items() if k[-1] == "_" and k[0] != "_"}
            parts = [type(value).__name__, BaseEstimator.get_params(value, deep=False), learnt]
            return {"estimator": _encode(parts, arrays)}
    raise TypeError(f"multicond.save cannot store a {type(value).__name__}.")


def _decode(value: Any, arrays: Any) -> Any:
    if isinstance(value, list):
        return [_decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, contents),) = value.items()
    builders: dict[str, Any] = {
        "tuple": tuple,
        "dict": dict,
        "slice": lambda bounds: slice(*bounds),
        "range": lambda bounds: range(*bounds),
        "objects": lambda items: np.array(items, dtype=object),
        "array": arrays.__getitem__,
        "random_state": _random_state,
        "estimator": lambda parts: _estimator(*parts),
    }
    return builders[kind](_decode(contents, arrays))


def _random_state(state: tuple[Any, ...]) -> np.random.RandomState:
    random_state = np.random.RandomState()
    random_state.set_state(state)
    return random_state


def _estimator(name: str, params: dict[str, Any], learnt: dict[str, Any]) -> Any:
    if (found := _storable_class(name)) is None:
        raise InputError(f"The file holds a {name}, which this release of multicond does not have.")
    estimator = found(**params)
    vars(estimator).update(learnt)
    return estimator
