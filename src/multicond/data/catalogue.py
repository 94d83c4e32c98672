"""Finding the data that an experiment names."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

from multicond.data import corpora, generated, public, sequences
from multicond.data.dataset import Dataset

GENERATED: dict[str, Callable[..., Dataset]] = {
    "interleaved_clusters": generated.interleaved_clusters,
    "scattered_clusters": generated.scattered_clusters,
    "noisy_chains": generated.noisy_chains,
    "locally_linear": generated.locally_linear,
}
PUBLIC: dict[str, Callable[..., Dataset]] = {
    "vowel": public.vowel,
    "news_w100": public.news_w100,
    "mfeat": public.mfeat,
    "wiki_crossmodal": public.wiki_crossmodal,
    "labelme8": public.labelme8,
    "news_binary": corpora.news_binary,
    "news_bydate": corpora.news_bydate,
    "movie_scale": corpora.movie_scale,
    "ocr": sequences.ocr,
    "cora_refs": sequences.cora_refs,
    "conll2000": sequences.conll2000,
}
BUNDLED = ("iris", "wine", "breast_cancer", "digits")
NAMES = (*GENERATED, *PUBLIC, *BUNDLED)


def parameters_of(name: str) -> list[str]:
    """Return the names that a data set's ``params`` may have."""
    reader = (GENERATED | PUBLIC).get(name)
    return list(inspect.signature(reader).parameters)[1:] if reader else []


def load_dataset(entry: dict[str, Any], downloads: Path, random: np.random.Generator) -> Dataset:
    """Return the data of one entry in an experiment's ``data``."""
    if "file" in entry:
        return _own_table(entry)
    name, params = entry["name"], entry.get("params", {})
    if name in GENERATED:
        return GENERATED[name](random, **params)
    if name in PUBLIC:
        return PUBLIC[name](downloads / name, **params)
    return Dataset(*getattr(datasets, f"load_{name}")(return_X_y=True))


def _own_table(entry: dict[str, Any]) -> Dataset:
    table = pd.read_parquet(entry["file"])
    labels = table.pop(entry["label"])
    y = labels.to_numpy(dtype=object, na_value=None)
    if labels.notna().all():
        y = pd.Series(y).infer_objects().to_numpy()
    groups = pd.factorize(table.pop(entry["group"]))[0] if "group" in entry else None
    # Plain Python strings can be unpickled in an environment that has no Arrow.
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), object))
    return Dataset(table.set_axis(table.columns.astype(object), axis=1), y, groups)
