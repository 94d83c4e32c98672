"""Experiment files that release 0.2 wrote or shipped."""

import numpy as np
import pandas as pd
import pytest

from multicond.study.planning.loading import load_experiment
from multicond.study.protocol.fits import read
from multicond.study.spec.documents import read_yaml
from tests.support.running import ROOT
from tests.support.staging import staged

FIXTURES = ROOT / "tests" / "fixtures"


def test_a_chart_is_found_where_it_has_moved():
    experiment = load_experiment(FIXTURES / "format1" / "vowel_grid.yaml")
    assert experiment.figures[0].kind == "multicond.study.report.charts.choices:by_option"


@pytest.mark.filterwarnings("ignore")
def test_what_compare_wrote_still_runs_with_the_columns_that_it_kept(tmp_path, random):
    table = pd.DataFrame({"year": range(1960, 2020), "size": random.normal(size=60)})
    table.assign(y=np.where(table["size"] > 0, "yes", "no")).to_parquet(
        tmp_path / "compared.parquet"
    )
    written = read_yaml(FIXTURES / "compared" / "experiment.yaml")
    run = staged(tmp_path, **written)
    assert list(read(run.work / "test", dict)["compared"].X) == ["year", "size"]
    assert set(run.table("metrics").method) == set(written["methods"])


def test_a_prescaled_harmonium_becomes_the_public_one_with_the_same_balance(tmp_path):
    views = {"views": {"first": [0]}}
    balance = {"estimator": "multicond.baselines.views.BalancedViews", "params": views}
    params = {"units": "gaussian", "max_iter": 2}
    old = {"estimator": "multicond.baselines.prescaled.PrescaledHarmonium", "params": params}
    new = {"estimator": "multicond.Harmonium", "params": params | views}
    methods = {
        "last": old | {"steps": [balance]},
        "inner": {"steps": [balance, old], "estimator": "sklearn.svm.SVC"},
        "new": new,
        "unbalanced": new | {"params": params},
    }
    scores = staged(tmp_path, data="iris", methods=methods, metrics=["map"]).scores()[:, "map"]
    assert scores["last"] == pytest.approx(scores["inner"]) == pytest.approx(scores["new"])
    assert scores["last"] != pytest.approx(scores["unbalanced"])
