"""The table model with no target."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from multicond.models.tables.base import BaseTableModel
from multicond.models.tables.encoding import frames
from multicond.models.tables.fitting import Fit
from multicond.models.tables.queries.surprise import log_bin_probability
from multicond.models.tables.training.preparation import Prepared
from multicond.models.tables.training.problem import Problem
from multicond.models.tables.training.recipes import FOR_NO_TARGET
from multicond.utils.state import Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import fit_method, generators

ROWS_FOR_SCORE = 10_000


class TableModel(OneToOneFeatureMixin, TransformerMixin, BaseTableModel):
    """A model of a whole raw table, which imputes, samples rows and finds unusual cells.

    It is an ensemble of mixture models. Its *members* come in several *kinds*, which model numbers
    by bins or by Gaussians. Each member is trained to predict random subsets of a row's cells from
    the rest. As a transformer it is an imputer.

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
    objective : {"hybrid", "joint", "conditional"}, default="hybrid"
        "hybrid" maximises the conditional likelihoods plus a small multiple of the joint
        likelihood. "joint" and "conditional" use only one of the two, and are meant for comparison.
    max_mask_share : float, default=0.6
        Training uses each row twice: complete, and with random cells hidden. The probability of
        hiding a cell is drawn uniformly between 0 and this value.
    n_folds : int, default=5
        The number of internal cross-validation folds. Each kind of member is trained once per fold,
        with early stopping on the held-out rows.
    max_iter : int, default=100
        The maximum number of training rounds for a member. A round is about one pass over the rows,
        and at most 64 gradient steps.
    n_jobs : int, default=None
        The number of threads for fitting and prediction. The result does not depend on it.
    random_state : int, RandomState or None, default=None
        Seeds the folds, the initial parameters and the choice of hidden cells.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    oof_score_ : float
        The out-of-fold loss per hidden cell. Random cells of each training row are hidden, and the
        members that held the row out give the joint negative log-probability of those cells'
        categories or bins, given the other cells.
    oof_baseline_ : float
        The loss on the same cells from their columns' frequencies alone.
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
    TableClassifier : The same, trained to predict a class.
    TableRegressor : The same, trained to predict a number.
    sklearn.impute.IterativeImputer : An imputer for numeric columns, with a regression for each.

    References
    ----------
    Pal, Wang, Kelm and McCallum, "Multi-conditional learning for joint probability models with
    latent variables".

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> table = load_iris(as_frame=True).frame
    >>> model = TableModel(categorical_features=["target"], random_state=0).fit(table)
    >>> model.impute(table[:3].assign(target=None))["target"].tolist()
    [0, 0, 0]
    """

    _recipes, _problem, _generative_weight = FOR_NO_TARGET, Problem, 0.3

    @fit_method
    def fit(
        self,
        X: Any,
        y: None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the ensemble.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Numbers, text, booleans, categories and dates, with missing cells anywhere.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of 3 acts as three copies of a row, and a weight of 0 drops the row.
        groups : array-like of shape (n_samples,), default=None
            Group labels. Rows of one group, such as a patient's visits, are kept in the same
            internal fold.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        fields, rows = self._training_rows(X, None, sample_weight, groups)
        (random,) = generators(self.random_state)
        with one_blas_thread():
            prepared = Prepared.of(fields, rows, None, self.n_folds, random)
            self._score(self._fit_members(prepared, rows.targets, random))
            self._fit_sampler(X, groups, prepared)
        return self

    def _score(self, fit: Fit) -> None:
        held_out, columns = fit.held_out(ROWS_FOR_SCORE).by_quarters(), self.schema_.columns
        whole, masked = (
            held_out.answers(fit.scoring_members, partial(log_bin_probability, columns), cells)
            for cells in (held_out.whole, held_out.masked)
        )
        losses = -logsumexp(whole - masked, b=self.ensemble_.weights, axis=1)
        codes, was_masked = held_out.whole.codes, held_out.whole.codes != held_out.masked.codes
        alone = np.column_stack([-np.log(c.shares[codes[:, j]]) for j, c in enumerate(columns)])
        n_masked = held_out.weights @ was_masked.sum(axis=1) or 1
        self.oof_score_ = float(held_out.weights @ losses / n_masked)
        self.oof_baseline_ = float(held_out.weights @ (alone * was_masked).sum(axis=1) / n_masked)

    def transform(self, X: Any) -> Any:
        """Fill each missing cell as ``impute`` does, for the next step of a ``Pipeline``.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The rows. Missing cells are marginalised out. A frame's columns are matched by name.

        Returns
        -------
        filled : DataFrame or ndarray of shape (n_samples, n_features)
            The training columns, in their order. If a numeric column was empty in ``fit``, its
            missing cells become 0.
        """
        frame, schema = self._named_frame(X), self.schema_
        filled = self.impute(frame.reindex(columns=pd.Index(schema.names)))
        for j, field in enumerate(schema.fields):
            # The next step may reject NaN, so a column that was empty in training gets 0.
            if field.kind == "number" and j not in schema.fillable:
                filled.isetitem(j, np.nan_to_num(field.to_numbers(filled.iloc[:, j])))
        return frames.like_input(filled.set_axis(self._names_in(X), axis=1), X)

    def _check_state(self, check: Checker) -> None:
        self._check_ensemble(check)
        self._check_sampler(check)
