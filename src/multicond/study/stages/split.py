"""Load an experiment's data, and write the training and test parts to separate files."""

from pathlib import Path
from typing import Any

import numpy as np

from multicond.data.catalogue import load_dataset
from multicond.study import store
from multicond.study.splits import split


def run(settings: dict[str, Any], train: list[Path], test: list[Path]) -> None:
    training, held_out = {}, {}
    for entry in settings["data"]:
        name = entry.get("name") or Path(entry["file"]).stem
        for repeat in range(entry.get("repeats", 1)):
            case = f"{name}-{repeat}" if "repeats" in entry else name
            random = np.random.default_rng([settings["seed"], repeat])
            data = load_dataset(entry, Path(settings["cache"]), random)
            training[case], held_out[case] = split(data, settings["split"], random)
    store.write(train[0], training)
    store.write(test[0], held_out)
