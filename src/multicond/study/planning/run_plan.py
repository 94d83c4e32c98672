"""The plan of a whole run: its experiments, its targets and its public files."""

import os
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from multicond.study.datasets.download import Probe
from multicond.study.planning.experiment_plan import ExperimentPlan
from multicond.study.planning.jobs import DownloadJob, PublicFile, ReportJob
from multicond.study.planning.loading import find_experiment, known_experiments, load_experiment
from multicond.study.planning.subsets import with_methods
from multicond.study.report.formatting import as_list
from multicond.study.spec.claim import Claim
from multicond.study.spec.config import Config, Narrowing
from multicond.study.spec.documents import (
    BUILT_IN_EXPERIMENTS,
    PIPELINE,
    SCRIPTS,
    TEMPLATES,
    read_yaml,
    unknown,
)
from multicond.study.spec.experiment import Experiment
from multicond.utils.errors import InputError, counted
from multicond.utils.fingerprint import digest, file_fingerprint

STAGES = ("split", "tune", "fit", "select", "evaluate", "tabulate", "figures", "export", "report")


class Plan:
    """The active experiments of a configuration.

    If ``runs_jobs()`` is true, the check that a public file can be reached also downloads it.
    """

    def __init__(self, config: Config, runs_jobs: Callable[[], bool] = lambda: False) -> None:
        self._probe = Probe(keeps_files=runs_jobs)
        self.config, self.public_files = config, cache(self._check_availability)
        self.experiments: dict[str, ExperimentPlan] = {}
        self.targets: dict[str, list[ExperimentPlan]] = defaultdict(list)
        self.exporters: dict[str, ExperimentPlan] = {}
        self.narrowed: dict[ExperimentPlan, int] = {}
        """How many data sets an override of its group has taken from an experiment."""
        for path in map(find_experiment, config.experiments):
            self._add(path, load_experiment(path, config.overrides.get(path.stem)))
        listed, taken = list(self.experiments.values()), set(self.targets)
        for path in map(find_experiment, config.on_request):
            spec = load_experiment(path, config.overrides.get(path.stem))
            if taken.isdisjoint([path.stem, *spec.targets]):  # A user's own names come first.
                self._add(path, spec)
        for name in sorted(config.overrides.keys() - self.experiments.keys()):
            if name in self.targets:
                self._narrow(name, config.overrides[name])
            elif name not in known_experiments():
                problem = unknown("experiment", name, self.targets)
                raise InputError(f"config: overrides: {problem}")
        self.scopes = {"all": listed, **self.targets}
        self.stated_claims = {name: plan.spec.claims for name, plan in self.experiments.items()}
        if config.methods:
            self._keep_methods(config.methods)

    def __getitem__(self, experiment: str) -> ExperimentPlan:
        return self.experiments[experiment]

    def _add(self, path: Path, spec: Experiment) -> None:
        if (name := path.stem) in self.experiments:
            raise InputError(f"experiments: there are two called {name!r}.")
        self.experiments[name] = plan = ExperimentPlan(name, spec, path.parent, self.config)
        for target in dict.fromkeys([name, *spec.targets]):
            if target in ("all", *STAGES):
                raise InputError(f"{name}: {target!r} is the name of a rule; choose another.")
            self.targets[target].append(plan)
        if spec.export and self.exporters.setdefault(Path(spec.export.file).stem, plan) is not plan:
            raise InputError(f"{name}: export.file: another experiment writes {spec.export.file}.")

    def _narrow(self, target: str, override: Any) -> None:
        """Keep a group's experiments to some data sets, and drop those that have none of them."""
        where, group = f"config: overrides.{target}", self.targets[target]
        wanted = Narrowing.checked(override, where).data
        wanted = [wanted] if isinstance(wanted, str) else wanted
        known = {entry.title: None for plan in group for entry in plan.spec.data}
        if strangers := set(wanted) - known.keys():
            raise InputError(f"{where}.data: {unknown('data set', min(strangers), known)}")
        for plan in list(group):
            if data := [entry for entry in plan.spec.data if entry.title in wanted]:
                self.narrowed[plan] = len(plan.spec.data) - len(data)
                plan.spec = plan.spec.model_copy(update={"data": data})
            else:
                group.remove(plan)

    def _keep_methods(self, wanted: list[str]) -> None:
        """Keep every experiment to some methods, and drop those that have none of them."""
        known = {name: None for plan in self.experiments.values() for name in plan.spec.methods}
        if strangers := set(wanted) - known.keys():
            raise InputError(f"config: methods: {unknown('method', min(strangers), known)}")
        for plan in self.experiments.values():
            plan.spec = with_methods(plan.spec, wanted)
        for scope in self.scopes.values():
            scope[:] = [plan for plan in scope if plan.spec.methods]

    def check_has_work(self, targets: list[str]) -> None:
        """Refuse targets that ``methods`` has left with nothing to run."""
        if self.config.methods and not self.scopes[self.joint_target(targets)]:
            where = as_list(targets) or "the listed experiments"
            raise InputError(f"config: methods: none of {self.config.methods} is in {where}.")

    def joint_target(self, targets: list[str]) -> str:
        """Return a target that covers several, such as ``synthetic+vowel``. By default, "all"."""
        joint = "+".join(targets)[:200] or "all"  # It must be short enough to name a folder.
        named = {plan for target in targets or ["all"] for plan in self.scopes[target]}
        self.scopes[joint] = [plan for plan in self.experiments.values() if plan in named]
        return joint

    def is_runnable(self, plan: ExperimentPlan) -> bool:
        return not any(file.problem for name in plan.datasets for file in self.public_files(name))

    def download(self, dataset: str) -> DownloadJob:
        data, files = self.config.data, []
        for name, pin in self.config.datasets[dataset].files.items():
            place = f"{pin.folder or dataset}/{name}"
            files.append(PublicFile(dataset=dataset, place=place, sha256=pin.sha256, urls=pin.urls))
        mirror = data.mirror or os.environ.get("MULTICOND_DATA")
        return DownloadJob(files=files, cache=data.cache, mirror=mirror, may_download=data.download)

    def report(self, target: str) -> ReportJob:
        config, scope = self.config, self.scopes[target]
        used = [name for name in config.datasets if any(name in plan.datasets for plan in scope)]
        templates = [path.read_text("utf-8") for path in sorted(TEMPLATES.glob("*.jinja"))]
        return ReportJob(
            seed=config.seed,
            code=digest([file_fingerprint(SCRIPTS / "report.py"), *templates]),
            restarts=config.restarts,
            captions={plan.name: {f.id: f.caption for f in plan.spec.figures} for plan in scope},
            kinds={plan.name: {f.id: f.kind for f in plan.spec.figures} for plan in scope},
            lacking=self._lacking(scope),
            commit=_commit(),
            files=[file for name in used for file in self.public_files(name)],
            cache=config.data.cache,
            credits={name: config.datasets[name].credit for name in used},
        )

    def _lacking(self, scope: list[ExperimentPlan]) -> dict[str, list[str]]:
        """Return, for each claim, the experiments, methods or data that its primary reading lacks.

        If the scope has a built-in experiment, all the built-in ones count, even those that the
        configuration does not list.
        """
        stated = dict(self.stated_claims)
        if any(plan.spec.claims and plan.folder.samefile(BUILT_IN_EXPERIMENTS) for plan in scope):
            for path in sorted(BUILT_IN_EXPERIMENTS.glob("*.yaml")):
                if path.stem not in stated:
                    stated[path.stem] = [Claim(**c) for c in read_yaml(path).get("claims", [])]
        running = {plan.name: plan for plan in scope}
        wanted = {claim.id for plan in scope for claim in plan.spec.claims}
        lacking = defaultdict(list)
        for name, claims in sorted(stated.items()):
            plan = running.get(name)
            needed, kept = _primary_parts(claims), _primary_parts(plan.spec.claims if plan else [])
            for claim in sorted(needed.keys() & wanted):
                if kept[claim] < needed[claim]:
                    lacking[claim].append(f"other methods of {name}" if plan else name)
                elif plan and (n_taken := self.narrowed.get(plan)):
                    lacking[claim].append(f"{counted(n_taken, 'more data set')} of {name}")
        return dict(lacking)

    def _check_availability(self, dataset: str) -> list[PublicFile]:
        """Return a data set's files, each with the reason why it is unavailable, if it is.

        With ``on_unreachable: fail`` nothing is checked here, because the download job will fail.
        """
        job = self.download(dataset)
        if self.config.data.on_unreachable == "fail":
            return job.files
        problems = [(file, self._probe.why_unreachable(*job.request(file))) for file in job.files]
        return [file.model_copy(update={"problem": problem}) for file, problem in problems]


def _primary_parts(claims: list[Claim]) -> Counter[str]:
    """Count, for each id, the entries that belong to its primary reading."""
    return Counter(claim.id for claim in claims if claim.primary is not False)


@cache
def _commit() -> str | None:
    """Return the checkout's commit, marked if files have changed since. A package has none."""
    if (PIPELINE / ".git").exists():
        words = ["git", "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty=, edited"]
        with suppress(OSError, subprocess.CalledProcessError):
            done = subprocess.run(words, cwd=PIPELINE, capture_output=True, text=True, check=True)
            return done.stdout.strip()
    return None
