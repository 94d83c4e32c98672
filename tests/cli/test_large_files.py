"""Files of several batches, which are made small here, give what one batch would."""

import re

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

import multicond
from multicond.cli import main, reasons
from multicond.files import sheet
from multicond.files.formats import lines
from multicond.files.reading import read_batches, read_sheet
from multicond.files.sheet import ReadingOptions

N_ROWS = 400


def run(line):
    return main(line.split() + ["--cores", "1"] * line.startswith("fit"))


def orders(seed):
    random = np.random.default_rng(seed)
    size = random.integers(10, 99, N_ROWS)
    columns = {
        "order": [f"K-{k:05}" for k in random.choice(90_000, N_ROWS, replace=False)],
        "size": size,
        "cost": (3 * size + random.normal(0, 9, N_ROWS)).round(2),
        "day": pd.Timestamp(2024, 1, 1) + pd.to_timedelta(random.integers(0, 300, N_ROWS), "D"),
        "kind": np.where(size + random.normal(0, 9, N_ROWS) > 50, "big", "small"),
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orders")
    orders(0).to_csv(folder / "a.csv", index=False)
    assert run(f"fit {folder}/a.csv --label kind --out {folder}/model.npz") == 0
    return folder / "model.npz"


@pytest.fixture
def gappy(model, tmp_path, monkeypatch, random):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.npz").symlink_to(model)
    table = orders(1)
    notes = [f'line {k}\r\nand "more"' if k % 7 == 0 else "plain" for k in range(N_ROWS)]
    return table.assign(cost=table.cost.mask(random.random(N_ROWS) < 0.3), note=notes)


def in_small_batches(monkeypatch):
    monkeypatch.setattr(sheet, "BATCH_ROWS", 64)
    monkeypatch.setattr(lines, "BATCH_CHARACTERS", 3000)
    monkeypatch.setattr(lines, "CHARACTERS_TO_MEASURE", 100)


def as_report(table):
    total = f",{table['size'].sum()},{table.cost.sum():.2f},,,\r\n"
    body = table.to_csv(index=False, lineterminator="\r\n")
    return f"\ufeffOrders\r\n\r\n{body}{total}" + ",,,,,\r\n" * 2000


@pytest.mark.parametrize("command", ["predict", "impute"])
@pytest.mark.parametrize(
    ("source", "target"), [("csv", "csv"), ("parquet", "parquet"), ("parquet", "csv")]
)
def test_batches_give_the_same_output(
    gappy, tmp_path, monkeypatch, capsys, command, source, target
):
    gappy.to_parquet("a.parquet")
    (tmp_path / "a.csv").write_bytes(as_report(gappy).encode("utf-16-le"))
    assert run(f"{command} model.npz a.{source} --out whole.{target}") == 0
    notices = capsys.readouterr().err
    in_small_batches(monkeypatch)
    assert len(list(read_batches(tmp_path / f"a.{source}", [], ReadingOptions()))) > 5
    assert run(f"{command} model.npz a.{source} --out parts.{target}") == 0
    assert capsys.readouterr().err == notices
    assert f"{N_ROWS} rows" in notices
    if target == "csv":
        assert (tmp_path / "parts.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    else:
        assert pyarrow.parquet.read_table("parts.parquet") == pyarrow.parquet.read_table(
            "whole.parquet"
        )


def test_text_goes_to_parquet_in_the_types_that_the_whole_file_would_get(gappy, monkeypatch):
    early = list(map(str, range(N_ROWS - 1)))
    table = gappy.assign(id=range(N_ROWS), code=[*early, "007"], dose=[*early, "0.5"])
    table = table.assign(cost=gappy.cost.shift(200), size=[*gappy["size"][1:], "<10"])
    table.to_csv("a.csv", index=False)
    assert run("predict model.npz a.csv --out whole.parquet") == 0
    in_small_batches(monkeypatch)
    assert run("predict model.npz a.csv --out parts.parquet") == 0
    found = pyarrow.parquet.read_table("parts.parquet")
    assert found == pyarrow.parquet.read_table("whole.parquet")
    last = {"id": N_ROWS - 1, "code": "007", "dose": 0.5, "size": "<10"}
    assert found.select(last).to_pylist()[-1] == last


def test_fills_keep_the_decimal_mark_of_earlier_batches(gappy, tmp_path, monkeypatch):
    in_small_batches(monkeypatch)
    table = gappy.drop(columns="note").assign(cost=gappy.cost[:50])
    table.to_csv("a.csv", sep=";", decimal=",", index=False)
    assert run("impute model.npz a.csv --out b.csv") == 0
    assert "." not in (tmp_path / "b.csv").read_text()


def test_a_log_of_slow_explanations_has_a_plain_line_for_each_batch(gappy, monkeypatch, capsys):
    in_small_batches(monkeypatch)
    monkeypatch.setattr(reasons, "SLOW_WORK", 0)
    gappy[:100].to_parquet("a.parquet")
    assert run("predict model.npz a.parquet --explain --out b.csv") == 0
    log = capsys.readouterr().err
    assert re.findall(r"Explaining rows (\d+) to (\d+)", log) == [("1", "64"), ("65", "100")]
    assert "\r" not in log


def test_a_late_batch_cannot_change_the_order_of_dates(gappy, monkeypatch, capsys):
    in_small_batches(monkeypatch)
    gappy.assign(day=["13/01/2024"] * 50 + [""] * 300 + ["01/13/2024"] * 50).to_csv("a.csv")
    assert run("predict model.npz a.csv --out b.csv") == 2
    assert "'day' is written otherwise" in capsys.readouterr().err


def test_each_draw_has_its_own_parameters_and_each_batch_its_own_noise(gappy, monkeypatch):
    pd.concat([gappy.head(1).assign(cost=np.nan)] * 128).to_parquet("a.parquet")
    in_small_batches(monkeypatch)
    parameters, kind = [], type(multicond.load("model.npz").conditionals_)
    sweep = kind._sweep
    monkeypatch.setattr(kind, "_sweep", lambda *a: parameters.append(repr(a[4])) or sweep(*a))
    assert run("impute model.npz a.parquet --draws 2 --only cost --out b.csv") == 0
    drawn = pd.read_csv("b.csv")
    assert drawn.draw.tolist() == [1] * 128 + [2] * 128
    assert len({tuple(batch) for batch in drawn.cost.to_numpy().reshape(4, 64)}) == 4
    assert len(set(parameters)) == 2


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_sample_in_batches_repeats_no_identifier_and_no_batch(gappy, monkeypatch, suffix):
    monkeypatch.setattr(sheet, "BATCH_ROWS", 500)
    assert run(f"sample model.npz --rows 2100 --out b.{suffix}") == 0
    drawn = multicond.read_table(f"b.{suffix}")
    assert drawn.order.nunique() == len(drawn) == 2100
    assert not drawn.order.isin(orders(0).order).any()
    assert drawn.cost[:500].tolist() != drawn.cost[500:1000].tolist()


def test_past_its_limit_fit_takes_a_seeded_sample_and_says_so(gappy, tmp_path, monkeypatch, capsys):
    in_small_batches(monkeypatch)
    monkeypatch.setattr(sheet, "MAX_ROWS", 100)
    (path := tmp_path / "a.csv").write_bytes(as_report(gappy).encode())
    samples = [read_sheet(path, [], ReadingOptions(), seed).cells for seed in (0, 0, 1, 2, 3)]
    assert samples[0].equals(samples[1])
    assert not samples[0].equals(samples[2])
    places = pd.Index(gappy.order).get_indexer(pd.concat(samples[1:]).order)
    assert places.min() > 0  # A total is never among them, nor the first row, which could be one.
    assert abs(places.mean() - N_ROWS / 2) < 25
    assert run("fit a.csv --ignore note --out small.npz") == 0
    assert f"random sample of {len(samples[0])} of its 401 rows" in capsys.readouterr().out
    assert run("outliers model.npz a.csv") == 2
