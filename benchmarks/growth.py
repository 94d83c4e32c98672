"""Time, memory and held-out quality of each family, at three sizes."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import multicond
from benchmarks.inputs import binary_causes, chains, clusters, curved_table, documents, images
from benchmarks.measuring import in_a_new_process, peak_gigabytes
from benchmarks.rows import Growth
from multicond.study.metrics.imputation import share_of_correlations
from multicond.study.protocol.masking import hide_cells

TEST_ROWS = 10_000
NOISE = 0.005
"""A larger fit may score this much less, which is about the standard error of a score."""
MILLION = 100_000, 300_000, 1_000_000
SMALLER = 10_000, 30_000, 100_000


def _words(n_rows: int, seed: int) -> tuple[Any, np.ndarray]:
    data = documents(n_rows, seed=seed)
    return data.X, data.y


def _more_chains(n_tokens: int, seed: int) -> tuple[Any, Any]:
    return chains(n_tokens // 100, 100, seed)


def _longer_chains(n_tokens: int, seed: int) -> tuple[Any, Any]:
    return chains(1000, n_tokens // 1000, seed)


class Case(NamedTuple):
    """An estimator's name and settings, which fix its number of passes if it has one.

    The data must be of a kind that the model can go on learning from. At its ceiling, a model's
    scores differ only by noise, and cannot show whether a larger fit is sound.
    """

    name: str
    settings: dict[str, Any]
    data: Callable[..., tuple[Any, Any]]
    sizes: tuple[int, ...]
    unit: str = "rows"


TAGGER = {"C": 0.01, "max_iter": 10, "tol": 0}
SCENES = {"n_components": 10, "views": {"global": slice(10)}, "margin": 4, "max_iter": 5}
"""An image's few words are worth a few nats, so the margin must be of that size too."""
TABLES = [
    Case("TableClassifier", {}, partial(curved_table, has_classes=True), MILLION),
    Case("TableRegressor", {}, partial(curved_table, has_classes=False), MILLION),
]
OTHERS = [
    Case("MixtureClassifier", {"n_init": 1, "max_iter": 20, "tol": 0}, clusters, MILLION),
    Case("HarmoniumClassifier", {"max_iter": 1}, _words, MILLION, "texts"),
    Case("MedLDAClassifier", {"max_iter": 20}, _words, SMALLER, "texts"),
    Case("MaxMarginTagger", TAGGER, _more_chains, MILLION, "tokens in chains of 100"),
    Case("MaxMarginTagger", TAGGER, _longer_chains, MILLION, "tokens in 1,000 chains"),
    Case(
        "MaxMarginHarmonium",
        {"units": "gaussian", "batch_size": 100, "max_iter": 20},
        clusters,
        SMALLER,
    ),
    Case("InfiniteSVM", {"kernel": "rbf", "n_landmarks": 100, "max_iter": 3}, clusters, SMALLER),
    Case("InfiniteLatentSVM", {"max_iter": 5}, binary_causes, SMALLER),
    Case("SceneClassifier", SCENES, images, SMALLER),
]


def _fit(case: Case, sizes: tuple[int, ...]) -> list[tuple[float, float, float]]:
    """Return each fit's seconds, the GB that it and its input add to the peak, and its score."""
    model = getattr(multicond, case.name)(random_state=0, **case.settings)
    model.fit(*case.data(2000, seed=1))
    results, models, before = [], [], peak_gigabytes()
    for size in sizes:
        X, y = case.data(size, seed=1)
        began = time.process_time()
        models.append(type(model)(**model.get_params()).fit(X, y))
        results.append((time.process_time() - began, peak_gigabytes() - before))
        del X, y
    test = case.data(TEST_ROWS, seed=2)
    return [(*result, each.score(*test)) for result, each in zip(results, models, strict=True)]


def _rows(cases: list[Case]) -> Iterator[Growth]:
    for case in cases:
        in_a_new_process(_fit, case, ())  # Compiling would raise the peak.
        seconds, gigabytes, scores = zip(*in_a_new_process(_fit, case, case.sizes), strict=True)
        quality = "R² " if case.name.endswith("Regressor") else "accuracy "
        quality += " / ".join(f"{score:.3f}" for score in scores)
        is_no_worse = bool((np.diff(scores) >= -NOISE).all())
        yield Growth(
            f"`{case.name}`", case.sizes, case.unit, seconds, gigabytes, quality, is_no_worse
        )


def _fit_and_draw(sizes: tuple[int, ...]) -> list[tuple[float, float, float]]:
    """Return the seconds, the added GB and the share of the correlations that a draw keeps."""
    results, before = [], 0.0
    for size in 2000, *sizes:
        truth = pd.DataFrame(clusters(size, seed=1)[0])
        gappy, began = hide_cells(truth, 0.2, seed=0), time.process_time()
        draws = multicond.TableModel(random_state=0).fit(gappy).impute(gappy, draws=10)
        seconds, before = time.process_time() - began, before or peak_gigabytes()
        results.append((seconds, peak_gigabytes() - before, share_of_correlations(truth, draws[0])))
    return results[1:]


def imputation_growth() -> Iterator[Growth]:
    in_a_new_process(_fit_and_draw, ())
    seconds, gigabytes, kept = zip(*in_a_new_process(_fit_and_draw, SMALLER), strict=True)
    quality = "correlations kept " + " / ".join(f"{each:.2f}" for each in kept)
    work, is_sound = "`TableModel`: fit and ten draws, 20% gaps", abs(kept[-1] - 1) <= 0.03
    yield Growth(work, SMALLER, "rows", seconds, gigabytes, quality, is_sound)


def table_growth() -> Iterator[Growth]:
    return _rows(TABLES)


def growth() -> Iterator[Growth]:
    return _rows(OTHERS)
