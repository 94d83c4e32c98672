"""What the table classifier and regressor share: a target, and explanations of it."""

from abc import ABCMeta, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from multicond.models.tables.base import BaseTableModel
from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.fitting import Fit
from multicond.models.tables.queries.effects import Sweep
from multicond.models.tables.queries.shapley import CELLS_AT_ONCE, shapley_values, squared_steps
from multicond.models.tables.training.blending import HeldOut
from multicond.models.tables.training.folds import N_QUARTERS

ROWS_FOR_BLEND = 50_000
IMPORTANCE_ROWS = 100, 2000
"""The least and the greatest number of rows on which importances are measured."""


class BaseTablePredictor(BaseTableModel, metaclass=ABCMeta):
    @abstractmethod
    def _member_prediction(self, member: Member, cells: Cells) -> np.ndarray:
        """Return the probability of each class, or the target's mean as one column."""

    @abstractmethod
    def _blend(
        self, whole: np.ndarray, masked: np.ndarray, labels: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Return the kinds' shares, from predictions of shape (rows, outputs, kinds)."""

    @abstractmethod
    def _score(self, fit: Fit, predictions: np.ndarray) -> None:
        """Set the out-of-fold scores, and anything that ``_in_target_units`` needs."""

    @abstractmethod
    def _in_target_units(self, predictions: np.ndarray, cells: Cells) -> np.ndarray:
        """Finish the average of the members' predictions."""

    def _finish_predictor(self, fit: Fit, strata: np.ndarray) -> np.ndarray:
        """Blend the kinds, score them, and measure importances. Return the base value."""
        held_out, labels = fit.held_out(ROWS_FOR_BLEND), fit.prepared.numbers[:, -1]
        whole, masked = (
            held_out.answers(self.ensemble_.members, self._member_prediction, cells)
            for cells in (held_out.whole, held_out.masked)
        )
        self.blend_, *by_quarter = (
            self._blend(whole, masked, labels[held_out.rows], held_out.weights * is_used)
            for is_used in (1, *(held_out.quarters != each for each in range(N_QUARTERS)))
        )
        n_rows = np.clip(len(labels) // 20, *IMPORTANCE_ROWS)
        self.feature_importances_ = self._importances(fit.held_out(n_rows), fit.random)
        self._score(fit, self._unseen_predictions(fit, strata, by_quarter))
        return self._predict_cells(held_out.whole[:1].hiding(np.array(True)))[0]

    def _unseen_predictions(
        self, fit: Fit, strata: np.ndarray, blends: list[np.ndarray]
    ) -> np.ndarray:
        """Predict each labelled row by members, columns and a blend that other rows chose."""
        labelled, folds = fit.problem.labelled, fit.prepared.folds
        cells, of_rows = fit.problem.cells[labelled], folds.of_rows[labelled]
        is_kept = [
            self.schema_.gaps_chosen_by(cells.codes, strata, of_rows != fold)
            for fold in range(folds.count)
        ]
        parts, predictions = N_QUARTERS * of_rows + folds.quarters[labelled], []
        for part in np.unique(parts):
            fold, quarter = divmod(part, N_QUARTERS)
            members = Ensemble([fit.scoring_members[part]], blends[quarter])
            own = cells[parts == part].hiding(~is_kept[fold])
            predictions.append(members.average(self._member_prediction, own, self.n_jobs))
        return np.vstack(predictions)[np.argsort(parts, kind="stable").argsort()]

    def _importances(self, held_out: HeldOut, random: np.random.Generator) -> np.ndarray:
        predictor, sources = self._predictor, self.schema_.sources
        # Each row is copied once for each column, so a wide table goes a few rows at a time.
        n_at_once = max(1, CELLS_AT_ONCE // len(sources) ** 2)

        def of_fold(fold: int, rows: np.ndarray) -> np.ndarray:
            cells = held_out.whole[rows]
            predict = partial(predictor.fold(fold).average, self._member_prediction)
            parts = gen_batches(len(cells), n_at_once)
            return np.vstack([squared_steps(predict, cells[p], sources, random) for p in parts])

        squares = held_out.by_fold(of_fold)
        importances = self.schema_.by_field((held_out.weights @ squares)[None], 0)[0]
        return importances / (importances.sum() or 1)

    @property
    def _predictor(self) -> Ensemble:
        return replace(self.ensemble_, weights=self.blend_)

    def _name_target(self, field: Field, y: Any) -> Field:
        """Name the target after ``y``, with underscores added if a column already has that name."""
        name = getattr(y, "name", None)
        name = "target" if name in (None, "") else name
        while name in self.schema_.names:
            name = f"{name}_"
        return replace(field, name=name)

    def _best_labels(self, frame: pd.DataFrame) -> np.ndarray:
        return self.predict(frame) if len(frame) else np.empty(0)

    def _target_fields(self) -> list[Field]:
        return [self.target_]

    def _cells(self, X: Any) -> Cells:
        frame = self._named_frame(X)
        schema, numbers = self.schema_, self.schema_.read(frame)
        is_unseen = schema.unseen_levels(frame, numbers) if schema.derived else None
        return schema.encode(numbers, derive=True, is_unseen=is_unseen)

    def _predict_cells(self, cells: Cells) -> np.ndarray:
        return self._in_target_units(
            self._predictor.average(self._member_prediction, cells, self.n_jobs), cells
        )

    def _predict_by_fold(self, cells: Cells) -> np.ndarray:
        """Return the predictions of each fold's members, of shape (folds, rows, outputs)."""
        folds = map(self._predictor.fold, range(len(self.ensemble_.members)))
        return np.array(
            [self._in_target_units(f.average(self._member_prediction, cells), cells) for f in folds]
        )

    def _sweep(self, column: Any, given: Mapping[Any, Any] | None) -> Sweep:
        return Sweep.of(self.schema_, column, given)

    def _explain(self, X: Any, cells: Cells, outputs: np.ndarray) -> Any:
        """Explain one of the prediction's outputs in each row."""

        def value(copies: Cells, rows: np.ndarray) -> np.ndarray:
            return self._predict_cells(copies)[np.arange(len(rows)), outputs[rows]]

        values = shapley_values(value, cells, self.schema_.sources)
        return frames.cell_frame(self.schema_.by_field(values, 0), self._names_in(X), X)
