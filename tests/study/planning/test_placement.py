"""A method's resources, and how its work is spread over jobs and gathered into submissions."""

import pandas as pd
import pytest
import yaml

from tests.support.running import MIXTURE, TINY
from tests.support.staging import planned, staged

TREE = {
    "estimator": "sklearn.tree.DecisionTreeClassifier",
    "grid": {"min_samples_leaf": [1, 20]},
    "sweep": {"max_depth": [1, 3]},
    "restarts": 2,
}


def plan_of(tmp_path, config=None, **changes):
    (path := tmp_path / "mine.yaml").write_text(yaml.safe_dump(TINY | changes))
    return planned(path, **config or {})["mine"]


@pytest.mark.parametrize(("once", "n_tunings"), [(False, 4), (True, 2)])
def test_spreading_repeats_and_a_sweep_changes_no_result(tmp_path, once, n_tunings):
    keys = {"data": {"name": "wine", "repeats": 3}, "methods": {"tree": TREE}, "metrics": ["error"]}
    keys |= {"tuning": {"once": once}, "split": {"validation": 0.3}}
    whole = staged(tmp_path, **keys).table("curves")
    spread = staged(tmp_path, {"parts": 4}, **keys)
    pd.testing.assert_frame_equal(spread.table("curves"), whole)
    assert len(list(spread.work.glob("tree/0-1_?of4.pickle"))) == 4
    assert len(list(spread.work.glob("tree/tuning_*"))) == n_tunings


def test_only_short_methods_share_a_submission_and_spread_fits_have_their_own(tmp_path):
    methods = {
        "first": MIXTURE,
        "mean": {"restarts_of": "first", "select": "average"},
        "long": TREE | {"resources": {"runtime": 30}},
        "spread": TREE | {"resources": {"parts": 2}},
    }
    plan = plan_of(tmp_path, methods=methods, resources={"runtime": 1})
    assert {name: (plan.group(name, "fit"), plan.group(name, "evaluate")) for name in methods} == {
        "first": ("short", "short"),
        "mean": ("short", "short"),
        "long": ("mine-long", "mine-long"),
        "spread": (None, "mine-spread"),
    }
    assert plan_of(tmp_path, {"block": 2}).group("first", "fit") is None


def test_resources_do_not_refit_a_method(tmp_path):
    before = plan_of(tmp_path).fit("first")
    stated = MIXTURE | {"resources": {"mem_mb": 9000, "runtime": 5}}
    assert plan_of(tmp_path, methods={"first": stated}).fit("first").as_yaml() == before.as_yaml()


def test_a_method_may_need_a_package_that_only_its_own_environment_has(tmp_path):
    (tmp_path / "exotic.yaml").touch()
    exotic = {"estimator": "exotic_package.Model", "resources": {"conda": "exotic.yaml"}}
    plan = plan_of(tmp_path, methods={"first": MIXTURE, "exotic": exotic})
    assert plan.environment("exotic") == str(tmp_path / "exotic.yaml")
    assert plan.environment("first").endswith("envs/train.yaml")
    assert plan.fit("exotic").recipe.estimator == "exotic_package.Model"


def test_an_export_has_the_resources_of_its_method(tmp_path):
    stated = MIXTURE | {"resources": {"mem_mb": 9000, "conda": "named"}}
    export = {"file": "model.npz", "methods": ["first"]}
    resources = plan_of(tmp_path, methods={"first": stated}, export=export).export_resources()
    assert (resources.mem_mb, resources.conda, resources.runtime) == (9000, "named", None)
