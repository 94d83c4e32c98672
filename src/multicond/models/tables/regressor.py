"""The table regressor."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_consistent_length

from multicond.models.tables.backtesting import Fitted
from multicond.models.tables.encoding.cells import Cells, Query
from multicond.models.tables.encoding.columns import Numbers, centre_and_scale
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.numeric_targets import judge_wild_targets, numeric_targets
from multicond.models.tables.encoding.shapes import Shape
from multicond.models.tables.encoding.target_warp import TargetWarp
from multicond.models.tables.encoding.targets import read_labels, target_series, unwrap_target
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.fitting import Fit
from multicond.models.tables.forecast import NUMBER_FORMS
from multicond.models.tables.intervals import IntervalEstimator
from multicond.models.tables.queries.surprise import LEAST_PROBABILITY, beyond_range
from multicond.models.tables.training.blending import HeldOut, blend_errors
from multicond.models.tables.training.mean_calibration import MeanCalibration
from multicond.models.tables.training.preparation import Label, Prepared
from multicond.models.tables.training.problem import NumberProblem
from multicond.models.tables.training.recipes import FOR_NUMBERS
from multicond.models.tables.trees.pooled import Trees
from multicond.utils.labels import present_labels
from multicond.utils.state import Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import (
    check_unmasked,
    fit_method,
    generators,
)


class TableRegressor(RegressorMixin, IntervalEstimator):
    """A regressor for raw tables, with intervals that widen as cells go missing.

    It pools boosted trees with mixture models of the whole table. Within each mixture component,
    the target is a sum of one effect per column. The mixtures are trained on complete rows and on
    random subsets of their cells. They marginalise out missing cells exactly, and fill them for the
    trees. It needs no preprocessing and no tuning, even if the target is skewed, counted, bounded
    or mostly zeros.

    Parameters
    ----------
    n_components : int, default=None
        The number of mixture components in the kind of member that has the most. The other kinds
        are scaled in proportion. The default is 16, and grows slowly beyond 5,000 rows.
    categorical_features : array-like, default=None
        Numeric columns to treat as categorical, given as names, positions or a boolean mask. Text,
        boolean and categorical columns are always treated as categorical.
    identifiers : array-like or dict, default=None
        Columns that only name the rows, beside those that are guessed from their names and values.
        Nothing is learnt from them, and ``sample`` makes new values of the same pattern.
        ``{name: False}`` says that a column is not one, unless it is text that seldom repeats.
    min_count : int, default=5
        A category that fewer rows hold is stored only as a digest, and drawn as a placeholder. A
        number that fewer rows hold is blurred in ``sample``. Class labels are exempt. With 20
        ``groups`` or more, or an identifier that repeats, the rows of one group count once.
    drop_rules : list or "all", default=None
        Rules not to keep. Each is given by its text, or by a column's name for all its rules.
    tree_share : float, default=None
        The boosted trees' share of a prediction. By default it is chosen on held-out rows, and
        falls as cells go missing. With 0, no trees are grown.
    objective : {"hybrid", "joint", "conditional"}, default="hybrid"
        "hybrid" maximises log p(y | x), on complete rows and on rows with cells hidden, plus a
        small multiple of log p(x, y). "joint" and "conditional" use only one of the two, and are
        meant for comparison.
    max_mask_share : float, default=0.6
        Training uses each row twice: complete, and with random cells hidden. The probability of
        hiding a cell is drawn uniformly between 0 and this value.
    n_folds : int, default=5
        The number of internal cross-validation folds. Each kind of member is trained once per fold,
        with early stopping on the held-out rows. Above 15,000 rows only the first folds get
        members, so a larger value then buys a little accuracy with more time.
    max_iter : int, default=100
        The maximum number of training rounds for a member. A round is about one pass over the rows,
        and at most 200 gradient steps.
    n_jobs : int, default=None
        The number of threads for fitting and prediction. The result does not depend on it.
    random_state : int, RandomState or None, default=None
        Seeds the folds, the initial parameters and the choice of hidden cells.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    oof_score_ : float
        The out-of-fold root mean squared error: each training row is predicted by members that it
        neither trained nor stopped. They are only a part of the ensemble, so new rows tend to score
        a little better.
    oof_baseline_ : float
        The error on the same rows and targets from always predicting their mean.
    base_value_ : float
        The prediction when every cell is missing. It is the baseline of ``explain``.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each column's share of what the model predicts correctly on held-out rows, by Shapley
        values. The shares sum to 1. A column from which only noise was learnt has about 0.
    tree_share_ : float
        The trees' share of the prediction for a row with no gaps.
    blend_ : ndarray of shape (n_kinds,)
        The weight of each kind of mixture in the rest. The kinds may change between releases.
    trees_ : object
        The boosted trees, or None. Its contents are private.
    forecast_ : object
        What the backtest showed, or None without ``times``. Its contents are private.
    target_ : object
        The target's name and type. Its contents are private.
    target_column_ : object
        The target's range and quantiles. Its contents are private.
    target_warp_ : object
        The scale on which the members see the target. Its contents are private.
    mean_calibration_ : object
        The correction of their means by the out-of-fold rows. Its contents are private.
    target_mean_ : float
        The mean of the training targets, after any typos are clipped.
    target_scale_ : float
        Their standard deviation.
    calibration_ : ndarray of shape (3, 101)
        The uncalibrated quantile levels below which 0%, 1%, … of the out-of-fold targets fell. The
        three rows are for none, 40% and all of the cells hidden.
    rules_ : list
        The relations that hold in all the training rows, or nearly all. Each prints in plain words,
        and has ``text``, ``columns`` and ``n_exceptions``.
    sequence_ : object
        Each column's distribution given the earlier ones, for ``sample``. Its contents are private.
    schema_ : object
        The columns' types, levels and bins. Its contents are private.
    ensemble_ : object
        The members, with their weights for imputing and sampling. Its contents are private.
    conditionals_ : object
        A regression of each column on the others. Its contents are private.
    fill_blend_ : ndarray of shape (2, n_modelled_columns)
        The regression's weight beside the members' in each column's best fill: for rows without a
        label, and for rows with one.
    fold_rule_ : object
        Finds the members that did not train on a row. Its contents are private.
    from_polars_ : bool
        Whether ``X`` was a polars frame.
    history_ : ndarray of shape (n_iter_,)
        The members' mean validation loss after each round.
    n_folds_ : int
        The number of folds, which is below ``n_folds`` if there were too few rows or groups.
    n_iter_ : int
        The largest number of rounds that any member took.
    converged_ : bool
        Whether every member stopped before ``max_iter``.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if ``X`` had text column names.

    See Also
    --------
    TableClassifier : The same for classes.
    TableModel : The same model with no target, which imputes and samples better.

    References
    ----------
    Pal, Wang, Kelm and McCallum, "Multi-conditional learning for joint probability models with
    latent variables".

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> model = TableRegressor(random_state=0).fit(X, y)
    >>> low, high = model.predict_interval(X).T
    >>> bool(0.85 < y.between(low, high).mean() < 0.97)
    True
    """

    _recipes, _problem, _generative_weight = FOR_NUMBERS, NumberProblem, 3.0
    _trend_forms = NUMBER_FORMS

    @fit_method
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: Any = None,
    ) -> Self:
        """Fit the ensemble.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Numbers, categories, booleans, dates and free text, with missing cells anywhere.
        y : array-like of shape (n_samples,)
            Numbers, with None or NaN for a row with no label.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of 3 acts as three copies of a row, and a weight of 0 drops the row.
        groups : array-like of shape (n_samples,), default=None
            Group labels. Rows of one group, such as a patient's visits, are kept in the same
            internal fold.
        times : array-like of shape (n_samples,) or column name, default=None
            When each row happened, as numbers or dates. Give it if later rows are to be predicted.
            A copy of the model then learns from the earlier rows and predicts the latest fifth.
            That backtest gives the ``oof_`` scores, and decides whether a trend goes on beyond the
            training range, which needs the times to be a column of ``X`` too. It also widens the
            intervals until they cover those rows.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._fit_in_time(X, unwrap_target(y), sample_weight, groups, times)
        return self

    def _fit_rows(self, X: Any, y: Any, sample_weight: Any, groups: Any, min_cycles: int) -> Fitted:
        fields, rows = self._training_rows(
            X, numeric_targets(*present_labels(y)), sample_weight, groups
        )
        labelled = ~np.isnan(rows.targets)
        known = rows.targets[labelled]
        quartiles = np.searchsorted(np.quantile(known, [0.25, 0.5, 0.75]), known)
        shape, counted = judge_wild_targets(known)
        (random,) = generators(self.random_state)
        with one_blas_thread():
            label = Label(rows.targets, quartiles, shape, min_cycles)
            prepared = Prepared.of(fields, rows, label, self.n_folds, random)
            tame = np.clip(rows.targets, shape.least, shape.greatest)
            completed = np.where(labelled, tame, prepared.completed[:, -1])
            self.target_column_ = Numbers.fit(completed, rows.weights)
            self.target_warp_, scores = TargetWarp.fit(completed, rows.weights, random)
            weights = prepared.weights[labelled] / prepared.weights[labelled].sum()
            self.target_mean_, self.target_scale_ = centre_and_scale(counted, weights)
            fit = self._fit_members(prepared, scores.astype(np.float32), random)
            pooled = self._pool_members(fit, quartiles)
            self._calibrate_means(fit, pooled)
        predictions = self._in_target_units(pooled, prepared.cells[fit.judged])
        guess = np.average(known, weights=rows.weights[labelled], keepdims=True)
        self._score(predictions, rows.targets[fit.judged], rows.weights[fit.judged], guess)
        self.base_value_ = float(self._base_value()[0])
        if known.min() == known.max():  # The predictions then vary only by rounding.
            self.feature_importances_[:] = 0
        self.calibration_ = self._calibrate(fit)
        dtype = target_series(y).dtype
        dtype = dtype if dtype.kind in "iuf" else np.dtype(np.float64)
        self.target_ = self._name_target(Field(None, "number", dtype, []), y)
        means = np.full(len(labelled), np.nan)
        means[fit.judged] = predictions[:, 0]
        return prepared, means

    def _member_prediction(self, member: Member, cells: Cells) -> np.ndarray:
        return self.target_warp_.mean(member, cells)

    def _outcomes(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return (predictions[:, 0].T - np.clip(labels, *self._range)).T / self.target_scale_

    def _blend(self, whole: np.ndarray, masked: np.ndarray, weights: np.ndarray) -> np.ndarray:
        relative = [each / (np.sqrt(np.mean(each**2)) + 1e-9) for each in (whole, masked)]
        return blend_errors(np.vstack(relative), np.tile(weights, 2) / 2)

    def _nats(self, outcomes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.log(outcomes**2 @ weights + 1e-12) * weights.sum(axis=0) / 2

    def _errors(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.clip(labels, *self._range)[:, None] - predictions

    def _trees_see_scores(self, fit: Fit) -> bool:
        """Only a long tail needs them. The squared error of the target itself suits ``predict``."""
        return Shape.fit(fit.prepared.labels[0]).unit > 0

    def _tree_targets(self, fit: Fit) -> np.ndarray:
        labels = fit.prepared.numbers[:, -1]
        if not self._trees_see_scores(fit):
            return (np.clip(labels, *self._range) - self.target_mean_) / self.target_scale_
        ties = np.unique(labels, return_inverse=True)[1]  # The mixtures' scores spread ties out.
        return (np.bincount(ties, fit.problem.targets) / np.bincount(ties))[ties]

    def _with_link(self, trees: Trees, fit: Fit, held_out: HeldOut, sums: np.ndarray) -> Trees:
        rows, weights = held_out.rows, held_out.weights
        errors = sums[:, 0] - self._tree_targets(fit)[rows]
        scores, means = self.target_warp_.means_at(np.sqrt(np.average(errors**2, weights=weights)))
        points = scores
        if not self._trees_see_scores(fit):
            points = (means - self.target_mean_) / self.target_scale_
        labels, mean = fit.prepared.numbers[rows, -1], self._tame_mean(fit)
        calibration = MeanCalibration(*self._range.tolist()).fitted(
            np.interp(sums[:, 0], points, means),
            np.zeros(len(rows)),
            mean,
            labels,
            weights,
            mean,
            mean,
        )
        return replace(
            trees, link=np.array([points, calibration(means, np.zeros(len(means))), scores])
        )

    def _tame_mean(self, fit: Fit) -> float:
        labelled, prepared = fit.problem.labelled, fit.prepared
        tame = np.clip(prepared.numbers[labelled, -1], *self._range)
        return float(np.average(tame, weights=prepared.weights[labelled]))

    def _calibrate_means(self, fit: Fit, pooled: np.ndarray) -> None:
        cells = fit.problem.cells[fit.judged]
        base = self._pool.predict(self._member_prediction, cells[:1].hiding(np.array(True)))
        self.mean_calibration_ = MeanCalibration(*self._range.tolist()).fitted(
            pooled[:, 0],
            self._gap_shares(cells),
            base.item(),
            fit.prepared.numbers[fit.judged, -1],
            fit.prepared.weights[fit.judged],
            self._tame_mean(fit),
            self.target_mean_,
        )

    def _score(
        self, predictions: np.ndarray, labels: np.ndarray, weights: np.ndarray, guess: np.ndarray
    ) -> None:
        self.oof_score_, self.oof_baseline_ = (
            float(np.sqrt(np.average((own - labels) ** 2, weights=weights)))
            for own in (predictions[:, 0], guess)
        )

    def _read_labels(self, y: Any, n_rows: int) -> np.ndarray:
        if y is None:
            return np.full((n_rows, 1), np.nan)
        return numeric_targets(*read_labels(y, n_rows))[:, None]

    def _best_labels(self, frame: pd.DataFrame) -> np.ndarray:
        means, column = super()._best_labels(frame), self.target_column_
        return column.rounded(means) if column.decimals == 0 else means

    def _label_surprise(self, members: Ensemble, query: Query) -> np.ndarray:
        labels = query.numbers[:, -1]
        least, greatest = self.target_warp_.scores_of(labels)[:, :, None]

        def tails(member: Member, cells: Cells) -> np.ndarray:
            shares, means, variances = member.target_normals(cells)
            distances = np.array([greatest - means, means - least]) / np.sqrt(variances)
            return np.einsum("nk,snk->ns", shares, ndtr(distances))

        chances = 2 * replace(members, weights=self.blend_).average_block(tails, query.cells)
        surprise = -np.log(np.clip(chances.min(axis=1), LEAST_PROBABILITY, 1))
        return (surprise + beyond_range(self.target_column_, labels))[:, None]

    def _in_target_units(self, predictions: np.ndarray, cells: Cells) -> np.ndarray:
        return self.mean_calibration_(predictions, self._gap_shares(cells)[:, None])

    def _labels_from_mixtures(self, drawn: np.ndarray) -> np.ndarray:
        return self.target_column_.at_ranks(drawn)

    def _ranges(self) -> dict[int, np.ndarray]:
        return super()._ranges() | {self.n_features_in_: self._range}

    def _predict_for_drawing(self, cells: Cells) -> np.ndarray:
        return self._predict_cells(cells)

    def predict(self, X: Any) -> np.ndarray:
        """Return the target's mean, given the cells that are known.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.

        Returns
        -------
        means : ndarray of shape (n_samples,)
            The predictions, in the target's own units. A cell outside its column's training range
            counts as the end of that range, unless it is a time and a trend goes on.
        """
        cells, excess = self._read(X)
        return self._predict_cells(cells, excess.distances)[:, 0]

    def explain(self, X: Any) -> Any:
        """Return each cell's contribution to the prediction, as conditional Shapley values.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.

        Returns
        -------
        values : DataFrame of shape (n_samples, n_features)
            Each row sums to its prediction minus ``base_value_``. The values are exact for up to 10
            columns. With more, they are estimated from sampled orderings.
        """
        cells, excess = self._read(X)
        return self._explain(X, cells, excess, np.zeros(len(cells), int))

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² on the labelled rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.
        y : array-like of shape (n_samples,)
            The true targets, with None or NaN for a row with no label.
        sample_weight : array-like of shape (n_samples,), default=None
            The rows' weights.

        Returns
        -------
        score : float
            1 for perfect predictions, and 0 for always predicting the mean.
        """
        targets, predictions = numeric_targets(*present_labels(unwrap_target(y))), self.predict(X)
        check_unmasked(sample_weight, "sample_weight")
        check_consistent_length(predictions, targets, sample_weight)
        labelled = ~np.isnan(targets)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return r2_score(targets[labelled], predictions[labelled], sample_weight=weights)

    def _check_state(self, check: Checker) -> None:
        self._check_predictor(check, n_classes=0)
        self.target_column_.check()
        self.target_warp_.check()
        Checker(self.mean_calibration_).numbers(*vars(self.mean_calibration_))
        check.array("calibration_", np.float64, 3, 101)
        check.numbers("base_value_", "target_mean_", "target_scale_")
