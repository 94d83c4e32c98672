import tomllib

import jsonschema
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from multicond.study.planning.loading import load_experiment
from multicond.study.spec.config import load_config
from multicond.study.spec.documents import read_yaml
from multicond.utils.errors import InputError
from scripts.maintenance import write_schemas
from scripts.maintenance.refresh_pins import BEYOND_THE_LIBRARY, wanted
from tests.support.running import MIXTURE, ROOT, TINY, write_study

SHIPPED = sorted((ROOT / "config" / "experiments").glob("*.yaml"))
FORMAT_1 = ROOT / "tests" / "fixtures" / "format1" / "experiment.yaml"
CLAIM = TINY["claims"][0]


def test_every_shipped_experiment_is_valid_and_active():
    assert all(map(load_experiment, SHIPPED))
    config = load_config({})
    assert [path.stem for path in SHIPPED] == sorted(config.experiments + config.on_request)


def test_an_experiment_file_of_format_1_still_opens_whole():
    spec, written = load_experiment(FORMAT_1), read_yaml(FORMAT_1)
    written["data"][0] = {"name": "iris"}
    assert spec.model_dump(exclude_unset=True) == written
    assert spec.from_yaml(spec.as_yaml()) == spec


@pytest.mark.parametrize("name", write_schemas.MODELS)
def test_a_schema_is_current(name):
    expected = write_schemas.schema_text(write_schemas.MODELS[name])
    assert (write_schemas.FOLDER / name).read_text() == expected, "Run `make schemas`."


def test_the_schemas_accept_what_ships_and_refuse_a_misspelt_key():
    config, experiment = (read_yaml(write_schemas.FOLDER / name) for name in write_schemas.MODELS)
    for path in FORMAT_1, *SHIPPED:
        jsonschema.validate(read_yaml(path), experiment)
    for path in ROOT.glob("config/*.yaml"):
        jsonschema.validate(read_yaml(path), config)
    with pytest.raises(jsonschema.ValidationError, match="'tittle' was unexpected"):
        jsonschema.validate(TINY | {"tittle": ""}, experiment)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metric": ["error"]}, "unknown key 'metric'. Did you mean 'metrics'"),
        ({"methods": {"first": {"params": {}}}}, "methods.first: the key 'estimator' is missing"),
        ({"methods": {"first": "ridge"}}, "methods.first: 'ridge' is not valid: give keys"),
        ({"methods": {"first": MIXTURE | {"restarts": 0}}}, "first.restarts: 0 is not valid"),
        (
            {"split": {"folds": "group"}},
            "split.folds: 'group' is not valid: .*integer, or .*'groups'",
        ),
        ({"data": "mine.csv"}, "A file is {file: "),
        ({"metrics": ["mine.cost"]}, "and more. Your own is written module:object"),
        (
            {"methods": {"first": {"estimator": "sklearn.svm.SVR", "select": "average"}}},
            "no probabilities to average",
        ),
        ({"figures": [{"id": "a", "kind": "curve", "caption": ""}]}, "kind: unknown chart 'curve'"),
        ({"format": 2}, "format 2 needs a later release"),
        ({"data": "vowl"}, "data: unknown data set 'vowl'. Did you mean 'vowel'"),
        (
            {"data": {"name": "mfeat", "params": {"view": []}}},
            "data.params: unknown parameter 'view'",
        ),
        ({"data": {"file": "absent.parquet", "label": "y"}}, "data.file: there is no file"),
        ({"metrics": ["eror"]}, "metrics: unknown metric 'eror'"),
        ({"metrics": ["calibration", "error"]}, "metrics.0: 'calibration' is a curve"),
        ({"methods": {"first": MIXTURE | {"selct": "x"}}}, "methods.first: unknown key 'selct'"),
        (
            {"methods": {"first": {"estimator": "multicond.Nope"}}},
            "methods.first.estimator: cannot import",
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
        ({"claims": [CLAIM | {"kind": "source"}]}, "claims.0: .*needs a `quote`"),
        ({"claims": [CLAIM | {"kind": "theirs"}]}, "claims.0.kind: 'theirs' is not valid"),
        ({"claims": [CLAIM | {"each": [{"beats": "x"}]}]}, "claims.0: unknown method 'x'"),
        ({"claims": [CLAIM | {"each": [{"ties": 1}]}]}, "`ties` and `within` go together"),
        ({"claims": [CLAIM | {"data": "x"}]}, "claims.0: unknown data set 'x'"),
        ({"claims": [CLAIM | {"gap": "?", "tested_by": ["x"]}]}, "tested_by: unknown method or"),
        ({"claims": [CLAIM | {"minus": "first", "divided_by": "first"}]}, "give one of `minus`"),
        ({"methods": {"first": MIXTURE | {"choices": {"tol": [-1]}}}}, "first.choices: The 'tol'"),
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
    locks = (ROOT / "envs").rglob("*.txt")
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
        lines = environment["dependencies"]
        pins = dict(line.split("==") for line in lines if isinstance(line, str))
        from_pip = [pin for line in lines if isinstance(line, dict) for pin in line["pip"]]
        assert set(from_pip) <= set((ROOT / "envs" / "requirements.txt").read_text().split())
        assert environment["channels"] == ["conda-forge"]
        for needed in Requirement("python>=3.11"), *wanted(name):
            assert pins[needed.name] in needed.specifier, needed
        assert all(
            seen.setdefault(package, version) == version for package, version in pins.items()
        )
