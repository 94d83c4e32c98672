"""One column's distribution given the others: first a choice among its atoms, and then the rest.

A category is all atoms, and most numbers have none. A column that is mostly zeros has one
regression for whether a cell is zero, and another for its amount if it is not.
"""

from dataclasses import dataclass

import numpy as np

from multicond.models.tables.chained_equations.noise import Noise, Tail
from multicond.models.tables.chained_equations.regressors import Regressors
from multicond.models.tables.chained_equations.softmax import softmax
from multicond.models.tables.chained_equations.support import Support
from multicond.models.tables.encoding.shapes import compress, expand
from multicond.utils.state import ANY, Checker

N_SHIFTS = 3
"""A posterior is pooled over this many of the last completions."""

MIN_SHARE_FROM_OTHERS = 0.25
"""A floor under 1 − leverage, since a new row's leverage may exceed 1."""


@dataclass(frozen=True)
class Regression:
    """Coefficients, with a row for each class or one row for a number, and their uncertainty."""

    regressors: Regressors
    mean: np.ndarray
    root: np.ndarray
    scales: np.ndarray
    """With ``root``, the posterior's spread in one completed table, as ``Posterior`` has it."""
    shifts: np.ndarray
    """How the mean moved between completions. Their sum of squares is that further variance."""
    by_fold: np.ndarray
    """The coefficients that were fitted without each fold, and without grossly wrong cells."""

    def draw(self, shift_sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Draw coefficients. All columns share ``shift_sizes``, as they shared the completions."""
        within = (self.scales * random.standard_normal(self.mean.shape)) @ self.root
        return self.mean + within + (self.shifts.T @ shift_sizes).T

    def apply(self, coefficients: np.ndarray, design: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the linear predictors."""
        return np.float32(coefficients) @ self.regressors(design, rows)

    def predict(self, design: np.ndarray, rows: np.ndarray, folds: np.ndarray | None) -> np.ndarray:
        """Return the linear predictors of each row's own fold, or else their mean."""
        regressors = self.regressors(design, rows)
        if folds is None:  # Double precision keeps a row's answer from depending on its block.
            return self.by_fold.mean(axis=0) @ regressors
        return self.of_folds(regressors, folds[rows])

    def of_folds(self, regressors: np.ndarray, folds: np.ndarray) -> np.ndarray:
        n_folds, n_outputs, size = self.by_fold.shape
        of_all = np.float32(self.by_fold).reshape(-1, size) @ regressors
        return np.take_along_axis(of_all.reshape(n_folds, n_outputs, -1), folds[None, None], 0)[0]

    def check(self, n_outputs: int, n_features: int, n_folds: int) -> None:
        check = Checker(self)
        self.regressors.check(n_features)
        size = len(self.regressors.groups)
        check.array("mean", np.float64, n_outputs, size)
        check.array("root", np.float32, size, size)
        check.array("scales", np.float64, n_outputs, size)
        check.array("shifts", np.float64, N_SHIFTS, n_outputs, size)
        check.array("by_fold", np.float64, n_folds, n_outputs, size)


@dataclass(frozen=True)
class Amount:
    """A regression of the numbers that are not atoms, on a standardised and maybe log scale."""

    regression: Regression
    unit: float
    """That of ``shapes.compress``."""
    centre: float
    scale: float
    noise: Noise
    degrees_of_freedom: float
    """Those of the noise's variance."""
    tail: Tail
    """The distribution of the out-of-fold residuals, once ``noise`` has standardised them."""
    support: Support

    def decode(self, standardised: np.ndarray) -> np.ndarray:
        return expand(self.centre + self.scale * standardised.astype(np.float64), self.unit)

    def mean(self, predictions: np.ndarray) -> np.ndarray:
        """Return the mean in the column's units, which on a log scale is above the median."""
        noise = self.noise
        if not self.unit:
            return self.support.bounded(self.decode(predictions))
        # sinh(a + r) = sinh a cosh r + cosh a sinh r
        middles = self.centre + self.scale * predictions.astype(np.float64)
        residuals = np.clip(self.scale * noise.residuals, -50, 50)
        even, odd = (noise.at(predictions, f(residuals).mean(axis=1)) for f in (np.cosh, np.sinh))
        plain = expand(middles, 1.0)
        return self.support.bounded(self.unit * (plain * even + np.hypot(plain, 1) * odd))

    def residual_sizes(
        self, design: np.ndarray, rows: np.ndarray, numbers: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Return how far each number is from its fold's prediction, relative to what is usual."""
        regression, regressors = self.regression, self.regression.regressors(design, rows)
        (predictions,) = regression.of_folds(regressors, folds[rows])
        residuals = (compress(numbers, self.unit) - self.centre) / self.scale - predictions
        stretch = np.hypot(self.decode(predictions), self.unit) if self.unit else 1
        rounding = self.support.step / (2 * self.scale * stretch)
        # Without a row of leverage h, its prediction's variance is σ² h / (1 − h).
        leverages = np.sum((regression.root @ regressors) ** 2, axis=0, dtype=np.float64)
        uncertainty = np.sqrt(1 + leverages / np.maximum(1 - leverages, MIN_SHARE_FROM_OTHERS))
        return self.noise.standardise(predictions, residuals, rounding) / uncertainty

    def check(self, n_features: int, n_folds: int) -> None:
        check = Checker(self)
        check.numbers("unit", "centre", "scale", "degrees_of_freedom")
        self.regression.check(1, n_features, n_folds)
        self.noise.check()
        self.support.check()
        Checker(self.tail).numbers("scale", "degrees_of_freedom")


@dataclass(frozen=True)
class RareValues:
    """The categories that are too rare to be atoms. They are drawn by their shares alone."""

    values: np.ndarray
    shares: np.ndarray

    def check(self, n_values: int) -> None:
        check = Checker(self)
        check.array("shares", np.float64, *check.array("values", np.float64, ANY))
        check.indices("values", n_values)


@dataclass(frozen=True)
class Parameters:
    """One draw of what is uncertain about a ``Conditional``."""

    choice: np.ndarray
    amount: np.ndarray
    noise_factor: float


@dataclass(frozen=True)
class Conditional:
    atoms: np.ndarray
    choice: Regression | None
    """A softmax over the atoms and then any rest. It is None if there is only one of those."""
    rest: Amount | RareValues | None
    sharpness: float
    """The factor on the logits when a cell is scored."""

    def draw_parameters(self, shift_sizes: np.ndarray, random: np.random.Generator) -> Parameters:
        choice = self.choice.draw(shift_sizes, random) if self.choice else np.empty(0)
        if not isinstance(amount := self.rest, Amount):
            return Parameters(choice, np.empty(0), 1.0)
        # σ² has a scaled inverse χ² posterior.
        factor = np.sqrt(amount.degrees_of_freedom / random.chisquare(amount.degrees_of_freedom))
        return Parameters(choice, amount.regression.draw(shift_sizes, random), factor)

    def parameters_without(self, fold: int) -> Parameters:
        return Parameters(
            self.choice.by_fold[fold] if self.choice else np.empty(0),
            self.rest.regression.by_fold[fold] if isinstance(self.rest, Amount) else np.empty(0),
            1.0,
        )

    def draw(
        self, drawn: Parameters, design: np.ndarray, rows: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Return a value for the rows at some positions in a design."""
        outcomes = np.zeros(len(rows), np.intp)
        if self.choice:
            running = softmax(self.choice.apply(drawn.choice, design, rows)).cumsum(axis=0)
            outcomes = (running[:-1] < random.random(len(rows))).sum(axis=0)
        numbers, in_rest = np.append(self.atoms, np.nan)[outcomes], outcomes == len(self.atoms)
        if isinstance(rest := self.rest, RareValues):
            numbers[in_rest] = random.choice(rest.values, in_rest.sum(), p=rest.shares)
        elif rest:
            (predictions,) = rest.regression.apply(drawn.amount, design, rows[in_rest])
            residuals = drawn.noise_factor * rest.noise.draw(predictions, random)
            numbers[in_rest] = rest.support.nearest(rest.decode(predictions + residuals))
        return numbers

    def chances(
        self, design: np.ndarray, rows: np.ndarray, folds: np.ndarray | None, sharpness: float = 1.0
    ) -> np.ndarray:
        """Return the probability of each atom and then of any rest, with a column for each row."""
        if self.choice is None:
            return np.ones((1, len(rows)))
        return softmax(sharpness * self.choice.predict(design, rows, folds))

    def chance_beyond(
        self, design: np.ndarray, numbers: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Return the chance of a value at least as unlikely as each of ``numbers``.

        It is NaN for a gap, and for a number that a column of nothing but atoms never had.
        """
        rows = np.arange(len(numbers))
        chances = self.chances(design, rows, folds, self.sharpness)
        outcomes = outcomes_of(numbers, self.atoms)
        own = np.vstack([chances, np.full(len(rows), np.nan)])[outcomes, rows]
        beyond = np.where(chances > own, 0, chances).sum(axis=0, dtype=np.float64)
        if isinstance(self.rest, Amount):
            rows = np.flatnonzero(outcomes == len(self.atoms))
            sizes = self.rest.residual_sizes(design, rows, numbers[rows], folds)
            beyond[rows] = np.minimum(beyond[rows], self.rest.tail.chance_beyond(sizes))
        return np.where(np.isnan(own + numbers), np.nan, beyond)

    def check(self, n_values: int | None, n_features: int, n_folds: int) -> None:
        check = Checker(self)
        (n_atoms,) = check.array("atoms", np.float64, ANY)
        check.numbers("sharpness")
        n_outcomes = n_atoms + (self.rest is not None)
        is_consistent = n_outcomes == 1 if self.choice is None else n_outcomes > 1
        check.require(is_consistent, "atoms", "do not fit choice")
        if self.choice is not None:
            self.choice.check(n_outcomes, n_features, n_folds)
        if n_values is not None:
            check.indices("atoms", n_values)
        if isinstance(self.rest, RareValues):
            self.rest.check(n_values or 0)
        elif self.rest is not None:
            check.require(n_values is None, "rest", "has a wrong type")
            self.rest.check(n_features, n_folds)


def outcomes_of(numbers: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """Return each number's position among the sorted atoms, or their count if it is not one."""
    positions = np.searchsorted(atoms, numbers)
    return np.where(np.append(atoms, np.nan)[positions] == numbers, positions, len(atoms))
