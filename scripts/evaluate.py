"""Score a method's selected models, and each of its restarts, on the test part."""

import platform
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from multicond.baselines.optional_boosting import peer_versions
from multicond.study.datasets.dataset import Dataset
from multicond.study.metrics.base import Description, Metric, Statistic
from multicond.study.metrics.scorers import load_metric
from multicond.study.planning.jobs import EvaluateJob, run_stage
from multicond.study.protocol.fits import Cell, Fit, Selection, keep, library_versions, read, write
from multicond.study.protocol.splits import Training
from multicond.study.protocol.trial import Trial, trials_of
from multicond.study.results import rows
from multicond.study.results.bootstrap import Estimate, Sample

RowKey = tuple[str, str]
"""The method and the case, with which every row starts."""


def main(job: EvaluateJob, train: Path, test: Path, selection: Path, evaluation: Path) -> None:
    trainings, tests = read(train, dict[str, Training]), read(test, dict[str, Dataset])
    metrics = {name: load_metric(reference) for name, reference in job.metrics.items()}
    found: list[rows.Row] = []
    described, samples = {}, samples_of(trainings, tests, job.seed)
    for (case, x), selected in read(selection, dict[Cell, Selection]).items():
        row_key = job.method, case if len(tests) > 1 else ""
        sample = samples[trainings[case].origin.data_set]
        trial_of = partial(Trial, train=trainings[case].data, test=tests[case], seed=job.seed)
        chosen = by_test_score(selected, metrics, trial_of) if job.rule == "oracle" else selected
        trials = trials_of(chosen.kept, job.rule, trainings[case].data, tests[case], job.seed)
        found.append(setting(row_key, x, chosen))
        seconds = None
        if trials:
            weights = sample.resamples(case, tests[case], job.seed)
            for name, description, point, estimate in measure(metrics, trials, weights, x):
                described[name] = description
                found.append(rows.Measurement(job.method, case, name, point, estimate))
            found += topics(row_key, x, trials[0])
            if x is None and hasattr(trials[0].final, "predict"):
                found += confusions(row_key, trials[0])
                seconds = time_prediction(trials[0])
        for fit in chosen.fits:
            found.append(rows.Timing(*row_key, x, fit.seed, fit.seconds, seconds))
            seconds = None  # The prediction is timed once.
        if x is None and job.has_own_fits and len(chosen.fits) > 1:
            found += restarts(row_key, chosen, metrics, trial_of)
    versions = {"python": platform.python_version()} | library_versions()
    versions |= {name: number for name, number in peer_versions().items() if name in sys.modules}
    notices = list(dict.fromkeys(notice for each in tests.values() for notice in each.notices))
    write(evaluation, rows.Evaluation(found, described, versions, list(samples.values()), notices))


def by_test_score(
    restarts: Selection, metrics: dict[str, Metric], trial_of: Callable[..., Trial]
) -> Selection:
    """Keep the restart that does best on the first metric. No claim or model may rest on this."""
    metric = next(iter(metrics.values()))

    def merit(fit: Fit) -> float:
        trial = trial_of(fit.model(), training_seconds=fit.warm_seconds)
        return metric.description.sign * metric.score(trial)

    return replace(restarts, kept=keep(restarts.fits, merit))


def samples_of(
    trainings: dict[str, Training], tests: dict[str, Dataset], seed: int
) -> dict[str, Sample]:
    """Return each data set with its repeats."""
    repeats: dict[tuple[str, bool], dict[str, Dataset]] = defaultdict(dict)
    for case, training in trainings.items():
        repeats[training.origin.data_set, training.origin.is_generated][case] = tests[case]
    return {
        name: Sample.of(name, cases, is_generated, seed)
        for (name, is_generated), cases in repeats.items()
    }


