"""A Dirichlet-process mixture of diagonal Gaussians, by variational inference (Blei and Jordan).

Rows are standardised. Each mean and precision has a normal-gamma prior at 0 and 1 that is worth one
observation. Component t has the weight v_t Π_{j<t} (1 − v_j), with v ~ Beta(1, α) and v_T = 1.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, gammaln, softmax
from sklearn.metrics import pairwise_distances_argmin

from multicond.solvers.kmeans import cluster

UNSUPERVISED_ROUNDS = 100


class Sticks(NamedTuple):
    """The posterior. With n a component's count, a precision is Gamma((1 + n)/2, (1 + n) s²/2)."""

    counts: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    concentration: float

    @classmethod
    def given(cls, X: np.ndarray, responsibilities: np.ndarray, concentration: float) -> "Sticks":
        """Return the conjugate update."""
        counts = responsibilities.sum(axis=0)
        means = responsibilities.T @ X / (1 + counts[:, None])
        variances = (1 + responsibilities.T @ X**2) / (1 + counts[:, None]) - means**2
        return cls(counts, means, variances, concentration)

    def mean_squares(self) -> np.ndarray:
        """Return the mean of x² in each column of the training rows, by undoing ``given``."""
        sums = (1 + self.counts) @ (self.variances + self.means**2) - len(self.counts)
        return sums / self.counts.sum()

    def _betas(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the two parameters of the Beta posterior of each v_t but the last."""
        later = np.cumsum(self.counts[::-1])[-2::-1]
        return 1 + self.counts[:-1], self.concentration + later

    def log_weights(self) -> np.ndarray:
        """Return E log of each component's weight."""
        taken, left = self._betas()
        whole = digamma(taken + left)
        return np.append(digamma(taken) - whole, 0) + np.append(0, np.cumsum(digamma(left) - whole))

    def log_densities(self, X: np.ndarray) -> np.ndarray:
        """Return E log p(x | component), of shape (n_rows, n_components)."""
        strengths, precisions = 1 + self.counts, 1 / self.variances
        distances = X**2 @ precisions.T - 2 * X @ (self.means * precisions).T
        distances += np.sum(self.means**2 * precisions + np.log(2 * np.pi * self.variances), axis=1)
        uncertainty = digamma(strengths / 2) - np.log(strengths / 2) - 1 / strengths
        return (X.shape[1] * uncertainty - distances) / 2

    def log_shares(self, X: np.ndarray, density_weight: float) -> np.ndarray:
        """Return each row's log posterior over the components, up to a constant."""
        return self.log_weights() + density_weight * self.log_densities(X)

    def log_evidences(self) -> tuple[float, float]:
        """Return E log p − KL for the assignments and for the rows, at this conjugate update."""
        assignments = np.sum(betaln(*self._betas()) - betaln(1, self.concentration))
        strengths = 1 + self.counts[:, None]
        rows = gammaln(strengths / 2) - strengths / 2 * np.log(strengths * self.variances / 2)
        rows -= gammaln(0.5) + np.log(2 * strengths) / 2 + (strengths - 1) / 2 * np.log(2 * np.pi)
        return float(assignments), float(rows.sum())


def k_means_shares(X: np.ndarray, n_components: int, random: np.random.Generator) -> np.ndarray:
    """Return responsibilities of 0 and 1, from k-means."""
    centres, _ = cluster(X, n_components, random)
    return np.eye(n_components)[pairwise_distances_argmin(X, centres)]


def first_shares(
    X: np.ndarray,
    n_components: int,
    concentration: float,
    density_weight: float,
    random: np.random.Generator,
) -> np.ndarray:
    """Return first responsibilities: k-means, followed by rounds that ignore the labels.

    Surplus clusters empty slowly, and only while the labels play no part, hence the many rounds.
    """
    shares = k_means_shares(X, n_components, random)
    for _ in range(UNSUPERVISED_ROUNDS):
        sticks = Sticks.given(X, _largest_first(shares), concentration)
        shares = softmax(sticks.log_shares(X, density_weight), axis=1)
    return shares


def shares_by_class(
    X: np.ndarray, labels: np.ndarray, n_components: int, random: np.random.Generator
) -> np.ndarray:
    """Return first responsibilities from k-means within each class.

    The components are dealt to the classes in turn. If there are too few, classes share one.
    """
    shares, n_classes = np.zeros((len(X), n_components)), labels.max() + 1
    for label in range(n_classes):
        own = np.arange(label % n_components, n_components, n_classes)
        shares[np.ix_(labels == label, own)] = k_means_shares(X[labels == label], len(own), random)
    return _largest_first(shares)


def _largest_first(shares: np.ndarray) -> np.ndarray:
    """Order the components as the stick-breaking prior expects."""
    return shares[:, np.argsort(-shares.sum(axis=0), kind="stable")]
