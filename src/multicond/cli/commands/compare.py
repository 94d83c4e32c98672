"""``multicond compare``: the pipeline on a user's file."""

import glob
import json
import os
import re
import subprocess
import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

import multicond
from multicond.cli.commands.reproduce import check_workflow_can_run, snakemake_command
from multicond.cli.compare_experiment import MODEL_FILE, TABLE_FILE, comparison
from multicond.cli.training_table import read_training
from multicond.study.planning.launch import lock_results
from multicond.study.results.rows import TABLES
from multicond.utils.atomic import check_writable, replacing
from multicond.utils.errors import InputError

DEFAULT_FOLDER = Path("comparison")
NOTATION_KEY = b"multicond.notation"
EXPERIMENT_FILE = "experiment.yaml"
RESULTS = MODEL_FILE, "report.html", "summary.txt", *(f"{name}.csv" for name in TABLES)
RESULTS_IN_SUBFOLDERS = (
    "work",
    "figures",
    "reports/all",
    "tables/experiment.md",
    "tables/experiment.tex",
)
FIRST_LINE = f"# Edit this, then rerun with: multicond compare PATH/{EXPERIMENT_FILE}"


def run(arguments: Namespace) -> int:
    check_workflow_can_run()
    if arguments.data.suffix in (".yaml", ".yml"):
        experiment, folder = arguments.data, arguments.out or arguments.data.parent
        recorded_seed = _recorded_seed(experiment)
        seed = recorded_seed if arguments.seed is None else arguments.seed
        _check_folder(folder, experiment.stem)
        if (other := folder / experiment.name).exists() and not other.samefile(experiment):
            raise InputError(f"{folder} holds another comparison. Choose another --out.")
        if arguments.label or arguments.quick:
            print("The experiment file decides the label and the settings. Edit it to change them.")
    else:
        folder, seed = arguments.out or DEFAULT_FOLDER, arguments.seed or 0
        experiment = _write_experiment(arguments, folder)
    if (status := _run_pipeline(experiment, folder, arguments.cores, seed)) == 0:
        _remember_notation(experiment.with_name(TABLE_FILE), folder / MODEL_FILE)
    return status


def _remember_notation(table: Path, model_file: Path) -> None:
    """Tell the saved model how the user's file was read. The pipeline saw only the typed table."""
    if not (table.is_file() and model_file.is_file()):
        return
    if stored := (pyarrow.parquet.read_schema(table).metadata or {}).get(NOTATION_KEY):
        model, written = multicond.load(model_file), model_file.stat()
        model.notation_ = json.loads(stored)
        multicond.save(model, model_file)
        os.utime(model_file, ns=(written.st_atime_ns, written.st_mtime_ns))  # Nothing is outdated.


def _recorded_seed(experiment: Path) -> int:
    """Return the ``--seed`` in the comment on the first line of an experiment file, or else 0."""
    found = re.match(rb"#.* --seed (\d+)", experiment.read_bytes())
    return int(found[1]) if found else 0


def _check_folder(folder: Path, experiment: str, *inputs: str) -> None:
    """Refuse a folder in which the run would overwrite files that no earlier run wrote."""
    report = folder / "report.html"
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"--out must name a folder, and {existing} is a file.")
    for name in RESULTS:
        check_writable(existing / name if existing == folder else existing / folder.name)
    is_from_earlier_run = any((folder / part / experiment).is_dir() for part in ("work", "logs"))
    # If those folders were deleted, the experiment file also shows an earlier run. In either case
    # the report's title must be ours, because the user may have put another report here.
    if report.is_file():
        is_from_earlier_run = is_from_earlier_run or any(
            folder.glob(f"{glob.escape(experiment)}.y*ml")
        )
        is_from_earlier_run = (
            is_from_earlier_run and "· multicond</title>".encode() in report.read_bytes()
        )
    taken = [
        name for name in (*RESULTS, *RESULTS_IN_SUBFOLDERS, *inputs) if (folder / name).exists()
    ]
    if taken and not is_from_earlier_run:
        name = report.name if report.exists() else taken[0]
        raise InputError(f"{folder} already has {name}, from something else. Choose another --out.")


def _write_experiment(arguments: Namespace, folder: Path) -> Path:
    """Write the experiment file and the user's table to ``folder``, and return the file's path."""
    if arguments.label is None:
        raise InputError("the following arguments are required: --label")
    path = folder / EXPERIMENT_FILE
    if path.exists():
        _check_folder(folder, path.stem)
    else:
        _check_folder(folder, path.stem, TABLE_FILE)
    table, roles = read_training(arguments)
    title = f"Predicting {roles.label} in {arguments.data.name}"
    seed = f" --seed {arguments.seed}" if arguments.seed else ""
    experiment = comparison(table, roles.text, title, arguments.quick)
    text = f"{FIRST_LINE}{seed}\n{experiment.as_yaml()}".encode()
    with lock_results(folder):
        if path.exists() and path.read_bytes() != text:
            backups = (path.with_name(f"experiment-{number}.yaml") for number in count(1))
            kept = path.rename(next(backup for backup in backups if not backup.exists()))
            print(f"The earlier experiment file is kept as {kept}.")
        with replacing(path) as temporary:
            temporary.write_bytes(text)
        with replacing(folder / TABLE_FILE) as temporary, temporary.open("wb") as file:
            columns = pd.concat([table.features, table.labels, table.groups, table.times], axis=1)
            typed = pa.Table.from_pandas(columns.loc[:, ~columns.columns.duplicated()], None, False)
            metadata = typed.schema.metadata | {NOTATION_KEY: json.dumps(table.notation.stored())}
            pyarrow.parquet.write_table(typed.replace_schema_metadata(metadata), file)
    return path


def _run_pipeline(experiment: Path, folder: Path, cores: str, seed: int) -> int:
    """Run inside the output folder, so that no name chosen by the user reaches a shell."""
    folder.mkdir(parents=True, exist_ok=True)
    from_folder = os.path.relpath(experiment.parent.resolve() / experiment.name, folder.resolve())
    settings = f"experiments={json.dumps([from_folder])}", "results=.", f"seed={seed}"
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
