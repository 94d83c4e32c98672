"""Every private name of scikit-learn, Snakemake or threadpoolctl that we rely on.

``tests/utils/test_compat.py`` has a test for each, which fails when an upgrade takes it away.
"""

from typing import Any

from sklearn.base import _fit_context as fit_context
from sklearn.metrics._scorer import _BaseScorer as Scorer
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_sample_weight as check_sample_weight

__all__ = ["Interval", "Scorer", "StrOptions", "check_sample_weight", "fit_context"]


def validate_parameters(estimator: Any) -> None:
    """Check an estimator's parameters without fitting it, if it declares their ranges."""
    if hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()


def response_methods(scorer: Scorer) -> tuple[str, ...]:
    """Return the methods of an estimator, any one of which a scorer can score."""
    methods = scorer._response_method
    return (methods,) if isinstance(methods, str) else tuple(methods)


def scored_target(scorer: Scorer) -> str | None:
    """Return "numbers" or "classes" if a scorer is one of scikit-learn's for that target."""
    return {
        "sklearn.metrics._regression": "numbers",
        "sklearn.metrics._classification": "classes",
        "sklearn.metrics._ranking": "classes",
    }.get(scorer._score_func.__module__)


def is_imported_as_module(workflow: Any) -> bool:
    """Whether the Snakefile that is being read belongs to a ``module`` of another workflow."""
    return not workflow.modifier.is_main_snakefile()


def is_requested(workflow: Any, rule: Any) -> bool:
    """Whether the command line names one of ``rules``, as any importer has renamed it."""
    return rule.rule.name in workflow.dag_settings.targets


def has_logger(workflow: Any, name: str) -> bool:
    """Whether the command line has ``--logger NAME``."""
    return name in workflow.output_settings.log_handler_settings


def runs_jobs(workflow: Any) -> bool:
    """Whether jobs will run, unlike with ``--dry-run``, ``--touch``, ``--rulegraph`` and so on.

    This is known only once the Snakefile has been read, so call it from an input function.
    """
    return workflow.executor_plugin is not None and not (workflow.dryrun or workflow.touch)


def lift_submission_limit(workflow: Any) -> None:
    """Stop limiting the jobs submitted each second, which is for a cluster's sake.

    Each second the limit wakes the scheduler once for every job finished so far. On a laptop that
    comes to take a whole core from the fits.
    """
    workflow.scheduler.job_rate_limiter = None


def set_thread_limit(library: Any, limit: int) -> None:
    """Set the limit of one of threadpoolctl's libraries, from any thread.

    From 3.8, its public method ignores every thread but the first that set a limit on OpenBLAS.
    """
    getattr(library, "_real_set_num_threads", library.set_num_threads)(limit)
