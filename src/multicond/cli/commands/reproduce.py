"""``multicond reproduce``: Snakemake on the packaged workflow."""

import os
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from multicond.study.spec.documents import PIPELINE
from multicond.utils.errors import InputError

PACKAGED_PATHS = ("profiles/slurm", "config/quick.yaml")
"""Relative paths that the docs use. Outside a checkout they refer to the packaged copies."""


def check_workflow_can_run() -> None:
    """Raise an error if this system lacks Snakemake, or the POSIX shell and sockets of its jobs."""
    if sys.platform == "win32":
        raise InputError("On Windows, run this command in WSL (Windows Subsystem for Linux).")
    import_module("snakemake")


def snakemake_command(*arguments: str, verbose: bool = False) -> list[str]:
    """Return the command that runs the packaged workflow with this interpreter."""
    program = "snakemake" if verbose else "snakemake_logger_plugin_multicond"
    # Left to itself, Snakemake prefers any `default` or `profiles/default` in the working folder.
    # A --workflow-profile among the arguments comes later, and so replaces this one.
    profile = "--workflow-profile", str(PIPELINE / "profiles" / "default")
    snakefile = "--snakefile", str(PIPELINE / "Snakefile")
    return [sys.executable, "-Pm", program, *snakefile, *profile, *arguments]


def run(arguments: Namespace) -> int:
    check_workflow_can_run()
    passed_on = [
        str(PIPELINE / word) if word in PACKAGED_PATHS and not Path(word).exists() else word
        for word in arguments.passed_on
        if word != "--verbose"
    ]
    core_options = ("-c", "--cores", "-j", "--jobs", "--profile", "-e", "--executor")
    cores = [] if any(word.startswith(core_options) for word in passed_on) else ["--cores=all"]
    verbose = "--verbose" in arguments.passed_on
    # exec replaces this process, so that signals such as Ctrl-C go straight to Snakemake.
    os.execv(sys.executable, snakemake_command(*cores, *passed_on, verbose=verbose))
