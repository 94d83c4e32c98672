"""The columns' conditionals, in the order in which a row is drawn."""

from dataclasses import dataclass, field
from enum import IntEnum
from numbers import Integral

import numpy as np

from multicond.models.tables.encoding.grid import Grid
from multicond.models.tables.synthesis.conditional import Choice, Conditional
from multicond.models.tables.synthesis.cycles import Cycle
from multicond.utils.state import SOME, Checker


class Aspect(IntEnum):
    """What a later conditional may know of a column. Stored models hold these numbers."""

    VALUE = 0
    DIFFERENCE = 1
    GAP = 2
    PREDICTION = 3
    FIRST_PHASE = 4
    SECOND_PHASE = 5


CLUSTER_KEY = -1


def source_key(position: int, aspect: int) -> int:
    return 8 * position + aspect


@dataclass(frozen=True)
class Anchor:
    """An earlier column, from which a column is drawn as a difference: an end from its start."""

    position: int
    ratio: float
    """Its unit of time over the column's."""

    def read(self, numbers: np.ndarray, grid: Grid) -> np.ndarray:
        """Return the anchor in the units of the column, and on its grid."""
        return grid.nearest(numbers[:, self.position] * self.ratio)


@dataclass(frozen=True)
class Phase:
    """A date's time of day or its weekday."""

    cycle: Cycle
    conditional: Conditional


@dataclass(frozen=True)
class Step:
    position: int
    conditional: Conditional
    ends: np.ndarray
    """The least and the greatest value that may be drawn, unless a condition asks for another."""
    grid: Grid
    anchor: Anchor | None
    knots: dict[int, np.ndarray]
    """Those of each of the column's aspects that is a source."""
    phases: list[Phase] = field(default_factory=list)

    def aspects(self, numbers: np.ndarray, base: np.ndarray) -> dict[int, np.ndarray]:
        """Return what later conditionals may know of some cells. ``base`` is their anchor."""
        found: dict[int, np.ndarray] = {Aspect.VALUE: numbers}
        if self.anchor is not None:
            found[Aspect.DIFFERENCE] = numbers - base
        for aspect, phase in enumerate(self.phases, Aspect.FIRST_PHASE):
            found[aspect] = phase.cycle.phases(numbers)
        return found

    def check(self, n_knots: dict[int, int], n_values: list[int | None]) -> None:
        """Also add its own sources to ``n_knots``."""
        check = Checker(self)
        check.numbers("position", kind=Integral)
        check.require(self.position in range(len(n_values)), "position", "is not a column")
        check.array("ends", np.float64, 2)
        if self.anchor is not None:
            is_drawn = source_key(self.anchor.position, Aspect.VALUE) in n_knots
            check.require(is_drawn, "anchor", "is not an earlier column")
        aspects = set(self.aspects(np.empty(0), np.empty(0)))
        check.require(set(self.knots) - {Aspect.PREDICTION} == aspects, "knots", "has wrong keys")
        sizes = {
            source_key(self.position, aspect): check.part("knots", own, np.float64, SOME)[0]
            for aspect, own in self.knots.items()
        }
        if (key := source_key(self.position, Aspect.PREDICTION)) in sizes:
            n_knots[key] = sizes[key]
        self.conditional.check(n_knots, n_values[self.position])
        for phase in self.phases:
            phase.conditional.check(n_knots, None)
        n_knots |= sizes


@dataclass(frozen=True)
class ColumnSequence:
    cluster_shares: np.ndarray
    """Those of the hidden column that is drawn first."""
    steps: list[Step]
    gaps: dict[int, Choice]
    """Whether a cell is an ordinary gap, for each column that has those."""
    tick_boxes: list[int]
    """The first of those, whose gaps are always drawn, because they have only one value."""

    def check(self, n_values: list[int | None]) -> None:
        n_knots = {CLUSTER_KEY: Checker(self).array("cluster_shares", np.float64, SOME)[0]}
        for step in self.steps:
            step.check(n_knots, n_values)
        for position, choice in self.gaps.items():
            Checker(self).require(position in range(len(n_values)), "gaps", "refers to no column")
            choice.check(n_knots, 2)
            n_knots[source_key(position, Aspect.GAP)] = 2
