"""``multicond reproduce``: Snakemake on the packaged workflow."""

import os
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from multicond.study.documents import PIPELINE

PACKAGED = ("profiles/slurm", "config/quick.yaml")
"""Paths from the documentation, which work outside a checkout too."""


def snakemake_command(*arguments: str, verbose: bool = False) -> list[str]:
    """Return the command that runs the packaged workflow with this interpreter."""
    import_module("snakemake")  # If it is absent, say so before starting another process.
    program = "snakemake" if verbose else "snakemake_logger_plugin_multicond"
    return [sys.executable, "-Pm", program, "--snakefile", str(PIPELINE / "Snakefile"), *arguments]


def run(arguments: Namespace) -> int:
    passed_on = [
        str(PIPELINE / word) if word in PACKAGED and not Path(word).exists() else word
        for word in arguments.passed_on
        if word != "--verbose"
    ]
    chooses_cores = ("-c", "--cores", "-j", "--jobs", "--profile", "-e", "--executor")
    cores = [] if any(word.startswith(chooses_cores) for word in passed_on) else ["--cores=all"]
    verbose = "--verbose" in arguments.passed_on
    # Becoming Snakemake, rather than starting it, lets signals reach it.
    os.execv(sys.executable, snakemake_command(*cores, *passed_on, verbose=verbose))
