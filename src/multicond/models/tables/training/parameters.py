"""A member's trainable arrays, with their gradients and their running averages."""

from dataclasses import dataclass
from math import prod

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel
from multicond.solvers.adam import Adam, adam_step, new_adam

SECOND_DECAY = 0.99
"""Adam's β₂."""
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Parameter:
    """An array that starts at 0, with its relative step size and the weight of its L2 penalty."""

    shape: tuple[int, ...]
    rate: float
    penalty: float


class Optimiser:
    """Runs Adam on named float32 arrays. Fill in ``gradients``, and then call ``step``."""

    def __init__(
        self, parameters: dict[str, Parameter], rate: float, n_rows: float, average_decay: float
    ) -> None:
        self._edges = np.cumsum([0, *(prod(each.shape) for each in parameters.values())])
        self._rates = np.array([rate * each.rate for each in parameters.values()])
        penalties = [each.penalty / n_rows for each in parameters.values()]
        self._adam = new_adam(np.repeat(penalties, np.diff(self._edges)), SECOND_DECAY)
        self._state = np.zeros((3, self._edges[-1]), np.float32)
        self._average_decay, self._n_steps = average_decay, 0
        self.values, self.gradients, self.averages = (
            {
                name: flat[start:stop].reshape(each.shape)
                for (name, each), start, stop in zip(
                    parameters.items(), self._edges[:-1], self._edges[1:], strict=True
                )
            }
            for flat in self._state
        )

    def step(self) -> None:
        self._n_steps += 1
        newest_share = f32(max(1 - self._average_decay, 2 / (self._n_steps + 1)))
        _step(self._adam, self._state, self._edges, self._rates, self._n_steps, newest_share)


@kernel
def _step(
    adam: Adam,
    state: np.ndarray,
    edges: np.ndarray,
    rates: np.ndarray,
    n_steps: int,
    newest_share: np.float32,
) -> None:
    values, gradients, averages = state[0], state[1], state[2]
    for part in range(len(rates)):
        span = slice(edges[part], edges[part + 1])
        own = Adam(adam.means[span], adam.squares[span], adam.penalties[span], adam.second_decay)
        adam_step(own, values[span], gradients[span], 1.0, rates[part], n_steps)
    for i in range(len(values)):
        averages[i] += newest_share * (values[i] - averages[i])
