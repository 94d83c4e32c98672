"""Running the workflow from tests."""

import copy
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.forking import run_forked

ROOT = Path(__file__).parents[2]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
REPRODUCE = [
    sys.executable,
    "-c",
    "import sys, multicond.cli; sys.exit(multicond.cli.main())",
    "reproduce",
]
MIXTURE = {
    "estimator": "multicond.MixtureClassifier",
    "params": {"covariance_type": "diag", "max_iter": 20},
    "select": "training_objective",
}
TINY = {
    "format": 1,
    "data": "iris",
    "methods": {"first": MIXTURE},
    "metrics": ["log_loss", "error"],
    "claims": [{"id": "low", "text": "Low.", "metric": "error", "method": "first", "at_most": 0.5}],
}


def write_study(folder, config=None, **changes):
    """Write a tiny experiment, and a configuration that runs only it and never downloads."""
    (folder / "tiny.yaml").write_text(
        yaml.safe_dump(copy.deepcopy(TINY | changes), sort_keys=False)
    )
    defaults = {"experiments": ["tiny.yaml"], "on_request": [], "restarts": 2}
    defaults["data"] = {"download": False}
    (folder / "study.yaml").write_text(yaml.safe_dump(defaults | (config or {})))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def write_walk_through(folder):
    """Write the two files of "Your own code" in the docs, and return the experiment's path."""
    page = ROOT / "docs" / "experiments.md"
    (folder / "lending.py").write_text(blocks(page, "python")[0])
    (folder / "loans.yaml").write_text(blocks(page, "yaml")[1])
    return folder / "loans.yaml"


def command(*arguments, root=ROOT, configfile="study.yaml"):
    start = [*SNAKEMAKE, "--snakefile", str(root / "Snakefile")]
    return [*start, "--configfile", str(configfile), "--cores", "2", *map(str, arguments)]


def environment(*import_paths):
    """Return this process's environment with no mirror, and with some folders importable."""
    inherited = {name: value for name, value in os.environ.items() if name != "MULTICOND_DATA"}
    return inherited | {"PYTHONPATH": os.pathsep.join(map(str, import_paths))}


def run(words, folder, env=None, status=0, timeout=900):
    """Run a command, check its exit status, and return all that it printed."""
    if words[:3] not in (SNAKEMAKE, REPRODUCE[:3]):
        return run_afresh(words, folder, env, status, timeout)
    found, output = run_forked(list(map(str, words)), folder, env or environment(), timeout)
    assert found == status, output[-6000:]
    return output


def run_afresh(words, folder, env=None, status=0, timeout=900):
    """The same, but always in a new interpreter."""
    done = subprocess.run(
        list(map(str, words)),
        cwd=folder,
        env=env or environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        check=False,
    )
    assert done.returncode == status, done.stdout[-6000:]
    return done.stdout


def jobs(output):
    """Return the jobs that Snakemake printed, each as its rule and its wildcards' values."""
    found = set()
    for rule, body in re.findall(r"^ *(?:local)?rule (\S+):\n((?: +\w+: .*\n)+)", output, re.M):
        wildcards = re.search(r"wildcards: (.*)", body)
        named = re.findall(r"(\w+)=([^,]+)", wildcards[1]) if wildcards else []
        values = [value for _, value in sorted(named)]
        found.add(f"{rule} {'/'.join(values)}".strip())
    return found - {"all"}


def copy_checkout(destination, with_caches=False):
    """Copy what a clone would have, uncommitted edits included."""
    caches = [] if with_caches else ["__pycache__"]
    everywhere = shutil.ignore_patterns(".*", *caches)

    def ignore(folder, names):
        outputs = {"results", "downloads", "dist", "site"} if Path(folder) == ROOT else set()
        return everywhere(folder, names) | outputs

    return shutil.copytree(ROOT, destination, ignore=ignore)
