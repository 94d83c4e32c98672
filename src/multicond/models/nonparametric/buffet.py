"""The linear-Gaussian latent feature model, under the finite form of the Indian buffet process.

    π_k ~ Beta(α/K, 1),  z_nk ~ Bernoulli(π_k),  W_k ~ N(0, τ²I),  x_n ~ N(b + Σ_k z_nk W_k, σ²I).

The posterior's factors are Beta, Bernoulli(ψ_nk) and N(A_k, s_k I). b, σ² and τ² are estimated.
They are fitted by maximising the evidence lower bound (ELBO).
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, digamma, entr, expit
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

SMALLEST_VARIANCE = 1e-6
INFERENCE_SWEEPS = 20


class Buffet(NamedTuple):
    """The posterior and the estimates that all rows share, which is everything but ψ.

    ``means`` is A, ``variances`` is s, ``offset`` is b, ``noise`` is σ² and ``spread`` is τ².
    """

    means: np.ndarray
    variances: np.ndarray
    offset: np.ndarray
    noise: float
    spread: float
    betas: np.ndarray
    """The two parameters of each q(π_k), as rows."""

    @classmethod
    def given(
        cls, X: np.ndarray, psi: np.ndarray, alpha: float, noise: float, spread: float
    ) -> "Buffet":
        """Update q(π), then q(W) and b together, then σ² and τ²."""
        counts, centred = psi.sum(axis=0), psi - psi.mean(axis=0)
        scatter = centred.T @ centred + np.diag(np.sum(psi * (1 - psi), axis=0) + noise / spread)
        means, variances = (
            np.linalg.solve(scatter, centred.T @ X),
            1 / (1 / spread + counts / noise),
        )
        betas = np.array([alpha / len(counts) + counts, 1 + len(X) - counts])
        new = cls(means, variances, X.mean(axis=0) - psi.mean(axis=0) @ means, noise, spread, betas)
        noise = max(new.squared_errors(X, psi).sum() / X.size, SMALLEST_VARIANCE)
        return new._replace(
            noise=noise, spread=max(new.powers.sum() / means.size, SMALLEST_VARIANCE)
        )

    @property
    def powers(self) -> np.ndarray:
        """E ‖W_k‖²."""
        return np.sum(self.means**2, axis=1) + self.means.shape[1] * self.variances

    def squared_errors(self, X: np.ndarray, psi: np.ndarray) -> np.ndarray:
        """Return E ‖x − b − Σ z W‖² for each row."""
        residuals = X - self.offset - psi @ self.means
        return (
            np.sum(residuals**2, axis=1)
            + psi @ self.powers
            - psi**2 @ np.sum(self.means**2, axis=1)
        )

    def _fields_and_couplings(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return h and J such that logit ψ = h − ψ J. J has a diagonal of zeros."""
        evidence = ((X - self.offset) @ self.means.T - self.powers / 2) / self.noise
        couplings = self.means @ self.means.T / self.noise
        np.fill_diagonal(couplings, 0)
        return evidence + digamma(self.betas[0]) - digamma(self.betas[1]), couplings

    def logits(self, X: np.ndarray, psi: np.ndarray) -> np.ndarray:
        """Return each feature's best logit with the others held fixed."""
        fields, couplings = self._fields_and_couplings(X)
        return fields - psi @ couplings

    def swept(
        self, X: np.ndarray, psi: np.ndarray, n_sweeps: int, tilts: np.ndarray | float = 0.0
    ) -> np.ndarray:
        """Return ψ after updating one feature at a time, with ``tilts`` added to the logits."""
        fields, couplings = self._fields_and_couplings(X)
        fields, by_feature = (fields + tilts).T.copy(), psi.T.copy()
        for _ in range(n_sweeps):
            for k, coupling in enumerate(couplings):
                by_feature[k] = expit(fields[k] - coupling @ by_feature)
        return by_feature.T.copy()

    def first_guess(self, X: np.ndarray) -> np.ndarray:
        """Return the best linear estimate of z, clipped. Sweeps from a poorer start get stuck."""
        frequencies = self.betas[0] / self.betas.sum(axis=0)
        precision = self.means @ self.means.T + np.diag(
            self.noise / (frequencies * (1 - frequencies))
        )
        residuals = X - self.offset - frequencies @ self.means
        return np.clip(frequencies + residuals @ np.linalg.solve(precision, self.means).T, 0, 1)

    def inferred(self, X: np.ndarray, temperature: float) -> np.ndarray:
        """Return ψ for rows with no label, with the log-likelihood divided by ``temperature``."""
        tempered = self._replace(noise=self.noise * temperature)
        return tempered.swept(X, tempered.first_guess(X), INFERENCE_SWEEPS)

    def row_costs(self, X: np.ndarray, psi: np.ndarray) -> np.ndarray:
        """Return each row's part of −ELBO."""
        on, off = digamma(self.betas) - digamma(self.betas.sum(axis=0))
        deviance = self.squared_errors(X, psi) / self.noise + X.shape[1] * np.log(
            2 * np.pi * self.noise
        )
        return deviance / 2 - psi @ on - (1 - psi) @ off - np.sum(entr(psi) + entr(1 - psi), axis=1)

    def divergence(self, alpha: float) -> float:
        """Return the rest of −ELBO: the KL divergences of q(π) and q(W)."""
        n_latent, n_columns = self.means.shape
        expected_logs, prior = (
            digamma(self.betas) - digamma(self.betas.sum(axis=0)),
            (alpha / n_latent, 1),
        )
        of_frequencies = (
            betaln(*prior)
            - betaln(*self.betas)
            + np.sum((self.betas.T - prior) * expected_logs.T, axis=1)
        )
        of_weights = self.powers / self.spread - n_columns * (
            1 + np.log(self.variances / self.spread)
        )
        return float(of_frequencies.sum() + of_weights.sum() / 2)

    def cost(self, X: np.ndarray, psi: np.ndarray, alpha: float) -> float:
        """Return −ELBO."""
        return float(self.row_costs(X, psi).sum() + self.divergence(alpha))


