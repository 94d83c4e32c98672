"""The max-margin models beside tomotopy and CRFsuite, and their growth with the data."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import tomotopy
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from benchmarks.inputs import clusters, customary_parts, public
from benchmarks.measuring import Row, in_a_new_process, in_turn, peak_gigabytes
from multicond import (
    InfiniteLatentSVM,
    InfiniteSVM,
    MaxMarginHarmonium,
    MaxMarginTagger,
    MedLDAClassifier,
    SceneClassifier,
)
from multicond.baselines.crfsuite import CRFsuite
from multicond.study.measures.base import Metric
from multicond.study.measures.sequences import chunk_f1, node_error
from multicond.study.trial import Trial

SWEEPS = 10
NEAR_ENOUGH = 0.002


def _tokens(X: sparse.csr_array) -> list[list[str]]:
    return [np.repeat(row.indices, row.data.astype(int)).astype(str).tolist() for row in X]


def topics() -> Iterator[Row]:
    """Sweeps 11 to 20 of each sampler, on the same tokens with the same priors."""
    train, test = customary_parts(public("news_bydate"))
    train, test = (part.take(np.flatnonzero(part.X.sum(axis=1))) for part in (train, test))
    test, classes = test.take(np.arange(0, len(test.y), 7)), np.unique(train.y)
    fits = (MedLDAClassifier(50, max_iter=n, random_state=0).fit for n in (SWEEPS, 2 * SWEEPS))
    (short, long), (_, ours) = in_turn(*(partial(fit, train.X, train.y) for fit in fits))
    accuracy, rate = ours.score(test.X, test.y), train.X.sum() * SWEEPS / 1e6

    settings = {"k": 50, "alpha": 6.4 / 50, "eta": 0.01, "seed": 0}
    for peer, target in (
        (tomotopy.SLDAModel(vars="b" * 20, **settings), 12),
        (tomotopy.LDAModel(**settings), 0.7),
    ):
        is_supervised = isinstance(peer, tomotopy.SLDAModel)
        for words, label in zip(_tokens(train.X), train.y, strict=True):
            peer.add_doc(words, *([(classes == label).astype(float).tolist()] * is_supervised))
        peer.optim_interval = 0
        peer.train(SWEEPS, workers=1)
        (seconds,), _ = in_turn(partial(peer.train, SWEEPS, workers=1), rounds=1)

        documents = [peer.make_doc(words) for words in _tokens(test.X)]
        shares, _ = peer.infer(documents, 30, workers=1)
        if is_supervised:
            guesses = classes[np.argmax([peer.estimate(each) for each in documents], axis=1)]
        else:
            known = [each.get_topic_dist() for each in peer.docs]
            guesses = LogisticRegression(C=100, max_iter=500).fit(known, train.y).predict(shares)
        yield Row(
            f"Gibbs MedLDA sweep, 20 classes, 50 topics, beside tomotopy's `{type(peer).__name__}`",
            seconds / (long - short),
            "×",
            at_least=target,
            detail=f"{rate / (long - short):.1f} M tokens/s against {rate / seconds:.2g}",
            quality=f"accuracy {accuracy:.3f} against {np.mean(guesses == test.y):.3f}",
            sound=accuracy >= np.mean(guesses == test.y),
        )


def _topic_memory(copies: int) -> tuple[float, float]:
    train, _ = customary_parts(public("news_bydate"))
    X, y = sparse.vstack([train.X] * copies), np.tile(train.y, copies)
    MedLDAClassifier(50, max_iter=2).fit(X, y)
    return peak_gigabytes(), X.sum()


def topic_memory() -> Iterator[Row]:
    (small, few), (large, many) = (in_a_new_process(_topic_memory, copies) for copies in (1, 10))
    yield Row(
        "Gibbs MedLDA, further peak memory for each token, at ten times 20 Newsgroups",
        1e9 * (large - small) / (many - few),
        " bytes",
        at_most=64,
        detail=f"the whole process takes {large:.2f} GB against {small:.2f}, input included",
    )


def taggers() -> Iterator[Row]:
    """The time to come within 0.2 points of CRFsuite's final test score, both untuned.

    Each side is stopped after more and more iterations. We are charged for our first run that is
    good enough, input checks included. CRFsuite is charged only for its last run that is not, and
    not for reading its input.
    """
    for name, metric in ("ocr", node_error), ("conll2000", chunk_f1):
        train, test = customary_parts(public(name))
        trainer = (peer := CRFsuite()).trainer(train.X, train.y)

        def merit(model: Any, metric: Metric = metric, parts: Any = (train, test)) -> float:
            return metric.description.sign * metric.score(Trial(model, *parts, seed=0))

        def theirs(max_iter: int, peer: Any = peer, trainer: Any = trainer) -> CRFsuite:
            return peer.set_params(max_iter=max_iter).train(trainer)

        def ours(max_iter: int, train: Any = train) -> MaxMarginTagger:
            return MaxMarginTagger(max_iter=max_iter, tol=0, random_state=0).fit(train.X, train.y)

        final = merit(theirs(1000))
        (*_, peer_time, _), _ = _climb(theirs, merit, final - NEAR_ENOUGH, start=20, rounds=1)
        (*_, our_time), reached = _climb(ours, merit, final - NEAR_ENOUGH, start=1, rounds=3)
        yield Row(
            f"M3N on `{name}`, time to CRFsuite's final quality, beside CRFsuite",
            peer_time / our_time,
            "×",
            at_least=5,
            detail=f"{our_time:.2g} s against {peer_time:.2g}",
            quality=f"{metric.description.label} {abs(reached):.4f} "
            f"against a final {abs(final):.4f}",
            sound=reached >= final - NEAR_ENOUGH,
        )


def _climb(
    fit: Callable[[int], Any], merit: Callable[[Any], float], goal: float, start: int, rounds: int
) -> tuple[list[float], float]:
    """Raise the iterations by a fifth until the goal is met. Return each rung's time, after a 0."""
    times, max_iter, reached = [0.0], start, -np.inf
    while reached < goal and max_iter <= 1000:
        (seconds,), (model,) = in_turn(partial(fit, max_iter), rounds=rounds)
        times, max_iter, reached = [*times, seconds], -(-6 * max_iter // 5), merit(model)
    return times, reached


def linearity() -> Iterator[Row]:
    """Fixed numbers of passes, at two sizes."""
    X, y = clusters(100_000)
    tagger = MaxMarginTagger(max_iter=5, tol=0, random_state=0)
    fits = [
        partial(tagger.fit, np.split(X[:n], 100), np.split(y[:n], 100)) for n in (10_000, 100_000)
    ]
    (short, long), _ = in_turn(*fits)
    yield Row(
        "M3N, time for chains of length 1,000 over time for length 100",
        long / short,
        "×",
        at_most=12,
    )

    for model, data in (
        (MaxMarginHarmonium(units="gaussian", batch_size=100, max_iter=20), X),
        (InfiniteSVM(kernel="rbf", n_landmarks=100, max_iter=3), X),
        (InfiniteLatentSVM(max_iter=5), X),
        (SceneClassifier(max_iter=5), np.round(np.exp(X / 2))),
    ):
        fits = [
            partial(model.set_params(random_state=0).fit, data[:n], y[:n]) for n in (1000, 10_000)
        ]
        (few, many), _ = in_turn(*fits, rounds=2)
        yield Row(
            f"`{type(model).__name__}`, time for 10,000 rows over time for 1,000",
            many / few,
            "×",
            at_most=12,
        )
