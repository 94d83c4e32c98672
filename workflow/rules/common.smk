# The validated plan of the run, the paths of its files, and what happens at its start and end.

import atexit
import sys
from contextlib import ExitStack

from snakemake.settings.types import DeploymentMethod

from multicond.utils import compat
from multicond.baselines.optional_boosting import PEERS, require_peers
from multicond.utils.errors import InputError
from multicond.study.results import rows
from multicond.study.spec.config import load_config
from multicond.study.planning.launch import lock_results, script_command
from multicond.study.planning.run_plan import Plan
from multicond.study.planning.fork_server import serving


def exit_on_input_error(function, *arguments):
    """Turn a user's mistake into one line and exit status 2, in place of a traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        sys.exit(2)


IS_MODULE = compat.is_imported_as_module(workflow)
PLAN = exit_on_input_error(
    Plan,
    exit_on_input_error(load_config, config, [] if IS_MODULE else workflow.configfiles),
    lambda: compat.runs_jobs(workflow),
)
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
IS_QUIET = compat.has_logger(workflow, "multicond")

RESULTS = Path(PLAN.config.results)
WORK, LOGS = RESULTS / "work", RESULTS / "logs"
DOWNLOADS, EXPORTS = WORK / "_downloads", WORK / "_exports"
EXPERIMENT, REPORTS = WORK / "{experiment}", RESULTS / "reports"
TRAIN, TEST = EXPERIMENT / "train.pickle", EXPERIMENT / "test.pickle"
TABLES, METHOD = EXPERIMENT / "tables.pickle", EXPERIMENT / "{method}"
SUMMARY = RESULTS / "summary.txt"
CSV_FILES = [f"{name}.csv" for name in rows.TABLES]

RUN = "{params.script} --job {params.job:q} > {log:q} 2>&1"


wildcard_constraints:
    experiment="|".join(PLAN.experiments),
    method=r"[\w-]+",
    dataset=r"[\w-]+",
    part=r"(_\d+of\d+)?",
    seeds=r"\d+-\d+",


# Every grouped job takes one `lane`. With the one lane that the SLURM profile allows, a group runs
# its jobs in turn, and so asks for the cores and memory of only the largest.
resource_scopes:
    lane="local",


onstart:
    exit_on_input_error(PLAN.check_has_work, requested_targets())
    plans = PLAN.scopes[PLAN.joint_target(requested_targets())]
    if not USES_CONDA and any(any(map(plan.needs_peers, plan.spec.fitted)) for plan in plans):
        exit_on_input_error(require_peers, *PEERS)
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    cleanup.callback(exit_on_input_error(lock_results, RESULTS).release)
    if workflow.local_exec:
        compat.lift_submission_limit(workflow)
    if workflow.local_exec and not USES_CONDA:
        LOGS.mkdir(exist_ok=True)
        cleanup.enter_context(serving(LOGS / "fork_server.log"))


onsuccess:
    if IS_QUIET:
        logger.info("The run succeeded.", extra={"succeeded": True})
    elif SUMMARY.exists():
        print(SUMMARY.read_text(encoding="utf-8"), flush=True)


def requested_targets():
    """The targets on the command line."""
    names = "all", *PLAN.targets
    return [name for name in names if compat.is_requested(workflow, getattr(rules, name))]


if IS_QUIET and not IS_MODULE:
    logger.info("The logger will print the summary.", extra={"summary": SUMMARY})


def training_environment(wildcards):
    """The conda environment of a job that fits or loads a method's models."""
    return PLAN[wildcards.experiment].environment(wildcards.method)


def submission(stage):
    """The group of a method's job. On a cluster, the jobs of a group are submitted as one."""
    return lambda wildcards: PLAN[wildcards.experiment].group(wildcards.method, stage)


def stated(wildcards, resource):
    """What a method, or its experiment, states that its jobs need. An export needs the same."""
    if model := wildcards.get("model"):
        return getattr(PLAN.exporters[model].export_resources(), resource)
    return getattr(PLAN[wildcards.experiment].spec.resources_of(wildcards.method), resource)


def method_threads(wildcards):
    return stated(wildcards, "threads") or 1


def method_resource(resource, default):
    """A method's memory or time, multiplied by the number of the attempt."""
    return lambda wildcards, attempt: (stated(wildcards, resource) or default) * attempt


def job(make):
    """A job's settings, as one line of YAML. Snakemake reruns the job when they change."""
    return lambda wildcards: make(wildcards).as_yaml(one_line=True).strip()


def script(name):
    """The command that runs a file in scripts/.

    Snakemake does not track a parameter that is derived from a job's files, so a change in this
    command, such as another interpreter, reruns nothing.
    """

    def command(wildcards, input, output, threads):
        files = [*input.items(), *output.items()]
        plan = PLAN.experiments.get(wildcards.get("experiment"))
        if plan := plan or PLAN.exporters.get(wildcards.get("model")):
            files.append(("beside", str(plan.folder.absolute())))
        return script_command(name, files, threads, USES_CONDA)

    return command


def times_attempt(amount):
    """A resource that is multiplied by the number of the attempt."""
    return lambda wildcards, attempt: amount * attempt


def unused_rule_name(name):
    """Return the name, with underscores appended if an experiment already has it."""
    return unused_rule_name(f"{name}_") if name in PLAN.targets else name
