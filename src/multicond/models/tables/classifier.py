"""The table classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from multicond.models.tables.backtesting import BacktestingEstimator, Fitted
from multicond.models.tables.encoding.cells import Cells, Query
from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.targets import read_labels, target_series, unwrap_target
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import Member
from multicond.models.tables.forecast import CLASS_FORMS
from multicond.models.tables.queries.surprise import LEAST_PROBABILITY
from multicond.models.tables.training.blending import blend_likelihoods
from multicond.models.tables.training.preparation import Label, Prepared
from multicond.models.tables.training.problem import ClassProblem
from multicond.models.tables.training.recipes import FOR_CLASSES
from multicond.utils.compat import StrOptions
from multicond.utils.errors import listed
from multicond.utils.labels import (
    UNLABELLED,
    PartlyLabelledClassifierMixin,
    class_codes,
    encode_labels,
)
from multicond.utils.rare_classes import ranking_scores
from multicond.utils.state import SOME, Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, generators, warn_user

NEW_CLASS_CHANCE = 1e-4


class TableClassifier(PartlyLabelledClassifierMixin, BacktestingEstimator):
    """A classifier for raw tables, which can also impute, sample rows and find unusual cells.

    It pools boosted trees with mixture models of the whole table. The mixtures are trained to
    predict the class from complete rows and from random subsets of their cells. They marginalise
    out missing cells exactly, and fill them for the trees. It needs no preprocessing and no tuning.

    Parameters
    ----------
    n_components : int, default=None
        The number of mixture components in the kind of member that has the most. The other kinds
        are scaled in proportion. The default is 64, and grows slowly beyond 5,000 rows.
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
    class_weight : dict or "balanced", default=None
        A factor on each class's probability, so that ``predict`` finds more of a rare class.
        "balanced" gives the probabilities that would hold if all classes were equally common.
        The ``oof_`` losses and accuracy weigh the rows by the same factors.
    pos_label : label, default=None
        The class that ``explain`` and the plots are about, unless they are given another.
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
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    oof_score_ : float
        The out-of-fold log-loss: each training row is predicted by members that it neither trained
        nor stopped. They are only a part of the ensemble, so new rows often score a bit better.
    oof_baseline_ : float
        The log-loss on the same rows from the classes' shares alone.
    oof_accuracy_ : float
        The accuracy of the same predictions. Older model files do not have it, nor the next four.
    oof_baseline_accuracy_ : float
        The accuracy on the same rows from always predicting the commonest class.
    oof_auc_ : ndarray of shape (n_classes,)
        The area under the ROC curve of each class against the rest, from the same predictions.
    oof_average_precision_ : ndarray of shape (n_classes,)
        The average precision of each class. It is NaN if those rows lack the class.
    oof_baseline_precision_ : ndarray of shape (n_classes,)
        The average precision of a guess, which is each class's share of those rows.
    class_weight_ : ndarray of shape (n_classes,)
        The factor on each class's probability.
    base_value_ : ndarray of shape (n_classes,)
        The class probabilities when every cell is missing. It is the baseline of ``explain``.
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
    TableRegressor : The same for a numeric target.
    TableModel : The same model with no target, which imputes and samples better.
    MixtureClassifier : One Gaussian mixture, with an objective of your choice.

    References
    ----------
    Pal, Wang, Kelm and McCallum, "Multi-conditional learning for joint probability models with
    latent variables".

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = TableClassifier(random_state=0).fit(X, y)
    >>> model.predict([[None, None, 1.4, 0.2]])
    array([0])
    """

    _recipes, _problem, _trend_forms = FOR_CLASSES, ClassProblem, CLASS_FORMS
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BacktestingEstimator._parameter_constraints,
        "class_weight": [Mapping, StrOptions({"balanced"}), None],
        "pos_label": [object],
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        categorical_features: Sequence[Any] | None = None,
        identifiers: Sequence[Any] | Mapping[Any, bool] | None = None,
        min_count: int = 5,
        drop_rules: Sequence[Any] | str | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        pos_label: Any = None,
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
            tree_share=tree_share,
            objective=objective,
            max_mask_share=max_mask_share,
            n_folds=n_folds,
            max_iter=max_iter,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )
        self.class_weight = class_weight
        self.pos_label = pos_label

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
            Text, whole numbers or booleans, with None, NaN or "" for a row with no label.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of 3 acts as three copies of a row, and a weight of 0 drops the row.
        groups : array-like of shape (n_samples,), default=None
            Group labels. Rows of one group, such as a patient's visits, are kept in the same
            internal fold.
        times : array-like of shape (n_samples,) or column name, default=None
            When each row happened, as numbers or dates. Give it if later rows are to be predicted.
            A copy of the model then learns from the earlier rows and predicts the latest fifth.
            That backtest gives the ``oof_`` scores, and decides whether a trend goes on beyond the
            training range, which needs the times to be a column of ``X`` too.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        self._fit_in_time(X, unwrap_target(y), sample_weight, groups, times)
        return self

    def _fit_rows(self, X: Any, y: Any, sample_weight: Any, groups: Any, min_cycles: int) -> Fitted:
        classes, codes = encode_labels(y)
        targets = np.where(codes == UNLABELLED, np.nan, codes)
        fields, rows = self._training_rows(X, targets, sample_weight, groups)
        labelled = ~np.isnan(rows.targets)
        present, strata = np.unique(rows.targets[labelled].astype(int), return_inverse=True)
        self.classes_ = classes[present]  # This drops any class whose weights are all 0.
        shares = np.bincount(strata, rows.weights[labelled]) / rows.weights[labelled].sum()
        self.class_weight_ = self._class_weights(shares)
        if self.pos_label is not None:
            self._class_named_by("pos_label", self.pos_label)
        label = Label(np.full(len(labelled), np.nan), strata, None, min_cycles)
        label.numbers[labelled] = strata
        (random,) = generators(self.random_state)
        with one_blas_thread():
            prepared = Prepared.of(fields, rows, label, self.n_folds, random)
            fit = self._fit_members(prepared, np.nan_to_num(label.numbers).astype(np.intp), random)
            pooled = self._pool_members(fit, strata)
        predictions = self._in_target_units(pooled, prepared.cells[fit.judged])
        (guess,) = self._weighted(shares[None])
        self._score(predictions, label.numbers[fit.judged], rows.weights[fit.judged], guess)
        self.base_value_ = self._base_value()
        self.target_ = self._name_target(self._label_field(target_series(y)), y)
        return prepared, None

    def _class_named_by(self, parameter: str, label: Any) -> int:
        if label not in (classes := self.classes_.tolist()):
            raise ValueError(f"{parameter} names {label!r}, but the classes are {listed(classes)}.")
        return classes.index(label)

    def _class_weights(self, shares: np.ndarray) -> np.ndarray:
        if isinstance(self.class_weight, str):  # "balanced"
            return 1 / (len(shares) * shares)
        factors, given = np.ones(len(shares)), dict(self.class_weight or {})
        for label, factor in given.items():
            if not (isinstance(factor, Real) and 0 < float(factor) < np.inf):
                raise ValueError(f"class_weight must be positive, but has {label!r}: {factor!r}.")
            factors[self._class_named_by("class_weight", label)] = factor
        return factors

    def _label_field(self, labels: pd.Series) -> Field:
        if isinstance(labels.dtype, pd.CategoricalDtype):
            return Field.of(labels)
        return Field(None, "category", labels.dtype, self.classes_.tolist())

    def _member_prediction(self, member: Member, cells: Cells) -> np.ndarray:
        return member.class_probabilities(cells)

    def _outcomes(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return predictions[np.arange(len(labels)), np.intp(labels)]

    def _blend(self, whole: np.ndarray, masked: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return blend_likelihoods(np.vstack([whole, masked]), np.tile(weights, 2) / 2)

    def _nats(self, outcomes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return -np.log(outcomes + 1e-12) @ weights

    def _errors(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return (labels[:, None] == np.arange(predictions.shape[1])) - predictions

    def _score(
        self, predictions: np.ndarray, labels: np.ndarray, weights: np.ndarray, guess: np.ndarray
    ) -> None:
        average = partial(np.average, weights=self._row_weights(labels, weights))
        both = predictions, np.broadcast_to(guess, predictions.shape)
        self.oof_score_, self.oof_baseline_ = (
            float(average(-np.log(np.maximum(self._outcomes(own, labels), 1e-15)))) for own in both
        )
        self.oof_accuracy_, self.oof_baseline_accuracy_ = (
            float(average(own.argmax(axis=1) == labels)) for own in both
        )
        self.oof_auc_, self.oof_average_precision_, self.oof_baseline_precision_ = np.array(
            [ranking_scores(labels == k, own, weights) for k, own in enumerate(predictions.T)]
        ).T.copy()

    def _copy_for_backtest(self) -> Self:
        # The earlier rows may lack a class that these parameters name.
        return clone(self).set_params(class_weight=None, pos_label=None)

    def _in_own_outputs(self, past: Self, predictions: np.ndarray) -> np.ndarray:
        # A class that the earlier rows lack gets a small chance, so that the loss stays finite.
        chances = np.full((len(predictions), len(self.classes_)), NEW_CLASS_CHANCE)
        chances[:, self._class_indices(past.classes_, len(past.classes_))] = predictions
        return self._weighted(chances)

    def _row_weights(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return weights * self.class_weight_[np.intp(labels)]

    def _read_labels(self, y: Any, n_rows: int) -> np.ndarray:
        if y is None:
            return np.full((n_rows, 1), np.nan)
        labelled, present = read_labels(y, n_rows)
        index_of = {label: index for index, label in enumerate(self.classes_.tolist())}
        labels = np.full((n_rows, 1), np.nan)
        labels[labelled, 0] = [index_of.get(label, np.nan) for label in present.tolist()]
        if len(unseen := pd.unique(present[np.isnan(labels[labelled, 0])])):
            warn_user(
                f"y has {listed(unseen.tolist())}, but the classes are {listed(index_of)}. Such "
                "labels count as unknown."
            )
        return labels

    def _as_labels(self, numbers: np.ndarray) -> np.ndarray:
        return self.classes_[np.intp(numbers)]

    def _label_surprise(self, members: Ensemble, query: Query) -> np.ndarray:
        labels = query.numbers[:, -1:]
        chances = replace(members, weights=self.blend_).average_block(
            Member.class_probabilities, query.cells
        )
        own = np.take_along_axis(chances, np.nan_to_num(labels).astype(np.intp), axis=1)
        beyond = np.where(chances > own, 0, chances).sum(axis=1, keepdims=True)
        return np.where(np.isnan(labels), np.nan, -np.log(np.clip(beyond, LEAST_PROBABILITY, 1)))

    def _in_target_units(self, predictions: np.ndarray, cells: Cells) -> np.ndarray:
        return self._weighted(predictions)

    def _weighted(self, probabilities: np.ndarray) -> np.ndarray:
        weighted = probabilities * self.class_weight_
        return weighted / weighted.sum(axis=1, keepdims=True)

    def _label_numbers(self, labels: np.ndarray) -> np.ndarray:
        by_class = self.target_.to_numbers(pd.Series(self.classes_))
        return np.append(by_class, np.nan)[np.nan_to_num(labels, nan=-1).astype(np.intp)]

    def _label_codes(self, numbers: np.ndarray) -> np.ndarray:
        by_class = self._label_numbers(np.arange(len(self.classes_)))
        codes = pd.Index(by_class).get_indexer(numbers.ravel()).reshape(numbers.shape)
        return np.where(codes < 0, np.nan, codes)

    def _predict_for_drawing(self, cells: Cells) -> np.ndarray:
        """``class_weight`` is left out, so that the classes are drawn as often as they occur."""
        chances = np.zeros((len(cells), len(self.target_.values)))
        positions = self._label_numbers(np.arange(len(self.classes_))).astype(np.intp)
        chances[:, positions] = self._pool.predict(self._member_prediction, cells, self.n_jobs)
        return chances

    def _class_indices(self, label: Any, n_rows: int) -> np.ndarray:
        """Return indices among ``classes_`` for one label, or for a label for each row."""
        labels, classes = np.asarray(label, dtype=object), self.classes_.tolist()
        if labels.shape not in ((), (n_rows,)):
            raise ValueError(
                f"label must be one class, or one for each of the {n_rows} rows, but has shape "
                f"{labels.shape}."
            )
        if unknown := [each for each in pd.unique(labels.ravel()) if each not in set(classes)]:
            raise ValueError(
                f"There is no class {listed(unknown)}. The classes are {listed(classes)}."
            )
        return class_codes(self.classes_, labels, n_rows)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probability of each class.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        cells, excess = self._read(X)
        return self._predict_cells(cells, excess.distances)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Return the logarithm of ``predict_proba``.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.

        Returns
        -------
        log_probabilities : ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        return np.log(self.predict_proba(X))

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the labelled rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.
        y : array-like of shape (n_samples,)
            The true labels, with None, NaN or "" for a row with no label.
        sample_weight : array-like of shape (n_samples,), default=None
            The rows' weights.

        Returns
        -------
        score : float
            The share of labelled rows that are predicted correctly.
        """
        return super().score(X, unwrap_target(y), sample_weight)

    def explain(self, X: Any, label: Any = None) -> Any:
        """Return each cell's contribution to a class's probability, as conditional Shapley values.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.
        label : label or array-like of shape (n_samples,), default=None
            The class to explain: one for all rows, or one per row. By default it is
            ``pos_label``, or else the predicted class.

        Returns
        -------
        values : DataFrame of shape (n_samples, n_features)
            Each row sums to the class's probability minus its ``base_value_``. The values are exact
            for up to 10 columns. With more, they are estimated from sampled orderings.
        """
        (cells, excess), label = self._read(X), self.pos_label if label is None else label
        if label is None:
            outputs = self._predict_cells(cells, excess.distances).argmax(axis=1)
        else:
            outputs = self._class_indices(label, len(cells))
        return self._explain(X, cells, excess, outputs)

    def _check_state(self, check: Checker) -> None:
        (n_classes,) = check.array("classes_", np.generic, SOME)
        self._check_predictor(check, n_classes)
        check.array("base_value_", np.float64, n_classes)
        check.array("class_weight_", np.float64, n_classes)
        for name in "oof_auc_", "oof_average_precision_", "oof_baseline_precision_":
            check.array(name, np.float64, n_classes, optional=True)
