"""The script that scores with Dask, run as a user who pasted it would run it."""

import sys

import pandas as pd
import pyarrow.parquet as pq
from numpy.testing import assert_allclose, assert_array_equal

from multicond import TableClassifier, save
from tests.support.messy_table import customers, tiers, tiny, with_gaps
from tests.support.running import ROOT, blocks, run


def test_it_scores_a_partitioned_data_set_as_predict_does(tmp_path):
    whole = customers(200).reset_index(drop=True)
    X = with_gaps(whole, 0.1).assign(plan=whole["plan"])
    X["town"] = (
        whole["plan"].mask(X["noise"] > 1).str.upper()
    )  # Dask reads text as Arrow's strings.
    model = tiny(TableClassifier).fit(X, tiers(whole))
    save(model, tmp_path / "model.npz")
    X.assign(id=X.index).to_parquet(tmp_path / "customers", partition_cols=["plan"], index=False)
    (part,) = (tmp_path / "customers" / "plan=plus").iterdir()
    pq.write_table(pq.read_schema(part).empty_table(), part.with_name("empty.parquet"))

    page = ROOT / "docs" / "large-files.md"
    (script,) = (block for block in blocks(page, "python") if "LocalCluster" in block)
    (tmp_path / "score.py").write_text(script)
    run([sys.executable, "score.py"], tmp_path, timeout=300)

    assert len(list((tmp_path / "scores").iterdir())) == 4
    scores = pd.read_parquet(tmp_path / "scores").sort_values("id")
    assert_array_equal(scores["id"], X.index)
    assert_array_equal(scores["prediction"], model.predict(X))
    assert_allclose(scores[["p_gold", "p_old", "p_young"]], model.predict_proba(X), atol=1e-6)
