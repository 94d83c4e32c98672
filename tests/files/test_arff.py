"""Weka's format, as its specification describes it."""

import pandas as pd
import pytest
from scipy.io.arff import loadarff

from multicond.files.reading import read_batches
from multicond.files.sheet import ReadingOptions
from multicond.files.types.notation import Notation
from multicond.files.writing.copies import Filled, write_copy
from tests.support.table_files import read, saved

TEXT = r"""% Trees
@RELATION trees
@attribute 'owner\'s age' numeric
@attribute planted date "yyyyMMdd"
@attribute plot string
@ATTRIBUTE soil	{'a b', '?', "50\% sand",x}
@data % The rows follow.
1,20240131,007,'a b'
2.5	20240201	12	"a b"
?,?,?,'?',{5}

3,20240202,'1\n\u0032','50\% sand'
4,20240202,3,x%a comment
  {0 7, 1 20240101, 2 4}
"""


def test_every_kind_of_row_is_read(tmp_path):
    table, notices = read(saved(tmp_path, TEXT, "a.arff"))
    days = pd.to_datetime(["2024-01-31", "2024-02-01", "2024-02-02", "2024-02-02", "2024-01-01"])
    assert table.astype(object).fillna("gap").to_dict("list") == {
        "owner's age": [1, 2.5, "gap", 3, 4, 7],
        "planted": [*days[:2], "gap", *days[2:]],
        "plot": ["007", "12", "gap", "1\n2", "3", "4"],
        "soil": ["a b", "a b", "?", "50% sand", "x", "a b"],
    }
    assert "weights" in notices


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,20240131,", "1,", "row 8 .* 3 values for 4"),
        ("1,20240131", "one,20240131", "row 8 .*'one'"),
        ("sand'\n", "sand\n", "row 12 .* never closed"),
        ("plot string", "plot relational", "row 5 .* type of 'plot'"),
        ("2 4}", "9 4}", "row 14 .* sparse"),
    ],
)
def test_an_invalid_row_is_named(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=message):
        read(saved(tmp_path, TEXT.replace(old, new), "a.arff"))


def test_a_filled_copy_is_valid_for_another_reader(tmp_path):
    head = "@relation a\n@attribute n numeric\n@attribute on date yyyy/MM/dd\n"
    head += "@attribute said {'no answer','yes'}\n@data\n1.5,2024/01/31,'yes'\n"
    (sheet,) = read_batches(saved(tmp_path, f"{head}?,?,?\n", "a.arff"), [], ReadingOptions())
    values = {"n": 2.25, "on": pd.Timestamp(2024, 2, 1), "said": "no answer"}
    notations = {"n": Notation("number", ",", 2, "$"), "on": Notation("date"), "said": Notation()}

    def copy(values):
        fills = {name: pd.Series([value], [7]) for name, value in values.items()}
        write_copy(iter([Filled(sheet, fills, notations)]), tmp_path / "b.arff")

    copy(values)
    assert (tmp_path / "b.arff").read_text() == f"{head}2.25,2024/02/01,'no answer'\n"
    assert loadarff(tmp_path / "b.arff")[0]["said"][1] == b"no answer"
    with pytest.raises(ValueError, match="does not declare 'maybe'"):
        copy({"said": "maybe"})
