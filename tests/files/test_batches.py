"""Files of several batches, which are made small here, are read as they would be in one."""

import numpy as np
import pandas as pd
import pytest

from multicond.files import sheet
from multicond.files.formats import lines
from multicond.files.reading import read_batches, read_sheet
from multicond.files.sheet import ReadingOptions
from multicond.files.types.whole_sheet import Typing
from tests.support.table_files import read, saved

OPTIONS = ReadingOptions()
RANDOM = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "shop": ["north", "south"] * 150,
        "units": RANDOM.integers(10, 99, 300),
        "cost": RANDOM.integers(100, 999, 300) / 4,
    }
)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(sheet, "BATCH_ROWS", 100)
    monkeypatch.setattr(lines, "BATCH_CHARACTERS", 1500)
    monkeypatch.setattr(lines, "CHARACTERS_TO_MEASURE", 100)


def total_of(rows, label="Total"):
    return pd.DataFrame({"shop": [label], "units": rows.units.sum(), "cost": rows.cost.sum()})


def with_subtotals():
    groups = (SALES[k : k + 6] for k in range(0, len(SALES), 6))
    return [part for rows in groups for part in (rows, total_of(rows, "Subtotal"))]


def written(folder, parts, suffix="csv"):
    table, path = pd.concat(parts, ignore_index=True), folder / f"a.{suffix}"
    getattr(table, f"to_{suffix}")(path, index=False)
    return path


def typed_batches(path, options=OPTIONS):
    typed = list(map(Typing(options, {}), read_batches(path, [], options)))
    assert len(typed) > 2
    return typed


def costs_in(path, options=OPTIONS):
    return [cost for batch in typed_batches(path, options) for cost in batch.frame.cost]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    "parts",
    [
        [total_of(SALES), SALES],
        with_subtotals(),
        [total_of(SALES), *with_subtotals()],
        [*with_subtotals(), total_of(SALES)],
    ],
)
def test_totals_are_left_out_of_batches(tmp_path, parts, suffix):
    path = written(tmp_path, parts, suffix)
    assert costs_in(path) == read(path)[0].cost.tolist() == SALES.cost.tolist()
    assert costs_in(path, ReadingOptions(keep_totals=True)) == pd.concat(parts).cost.tolist()


def test_a_sample_has_no_subtotals(tmp_path):
    sample = read_sheet(written(tmp_path, with_subtotals()), [], OPTIONS, seed=0, max_rows=200)
    assert set(sample.cells.shop) == {"north", "south"}
    assert "Left out the totals in rows 8, 15," in "".join(sample.notices)


@pytest.mark.parametrize(
    "parts",
    [
        [total_of(SALES[:5]), SALES],  # A large firm is called Total.
        [total_of(SALES, "east"), SALES[:250]],
        [SALES[:2], total_of(SALES[:2], "Summer"), SALES[2:]],
        [SALES[:97], total_of(SALES[:9]), SALES[97:]],  # It is near the end of a batch.
    ],
)
def test_a_label_or_a_sum_alone_drops_no_row_of_a_batch(tmp_path, parts):
    assert costs_in(written(tmp_path, parts, "parquet")) == pd.concat(parts).cost.tolist()


@pytest.mark.parametrize("sep", [";", ","])
def test_gaps_get_the_decimal_mark_of_a_later_batch(tmp_path, sep):
    table = SALES.assign(cost=SALES.cost[250:])
    path = saved(tmp_path, table.to_csv(index=False, sep=sep, decimal=","))
    typed = list(map(Typing(OPTIONS, {"cost": "number"}), read_batches(path, [], OPTIONS)))
    assert typed[0].frame.cost.isna().all()
    assert {batch.notations["cost"].mark for batch in typed} == {","}
    assert [n for batch in typed for n in batch.frame.units] == SALES.units.tolist()


@pytest.mark.parametrize(
    ("usual", "last", "expected"),
    [("12", "007", "007"), ("12", "0.5", 0.5), ("1.200", "1,5", 1.5), ("oak", " é ", "é")],
)
def test_the_last_piece_of_a_column_counts_like_the_first(tmp_path, usual, last, expected):
    table = SALES.assign(extra=[usual] * 299 + [last]).drop(columns="cost")
    assert read(saved(tmp_path, table.to_csv(index=False, sep=";")))[0].extra[299] == expected
