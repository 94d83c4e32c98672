"""Metrics of taggers and of their weights.

A test row is a whole chain or tree, and of a tree only the leaves count.
"""

from collections.abc import Iterator

import numpy as np

from multicond.models.taggers.reading import read_trees
from multicond.models.taggers.trees import Trees
from multicond.study.metrics.base import Statistic, constant, macro_f1, metric, ratio_of
from multicond.study.metrics.pac_bayes import MARGIN, complexity, margins
from multicond.study.protocol.trial import Trial
from multicond.utils.bio_tags import chunks

N_RELEVANT = 10
"""The number of leading features of ``noisy_chains`` that depend on the label."""
NEGLIGIBLE = 0.01
"""A weight is negligible if its size is below this share of the largest."""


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


@metric("error by record", higher_is_better=False)
def record_error(trial: Trial) -> np.ndarray:
    return np.array([np.any(true != guess) for true, guess in _pairs(trial)])


@metric("mean F1 of the fields", higher_is_better=True)
def field_f1(trial: Trial) -> Statistic:
    true, predicted = zip(*_pairs(trial), strict=True)
    rows = np.repeat(np.arange(len(true)), list(map(len, true)))
    return macro_f1(np.concatenate(true), np.concatenate(predicted), rows)


@metric("F1 of", higher_is_better=True)
def f1_of(trial: Trial) -> Iterator[Statistic]:
    """Yield the F1 of each field that the test part has."""
    pairs = list(_pairs(trial))
    for field in np.unique(np.concatenate([true for true, _ in pairs])):
        masks = ((true == field, predicted == field) for true, predicted in pairs)
        counts = [(2 * np.sum(true & found), true.sum() + found.sum()) for true, found in masks]
        yield Statistic(ratio_of(*np.transpose(counts)), variant=str(field))


@metric("chunk F1", higher_is_better=True)
def chunk_f1(trial: Trial) -> Statistic:
    spans = ((chunks(true), chunks(predicted)) for true, predicted in _pairs(trial))
    counts = [(2 * len(true & found), len(true) + len(found)) for true, found in spans]
    return Statistic(ratio_of(*np.transpose(counts)))


@metric("weight on irrelevant features", higher_is_better=False, needs="coef_")
def irrelevant_weight(trial: Trial) -> Statistic:
    sizes = np.abs(trial.final.coef_)
    return constant(sizes[..., N_RELEVANT:].sum() / sizes.sum())


@metric("share of negligible weights", higher_is_better=True, needs="coef_")
def negligible_weights(trial: Trial) -> Statistic:
    sizes = np.abs(trial.final.coef_)
    return constant(np.mean(sizes < NEGLIGIBLE * sizes.max()))


@metric("share of weights that are zero", higher_is_better=True, needs="coef_")
def zero_weights(trial: Trial) -> Statistic:
    return constant(np.mean(trial.final.coef_ == 0))


def _training_trees(trial: Trial) -> Iterator[Trees]:
    """Yield the training examples, if the model is a max-margin tagger with no hidden nodes."""
    model = trial.final
    if hasattr(model, "transitions_") and model.coef_.ndim == 2 and model.supervision == "nodes":
        yield read_trees(model, trial.prepare(trial.train.X), reset=False)


@metric("training margin error", higher_is_better=None, needs="duality_gap_")
def margin_error(trial: Trial) -> Iterator[Statistic]:
    for trees in _training_trees(trial):
        labels = np.searchsorted(trial.final.classes_, trees.gather(trial.train.y))
        yield constant(float(np.mean(margins(trial.final, trees, labels) <= MARGIN)))


@metric("PAC-Bayes complexity term", higher_is_better=None, needs="duality_gap_")
def pac_bayes_term(trial: Trial) -> Iterator[Statistic]:
    for trees in _training_trees(trial):
        yield constant(complexity(trial.final, trees))
