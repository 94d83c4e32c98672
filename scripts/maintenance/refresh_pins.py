"""Refresh every pin from pyproject.toml: the pip lock and the conda environments.

Run it as `make pins`. It needs micromamba on PATH. Pins are names and exact versions, with no
download addresses, so that they hold behind any mirror.
"""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PYTHON = "3.13"
FILE_READERS = ["babel", "beautifulsoup4", "lxml", "openpyxl", "pyarrow"]
"""The library requires them, but only the jobs that read data import them."""
BEYOND_THE_LIBRARY = {
    "train": ["python-crfsuite"],
    "data": [*FILE_READERS, "requests"],
    "report": ["jinja2", "matplotlib", "seaborn", "tabulate"],
    "optional/peers": ["catboost"],
}
IN_EVERY_JOB = ["pydantic", "pyyaml"]
LOCKED_EXTRAS = "--extra workflow --extra dev --extra bench"
"""What `make setup` installs."""
OPTIONAL_EXTRAS = ["peers", "docs"]
"""Each has its own file of pins, which `make bench` or `make docs` installs."""
CONDA_NAMES = {"matplotlib": "matplotlib-base", "seaborn": "seaborn-base"}
HEADER = "# Written by `make pins`.\n"


def wanted(environment: str) -> list[Requirement]:
    """Return an environment's direct requirements, under their conda names."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        Requirement(line) for lines in project["optional-dependencies"].values() for line in lines
    ]
    required = [Requirement(line) for line in project["dependencies"]]
    chosen = [each for each in required if each.name not in FILE_READERS]
    names = IN_EVERY_JOB + BEYOND_THE_LIBRARY[environment]
    chosen += [each for each in required + extras if each.name in names]
    return [Requirement(f"{CONDA_NAMES.get(r.name, r.name)}{r.specifier}") for r in chosen]


def solve(specs: list[str]) -> dict[str, str]:
    """Return the versions of Python and of every Python package that the specs bring."""
    command = "micromamba create --dry-run --json --name pins --override-channels -c conda-forge"
    plan = json.loads(subprocess.check_output([*command.split(), *specs]))
    return {
        package["name"]: package["version"]
        for package in plan["actions"]["LINK"]
        if package["name"] == "python" or any(d.split()[0] == "python" for d in package["depends"])
    }


def pip_lock(options: str) -> str:
    options += " --universal --python-version 3.11 --no-header --no-annotate --quiet"
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", *options.split()]
    return subprocess.check_output(command, cwd=ROOT, text=True)


def lock_optional(extra: str) -> None:
    """Pin what an extra adds to the main lock."""
    locked = (ROOT / "envs" / "requirements.txt").read_text().splitlines(keepends=True)
    lock = pip_lock(f"{LOCKED_EXTRAS} --extra {extra} --constraint envs/requirements.txt")
    names = {line.partition("==")[0] for line in locked}
    added = [line for line in lock.splitlines(True) if line.partition("==")[0] not in names]
    (ROOT / "envs" / "optional" / f"{extra}.txt").write_text(HEADER + "".join(added))


def main() -> None:
    lock = pip_lock(LOCKED_EXTRAS)
    (ROOT / "envs" / "requirements.txt").write_text(HEADER + lock)
    for extra in OPTIONAL_EXTRAS:
        lock_optional(extra)

    # Jobs pass pickles from one environment to another, so all take their versions from one solve.
    specs = {name: [f"python={PYTHON}", *map(str, wanted(name))] for name in BEYOND_THE_LIBRARY}
    together = solve(sorted({spec for each in specs.values() for spec in each}))
    for name, own in specs.items():
        pins = solve(
            [f"{package}=={together[package]}" for package in solve(own).keys() & together]
        )
        lines = [f"  - {package}=={version}\n" for package, version in sorted(pins.items())]
        text = f"{HEADER}channels:\n  - conda-forge\ndependencies:\n{''.join(lines)}"
        (ROOT / "envs" / f"{name}.yaml").write_text(text)


if __name__ == "__main__":
    main()
