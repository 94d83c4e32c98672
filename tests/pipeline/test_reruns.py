"""Which jobs an edit schedules, in a checkout whose path has a space and an apostrophe."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from multicond.study.protocol.fits import read
from tests.support.running import (
    MIXTURE,
    command,
    copy_checkout,
    environment,
    jobs,
    run,
    write_study,
)

METHODS = {
    "first": MIXTURE,
    "second": MIXTURE | {"params": {"covariance_type": "diag", "max_iter": 7}},
    "words": {
        "estimator": "multicond.HarmoniumClassifier",
        "params": {"binarize": 3, "max_iter": 1},
    },
}
FIGURES = [{"id": "scores", "kind": "intervals", "caption": "Scores."}]
ENDING = {"tabulate tiny", "figures tiny", "target_report all", "report"}


def refit(*methods, block="0-29"):
    patterns = f"fit tiny/{{}}/{block}", "select tiny/{}", "evaluate tiny/{}"
    return {pattern.format(method) for pattern in patterns for method in methods}


class Checkout:
    def __init__(self, root):
        self.root = root

    def snakemake(self, *arguments):
        return run(command(*arguments, root=self.root), self.root, environment(self.root / "src"))

    def scheduled(self, *arguments):
        return jobs(self.snakemake("--dry-run", *arguments))

    @contextmanager
    def edited(self, name, old, new):
        path = self.root / name
        original = path.read_text()
        assert old in original
        path.write_text(original.replace(old, new))
        try:
            yield
        finally:
            path.write_text(original)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    root = copy_checkout(tmp_path_factory.mktemp("reruns") / "Ada's checkout", with_caches=True)
    write_study(root, {"restarts": 30}, methods=METHODS, figures=FIGURES)
    checkout = Checkout(root)
    assert refit("first", "second") <= jobs(checkout.snakemake())
    return checkout


def test_a_second_run_does_nothing(checkout):
    assert "Nothing to be done" in checkout.snakemake()


def test_another_block_size_does_nothing(checkout):
    assert checkout.scheduled("--config", "block=7") == set()


def test_a_methods_setting_reruns_that_method_in_blocks_of_the_present_size(checkout):
    with checkout.edited("tiny.yaml", "max_iter: 7", "max_iter: 8"):
        expected = refit("second", block="0-19") | refit("second", block="20-29") | ENDING
        assert checkout.scheduled("--config", "block=20") == expected


def test_adding_a_metric_or_its_code_refits_nothing(checkout):
    added = '@metric("one", higher_is_better=True)\ndef one(trial): ...\n\n\ndef _class_priors'
    with (
        checkout.edited("tiny.yaml", "- error\n", "- error\n- one\n"),
        checkout.edited(
            "src/multicond/study/metrics/classification.py", "def _class_priors", added
        ),
    ):
        assert checkout.scheduled() == {f"evaluate tiny/{name}" for name in METHODS} | ENDING


def test_a_nested_override_does_the_same(checkout):
    override = "overrides={tiny: {methods: {second: {params: {tol: 1e-3}}}}}"
    assert checkout.scheduled("--config", override) == refit("second") | ENDING


def test_more_restarts_fit_only_the_new_seeds(checkout):
    assert (
        checkout.scheduled("--config", "restarts=40")
        == refit("first", "second", block="30-39") | ENDING
    )


def test_fewer_restarts_fit_nothing(checkout):
    scheduled = checkout.scheduled("--config", "restarts=5")
    assert scheduled == {job for job in refit("first", "second") if "fit" not in job} | ENDING


@pytest.mark.parametrize(
    "edit",
    [
        ("tiny.yaml", "Scores.", "Others."),
        ("src/multicond/study/report/charts/style.py", "WIDTH = 10", "WIDTH = 11"),
    ],
)
def test_editing_a_figure_refits_nothing(checkout, edit):
    with checkout.edited(*edit):
        assert checkout.scheduled() == {"figures tiny", "target_report all", "report"}


def test_editing_a_family_refits_that_family(checkout):
    with checkout.edited("src/multicond/models/harmonium/sampler.py", "2**16", "2**15"):
        assert checkout.scheduled() == refit("words", block="0-0") | ENDING
    with checkout.edited("src/multicond/models/mixture/moments.py", "1200", "1000"):
        assert checkout.scheduled() == refit("first", "second") | ENDING


def test_an_edit_below_a_cached_kernel_takes_effect(checkout):
    """`signed_moments` is cached, and its file is untouched, but it calls the edited function."""
    path = Path("results/work/tiny/first/fits/0-29.pickle")

    def objective():
        return read(checkout.root / path, dict)["iris", None][0].training_objective

    before = objective()
    edit = (
        "src/multicond/kernels/elementary.py",
        "return exponent * LN2",
        "return 110 + exponent * LN2",
    )
    with checkout.edited(*edit):
        checkout.snakemake(path)
    # The signed marginals' coefficients sum to 0.1 / 1.1.
    assert objective() == pytest.approx(before + 10, abs=0.01)
