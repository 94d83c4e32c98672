"""The public mixed tables, and the tables with gaps whose true analysis is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from multicond.study.datasets.dataset import Analysis
from multicond.study.datasets.rdatasets import rdataset
from multicond.study.datasets.surveys import sampled_population


def write(folder, name, **columns):
    (folder / "tables").mkdir()
    pd.DataFrame(columns).to_csv(folder / "tables" / f"{name}.csv", index_label="rownames")
    return folder / name


def test_a_long_table_is_sampled_and_its_target_is_standardised(tmp_path):
    rows = np.arange(6100)
    salary, league = np.where(rows < 100, np.nan, np.exp(rows / 1000)), ["NA", "None"] * 3050
    data = rdataset(write(tmp_path, "Hitters", Salary=salary, row=rows, League=league))
    assert (data.X.shape, data.X.row.nunique(), data.has_classes) == ((5700, 2), 5700, False)
    assert data.X.League.isna().tolist() == (data.X.row % 2 == 0).tolist()
    assert_allclose(data.y, stats.zscore(data.X.row, ddof=1), atol=1e-9)


def test_a_column_that_gives_the_class_away_is_dropped(tmp_path):
    data = rdataset(write(tmp_path, "olive", region="a", area=["x", "y"], oil=1))
    assert (list(data.X), data.has_classes) == (["oil"], True)


def test_an_analysis_of_two_groups_is_welchs(random):
    table = pd.DataFrame({"group": ["a", "b"] * 30, "y": random.normal(size=60) * ([1, 3] * 30)})
    estimates, variances = Analysis("y", ["group"], {}).run(table)
    welch = stats.ttest_ind(table.y[1::2], table.y[::2], equal_var=False).statistic
    assert estimates["slope"] / variances["slope"] ** 0.5 == pytest.approx(welch)
    assert [estimates["mean"], variances["mean"]] == pytest.approx(
        [table.y.mean(), table.y.sem() ** 2]
    )


def test_a_sample_hides_its_first_regressor_where_the_outcome_is_high(tmp_path, random):
    x, kind = random.normal(size=500), random.choice(["a", "b"], 500)
    folder = write(tmp_path, "people", x=x, kind=kind, y=x + 3 * (kind == "b"))
    data = sampled_population(folder, random, "people", "y", ["kind", "x"])
    assert data.analysis.truth == pytest.approx({"slope": 3})
    assert data.X.columns[data.X.isna().any()].tolist() == ["kind"]
    assert data.y[data.X.kind.isna()].mean() > data.y.mean() + 0.5
