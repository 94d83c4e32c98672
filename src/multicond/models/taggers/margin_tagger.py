"""What the two max-margin taggers share: constrained decoding, marginals and their weights."""

from abc import abstractmethod
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from multicond.models.linear.base import BaseMaxMargin
from multicond.models.taggers.constraints import constrained, known_labels
from multicond.models.taggers.tagging import TaggerMixin
from multicond.models.taggers.trees import Trees
from multicond.solvers.calibration import fit_temperature, held_out_folds
from multicond.solvers.margin.leaving_out import weights_without
from multicond.solvers.margin.problem import ROOT
from multicond.solvers.margin.rounds import Descent
from multicond.solvers.sum_product import tree_marginals
from multicond.utils.bio_tags import bio_rules
from multicond.utils.compat import Interval, StrOptions, validate_parameters
from multicond.utils.errors import counted, listed
from multicond.utils.state import Checker
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import generators, warn_user

MAX_HELD_OUT_NODES = 10_000
"""This many are enough to fit a single temperature."""


class BaseMarginTagger(TaggerMixin, BaseMaxMargin):
    """A tagger whose labellings score a sum over nodes and transitions."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **BaseMaxMargin._parameter_constraints,
        "supervision": [StrOptions({"nodes", "leaves"})],
        "scheme": [StrOptions({"BIO"}), None],
        "calibration_fraction": [Interval(Real, 0, 1, closed="left")],
        "fit_intercept": ["boolean"],
    }
    calibration_temperature_: float | None

    @abstractmethod
    def _set_weights(self, weights: np.ndarray) -> None:
        """Set the fitted attributes from the solver's table."""

    @abstractmethod
    def _node_scores(self, trees: Trees, labelled: Trees) -> np.ndarray:
        """Return the score of each label at each of the labelled nodes."""

    @abstractmethod
    def _feature_weights(self) -> dict[str, np.ndarray]:
        """Return the columns of ``top_features``, each of shape (n_classes, n_features)."""

    def _read_training(self, X: Any, y: Any) -> tuple[Trees, Trees, np.ndarray]:
        trees, labelled, labels = super()._read_training(X, y)
        if self.scheme is not None:
            may_start, may_follow = bio_rules(self.classes_.tolist())
            follows = may_follow[labels[labelled.parents], labels]
            is_legal = np.where(labelled.parents == ROOT, may_start[labels], follows)
            if not is_legal.all():
                first = np.searchsorted(labelled.starts, is_legal.argmin(), side="right") - 1
                warn_user(
                    f"y has {counted((~is_legal).sum(), 'I- tag')} with no B- before, the first in "
                    f"y[{first}]. scheme='BIO' never predicts that. Start each chunk with B-."
                )
        return trees, labelled, labels

    def _calibrate_and_store(
        self, descent: Descent, trees: Trees, labelled: Trees, labels: np.ndarray
    ) -> None:
        """Fit the marginals' temperature, and then keep the weights of the whole fit."""
        n_labels, sizes = len(self.classes_), np.diff(labelled.starts)
        non_empty, random = np.flatnonzero(sizes), generators(self.random_state)[0]
        max_examples = int(np.ceil(MAX_HELD_OUT_NODES / sizes[non_empty].mean()))
        folds, truth = [], []
        for fold in held_out_folds(len(non_empty), self.calibration_fraction, max_examples, random):
            with one_blas_thread():
                weights = weights_without(non_empty[fold], descent, self.C, self.tol, random)
            self._set_weights(weights[:, :n_labels])
            own_labelled = self._labelled(own := trees.take(non_empty[fold]))
            scores = self._node_scores(own, own_labelled)
            folds.append((own_labelled.parents, scores, self.transitions_))
            truth.append(labels[labelled.nodes_of(non_empty[fold])])

        def marginals(temperature: float) -> np.ndarray:
            return np.vstack(
                [
                    tree_marginals(parents, scores / temperature, transitions / temperature).nodes
                    for parents, scores, transitions in folds
                ]
            )

        self.calibration_temperature_ = None
        if folds:  # A margin is 1, and the temperature is usually about a third of that.
            self.calibration_temperature_ = fit_temperature(marginals, np.hstack(truth), guess=0.3)
        self._set_weights(descent.solution.weights[:, :n_labels])
        self._fold_constant_features(labelled.features)

    def _scores(self, trees: Trees, labelled: Trees, known: Any) -> tuple[np.ndarray, np.ndarray]:
        validate_parameters(self)  # The scheme may have been set since the fit.
        scores = self._node_scores(trees, labelled) if trees.starts[-1] else self.transitions_[:0]
        fixed = None if known is None else known_labels(known, labelled, self.classes_)
        return constrained(labelled, scores, self.transitions_, self.classes_, self.scheme, fixed)

    def _decode(self, trees: Trees, labelled: Trees, known: Any = None) -> np.ndarray:
        return labelled.best_labels(*self._scores(trees, labelled, known))

    def predict(self, X: Any, known: Any = None) -> list[Any]:
        """Return the best labelling of each example.

        Parameters
        ----------
        X : list
            Examples, in the form that ``fit`` was given.
        known : list, default=None
            Tags that the labellings must have. There is one entry per example: a dict from
            positions to tags, a sequence of tags with None for the unknown ones, or None.

        Returns
        -------
        labellings : list
            For each example, its tags in the order of its tokens. They are a list if the features
            are named, and an array if the features are matrices.
        """
        trees, labelled = self._read(X)
        return self._as_output(labelled, self.classes_[self._decode(trees, labelled, known)])

    def predict_marginals(self, X: Any, known: Any = None) -> list[list[Any]]:
        """Return the probability of each tag at each token.

        A max-margin model has scores but no likelihood. These are the marginals of p(y | x) ∝
        exp(score(x, y) / T), where the temperature T minimises the Brier score on held-out training
        examples. ``predict`` gives the mode of that distribution.

        Parameters
        ----------
        X : list
            Examples, in the form that ``fit`` was given.
        known : list, default=None
            Tags to condition on, as for ``predict``.

        Returns
        -------
        marginals : list of lists of dicts
            For each example and each of its tokens, a dict from tags to probabilities.
        """
        trees, labelled = self._read(X)
        if (temperature := self.calibration_temperature_) is None:
            raise ValueError(
                "This tagger is not calibrated. Fit it again, to two or more examples and with "
                "calibration_fraction above 0."
            )
        scores, transitions = self._scores(trees, labelled, known)
        rows = tree_marginals(
            labelled.parents, scores / temperature, transitions / temperature
        ).nodes
        tags = self.classes_.tolist()
        dicts = (dict(zip(tags, row, strict=True)) for row in rows.tolist())
        return [each.tolist() for each in labelled.scatter(np.fromiter(dicts, object, len(rows)))]

    def top_features(self, label: Any, n_features: int = 10) -> pd.DataFrame:
        """Return the features with the largest weights for a label.

        Parameters
        ----------
        label : str or int
            One of ``classes_``.
        n_features : int, default=10
            The number of features to return.

        Returns
        -------
        features : DataFrame
            The column ``feature`` has each feature's name, or else its index. The rows are sorted
            by the column ``weight``, largest first. With hidden states, ``weight`` is the mean over
            the states, and each state has a further column.
        """
        check_is_fitted(self, "classes_")
        check_scalar(n_features, "n_features", Integral, min_val=1)
        if label not in (tags := self.classes_.tolist()):
            raise ValueError(f"The label {label!r} is not among {listed(tags)}.")
        weights = pd.DataFrame(
            {k: v[tags.index(label)] for k, v in self._feature_weights().items()}
        )
        names = getattr(self, "feature_names_in_", weights.index)
        weights.insert(0, "feature", list(self.vocabulary_ or names))
        return weights.nlargest(n_features, "weight").reset_index(drop=True)

    def transition_table(self) -> pd.DataFrame:
        """Return the score of each pair of neighbouring tags.

        Returns
        -------
        table : DataFrame of shape (n_classes, n_classes)
            ``transitions_``, from a row's tag to a column's. A pair that ``scheme`` forbids has −∞.
        """
        check_is_fitted(self, "classes_")
        rows, columns = (pd.Index(self.classes_, name=name) for name in ("from", "to"))
        table = pd.DataFrame(self.transitions_, rows, columns, copy=True)
        if self.scheme is None:
            return table
        return table.where(bio_rules(self.classes_.tolist())[1], -np.inf)

    def _check_state(self, check: Checker) -> None:
        n_labels, _ = check.classes()
        check.vocabulary()
        check.array("transitions_", np.float64, n_labels, n_labels)
        check.numbers("calibration_temperature_", optional=True)
