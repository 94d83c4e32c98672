import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from multicond.errors import InputError
from multicond.study.charts import CHARTS
from multicond.study.documents import read_yaml
from multicond.study.experiment import load_experiment
from scripts.refresh_pins import BEYOND_THE_LIBRARY, wanted
from tests.running import MIXTURE, ROOT, TINY, write_study

SHIPPED = sorted((ROOT / "config" / "experiments").glob("*.yaml"))
CLAIM = TINY["claims"][0]


def test_every_shipped_experiment_is_valid_and_active():
    names = [load_experiment(path)["name"] for path in SHIPPED]
    assert names == sorted(read_yaml(ROOT / "config" / "config.yaml")["experiments"])


def test_an_experiment_file_of_format_1_still_opens():
    spec = load_experiment(ROOT / "tests" / "fixtures" / "format1" / "experiment.yaml")
    assert spec["methods"]["hybrid"]["params"]["tol"] == 1e-4
    assert spec["data"][0] == {"name": "iris"}


def test_the_schema_lists_the_charts_that_exist():
    schema = read_yaml(ROOT / "workflow" / "schemas" / "experiment.schema.yaml")
    assert schema["properties"]["figures"]["items"]["properties"]["kind"]["enum"] == list(CHARTS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metric": ["error"]}, "unknown key 'metric'. Did you mean 'metrics'"),
        ({"format": 2}, "format 2 needs a later release"),
        ({"data": "vowl"}, "data: unknown data set 'vowl'. Did you mean 'vowel'"),
        (
            {"data": {"name": "mfeat", "params": {"view": []}}},
            "data.params: unknown parameter 'view'",
        ),
        ({"data": {"file": "absent.parquet", "label": "y"}}, "data.file: there is no file"),
        ({"metrics": ["eror"]}, "metrics: unknown metric 'eror'"),
        ({"metrics": ["calibration", "error"]}, "metrics.0: unknown scalar metric"),
        ({"methods": {"first": MIXTURE | {"selct": "x"}}}, "methods.first: unknown key 'selct'"),
        (
            {"methods": {"first": {"estimator": "multicond.Nope"}}},
            "methods.first.estimator: cannot build",
        ),
        (
            {"methods": {"first": MIXTURE | {"params": {"n_components": 0}}}},
            "params: The 'n_components'",
        ),
        (
            {"methods": {"first": MIXTURE | {"params": {"objective": {"y|z": 1}}}}},
            "unknown name 'z'",
        ),
        ({"methods": {"first": MIXTURE | {"grid": {"tol": [1, -1]}}}}, "first.grid: The 'tol'"),
        (
            {"methods": {"first": MIXTURE | {"sweep": {"toll": [1]}}}},
            "first.sweep: unknown parameter",
        ),
        ({"methods": {"first": {"restarts_of": "first"}}}, "restarts_of: unknown fitted method"),
        ({"claims": [CLAIM | {"method": "frist"}]}, "claims.0: unknown method 'frist'"),
        ({"claims": [CLAIM | {"at_least": 0}]}, "claims.0: a claim needs exactly one"),
        ({"claims": [CLAIM | {"at": 0.5}]}, "claims.0: .*point on a curve"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, changes, message):
    write_study(tmp_path, **changes)
    with pytest.raises(InputError, match=f"tiny.yaml: .*{message}"):
        load_experiment(tmp_path / "tiny.yaml")


def test_a_key_given_twice_is_a_mistake(tmp_path):
    (tmp_path / "twice.yaml").write_text(yaml.safe_dump(TINY) + "data: wine\n")
    with pytest.raises(InputError, match=r"'data' is given twice.* line \d+"):
        load_experiment(tmp_path / "twice.yaml")


def test_the_pip_lock_agrees_with_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    locks = [ROOT / "envs" / name for name in ("requirements.txt", "optional/peers.txt")]
    lines = [line for lock in locks for line in lock.read_text().splitlines()]
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for lines in project["dependencies"], *project["optional-dependencies"].values():
        for needed in (r for r in map(Requirement, lines) if r.name != "multicond"):
            own = [str(pin.specifier) for pin in pins if pin.name == canonicalize_name(needed.name)]
            assert own, f"{needed} is not pinned: run `make pins`"
            assert all(pin.removeprefix("==") in needed.specifier for pin in own), needed


def test_the_conda_pins_agree_with_pyproject_and_each_other():
    seen = {}
    expected = {ROOT / "envs" / f"{name}.yaml" for name in BEYOND_THE_LIBRARY}
    assert set((ROOT / "envs").rglob("*.yaml")) == expected
    for name in BEYOND_THE_LIBRARY:
        environment = read_yaml(ROOT / "envs" / f"{name}.yaml")
        pins = dict(line.split("==") for line in environment["dependencies"])
        assert environment["channels"] == ["conda-forge"]
        for needed in Requirement("python>=3.11"), *wanted(name):
            assert pins[needed.name] in needed.specifier, needed
        assert all(
            seen.setdefault(package, version) == version for package, version in pins.items()
        )
