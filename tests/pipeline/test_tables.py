"""The target ``tables``: which experiments it has, and a run on a made-up stand-in for a table."""

import hashlib
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

from multicond.baselines.optional_boosting import PEERS
from multicond.study.datasets.rdatasets import AMOUNTS, TASKS
from multicond.study.planning.run_plan import Plan
from multicond.study.spec.config import load_config
from multicond.utils.errors import InputError
from tests.support.running import command, jobs, run, write_study

HAS_PEERS = all(map(find_spec, PEERS))


def planned(**config):
    return Plan(load_config({"experiments": ["bundled"]} | config))


def test_it_covers_every_table_and_runs_only_when_it_is_named():
    plan = planned()
    used = {name for each in plan.scopes["tables"] for name in each.datasets}
    assert used == {*TASKS, *AMOUNTS, "sampled_population"}
    assert [each.name for each in plan.scopes[plan.joint_target([])]] == ["bundled"]
    both = plan.scopes[plan.joint_target(["all", "tables"])]
    assert both == plan.scopes["all"] + plan.scopes["tables"]


def test_an_override_keeps_its_experiments_to_some_tables():
    plan = planned(overrides={"tables": {"data": ["scat", "concrete"]}})
    assert {each.name: each.datasets for each in plan.scopes["tables"]} == {
        "table_classes": ["scat"],
        "table_numbers": ["concrete"],
        "table_samples": ["scat", "concrete"],
        "table_privacy": ["scat"],
    }
    lacking = plan._lacking(plan.scopes["tables"])
    assert lacking["tables-drawn-rows"] == ["27 more data sets of table_samples"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"data": ["Hiters"]}, "Did you mean 'Hitters'"),
        ({"data": []}, "overrides.tables: data"),
        ({"methods": {}}, "unknown key 'methods'"),
    ],
)
def test_a_bad_override_is_explained(override, message):
    with pytest.raises(InputError, match=message):
        planned(overrides={"tables": override})


def test_a_users_experiment_may_have_its_name(tmp_path):
    write_study(tmp_path)
    plan = planned(experiments=[str((tmp_path / "tiny.yaml").rename(tmp_path / "tables.yaml"))])
    assert list(plan.experiments) == ["tables"]


@pytest.fixture
def folder(tmp_path, random):
    size = random.normal(size=100)
    table = pd.DataFrame({"size": size, "noise": random.normal(size=100)})
    table = table.assign(kind=np.where(size > 0, "big", "small"), compressive_strength=50 + size)
    (file := tmp_path / "mirror" / "tables" / "concrete.csv").parent.mkdir(parents=True)
    table.to_csv(file, index_label="rownames")
    pin = {"sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    config = {
        "on_request": ["table_numbers", "table_samples"],
        "data": {"download": False, "mirror": "mirror"},
        "datasets": {"concrete": {"files": {file.name: pin}}},
        "overrides": {"tables": {"data": ["concrete"]}},
    }
    write_study(tmp_path, config)
    return tmp_path


def test_it_runs_from_the_mirror_to_a_verdict(folder):
    output = run(command("table_samples"), folder)
    assert f"Report: {folder}/results/report.html" in output
    claim = next(pd.read_csv(folder / "results" / "claims.csv").itertuples())
    assert (claim.id, claim.kind, claim.repeats) == ("tables-drawn-rows", "ours", 5)


@pytest.mark.skipif(HAS_PEERS, reason="the extra `peers` is installed")
def test_without_the_peers_it_stops_before_any_job(folder):
    output = run(command("tables"), folder, status=2)
    assert "[peers] extra" in output
    assert jobs(output) == set()
