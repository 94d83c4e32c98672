"""What the table classifier and regressor share: their predictions, and explanations of them."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from multicond.models.tables.base import BaseTableModel
from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.privacy import pooled_index
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.forecast import Forecast
from multicond.models.tables.queries.extrapolation import Excess
from multicond.models.tables.queries.shapley import shapley_values
from multicond.models.tables.queries.sweeps import Sweep
from multicond.models.tables.trees.pooled import Pool, Trees
from multicond.utils.errors import counted, listed
from multicond.utils.state import Checker
from multicond.utils.validation import progress_bar, warn_user


class BaseTablePredictor(BaseTableModel, metaclass=ABCMeta):
    trees_: Trees | None
    forecast_: Forecast | None
    _rows_for_sequence = 1000
    """Fewer than a ``TableModel`` takes, since most predictors are never asked for rows."""

    @abstractmethod
    def _member_prediction(self, member: Member, cells: Cells) -> np.ndarray:
        """Return the probability of each class, or the target's mean as one column."""

    @abstractmethod
    def _in_target_units(self, predictions: np.ndarray, cells: Cells) -> np.ndarray:
        """Finish the pool of the members' predictions."""

    @abstractmethod
    def _predict_for_drawing(self, cells: Cells) -> np.ndarray:
        """Return the chance of each of the target's values, or its mean as one column."""

    def _predictor(self) -> Callable[[np.ndarray], np.ndarray]:
        schema = self.schema_
        # A drawn row has no ordinary gaps yet, so that it has none tells nothing.
        is_flag = np.zeros(len(schema.columns), bool)
        for position, each in enumerate(schema.derived, len(schema.modelled)):
            is_flag[position] = each.aspect == "gap"

        def predict(numbers: np.ndarray) -> np.ndarray:
            # The pooled index is that of one rare category, which must not speak for the others.
            is_pooled = numbers == [pooled_index(field) for field in self._fields]
            cells = schema.encode(np.where(is_pooled, np.nan, numbers), derive=True)
            return self._predict_for_drawing(cells.hiding(is_flag))

        return predict

    @property
    def _pool(self) -> Pool:
        mixtures = replace(self.ensemble_, weights=self.blend_)
        return Pool.of(mixtures, self.trees_, self.schema_)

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

    def _read(self, X: Any) -> tuple[Cells, Excess]:
        """Read rows to predict from, and warn of any that are far beyond the training range."""
        frame, schema = self._named_frame(X), self.schema_
        numbers = schema.read(frame)
        excess = Excess.of(schema, numbers)
        if excess.is_far.any():
            names = [schema.names[j] for j in schema.modelled[excess.is_far.any(axis=0)]]
            warn_user(
                f"In {counted(excess.is_far.any(axis=1).sum(), 'row')}, a value is far beyond the "
                f"training range of {listed(names)}. Such predictions are less certain."
            )
        cells = schema.encode(numbers, derive=True, frame=frame)
        if self.forecast_ is not None:
            cells = self.forecast_.anchored(cells, schema, excess.distances)
        return cells, excess

    def out_of_range(self, X: Any) -> Any:
        """Return which cells are far beyond the range that their column had in training.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. A frame's columns are matched by name.

        Returns
        -------
        is_far : DataFrame of shape (n_samples, n_features)
            True for a number or a date that is beyond its range by over a tenth of that range, and
            by more than the outermost tenth of the training values, or at least 15, spanned.
        """
        frame, schema = self._named_frame(X), self.schema_
        is_far = schema.by_field(Excess.of(schema, schema.read(frame)).is_far, 0)
        return frames.cell_frame(is_far.astype(bool), self._names_in(X), X)

    def _predict_cells(self, cells: Cells, distances: np.ndarray | None = None) -> np.ndarray:
        """``distances`` are those of ``Excess``. They are needed only for later rows."""
        pooled = self._pool.predict(self._member_prediction, cells, self.n_jobs)
        return self._extended(self._in_target_units(pooled, cells), distances)

    def _extended(self, predictions: np.ndarray, distances: np.ndarray | None) -> np.ndarray:
        if self.forecast_ is None or distances is None:
            return predictions
        return self.forecast_.extended(predictions, distances)

    def _predict_by_fold(self, cells: Cells) -> np.ndarray:
        """Return the predictions of each fold's members, of shape (folds, rows, outputs)."""
        folds = map(self._pool.fold, range(len(self.ensemble_.members)))
        return np.array(
            [self._in_target_units(f.predict(self._member_prediction, cells), cells) for f in folds]
        )

    def _sweep(self, column: Any, given: Mapping[Any, Any] | None) -> Sweep:
        return Sweep.of(self.schema_, column, given)

    def _explain(self, X: Any, cells: Cells, excess: Excess, outputs: np.ndarray) -> Any:
        """Explain one of the prediction's outputs in each row."""
        schema = self.schema_

        def value(copies: Cells, rows: np.ndarray) -> np.ndarray:
            distances = None
            if self.forecast_ is not None:
                is_seen = copies.codes[:, : len(schema.modelled)] != GAP
                distances = excess.distances[rows] * is_seen
            return self._predict_cells(copies, distances)[np.arange(len(rows)), outputs[rows]]

        with progress_bar(self, len(cells), "row") as bar:
            values = shapley_values(value, cells, schema.sources, bar.update)
        return frames.cell_frame(schema.by_input(values), self._names_in(X), X)

    def _check_predictor(self, check: Checker, n_classes: int) -> None:
        """``n_classes`` is 0 for a numeric target."""
        self._check_ensemble(check, max(n_classes, 1), n_targets=int(not n_classes))
        self._check_sampler(check)
        check.array("blend_", np.float64, len(self.ensemble_.weights))
        check.array("feature_importances_", np.float64, self.n_features_in_)
        if self.trees_ is not None:
            self.trees_.check(self.schema_.columns, len(self.ensemble_.members), n_classes)
        if self.forecast_ is not None:
            self.forecast_.check(self.schema_, max(n_classes, 1))
