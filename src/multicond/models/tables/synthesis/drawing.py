"""Drawing rows from the sequence, within the rules and any conditions.

A cell is drawn within the bounds that the rules put on it, given the earlier cells. A row that
still breaks a rule is dropped. Conditions are met by likelihood weighting: a cell is drawn within
its condition, the row is weighted by the chance of that, and the rows are then resampled.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from multicond.models.tables.rules.empty_cells import does_not_apply
from multicond.models.tables.rules.filling import deduced
from multicond.models.tables.rules.ordering import Formula
from multicond.models.tables.rules.rule import Bounds, Rule, joint_bounds
from multicond.models.tables.synthesis.conditional import FLOOR, Choice, Distributions
from multicond.models.tables.synthesis.router import Places, places_among
from multicond.models.tables.synthesis.sequence import (
    CLUSTER_KEY,
    Aspect,
    ColumnSequence,
    Step,
    source_key,
)
from multicond.utils.validation import warn_user

MIN_BLOCK_ROWS, MAX_BLOCK_ROWS, BLOCK_CELLS = 1024, 16_384, 2**21
SPARE_ROWS = 64
BLOCKS_FOR_A_CONDITION = 25
MIN_YIELD = 0.05
"""Under a rare condition, a row may be resampled more than once. That is allowed only as far as is
needed to finish within so many blocks, or else to keep this share of each."""
MIN_DISTINCT_SHARE = 0.5
MAX_EMPTY_BLOCKS = 10


@dataclass(frozen=True)
class Request:
    """What the rows of one call are to be like."""

    n_columns: int
    rules: list[Rule]
    conditions: dict[int, np.ndarray]
    """For some columns, the closed intervals that are allowed, as rows of (low, high)."""
    keeps_to_ends: bool
    """False if a condition is beyond the training range, so that a total may have to be too."""
    with_gaps: bool
    predict: Callable[[np.ndarray], np.ndarray] | None
    """From partly drawn rows to the chance of each value of a label, or its mean as one column."""

    @property
    def fixed(self) -> np.ndarray:
        """A row with each cell whose condition is one value, and NaN elsewhere."""
        fixed = np.full(self.n_columns, np.nan)
        for position, intervals in self.conditions.items():
            if intervals.min() == intervals.max():
                fixed[position] = intervals[0, 0]
        return fixed


def draw_rows(
    sequence: ColumnSequence, n_rows: int, request: Request, random: np.random.Generator
) -> np.ndarray:
    """Return rows of ``Field.to_numbers``. A column that has no step is NaN."""
    drawn = np.empty((n_rows, request.n_columns), order="F")
    max_size = int(np.clip(BLOCK_CELLS // request.n_columns, MIN_BLOCK_ROWS, MAX_BLOCK_ROWS))
    least_kept = math.ceil(min(n_rows / BLOCKS_FOR_A_CONDITION, MIN_YIELD * max_size))
    n_done, n_empty_blocks, broken = 0, 0, Counter[str]()
    n_distinct = 0
    while n_done < n_rows:
        n_wanted = SPARE_ROWS + (n_rows - n_done) * 9 // 8
        size = max_size if request.conditions or n_empty_blocks else min(max_size, n_wanted)
        block = _Block(request, size, random)
        block.draw(sequence, least_kept, n_wanted)
        kept = block.numbers[: n_rows - n_done]
        drawn[n_done : n_done + len(kept)] = kept
        n_done, broken = n_done + len(kept), broken + block.broken
        n_distinct += len(np.unique(block.origins[: len(kept)]))
        n_empty_blocks = 0 if len(kept) else n_empty_blocks + 1
        if n_empty_blocks == MAX_EMPTY_BLOCKS:
            raise ValueError(_no_row_message(request, broken))
    if n_distinct < MIN_DISTINCT_SHARE * n_rows:
        warn_user(
            f"The conditions are so rare that the {n_rows:,} rows stem from only {n_distinct:,} "
            "different draws, and repeat many cells. Give a wider range, or fewer conditions."
        )
    return drawn


def _no_row_message(request: Request, broken: Counter[str]) -> str:
    start = "No row meets the conditions" if request.conditions else "No row can be drawn"
    if not broken:
        return f"{start} within the table's ranges and rules."
    ((rule, _),) = broken.most_common(1)
    return f"{start} and keeps the rule that {rule}. If it is no true rule, drop it and fit again."


class _Block:
    """Some rows, as they are being drawn."""

    def __init__(self, request: Request, size: int, random: np.random.Generator) -> None:
        self.request, self.random = request, random
        self.numbers = np.full((size, request.n_columns), np.nan, order="F")
        self.places: Places = {}
        self.log_weights = np.zeros(size)
        self.origins = np.arange(size)
        """Rows that were resampled from one row have the same origin."""
        self.broken = Counter[str]()

    def draw(self, sequence: ColumnSequence, least_kept: int, most_kept: int) -> None:
        """Draw every column. Fewer rows may be left."""
        waiting, shares = set(self.request.conditions), sequence.cluster_shares
        self.places[CLUSTER_KEY] = self.random.choice(len(shares), len(self.numbers), p=shares)
        for step in sequence.steps:
            self._draw_column(step, is_weighted=bool(waiting))
            if waiting and not (waiting := waiting - {step.position}):
                self._drop_broken()
                if not len(self.numbers):
                    return
                self._resample(least_kept, most_kept)
        self._drop_broken()
        if len(self.numbers):
            wanted = sequence.gaps if self.request.with_gaps else sequence.tick_boxes
            self._draw_gaps({j: own for j, own in sequence.gaps.items() if j in wanted})

    def _draw_column(self, step: Step, is_weighted: bool) -> None:
        request, j = self.request, step.position
        distributions, base = self._distributions(step)
        is_given, is_empty = j in request.conditions, does_not_apply(request.rules, j, self.numbers)
        keeps_to_ends = request.keeps_to_ends and not is_given
        least, most = step.ends if keeps_to_ends else (-np.inf, np.inf)
        low, high = joint_bounds(request.rules, j, self.numbers)
        bounds = np.fmax(low, least)[None], np.fmin(high, most)[None]
        lows, highs = self._allowed(j, *bounds) if is_weighted else bounds
        numbers = self._cells(step, distributions, base, lows, highs)

        log_chances = np.where((lows > highs).all(axis=0) | np.isnan(numbers), -np.inf, 0)
        if not np.array_equal((lows, highs), bounds):
            within, in_all = (
                distributions.chance_within(own_lows - base, own_highs - base)
                for own_lows, own_highs in ((lows, highs), bounds)
            )
            # What the user asks for is met even where the column has no such value.
            floor, is_free = 0 if keeps_to_ends else FLOOR**3, (bounds[0] < bounds[1])[0]
            with np.errstate(divide="ignore"):
                log_chances += np.where(is_free, np.log((within + floor) / (in_all + FLOOR**3)), 0)
        self.log_weights += np.where(is_empty, 0, log_chances)
        # A given cell is kept even where it does not apply. The row then breaks that rule.
        self.numbers[:, j] = numbers = numbers if is_given else np.where(is_empty, np.nan, numbers)
        for aspect, own in step.aspects(numbers, base).items():
            self.places[source_key(j, aspect)] = places_among(step.knots[aspect], own)

    def _cells(
        self,
        step: Step,
        distributions: Distributions,
        base: np.ndarray,
        lows: np.ndarray,
        highs: np.ndarray,
    ) -> np.ndarray:
        """Draw within intervals. A time that is not a common one then gets phases that fit."""
        drawn = distributions.draw(lows - base, highs - base, self.random)
        numbers = step.grid.nearest(base + drawn) if step.anchor else drawn
        numbers = numbers.clip(lows.min(axis=0), highs.max(axis=0))
        rows, anywhere = np.arange(len(numbers)), np.full((1, len(numbers)), np.inf)
        for phase in step.phases:
            of_phase, period = phase.conditional.given(self.places, rows), phase.cycle.period
            nearest = phase.cycle.moved(numbers, of_phase.draw(-anywhere, anywhere, self.random))
            is_rare = ~np.isin(drawn, step.conditional.common_values)
            for moved in nearest - period, nearest + period, nearest:  # The last that fits is kept.
                fits = ((lows <= moved) & (moved <= highs)).any(axis=0)
                numbers = np.where(is_rare & fits, moved, numbers)
        return numbers

    def _distributions(self, step: Step) -> tuple[Distributions, np.ndarray]:
        """Return the cells' distributions, less a base that is 0 unless there is an anchor."""
        rows, predict = np.arange(len(self.numbers)), self.request.predict
        base = step.anchor.read(self.numbers, step.grid) if step.anchor else np.zeros(len(rows))
        if predict is not None and step.position == self.request.n_columns - 1:
            predictions = predict(self.numbers)
            if Aspect.PREDICTION not in step.knots:
                return Distributions(step.conditional, predictions, None), base
            knots = step.knots[Aspect.PREDICTION]
            key = source_key(step.position, Aspect.PREDICTION)
            self.places[key] = places_among(knots, predictions[:, 0])
        return step.conditional.given(self.places, rows), base

    def _allowed(self, j: int, low: np.ndarray, high: np.ndarray) -> Bounds:
        """Narrow a column's bounds to its condition, or to what later conditions imply for it."""
        request, numbers = self.request, self.numbers
        if j not in request.conditions:
            with_fixed = np.where(np.isnan(numbers), request.fixed, numbers)
            formulas: list[Rule] = [rule for rule in request.rules if isinstance(rule, Formula)]
            if any(k in request.conditions for rule in formulas for k in rule.positions.tolist()):
                with_fixed = deduced(formulas, with_fixed)
            implied = joint_bounds(request.rules, j, with_fixed)
            return np.fmax(low, implied[0]), np.fmin(high, implied[1])
        wanted = request.conditions[j].T[:, :, None]
        lows, highs = np.maximum(low, wanted[0]), np.minimum(high, wanted[1])
        # Where a rule leaves no room, the condition is met anyway. The row is later dropped under
        # that rule's name, unless the difference is only rounding.
        has_room = (lows <= highs).any(axis=0)
        return np.where(has_room, lows, wanted[0]), np.where(has_room, highs, wanted[1])

    def _drop_broken(self) -> None:
        is_kept = self.log_weights > -np.inf
        for rule in self.request.rules:
            breaks = rule.breaks(self.numbers)
            self.broken += Counter({rule.text: int(breaks.sum())})
            is_kept &= ~breaks
        self._keep(np.flatnonzero(is_kept))

    def _resample(self, least_kept: int, most_kept: int) -> None:
        """Resample systematically. With a row's chance at most 1, that is rejection sampling."""
        weights = np.exp(self.log_weights - self.log_weights.max())
        n_kept = min(max(int(weights.sum()), least_kept), most_kept)
        points = (np.arange(n_kept) + self.random.random()) / n_kept * weights.sum()
        rows = self.random.permutation(np.searchsorted(weights.cumsum()[:-1], points))
        self._keep(rows)
        self.log_weights[:] = 0

    def _keep(self, rows: np.ndarray) -> None:
        self.numbers, self.log_weights = (
            np.asfortranarray(self.numbers[rows]),
            self.log_weights[rows],
        )
        self.origins = self.origins[rows]
        self.places = {key: own[rows] for key, own in self.places.items()}

    def _draw_gaps(self, gaps: dict[int, Choice]) -> None:
        rows = np.arange(len(self.numbers))
        for j, choice in gaps.items():
            is_gap = self.random.random(len(rows)) < choice(self.places, rows)[:, 1]
            is_gap &= j not in self.request.conditions
            is_gap &= ~np.isnan(self.numbers[:, j])
            self.places[source_key(j, Aspect.GAP)] = is_gap.astype(float)
            self.numbers[is_gap, j] = np.nan
