"""Fit a method for a block of seeds, which the output's name gives: 0-29.pickle."""

from dataclasses import replace
from pathlib import Path

from multicond.study.planning.jobs import FitJob, run_stage
from multicond.study.protocol.fits import Cell, Tuning, read, write
from multicond.study.protocol.methods import fit_restart
from multicond.study.protocol.splits import Training
from multicond.utils.atomic import write_text


def main(job: FitJob, train: Path, tuning: Path | None, fits: Path, stamp: Path) -> None:
    first, last = map(int, fits.stem.split("-"))
    tunings, fitted = read(tuning, dict[Cell, Tuning]) if tuning else {}, {}
    for case, training in read(train, dict[str, Training]).items():
        holds_out = job.recipe.select == "validation"
        data = training.without(training.validation)[0] if holds_out else training.data
        study_seed = training.origin.seed(job.seed)
        for x, point in job.recipe.points.items():
            tuned = tunings.get((case, x))
            setting = (tuned.params if tuned else {}) | point
            fitted[case, x] = [
                replace(fit_restart(job.recipe, setting, data, study_seed, seed), tuning=tuned)
                for seed in range(first, last + 1)
            ]
    write(fits, fitted)
    write_text(stamp, job.code)


if __name__ == "__main__":
    run_stage(main)
