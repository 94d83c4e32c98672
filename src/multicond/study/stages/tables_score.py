"""Fit our table models, or their peers, on one table, and score them."""

import time
from importlib import import_module
from pathlib import Path
from typing import Any

from multicond.baselines.boosting import PEERS, require_peers
from multicond.data.rdatasets import load_table
from multicond.study import store
from multicond.study.tables.libraries import versions
from multicond.study.tables.methods import fit_and_score, ours, peers, warm_up


def run(settings: dict[str, Any], table: list[Path], out: list[Path]) -> None:
    name, side, seed = table[0].stem, settings["side"], settings["seed"]
    data = load_table(name, table[0].parent, seed)
    if side == "ours":
        methods = ours(data.has_classes, seed)
        for method in methods.values():
            warm_up(method, data)
    else:
        methods = peers(data.has_classes, seed)
        require_peers(*PEERS)
        for library in PEERS:  # Otherwise the import would be timed as part of the first fit.
            import_module(library)

    task = "classification" if data.has_classes else "regression"
    scores = []
    for method_name, method in methods.items():
        began = time.perf_counter()
        for score in fit_and_score(method, data, seed):
            where = {"table": name, "task": task, "method": method_name}
            scores.append(where | score._asdict() | {"value": float(score.value)})
        print(f"{method_name}: {time.perf_counter() - began:.1f} s", flush=True)
    store.write(out[0], {"scores": scores, "versions": versions(side)})
