"""Files that the commands write."""

import os

import openpyxl
import pandas as pd
import pytest

from multicond.files.writing.by_suffix import write_table
from multicond.files.writing.safe_csv import as_csv
from multicond.utils.atomic import replacing, write_text

TABLE = pd.DataFrame({"=head": ["=1+1", "#N/A", None], "n": [1.5, None, 3]})


def test_formulas_are_defused_and_numbers_left_alone():
    cells = ["=1+1", "+cmd", "-2+3", "@x", " =a", "\tb", "-1", "+1.5e3", "007", "a=b"]
    lines = as_csv(pd.DataFrame({"=head": cells})).splitlines()
    assert lines == [f"'{cell}" for cell in ["=head", *cells[:6]]] + cells[6:]


def test_the_name_decides_the_format_and_text_stays_text(tmp_path):
    for name in "a.XLSX", "a.parquet", "a.tsv":
        write_table(TABLE, tmp_path / name)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "a.parquet"), TABLE)
    assert (tmp_path / "a.tsv").read_text().splitlines()[1] == "'=1+1\t1.5"
    cells = openpyxl.load_workbook(tmp_path / "a.XLSX").active
    assert list(cells.values) == [("=head", "n"), ("=1+1", 1.5), ("#N/A", None), (None, 3)]
    assert {cell.data_type for cell in cells["A"][:3]} == {"s"}


@pytest.mark.parametrize("text", ["a\x01b", "a" * 40_000], ids=["control", "long"])
def test_text_that_a_workbook_would_change_is_refused(tmp_path, text):
    with pytest.raises(ValueError, match="A2 is text that a workbook cannot hold"):
        write_table(pd.DataFrame({"a": [text]}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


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
