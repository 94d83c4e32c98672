"""Members of several kinds, one of each for every fold, whose answers are averaged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import TypeVar

import numpy as np

from multicond.models.tables.encoding.cells import Cells, Query
from multicond.models.tables.ensemble.member import Member
from multicond.utils.state import SOME, Checker
from multicond.utils.threads import map_in_threads, one_blas_thread

BLOCK_ROWS = 1024
"""Rows are processed in fixed blocks, which fit in the CPU cache and are spread over threads."""
Block = TypeVar("Block", Cells, Query)
Question = Callable[[Member, Cells], np.ndarray]
"""Something to compute from one member, with a result for each row, such as ``Member.predict``."""


@dataclass(frozen=True)
class Ensemble:
    members: list[list[Member]]
    """By fold, and then by kind."""
    weights: np.ndarray
    """The share of each kind."""

    def __iter__(self) -> Iterator[tuple[float, Member]]:
        """Yield pairs (weight, member). The weights sum to 1."""
        for of_fold in self.members:
            for weight, member in zip(self.weights, of_fold, strict=True):
                yield weight / len(self.members), member

    def fold(self, index: int) -> "Ensemble":
        """Return the members that did not train on one fold.

        In a large table the last folds have none, and get others. One row hardly moves those.
        """
        return Ensemble([self.members[index % len(self.members)]], self.weights)

    def average(self, question: Question, cells: Cells, n_jobs: int | None = None) -> np.ndarray:
        """Return the weighted mean of the members' answers."""
        return in_blocks(partial(self.average_block, question), cells, n_jobs)

    def average_block(self, question: Question, cells: Cells) -> np.ndarray:
        return reduce(np.add, (share * question(member, cells) for share, member in self))

    def check(self, n_levels: np.ndarray, n_classes: int, n_targets: int) -> None:
        check = Checker(self)
        (n_kinds,) = check.array("weights", np.float64, SOME)
        is_full = set(map(len, self.members)) == {n_kinds}
        check.require(is_full, "members", f"does not have {n_kinds} members in each fold")
        for _, member in self:
            member.check(n_levels, n_classes, n_targets)


def in_blocks(answer: Callable[[Block], np.ndarray], rows: Block, n_jobs: int | None) -> np.ndarray:
    """Apply ``answer`` to blocks of rows, and join the results. No rows make one empty block."""
    starts = range(0, max(len(rows), 1), BLOCK_ROWS)
    blocks = [rows[start : start + BLOCK_ROWS] for start in starts]
    with one_blas_thread():
        return np.concatenate(map_in_threads(answer, blocks, n_jobs))
