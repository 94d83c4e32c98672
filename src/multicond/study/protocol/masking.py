"""Hiding cells or labels on purpose."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from multicond.study.datasets.dataset import Dataset

MISSING_SHARES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)


def hide_cells(X: Any, share: float, seed: int) -> Any:
    """Return a copy with a random share of its cells set to NaN, or to 0 if it is sparse.

    With one seed, the cells hidden at a share are also hidden at every larger share.
    """
    random = np.random.default_rng(seed)
    if sparse.issparse(X):
        thinned = X.copy()
        thinned.data[random.random(X.nnz) < share] = 0
        return thinned
    hidden = random.random(X.shape) < share
    return X.mask(hidden) if isinstance(X, pd.DataFrame) else np.where(hidden, np.nan, X)


def with_gappy_copies(data: Dataset, shares: list[float], seed: int) -> Dataset:
    """Return the data followed by a copy for each share, with that share of its cells hidden."""
    parts = [data.X, *(hide_cells(data.X, share, seed + i + 1) for i, share in enumerate(shares))]
    if isinstance(data.X, pd.DataFrame):
        X = pd.concat(parts)
    elif sparse.issparse(data.X):
        X = sparse.vstack(parts, format="csr")
    else:
        X = np.vstack(parts)
    return Dataset(X, np.tile(data.y, len(parts)))


def hide_labels(data: Dataset, labels_per_class: int, seed: int) -> Dataset:
    """Keep the labels of ``labels_per_class`` random rows of each class, and hide the others.

    With one seed, the rows that keep their labels also do so at every larger number.
    """
    order = np.random.default_rng(seed).permutation(len(data.y))
    shuffled = pd.Series(data.y[order])
    y = data.y.astype(object)
    y[order[shuffled.groupby(shuffled).cumcount().to_numpy() >= labels_per_class]] = None
    return replace(data, y=y)


def labelled_only(data: Dataset) -> Dataset:
    """Drop the unlabelled rows, and infer the labels' dtype again."""
    kept = data.take(np.flatnonzero(pd.notna(data.y)))
    return replace(kept, y=pd.Series(kept.y).infer_objects().to_numpy())
