"""``multicond compare``: the pipeline on a user's file."""

import json
import os
import subprocess
import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

import pandas as pd

from multicond.atomic import replacing
from multicond.commands.reproduce import snakemake_command
from multicond.data.sheets import read_sheet
from multicond.data.tables import Roles, understand
from multicond.errors import InputError
from multicond.preprocessing import as_text
from multicond.study.comparison import MODEL_FILE, TABLE_FILE, comparison
from multicond.study.launch import lock_results

EXPERIMENT_FILE = "experiment.yaml"
WRITTEN = (TABLE_FILE, MODEL_FILE, "report.html", "metrics.csv", "summary.txt", "work", "figures")
WRITTEN_WITHIN = ("reports/all", "tables/experiment.md", "tables/experiment.tex")
PREAMBLE = f"# Edit this, then rerun with: multicond compare PATH/{EXPERIMENT_FILE}\n"


def run(arguments: Namespace) -> int:
    if arguments.data.suffix in (".yaml", ".yml"):
        arguments.data.stat()  # A missing file is reported by name.
        experiment = arguments.data
    else:
        experiment = _write_experiment(arguments)
    return _run_pipeline(experiment, arguments.cores)


def _write_experiment(arguments: Namespace) -> Path:
    if arguments.label is None:
        raise InputError("the following arguments are required: --label")
    roles = Roles(
        as_text(arguments.label),
        arguments.text and as_text(arguments.text),
        arguments.group and as_text(arguments.group),
        [as_text(name) for name in arguments.ignore],
        [as_text(name) for name in arguments.categorical],
    )
    sheet = read_sheet(arguments.data, [name for name, _ in roles.named()], arguments.encoding)
    table = understand(sheet, roles, arguments.decimal)
    print(*table.account, sep="\n", flush=True)

    folder, path = arguments.out, arguments.out / EXPERIMENT_FILE
    taken = [name for name in WRITTEN + WRITTEN_WITHIN if (folder / name).exists()]
    if taken and not path.exists():
        raise InputError(
            f"{folder} already has {taken[0]}, from something else. Choose another --out."
        )
    title = f"Predicting {roles.label} in {arguments.data.name}"
    text = (PREAMBLE + comparison(table, roles, title, arguments.quick).as_yaml()).encode()
    with lock_results(folder):
        if path.exists() and path.read_bytes() != text:
            backups = (path.with_name(f"experiment-{number}.yaml") for number in count(1))
            kept = path.rename(next(backup for backup in backups if not backup.exists()))
            print(f"The earlier experiment file is kept as {kept}.")
        with replacing(path) as temporary:
            temporary.write_bytes(text)
        with replacing(folder / TABLE_FILE) as temporary, temporary.open("wb") as file:
            pd.concat([table.features, table.labels, table.groups], axis=1).to_parquet(
                file, index=False
            )
    return path


def _run_pipeline(experiment: Path, cores: str) -> int:
    """Run inside the output folder, so that no name chosen by the user reaches a shell."""
    folder = experiment.parent
    settings = f"experiments={json.dumps([experiment.name])}", "results=."
    command = snakemake_command("--cores", cores, "--config", *settings)
    # A profile is for the user's other workflows, and might send these jobs to a cluster.
    env = {name: value for name, value in os.environ.items() if name != "SNAKEMAKE_PROFILE"}
    done = subprocess.run(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True)
    if done.returncode == 0:
        return 0
    for line in done.stderr.splitlines():
        if line.startswith("error: "):
            raise InputError(line.removeprefix("error: "))
    (folder / "failure.log").write_text(done.stderr, encoding="utf-8")
    print(done.stderr, end="", file=sys.stderr)
    return 1
