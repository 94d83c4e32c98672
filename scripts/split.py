"""Load an experiment's data, and write the training and test parts to separate files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from multicond.study.datasets.dataset import Dataset
from multicond.study.datasets.loading import is_generated, load_source, varies_by_repeat
from multicond.study.planning.jobs import Source, SplitJob, run_stage
from multicond.study.protocol.damage import damaged
from multicond.study.protocol.fits import write
from multicond.study.protocol.splits import Origin, Training, split


def main(job: SplitJob, downloads: list[Path], train: Path, test: Path) -> None:
    trainings, tests = {}, {}
    for source in job.sources:
        for repeat, (training, held_out) in enumerate(repeats_of(source, job, downloads)):
            case = f"{source.title}-{repeat}" if source.repeats else source.title
            origin = Origin(source.title, repeat, is_generated(source))
            trainings[case], tests[case] = replace(training, origin=origin), held_out
    write(train, trainings)
    write(test, tests)


def repeats_of(
    source: Source, job: SplitJob, downloads: list[Path]
) -> list[tuple[Training, Dataset]]:
    splits: list[tuple[Training, Dataset]] = []
    shares_tuning = job.is_tuned_once and not is_generated(source)
    for repeat in range(source.repeats or 1):
        random = np.random.default_rng([job.seed, repeat])
        if repeat == 0 or varies_by_repeat(source):
            data = load_source(source, downloads, random, repeat)
        tuned_on = splits[0] if splits and shares_tuning else None
        given = damaged(data, job.damage, int(random.integers(2**31))) if job.damage else data
        splits.append(split(given, job.split, random, tuned_on))
    return splits


if __name__ == "__main__":
    run_stage(main)
