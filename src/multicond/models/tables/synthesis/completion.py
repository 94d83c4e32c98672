"""The whole rows from which the sequence learns."""

import numpy as np

from multicond.models.tables.encoding.holders import Holders
from multicond.models.tables.rules.empty_cells import does_not_apply
from multicond.models.tables.rules.filling import deduced, settled
from multicond.models.tables.rules.rule import Rule


def rows_to_learn(
    known: np.ndarray,
    redrawn: np.ndarray,
    holders: Holders,
    min_count: int,
    rules: list[Rule],
    ranges: dict[int, np.ndarray],
) -> np.ndarray:
    """Bring the regressions' draws for the gaps and the wild values into line with the rules."""
    redrawn = redrawn.copy(order="F")
    for own, as_given in zip(redrawn.T, known.T, strict=True):
        # A wild value is put back if it is common, as a top code is.
        wild = np.flatnonzero((own != as_given) & ~np.isnan(as_given))
        ties = np.unique(as_given[wild], return_inverse=True)[1]
        wild = wild[np.bincount(ties, holders.of(as_given)[wild])[ties] >= max(min_count, 2)]
        own[wild] = as_given[wild]
    exact = deduced(rules, np.where(np.isnan(known), np.nan, redrawn))
    completed = np.asfortranarray(settled(rules, exact, redrawn, ranges))
    for j in range(completed.shape[1]):
        completed[does_not_apply(rules, j, completed), j] = np.nan
    return completed
