"""The jobs of one experiment. A method named after a stage returns the settings of its job."""

import re
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

from multicond.baselines import optional_boosting
from multicond.study.planning import jobs
from multicond.study.planning.loading import has_numeric_target
from multicond.study.planning.placement import Part, group_of
from multicond.study.planning.registry import beside, reference
from multicond.study.protocol.building import estimators_in
from multicond.study.protocol.fits import library_versions
from multicond.study.spec.config import Config, PublicData
from multicond.study.spec.documents import PIPELINE, SCRIPTS
from multicond.study.spec.experiment import Experiment, FileData, NamedData, Resources
from multicond.utils.fingerprint import digest, file_fingerprint, object_fingerprint


class ExperimentPlan:
    def __init__(self, name: str, spec: Experiment, folder: Path, config: Config) -> None:
        self.name, self.spec, self.folder, self.config = name, spec, folder, config
        self.seed, self.tuning_metric = config.seed, reference("metric", spec.tuning_metric)

    @property
    def datasets(self) -> list[str]:
        """The names of the data sets that must be downloaded."""
        names = [entry.name for entry in self.spec.data if isinstance(entry, NamedData)]
        return [name for name in dict.fromkeys(names) if name in self.config.datasets]

    def needs_peers(self, method: str) -> bool:
        """Whether a method is built on CatBoost, which is optional."""
        estimators = estimators_in(self.spec.fitted[self.spec.owner(method)].model_dump())
        return any(map(optional_boosting.needs_peers, estimators))

    def n_restarts(self, method: str) -> int:
        """Return the number of restarts, which ``restarts`` in the configuration can only lower."""
        recipe, limit = self.spec.fitted[self.spec.owner(method)], self.config.restarts
        return min(limit, recipe.restarts or (limit if recipe.select else 1))

    def seed_blocks(self, method: str, folder: Path) -> list[str]:
        """Return a method's blocks of seeds, such as "0-29".

        A block in ``folder`` that is up to date keeps its bounds, so that a new ``block`` or
        ``restarts`` refits nothing.
        """
        code = self.fit(method).code
        suffix = self.parts(method, "fit")[0].suffix
        stamps = (path.stem for path in folder.glob("*.hash") if path.read_text() == code)
        done = [m.groups() for stem in stamps if (m := re.fullmatch(rf"(\d+)-(\d+){suffix}", stem))]
        ends = dict(sorted((int(first), int(last)) for first, last in done))
        blocks, first, count = [], 0, self.n_restarts(method)
        while first < count:
            last = ends.get(first, min(first + self.config.block, count) - 1)
            blocks.append(f"{first}-{last}")
            first = last + 1
        return blocks

    def parts(self, method: str, stage: str) -> list[Part]:
        """Return the shares of a method's repeats and sweep, one for each job of a stage."""
        is_tuned_once = stage == "tune" and self.spec.tuning.once
        n_cases = sum(1 if is_tuned_once else entry.repeats or 1 for entry in self.spec.data)
        n_cells = n_cases * len(self.spec.fitted[self.spec.owner(method)].points)
        wanted = max(self.config.parts, self.spec.resources_of(method).parts or 1)
        return Part.all_of(min(wanted, n_cells))

    def group(self, method: str, stage: str) -> str | None:
        """Return the Snakemake group of a job. Methods that share their fits share it too."""
        owner = self.spec.owner(method)
        is_spread = len(self.parts(owner, "fit")) > 1 or self.n_restarts(owner) > self.config.block
        minutes = self.spec.resources_of(owner).runtime
        return group_of(stage, f"{self.name}-{owner}", minutes, is_spread)

    def environment(self, method: str) -> str:
        """Return the file, or the name, of the conda environment that fits and loads a method."""
        if stated := self.spec.resources_of(method).conda:
            is_file = stated.endswith((".yaml", ".yml"))
            return str((self.folder / stated).absolute()) if is_file else stated
        name = "optional/peers.yaml" if self.needs_peers(method) else "train.yaml"
        return str(PIPELINE / "envs" / name)

    def export_resources(self) -> Resources:
        """Return resources that suit whichever method is exported."""
        stated = [self.spec.resources_of(name) for name in self.export().recipes]
        environments = (self.environment(name) for name in self.export().recipes)
        own = (path for path, each in zip(environments, stated, strict=True) if each.conda)
        return Resources(
            mem_mb=max((each.mem_mb for each in stated if each.mem_mb), default=None),
            runtime=max((each.runtime for each in stated if each.runtime), default=None),
            threads=max(each.threads or 1 for each in stated),
            conda=next(own, str(PIPELINE / "envs" / "data.yaml")),
        )

    @cached_property
    def sources(self) -> list[jobs.Source]:
        with beside(self.folder):
            is_numeric, sources = has_numeric_target(self.spec), []
        for entry in self.spec.data:
            if isinstance(entry, FileData):
                reader, file = (
                    "multicond.study.datasets.user_files:read_file",
                    self.folder / entry.file,
                )
                params = entry.model_dump(exclude={"repeats"})
                params |= {"file": str(file), "has_numeric_target": is_numeric}
                checksums = [sha256(file.read_bytes()).hexdigest()]
            else:
                reader, params = reference("data set", entry.name), entry.params
                pins = self.config.datasets.get(entry.name, PublicData()).files.values()
                checksums = [pin.sha256 for pin in pins]
            source = jobs.Source(
                name=entry.name,
                title=entry.title,
                reader=reader,
                params=params,
                repeats=entry.repeats,
                has_numeric_target=is_numeric,
                checksums=checksums,
            )
            sources.append(source)
        return sources

    def split(self) -> jobs.SplitJob:
        return jobs.SplitJob(
            seed=self.seed,
            code=_code_hash("split", self.folder, *(source.reader for source in self.sources)),
            sources=self.sources,
            damage=self.spec.damage,
            split=self.spec.split,
            is_tuned_once=self.spec.tuning.once,
            libraries=library_versions(),
        )

    def tune(self, method: str) -> jobs.TuneJob:
        recipe = self.spec.fitted[method]
        return jobs.TuneJob(
            seed=self.seed,
            code=_code_hash(
                "tune", self.folder, self.tuning_metric, *estimators_in(recipe.model_dump())
            ),
            recipe=recipe,
            grid=recipe.grid or [],
            once=self.spec.tuning.once,
            extend=self.spec.tuning.extend,
            metric=self.tuning_metric,
            restarts=min(self.spec.tuning.restarts, self.n_restarts(method)),
        )

    def fit(self, method: str) -> jobs.FitJob:
        """The job's hash includes the split and the tuning, so it shows if a block is current."""
        recipe = self.spec.fitted[method]
        code = _code_hash("fit", self.folder, *estimators_in(recipe.model_dump()))
        if self.needs_peers(method):
            code += str(optional_boosting.peer_versions())
        job = jobs.FitJob(seed=self.seed, code=code, recipe=recipe)
        chain = [self.split(), self.tune(method), job] if recipe.grid else [self.split(), job]
        return job.model_copy(update={"code": digest(str(each.model_dump()) for each in chain)})

    def select(self, method: str) -> jobs.SelectJob:
        rule, count = self.spec.methods[method].select, self.n_restarts(method)
        metric = self.tuning_metric if rule == "validation" else ""
        code = _code_hash("select_restarts", self.folder, metric)
        return jobs.SelectJob(seed=self.seed, code=code, rule=rule, metric=metric, restarts=count)

    def evaluate(self, method: str) -> jobs.EvaluateJob:
        metrics = {name: reference("metric", name) for name in self.spec.metrics}
        return jobs.EvaluateJob(
            seed=self.seed,
            code=_code_hash("evaluate", self.folder, *metrics.values()),
            method=method,
            metrics=metrics,
            rule=self.spec.methods[method].select,
            has_own_fits=method in self.spec.fitted,
        )

    def tabulate(self) -> jobs.TabulateJob:
        spec, code = (
            self.spec.model_copy(update={"figures": []}),
            _code_hash("tabulate_scores", self.folder),
        )
        return jobs.TabulateJob(seed=self.seed, code=code, name=self.name, experiment=spec)

    def figures(self) -> jobs.FiguresJob:
        charts = {figure.kind: reference("chart", figure.kind) for figure in self.spec.figures}
        code = _code_hash("figures", self.folder, *charts.values())
        return jobs.FiguresJob(seed=self.seed, code=code, figures=self.spec.figures, charts=charts)

    def export(self) -> jobs.ExportJob:
        names = self.spec.export.methods if self.spec.export else []
        return jobs.ExportJob(
            seed=self.seed,
            code=_code_hash("export", self.folder),
            source=self.sources[0],
            recipes={name: self.spec.fitted[name] for name in names},
        )


@cache
def _code_hash(script: str, folder: Path, *references: str) -> str:
    """Hash a script, and the objects that its job names."""
    with beside(folder):
        named = [object_fingerprint(each) for each in references if each]
    return digest([file_fingerprint(SCRIPTS / f"{script}.py"), *named])
