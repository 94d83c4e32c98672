"""The main reasons for each row's prediction, in words."""

import sys
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from multicond.cli.arguments import print_notices
from multicond.cli.input_rows import InputRows
from multicond.models.topics.texts import count_known_words
from multicond.preprocessing import TextColumn, as_text

N_REASONS = 3
MAX_CHARACTERS = 60
SLOW_WORK = 200_000
"""Rows times squared columns. Explaining this much takes about a second."""


def reasons_from_cells(model: Any, rows: InputRows, positive: Any) -> dict[str, np.ndarray]:
    """Return the cells with the largest Shapley values, for a class or else the prediction."""
    label = {} if positive is None else {"label": positive}
    has_bar, index = sys.stderr.isatty(), rows.features.index
    if not has_bar and len(index) * rows.features.shape[1] ** 2 > SLOW_WORK:
        print_notices([f"Explaining rows {index[0]:,} to {index[-1]:,}, which can take a while."])
    effects = model.set_params(verbose=has_bar).explain(rows.features, **label)
    names, cells = [as_text(name) for name in effects], rows.sheet.cells.loc[index]
    written = {name: cells[name].to_numpy(object) for name in names if name in cells}
    reasons = []
    for row, row_effects in enumerate(effects.to_numpy()):
        largest = [(names[j], row_effects[j]) for j in _top_positions(row_effects)]
        reasons.append(
            [
                f"{name} = {_shortened(written[name][row])} ({_format_effect(effect, model)})"
                for name, effect in largest
            ]
        )
    return _as_columns(reasons)


def reasons_from_words(model: Pipeline, rows: InputRows, positive: Any) -> dict[str, np.ndarray]:
    """Return the words whose removal most changes the score of a class, or else the prediction."""
    counts, final = model[0].transform(rows.features), model[1:]
    if isinstance(model[0], TextColumn):
        vocabulary = list(model[-1].vocabulary_)
        counts = count_known_words(counts, model[-1].vocabulary_)
    else:
        vocabulary = model[0].vocabulary_
    methods = "predict_proba", "decision_function", "predict"
    score = getattr(final, next(name for name in methods if hasattr(final, name)))
    index = None if positive is None else final.classes_.tolist().index(positive)
    reasons = []
    for row in range(counts.shape[0]):
        document = counts[[row]]
        # The first copy is the whole document, and each of the others lacks one of its words.
        copies = sparse.vstack([document] * (document.nnz + 1), format="csr")
        copies.data[document.nnz :: document.nnz + 1] = 0
        copies.eliminate_zeros()
        scores = score(copies)
        if scores.ndim > 1:
            scores = scores[:, scores[0].argmax() if index is None else index]
        elif is_classifier(final) and (scores[0] < 0 if index is None else index == 0):
            scores = -scores
        effects, words = scores[0] - scores[1:], document.indices
        reasons.append(
            [f"{vocabulary[words[j]]} ({effects[j]:+.2g})" for j in _top_positions(effects)]
        )
    return _as_columns(reasons)


def _shortened(cell: Any) -> str:
    text = as_text(cell) or "empty"
    return text if len(text) <= MAX_CHARACTERS else f"{text[: MAX_CHARACTERS - 1]}…"


def _top_positions(effects: np.ndarray) -> list[int]:
    return [j for j in np.argsort(-np.abs(effects), kind="stable")[:N_REASONS] if effects[j]]


def _format_effect(effect: float, model: Any) -> str:
    if is_classifier(model):
        return f"{effect:+.2f}"
    return np.format_float_positional(effect, 3, fractional=False, sign=True, trim="-")


def _as_columns(reasons: list[list[str]]) -> dict[str, np.ndarray]:
    padded = np.array([row + [""] * (N_REASONS - len(row)) for row in reasons], dtype=object)
    return {f"reason_{rank}": column for rank, column in enumerate(padded.T, 1)}
