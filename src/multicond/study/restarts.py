"""The record of one fit, and the rule that chooses among several."""

import pickle
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Restart:
    """One fit. The model stays pickled, so a job that only compares fits imports no estimator."""

    seed: int
    pickled: bytes | None
    """None if the fit diverged."""
    params: dict[str, Any]
    seconds: float
    training_objective: float | None = None
    converged: bool | None = None

    def model(self) -> Any:
        """Return the fitted pipeline."""
        assert self.pickled is not None, "A fit that diverged has no model."
        return pickle.loads(self.pickled)


def keep(restarts: list[Restart], merits: list[float | None] | None = None) -> list[Restart]:
    """Return the fits that did not diverge or, given their merits, the first best of them."""
    alive = [i for i, restart in enumerate(restarts) if restart.pickled]
    if merits is not None and alive:
        alive = [max(alive, key=lambda i: merits[i] or 0.0)]
    return [restarts[i] for i in alive]
