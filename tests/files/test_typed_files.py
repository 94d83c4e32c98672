"""Workbooks and Parquet."""

import pickle
import re
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

from multicond.files.reading import read_batches, read_sheet
from multicond.files.sheet import ReadingOptions
from multicond.files.writing.copies import Filled, write_copy
from multicond.study.datasets.user_files import read_file
from tests.support.table_files import CLEAN, TEXT, assert_clean, read, rows_of, saved, workbook


def test_they_read_as_the_clean_file(tmp_path):
    with pd.ExcelWriter(tmp_path / "table.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "A title"
        book.sheets["Data"].merge_cells("A1:E1")
    CLEAN.astype({"soil": "category"}).set_axis(CLEAN.index[::-1] ** 2).to_parquet(
        tmp_path / "t.pq"
    )
    for name in "table.xlsx", "t.pq":
        assert_clean(read(tmp_path / name)[0])


def test_a_merged_cell_holds_for_its_range(tmp_path):
    ordered = CLEAN.sort_values("region", ignore_index=True)
    book = workbook(data=rows_of(ordered))
    for first in 2, 6, 10:
        book.active.merge_cells(f"D{first}:D{first + 3}")
    book.save(tmp_path / "table.xlsx")
    table, notices = read(tmp_path / "table.xlsx")
    pd.testing.assert_frame_equal(table, ordered)
    assert "9 merged cells" in notices


def test_a_heading_merged_across_the_table_is_no_row(tmp_path):
    header, *rows = rows_of(CLEAN)
    book = workbook(data=[header, *rows[:4], ["Second season"], *rows[4:]])
    book.active.merge_cells("A6:D6")
    book.save(tmp_path / "table.xlsx")
    table, notices = read(tmp_path / "table.xlsx")
    assert_clean(table)
    assert "merged across the table, in row 6" in notices


def test_formulas_that_were_never_calculated_are_named(tmp_path):
    table = CLEAN.assign(twice=[f"=2*B{row}" for row in range(2, 14)])
    workbook(data=rows_of(table)).save(tmp_path / "table.xlsx")
    assert "formulas in 'twice' were never calculated" in read(tmp_path / "table.xlsx")[1]
    for name in "twice", "TWICE":
        assert read_sheet(tmp_path / "table.xlsx", [name], ReadingOptions()).uncalculated == [name]


@pytest.mark.parametrize("suffix", [".xlsm", ".XLSM"])
def test_a_filled_copy_keeps_its_macros(tmp_path, suffix):
    path, out = tmp_path / f"table{suffix}", tmp_path / f"filled{suffix}"
    workbook(data=rows_of(CLEAN)).save(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/vbaProject.bin", b"macros")
    write_copy((Filled(sheet, {}, {}) for sheet in read_batches(path, [], ReadingOptions())), out)
    assert zipfile.Path(out, "xl/vbaProject.bin").read_bytes() == b"macros"


def test_the_sheet_is_the_visible_one_whose_header_has_the_label(tmp_path):
    codebook = [["column", "meaning"], *([name, "?"] for name in list(CLEAN) * 9)]
    book = workbook(old=rows_of(CLEAN[:5]), codebook=codebook, data=rows_of(CLEAN))
    book["old"].sheet_state, book.active = "hidden", 1
    book.save(path := tmp_path / "table.xlsx")
    assert read_sheet(path, ["region"], ReadingOptions()).form.endswith("'data'")
    assert len(read(path, sheet="old")[0]) == len(read(path, sheet=1)[0]) == 5
    with pytest.raises(ValueError, match=r"no sheet 'new'. Its sheets: 'old', 'codebook', 'data'"):
        read(path, sheet="new")
    book["old"].sheet_state = "visible"
    book.save(path)
    with pytest.raises(ValueError, match=r"several sheets: 'old', 'data'. Choose one with --sheet"):
        read_sheet(path, ["region"], ReadingOptions())


def test_a_workbook_may_mix_values_with_text(tmp_path):
    rows = [
        ["price", "day", "took", "paid"],
        [1.125, datetime(2024, 1, 31), timedelta(hours=25), True],
        ["2,5", "28.02.2024", "0:01:30", "FALSE"],
    ]
    workbook(data=rows).save(tmp_path / "table.xlsx")
    assert read(tmp_path / "table.xlsx")[0].to_dict("list") == {
        "price": [1.125, 2.5],
        "day": [datetime(2024, 1, 31), datetime(2024, 2, 28)],
        "took": [90_000, 90],
        "paid": [True, False],
    }


def test_parquet_keeps_its_types(tmp_path):
    table = pa.Table.from_pandas(pd.DataFrame({"soil": pd.Categorical([10, 70])}))
    more = {
        "price": [Decimal("1.125"), None],
        "rings": [[1], [2, 3]],
        "day": [date(2024, 1, 2), None],
        "card": [2**60 + 1, None],
        "took": [timedelta(minutes=1), timedelta(0)],
    }
    for name, values in more.items():
        table = table.append_column(name, pa.array(values))
    pyarrow.parquet.write_table(table, tmp_path / "table.parquet")
    assert read(tmp_path / "table.parquet")[0].iloc[0].to_dict() == {
        "soil": "10",
        "price": 1.125,
        "rings": [1],
        "day": datetime(2024, 1, 2),
        "card": str(2**60 + 1),
        "took": 60,
    }


def test_a_damaged_or_mislabelled_file_is_refused(tmp_path):
    workbook(data=rows_of(CLEAN)).save(path := tmp_path / "damaged.xlsx")
    with zipfile.ZipFile(path) as archive:
        member = archive.getinfo("xl/worksheets/sheet1.xml")
    start, data = member.header_offset + 30 + len(member.filename), path.read_bytes()
    path.write_bytes(data[:start] + bytes([255] * 30) + data[start + 30 :])
    for each in path, saved(tmp_path, TEXT, "text.xlsx"), saved(tmp_path, TEXT, "text.parquet"):
        with pytest.raises(ValueError, match="damaged, or not a readable"):
            read(each)


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, change(data))


def test_a_strict_workbook_and_escaped_characters_are_read(tmp_path):
    workbook(data=rows_of(CLEAN)).save(path := tmp_path / "table.xlsx")
    usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    rewritten(path, lambda data: re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", data))
    rewritten(path, lambda data: data.replace(b">sand<", b">sand_x000D_<", 1))
    assert_clean(read(path)[0])


def test_a_workbook_may_have_grouped_names_units_and_a_footer(tmp_path):
    header = [["Lab 3"], [], ["day", "mass", None], [None, "wet", "dry"], [None, "g", "g"]]
    rows = [[datetime(2024, 1, 1 + k), 5 + k % 4, 1.5 + k % 3] for k in range(12)]
    book = workbook(data=[*header, *rows, [], ["Scale", "XS-2"]])
    book.active.merge_cells("B3:C3")
    book.save(tmp_path / "table.xlsx")
    table, _ = read(tmp_path / "table.xlsx")
    assert (list(table), table.to_numpy().tolist()) == (["day", "mass wet", "mass dry"], rows)


def test_parquet_from_other_programs_keeps_its_meaning(tmp_path):
    keys, ids = [Decimal(10**19 + k) for k in range(2)], [UUID(int=k) for k in range(2)]
    frame = pd.DataFrame(
        {"month": pd.period_range("2020-01", periods=2, freq="M"), "band": pd.interval_range(0, 2)}
    )
    table = pa.Table.from_pandas(frame)
    more = {
        "until": pa.array([datetime(9999, 12, 31), datetime(1500, 1, 1)], pa.timestamp("us")),
        "key": pa.array(keys, pa.decimal128(38, 0)),
        "id": pa.array([each.bytes for each in ids], pa.uuid()),
    }
    for name, values in more.items():
        table = table.append_column(name, values)
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert read(tmp_path / "a.parquet")[0].to_dict("list") == {
        "month": ["2020-01", "2020-02"],
        "band": ["(0, 1]", "(1, 2]"],
        "until": [datetime(9999, 12, 31), datetime(1500, 1, 1)],
        "key": list(map(str, keys)),
        "id": list(map(str, ids)),
    }
    marked, _ = read(tmp_path / "a.parquet", missing=["9999-12-31"])
    assert marked.until.isna().tolist() == [True, False]


def test_a_named_range_of_row_labels_is_a_column(tmp_path):
    CLEAN.set_axis(pd.RangeIndex(100, 124, 2, name="plot")).to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")[0]["plot"].tolist() == list(range(100, 124, 2))


def test_an_infinite_date_is_refused(tmp_path):
    table = pa.table({"until": pa.array([0, 2**31 - 1], pa.date32())})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(ValueError, match="'until' has a date beyond the year 9999"):
        read(tmp_path / "a.parquet")


def test_a_type_that_arrow_lacks_is_refused_with_advice(tmp_path):
    pl.DataFrame({"n": pl.Series([1, 2], dtype=pl.Int128)}).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(ValueError, match=r"more than 64 bits.*Save that column as text"):
        read(tmp_path / "a.parquet")


def test_an_experiment_can_unpickle_a_parquet_table_without_arrow(tmp_path):
    frame = CLEAN.set_axis(list("abcdefghijkl")).convert_dtypes(dtype_backend="pyarrow")
    frame.to_parquet(tmp_path / "a.parquet")
    data = read_file(str(tmp_path / "a.parquet"), "region")
    assert b"pyarrow" not in pickle.dumps(data)
    assert data.X["count"].tolist() == CLEAN["count"].tolist()


def test_short_floats_and_decimals_are_the_numbers_that_they_show(tmp_path):
    cells = ["0.1", "2.02", "-999.9", "1.15"]
    types = {"short": pa.float32(), "dose": pa.float32(), "exact": pa.decimal128(30, 12)}
    columns = {name: pa.array(cells).cast(kind) for name, kind in types.items()}
    pyarrow.parquet.write_table(pa.table(columns | {"text": cells}), tmp_path / "a.parquet")
    table, notices = read(tmp_path / "a.parquet", missing=[-999.9], categorical=["dose"])
    numbers = {name: [0.1, 2.02, 1.15] for name in ("short", "exact", "text")}
    assert table.drop(index=2).to_dict("list") == numbers | {"dose": ["0.1", "2.02", "1.15"]}
    assert table.loc[2].isna().all()
    assert "where the file stores text, in 'text'" in notices


def test_a_time_past_midnight_is_no_date(tmp_path):
    book = workbook(data=[["worked", "days"], [0.5, 1], [1.25, 2]])
    book.active["A2"].number_format = book.active["A3"].number_format = "h:mm"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx")[0].worked.tolist() == [12 * 3600, 30 * 3600]
