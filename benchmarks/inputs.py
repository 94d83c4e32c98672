"""The data of the benchmarks."""

import os
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.measuring import ROOT
from multicond.study.datasets.catalogue import PUBLIC
from multicond.study.datasets.dataset import Dataset
from multicond.study.datasets.download import fetch
from multicond.study.spec.documents import read_yaml


def public(name: str) -> Dataset:
    return PUBLIC[name](fetched(name))


def fetched(name: str) -> Path:
    """Return the folder of a public data set, fetched as the pipeline would fetch it."""
    downloads, mirror = ROOT / "downloads", os.environ.get("MULTICOND_DATA")
    datasets = read_yaml(ROOT / "config" / "datasets.yaml")["datasets"]
    for file, pin in datasets[name]["files"].items():
        place = Path(pin.get("folder", name), file)
        mirrored = mirror / place if mirror else None
        if problem := fetch(downloads / place, pin["sha256"], pin["urls"], mirrored):
            raise SystemExit(f"{downloads / place} is missing: {problem}")
    return downloads / name


def customary_parts(data: Dataset) -> tuple[Dataset, Dataset]:
    """Return the training and the test part."""
    return data.take(np.flatnonzero(~data.is_test)), data.take(np.flatnonzero(data.is_test))


def clusters(n_rows: int, n_columns: int = 20, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return 32 overlapping unit Gaussians, in four classes. A seed changes only the rows."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(32, n_columns))
    random = np.random.default_rng(seed) if seed else random
    members = random.integers(32, size=n_rows)
    X = random.standard_normal((n_rows, n_columns))
    for column in range(n_columns):  # A column at a time, so that the memory measured is the fit's.
        X[:, column] += centres[members, column]
    return X, members % 4


def curved_table(n_rows: int, has_classes: bool, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of ``clusters``, with a noisy target that has a curve and an interaction."""
    X, groups = clusters(n_rows, seed=seed)
    noise = np.random.default_rng([1, seed]).standard_normal(n_rows)
    y = groups - 1.5 + np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] / 2 + noise / 2
    return X, y > 0 if has_classes else y


def documents(n_documents: int, n_words: int = 5000, length: int = 80, seed: int = 0) -> Dataset:
    """Return documents that mix common words with those of one of 20 topics, all Zipfian."""
    random = np.random.default_rng(0)
    frequencies = 1 / np.arange(20, n_words + 20)
    orders = np.array([random.permutation(n_words) for _ in range(21)], dtype=np.int32)
    random = np.random.default_rng(seed) if seed else random
    y = random.integers(20, size=n_documents)
    words = np.empty((n_documents, length), np.int32)
    for start in range(0, n_documents, 10_000):
        topics = y[start : start + 10_000, None]
        ranks = random.choice(n_words, (len(topics), length), p=frequencies / frequencies.sum())
        sources = np.where(random.random(ranks.shape) < 0.3, topics, 20)
        words[start : start + 10_000] = orders[sources, ranks]
    starts = np.arange(0, words.size + 1, length, dtype=np.int32)
    X = sparse.csr_array((np.ones(words.size, "f4"), words.ravel(), starts), (n_documents, n_words))
    X.sum_duplicates()
    X.data[:] = 1
    return Dataset(X, y)
