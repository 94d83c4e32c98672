"""Adding to a trained member the columns that it does not predict from.

A predictor still fills, draws and scores their cells, so each component needs their distribution.
"""

from dataclasses import replace

import numpy as np

from multicond.models.tables.encoding.cells import Cells
from multicond.models.tables.ensemble.member import Levels, Member
from multicond.models.tables.training.level_grid import TINY
from multicond.models.tables.training.problem import Problem

PRIOR_ROWS = 30.0


def with_muted_columns(
    member: Member, problem: Problem, unmuted: Cells, rows: np.ndarray
) -> Member:
    """Estimate p(level | component) from some rows' responsibilities, as in a step of EM."""
    if not problem.is_muted.any():
        return member
    grid = problem.grid.subset(problem.is_muted)
    shares = member.posterior(problem.cells[rows]).scores
    is_possible = (problem.owners[rows, None] == member.owners) | ~problem.labelled[rows, None]
    shares = (shares + TINY) * is_possible
    shares *= (problem.weights[rows] / shares.sum(axis=1))[:, None]

    is_level = grid.shares[:, None] > 0
    counts = grid.tally(unmuted.codes[rows], shares) * is_level + PRIOR_ROWS * grid.shares[:, None]
    logs = np.where(is_level, np.log(grid.normalised(counts) + TINY), 0).astype(np.float32)
    levels = member.levels
    effects, variances = (
        np.vstack([own, np.zeros_like(logs)]) if own.shape[1] else own
        for own in (levels.effects, levels.effect_variances)
    )
    joined = Levels(
        np.append(levels.columns, grid.columns),
        np.append(levels.starts, levels.starts[-1] + grid.starts[1:]),
        np.vstack([levels.log_probabilities, logs]),
        effects,
        variances,
    )
    return replace(member, levels=joined)
