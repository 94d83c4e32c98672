"""Learning the effects of many-level columns and of free text, by ridge regression.

A training row gets the effects that were learnt without its fold. Otherwise the members would find
the row's own label in them, and trust them too much. Effects that fail on the held-out folds are
dropped, so a column of meaningless codes seldom reaches the members.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Categories, Column
from multicond.models.tables.encoding.effects import Effects, Vocabulary
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.schema import Schema
from multicond.models.tables.training.residuals import lines_and_residuals, varying_slopes
from multicond.models.tables.trees.forest import LEVELS_IN_A_SPLIT
from multicond.preprocessing import as_text
from multicond.solvers.ridge import ridge_path
from multicond.utils.identifiers import is_free_text
from multicond.utils.words import split_words

FEW_LEVELS = 8
MIN_ROWS_PER_LEVEL = 64
"""The members learn more than a few levels only if there are this many rows for each."""
MAX_EFFECTS = 32
PENALTIES = np.array([0.1, 0.3, 1, 3, 10, 30, 100])
"""A level's effect is shrunk as if it had this many more rows, with no effect."""
MIN_Z_SCORE = 2.0
MIN_TEXTS_PER_WORD = 3
"""Rarer words say little, and might be names, which a model file should not hold."""
MAX_WORDS = 30_000


@dataclass(frozen=True)
class Design:
    """One way to read a field: as indicators of its levels, or as weights of its words."""

    field: int
    matrix: sparse.csr_array
    is_gap: np.ndarray
    vocabulary: Vocabulary | None = None

    def solve(
        self, weights: np.ndarray, responses: np.ndarray, penalties: np.ndarray
    ) -> np.ndarray:
        """Return a table of effects for each penalty."""
        if self.vocabulary is not None:
            return ridge_path(self.matrix, responses, weights, penalties)
        sums, sizes = self.matrix.T @ (weights[:, None] * responses), self.matrix.T @ weights
        return sums / (sizes + penalties[:, None])[..., None]


def has_many_levels(column: Column, n_rows: int) -> bool:
    """Whether the members could not learn a column's levels. They can if the levels are ordered."""
    if not isinstance(column, Categories) or column.ordered:
        return False
    n_levels = np.count_nonzero(column.value_shares)
    return bool(n_levels > np.clip(n_rows / MIN_ROWS_PER_LEVEL, FEW_LEVELS, LEVELS_IN_A_SPLIT))


def learn_effects(
    schema: Schema,
    fields: list[Field],
    numbers: np.ndarray,
    cells: Cells,
    responses: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
) -> Iterator[tuple[Effects, np.ndarray]]:
    """Yield the effects that hold on held-out folds, each with its values in the training rows.

    ``responses`` has a column for each class, or one for a number. An unlabelled row has weight 0.
    """
    designs = [each for j in range(len(fields)) for each in _designs(schema, fields, numbers, j)]
    if not designs:
        return
    centred = responses - np.average(responses, axis=0, weights=weights)
    lines, residuals = lines_and_residuals(schema, cells, centred, weights)
    for design in designs:
        own_weights = weights * ~design.is_gap
        # The effect beside the other columns predicts best, but the plain one is needed with gaps.
        candidates = [centred, residuals]
        if design.vocabulary is None:
            candidates += varying_slopes(design.matrix, lines, residuals, own_weights, folds)
        for own in candidates:
            if learnt := _cross_fit(design, own, own_weights, folds):
                yield learnt


def _designs(schema: Schema, fields: list[Field], numbers: np.ndarray, j: int) -> Iterator[Design]:
    is_muted = j in schema.modelled[schema.muted]
    if fields[j].kind != "category" or (j in schema.modelled and not is_muted):
        return
    values, is_gap = fields[j].values, np.isnan(numbers[:, j])
    rows = np.flatnonzero(~is_gap)
    indicators = sparse.csr_array(
        (np.ones(len(rows)), (rows, numbers[rows, j].astype(np.intp))), (len(numbers), len(values))
    )
    if is_muted:
        yield Design(j, indicators, is_gap)
    if is_free_text(values):
        is_used = indicators.sum(axis=0) > 0
        texts = [as_text(text) if used else "" for text, used in zip(values, is_used, strict=True)]
        if vocabulary := _common_words(texts):
            yield Design(j, indicators @ vocabulary.weigh(texts), is_gap, vocabulary)


def _common_words(texts: list[str]) -> Vocabulary | None:
    counts = Counter(word for text in texts for word in sorted(set(split_words(text))))
    kept = {word: n for word, n in counts.most_common(MAX_WORDS) if n >= MIN_TEXTS_PER_WORD}
    rarities = 1 + np.log(sum(map(bool, texts)) / np.array(list(kept.values()), float))
    return Vocabulary(list(kept), rarities) if kept else None


def _cross_fit(
    design: Design, responses: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> tuple[Effects, np.ndarray] | None:
    """Choose the penalty by out-of-fold error. Return None if the effects may be chance."""
    if not weights.any():
        return None
    responses = responses - np.average(responses, axis=0, weights=weights)
    by_penalty = np.empty((len(PENALTIES), *responses.shape), np.float32)
    for fold in np.unique(folds):
        tables = design.solve(weights * (folds != fold), responses, PENALTIES)
        held_out = design.matrix[folds == fold]
        by_penalty[:, folds == fold] = [held_out @ table for table in tables]
    best = np.argmin([weights @ ((own - responses) ** 2).sum(axis=1) for own in by_penalty])
    effects = by_penalty[best].astype(np.float64)

    # Each pair of rows with the same level counts twice in the sum, which doubles its variance.
    agreements = weights * (effects * responses).sum(axis=1)
    if not agreements.sum() > MIN_Z_SCORE * np.sqrt(2 * agreements @ agreements):
        return None
    effects[design.is_gap] = np.nan
    (table,) = design.solve(weights, responses, PENALTIES[[best]])
    return Effects(design.field, table, design.vocabulary), effects
