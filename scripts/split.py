"""Load an experiment's data, and write the training and test parts to separate files."""

from pathlib import Path

import numpy as np

from multicond.study.jobs import SplitJob, run_stage
from multicond.study.records import write
from multicond.study.sources import load_source
from multicond.study.splits import split


def main(job: SplitJob, downloads: list[Path], train: Path, test: Path) -> None:
    trainings, tests = {}, {}
    for source in job.sources:
        for repeat in range(source.repeats or 1):
            case = f"{source.name}-{repeat}" if source.repeats else source.name
            random = np.random.default_rng([job.seed, repeat])
            data = load_source(source, downloads, random)
            trainings[case], tests[case] = split(data, job.split, random)
    write(train, trainings)
    write(test, tests)


if __name__ == "__main__":
    run_stage(main)
