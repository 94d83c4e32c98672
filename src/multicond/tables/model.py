"""The table model with no target."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from multicond.fitting import fit_method
from multicond.tables import frames
from multicond.tables.base import BaseTableModel
from multicond.tables.problem import Problem
from multicond.tables.recipes import FOR_NO_TARGET
from multicond.tables.surprise import log_bin_probability

ROWS_FOR_SCORE = 10_000


class TableModel(OneToOneFeatureMixin, TransformerMixin, BaseTableModel):
    """A model of a whole raw table, which fills gaps, draws rows and finds odd cells.

    It is an ensemble of mixtures, each trained to predict random subsets of a row's cells from the
    rest. As a transformer it is an imputer.

    Parameters
    ----------
    n_components : int, default=None
        Components of the largest kind of member; the other kinds keep in proportion. By default
        it is 64, and grows slowly beyond 5,000 rows.
    categorical_features : array-like, default=None
        Columns whose numbers are codes, as names, positions or a mask. Text, boolean and
        categorical columns are always categories.
    objective : {"hybrid", "joint", "conditional"}, default="hybrid"
        "hybrid" trains on the conditionals and a little of the joint likelihood. The others train
        on one of the two, for comparison.
    max_mask_share : float, default=0.6
        In training, a copy of each row loses each cell with a chance drawn between 0 and this.
    n_folds : int, default=5
        Each kind of member is trained this many times, and stopped early on the fold left out.
    max_iter : int, default=100
        Most rounds for a member. A round is about one pass over the rows, and at most 200 steps.
    n_jobs : int, default=None
        Threads that share out the members, and the rows of a question. The result does not
        depend on it.
    random_state : int, RandomState or None, default=None
        Seeds the folds, the starts and the masks.
    verbose : bool or int, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    oof_score_ : float
        The mean of −log p(a masked cell's level or bin | the unmasked cells), taking a row's masked
        cells jointly, with each row scored by the members that held it out.
    schema_ : object
        The columns' types, levels and bins. Its contents are private.
    ensemble_ : object
        The members, blended for questions about cells. Its contents are private.
    from_polars_ : bool
        Whether ``X`` was a polars frame.
    history_ : ndarray of shape (n_iter_,)
        The members' mean validation loss after each round.
    n_iter_ : int
        Rounds of the member that took the most.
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
    .. [1] C. Pal, X. Wang, M. Kelm and A. McCallum, "Multi-Conditional Learning for Joint
       Probability Models with Latent Variables".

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
            Numbers, text, booleans, categories and dates, with gaps anywhere.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of 3 acts as three copies of a row, and 0 as none.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group, such as a patient's visits, stay in one inner fold.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        fields, rows = self._training_rows(X, None, sample_weight, groups)
        held_out = self._fit_members(fields, rows, rows.targets, None).held_out(ROWS_FOR_SCORE)
        question = partial(log_bin_probability, self.schema_.columns)
        whole, masked = (
            held_out.answers(self.ensemble_.members, question, cells)
            for cells in (held_out.whole, held_out.masked)
        )
        losses = -logsumexp(whole - masked, b=self.ensemble_.weights, axis=1)
        n_masked = (held_out.whole.codes != held_out.masked.codes).sum(axis=1)
        self.oof_score_ = float(held_out.weights @ losses / (held_out.weights @ n_masked or 1))
        return self

    def transform(self, X: Any) -> Any:
        """Fill each gap as ``impute`` does, for the next step of a ``Pipeline``.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows, whose gaps are marginalised. A frame's columns are matched by name.

        Returns
        -------
        filled : DataFrame or ndarray of shape (n_samples, n_features)
            The training columns, in their order. The gaps of a numeric column that was empty in
            ``fit`` become 0.
        """
        frame, schema = self._named_frame(X), self.schema_
        filled = self.impute(frame.reindex(columns=pd.Index(schema.names)))
        for j, field in enumerate(schema.fields):
            # The next step may refuse any gap, so a column with nothing to learn from gets 0.
            if field.kind == "number" and j not in schema.fillable:
                filled.isetitem(j, np.nan_to_num(field.to_numbers(filled.iloc[:, j])))
        return frames.like_input(filled.set_axis(self._names_in(X), axis=1), X)