def measure(
    metrics: dict[str, Metric],
    trials: list[Trial],
    resamples: Iterator[np.ndarray],
    x: float | None,
) -> Iterator[tuple[str, Description, float | None, Estimate]]:
    """Yield each point of each metric. A sweep makes curves of the scalar metrics."""
    measured: list[tuple[str, list[Statistic], list[np.ndarray]]] = []
    for name, metric in metrics.items():
        if metric.applies_to(trials[0]) and (x is None or not metric.description.x_name):
            for each in zip(*map(metric.statistics, trials), strict=True):
                # Restarts are averaged. For a curve, only those with the same x values are.
                measured.append((name, [s for s in each if s.x == each[0].x], []))
    for weights in resamples:
        for _, statistics, draws in measured:
            draws.append(np.mean([statistic.of(weights) for statistic in statistics], axis=0))

    for name, (statistic, *_), draws in measured:
        description = metrics[name].description
        if statistic.variant:
            name = f"{name}_{statistic.variant}"
            label = f"{description.label} {statistic.variant}"
            description = replace(description, label=label, variant=statistic.variant)
        n_trials = np.broadcast_to(statistic.n_trials, len(statistic.x))
        for point, values, n in zip(statistic.x, np.vstack(draws).T, n_trials, strict=True):
            estimate = Estimate(values[0], values[1:], int(n))
            yield name, description, point if x is None else x, estimate


def setting(row_key: RowKey, x: float | None, chosen: Selection) -> rows.Setting:
    flags = [fit.converged for fit in chosen.kept if fit.converged is not None]
    return rows.Setting(
        *row_key,
        x,
        setting=", ".join(f"{name}={value}" for name, value in chosen.fits[0].params.items()),
        validation=chosen.tuning.score if chosen.tuning else None,
        restarts=len(chosen.fits),
        diverged=sum(fit.pickled is None for fit in chosen.fits),
        seed=chosen.kept[0].seed if len(chosen.kept) == 1 else None,
        converged=all(flags) if flags else None,
        edges=chosen.tuning.edges if chosen.tuning else [],
    )


def restarts(
    row_key: RowKey, chosen: Selection, metrics: dict[str, Metric], trial_of: Callable[..., Trial]
) -> Iterator[rows.RestartScore]:
    """Yield what is known of each restart, with its score on the first metric."""
    name, metric = next(iter(metrics.items()))
    for fit in chosen.fits:
        values = {
            "diverged": fit.pickled is None,
            "selected": any(fit.seed == kept.seed for kept in chosen.kept),
            "converged": fit.converged,
            "training_objective": fit.training_objective,
            "validation": fit.validation,
        }
        if fit.pickled and metric.applies_to(
            trial := trial_of(fit.model(), training_seconds=fit.warm_seconds)
        ):
            values[name] = metric.score(trial)
        for quantity, value in values.items():
            if value is not None:
                yield rows.RestartScore(*row_key, quantity, float(value), None, None, fit.seed)


def confusions(row_key: RowKey, trial: Trial) -> list[rows.Confusion]:
    if not trial.test.has_classes:
        return []
    counts = Counter(zip(trial.test.y.tolist(), trial.predictions.tolist(), strict=True))
    return [rows.Confusion(*row_key, *pair, counts[pair]) for pair in sorted(counts)]


def time_prediction(trial: Trial) -> float:
    """Time a prediction of the whole test part. The metrics have already loaded the kernels."""
    began = time.perf_counter()
    trial.model.predict(trial.test.X)
    return time.perf_counter() - began


def topics(row_key: RowKey, x: float | None, trial: Trial) -> Iterator[rows.Topic]:
    """Yield each class's typical topics, with their shares of its training documents."""
    if not hasattr(trial.final, "top_topics"):
        return
    model, words = trial.final, trial.final.top_words(trial.vocabulary, n_words=8)
    ranked = zip(model.classes_.tolist(), model.top_topics(), model.class_topics_, strict=True)
    for label, typical, shares in ranked:
        for topic in typical.tolist():
            if shares[topic] > model.class_topics_[:, topic].mean():
                # Leave out the words whose weight in the topic comes only from smoothing.
                n_seen = np.sum(model.components_[topic] > model.components_[topic].min())
                listed = " ".join(map(str, words[topic, : n_seen or None]))
                yield rows.Topic(*row_key, x, label, topic, shares[topic], listed)


if __name__ == "__main__":
    run_stage(main)
