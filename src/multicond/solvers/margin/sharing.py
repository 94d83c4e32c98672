"""A prior under which the classifiers of several clusters or hidden states resemble each other."""

import numpy as np


def sharing_matrix(n_states: int, shared_variance: float) -> np.ndarray:
    """Return the matrix that mixes independent blocks of weights into each state's weights.

    With s the ``shared_variance``, a state's weights are √s · common + √(1 − s) · own. So each has
    unit variance under a standard normal prior on the blocks, and any two have the correlation s.
    """
    if n_states == 1 or shared_variance == 0:
        return np.eye(n_states)
    common = np.full((n_states, 1), np.sqrt(shared_variance))
    return np.hstack([common, np.sqrt(1 - shared_variance) * np.eye(n_states)])
