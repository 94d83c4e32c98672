"""Files as people save them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from multicond.data import sheets
from multicond.data.sheets import read_sheet
from multicond.data.spreadsheet import as_csv
from multicond.data.tables import Roles, understand
from multicond.errors import InputError
from multicond.preprocessing import TableEncoder

CLEAN = pd.DataFrame(
    {
        "größe": [1234.5, -0.25, 3, np.nan, 5e-4, 6, 7, 8, 9, 10, 11, 12.125],
        "count": [3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
        "soil": ["clay, wet", "sand"] * 6,
        "region": ["NA", "None", "Ñu"] * 4,
    }
)
TEXT = CLEAN.to_csv(index=False)
EUROPEAN = CLEAN.to_csv(index=False, sep=";", decimal=",")


def read(tmp_path, contents, name="table.csv", decimal=None, encoding=None, **roles):
    (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return understand(
        read_sheet(tmp_path / name, ["region"], encoding), Roles("region", **roles), decimal
    )


def assert_clean(table):
    found = pd.concat([table.features, table.labels], axis=1).reset_index(drop=True)
    pd.testing.assert_frame_equal(found, CLEAN, check_dtype=False)


def with_column(cells, sep=","):
    return CLEAN.assign(extra=np.resize(cells, 12))[["extra", "region"]].to_csv(
        index=False, sep=sep
    )


@pytest.mark.parametrize(
    "contents",
    [
        TEXT,
        EUROPEAN,
        EUROPEAN.replace("1234,5", "1.234,5"),
        EUROPEAN.replace("1234,5", "1\u00a0234,5").replace("-0", "−0"),
        TEXT.replace("1234.5", '"1,234.5"'),
        CLEAN.to_csv(index=False, sep="\t", na_rep="NA"),
        CLEAN.to_csv(index=False, sep="|", na_rep="#N/A", quoting=1),
        CLEAN.to_csv(),
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("ö", "o\u0308"),
        "Survey of 2020, by region\n\n" + TEXT,
        "sep=;\nregion;;;\n;;;\n" + EUROPEAN,
        TEXT.replace("\n", "\n\n,,,\n", 3) + "\n \n",
        EUROPEAN.replace(";", "  ;  "),
        EUROPEAN.replace("\n", ";;\n"),
    ],
    ids=lambda _: "",
)
def test_delimited_variants_read_as_the_clean_file(tmp_path, contents):
    assert_clean(read(tmp_path, contents))


def test_workbooks_and_parquet_read_as_the_clean_file(tmp_path):
    with pd.ExcelWriter(tmp_path / "table.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "A title"
    CLEAN.astype({"soil": "category", "count": int}).to_parquet(tmp_path / "table.parquet")
    for name in "table.xlsx", "table.parquet":
        assert_clean(understand(read_sheet(tmp_path / name, ["region"]), Roles("region")))


def test_the_account_tells_all(tmp_path):
    more = CLEAN.assign(id=[f"{i * 7:03}" for i in range(12)], same=1, row=range(12))
    more.loc[0, "region"] = None
    assert read(tmp_path, more.to_csv(index=False)).account[1:] == [
        "Feature columns (3): 'größe', 'count', 'soil'.",
        "3 classes: 'NA' (3), 'None' (4), 'Ñu' (4).",
        "Gaps: 1 missing cells, 1 unlabelled rows.",
        "Encoded 'soil' as 2 categories.",
        "Left out 'id': it is not numeric and has 12 values.",
        "Left out 'same': it does not vary.",
        "Left out 'row': it numbers the rows.",
    ]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (
            TEXT.replace("9.0,5.0", "9.0,five"),
            "row 10, column 'count': 'five' is not a finite number",
        ),
        ("Title\n\n" + TEXT.replace("6.0,9.0", "inf,9.0"), "row 9, column 'größe': 'inf'"),
        (EUROPEAN.replace("7,0", "7.5"), "row 8, column 'größe': '7.5'"),
        (with_column(["1,234", "5,678"]), "'1,234' is ambiguous.*--decimal"),
        (with_column(["1.234", "5.678"], sep=";"), "'1.234' is ambiguous"),
        (TEXT.replace("count", "soil"), "more than one column called 'soil'"),
        (TEXT + "1,2\n", "row 14: it has 2 cells"),
        (TEXT + "1,2,sand,NA,5\n", "row 14: it has 5 cells"),
        (TEXT + '1,2,sand,"NA\n1,2,sand,NA\n', "row 14: a quotation mark is never closed"),
        (TEXT.splitlines()[0], "no rows of data"),
        ("", "empty"),
        (bytes(range(256)) * 9, "not text"),
        (CLEAN.assign(region="one").to_csv(), "1 classes"),
        (with_column(list("abcdefghijkl")), "No column can be a feature.*--text"),
    ],
    ids=lambda _: "",
)
def test_a_file_that_cannot_be_trusted_names_the_cause(tmp_path, contents, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, contents)


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet"])
def test_a_mislabelled_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="not a readable"):
        read(tmp_path, TEXT, name)


def test_options_settle_what_the_file_cannot(tmp_path):
    ambiguous = with_column(["1,234", "5,678"])
    assert read(tmp_path, ambiguous, decimal=",").features.extra.iloc[0] == 1.234
    assert read(tmp_path, ambiguous, decimal=".").features.extra.iloc[0] == 1234
    assert (
        read(tmp_path, with_column(["1", "2", "3+"]), categorical=["extra"]).features.extra.iloc[2]
        == "3+"
    )
    cyrillic = with_column(["яблоко", "груша"]).replace("Ñ", "N").encode("cp1251")
    assert read(tmp_path, cyrillic, encoding="cp1251").features.extra.iloc[0] == "яблоко"


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_past_a_limit_the_file_is_refused(tmp_path, monkeypatch, limit, suffix):
    path = tmp_path / f"table.{suffix}"
    getattr(CLEAN, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    monkeypatch.setattr(sheets, limit, 3)
    with pytest.raises(InputError, match="too large: the limit is 3"):
        read_sheet(path, [])


def test_categories_survive_other_readers_and_new_ones_are_gaps():
    encoder = TableEncoder().fit(
        pd.DataFrame({"flag": ["TRUE", "FALSE", None], "code": ["01", "02", "03"]})
    )
    with pytest.warns(UserWarning, match="new categories"):
        encoded = encoder.transform(pd.DataFrame({" code": [3, 9], "flag": [False, True]}))
    assert_array_equal(encoded, [[0, 0, 0, 1], [1, np.nan, np.nan, np.nan]])


def test_formulas_are_defused_and_numbers_left_alone():
    cells = ["=1+1", "+cmd", "-2+3", "@x", " =a", "\tb", "-1", "+1.5e3", "007", "a=b"]
    lines = as_csv(pd.DataFrame({"=head": cells})).splitlines()
    assert lines == [f"'{cell}" for cell in ["=head", *cells[:6]]] + cells[6:]


def test_a_row_of_dashes_is_left_out_with_a_notice(tmp_path):
    table = read(tmp_path, TEXT.replace("\n", "\n-,-,,\n", 1))
    assert_clean(table)
    assert "neither a label nor a feature" in table.account[-1]
