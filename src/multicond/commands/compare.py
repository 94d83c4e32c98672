"""``multicond compare``: the pipeline on a user's file."""

import json
import os
import re
import subprocess
import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from multicond.atomic import replacing
from multicond.commands.reproduce import snakemake_command
from multicond.data.sheets import read_sheet
from multicond.data.tables import Roles, understand
from multicond.errors import InputError
from multicond.preprocessing import as_text
from multicond.study.comparison import MODEL_FILE, TABLE_FILE, comparison
from multicond.study.documents import as_yaml
from multicond.study.launch import lock_results

EXPERIMENT_FILE = "experiment.yaml"
WRITTEN = (TABLE_FILE, MODEL_FILE, "report.html", "metrics.csv", "summary.txt", "work", "figures")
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
    if not path.exists() and (taken := [name for name in WRITTEN if (folder / name).exists()]):
        raise InputError(
            f"{folder} already has {taken[0]}, from something else. Choose another --out."
        )
    title = f"Predicting {roles.label} in {arguments.data.name}"
    text = (PREAMBLE + as_yaml(comparison(table, roles, title, arguments.quick))).encode()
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
    lines = []
    with (
        subprocess.Popen(
            snakemake_command("--cores", cores, "--config", *settings),
            cwd=folder,
            env=os.environ | {"MULTICOND_NO_SUMMARY": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process,
        tqdm(unit="step", desc="Comparing", disable=None, leave=False) as bar,
    ):
        for line in process.stdout or ():
            lines.append(line)
            if progress := re.match(r"(\d+) of (\d+) steps", line):
                bar.total = int(progress[2])
                bar.update(int(progress[1]) - bar.n)
    if process.returncode == 0:
        print((folder / "summary.txt").read_text(encoding="utf-8"), end="")
        return 0
    for line in lines:
        if line.startswith("error: "):
            raise InputError(line.removeprefix("error: "))
    (folder / "failure.log").write_text("".join(lines), encoding="utf-8")
    print(f"multicond: error: a step failed; see {folder / 'failure.log'}", file=sys.stderr)
    return 1
