"""What the table estimators share for new rows: rules, hidden values, and the sequence."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from multicond.models.tables.encoding import frames
from multicond.models.tables.encoding.columns import Categories, Numbers
from multicond.models.tables.encoding.fields import Field, is_gap
from multicond.models.tables.encoding.holders import Holders
from multicond.models.tables.encoding.new_values import with_chance_of_new
from multicond.models.tables.encoding.privacy import as_presence, hiding_rare, new_identifiers
from multicond.models.tables.fitting import EnsembleEstimator, read_groups
from multicond.models.tables.rules.evidence import Evidence
from multicond.models.tables.rules.finding import find_rules, without
from multicond.models.tables.synthesis.completion import rows_to_learn
from multicond.models.tables.synthesis.conditions import Conditions
from multicond.models.tables.synthesis.drawing import Request, draw_rows
from multicond.models.tables.synthesis.fitting import Training, fit_sequence
from multicond.models.tables.synthesis.from_mixtures import draw_from_mixtures, infer_n_rows
from multicond.models.tables.synthesis.sequence import ColumnSequence
from multicond.models.tables.training.preparation import Prepared
from multicond.utils.state import Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, generators

ROWS_FROM_MIXTURES = 5000


class SamplingEstimator(EnsembleEstimator):
    """Its rows of numbers have a column for each field, and then one for any label."""

    _rows_for_sequence: ClassVar[int] = 20_000
    sequence_: ColumnSequence | None

    @property
    def _fields(self) -> list[Field]:
        return self.schema_.fields + self._target_fields()

    def _target_fields(self) -> list[Field]:
        return []

    def _label_numbers(self, labels: np.ndarray) -> np.ndarray:
        """Convert labels from the form that the regressions take to their field's numbers."""
        return labels

    def _label_codes(self, numbers: np.ndarray) -> np.ndarray:
        """Undo ``_label_numbers``."""
        return numbers

    def _labels_from_mixtures(self, drawn: np.ndarray) -> np.ndarray:
        return self._label_numbers(drawn)

    def _predictor(self) -> Callable[[np.ndarray], np.ndarray] | None:
        """Return ``Request.predict``."""
        return None

    def _generator(self, random_state: Seed) -> np.random.Generator:
        return generators(self.random_state if random_state is None else random_state)[0]

    def _ranges(self) -> dict[int, np.ndarray]:
        """Return the least and the greatest training value of each column of numbers."""
        columns = zip(self.schema_.modelled.tolist(), self.schema_.columns, strict=False)
        return {j: own.quantiles[[0, -1]] for j, own in columns if isinstance(own, Numbers)}

    def _whole_rows(self, by_column: np.ndarray, set_aside: Any = np.nan) -> np.ndarray:
        """Expand rows as the regressions take them to a column for each field and any label."""
        labels = self._label_numbers(by_column[:, len(self.schema_.modelled) :])
        return np.hstack([self.schema_.by_field(by_column, set_aside), labels])

    @one_blas_thread()
    def _fit_sampler(
        self, X: Any, groups: Any, prepared: Prepared, means: np.ndarray | None = None
    ) -> None:
        """Count and hide the rare values, find the rules, and learn to draw rows.

        ``means`` are the out-of-fold predictions of a numeric label.
        """
        rows, order = prepared.rows.shuffled()
        min_count, frame = int(self.min_count), frames.as_frame(X)
        holders = Holders.among(rows, read_groups(groups, len(frame)), self.schema_.fields, frame)
        self.schema_ = schema = self.schema_.hiding_rare(rows.numbers, holders, min_count)

        known = self._whole_rows(prepared.numbers[order], rows.numbers)
        self._count_rare(known, rows.weights, holders)
        completed = self._whole_rows(prepared.completed[order], schema.constants)
        for j, field in enumerate(schema.fields):
            if field.pattern:
                is_absent = is_gap(frame.iloc[:, j])[rows.origins]
                known[:, j], completed[:, j] = np.where(is_absent, np.nan, 0), 0
            elif j not in schema.fillable:
                known[:, j] = np.nan
        fields = [as_presence(field) if field.pattern else field for field in self._fields]
        found = find_rules(Evidence(fields, known, holders, min_count), len(schema.fields))
        self.rules_ = rules = without(found, self.drop_rules)

        completed = rows_to_learn(known, completed, holders, min_count, rules, self._ranges())
        has_label, means = bool(self._target_fields()), None if means is None else means[order]
        training = Training(
            fields, known, completed, rows.weights, holders, min_count, has_label, means
        )
        self.sequence_ = fit_sequence(training, rules, self._rows_for_sequence)

    def _count_rare(self, known: np.ndarray, weights: np.ndarray, holders: Holders) -> None:
        """Give each category's field, and the label's, its chance of a new value."""
        pairs = zip(self._fields, known.T, strict=True)
        fields = [with_chance_of_new(field, own, weights, holders) for field, own in pairs]
        self.schema_ = replace(self.schema_, fields=fields[: self.n_features_in_])
        if self._target_fields():
            self.target_ = fields[-1]

    def _chance_of_new(self, j: int) -> float:
        """For a model that was stored without the chance, count from the categories' shares."""
        schema, chance = self.schema_, self._fields[j].chance_of_new
        if chance is not None:
            return chance
        n_rows = schema.n_rows or infer_n_rows(schema.columns)
        column = dict(zip(schema.modelled.tolist(), schema.columns, strict=False)).get(j)
        counts = np.rint(column.value_shares * n_rows) if isinstance(column, Categories) else 0
        return (np.count_nonzero(counts == 1) + 1) / (n_rows + 1)

    def _sequence_from_mixtures(self) -> tuple[list[Field], ColumnSequence]:
        """For a model that was stored without a sequence, fit one to draws of its mixtures."""
        schema, n_drawn = self.schema_, ROWS_FROM_MIXTURES
        fields, n_rows = list(schema.fields), schema.n_rows or infer_n_rows(schema.columns)
        for j, column in zip(schema.modelled, schema.columns, strict=False):
            if isinstance(column, Categories):
                counts = np.rint(column.value_shares * n_rows)
                fields[j] = hiding_rare(fields[j], np.arange(len(counts)), counts, self.min_count)
        random = np.random.default_rng(0)
        drawn = draw_from_mixtures(self.ensemble_, schema.columns, n_drawn, random)
        numbers = schema.by_field(drawn, schema.constants)
        if self._target_fields():
            numbers = np.column_stack([numbers, self._labels_from_mixtures(drawn[:, -1])])
        fields, ones = fields + self._target_fields(), np.ones(n_drawn, int)
        min_count = min(self.min_count * max(1, round(n_drawn / n_rows)), n_drawn // 2)
        training = Training(fields, numbers, numbers, 1.0 * ones, Holders(ones), min_count)
        return fields, fit_sequence(training, [], n_drawn)

    def sample(
        self,
        n_samples: int = 1,
        given: Mapping[Any, Any] | None = None,
        random_state: Seed = None,
        *,
        gaps: bool = False,
    ) -> Any:
        """Draw new rows, which keep the rules in ``rules_``.

        A category that fewer than ``min_count`` training rows hold is drawn as a placeholder, and
        such a number is blurred with its neighbours. Identifiers get new values. This is not
        differential privacy.

        Parameters
        ----------
        n_samples : int, default=1
            Number of rows.
        given : dict, default=None
            Conditions by column name, which may include the target. Each is a value, a list or set
            of values, or a range. A range is a ``pandas.Interval``, or a ``slice`` that includes
            both its ends, such as ``slice(30, 40)`` or ``slice(65, None)``. The other columns are
            drawn conditionally. A condition beyond the training range gets a warning.
        random_state : int, RandomState or None, default=None
            Seeds the draws. By default the estimator's own ``random_state`` is used.
        gaps : bool, default=False
            Whether cells are missing as they are in the training rows. Otherwise a cell is empty
            only where a rule says that it does not apply.

        Returns
        -------
        rows : DataFrame of shape (n_samples, n_features) or (n_samples, n_features + 1)
            The training columns with their types, followed by the target if there is one. Free
            text, nested values and a column of fewer than ``min_count`` numbers are left empty. It
            is a polars frame if the model was fitted to one.
        """
        check_is_fitted(self, "ensemble_")
        check_scalar(n_samples, "n_samples", Integral, min_val=1)
        check_scalar(gaps, "gaps", (bool, np.bool_))
        (frame,) = self._sample_in_batches(n_samples, n_samples, given, random_state, gaps)
        return frames.to_polars(frame) if self.from_polars_ else frame

    def _sample_in_batches(
        self, n_rows: int, size: int, given: Mapping[Any, Any] | None, seed: Seed, gaps: bool
    ) -> Iterator[pd.DataFrame]:
        """Yield a sample in frames of ``size`` rows. No identifier is in two of them."""
        random = self._generator(seed)
        if self.sequence_ is not None:
            fields, sequence, predict = self._fields, self.sequence_, self._predictor()
        elif gaps:
            raise ValueError("This model was saved before gaps could be drawn. Fit it again.")
        else:
            with one_blas_thread():
                (fields, sequence), predict = self._sequence_from_mixtures(), None
        wanted = Conditions.read(given, fields, sequence, self._ranges())
        request = Request(
            len(fields), self.rules_, wanted.intervals, wanted.is_inside, gaps, predict
        )
        for start in range(0, n_rows, size):
            part = range(start, min(start + size, n_rows))
            with one_blas_thread():
                numbers = draw_rows(sequence, len(part), request, random)
            wanted.restore_rare(numbers, random)
            columns = {
                field.name: new_identifiers(field, ~np.isnan(own), random, start, n_rows)
                if field.pattern
                else field.to_series(own)
                for field, own in zip(wanted.fields, numbers.T, strict=True)
            }
            yield pd.DataFrame(columns, copy=False)

    def _check_sampler(self, check: Checker) -> None:
        n_values = [
            len(f.values) if f.kind == "category" and not f.pattern else None for f in self._fields
        ]
        check.require(isinstance(self.rules_, list), "rules_", "is not a list")
        for rule in self.rules_:
            rule.check(n_values)
        if self.sequence_ is not None:
            self.sequence_.check(n_values)
