"""Stochastic gradient ascent with momentum, over flat float32 arrays."""

import numpy as np

from multicond.kernels.elementary import f32
from multicond.kernels.jit import kernel


@kernel
def sgd_step(
    velocities: np.ndarray,
    momentum: float,
    penalties: np.ndarray,
    values: np.ndarray,
    gradients: np.ndarray,
    scale: float,
    rate: float,
) -> None:
    """Set v ← momentum · v + rate · (scale · g − penalty · θ) and θ ← θ + v. Clear g."""
    for i in range(len(values)):
        slope = f32(scale) * gradients[i] - penalties[i] * values[i]
        velocity = f32(momentum) * velocities[i] + f32(rate) * slope
        moved = values[i] + velocity
        # Unused parameters decay towards subnormal numbers, which are slow: flush them to zero.
        values[i] = f32(0) if abs(moved) < f32(1e-12) else moved
        velocities[i] = f32(0) if abs(velocity) < f32(1e-20) else velocity
        gradients[i] = 0