def first_features(X: np.ndarray, n_features: int, random: np.random.Generator) -> np.ndarray:
    """Return a first ψ, by thresholding the principal components of standardised rows.

    Features beyond the rank of ``X`` are off. Principal components of similar variance are
    arbitrary mixtures of the true features, and the fit does not recover from such a start. So
    those above the noise level are rotated by independent component analysis, if that makes them
    more nearly binary.
    """
    seed = int(random.integers(2**31))
    scores, spreads, _ = randomized_svd(X, n_features, random_state=seed)
    sources = scores[:, spreads > 1e-8 * spreads[0]] * np.sqrt(len(X))
    # The largest singular value of pure noise is about √rows + √columns.
    if (n_leading := np.sum(spreads > np.sqrt(X.shape).sum())) > 1:
        leading, rotation = sources[:, :n_leading], FastICA(whiten=False, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            rotated = rotation.fit_transform(leading)
        sources[:, :n_leading] = max(leading, rotated, key=_bimodality)
    psi = np.zeros((len(X), n_features))
    # The prior favours rare features, so the longer tail is the one that is on.
    psi[:, : sources.shape[1]] = sources * np.sum(sources**3, axis=0) > 0
    return psi


def features_by_class(
    X: np.ndarray, labels: np.ndarray, n_features: int, random: np.random.Generator
) -> np.ndarray:
    """Return a first ψ whose leading features mark the classes. The rest start from the residuals.

    Two classes need just one mark. Any rows past the last label have none.
    """
    marks = np.eye(labels.max() + 1)[labels]
    marks = marks[:, -1:] if marks.shape[1] == 2 else marks[:, :n_features]
    marks = np.pad(marks, [(0, len(X) - len(labels)), (0, 0)])
    if marks.shape[1] == n_features:
        return marks
    centred = marks - marks.mean(axis=0)
    residuals = X - centred @ np.linalg.lstsq(centred, X)[0]
    return np.hstack([marks, first_features(residuals, n_features - marks.shape[1], random)])


def without_surplus(
    X: np.ndarray,
    psi: np.ndarray,
    buffet: Buffet,
    alpha: float,
    label_cost: Callable[[np.ndarray, float], float],
) -> tuple[np.ndarray, Buffet]:
    """Switch off the weakest feature for as long as that lowers −ELBO + ``label_cost``.

    Updates of one ψ at a time never empty a feature that only splits the noise in two, because
    each row fits its own half best. Such a feature has to be removed from all rows at once.
    ``label_cost`` gets ψ and a goal. If a bound on its cost is below that, the bound will do.
    """
    cost = buffet.cost(X, psi, alpha) + label_cost(psi, -np.inf)
    while len(in_use := np.flatnonzero(psi.max(axis=0) > 0.5)) > 1:
        explained = psi.var(axis=0) * np.sum(buffet.means**2, axis=1)
        fewer = psi.copy()
        fewer[:, in_use[explained[in_use].argmin()]] = 0
        smaller = Buffet.given(X, fewer, alpha, buffet.noise, buffet.spread)
        new_cost = smaller.cost(X, fewer, alpha)
        new_cost += label_cost(fewer, cost - new_cost)
        if new_cost >= cost:
            break
        psi, buffet, cost = fewer, smaller, new_cost
    return psi, buffet


def _bimodality(sources: np.ndarray) -> float:
    """Return the mean of (1 + skewness²)/kurtosis: 1 for any binary source, ⅓ for a Gaussian."""
    return float(np.mean((1 + np.mean(sources**3, axis=0) ** 2) / np.mean(sources**4, axis=0)))
