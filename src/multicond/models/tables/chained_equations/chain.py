"""The conditionals of all columns, and the Gibbs sweeps that apply them in turn.

Rows are arrays of ``Field.to_numbers``, with a column for each conditional and NaN for a gap.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multicond.models.tables.chained_equations.conditional import (
    N_SHIFTS,
    Amount,
    Conditional,
    Parameters,
    RareValues,
)
from multicond.models.tables.chained_equations.features import (
    MAX_FEATURES,
    Basis,
    Curves,
    Indicators,
)
from multicond.models.tables.chained_equations.learning import ColumnLearner
from multicond.models.tables.chained_equations.normal import guess_lines, line_precisions
from multicond.models.tables.encoding.shapes import Shape
from multicond.utils.state import Checker

MAX_ROWS = 20_000
"""The regressions of a larger table are fitted to this many of its rows."""
MIN_ROWS_PER_COLUMN = 200
"""But they keep this many known cells of each column."""
SHARES_FOR_ANOTHER_SWEEP = 0.005, 0.05, 0.15, 0.35, 0.6
"""A fit takes two sweeps, and one more for each of these shares of gaps that two columns have."""
MIN_ROWS_TO_BE_A_REGRESSOR = 20
"""A mostly empty column with fewer known cells would only echo the columns it is drawn from."""
SWEEPS_TO_DRAW = 6
SWEEPS_TO_AVERAGE = 3
BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Expected:
    """What one column's gaps are expected to hold."""

    rows: np.ndarray
    chances: np.ndarray
    """Those of ``Conditional.chances``."""
    means: np.ndarray
    """For a column of numbers."""


