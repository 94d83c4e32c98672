"""Running an experiment's stages in this process, in the order of the rules."""

import sys
from dataclasses import dataclass
from pathlib import Path

import yaml
from threadpoolctl import threadpool_limits

from multicond.study.planning import experiment_plan
from multicond.study.planning.registry import beside
from multicond.study.planning.run_plan import Plan
from multicond.study.protocol.fits import read
from multicond.study.report.charts.results import Results
from multicond.study.results.rows import Tables, as_frame
from multicond.study.spec.config import load_config
from multicond.utils import fingerprint
from scripts import evaluate, export, fit, report, select_restarts, split, tabulate_scores, tune


def planned(path, **config):
    """Plan afresh, as a new run of Snakemake would."""
    experiment_plan._code_hash.cache_clear()
    fingerprint._read.cache_clear()
    fingerprint._imported_files.cache_clear()
    sys.path_importer_cache.pop(str(path.parent), None)
    return Plan(load_config({"experiments": [str(path)], "restarts": 4} | config))


@dataclass
class Staged:
    plan: Plan
    work: Path

    @property
    def tables(self):
        return read(self.work / "tables.pickle", Tables)

    @property
    def results(self):
        selections = {path.parent.name: path for path in self.work.glob("*/selection.pickle")}
        return Results(self.tables, self.work / "train", self.work / "test", selections)

    def table(self, name):
        return as_frame([self.tables], name)

    def scores(self):
        return self.table("metrics").query("case == ''").set_index(["method", "metric"]).value

    def export(self):
        job, model = self.plan["mine"].export(), self.work / "model.npz"
        selections = [self.work / name / "selection.pickle" for name in job.recipes]
        export.main(job, [], selections, model, self.work / "exported")
        return model

    def report(self):
        page, summary = self.work / "report.html", self.work / "summary.txt"
        tables = [self.work / "tables.pickle"]
        report.main(self.plan.report("all"), tables, [], [], [], page, summary, [])
        return page.read_text(), summary.read_text()


def staged(folder, config=None, **keys):
    """Write the experiment `mine`, and run it as far as its tables."""
    path, work = folder / "mine.yaml", folder / "work"
    path.write_text(yaml.safe_dump({"format": 1} | keys, sort_keys=False))
    whole = planned(path, **config or {})
    plan, train, test = whole["mine"], work / "train", work / "test"
    work.mkdir(exist_ok=True)

    def fit_files(name):
        stems = (f"0-{plan.n_restarts(name) - 1}{part.suffix}" for part in plan.parts(name, "fit"))
        return [work / plan.spec.owner(name) / f"{stem}.pickle" for stem in stems]

    with beside(folder), threadpool_limits(1):  # Snakemake gives each job one thread.
        split.main(plan.split(), [], train, test)
        for name, method in plan.spec.fitted.items():
            (own := work / name).mkdir(exist_ok=True)
            tunings = [
                own / f"tuning{part.suffix}" for part in plan.parts(name, "tune") if method.grid
            ]
            for tuning in tunings:
                tune.main(plan.tune(name), train, tuning)
            for fits in fit_files(name):
                fit.main(plan.fit(name), train, tunings, fits, own / "stamp")
        for name in plan.spec.methods:
            (own := work / name).mkdir(exist_ok=True)
            select_restarts.main(
                plan.select(name), train, fit_files(name), own / "selection.pickle"
            )
            evaluate.main(plan.evaluate(name), train, test, own / "selection.pickle", own / "done")
    evaluations = [work / name / "done" for name in plan.spec.methods]
    outputs = work / "tables.pickle", work / "table.md", work / "table.tex"
    tabulate_scores.main(plan.tabulate(), evaluations, *outputs)
    return Staged(whole, work)
