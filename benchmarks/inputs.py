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
    """Return 32 unit Gaussians, in four classes. A seed changes only the rows."""
    random = np.random.default_rng(0)
    centres = random.normal(size=(32, n_columns))
    random = np.random.default_rng(seed) if seed else random
    members = random.integers(32, size=n_rows)
    X = random.standard_normal((n_rows, n_columns))
    for column in range(n_columns):  # A column at a time, so that the memory measured is the fit's.
        X[:, column] += centres[members, column]
    return X, members % 4


def overlapping_clusters(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return 32 Gaussians in four classes, each with its own variances, which k-means cannot see.

    Even given its class, over a quarter of the rows are likelier under another Gaussian.
    """
    random = np.random.default_rng(0)
    centres, deviations = random.normal(0, 0.35, (32, 20)), random.lognormal(0, 0.25, (32, 20))
    members = random.integers(32, size=n_rows)
    return random.normal(centres[members], deviations[members]), members % 4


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
    X = _counts(words, n_words)
    X.data[:] = 1
    return Dataset(X, y)


def chains(
    n_chains: int, length: int, seed: int = 0
) -> tuple[list[sparse.csr_array], list[np.ndarray]]:
    """Return chains from a hidden Markov model of 8 tags and 5,000 words, as one-hot rows."""
    random = np.random.default_rng(0)
    transitions, emissions = random.dirichlet(np.full(8, 0.3), 8), _topics(random, 8, 5000)
    random = np.random.default_rng([1, seed])
    tags, previous = np.empty((n_chains, length), int), random.integers(8, size=n_chains)
    for position in range(length):
        tags[:, position] = previous = _draws(random, transitions, previous)
    words = _draws(random, emissions, tags)
    return [_counts(chain[:, None], 5000) for chain in words], list(tags)


def binary_causes(n_rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return noisy sums of 16 binary features in 100 columns, and 10 classes linear in those."""
    random = np.random.default_rng(0)
    vectors, weights = random.normal(size=(16, 100)), random.normal(size=(16, 10))
    random = np.random.default_rng([1, seed])
    has = random.random((n_rows, 16)) < 0.3
    return random.normal(has @ vectors), ((has - 0.3) @ weights).argmax(axis=1)


def images(n_images: int, seed: int = 0) -> tuple[sparse.csr_array, np.ndarray]:
    """Return images from the scene model: 4 scenes, 10 objects, and 20 of 20,000 words in each.

    The first 10 columns are global features, whose means depend on the scene.
    """
    random = np.random.default_rng(0)
    priors, objects = random.gamma(1, 0.3, (4, 10)), _topics(random, 10, 20_000)
    centres = random.normal(0, 0.2, (4, 10))
    random = np.random.default_rng([1, seed])
    scenes = random.integers(4, size=n_images)
    shares = random.gamma(priors[scenes])
    tallies = random.multinomial(20, shares / shares.sum(axis=1, keepdims=True))
    sources = np.repeat(np.tile(np.arange(10, dtype=np.int8), n_images), tallies.ravel())
    counts = _counts(_draws(random, objects, sources.reshape(n_images, 20)), 20_000)
    return sparse.hstack([sparse.csr_array(random.normal(centres[scenes])), counts]), scenes


def _topics(random: np.random.Generator, n_topics: int, n_words: int) -> np.ndarray:
    """Return distributions over words. Each scales the same Zipfian frequencies at random."""
    weights = random.gamma(0.3, size=(n_topics, n_words)) / np.arange(20, n_words + 20)
    return weights / weights.sum(axis=1, keepdims=True)


def _draws(random: np.random.Generator, table: np.ndarray, given: np.ndarray) -> np.ndarray:
    """For each entry of ``given``, draw from that row of a table of probabilities."""
    drawn = np.empty(given.shape, np.int32)
    for row, probabilities in enumerate(table):
        members = given == row
        drawn[members] = random.choice(len(probabilities), members.sum(), p=probabilities)
    return drawn


def _counts(words: np.ndarray, n_words: int) -> sparse.csr_array:
    """Return how often each row of ``words`` has each word. This reorders those rows."""
    starts = np.arange(0, words.size + 1, words.shape[1], dtype=np.int32)
    X = sparse.csr_array((np.ones(words.size, "f4"), words.ravel(), starts), (len(words), n_words))
    X.sum_duplicates()
    return X
