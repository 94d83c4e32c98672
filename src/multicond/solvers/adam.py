"""Adam (Kingma and Ba, 2015), with a running average of the parameters."""

from dataclasses import dataclass
from math import prod

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel

FIRST_DECAY, SECOND_DECAY = 0.9, 0.99
"""Adam's β₁ and β₂."""
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Parameter:
    """An array that starts at 0, with its relative step size and the weight of its L2 penalty."""

    shape: tuple[int, ...]
    rate: float
    penalty: float


class Adam:
    """Maximises over named float32 arrays. Fill in ``gradients``, and then call ``step``."""

    def __init__(
        self, parameters: dict[str, Parameter], rate: float, n_rows: float, average_decay: float
    ) -> None:
        self._edges = np.cumsum([0, *(prod(each.shape) for each in parameters.values())])
        self._rates = np.array([rate * each.rate for each in parameters.values()], np.float32)
        self._penalties = np.array([each.penalty for each in parameters.values()], np.float32)
        self._penalties /= n_rows
        self._state = np.zeros((5, self._edges[-1]), np.float32)
        self._average_decay, self._n_steps = average_decay, 0
        self.values, self.gradients, self.averages = (
            {
                name: flat[start:stop].reshape(each.shape)
                for (name, each), start, stop in zip(
                    parameters.items(), self._edges[:-1], self._edges[1:], strict=True
                )
            }
            for flat in self._state[:3]
        )

    def step(self) -> None:
        self._n_steps += 1
        n_steps = self._n_steps
        correction = (1 - SECOND_DECAY**n_steps) ** 0.5 / (1 - FIRST_DECAY**n_steps)
        newest_share = max(1 - self._average_decay, 2 / (n_steps + 1))
        _step(self._state, self._edges, self._rates, self._penalties, correction, newest_share)


@kernel
def _step(
    state: np.ndarray,
    edges: np.ndarray,
    rates: np.ndarray,
    penalties: np.ndarray,
    correction: float,
    newest_share: float,
) -> None:
    for part in range(len(rates)):
        span = slice(edges[part], edges[part + 1])
        values, gradients, averages = state[0][span], state[1][span], state[2][span]
        first_moments, second_moments = state[3][span], state[4][span]
        rate, penalty, newest = f32(rates[part] * correction), penalties[part], f32(newest_share)
        for i in range(len(values)):
            # The offset keeps the square of an unused parameter's gradient from being subnormal.
            gradient = gradients[i] - penalty * values[i] + f32(1e-15)
            first = f32(FIRST_DECAY) * first_moments[i] + f32(1 - FIRST_DECAY) * gradient
            second = (
                f32(SECOND_DECAY) * second_moments[i] + f32(1 - SECOND_DECAY) * gradient * gradient
            )
            value = values[i] + rate * first / (np.sqrt(second) + f32(1e-8))
            first_moments[i], second_moments[i], values[i] = first, second, value
            averages[i] += newest * (value - averages[i])
