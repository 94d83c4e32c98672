"""Searching a grid of settings, and stepping beyond it when the winner is at its edge."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from multicond.study.spec.experiment import Grid, Params


def search(
    grids: list[Grid],
    merit_of: Callable[[Params], float],
    is_valid: Callable[[Params], bool],
    max_steps: int,
) -> tuple[Params, float, list[str]]:
    """Return the first best setting, its merit, and the parameters that are still at an edge.

    Each parameter may take ``max_steps`` steps beyond the grid, with the others at their best.
    """
    settings = [(grid, setting) for grid in grids for setting in ParameterGrid(grid)]
    merits = [merit_of(setting) for _, setting in settings]
    (grid, best), merit = settings[int(np.argmax(merits))], max(merits)
    tried, n_steps = {name: list(values) for name, values in grid.items()}, Counter[str]()
    while True:
        beyond = {name: _next_value(values, best[name]) for name, values in tried.items()}
        edges = [name for name, new in beyond.items() if new and is_valid(best | {name: new})]
        if not (name := next((name for name in edges if n_steps[name] < max_steps), None)):
            return best, merit, edges
        n_steps[name] += 1
        tried[name].append(beyond[name])
        if (new_merit := merit_of(candidate := best | {name: beyond[name]})) > merit:
            best, merit = candidate, new_merit


def _next_value(values: list[Any], best: Any) -> float | None:
    """Return the next value beyond the edge of a grid, or None if ``best`` is not at an edge.

    The new value continues the ratio between the last two.
    """
    if len(set(map(repr, values))) < 2 or any(type(each) not in (int, float) for each in values):
        return None
    ordered = sorted(set(values), reverse=best == max(values))
    edge, neighbour = ordered[0], ordered[min(1, len(ordered) - 1)]
    if edge != best or edge == neighbour or not all(0 < x < math.inf for x in (edge, neighbour)):
        return None
    value = edge * edge / neighbour
    if all(type(each) is int for each in values) and round(value) not in (0, edge):
        return round(value)
    return float(f"{value:.3g}")
