"""Metrics of taggers. A test row is a whole chain or tree, and of a tree only the leaves count."""

from collections.abc import Iterator

import numpy as np

from multicond.study.measures.base import Statistic, macro_f1, metric, ratio_of
from multicond.study.trial import Trial


def _pairs(trial: Trial) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each example's true and predicted labels."""
    for example, true, predicted in zip(trial.test.X, trial.test.y, trial.predictions, strict=True):
        parents = example[1] if isinstance(example, tuple) else []
        scored = np.setdiff1d(np.arange(len(true)), parents) if len(parents) else slice(None)
        yield true[scored], predicted[scored]


@metric("error by node", higher_is_better=False)
def node_error(trial: Trial) -> Statistic:
    counts = [(np.sum(true != predicted), len(true)) for true, predicted in _pairs(trial)]
    return Statistic(ratio_of(*np.transpose(counts)))


@metric("whole-record accuracy", higher_is_better=True)
def record_accuracy(trial: Trial) -> np.ndarray:
    return np.array([np.all(true == guess) for true, guess in _pairs(trial)])


@metric("mean F1 of the fields", higher_is_better=True)
def field_f1(trial: Trial) -> Statistic:
    true, predicted = zip(*_pairs(trial), strict=True)
    rows = np.repeat(np.arange(len(true)), list(map(len, true)))
    return macro_f1(np.concatenate(true), np.concatenate(predicted), rows)


def chunks(tags: np.ndarray) -> set[tuple[int, int, str]]:
    """Return (first, end, type) for each chunk of B-, I- and O tags. A stray I- opens a chunk."""
    found, first, kind = set(), 0, ""
    for position, tag in enumerate([*tags, "O"]):
        if tag != f"I-{kind}":
            if kind:
                found.add((first, position, kind))
            first, kind = position, tag[2:]
    return found


@metric("chunk F1", higher_is_better=True)
def chunk_f1(trial: Trial) -> Statistic:
    spans = ((chunks(true), chunks(predicted)) for true, predicted in _pairs(trial))
    counts = [(2 * len(true & found), len(true) + len(found)) for true, found in spans]
    return Statistic(ratio_of(*np.transpose(counts)))
