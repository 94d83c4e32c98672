"""The Gaussian-multinomial (GM) mixture and GM-LDA of Blei and Jordan (2003).

Both embed items that have words and regions, where a region is a vector of measurements. A
component emits regions from a diagonal Gaussian and words from a multinomial. The models differ in
how many components an item uses.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, gammaln, logsumexp, softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.validation import check_is_fitted, check_non_negative

from multicond.baselines.views import BalancedViews
from multicond.utils.compat import Interval
from multicond.utils.threads import one_blas_thread
from multicond.utils.validation import Seed, fit_method, validate_dense

TRAINING_PASSES, INFERENCE_PASSES = 3, 100
TINY = 1e-12


class Posterior(NamedTuple):
    """What an E step finds."""

    by_item: np.ndarray
    """Each item's expected count of each component, of shape (n_items, n_components)."""
    by_region: np.ndarray
    """q(component) for each region, of shape (n_items, n_regions, n_components)."""
    by_word: np.ndarray
    """Expected counts, of shape (n_components, n_words)."""
    bounds: np.ndarray
    """Each item's log-likelihood, or a lower bound on it."""


class _GaussianMultinomial(TransformerMixin, BaseEstimator, ABC):
    """The input, the emissions and the EM loop that the two models share."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left")],
        "words": ["array-like", range],
        "n_regions": [Interval(Integral, 1, None, closed="left")],
        "word_weight": [Interval(Real, 0, None, closed="neither")],
        "topic_word_prior": [Interval(Real, 0, None, closed="neither")],
        "reg_covar": [Interval(Real, 0, None, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_components: int = 50,
        *,
        words: Sequence[int] = (),
        n_regions: int = 1,
        word_weight: float = 1.0,
        topic_word_prior: float = 0.01,
        reg_covar: float = 0.1,
        max_iter: int = 1000,
        tol: float = 1e-5,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.words = words
        self.n_regions = n_regions
        self.word_weight = word_weight
        self.topic_word_prior = topic_word_prior
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    @abstractmethod
    def _expect(
        self, regions: np.ndarray, counts: np.ndarray, previous: Posterior | None = None
    ) -> Posterior:
        """Take the E step, from the previous one if there is one."""

    def _read(self, X: ArrayLike, reset: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Return standardised regions, of shape (n_items, n_regions, width), and the counts."""
        data = validate_dense(self, X, reset=reset)
        counts, reals = data[:, list(self.words)], np.delete(data, list(self.words), axis=1)
        if counts.size:
            check_non_negative(counts, f"{type(self).__name__}, among the words")
        width, left_over = divmod(reals.shape[1], self.n_regions)
        if left_over:
            raise ValueError(f"{reals.shape[1]} columns do not make {self.n_regions} regions.")
        regions = reals.reshape(len(data), self.n_regions if width else 0, width)
        if reset:
            self.mean_, self.scale_ = np.zeros(0), np.zeros(0)
            if width:
                scaler = StandardScaler().fit(_stacked(regions))
                self.mean_, self.scale_ = scaler.mean_, scaler.scale_
        return (regions - self.mean_) / self.scale_, self.word_weight * counts

    def _log_densities(self, regions: np.ndarray) -> np.ndarray:
        """Return log p(region | component), of shape (n_items, n_regions, n_components)."""
        rows, precisions = _stacked(regions), 1 / self.variances_
        squares = rows**2 @ precisions.T - 2 * rows @ (self.means_ * precisions).T
        constants = np.sum(self.means_**2 * precisions + np.log(2 * np.pi / precisions), axis=1)
        return -(squares + constants).reshape(*regions.shape[:2], self.n_components) / 2

    def _maximize(self, regions: np.ndarray, posterior: Posterior) -> None:
        rows, shares = _stacked(regions), _stacked(posterior.by_region)
        sizes = shares.sum(axis=0)[:, None] + TINY
        self.means_ = shares.T @ rows / sizes
        self.variances_ = shares.T @ rows**2 / sizes - self.means_**2 + self.reg_covar
        smoothed = posterior.by_word + self.topic_word_prior
        self.components_ = smoothed / smoothed.sum(axis=1, keepdims=True)

    def _first_posterior(self, regions: np.ndarray, counts: np.ndarray) -> Posterior:
        """Give all of an item to its k-means cluster, with the two views counting equally."""
        reals = regions.reshape(len(regions), -1)
        shares = normalize(counts, "l1") if counts.size else counts
        balance = BalancedViews({"words": range(counts.shape[1])} if counts.size else None)
        k_means = KMeans(self.n_components, n_init=1, random_state=self.random_state)
        clusters = k_means.fit_predict(balance.fit_transform(np.hstack([shares, reals])))
        by_item = np.eye(self.n_components)[clusters]
        by_region = np.repeat(by_item[:, None], regions.shape[1], axis=1)
        return Posterior(by_item, by_region, by_item.T @ counts, np.zeros(len(counts)))

    @fit_method
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Fit the model by EM. ``y`` is ignored."""
        regions, counts = self._read(X, reset=True)
        history: list[float] = []
        self.converged_ = False
        with one_blas_thread():
            posterior = self._first_posterior(regions, counts)
            self._maximize(regions, posterior)
            while len(history) < self.max_iter and not self.converged_:
                posterior = self._expect(regions, counts, posterior if history else None)
                prior = self.topic_word_prior * np.log(self.components_).sum()
                history.append((posterior.bounds.sum() + prior) / len(counts))
                self._maximize(regions, posterior)
                change = abs(history[-1] - history[-2]) if len(history) > 1 else np.inf
                self.converged_ = bool(change < self.tol * abs(history[-1]))
        self.history_, self.n_iter_ = np.array(history), len(history)
        return self

    def _infer(self, X: ArrayLike) -> Posterior:
        check_is_fitted(self, "components_")
        with one_blas_thread():
            return self._expect(*self._read(X))

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return each item's share in each component, of shape (n_samples, n_components)."""
        return normalize(self._infer(X).by_item, "l1")

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return log p(standardised regions, sequence of words), or for GM-LDA a lower bound."""
        return self._infer(X).bounds


class GaussianMultinomialMixture(_GaussianMultinomial):
    """GM-Mixture: one component emits all of an item's regions and words.

    Parameters
    ----------
    n_components : int, default=50
        The number of components.
    words : sequence of int, default=()
        The columns that count words. The others are the regions, one after another.
    n_regions : int, default=1
        The number of regions in each item.
    word_weight : float, default=1.0
        The weight of each word. A value below 1 keeps hundreds of words from outweighing the
        regions.
    topic_word_prior : float, default=0.01
        The count added to every word of every component.
    reg_covar : float, default=0.1
        A constant added to each variance. The regions' columns are standardised.
    max_iter : int, default=1000
        The maximum number of rounds of expectation-maximisation (EM).
    tol : float, default=1e-5
        EM stops when the objective changes by less than this share of itself.
    random_state : int, RandomState or None, default=None
        Seeds the k-means start.

    Attributes
    ----------
    weights_ : ndarray of shape (n_components,)
        p(component).
    components_ : ndarray of shape (n_components, n_words)
        p(word | component).
    means_, variances_ : ndarray of shape (n_components, width)
        Each component's Gaussian, on standardised regions.
    history_ : ndarray of shape (n_iter_,)
        The objective per item, at each round.
    converged_ : bool
        Whether ``tol`` was reached.
    """

    def _maximize(self, regions: np.ndarray, posterior: Posterior) -> None:
        super()._maximize(regions, posterior)
        self.weights_ = posterior.by_item.mean(axis=0) + TINY

    def _expect(
        self, regions: np.ndarray, counts: np.ndarray, previous: Posterior | None = None
    ) -> Posterior:
        joint = self._log_densities(regions).sum(axis=1) + counts @ np.log(self.components_).T
        joint += np.log(self.weights_)
        by_item = softmax(joint, axis=1)
        by_region = np.repeat(by_item[:, None], regions.shape[1], axis=1)
        return Posterior(by_item, by_region, by_item.T @ counts, logsumexp(joint, axis=1))


class GaussianMultinomialLDA(_GaussianMultinomial):
    """GM-LDA: each region and each word draws its own topic from the item's proportions θ.

    It is fitted by variational EM, with q = Dir(θ | γ) Π Mult(z | φ). The other parameters, and
    the attributes except ``weights_``, are those of ``GaussianMultinomialMixture``.

    Parameters
    ----------
    doc_topic_prior : float, default=0.1
        α, of the symmetric Dirichlet prior on θ.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_GaussianMultinomial._parameter_constraints,
        "doc_topic_prior": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        n_components: int = 50,
        *,
        words: Sequence[int] = (),
        n_regions: int = 1,
        word_weight: float = 1.0,
        doc_topic_prior: float = 0.1,
        topic_word_prior: float = 0.01,
        reg_covar: float = 0.1,
        max_iter: int = 1000,
        tol: float = 1e-5,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_components,
            words=words,
            n_regions=n_regions,
            word_weight=word_weight,
            topic_word_prior=topic_word_prior,
            reg_covar=reg_covar,
            max_iter=max_iter,
            tol=tol,
            random_state=random_state,
        )
        self.doc_topic_prior = doc_topic_prior

    def _expect(
        self, regions: np.ndarray, counts: np.ndarray, previous: Posterior | None = None
    ) -> Posterior:
        """Alternate φ ∝ p(region or word | topic) exp Ψ(γ) with γ = α + Σ φ."""
        alpha, densities = self.doc_topic_prior, self._log_densities(regions)
        tallies = previous.by_item if previous else np.ones((len(counts), self.n_components))
        for _ in range(TRAINING_PASSES if previous else INFERENCE_PASSES):
            field = digamma(alpha + tallies)
            field -= field.max(axis=1, keepdims=True)
            factors, by_region = np.exp(field), softmax(densities + field[:, None], axis=2)
            norms = factors @ self.components_
            ratios = counts / norms
            tallies = factors * (ratios @ self.components_.T) + by_region.sum(axis=1)

        # As log φ = log p(· | topic) + field − log norm, the entropy of φ needs no term of its own.
        bounds = np.sum(counts * np.log(norms), axis=1) - np.sum(field * tallies, axis=1)
        bounds += logsumexp(densities + field[:, None], axis=2).sum(axis=1)
        bounds += _log_beta(alpha + tallies) - _log_beta(np.full(self.n_components, alpha))
        return Posterior(tallies, by_region, self.components_ * (factors.T @ ratios), bounds)


def _stacked(by_region: np.ndarray) -> np.ndarray:
    """Return a row for each region of each item. There may be none."""
    n_items, n_regions, width = by_region.shape
    return by_region.reshape(n_items * n_regions, width)


def _log_beta(parameters: np.ndarray) -> np.ndarray:
    """Return the log normaliser of a Dirichlet distribution."""
    return gammaln(parameters).sum(axis=-1) - gammaln(parameters.sum(axis=-1))
