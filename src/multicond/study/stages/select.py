"""Choose among a method's restarts, without the test part."""

from pathlib import Path
from typing import Any

from multicond.study import store
from multicond.study.restarts import Restart, keep


def run(settings: dict[str, Any], train: list[Path], fits: list[Path], out: list[Path]) -> None:
    rule = settings["select"]
    by_seed = [store.read(path)["restarts"] for path in fits]
    trainings = store.read(train[0]) if rule == "validation" else {}
    selected = {}
    for cell in by_seed[0]:
        restarts = [fitted[cell] for fitted in by_seed]
        scores: list[float | None] = [None] * len(restarts)
        merits = None
        if rule == "training_objective":
            merits = [restart.training_objective for restart in restarts]
        elif rule == "validation":
            scores, merits = _validate(settings, restarts, trainings[cell[0]])
        selected[cell] = {"kept": keep(restarts, merits), "validation": scores}
    store.write(out[0], selected)


def _validate(
    settings: dict[str, Any], restarts: list[Restart], training: Any
) -> tuple[list[float | None], list[float | None]]:
    """Return each restart's validation score, and the same with the sign that makes more better."""
    # Imported here, because the other rules need no numerical library and so start at once.
    from multicond.study.measures import METRICS, score
    from multicond.study.trial import Trial

    name, (part, held_out) = settings["metric"], training.without(training.validation)
    scores = [
        score(name, Trial(restart.model(), part, held_out, settings["seed"]))
        if restart.pickled
        else None
        for restart in restarts
    ]
    return scores, [value and METRICS[name].sign * value for value in scores]
