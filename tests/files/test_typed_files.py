"""Workbooks and Parquet."""

import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from multicond.files.reading import read_sheet
from multicond.files.sheet import ReadingOptions
from multicond.files.writing.filling import copy_with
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
    copy_with(read_sheet(path, [], ReadingOptions()), {}, {}, out)
    assert zipfile.Path(out, "xl/vbaProject.bin").read_bytes() == b"macros"


def test_the_sheet_is_the_visible_one_whose_header_has_the_label(tmp_path):
    codebook = [["column", "meaning"], *([name, "?"] for name in list(CLEAN) * 9)]
    book = workbook(old=rows_of(CLEAN[:5]), codebook=codebook, data=rows_of(CLEAN))
    book["old"].sheet_state, book.active = "hidden", 1
    book.save(path := tmp_path / "table.xlsx")
    assert read_sheet(path, ["region"], ReadingOptions()).worksheet == "data"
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
