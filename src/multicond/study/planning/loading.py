"""Loading an experiment's file, and checking all that can be checked before a job runs."""

import inspect
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from sklearn.base import is_classifier, is_regressor
from sklearn.model_selection import ParameterGrid

from multicond.study.metrics.base import Metric
from multicond.study.metrics.scorers import SCORER_PREFIX, load_metric
from multicond.study.planning.registry import beside, imported, reference
from multicond.study.planning.selectable import why_not_selectable
from multicond.study.protocol.building import estimators_in
from multicond.study.protocol.methods import build, problem_with
from multicond.study.results.averages import IMPROVEMENT
from multicond.study.spec.claim import Claim
from multicond.study.spec.documents import BUILT_IN_EXPERIMENTS, merged, read_yaml, unknown
from multicond.study.spec.experiment import FORMAT, Experiment, FileData, Method, Params
from multicond.study.spec.migrations import migrated
from multicond.utils.errors import InputError


def known_experiments() -> dict[str, Path]:
    """Return the files of the experiments that can be listed by name."""
    folders = BUILT_IN_EXPERIMENTS, Path("config/experiments")
    return {path.stem: path for folder in folders for path in folder.glob("*.yaml")}


def find_experiment(entry: str) -> Path:
    """Return the file that an entry of ``experiments`` names: a path, or a name to look up."""
    if entry.endswith((".yaml", ".yml")):
        return Path(entry)
    if entry not in (known := known_experiments()):
        raise InputError(f"experiments: {unknown('experiment', entry, sorted(known))}")
    return known[entry]


def load_experiment(path: Path, overrides: Any = None) -> Experiment:
    """Return an experiment, or raise an ``InputError`` that names the file and the key."""
    contents, origin = migrated(read_yaml(path)), str(path)
    if isinstance(contents, dict) and isinstance(n := contents.get("format"), int) and n > FORMAT:
        raise InputError(f"{path}: format {n} needs a later release of multicond.")
    if not re.fullmatch(r"[A-Za-z][\w-]*", path.stem, re.ASCII):
        raise InputError(f"{path}: name the file with a letter, then letters, digits, _ and -.")
    experiment = Experiment.checked(contents, origin)
    if overrides:
        origin = f"{path} with overrides.{path.stem}"
        experiment = Experiment.checked(merged(contents, migrated(overrides)), origin)
    with beside(path.parent), _errors_prefixed_with(origin):
        _check_data(experiment, path.parent)
        _check_methods(experiment, path.parent)
        _check_results(experiment, path.parent)
        _check_selection(experiment)
    return experiment.model_copy(update={"title": experiment.title or path.stem})


def has_numeric_target(experiment: Experiment) -> bool:
    """Whether the experiment is a regression.

    It is if a method is a regressor or the tuning metric scores numbers, unless a method is a
    classifier or that metric scores classes.
    """
    models = [build(each, _settings(each)[0], 0)[-1] for each in _buildable(experiment).values()]
    models = [model for model in models if hasattr(model, "__sklearn_tags__")]
    target = load_metric(reference("metric", experiment.tuning_metric)).target
    if target == "classes" or any(map(is_classifier, models)):
        return False
    return target == "numbers" or any(map(is_regressor, models))


