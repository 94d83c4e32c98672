# The checked plan of the run, the places of its files, and its opening and closing.

import os
import re
import sys

from snakemake.settings.types import DeploymentMethod

from multicond.baselines.boosting import PEERS, require_peers
from multicond.errors import InputError
from multicond.study.launch import job_environment, lock_results
from multicond.study.plan import TABLES_TARGET, Plan, checked_config


def or_stop(function, *arguments):
    """Turn a user's mistake into one line and exit status 2, in place of a traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        sys.exit(2)


PLAN = or_stop(Plan, or_stop(checked_config, config, workflow.configfiles))
RESULTS, WORK = PLAN.results, PLAN.work
EXPERIMENT = WORK / "{experiment}"
METHOD = EXPERIMENT / "{method}"
LOGS = RESULTS / "logs"
TRAIN, TEST = EXPERIMENT / "train.pickle", EXPERIMENT / "test.pickle"
LOCKS = []
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

shell.prefix(job_environment(USES_CONDA))


wildcard_constraints:
    experiment=r"[\w-]+",
    method=r"[\w-]+",


onstart:
    if compares_tables() and not USES_CONDA:
        or_stop(require_peers, *PEERS)
    LOCKS.append(or_stop(lock_results, RESULTS))
    # The limit on submissions is for a cluster's sake. Each second it wakes the scheduler once for
    # every job finished so far, which on a laptop comes to take a whole core from the fits.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    # Wrappers that print the summary themselves, even when nothing was to be done, set this.
    for summary in summaries():
        if not os.environ.get("MULTICOND_NO_SUMMARY") and summary.exists():
            print(summary.read_text(encoding="utf-8"), flush=True)


def compares_tables():
    return TABLES_TARGET in workflow.dag_settings.targets and TABLES_TARGET not in PLAN.targets


def summaries():
    """The closing summaries of the targets that were asked for."""
    if not compares_tables():
        return [RESULTS / "summary.txt"]
    others = [RESULTS / "summary.txt"] if len(workflow.dag_settings.targets) > 1 else []
    return [*others, RESULTS / TABLES_TARGET / "summary.txt"]


def settings_of(stage):
    return lambda wildcards: PLAN.settings(stage, *wildcards)


def fit_settings(wildcards):
    return PLAN.settings("fit", *wildcards.folder.split("/"))


def grows(amount):
    """A resource that is multiplied by the number of the attempt."""
    return lambda wildcards, attempt: amount * attempt


def scope():
    return PLAN.scope(workflow.dag_settings.targets)


def arrivals():
    return checkpoints.fetch.get(attempt=PLAN.attempt(scope())).output[0]


def runnable():
    arrivals()
    return PLAN.runnable(scope())


def tuned_file(experiment, method):
    owner = PLAN.owner(experiment, method)
    return [WORK / experiment / owner / "tuned.pickle"] * PLAN.is_tuned(experiment, method)


def fit_files(wildcards):
    folder = WORK / wildcards.experiment / PLAN.owner(*wildcards) / "fits"
    return [folder / f"{seed}.pickle" for seed in range(PLAN.n_restarts(*wildcards))]


def method_files(experiment, name):
    return [WORK / experiment / method / name for method in PLAN.experiments[experiment]["methods"]]


def evaluations(wildcards):
    """An experiment whose data are missing has none, and its claims are not run."""
    is_runnable = wildcards.experiment in runnable()
    return method_files(wildcards.experiment, "evaluation.pickle") if is_runnable else []


def having(key):
    return [name for name in runnable() if PLAN.experiments[name].get(key)]


def final_files(wildcards):
    """The record of arrivals is asked for too, or an older report would count as up to date."""
    return [arrivals(), *rules.report.output]
