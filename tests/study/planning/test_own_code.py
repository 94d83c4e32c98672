"""Estimators, data sets, metrics and charts from outside the package."""

import sys

import numpy as np
import pytest
import yaml
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer, get_scorer_names, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from multicond.study.datasets.dataset import Dataset
from multicond.study.metrics.scorers import load_metric
from multicond.study.planning.loading import load_experiment
from multicond.study.planning.registry import beside, reference
from multicond.study.protocol.methods import build
from multicond.study.protocol.trial import Trial
from multicond.study.spec.experiment import Recipe
from multicond.utils.errors import InputError
from tests.support.running import write_walk_through
from tests.support.staging import planned, staged

BAYES = {"bayes": {"estimator": "sklearn.naive_bayes.GaussianNB"}}
ROWS = slice(0, None, 4)


def trial_of(model, X, y):
    return Trial(model.fit(X, y), Dataset(X, y), Dataset(X[ROWS], y[ROWS]), seed=0)


@pytest.fixture(scope="module")
def trials():
    X, y = load_diabetes(return_X_y=True)
    numbers = Dataset(X[ROWS], y[ROWS], has_numeric_target=True)
    return [
        trial_of(GaussianNB(), *load_breast_cancer(return_X_y=True)),
        Trial(Ridge().fit(X, y), numbers, numbers, seed=0),
    ]


# Those for rows with several labels have nothing to score here.
@pytest.mark.parametrize("name", [name for name in get_scorer_names() if "samples" not in name])
@pytest.mark.filterwarnings("ignore")
def test_every_scorer_is_a_metric_with_scikit_learns_value(trials, name):
    metric = load_metric(reference("metric", f"sklearn:{name}"))
    trial = trials[metric.target == "numbers"]
    assert metric.score(trial) == get_scorer(name)(trial.model, trial.test.X, trial.test.y)


def test_a_scorer_is_resampled_by_row_weights_and_says_what_it_needs(trials, random):
    metric, trial = load_metric(reference("metric", "roc_auc")), trials[0]
    weights = random.integers(3, size=(2, len(trial.test.y))).astype(float)
    weights[1] = trial.test.y  # One class is left, and has no AUC.
    expected = roc_auc_score(trial.test.y, trial.probabilities[:, 1], sample_weight=weights[0])
    np.testing.assert_allclose(metric.statistics(trial)[0].of(weights), [[expected], [np.nan]])

    margins = trial_of(LinearSVC(), *load_breast_cancer(return_X_y=True))
    assert (metric.applies_to(margins), metric.applies_to(trials[1])) == (True, False)
    assert not load_metric("sklearn:neg_log_loss").applies_to(margins)


def test_a_scorer_that_does_not_suit_the_data_says_why(tmp_path):
    with pytest.raises(InputError, match="'roc_auc' cannot score these data: multi_class"):
        staged(tmp_path, data="iris", methods=BAYES, metrics=["roc_auc"])


def test_required_and_nested_arguments_are_given_and_seeded():
    inner = {"estimator": "sklearn.linear_model.LogisticRegression", "params": {"max_iter": 3}}
    recipe = Recipe(estimator="sklearn.multiclass:OneVsRestClassifier", params={"estimator": inner})
    model = build(recipe, {"estimator__tol": 0.5}, random_state=7)[-1]
    expected = LogisticRegression(max_iter=3, tol=0.5, random_state=7)
    assert model.estimator.get_params() == expected.get_params()


def test_estimators_may_be_nested_in_a_list():
    members = [["bayes", BAYES["bayes"]]]
    recipe = Recipe(estimator="sklearn.ensemble.VotingClassifier", params={"estimators": members})
    model = build(recipe, {}, random_state=0).fit([[0], [1], [5], [6]], [0, 0, 1, 1])
    assert model.predict([[7]]) == 1


def test_an_estimator_may_be_an_object_or_come_from_a_function(tmp_path):
    (tmp_path / "models.py").write_text(
        "from sklearn.pipeline import make_pipeline\n"
        "from sklearn.tree import DecisionTreeClassifier\n"
        "def make(depth): return make_pipeline(DecisionTreeClassifier(max_depth=depth))\n"
        "shallow = make(1)\n"
    )
    with beside(tmp_path):
        trees = [
            build(Recipe(estimator=f"models:{name}"), setting, random_state=5)[-1][-1]
            for name, setting in [("make", {"depth": 4}), ("shallow", {})]
        ]
    assert [(tree.max_depth, tree.random_state) for tree in trees] == [(4, 5), (1, 5)]


def test_the_keys_of_a_parameter_keep_their_type_on_the_way_to_a_job(tmp_path):
    params = {"class_weight": {0: 5}, "tol": 1e-5, "C": float("inf"), "solver": "1e3"}
    methods = {"a": {"estimator": "sklearn.linear_model.LogisticRegression"}}
    job = staged(tmp_path, data="iris", methods=methods, metrics=["error"]).plan["mine"].fit("a")
    job = job.model_copy(update={"recipe": Recipe(estimator="any", params=params)})
    assert job.from_yaml(job.as_yaml(one_line=True)).recipe.params == params


