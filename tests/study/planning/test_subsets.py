"""Running some of the methods, and the mistakes that are refused before any job."""

import pytest
import yaml

from multicond.study.planning.run_plan import Plan
from multicond.study.spec.config import load_config
from multicond.study.spec.experiment import FigureSpec
from multicond.utils.errors import InputError
from tests.support.running import MIXTURE, TINY
from tests.support.staging import planned, staged

BAYES = {"estimator": "sklearn.naive_bayes.GaussianNB"}


def shipped(**config):
    return Plan(load_config({"data": {"on_unreachable": "fail"}} | config))


def test_only_the_named_methods_run_with_what_needs_no_others():
    plan = shipped(methods=["multi"])
    assert {name for each in plan.scopes["all"] for name in each.spec.methods} == {"multi"}
    assert "newsgroups" not in [each.name for each in plan.scopes["mcl"]]
    spec = plan["synthetic"].spec
    assert [figure.id for figure in spec.figures] == ["prior", "restarts"]
    assert plan["vowel"].spec.differences == plan["vowel"].spec.claims == []
    with pytest.raises(InputError, match=r"none of \['multi'\] is in newsgroups"):
        plan.check_has_work(["newsgroups"])
    with pytest.raises(InputError, match=r"unknown method 'mutli'\. Did you mean 'multi'"):
        shipped(methods="mutli")


def test_a_subset_scores_as_in_the_whole_and_keeps_the_claims_that_it_can_test(tmp_path):
    claim = TINY["claims"][0]
    keys = {
        "data": {"name": "iris", "repeats": 10},
        "methods": {"first": BAYES, "second": BAYES},
        "metrics": ["error"],
        "relative_to": "second",
        "claims": [
            claim,
            claim | {"id": "both"},
            claim | {"id": "both", "method": "second"},
            claim | {"id": "gain", "metric": "improvement"},
        ],
    }
    whole = staged(tmp_path, **keys).scores()
    subset = staged(tmp_path, {"methods": ["first"]}, **keys)
    assert subset.scores().to_dict() == {("first", "error"): whole["first", "error"]}
    _, summary = subset.report()
    assert "1 holds and 1 has no verdict" in summary
    assert "needs other methods of mine" in summary


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"first": BAYES | {"select": "training_objective"}}, "GaussianNB has no objective_value_"),
        (
            {"first": BAYES, "b": {"restarts_of": "first", "select": "training_objective"}},
            "methods.b.select: GaussianNB has no objective_value_",
        ),
        ({"first": {"estimator": "sklearn.svm.SVC", "select": "validation"}}, "not apply to SVC"),
        ({"first": {"estimator": "sklearn.svm.SVC", "select": "average"}}, "no probabilities"),
        ({"first": MIXTURE | {"select": "oracle"}}, "claims.0: first is chosen by its test score"),
        ({"first": MIXTURE | {"resources": {"conda": "absent.yaml"}}}, "there is no file"),
    ],
)
def test_an_unusable_method_is_refused_when_the_run_is_planned(tmp_path, changes, message):
    (path := tmp_path / "mine.yaml").write_text(yaml.safe_dump(TINY | {"methods": changes}))
    with pytest.raises(InputError, match=message):
        planned(path)


@pytest.mark.parametrize(
    ("primary", "message"),
    [({"the rat": "low"}, "Did you mean 'the rate'"), ({"the rate": "lo"}, "Did you mean 'low'")],
)
def test_a_misspelt_primary_reading_is_refused(tmp_path, primary, message):
    claim = TINY["claims"][0] | {"choices": {"the rate": {"low": {}}}, "primary": primary}
    (path := tmp_path / "mine.yaml").write_text(yaml.safe_dump(TINY | {"claims": [claim]}))
    with pytest.raises(InputError, match=message):
        planned(path)


def test_an_oracle_keeps_the_best_test_score_and_cannot_win(tmp_path):
    methods = {
        "first": MIXTURE,
        "peek": {"restarts_of": "first", "select": "oracle"},
        "bayes": BAYES,
    }
    run = staged(tmp_path, data="wine", methods=methods, metrics=["log_loss"], conclude=True)
    restarts = run.table("restarts").query("metric == 'log_loss'").value
    assert run.scores()["peek", "log_loss"] == pytest.approx(restarts.min())
    assert restarts.min() < restarts.max()
    assert "peek" not in run.tables.conclusion
    assert list(run.results.trials(FigureSpec(id="a", kind="", caption=""))) == ["first", "bayes"]
    (row,) = [line for line in (run.work / "table.md").read_text().splitlines() if "peek" in line]
    assert "(oracle)" in row
    assert "**" not in row
