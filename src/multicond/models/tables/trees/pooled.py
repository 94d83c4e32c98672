"""The trees' part in a prediction.

A fill hides how uncertain its cell is, so the trees are overconfident in a row with gaps. Their
share of the prediction therefore falls with g, their reliance on the row's missing cells:

    prediction = mixtures + share · max(0, 1 − g / reach) · (trees − mixtures)
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP, Column
from multicond.models.tables.encoding.schema import Schema
from multicond.models.tables.encoding.target_warp import TABLE_SHAPE
from multicond.models.tables.ensemble.average import Ensemble, Question, in_blocks
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.trees.features import Features
from multicond.models.tables.trees.forest import Forest
from multicond.models.tables.trees.line import Line
from multicond.utils.state import Checker

FILLING_KIND = -1
"""The kind of mixture that fills the trees' gaps: the Gaussian one."""


@dataclass(frozen=True)
class Trees:
    lines: list[Line]
    forests: list[Forest]
    """For each fold that has mixtures, a linear model and the forest that adds to it."""
    last: Forest | None
    """It trained on all rows, and adds to the mean of the others."""
    reliance: np.ndarray
    """Each column's share of the variance of the sums."""
    share: float = 1.0
    reach: float | None = None
    """None if the share does not fall with gaps."""
    link: np.ndarray | None = None
    """For a numeric target, three rows: some sums of the trees, and the mean and score at each."""

    def fold(self, index: int) -> "Trees":
        """Return the forest that did not train on a fold."""
        return replace(self, lines=[self.lines[index]], forests=[self.forests[index]], last=None)

    def gap_shares(self, cells: Cells) -> np.ndarray:
        return (cells.codes == GAP) @ self.reliance

    def shares_at(self, gap_shares: np.ndarray) -> np.ndarray:
        return self.share * np.maximum(1 - gap_shares / (self.reach or np.inf), 0)

    def predictions(self, sums: np.ndarray) -> np.ndarray:
        """Return the probability of each class, or the target's mean as one column."""
        if self.link is not None:
            return np.interp(sums, self.link[0], self.link[1])
        return softmax(np.hstack([0 * sums, sums]) if sums.shape[1] == 1 else sums, axis=1)

    def check(self, columns: list[Column], n_folds: int, n_classes: int) -> None:
        """``n_classes`` is 0 for a numeric target."""
        check, n_columns, n_outputs = Checker(self), len(columns), n_classes if n_classes > 2 else 1
        check.length("lines", n_folds)
        check.length("forests", n_folds)
        for line in self.lines:
            line.check(np.array([len(column.shares) for column in columns]), n_outputs)
        for forest in filter(None, [*self.forests, self.last]):
            forest.check(n_columns, n_outputs)
        check.array("reliance", np.float64, n_columns)
        check.numbers("share")
        check.numbers("reach", optional=True)
        check.require((self.link is None) == (n_classes > 1), "link", "does not suit the target")
        check.array("link", np.float64, 3, TABLE_SHAPE[1], optional=True)


@dataclass(frozen=True)
class Pool:
    """The members that predict the target."""

    mixtures: Ensemble
    trees: Trees | None
    features: Features

    @classmethod
    def of(cls, mixtures: Ensemble, trees: Trees | None, schema: Schema) -> Self:
        return cls(mixtures, trees, Features(schema.columns, ~schema.is_muted))

    def fold(self, index: int) -> "Pool":
        """Return the members that did not train on one fold."""
        return Pool(self.mixtures.fold(index), self.trees and self.trees.fold(index), self.features)

    def predict(self, question: Question, cells: Cells, n_jobs: int | None = None) -> np.ndarray:
        """Pool the mixtures' answers to a question with the trees' predictions."""

        def of_block(block: Cells) -> np.ndarray:
            pooled = self.mixtures.average_block(question, block)
            if self.trees and (rows := (shares := self._shares(block)) > 0).any():
                of_trees = self.trees.predictions(self.tree_sums(block[rows]))
                pooled[rows] += shares[rows, None] * (of_trees - pooled[rows])
            return pooled

        return in_blocks(of_block, cells, n_jobs)

    def score_shifts(self, cells: Cells) -> np.ndarray:
        """Return how far the trees move the mean of a numeric target's score."""
        shifts = np.zeros(len(cells))
        if self.trees and (rows := (shares := self._shares(cells)) > 0).any():
            of_mixtures = self.mixtures.average_block(Member.mean_target, cells[rows])
            assert self.trees.link is not None
            points, _, scores = self.trees.link
            of_trees = np.interp(self.tree_sums(cells[rows])[:, 0], points, scores)
            shifts[rows] = shares[rows] * (of_trees - of_mixtures)
        return shifts

    def _shares(self, cells: Cells) -> np.ndarray:
        assert self.trees
        return self.trees.shares_at(self.trees.gap_shares(cells))

    def tree_sums(self, cells: Cells) -> np.ndarray:
        """Return the mean of the forests' sums. One mixture fills the gaps for all of them."""
        assert self.trees
        trees, filled = self.trees, self.features(self.mixtures.members[0][FILLING_KIND], cells)
        pairs = zip(trees.lines, trees.forests, strict=True)
        sums = np.mean([line(filled) + forest(filled) for line, forest in pairs], axis=0)
        return sums + trees.last(filled) if trees.last else sums
