"""Files that the commands write."""

import errno
import os
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from multicond.files.reading import read_sheet
from multicond.files.sheet import ReadingOptions
from multicond.files.writing.tables import write_table
from multicond.utils.atomic import replacing, write_text
from multicond.utils.formulas import as_csv

TABLE = pd.DataFrame({"=head": ["=1+1", "#N/A", None], "n": [1.5, None, 3]})


def test_formulas_are_defused_and_numbers_left_alone():
    cells = ["=1+1", "+cmd", "-2+3", "@x", " =a", "\tb", "-1", "+1.5e3", "007", "a=b"]
    lines = as_csv(pd.DataFrame({"=head": cells})).splitlines()
    assert lines == [f"'{cell}" for cell in ["=head", *cells[:6]]] + cells[6:]


def test_the_name_decides_the_format_and_text_stays_text(tmp_path):
    for name in "a.XLSX", "a.parquet", "a.tsv":
        write_table([TABLE], tmp_path / name)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "a.parquet"), TABLE)
    assert (tmp_path / "a.tsv").read_text().splitlines()[1] == "'=1+1\t1.5"
    cells = openpyxl.load_workbook(tmp_path / "a.XLSX").active
    assert list(cells.values) == [("=head", "n"), ("=1+1", 1.5), ("#N/A", None), (None, 3)]
    assert {cell.data_type for cell in cells["A"][:3]} == {"s"}


def test_a_workbook_gets_as_text_what_it_would_change(tmp_path):
    cells = [datetime(1850, 1, 2), 4000123412341234, "a\uffff\x01\rb", "_x000D_", 0.1 + 0.2, 12]
    write_table([pd.DataFrame({"a": cells, "b": 1}, dtype=object)], tmp_path / "a.xlsx")
    assert read_sheet(tmp_path / "a.xlsx", ["a"], ReadingOptions()).cells.a.tolist() == [
        "1850-01-02",
        "4000123412341234",
        *cells[2:],
    ]


def test_a_workbook_gets_all_of_a_list_and_no_digits_that_a_float32_lacks(tmp_path):
    table = pa.table({"list": [list(range(1500))], "short": pa.array([2.02], pa.float32())})
    write_table([table.to_pandas(types_mapper=pd.ArrowDtype)], tmp_path / "a.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert row == (str(list(range(1500))), 2.02)


def test_text_too_long_for_a_workbook_is_refused(tmp_path):
    with pytest.raises(ValueError, match="cannot hold the 40,000 characters"):
        write_table([pd.DataFrame({"a": ["a" * 40_000]})], tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_mixture_of_types_and_a_long_number_are_written_in_full(tmp_path):
    table = pd.DataFrame({"a": [datetime(2024, 1, 2), 5], "b": [123456789012.0, 0.5]})
    write_table([table], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "a,b\n2024-01-02 00:00:00,123456789012\n5,0.5\n"


def test_our_numbers_are_never_taken_for_thousands(tmp_path):
    write_table([pd.DataFrame({"a": [1.234, 5, 67.891], "b": [0.5, 1.234, 2]})], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "a,b\n1.2340,0.5\n5,1.234\n67.8910,2\n"


@pytest.mark.parametrize("fault", ["absent", "invalid"])
def test_a_file_is_replaced_where_its_group_cannot_be_set(tmp_path, monkeypatch, fault):
    def refuse(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "chown", refuse)
    if fault == "absent":
        monkeypatch.delattr(os, "chown")
    (tmp_path / "a.txt").write_text("old")
    write_text(tmp_path / "a.txt", "new")
    assert (tmp_path / "a.txt").read_text() == "new"


def test_a_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write_text(path, "new")
    assert path.read_text() == "old"


def test_a_link_and_a_mode_are_kept(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_text(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with replacing(pipe) as path:
        assert path == pipe
    assert pipe.is_fifo()
