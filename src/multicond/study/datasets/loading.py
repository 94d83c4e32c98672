"""Loading the data set that an entry of an experiment's ``data`` names."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from multicond.study.datasets.dataset import Dataset, ragged
from multicond.study.planning.jobs import Source
from multicond.utils.errors import InputError


def is_generated(source: Source) -> bool:
    """Whether a reader draws new rows for each repeat."""
    return bool({"random", "random_state"} & _per_repeat_arguments(source))


def varies_by_repeat(source: Source) -> bool:
    """Whether a reader must be called for each repeat. A user's may be random in any way."""
    return bool(_per_repeat_arguments(source)) or not source.reader.startswith("multicond.")


def _per_repeat_arguments(source: Source) -> set[str]:
    """Return the reader's arguments for which each repeat has a value of its own."""
    offered = {"random", "repeat"} if source.reader.startswith("multicond.") else set()
    asked = inspect.signature(resolve_name(source.reader)).parameters
    return (offered | {"random_state"}) & (asked.keys() - source.params.keys())


def load_source(
    source: Source, downloads: list[Path], random: np.random.Generator, repeat: int = 0
) -> Dataset:
    """Call a reader with its parameters, and any folder, seed or repeat that it takes."""
    reader = resolve_name(source.reader)
    asked, given = inspect.signature(reader).parameters, dict[str, Any]()
    for folder in downloads:
        if folder.name == source.name:
            given["folder"] = folder / source.name
    if "random" in asked and source.reader.startswith("multicond."):
        given["random"] = random
    elif "random_state" in asked:
        given["random_state"] = int(random.integers(2**31))
    if "repeat" in _per_repeat_arguments(source):
        given["repeat"] = repeat
    data = _as_dataset(reader(**given | source.params), source.name)
    if not source.has_numeric_target:
        return data
    try:
        return replace(data, y=np.array(data.y, dtype=float), has_numeric_target=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source.name}: regressors need a numeric target, but: {error}") from None


def _as_dataset(loaded: Any, name: str) -> Dataset:
    if isinstance(loaded, Dataset):
        return loaded
    if isinstance(loaded, Mapping) and {"data", "target"} <= loaded.keys():
        loaded = loaded["data"], loaded["target"]
    if not (isinstance(loaded, tuple) and len(loaded) in (2, 3)):
        raise InputError(f"{name} must return (X, y), (X, y, groups) or a scikit-learn Bunch.")
    X, y, *groups = loaded
    if isinstance(y, list) and y and np.ndim(y[0]):  # sequences, with a label for each node
        X, y = ragged(list(X)), ragged([np.asarray(labels) for labels in y])
    elif not isinstance(X, pd.DataFrame):
        X = X.tocsr() if sparse.issparse(X) else np.asarray(X)
    if len(sizes := {X.shape[0], len(y), *map(len, groups)}) > 1:
        raise InputError(f"{name} returned parts of different lengths: {sorted(sizes)}.")
    return Dataset.from_columns(X, y, *groups)
