"""The scene model by maximum likelihood, with as many tunable settings as the max-margin one."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from multicond.models.scenes.classifier import SceneClassifier
from multicond.models.scenes.training import softmax_regression
from multicond.utils.compat import Interval
from multicond.utils.labels import against_first_if_binary, encode_all_labels, flat_if_binary
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method


class TemperedSceneClassifier(SceneClassifier):
    """``SceneClassifier(objective="joint")``, in which a scene scores θ_y·g + τ B(y).

    Under the margin, C regularises θ and ℓ sets the size of θ·g beside the overconfident bound B.
    These are the same two settings for the likelihood. With both at 1 it is the plain model.

    Parameters
    ----------
    n_components, views, max_iter, random_state
        As for ``SceneClassifier``.
    C : float, default=1.0
        The variance of θ's Gaussian prior.
    word_weight : float, default=1.0
        τ, the weight of the words' log-likelihood.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **SceneClassifier._parameter_constraints,
        "word_weight": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        n_components: int = 20,
        *,
        views: Mapping[str, Any] | None = None,
        C: float = 1.0,
        word_weight: float = 1.0,
        max_iter: int = 50,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_components,
            views=views,
            objective="joint",
            C=C,
            max_iter=max_iter,
            random_state=random_state,
        )
        self.word_weight = word_weight

    @fit_method
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the objects, and then θ under its prior. The likelihood separates the two."""
        super().fit(X, y)
        truth, spread = np.eye(len(self.classes_))[encode_all_labels(y)[1]], np.sqrt(self.C)
        with one_blas_thread():
            theta = spread * softmax_regression(spread * self._read(X)[1], truth)
        by_class = against_first_if_binary(theta.T)
        self.coef_, self.intercept_ = by_class[:, :-1].copy(), by_class[:, -1].copy()
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return each scene's score or, for two scenes, the second's minus the first's."""
        whole = super().decision_function(X)
        overall = flat_if_binary(self._read(X)[1][:, :-1] @ self.coef_.T + self.intercept_)
        return overall + self.word_weight * (whole - overall)
