"""``multicond reproduce``: Snakemake on the packaged workflow."""

import os
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from multicond.study.spec.documents import PIPELINE

PACKAGED_PATHS = ("profiles/slurm", "config/quick.yaml")
"""Relative paths that the docs use. Outside a checkout they refer to the packaged copies."""


def snakemake_command(*arguments: str, verbose: bool = False) -> list[str]:
    """Return the command that runs the packaged workflow with this interpreter."""
    import_module("snakemake")  # If it is absent, say so before starting another process.
    program = "snakemake" if verbose else "snakemake_logger_plugin_multicond"
    # Left to itself, Snakemake prefers any `default` or `profiles/default` in the working folder.
    # A --workflow-profile among the arguments comes later, and so replaces this one.
    profile = "--workflow-profile", str(PIPELINE / "profiles" / "default")
    snakefile = "--snakefile", str(PIPELINE / "Snakefile")
    return [sys.executable, "-Pm", program, *snakefile, *profile, *arguments]


def run(arguments: Namespace) -> int:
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
