"""The target ``tables``, on a made-up file that stands in for a public one."""

import hashlib
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from multicond.study.tables.labels import METHODS, METRICS

from multicond.baselines.boosting import PEERS
from tests.support.running import command, jobs, run, write_study

HAS_PEERS = all(map(find_spec, PEERS))


@pytest.fixture
def folder(tmp_path, random):
    size = random.normal(size=100)
    table = pd.DataFrame({"size": size, "noise": random.normal(size=100)})
    table = table.assign(kind=np.where(size > 0, "big", "small"), compressive_strength=50 + size)
    (file := tmp_path / "mirror" / "tables" / "concrete.csv").parent.mkdir(parents=True)
    table.to_csv(file, index_label="rownames")
    pin = {"sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    config = {
        "data": {"download": False, "mirror": "mirror"},
        "datasets": {"tables": {"files": {file.name: pin}}},
        "overrides": {"tables": {"data": ["concrete"]}},
    }
    write_study(tmp_path, config)
    return tmp_path


@pytest.mark.skipif(not HAS_PEERS, reason="needs the extra `peers`")
def test_it_runs_from_the_mirror_to_the_report(folder):
    output = run(command("tables"), folder)
    assert f"Report: {folder}/results/tables/report.md" in output
    assert len(list(folder.glob("results/tables/*.png"))) == 3
    scores = pd.read_csv(folder / "results" / "tables" / "scores.csv")
    assert set(scores.method) == set(METHODS)
    assert set(scores.metric) == set(METRICS) - {"error", "log_loss"}
    assert scores.value.notna().all()
    assert scores.query("metric == 'rmse' and missing == 0").value.max() < 0.7

    # With the mirror gone the file comes from the downloads, and nothing is refitted.
    again = run(command("tables", "--config", "data={mirror: elsewhere}"), folder)
    assert not any(job.startswith("tables_score") for job in jobs(again))


@pytest.mark.skipif(HAS_PEERS, reason="the extra `peers` is installed")
def test_without_the_peers_it_stops_before_any_job(folder):
    output = run(command("tables"), folder, status=2)
    assert "[peers] extra" in output
    assert jobs(output) == set()
