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
