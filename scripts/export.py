"""Refit the method with the best validation score on all rows, and save it as a model file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from multicond.models.averaging import PosteriorAverage
from multicond.preprocessing import ColumnMatcher
from multicond.storage import save
from multicond.study.datasets.loading import load_source
from multicond.study.planning.jobs import ExportJob, run_stage
from multicond.study.protocol.fits import Cell, Exported, Selection, keep, read, write
from multicond.study.protocol.methods import fit_restart
from multicond.utils.errors import InputError


def main(
    job: ExportJob, downloads: list[Path], selections: list[Path], model: Path, record: Path
) -> None:
    candidates = {}
    for path in selections:  # The choice rests on the first case of the data.
        candidates[path.parent.name] = next(iter(read(path, dict[Cell, Selection]).values()))
    merits = {name: each.tuning.merit if each.tuning else 0 for name, each in candidates.items()}
    name = max(merits, key=lambda name: merits[name])
    recipe, chosen = job.recipes[name], candidates[name]
    data = load_source(job.source, downloads, np.random.default_rng([job.seed, 0]))
    # No rows are left to validate on, so reuse the seed that validation chose.
    earlier = chosen.kept if recipe.select == "validation" else chosen.fits
    setting = chosen.tuning.params if chosen.tuning else {}  # This has no value of a sweep.
    fits = [fit_restart(recipe, setting, data, job.seed, fit.seed) for fit in earlier]
    kept = keep(fits, None if recipe.select == "average" else lambda fit: fit.training_objective)
    if not kept:
        raise InputError(f"Every restart of {name} diverged on the whole table.")
    models = [fit.model() for fit in kept]
    if label := job.source.params.get("label"):
        for each in models:
            name_target(each, label, data.positive)
    try:
        save(models[0] if len(models) == 1 else PosteriorAverage(models), model)
    except TypeError as error:
        raise InputError(f"export: {name} cannot be saved without pickle. {error}") from error
    final, importances = models[0][-1], {}
    if hasattr(final, "feature_importances_") and hasattr(final, "feature_names_in_"):
        shares = zip(final.feature_names_in_, final.feature_importances_.tolist(), strict=True)
        importances = dict(sorted(shares, key=lambda pair: -pair[1]))
    write(record, Exported(name, len(data.y), importances))


def name_target(model: Pipeline, label: str, positive: Any) -> None:
    """Name the target of ``compare``'s table model, by which the commands find it in a file.

    The fit saw its labels as a bare array. Any other experiment's model keeps the name "target".
    """
    if isinstance(model[0], ColumnMatcher) and hasattr(model[-1], "target_"):
        model[-1].target_ = replace(model[-1].target_, name=label)
        if positive is not None:
            model[-1].set_params(pos_label=positive)


if __name__ == "__main__":
    run_stage(main)
