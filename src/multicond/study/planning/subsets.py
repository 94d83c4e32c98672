"""An experiment cut down to some of its methods."""

from collections.abc import Collection

from multicond.study.results.averages import IMPROVEMENT
from multicond.study.spec.experiment import Experiment


def with_methods(experiment: Experiment, wanted: Collection[str]) -> Experiment:
    """Return the experiment with only some methods, and nothing that needs the others.

    A method whose restarts a wanted one reuses is kept too.
    """
    named = [name for name in experiment.methods if name in wanted]
    kept = {*named, *map(experiment.owner, named)}
    if kept == experiment.methods.keys():
        return experiment
    baseline = experiment.relative_to if experiment.relative_to in kept else None

    def can_have(methods: Collection[str] | None, metrics: Collection[str | None] = ()) -> bool:
        return kept.issuperset(methods or ()) and bool(baseline or IMPROVEMENT not in metrics)

    export = experiment.export
    changes = {
        "methods": {name: each for name, each in experiment.methods.items() if name in kept},
        "relative_to": baseline,
        "export": export if export and can_have(export.methods) else None,
        "figures": [f for f in experiment.figures if can_have(f.methods, f.metrics or ())],
        "differences": [
            each
            for each in experiment.differences
            if can_have([each.method, each.minus], [each.metric])
        ],
        "claims": [
            claim
            for claim in experiment.claims
            if claim.methods
            and can_have(claim.methods, [each.metric for _, each in claim.comparisons()])
        ],
    }
    return experiment.model_copy(update=changes)
