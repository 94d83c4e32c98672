"""The weights that a fit would have had without some of its examples."""

import numpy as np

from multicond.solvers.margin.duals import END, copy_of
from multicond.solvers.margin.rounds import Descent
from multicond.solvers.margin.solver import solve

SHARE_OF_PASSES = 0.25
IGNORED_LOSS = -1e30
"""With this loss for every wrong label, an example meets its margins whatever the weights."""


def weights_without(
    examples: np.ndarray, descent: Descent, C: float, tol: float, random: np.random.Generator
) -> np.ndarray:
    """Return the weights of a labelling problem, refitted without some of its examples.

    The solver starts from the other examples' duals, so it needs a fraction of the passes that
    the fit took. The prior's variances and any hidden variables stay as the fit left them.
    """
    problem, duals = descent.problem, copy_of(descent.solution.duals)
    starts, n_labels = problem.forest.starts, len(problem.signs)
    is_out = np.repeat(np.isin(np.arange(len(starts) - 1), examples), np.diff(starts))
    # An example whose whole share is on its true labelling adds nothing to the weights.
    duals.following[examples], duals.shares[examples] = END, 1.0
    duals.labels[: len(is_out)][is_out] = problem.truth[is_out]
    losses = np.vstack([problem.losses, IGNORED_LOSS * problem.losses])
    loss_rows = np.where(is_out, problem.loss_rows + n_labels, problem.loss_rows)
    rest = problem._replace(losses=losses, loss_rows=loss_rows.astype(np.int32))
    passes = int(np.ceil(SHARE_OF_PASSES * len(descent.history)))
    return solve(
        rest,
        C,
        tol=tol,
        max_iter=passes,
        random=random,
        variances=descent.variances,
        start=duals,
        is_final=True,
    ).weights
