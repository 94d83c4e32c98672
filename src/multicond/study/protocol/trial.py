"""A fitted model with the held-out data on which it is scored."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from multicond.metrics.retrieval import retrieval_by_query
from multicond.models.averaging import PosteriorAverage
from multicond.study.datasets.dataset import Dataset
from multicond.study.protocol.fits import Fit
from multicond.study.protocol.masking import MISSING_SHARES, hide_cells

RECALL_LEVELS = np.array([1, 2, *range(5, 101, 5)]) / 100


class Trial:
    """A fitted method with its data, as passed to a metric. Predictions are computed only once.

    Attributes
    ----------
    model : estimator
        The fitted method, including its preprocessing steps.
    train, test : Dataset
        The two parts of the data, each with ``X``, ``y`` and ``groups``.
    predictions : ndarray of shape (n_test_rows,)
        The result of ``predict`` on the test rows.
    probabilities : ndarray of shape (n_test_rows, n_classes)
        The result of ``predict_proba`` on the test rows.
    """

    def __init__(
        self, model: Any, train: Dataset, test: Dataset, seed: int, training_seconds: float = np.nan
    ) -> None:
        self.model, self.train, self.test, self.seed = model, train, test, seed
        self.training_seconds = training_seconds
        self.steps = list(model) if isinstance(model, Pipeline) else [model]
        self.final = self.steps[-1]
        self.encoder = next((s for s in self.steps[::-1] if hasattr(s, "components_")), self.final)
        """The last step that learnt a latent space, such as the topic model before an SVM."""
        self.recall = RECALL_LEVELS
        self._retrieved: dict[bool, tuple[np.ndarray, np.ndarray]] = {}

    def has(self, attribute: str) -> bool:
        return hasattr(self.final, attribute) or hasattr(self.encoder, attribute)

    def _input_of(self, estimator: Any, X: Any) -> Any:
        for step in self.steps[: self.steps.index(estimator)]:
            X = step.transform(X)
        return X

    def prepare(self, X: Any) -> Any:
        """Return ``X`` as the final estimator receives it."""
        return self._input_of(self.final, X)

    def encoder_input(self, X: Any) -> Any:
        """Return ``X`` as the encoder receives it."""
        return self._input_of(self.encoder, X)

    def embed(self, X: Any, linear: bool = False) -> Any:
        """Return the result of ``transform``, or else of ``predict_proba``, or else the inputs."""
        encoder = copy(self.encoder).set_params(embedding="linear") if linear else self.encoder
        method = getattr(encoder, "transform", None) or getattr(encoder, "predict_proba", None)
        return method(self.encoder_input(X)) if method else self.encoder_input(X)

    @property
    def vocabulary(self) -> list[str] | None:
        """The names of the encoder's columns, where they are known."""
        return getattr(self.steps[0], "vocabulary_", self.train.feature_names)

    def gappy_inputs(self) -> Iterator[Any]:
        """Yield ``inputs`` with each of ``MISSING_SHARES`` of the test cells hidden."""
        for share in MISSING_SHARES:
            yield self.prepare(hide_cells(self.test.X, share, self.seed))

    def mistakes(self, X: Any) -> np.ndarray:
        """Return which test rows are misclassified when they are given as ``X``."""
        return self.final.predict(self.prepare(X)) != self.test.y

    @cached_property
    def inputs(self) -> Any:
        return self.prepare(self.test.X)

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.final.predict(self.inputs)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.final.predict_proba(self.inputs)

    @cached_property
    def is_true_class(self) -> np.ndarray:
        """A one-hot row for each test label; all false for a class that training lacked."""
        codes = pd.Index(self.final.classes_).get_indexer(self.test.y)
        return codes[:, None] == np.arange(len(self.final.classes_))

    def retrieval(self, linear: bool) -> tuple[np.ndarray, np.ndarray]:
        """Rank the training rows for each test row. Return average precisions and curves."""
        linear = linear and hasattr(self.encoder, "embedding")
        if linear not in self._retrieved:
            queries, items = (self.embed(part.X, linear) for part in (self.test, self.train))
            self._retrieved[linear] = retrieval_by_query(
                queries, self.test.y, items, self.train.y, self.recall
            )
        return self._retrieved[linear]


def trials_of(
    kept: list[Fit], rule: str | None, train: Dataset, test: Dataset, seed: int
) -> list[Trial]:
    """Return the trials whose mean score is a method's result.

    There is one for each kept restart, or a single one if the rule averages their probabilities.
    """
    if rule == "average" and kept:
        average = PosteriorAverage([fit.model() for fit in kept])
        return [Trial(average, train, test, seed, sum(fit.warm_seconds for fit in kept))]
    return [Trial(fit.model(), train, test, seed, fit.warm_seconds) for fit in kept]
