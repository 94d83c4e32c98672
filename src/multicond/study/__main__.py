"""The entry point of every job: ``python -m multicond.study STAGE SETTINGS --name FILE...``."""

import gc
import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path

from multicond.errors import InputError


def main(stage: str, settings: str, *arguments: str) -> int:
    """Run a stage, passing each ``--name`` and the paths after it as a keyword argument."""
    files: dict[str, list[Path]] = {}
    for argument in arguments:
        if argument.startswith("--"):
            paths = files[argument.removeprefix("--")] = []
        else:
            paths.append(Path(argument))

    # Imports create many objects and no garbage, so collecting during them is wasted time.
    gc.disable()
    run = import_module(f"multicond.study.stages.{stage}").run
    gc.freeze()
    gc.enable()

    start_up, began = time.process_time(), time.perf_counter()
    try:
        run(json.loads(settings), **files)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"start-up {start_up:.3f} s, work {time.perf_counter() - began:.3f} s")
    return 0


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)  # Every output is closed, and unloading the libraries takes a while.
