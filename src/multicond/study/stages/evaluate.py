"""Score a method's selected models, and each of its restarts, on the test part."""

import time
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from multicond.data.dataset import Dataset
from multicond.study import store
from multicond.study.measures import METRICS, score
from multicond.study.measures.base import Statistic
from multicond.study.restarts import Restart
from multicond.study.trial import Trial, trials_of
from multicond.study.verdicts import N_DRAWS, Estimate

Row = dict[str, Any]


def run(
    settings: dict[str, Any],
    train: list[Path],
    test: list[Path],
    fits: list[Path],
    selected: list[Path],
    tuned: list[Path],
    out: list[Path],
) -> None:
    trainings, tests, seed = store.read(train[0]), store.read(test[0]), settings["seed"]
    by_seed = [store.read(path) for path in fits]
    chosen = store.read(tuned[0]) if tuned else {}
    tables: dict[str, list[Row]] = {
        name: []
        for name in ("estimates", "restarts", "settings", "confusions", "topics", "timings")
    }
    for (case, x), selection in store.read(selected[0]).items():
        parts = trainings[case].data, tests[case]
        restarts = [fitted["restarts"][case, x] for fitted in by_seed]
        trials = trials_of(selection["kept"], settings["select"], *parts, seed)
        rows = {
            "estimates": _estimates(settings, trials, case, x) if trials else [],
            "settings": [{"x": x} | _setting(restarts, selection["kept"], chosen.get((case, x)))],
            "timings": [{"x": x, "seed": fit.seed, "seconds": fit.seconds} for fit in restarts],
        }
        if x is None and trials and hasattr(trials[0].final, "predict"):
            rows["timings"][0]["test_seconds"] = _test_seconds(trials[0])
        if x is None and settings["own_restarts"] and len(restarts) > 1:
            rows["restarts"] = list(_restarts(settings, restarts, selection, *parts))
        if x is None and trials and hasattr(trials[0].final, "predict") and tests[case].has_classes:
            rows["confusions"] = _confusions(trials[0])
        if trials and hasattr(trials[0].final, "top_topics"):
            rows["topics"] = [row | {"x": x} for row in _topics(trials[0])]
        for name, new in rows.items():
            tables[name] += [{"case": case} | row for row in new]
    store.write(out[0], tables | {"versions": by_seed[0]["versions"]})


def _resamples(test: Dataset, case: str, seed: int) -> Iterator[np.ndarray]:
    """Yield row weights: all 1, then bootstrap counts of groups or rows, alike for all methods."""
    yield np.ones((1, len(test.y)))
    random = np.random.default_rng([seed, zlib.crc32(case.encode())])
    units = np.arange(len(test.y)) if test.groups is None else test.groups
    names, units = np.unique(units, return_inverse=True)
    for _ in range(N_DRAWS // 50):
        drawn = random.integers(len(names), size=(50, len(names)))
        counts = np.array([np.bincount(draw, minlength=len(names)) for draw in drawn], dtype=float)
        yield counts[:, units]


def _estimates(settings: dict[str, Any], trials: list[Trial], case: str, x: Any) -> list[Row]:
    """Return a row for each point of each metric. A sweep makes curves of the scalar metrics."""
    measured: list[tuple[str, tuple[Statistic, ...]]] = []
    for name in settings["metrics"]:
        metric = METRICS[name]
        if metric.applies_to(trials[0]) and not (metric.x_name and x is not None):
            by_trial = zip(*map(metric.statistics, trials), strict=True)
            # Unselected restarts are averaged, unless each has points of its own.
            measured += [(name, tuple(s for s in each if s.x == each[0].x)) for each in by_trial]

    draws: list[list[np.ndarray]] = [[] for _ in measured]
    for weights in _resamples(trials[0].test, case, settings["seed"]):
        for collected, (_, statistics) in zip(draws, measured, strict=True):
            collected.append(np.mean([statistic.of(weights) for statistic in statistics], axis=0))

    rows = []
    for collected, (name, (statistic, *_)) in zip(draws, measured, strict=True):
        metric, variant = METRICS[name], statistic.variant
        for point, figures in zip(statistic.x, np.vstack(collected).T, strict=True):
            rows.append(
                {
                    "metric": f"{name}_{variant}" if variant else name,
                    "label": f"{metric.label} {variant}".strip(),
                    "sign": metric.sign,
                    "x_name": metric.x_name or settings["sweep"],
                    "x": point if x is None else x,
                    "estimate": Estimate(figures[0], figures[1:]),
                }
            )
    return rows


def _setting(restarts: list[Restart], kept: list[Restart], tuning: Row | None) -> Row:
    flags = [restart.converged for restart in kept if restart.converged is not None]
    return {
        "setting": ", ".join(f"{name}={value}" for name, value in restarts[0].params.items()),
        "validation": float(tuning["score"]) if tuning else None,
        "restarts": len(restarts),
        "diverged": sum(restart.pickled is None for restart in restarts),
        "seed": kept[0].seed if len(kept) == 1 else None,
        "converged": bool(all(flags)) if flags else None,
    }


def _restarts(
    settings: dict[str, Any], restarts: list[Restart], selection: Row, train: Dataset, test: Dataset
) -> Iterator[Row]:
    name, kept = settings["metrics"][0], {restart.seed for restart in selection["kept"]}
    for restart, validation in zip(restarts, selection["validation"], strict=True):
        figures = {
            "diverged": restart.pickled is None,
            "selected": restart.seed in kept,
            "converged": restart.converged,
            "training_objective": restart.training_objective,
            "validation": validation,
        }
        if restart.pickled:
            trial = Trial(restart.model(), train, test, settings["seed"])
            figures[name] = score(name, trial) if METRICS[name].applies_to(trial) else None
        for metric, value in figures.items():
            if value is not None:
                yield {"seed": restart.seed, "metric": metric, "value": float(value)}


def _test_seconds(trial: Trial) -> float:
    """Time a prediction of the whole test part. The metrics have already loaded the kernels."""
    began = time.perf_counter()
    trial.model.predict(trial.test.X)
    return time.perf_counter() - began


def _confusions(trial: Trial) -> list[Row]:
    pairs = Counter(zip(trial.test.y.tolist(), trial.predictions.tolist(), strict=True))
    return [
        {"true": true, "predicted": predicted, "count": count}
        for (true, predicted), count in sorted(pairs.items())
    ]


def _topics(trial: Trial) -> Iterator[Row]:
    """Yield each class's typical topics, with their shares of its training documents."""
    model, words = trial.final, trial.final.top_words(trial.vocabulary, n_words=8)
    ranked = zip(model.classes_.tolist(), model.top_topics(), model.class_topics_, strict=True)
    for label, topics, shares in ranked:
        for topic in topics.tolist():
            if shares[topic] > model.class_topics_[:, topic].mean():
                # A word that the topic never had is there only by smoothing.
                n_had = np.sum(model.components_[topic] > model.components_[topic].min())
                listed = " ".join(map(str, words[topic, : n_had or None]))
                yield {"class": label, "topic": topic, "share": shares[topic], "words": listed}
