"""Fit our table models, or their peers, on one table, and score them."""

import time
from importlib import import_module
from pathlib import Path

import pandas as pd

from multicond.baselines.boosting import PEERS, require_peers
from multicond.data.rdatasets import load_table
from multicond.study.jobs import run_stage
from multicond.study.records import write
from multicond.study.tables.jobs import Scored, ScoreJob, versions
from multicond.study.tables.methods import fit_and_score, ours, peers, warm_up

COLUMNS = ["table", "task", "method", "metric", "missing", "value"]


def main(job: ScoreJob, downloads: Path, scored: Path) -> None:
    data = load_table(job.table, downloads / "tables", job.seed)
    if job.side == "ours":
        methods = ours(data.has_classes, job.seed)
        for method in methods.values():
            warm_up(method, data)
    else:
        methods = peers(data.has_classes, job.seed)
        require_peers(*PEERS)
        for library in PEERS:  # Otherwise the import would be timed as part of the first fit.
            import_module(library)

    task = "classification" if data.has_classes else "regression"
    scores = []
    for method_name, method in methods.items():
        began = time.perf_counter()
        for score in fit_and_score(method, data, job.seed):
            scores.append((job.table, task, method_name, score.metric, score.missing, score.value))
        print(f"{method_name}: {time.perf_counter() - began:.1f} s", flush=True)
    write(scored, Scored(pd.DataFrame(scores, columns=COLUMNS), versions(job.side)))


if __name__ == "__main__":
    run_stage(main)
