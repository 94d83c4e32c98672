"""Fit a method for a block of seeds, and a part of its repeats and sweep.

The output's name gives both, as in 0-29.pickle or 0-29_2of4.pickle.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

from multicond.study.planning.jobs import FitJob, run_stage
from multicond.study.planning.placement import Part
from multicond.study.protocol.fits import Cell, Tuning, read, write
from multicond.study.protocol.methods import fit_restart
from multicond.study.protocol.splits import Training
from multicond.utils.atomic import write_text


def main(job: FitJob, train: Path, tunings: list[Path], fits: Path, stamp: Path) -> None:
    first, last = map(int, fits.stem.partition("_")[0].split("-"))
    settings = {cell: t for path in tunings for cell, t in read(path, dict[Cell, Tuning]).items()}
    trainings, points, fitted = read(train, dict[str, Training]), job.recipe.points, {}
    for case, x in Part.named_in(fits.stem).of(list(product(trainings, points))):
        training, tuned = trainings[case], settings.get((case, x))
        holds_out = job.recipe.select == "validation"
        data = training.without(training.validation)[0] if holds_out else training.data
        setting, study_seed = (
            (tuned.params if tuned else {}) | points[x],
            training.origin.seed(job.seed),
        )
        fitted[case, x] = [
            replace(fit_restart(job.recipe, setting, data, study_seed, seed), tuning=tuned)
            for seed in range(first, last + 1)
        ]
    write(fits, fitted)
    write_text(stamp, job.code)


if __name__ == "__main__":
    run_stage(main)