@contextmanager
def _errors_prefixed_with(key: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InputError(f"{key}: {error}") from error


def _check_known(key: str, what: str, names: Collection[Any], known: Collection[str]) -> None:
    for name in names:
        if isinstance(name, str) and name not in known:
            raise InputError(f"{key}: {unknown(what, name, known)}")


def _check_data(experiment: Experiment, folder: Path) -> None:
    if len({entry.title for entry in experiment.data}) < len(experiment.data):
        raise InputError("data: a data set is listed twice. Give one an `alias`.")
    for entry in experiment.data:
        if isinstance(entry, FileData):
            if not (folder / entry.file).is_file():
                raise InputError(f"data.file: there is no file {folder / entry.file}.")
            continue
        with _errors_prefixed_with("data"):
            signature = inspect.signature(imported(reference("data set", entry.name), folder))
        known = list(signature.parameters)
        if ":" not in entry.name:  # The pipeline supplies a built-in reader's first argument.
            _check_known(
                "data.params", "parameter", entry.params, [n for n in known[1:] if n != "repeat"]
            )
            continue
        with _errors_prefixed_with("data.params"):
            seed = {"random_state": 0} if "random_state" in known else {}
            signature.bind(**seed | entry.params)


def _settings(method: Method) -> list[Params]:
    points = method.points.values()
    return [params | point for params, point in product(ParameterGrid(method.grid or {}), points)]


def _buildable(experiment: Experiment) -> dict[str, Method]:
    """Return the fitted methods, but not those whose package only their conda environment has."""

    def is_elsewhere(name: str, method: Method) -> bool:
        packages = (re.split("[.:]", each)[0] for each in estimators_in(method.model_dump()))
        return bool(experiment.resources_of(name).conda) and not all(map(find_spec, packages))

    return {name: each for name, each in experiment.fitted.items() if not is_elsewhere(name, each)}


def _check_methods(experiment: Experiment, folder: Path) -> None:
    for name in experiment.methods:
        key = f"methods.{name}.restarts_of"
        _check_known(key, "fitted method", [experiment.owner(name)], experiment.fitted)
    for name, method in experiment.fitted.items():
        if experiment.split.test == "training" and (method.grid or method.select == "validation"):
            raise InputError(f"methods.{name}: with `split.test: training`, nothing can be tuned.")
        environment = experiment.resources_of(name).conda or ""
        if environment.endswith((".yaml", ".yml")) and not (folder / environment).is_file():
            raise InputError(f"resources.conda: there is no file {folder / environment}.")
    for name, method in _buildable(experiment).items():
        steps = {f".steps.{position}": step for position, step in enumerate(method.steps)}
        for key, step in (steps | {"": method}).items():
            with _errors_prefixed_with(f"methods.{name}{key}.estimator"):
                imported(step.estimator, folder)
        for setting in _settings(method):
            if problem := problem_with(method, setting):
                # Name the first of these keys that is enough to cause the same problem.
                swept = {key: setting[key] for key in method.sweep | method.choices}
                parts = {
                    "params": {},
                    "sweep" if method.sweep else "choices": swept,
                    "grid": setting,
                }
                key = next(key for key in parts if problem_with(method, parts[key]) == problem)
                raise InputError(f"methods.{name}.{key}: {problem}")


def _check_selection(experiment: Experiment) -> None:
    buildable = _buildable(experiment)
    for name, method in experiment.methods.items():
        if method.select and (owner := buildable.get(experiment.owner(name))):
            scored_by = (
                experiment.metrics[0] if method.select == "oracle" else experiment.tuning_metric
            )
            model, metric = build(owner, _settings(owner)[0], 0), reference("metric", scored_by)
            if problem := why_not_selectable(model, method.select, load_metric(metric)):
                raise InputError(f"methods.{name}.select: {problem}")


def _metric(key: str, name: str, folder: Path) -> Metric:
    with _errors_prefixed_with(key):
        if not (found := reference("metric", name)).startswith(SCORER_PREFIX):
            imported(found, folder)
        return load_metric(found)


def _check_results(experiment: Experiment, folder: Path) -> None:
    """Check the metrics, and all that refers to them or to the methods."""
    methods, first, tuning = experiment.methods, experiment.metrics[0], experiment.tuning_metric
    metrics = {name: _metric("metrics", name, folder) for name in experiment.metrics}
    for key, name in ("metrics.0", first), ("tuning.metric", tuning):
        if _metric(key, name, folder).description.x_name:
            raise InputError(f"{key}: {name!r} is a curve, and a single number is needed here.")
    known = [*metrics, IMPROVEMENT] if experiment.relative_to else list(metrics)
    _check_known("relative_to", "method", [experiment.relative_to], methods)
    if export := experiment.export:
        tuned = [name for name, method in experiment.fitted.items() if method.grid]
        if len(export.methods) > 1:  # They are compared by their tuning scores.
            _check_known("export", "tuned method", export.methods, tuned)
        else:
            _check_known("export", "fitted method", export.methods, experiment.fitted)
        for name in (name for name in export.methods if experiment.fitted[name].choices):
            raise InputError(f"export: {name} has `choices`, so it has no one setting to save.")
        _check_no_oracle("export", export.methods, experiment)
    for i, contrast in enumerate(experiment.differences):
        _check_known(f"differences.{i}", "method", [contrast.method, contrast.minus], methods)
        _check_known(f"differences.{i}", "metric", [contrast.metric], known)
    for i, figure in enumerate(experiment.figures):
        _check_known(f"figures.{i}", "method", figure.methods or [], methods)
        _check_known(f"figures.{i}", "metric", figure.metrics or [], known)
        if figure.kind == "progress" and "training_seconds" not in metrics:
            raise InputError(f"figures.{i}: this kind needs the metric training_seconds.")
        with _errors_prefixed_with(f"figures.{i}.kind"):
            if reference("chart", figure.kind) == figure.kind:
                inspect.signature(imported(figure.kind, folder)).bind("results", "spec")
    for i, claim in enumerate(experiment.claims):
        if claim.untested is None:
            curves = [name for name, each in metrics.items() if each.description.x_name]
            _check_claim(f"claims.{i}", claim, experiment, known, curves)


def _check_no_oracle(key: str, names: list[str], experiment: Experiment) -> None:
    for name in filter(experiment.is_oracle, names):
        raise InputError(f"{key}: {name} is chosen by its test score, so it is only a diagnostic.")


def _check_primary(key: str, claim: Claim, experiment: Experiment) -> None:
    choices: dict[str, Any] = dict(claim.choices)
    for name in claim.methods:
        choices |= experiment.fitted[experiment.owner(name)].choices
    for choice, option in (claim.primary or {}).items():
        _check_known(key, "choice", [choice], choices)
        _check_known(key, "option", [str(option)], list(map(str, choices[choice])))


def _check_claim(
    key: str, claim: Claim, experiment: Experiment, metrics: list[str], curves: list[str]
) -> None:
    controls = [*experiment.methods, *(each.id for each in experiment.claims)]
    _check_known(f"{key}.tested_by", "method or claim", claim.tested_by, controls)
    for _, comparison in claim.comparisons():
        names = comparison.methods
        _check_known(key, "method", names, experiment.methods)
        _check_no_oracle(key, names, experiment)
        if comparison.metric == IMPROVEMENT and experiment.relative_to:
            _check_no_oracle(key, [experiment.relative_to], experiment)
        _check_known(key, "metric", [comparison.metric], metrics)
        _check_known(key, "data set", [comparison.data], [entry.title for entry in experiment.data])
        method, *rivals = (experiment.fitted[experiment.owner(name)] for name in names)
        needs_point = comparison.metric in curves or bool(method.sweep)
        allows_point = needs_point or any(rival.sweep for rival in rivals)
        has_point = comparison.at is not None
        if (needs_point and not has_point) or (has_point and not allows_point):
            raise InputError(
                f"{key}: a claim has `at` if, and only if, it is about a point on a curve."
            )
        for rival in rivals:
            for name in method.choices.keys() & rival.choices.keys():
                if method.choices[name] != rival.choices[name]:
                    raise InputError(f"{key}: its methods have different options for {name!r}.")
    _check_primary(f"{key}.primary", claim, experiment)
