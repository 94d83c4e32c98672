"""The private names of scikit-learn and Snakemake that we rely on."""

import re
from numbers import Integral

import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer

from multicond.utils import compat
from tests.support.running import ROOT, command, run

PROBE = """
from multicond.utils import compat

IS_MODULE = compat.is_imported_as_module(workflow)

onstart:
    assert workflow.scheduler.job_rate_limiter is not None
    compat.lift_submission_limit(workflow)
    requested = [compat.is_requested(workflow, each) for each in (rules.a, rules.b)]
    print("seen", IS_MODULE, compat.has_logger(workflow, "multicond"), *requested)

rule a:
    shell: "true"

rule b:
    shell: "true"
"""
INPUT_PROBE = """
from multicond.utils import compat

rule a:
    input: lambda _: print("runs jobs:", compat.runs_jobs(workflow), flush=True) or []
"""


def test_no_other_file_imports_a_private_name():
    private = re.compile(r"^ *from (?:sklearn|snakemake)\S*(?:\._| import .*\b_)", re.M)
    files = [
        path for folder in ("src", "scripts", "workflow") for path in (ROOT / folder).rglob("*")
    ]
    sources = [path for path in files if path.suffix in (".py", ".smk")]
    assert [path.name for path in sources if private.search(path.read_text())] == ["compat.py"]


def test_parameters_are_checked_against_their_declared_ranges():
    class Checked(Ridge):
        _parameter_constraints = {  # noqa: RUF012
            "alpha": [compat.Interval(Integral, 1, None, closed="left")],
            "solver": [compat.StrOptions({"svd"})],
        }

        @compat.fit_context(prefer_skip_nested_validation=True)
        def fit(self):
            return self

    compat.validate_parameters(Checked(3, solver="svd").fit())
    with pytest.raises(ValueError, match="'alpha'"):
        compat.validate_parameters(Checked(0, solver="svd"))
    with pytest.raises(ValueError, match="'solver'"):
        Checked(3).fit()


def test_sample_weights_are_checked():
    with pytest.raises(ValueError, match="sample_weight"):
        compat.check_sample_weight([1, 2], [[0]])


@pytest.mark.parametrize(
    ("name", "methods", "target"),
    [
        ("r2", ("predict",), "numbers"),
        ("neg_log_loss", ("predict_proba",), "classes"),
        ("roc_auc", ("decision_function", "predict_proba"), "classes"),
        ("rand_score", ("predict",), None),
    ],
)
def test_a_scorer_tells_what_it_needs(name, methods, target):
    assert isinstance(scorer := get_scorer(name), compat.Scorer)
    assert (compat.response_methods(scorer), compat.scored_target(scorer)) == (methods, target)


def test_a_snakefile_can_see_how_it_is_run(tmp_path):
    (tmp_path / "Snakefile").write_text(PROBE)
    (tmp_path / "study.yaml").write_text("{}")
    output = run(command("b", "--logger", "multicond", root=tmp_path), tmp_path)
    assert "seen False True False True" in output


@pytest.mark.parametrize("options", [[], ["--dry-run"], ["--touch"], ["--rulegraph"]], ids=str)
def test_an_input_function_can_see_whether_jobs_will_run(options, tmp_path):
    (tmp_path / "Snakefile").write_text(INPUT_PROBE)
    (tmp_path / "study.yaml").write_text("{}")
    assert f"runs jobs: {not options}" in run(command("a", *options, root=tmp_path), tmp_path)
