"""From the training rows to the cells that the members train on.

Gaps that depend on other columns would bias a mixture that saw only the known cells. Its bins and
quantiles would be those of the known values, k-means would put rows with gaps in components of
their own, and hiding the column that decides the gaps would make them informative. So the gaps are
first drawn from regressions, which are unbiased in that case, and all else learns from whole rows.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import bdtrc

from multicond.models.tables.chained_equations.chain import MAX_ROWS, Conditionals
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import Numbers
from multicond.models.tables.encoding.derived import choose_derived, depends_on_target
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.rows import Rows
from multicond.models.tables.encoding.schema import Schema
from multicond.models.tables.encoding.shapes import Shape
from multicond.models.tables.training.effects import MAX_EFFECTS, has_many_levels, learn_effects
from multicond.models.tables.training.folds import Folds, assign_folds
from multicond.models.tables.training.propensity import inverse_propensities
from multicond.utils.errors import listed
from multicond.utils.identifiers import is_free_text
from multicond.utils.validation import warn_user

MIN_ROWS_IN_A_SUBGROUP = 3
SUBGROUP_P_VALUE = 0.001


@dataclass(frozen=True)
class Label:
    """What a predictor tells the preparation about its target."""

    numbers: np.ndarray
    """Each row's class index or number, or NaN."""
    strata: np.ndarray
    """The class or quartile of each labelled row."""
    shape: Shape | None
    """None for classes."""
    min_cycles: int = 1
    """A date's hour, weekday or month is used if the dates span more than this many cycles."""

    def responses(self, weights: np.ndarray) -> np.ndarray:
        """Return the warped number, or indicators of the commonest classes. No label gives 0."""
        known = ~np.isnan(self.numbers)
        if self.shape is not None:
            tame = np.clip(self.numbers, self.shape.least, self.shape.greatest)
            return np.nan_to_num(Numbers.fit(tame[known], weights[known]).warp(tame))[:, None]
        commonest = np.argsort(-np.bincount(self.strata), kind="stable")[:MAX_EFFECTS]
        return 1.0 * (
            self.numbers[:, None] == (commonest[1:] if len(commonest) == 2 else commonest)
        )


@dataclass(frozen=True)
class Prepared:
    rows: Rows
    schema: Schema
    folds: Folds
    conditionals: Conditionals
    numbers: np.ndarray
    """The modelled columns, and then any label, as the conditionals take them."""
    completed: np.ndarray
    """The same, with a draw in each gap and in place of each wild value."""
    cells: Cells
    """The known cells, as a prediction sees them. Their effects are out of fold."""
    weights: np.ndarray
    """The rows' weights, with which the labelled rows stand for all."""

    @classmethod
    def of(
        cls,
        fields: list[Field],
        rows: Rows,
        label: Label | None,
        n_folds: int,
        random: np.random.Generator,
    ) -> Self:
        derived = choose_derived(fields, rows, label.strata, label.min_cycles) if label else None
        schema = Schema.choose(fields, rows, derived)
        strata = label.strata if label else np.zeros(len(rows.weights), int)
        folds = assign_folds(rows, schema.modelled, strata, n_folds, random)
        columns = [rows.numbers[:, j] for j in schema.modelled]
        is_category = [fields[j].kind == "category" for j in schema.modelled]
        shapes = _shapes(columns, is_category, label)
        if label:
            columns, shapes = [*columns, label.numbers], [*shapes, label.shape]
        numbers = np.array(columns).T
        conditionals, completed = Conditionals.fit(
            numbers, rows.weights, shapes, folds.of_rows, random
        )
        schema = schema.with_columns(rows, completed)
        if label:
            schema, cells = _with_effects(schema, fields, rows, label, folds)
        else:
            cells = schema.encode(rows.numbers, derive=False)
        labelled = ~np.isnan(rows.targets)
        factors = inverse_propensities(conditionals.basis, completed, labelled, rows.weights)
        return cls(
            rows, schema, folds, conditionals, numbers, completed, cells, factors * rows.weights
        )

    @property
    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        """The known labels, and the weights that the user gave to their rows."""
        labelled = ~np.isnan(self.rows.targets)
        return self.numbers[labelled, -1], self.rows.weights[labelled]

    def gap_shifts(self) -> np.ndarray:
        """Return how unlike the known cells each column's gaps are, in deviations of its line."""
        basis, shifts = self.conditionals.basis, np.zeros(len(self.schema.modelled))
        is_gap = np.isnan(self.numbers[:MAX_ROWS, : len(shifts)])
        for j in np.flatnonzero(is_gap.any(axis=0) & ~is_gap.all(axis=0)):
            features = basis.columns[j]
            lines = features(self.completed[:MAX_ROWS, j])[features.are_lines]
            gaps, known = lines[:, is_gap[:, j]], lines[:, ~is_gap[:, j]]
            distances = np.abs(gaps.mean(axis=1) - known.mean(axis=1)) / (lines.std(axis=1) + 1e-9)
            by_chance = 2 * np.sqrt(1 / gaps.shape[1] + 1 / known.shape[1])
            shifts[j] = np.max(distances - by_chance, initial=0)
        return shifts

    def completed_without(self, fold: int, random: np.random.Generator) -> np.ndarray:
        """Redraw the gaps by the regressions that did not see a fold, which may then be scored."""
        return self.conditionals.redraw_without(fold, self.numbers, self.completed, random)

    def cells_of(self, completed: np.ndarray) -> Cells:
        """Return the known cells, with those of a completion in their gaps."""
        return self.cells.filled_from(self.schema.encode(self.schema.by_field(completed), True))