@dataclass(frozen=True)
class Conditionals:
    basis: Basis
    columns: list[Conditional]
    precisions: np.ndarray
    """Those of ``normal.line_precisions``."""
    n_features: int

    @classmethod
    def fit(
        cls,
        numbers: np.ndarray,
        weights: np.ndarray,
        shapes: list[Shape | None],
        folds: np.ndarray,
        random: np.random.Generator,
    ) -> tuple[Self, np.ndarray]:
        """Fit the regressions. Return them, and the table with its gaps and wild cells redrawn."""
        numbers = np.array(numbers, order="F")
        for shape, own in zip(shapes, numbers.T, strict=True):
            if shape:
                own[shape.is_wild(own)] = np.nan
        rows = _rows_to_fit(numbers, folds, random)
        part, weights, folds = np.asfortranarray(numbers[rows]), weights[rows], folds[rows]
        max_features = max(1, MAX_FEATURES // len(shapes))
        pairs = list(zip(part.T, shapes, strict=True))
        basis = Basis([_features(own, weights, shape, max_features) for own, shape in pairs])
        learners = [ColumnLearner(own, weights, shape) for own, shape in pairs]

        design, gaps = basis.design(part), _gaps_by_column(part)
        n_sweeps, columns = _n_sweeps(part), {}
        for sweep in range(n_sweeps):
            for j, hidden in gaps.items():
                if sweep == 0:
                    learners[j].choose(basis, j, design)
                columns[j] = learners[j].update(design, folds if sweep == n_sweeps - 1 else None)
                drawn = columns[j].draw_parameters(np.zeros(N_SHIFTS), random)
                part[hidden, j] = values = columns[j].draw(drawn, design, hidden, random)
                design[basis.spans[j], hidden] = basis.columns[j](values)
        for j in sorted(set(range(len(shapes))) - set(gaps)):
            learners[j].choose(basis, j, design)
            columns[j] = learners[j].update(design, folds)

        fitted = cls(
            basis,
            [columns[j] for j in range(len(shapes))],
            line_precisions(basis, design, weights),
            len(design),
        )
        numbers[rows] = part
        return fitted, fitted.draw(numbers, random)

    def draw(self, numbers: np.ndarray, random: np.random.Generator, batch: int = 0) -> np.ndarray:
        """Draw the parameters, and then the rows' gaps and wild cells by Gibbs sampling."""
        shift_sizes, basis = random.standard_normal(N_SHIFTS), self.basis
        parameters = [each.draw_parameters(shift_sizes, random) for each in self.columns]
        if batch:  # The batches of one table share the parameters, but not the noise.
            random = np.random.default_rng([int(random.integers(2**63)), batch])
        numbers = basis.without_wild(numbers)
        for rows in _gappy_blocks(numbers):
            own = numbers[rows]
            gaps, design = _gaps_by_column(own), basis.design(own)
            guess_lines(basis, self.precisions, design, np.isnan(own), random)
            for _ in range(SWEEPS_TO_DRAW if len(gaps) > 1 else 1):
                self._sweep(own, gaps, design, parameters, random)
            numbers[rows] = own
        return numbers

    def redraw_without(
        self, fold: int, numbers: np.ndarray, completed: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Redraw the gaps of a completion, by the coefficients that did not see one fold."""
        parameters = [each.parameters_without(fold) for each in self.columns]
        numbers, completed = self.basis.without_wild(numbers), completed.copy()
        for rows in _gappy_blocks(numbers):
            own, gaps = completed[rows], _gaps_by_column(numbers[rows])
            self._sweep(own, gaps, self.basis.design(own), parameters, random)
            completed[rows] = own
        return completed

    def _sweep(
        self,
        numbers: np.ndarray,
        gaps: dict[int, np.ndarray],
        design: np.ndarray,
        parameters: list[Parameters],
        random: np.random.Generator,
    ) -> None:
        """Draw each column's gaps in turn, into both ``numbers`` and ``design``."""
        for j, hidden in gaps.items():
            numbers[hidden, j] = values = self.columns[j].draw(
                parameters[j], design, hidden, random
            )
            design[self.basis.spans[j], hidden] = self.basis.columns[j](values)

    def expect(
        self, numbers: np.ndarray, folds: np.ndarray | None
    ) -> tuple[dict[int, Expected], np.ndarray]:
        """Return what each column's gaps and wild cells are expected to hold, and the design.

        Each such cell in turn gets its expected features, given those of the others. For normal
        data, that is the Gauss–Seidel iteration for the conditional mean. With ``folds``, each row
        uses the coefficients that were fitted without that fold.
        """
        basis, numbers = self.basis, self.basis.without_wild(numbers)
        gaps, design, expected = _gaps_by_column(numbers), basis.design(numbers), {}
        guess_lines(basis, self.precisions, design, np.isnan(numbers))
        for _ in range(SWEEPS_TO_AVERAGE):
            for j, hidden in gaps.items():
                column, features = self.columns[j], basis.columns[j]
                chances, n_atoms = column.chances(design, hidden, folds), len(column.atoms)
                means, mixed = column.atoms @ chances[:n_atoms], 0.0
                if n_atoms:
                    mixed = features(column.atoms) @ chances[:n_atoms]
                if isinstance(amount := column.rest, Amount):
                    (predictions,) = amount.regression.predict(design, hidden, folds)
                    means = means + chances[-1] * amount.mean(predictions)
                    typical = amount.support.bounded(amount.decode(predictions))
                    mixed = mixed + chances[-1] * features(typical)
                elif isinstance(column.rest, RareValues):  # They hardly differ in their features.
                    mixed = mixed + chances[-1] * features(column.rest.values[:1])
                design[basis.spans[j], hidden] = mixed
                expected[j] = Expected(hidden, chances, means)
        return expected, design

    def chances_beyond(self, numbers: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Return the chance of a value as unlikely as each cell's, given the rest of its row."""
        _, design = self.expect(numbers, folds)
        pairs = zip(self.columns, numbers.T, strict=True)
        return np.column_stack([each.chance_beyond(design, own, folds) for each, own in pairs])

    def check(self, n_values: list[int | None], n_folds: int) -> None:
        """``n_values`` has the number of each categorical column's values, and otherwise None."""
        check, basis = Checker(self), self.basis
        basis.check(n_values)
        check.length("columns", len(n_values))
        check.require(len(basis.sources) == self.n_features, "basis", "has other features")
        n_lines = 1 + int(basis.are_lines.sum())
        check.array("precisions", np.float32, n_lines, n_lines)
        for column, count in zip(self.columns, n_values, strict=True):
            column.check(count, len(basis.sources), n_folds)


def _rows_to_fit(numbers: np.ndarray, folds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return at most about ``MAX_ROWS`` rows, sorted by fold."""
    order = random.permutation(len(numbers))
    is_kept = np.arange(len(order)) < MAX_ROWS
    is_kept[np.unique(folds[order], return_index=True)[1]] = True
    if not is_kept.all():
        for own in numbers.T:
            is_kept[np.flatnonzero(~np.isnan(own[order]))[:MIN_ROWS_PER_COLUMN]] = True
    return order[is_kept][np.argsort(folds[order[is_kept]], kind="stable")]


def _features(
    numbers: np.ndarray, weights: np.ndarray, shape: Shape | None, max_features: int
) -> Indicators | Curves:
    is_known = ~np.isnan(numbers)
    if is_known.sum() < min(MIN_ROWS_TO_BE_A_REGRESSOR, len(numbers) / 2):
        max_features = 0
    values, inverse = np.unique(numbers[is_known], return_inverse=True)
    shares = np.bincount(inverse, weights[is_known]) / weights[is_known].sum()
    if shape is None:
        return Indicators.fit(values, shares, max_features)
    return Curves.fit(values, shares, shape, max_features)


def _gappy_blocks(numbers: np.ndarray) -> list[np.ndarray]:
    rows = np.flatnonzero(np.isnan(numbers).any(axis=1))
    return [rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS)]


def _gaps_by_column(numbers: np.ndarray) -> dict[int, np.ndarray]:
    """Return the rows that have a gap, for each column that has any."""
    is_gap = np.isnan(numbers)
    return {j: np.flatnonzero(is_gap[:, j]) for j in np.flatnonzero(is_gap.any(axis=0)).tolist()}


def _n_sweeps(numbers: np.ndarray) -> int:
    """Return more sweeps, the more that the regressions depend on each other's draws."""
    second_largest_share = np.sort(np.isnan(numbers).mean(axis=0))[:-1].max(initial=0)
    return 2 + int(np.searchsorted(SHARES_FOR_ANOTHER_SWEEP, second_largest_share))
