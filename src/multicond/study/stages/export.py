"""Refit the method that validated best on all rows, and save it in the lasting format."""

from pathlib import Path
from typing import Any

import numpy as np

from multicond.data.catalogue import load_dataset
from multicond.errors import InputError
from multicond.storage import save
from multicond.study import store
from multicond.study.methods import fit_restart
from multicond.study.restarts import keep


def run(settings: dict[str, Any], tuned: list[Path], out: list[Path], choice: list[Path]) -> None:
    tunings = {path.parent.name: next(iter(store.read(path).values())) for path in tuned}
    name = max(tunings, key=lambda name: tunings[name]["merit"])
    method, params, seed = settings["methods"][name], tunings[name]["params"], settings["seed"]
    data = load_dataset(settings["data"], Path(settings["cache"]), np.random.default_rng([seed, 0]))
    restarts = [fit_restart(method, params, data, seed, i) for i in range(method["restarts"])]
    kept = keep(restarts, [restart.training_objective for restart in restarts])
    if not kept:
        raise InputError(f"Every restart of {name} diverged on the whole table.")
    save(kept[0].model(), out[0])
    store.write(choice[0], {"method": name, "rows": len(data.y), "file": out[0].name})