def _with_effects(
    schema: Schema, fields: list[Field], rows: Rows, label: Label, folds: Folds
) -> tuple[Schema, Cells]:
    """Replace many-level columns and text by their effects. Return the training rows' cells too."""
    weights = rows.weights * ~np.isnan(rows.targets)
    is_muted = [has_many_levels(each, int(np.count_nonzero(weights))) for each in schema.columns]
    schema = replace(schema, muted=np.flatnonzero(is_muted))
    cells, responses = schema.encode(rows.numbers, derive=True), label.responses(rows.weights)
    learnt = list(
        learn_effects(schema, fields, rows.numbers, cells, responses, weights, folds.of_rows)
    )
    read = {*schema.modelled, *(each.field for each, _ in learnt)}
    if unread := [f.name for j, f in enumerate(fields) if j not in read and is_free_text(f.values)]:
        warn_user(f"The words in {listed(unread)} did not help on held-out rows, and are not used.")
    if not learnt:
        return schema, cells
    schema = schema.with_effects(learnt, rows.weights)
    out_of_fold = [column for _, values in learnt for column in values.T]
    added = Cells.encode(schema.columns[-len(out_of_fold) :], out_of_fold)
    return schema, Cells(
        np.hstack([cells.codes, added.codes]), np.hstack([cells.warped, added.warped])
    )


def _shapes(
    columns: list[np.ndarray], is_category: list[bool], label: Label | None
) -> list[Shape | None]:
    """Learn the numeric columns' shapes. Far values that other columns account for are not wild."""
    known = {j: own[~np.isnan(own)] for j, own in enumerate(columns) if not is_category[j]}
    shapes = {j: Shape.fit(own) for j, own in known.items()}
    is_far = {j: shape.is_wild(columns[j]) for j, shape in shapes.items()}
    is_far = {j: own for j, own in is_far.items() if own.sum() >= MIN_ROWS_IN_A_SUBGROUP}
    categories = [own for own, chosen in zip(columns, is_category, strict=True) if chosen]
    for j, rows in is_far.items():
        predicts = label and depends_on_target(rows[~np.isnan(label.numbers)], label.strata)
        others = [*categories, *(own for k, own in is_far.items() if k != j)]
        is_one_code = np.ptp(columns[j][rows]) == 0
        if predicts or (not is_one_code and any(_mark_out(rows, other) for other in others)):
            shapes[j] = Shape.fit(known[j], may_be_wild=False)
    return [shapes.get(j) for j in range(len(columns))]


def _mark_out(rows: np.ndarray, categories: np.ndarray) -> bool:
    """Return whether some rows share a category beyond chance, as a few lorries among cars do."""
    values, counts = np.unique(categories[rows], return_counts=True, equal_nan=False)
    share = np.mean(categories == values[counts.argmax()])
    return bool(
        0 < share < 0.5 and bdtrc(counts.max() - 2, rows.sum() - 1, share) < SUBGROUP_P_VALUE
    )
