"""What the table classifier and regressor share in ``fit``: trees, pooling and importances."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import gen_batches

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.ensemble.average import Ensemble, in_blocks
from multicond.models.tables.fitting import Fit
from multicond.models.tables.predictor import BaseTablePredictor
from multicond.models.tables.queries.shapley import CELLS_AT_ONCE, beyond_chance, covariance_shares
from multicond.models.tables.training.blending import HeldOut
from multicond.models.tables.training.folds import N_QUARTERS
from multicond.models.tables.training.problem import Problem
from multicond.models.tables.trees.fitting import fit_trees, with_best_shares
from multicond.models.tables.trees.pooled import Pool, Trees
from multicond.utils.compat import Interval
from multicond.utils.validation import Seed

ROWS_FOR_ALL_FOLDS = 15_000
"""Beyond this many rows a mean of members gains little, so fewer folds are trained."""
MIN_MINORITY_ROWS = 100
"""But the scores need about this many held-out rows outside the commonest class."""
ROWS_FOR_BLEND = 15_000
MIN_ROWS_FOR_TREES = 10
MANY_CLASSES = 8
TRIAL_SHARE = 0.2
IMPORTANCE_ROWS = 100, 1000
IMPORTANCE_CELLS = 150_000
"""Importances are measured on copies of rows that have about this many cells in all."""


class SupervisedEstimator(BaseTablePredictor):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseTablePredictor._parameter_constraints,
        "tree_share": [Interval(Real, 0, 1, closed="both"), None],
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        categorical_features: Sequence[Any] | None = None,
        identifiers: Sequence[Any] | Mapping[Any, bool] | None = None,
        min_count: int = 5,
        drop_rules: Sequence[Any] | str | None = None,
        tree_share: float | None = None,
        objective: str = "hybrid",
        max_mask_share: float = 0.6,
        n_folds: int = 5,
        max_iter: int = 100,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool | int = False,
    ) -> None:
        super().__init__(
            n_components,
            categorical_features=categorical_features,
            identifiers=identifiers,
            min_count=min_count,
            drop_rules=drop_rules,
            objective=objective,
            max_mask_share=max_mask_share,
            n_folds=n_folds,
            max_iter=max_iter,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )
        self.tree_share = tree_share

    @abstractmethod
    def _blend(self, whole: np.ndarray, masked: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the shares of the kinds of mixture, from their ``_outcomes`` as columns."""

    @abstractmethod
    def _outcomes(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return the true class's probability, or the error. Any last axis of kinds is kept."""

    @abstractmethod
    def _nats(self, outcomes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the total loss of each row of ``outcomes``, under each column of ``weights``."""

    @abstractmethod
    def _errors(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Return what each output should have been, minus what it was."""

    def _n_trained_folds(self, problem: Problem, n_folds: int) -> int:
        wanted = n_folds * ROWS_FOR_ALL_FOLDS // np.count_nonzero(problem.labelled)
        if problem.n_owners > 1:
            sizes = np.bincount(problem.owners[problem.labelled])
            wanted = max(wanted, -(-n_folds * MIN_MINORITY_ROWS // (sizes.sum() - sizes.max())))
        return int(np.clip(wanted, 1, n_folds))

    def _tree_targets(self, fit: Fit) -> np.ndarray:
        return fit.problem.targets

    def _with_link(self, trees: Trees, fit: Fit, held_out: HeldOut, sums: np.ndarray) -> Trees:
        """Return the trees with anything that turns their held-out sums into predictions."""
        return trees

    def _pool_members(self, fit: Fit, strata: np.ndarray) -> np.ndarray:
        """Add the trees, pool all the members, and measure the importances.

        Return the unfinished predictions for the rows that are judged.
        """
        self.forecast_ = None
        held_out = fit.held_out(ROWS_FOR_BLEND)
        labels = fit.prepared.numbers[held_out.rows, -1]
        by_kind = np.array(
            [
                self._outcomes(
                    held_out.answers(self.ensemble_.members, self._member_prediction, cells), labels
                )
                for cells in held_out.copies
            ]
        )
        # The first weighting is for the model. Each of the others is for scoring one quarter.
        is_used = held_out.quarters[:, None] != np.arange(-1, N_QUARTERS)
        weightings = held_out.weights[:, None] * is_used
        blends = [self._blend(by_kind[0], by_kind[1], weights) for weights in weightings.T]
        self.blend_, self.trees_ = blends[0], None
        trees = self._trees(fit, held_out, by_kind @ self.blend_, weightings)
        self.trees_, self.tree_share_ = trees[0], trees[0].share if trees[0] else 0.0
        self.feature_importances_ = self._importances(fit)
        return self._unseen_predictions(fit, strata, blends[1:], trees[1:])

    def _trees(
        self, fit: Fit, held_out: HeldOut, of_mixtures: np.ndarray, weightings: np.ndarray
    ) -> Sequence[Trees | None]:
        """Return the trees with their share, or None if they have none, for each weighting."""
        no_trees, n_forests = [None] * weightings.shape[1], len(self.ensemble_.members)
        labels, _ = fit.prepared.labels
        if self.tree_share == 0 or len(labels) < MIN_ROWS_FOR_TREES or np.ptp(labels) == 0:
            return no_trees
        if self.tree_share is None and n_forests > 1 and fit.problem.n_owners >= MANY_CLASSES:
            # Each class has its own trees, so one fold must first show that they are worth it.
            is_first = held_out.folds == 0
            trial, of_trial = self._grow(fit, held_out[is_first], 1)
            alone = of_mixtures[0, is_first]
            both = np.array([alone, alone + TRIAL_SHARE * (of_trial[0] - alone)])
            if trial is None or np.diff(self._nats(both, weightings[is_first, 0])) >= 0:
                return no_trees
        trees, of_trees = self._grow(fit, held_out, n_forests)
        if trees is None:
            return no_trees
        if self.tree_share is not None:
            return [replace(trees, share=float(self.tree_share))] * len(no_trees)
        gap_shares = np.array([trees.gap_shares(each) for each in held_out.copies])
        nats = partial(self._nats, weights=weightings)
        chosen = with_best_shares(trees, of_mixtures, of_trees, gap_shares, nats)
        return [each if each.share else None for each in chosen]

    def _grow(self, fit: Fit, held_out: HeldOut, n_forests: int) -> tuple[Trees | None, np.ndarray]:
        """Return the trees, and their ``_outcomes`` for the whole and the masked held-out rows."""
        problem, folds, targets = fit.problem, fit.prepared.folds.of_rows, self._tree_targets(fit)
        trees = fit_trees(
            problem, targets, self.ensemble_, folds, n_forests, fit.random, self.n_jobs
        )
        if trees is None:
            return None, np.zeros((2, len(held_out.rows)))
        pool = Pool.of(self.ensemble_, trees, self.schema_)

        def of_fold(cells: Cells, fold: int, rows: np.ndarray) -> np.ndarray:
            return in_blocks(pool.fold(fold).tree_sums, cells[rows], None)

        sums = [held_out.by_fold(partial(of_fold, cells)) for cells in held_out.copies]
        trees = self._with_link(trees, fit, held_out, sums[0])
        labels = fit.prepared.numbers[held_out.rows, -1]
        return trees, np.array([self._outcomes(trees.predictions(own), labels) for own in sums])

    def _unseen_predictions(
        self, fit: Fit, strata: np.ndarray, blends: list[np.ndarray], trees: Sequence[Trees | None]
    ) -> np.ndarray:
        """Predict each judged row by members, columns and shares that other rows chose."""
        labelled, folds = fit.problem.labelled, fit.prepared.folds
        codes, of_labelled = fit.problem.cells.codes[labelled], folds.of_rows[labelled]
        is_kept = [
            self.schema_.gaps_chosen_by(codes, strata, of_labelled != fold)
            for fold in range(len(self.ensemble_.members))
        ]
        cells = fit.problem.cells[fit.judged]
        parts = (N_QUARTERS * folds.of_rows + folds.quarters)[fit.judged]
        predictions = []
        for part in np.unique(parts):
            fold, quarter = divmod(part, N_QUARTERS)
            mixtures = Ensemble([fit.scoring_members[part]], blends[quarter])
            own_trees = trees[quarter]
            pool = Pool.of(mixtures, own_trees and own_trees.fold(fold), self.schema_)
            own = cells[parts == part].hiding(~is_kept[fold])
            predictions.append(pool.predict(self._member_prediction, own, self.n_jobs))
        return np.vstack(predictions)[np.argsort(parts, kind="stable").argsort()]

    def _importances(self, fit: Fit) -> np.ndarray:
        pool, sources = self._pool, self.schema_.sources
        held_out = fit.held_out(np.clip(IMPORTANCE_CELLS // len(sources) ** 2, *IMPORTANCE_ROWS))
        # Each row is copied once for each column, so a wide table goes a few rows at a time.
        n_at_once = max(1, CELLS_AT_ONCE // len(sources) ** 2)

        def of_fold(fold: int, rows: np.ndarray) -> np.ndarray:
            cells, labels = held_out.whole[rows], fit.prepared.numbers[held_out.rows[rows], -1]
            predict = partial(pool.fold(fold).predict, self._member_prediction)
            return np.vstack(
                [
                    covariance_shares(
                        predict,
                        partial(self._errors, labels=labels[part]),
                        cells[part],
                        sources,
                        fit.random,
                    )
                    for part in gen_batches(len(cells), n_at_once)
                ]
            )

        importances = beyond_chance(held_out.weights[:, None] * held_out.by_fold(of_fold))
        return self.schema_.by_input(importances[None])[0] / (importances.sum() or 1)

    def _base_value(self) -> np.ndarray:
        nothing = np.full((1, self.n_features_in_), np.nan)
        return self._predict_cells(self.schema_.encode(nothing, False))[0]