def test_two_folders_may_each_have_a_module_of_one_name(tmp_path):
    for name, reader in ("a", "load_iris"), ("b", "load_wine"):
        (folder := tmp_path / name).mkdir()
        (folder / "local.py").write_text(f"from sklearn.datasets import {reader}")
        run = staged(folder, data=f"local:{reader}", methods=BAYES, metrics=["error"])
        assert run.table("confusions")["count"].sum() == {"a": 38, "b": 44}[name]


def test_a_data_set_may_be_sequences_from_a_folder_with_no_init_file(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "tags.py").write_text(
        "import numpy as np\n"
        "y = [list('ab' * (1 + i % 3)) for i in range(12)]\n"
        "def load(): return [np.eye(2)[[0, 1] * (len(tags) // 2)] for tags in y], y"
    )
    methods = {"crf": {"estimator": "multicond.MaxMarginTagger"}}
    run = staged(tmp_path, data="corpus.tags:load", methods=methods, metrics=["node_error"])
    assert run.scores().item() == 0
    assert "corpus" not in sys.modules


def test_a_data_set_has_another_random_state_for_each_repeat(tmp_path):
    data = {"name": "sklearn.datasets:make_moons", "params": {"noise": 0.5}, "repeats": 2}
    first, second = (staged(tmp_path, data=data, methods=BAYES, metrics=["log_loss"]) for _ in "ab")
    assert first.table("metrics").equals(second.table("metrics"))
    assert first.table("metrics").value.nunique() == 3


@pytest.mark.parametrize(
    ("file", "code", "changes", "message"),
    [
        ("own", "def f(y, guess): ...", {"metrics": ["own:f"]}, "whether higher is better"),
        ("own", "def f(:", {"metrics": ["own:f"]}, "metrics: cannot import own:f: SyntaxError"),
        ("own", "", {"data": "own:f"}, "data: cannot import own:f: AttributeError"),
        (
            "own",
            "def f(n): ...",
            {"data": "own:f"},
            "data.params: missing a required argument: 'n'",
        ),
        ("own", "def f(): return 1", {"data": "own:f"}, r"own:f must return \(X, y\)"),
        ("own", "def f(): return [[1]], [1, 2]", {"data": "own:f"}, "different lengths"),
        ("random", "def f(): ...", {"data": "random:f"}, "an installed module is called random"),
        (
            "own",
            "def f(): ...",
            {"figures": [{"id": "a", "kind": "own:f", "caption": ""}]},
            "figures.0.kind: too many positional arguments",
        ),
        (
            "own",
            "from sklearn.multiclass import OneVsRestClassifier as A",
            {"methods": {"a": {"estimator": "own:A"}}},
            "methods.a.params: .*required .*'estimator'",
        ),
        (
            "own",
            "from multicond.study import metric\nf = metric('f', higher_is_better=True)(id)",
            {"metrics": ["own:f"]},
            "a number for each of the 38 test rows",
        ),
    ],
)
def test_a_mistake_in_own_code_is_explained(tmp_path, file, code, changes, message):
    (tmp_path / f"{file}.py").write_text(code)
    with pytest.raises(InputError, match=message):
        staged(tmp_path, **{"data": "iris", "methods": BAYES, "metrics": ["error"]} | changes)


def told(path):
    """Return what each job is told. Snakemake reruns a job when that changes, and all after it."""
    plan = planned(path)[path.stem]
    jobs = {"split": plan.split(), "tune": plan.tune("cautious"), "figures": plan.figures()}
    for name in plan.spec.methods:
        jobs |= {f"fit {name}": plan.fit(name), f"evaluate {name}": plan.evaluate(name)}
    return {name: job.as_yaml() for name, job in jobs.items()}


SCORING = {"evaluate cautious", "evaluate bayes"}


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        (
            "lending.py",
            "0.85",
            "0.8",
            {"split", "tune", "fit cautious", "fit bayes", "figures", *SCORING},
        ),
        ("loans.yaml", "false alarms", "false positives", {"figures"}),
        ("loans.yaml", "roc_auc]", "roc_auc, brier]", SCORING),
    ],
)
def test_an_edit_changes_just_the_jobs_that_the_docs_say(tmp_path, file, old, new, changed):
    path = write_walk_through(tmp_path)
    before, text = told(path), (tmp_path / file).read_text()
    assert old in text
    (tmp_path / file).write_text(text.replace(old, new))
    assert {name for name, job in told(path).items() if job != before[name]} == changed


def test_the_files_that_local_code_imports_are_followed(tmp_path):
    (package := tmp_path / "kit").mkdir()
    (package / "__init__.py").touch()
    (package / "models.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\nfrom . import sizes\n"
        "def make(): return GaussianNB(var_smoothing=sizes.SMALL)"
    )
    (package / "sizes.py").write_text("from base import SMALL")
    keys = {"format": 1, "data": "iris", "methods": {"a": {"estimator": "kit.models:make"}}}
    (path := tmp_path / "mine.yaml").write_text(yaml.safe_dump(keys | {"metrics": ["error"]}))
    codes = []
    for file, text in ("base", "SMALL = 1"), ("unrelated", ""), ("base", "SMALL = 0.5"):
        (tmp_path / f"{file}.py").write_text(text)
        codes.append(planned(path)["mine"].fit("a").code)
    (package / "__init__.py").write_text("DEPTH = 1")
    assert codes[0] == codes[1] != codes[2] != planned(path)["mine"].fit("a").code
    assert load_experiment(path).fitted["a"].estimator == "kit.models:make"
