"""The distribution of a numeric target, given the cells that are seen.

In a component, the target is a normal plus one independent effect for each hidden column of
levels. Their sum has no closed-form density, but its characteristic function is the product of
theirs, and a mixture's is the weighted sum of its components'. So one inverse fast Fourier
transform (FFT) for each row gives the whole ensemble's distribution function.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import fft

from multicond.kernels.elementary import exp, f32, sine_single
from multicond.kernels.jit import kernel, scalar
from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.encoding.columns import GAP
from multicond.models.tables.ensemble.average import Ensemble
from multicond.models.tables.ensemble.member import LEAST_TARGET_VARIANCE, Member

N_FREQUENCIES = 64, 4096
CUTOFF = 4.5
"""A normal's characteristic function is taken as 0 beyond this many inverse deviations."""
MIN_SHARE = 1e-6
N_CALIBRATION_LEVELS = 101


@dataclass(frozen=True)
class Window:
    """The range of standardised targets that the FFT covers, and its resolution."""

    low: float
    period: float
    n_frequencies: int

    @classmethod
    def around(cls, ensemble: Ensemble, lowest: float, highest: float) -> Self:
        margin = 3 + (highest - lowest) / 4
        period = highest - lowest + 2 * margin
        sharpest = max(member.gaussians.precisions[0, 0].max() for _, member in ensemble)
        needed = CUTOFF / math.sqrt(1 / sharpest + LEAST_TARGET_VARIANCE) * period / (2 * math.pi)
        return cls(lowest - margin, period, fft.next_fast_len(int(np.clip(needed, *N_FREQUENCIES))))

    @property
    def points(self) -> np.ndarray:
        return self.low + np.linspace(0, self.period, 4 * self.n_frequencies + 1)

    def evaluate(self, curves: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return each row's distribution function at that row's target."""
        points = self.points
        return np.array(
            [np.interp(y, points, curve) for y, curve in zip(targets, curves, strict=True)]
        )

    def invert(self, curves: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Return the points at which each row's distribution function reaches its levels."""
        points = self.points
        return np.array(
            [np.interp(own, curve, points) for own, curve in zip(levels, curves, strict=True)]
        ).reshape(levels.shape)


class TargetDistribution:
    """Computes distribution functions for rows whose gaps are all in ``may_be_missing``."""

    def __init__(self, ensemble: Ensemble, window: Window, may_be_missing: np.ndarray) -> None:
        self.ensemble, self.window = ensemble, window
        self.spectra = [self._effect_spectra(member, may_be_missing) for _, member in ensemble]

    def _effect_spectra(
        self, member: Member, may_be_missing: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        levels = member.levels
        positions = np.flatnonzero(may_be_missing[levels.columns])
        if not len(positions):  # A table without gaps need not wait for the kernel to compile.
            return positions, np.empty((0, 0, 2, 0), np.float32)
        return levels.columns[positions], _effect_spectra(
            levels.starts,
            positions,
            np.exp(levels.log_probabilities),
            levels.effects / f32(self.window.period),
            self.window.n_frequencies,
        )

    def __call__(self, cells: Cells) -> np.ndarray:
        """Return each row's distribution function at the window's points."""
        window = self.window
        spectrum = np.zeros((len(cells), 2, window.n_frequencies), np.float32)
        for (share, member), (columns, spectra) in zip(self.ensemble, self.spectra, strict=True):
            scored = member.posterior(cells)
            _add_spectra(
                scored.scores * f32(share),
                (member.target_means(cells.codes, scored) - f32(window.low)) / f32(window.period),
                member.noise_variances(scored) / f32(window.period**2),
                np.ascontiguousarray(cells.codes[:, columns] == GAP),
                spectra,
                spectrum,
            )
        # Integrating the density's Fourier series divides term t by 2πit. Term 0 gives the ramp.
        n_points, terms = 4 * window.n_frequencies, spectrum[:, 0] - 1j * spectrum[:, 1]
        terms[:, 1:] /= 2j * np.pi * np.arange(1, window.n_frequencies)
        terms[:, 0] = 0
        waves = fft.irfft(terms, n_points, norm="forward")
        rising = np.hstack([waves, waves[:, :1]]) - waves[:, :1] + np.linspace(0, 1, n_points + 1)
        return np.maximum.accumulate(rising, axis=1)


def calibration_curve(ranks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the uncalibrated levels below which 0%, 1%, … of the held-out targets fell.

    ``ranks`` holds each row's distribution function, evaluated at its true target.
    """
    order = np.argsort(ranks)
    # As in conformal prediction, n ranks cut the unit interval into n + 1 equal parts.
    reached = (weights[order].cumsum() - weights[order] / 2 + 0.5) / (weights.sum() + 1)
    levels = np.linspace(0, 1, N_CALIBRATION_LEVELS)
    return np.interp(levels, [0, *reached, 1], [0, *np.clip(ranks[order], 0, 1), 1])


@scalar
def _cosine_and_sine(turns: Any) -> tuple[Any, Any]:
    angle = f32(2 * math.pi) * (turns - np.floor(turns + f32(0.5)))
    complement = f32(math.pi / 2) - abs(angle)  # Reflections bring both within [−π/2, π/2].
    sine = sine_single(f32(math.pi / 2) - abs(complement))
    return sine_single(complement), sine if angle > 0 else -sine


@kernel
def _effect_spectra(
    starts: np.ndarray,
    positions: np.ndarray,
    probabilities: np.ndarray,
    effects: np.ndarray,
    n_frequencies: int,
) -> np.ndarray:
    """Return E exp(2πit (effect − its mean)) by column, component, real or imaginary, and t."""
    spectra = np.zeros((len(positions), effects.shape[1], 2, n_frequencies), np.float32)
    for j, position in enumerate(positions):
        for k in range(effects.shape[1]):
            real, imaginary = spectra[j, k, 0], spectra[j, k, 1]
            for level in range(starts[position] + 1, starts[position + 1]):
                shift, chance = (
                    effects[level, k] - effects[starts[position], k],
                    probabilities[level, k],
                )
                for t in range(n_frequencies):
                    cosine, sine = _cosine_and_sine(shift * f32(np.int32(t)))
                    real[t] += chance * cosine
                    imaginary[t] += chance * sine
    return spectra


@kernel
def _add_spectra(
    shares: np.ndarray,
    means: np.ndarray,
    variances: np.ndarray,
    is_hidden: np.ndarray,
    effect_spectra: np.ndarray,
    spectrum: np.ndarray,
) -> None:
    """Add each component's characteristic function, times its share, to its row's."""
    n_frequencies = spectrum.shape[2]
    real, imaginary = np.empty(n_frequencies, np.float32), np.empty(n_frequencies, np.float32)
    least_variance = f32((CUTOFF / (2 * math.pi * n_frequencies)) ** 2)
    for i in range(len(shares)):
        for k in range(shares.shape[1]):
            if shares[i, k] < MIN_SHARE:
                continue
            share, mean = shares[i, k], means[i, k]
            decay = f32(2 * math.pi**2) * max(variances[i, k], least_variance)
            n_terms = min(n_frequencies, 1 + int(CUTOFF / np.sqrt(2 * decay)))
            for t in range(n_terms):
                frequency = f32(np.int32(t))
                cosine, sine = _cosine_and_sine(mean * frequency)
                size = share * exp(-decay * frequency * frequency)
                real[t], imaginary[t] = size * cosine, size * sine
            for j in range(is_hidden.shape[1]):
                if is_hidden[i, j]:
                    cosines, sines = effect_spectra[j, k, 0], effect_spectra[j, k, 1]
                    for t in range(n_terms):
                        first, second = real[t], imaginary[t]
                        real[t] = first * cosines[t] - second * sines[t]
                        imaginary[t] = first * sines[t] + second * cosines[t]
            for t in range(n_terms):
                spectrum[i, 0, t] += real[t]
                spectrum[i, 1, t] += imaginary[t]
