"""Adam (Kingma and Ba, 2015), for maximising over flat float32 arrays."""

from typing import NamedTuple

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel

FIRST_DECAY = 0.9


class Adam(NamedTuple):
    """The optimiser's state. Each array has an entry for each parameter."""

    means: np.ndarray
    squares: np.ndarray
    penalties: np.ndarray
    """The weights of an L2 penalty."""
    second_decay: float
    """β₂."""


def new_adam(penalties: np.ndarray, second_decay: float) -> Adam:
    means, squares = np.zeros((2, penalties.size), np.float32)
    return Adam(means, squares, penalties.astype(np.float32).ravel(), second_decay)


@kernel
def adam_step(
    adam: Adam, values: np.ndarray, gradients: np.ndarray, scale: float, rate: float, n_steps: int
) -> None:
    """Take step ``n_steps``, counted from 1, along ``scale * gradients``. Clear ``gradients``."""
    size = f32(rate * np.sqrt(1 - adam.second_decay**n_steps) / (1 - FIRST_DECAY**n_steps))
    kept, added, share = f32(adam.second_decay), f32(1 - adam.second_decay), f32(scale)
    means, squares, penalties = adam.means, adam.squares, adam.penalties
    for i in range(len(values)):
        slope = share * gradients[i] - penalties[i] * values[i]
        mean = f32(FIRST_DECAY) * means[i] + f32(1 - FIRST_DECAY) * slope
        square = kept * squares[i] + added * slope * slope
        moved = values[i] + size * mean / (np.sqrt(square) + f32(1e-8))
        # Unused parameters decay towards subnormal numbers, which are slow: flush them to zero.
        values[i] = f32(0) if abs(moved) < f32(1e-12) else moved
        means[i] = f32(0) if abs(mean) < f32(1e-20) else mean
        squares[i] = f32(0) if square < f32(1e-32) else square
        gradients[i] = 0
