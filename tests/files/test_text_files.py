"""Delimited text, as people save it."""

import csv
import os
import re
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from multicond.files import sheet
from multicond.files.formats import lines
from multicond.files.formats.dialects import Dialect
from tests.support.table_files import CLEAN, EUROPEAN, TEXT, assert_clean, read, saved, with_column

SPACED = CLEAN.to_csv(index=False, sep=" ", na_rep="NA")


@pytest.mark.parametrize(
    "contents",
    [
        TEXT,
        EUROPEAN,
        EUROPEAN.replace("1234,5", "1.234,5"),
        EUROPEAN.replace("1234,5", "1\u00a0234,5").replace("-0", "−0"),
        TEXT.replace("1234.5", '"1,234.5"'),
        CLEAN.to_csv(index=False, sep="\t", na_rep="NA"),
        CLEAN.to_csv(index=False, sep="|", na_rep="#N/A", quoting=csv.QUOTE_ALL),
        CLEAN.to_csv(index=False, na_rep=r"\N"),
        CLEAN.to_csv(index=False, na_rep="#DIV/0!"),
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.rstrip(),
        TEXT.replace("ö", "o\u0308").replace("Ñ", "N\u0303"),
        "Survey of 2020, by region\n\n" + TEXT,
        "Survey of 2020, by region, in the wet season\n" + TEXT,
        "sep=;\nregion;;;\n;;;\n" + EUROPEAN,
        TEXT.replace("\n", "\n\n,,,\n", 3) + "\n \n",
        TEXT + "Source: a survey\n",
        TEXT + ",,,\nSource: a survey,,,\n",
        TEXT.replace("\n6.0", f"\n{TEXT.splitlines()[0]}\n6.0"),
        EUROPEAN.replace(";", "  ;  "),
        CLEAN.to_csv(index=False, sep="\t", quoting=csv.QUOTE_ALL).replace("\t", ", "),
        EUROPEAN.replace("\n", ";;\n"),
        SPACED,
        "".join(f"  {line}\n" for line in SPACED.replace('" ', '"  \t ').splitlines()),
    ],
    ids=lambda _: "",
)
def test_variants_read_as_the_clean_file(tmp_path, contents):
    assert_clean(read(saved(tmp_path, contents))[0])


@pytest.mark.parametrize("cells", [["a text", "more, and more", "end"], [2.5, 1.0, 7.0]])
def test_one_column_beside_row_numbers_keeps_its_header(tmp_path, cells):
    table, _ = read(saved(tmp_path, pd.Series(cells, name="body").to_csv()))
    assert table["body"].tolist() == cells


def test_a_clean_file_has_no_notice_and_every_skipped_row_has_one(tmp_path):
    plain = CLEAN.drop(columns="region").to_csv(index=False)
    assert read(saved(tmp_path, plain))[1] == ""
    header = plain.splitlines()[0]
    _, notices = read(saved(tmp_path, f"A title\n{plain}{header}\n,,\n1,2,sand\nSee over\n"))
    for notice in "1 row of titles", "recurs, in row 15", "1 empty row", "notes .* row 18":
        assert re.search(notice, notices)


def test_valid_utf8_is_utf8_and_a_named_encoding_is_obeyed(tmp_path):
    text = "kind,n\n" + "SAIN,1\nÉTÊTÉ,2\n" * 40
    assert set(read(saved(tmp_path, text))[0].kind) == {"SAIN", "ÉTÊTÉ"}
    table, notices = read(saved(tmp_path, text.encode("cp1252")))
    assert set(table.kind) == {"SAIN", "ÉTÊTÉ"}
    assert "read as cp1252" in notices
    assert read(saved(tmp_path, text), encoding="latin-1")[0].kind[1] == "Ã\x89TÃ\x8aTÃ\x89"
    cyrillic = saved(tmp_path, "kind\nяблоко\n".encode("cp1251"))
    assert read(cyrillic, encoding="cp1251")[0].kind[0] == "яблоко"
    with pytest.raises(ValueError, match=r"cannot be read as utf-8\. Name its `encoding`"):
        read(cyrillic, encoding="utf-8")


@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "strays", [{2: '"old', 7: 'of 3"'}, {2: '"old'}, {11: '"old'}, {0: '"a', 1: '"b', 5: '"c'}]
)
def test_stray_quotes_swallow_no_row(tmp_path, delimiter, strays):
    notes = [strays.get(row, "sound") for row in range(12)]
    rows = zip(CLEAN["count"].astype(str), notes, CLEAN.region, strict=True)
    text = "".join(delimiter.join(row) + "\n" for row in [("count", "note", "region"), *rows])
    table, notices = read(saved(tmp_path, text))
    assert table.note.tolist() == notes
    assert table.region.tolist() == CLEAN.region.tolist()
    assert f"quotes that open in row{'s' * (len(strays) == 3)} {min(strays) + 2}" in notices


@pytest.mark.parametrize("delimiter", [",", "\t"])
@pytest.mark.parametrize(
    "text", ["a; b; c", "a, b, c", "Hello, you\nbye", 'say "no", twice', "C:\\dir\\", "a|b\n\nc"]
)
def test_documents_are_not_split(tmp_path, delimiter, text):
    table = pd.DataFrame({"text": [f"{i}x {text}" for i in range(12)], "topic": ["p", "q"] * 6})
    for columns in ["text", "topic"], ["topic", "text"], ["text"]:
        path = saved(tmp_path, table[columns].to_csv(index=False, sep=delimiter))
        pd.testing.assert_frame_equal(read(path)[0], table[columns])


@pytest.mark.parametrize("columns", [["text"], ["text", "name"], ["kind", "text"]])
def test_a_quote_that_closes_within_a_cell_is_stray_whatever_the_other_columns(tmp_path, columns):
    texts = ['"Jaws" was good', "plain", '"he said', "more", 'a 5" nail', "last"]
    table = pd.DataFrame({"text": texts, "name": list("uvwxyz"), "kind": list("aabbba")})[columns]
    text = "".join("\t".join(row) + "\n" for row in [columns, *table.to_numpy()])
    pd.testing.assert_frame_equal(read(saved(tmp_path, text))[0], table)
    pd.testing.assert_frame_equal(
        read(saved(tmp_path, text.partition('"he')[0].rpartition("\n")[0]))[0], table[:2]
    )


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("5.1,?,a\n" + "4.9,3.0,a\n4.7,3.2,b\n" * 5, ["column 1", "column 2", "column 3"], 11),
        ("".join(f"ham\tsee you at {i} then\n" for i in range(9)), ["column 1", "column 2"], 9),
        ("town,2000,2010,2015\nAby,5,7,1\nBro,6,3,9\n", ["town", "2000", "2010", "2015"], 2),
        (",h,kind\r\r\n0,1.5,a\r\r\n1,2.5,b\r\r\n", ["column 1", "h", "kind"], 2),
        (",town,n\nr0,Aby,N/A\nr1,Bro,2\nr2,Cam,3\n", ["column 1", "town", "n"], 3),
        ("# made by us, version two, today\nh,kind\n1.5,a\n2.5,b\n", ["h", "kind"], 2),
        ("# h,kind\n1.5,a\n2.5,b\n", ["# h", "kind"], 2),
        ("kind,h,,\na,1,8,3\nb,4,5,7\na,2,2,9\n", ["kind", "h", "column 3", "column 4"], 3),
        ("Order date\n2024-01-01 10:00\n2024-01-02 11:00\n", ["Order date"], 2),
        ("Weight kg\n4.85 kg\n3.2 kg\n", ["Weight kg"], 2),
    ],
)
def test_the_header_and_the_columns_are_where_a_reader_sees_them(tmp_path, text, names, n_rows):
    table, _ = read(saved(tmp_path, text))
    assert (list(table), len(table)) == (names, n_rows)


def test_backslashes_may_escape_quotes(tmp_path):
    notes = ["sound", 'tagged "keep", pruned', 'of 3"']
    table = CLEAN.assign(note=notes * 4)
    text = table.to_csv(
        index=False, quoting=csv.QUOTE_NONNUMERIC, doublequote=False, escapechar="\\"
    )
    pd.testing.assert_frame_equal(read(saved(tmp_path, text.replace('\n""', "\n\\N")))[0], table)


def test_row_names_become_the_index(tmp_path):
    named = CLEAN.set_axis([f"plot {letter}" for letter in "abcdefghijkl"])
    path = saved(tmp_path, named.to_csv(sep=" ", index_label=False, na_rep="NA"), "table.txt")
    pd.testing.assert_frame_equal(read(path)[0], named)


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}])
def test_a_first_row_of_data_is_not_taken_for_a_header(tmp_path, options):
    path = saved(tmp_path, CLEAN.to_csv(index=False, header=False, **options))
    table, notices = read(path)
    assert list(table) == ["column 1", "column 2", "column 3", "column 4"]
    assert_clean(table.set_axis(CLEAN.columns, axis=1))
    assert "header=True" in notices
    assert len(read(path, header=True)[0]) == 11


def test_years_are_a_header_unless_the_user_says_otherwise(tmp_path):
    path = saved(tmp_path, "town,2019,2020\nAby,5,7\nBro,6,3\n")
    table, notices = read(path)
    assert list(table) == ["town", "2019", "2020"]
    assert "header=False" in notices
    assert read(path, header=False)[0]["column 2"].tolist() == [2019, 5, 6]


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_no_detector_that_happens_to_be_installed_guesses_an_encoding(tmp_path, encoding):
    path = saved(tmp_path, ("kind,n\n" + "garçon,1\nüber,2\n" * 20).encode(encoding))
    with pytest.raises(
        ValueError, match=r"not text in Unicode or Windows-1252\. Name its `encoding`"
    ):
        read(path)
    assert set(read(path, encoding=encoding)[0].kind) == {"garçon", "über"}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-be"])
def test_the_encoding_is_judged_by_the_first_part_that_is_not_ascii(
    tmp_path, monkeypatch, encoding
):
    monkeypatch.setattr(lines, "BYTES_TO_DETECT", 64)
    text = "kind,n\n" + "ash,1\n" * 20 + "épicéa,2\n" * 20
    assert set(read(saved(tmp_path, text.encode(encoding)))[0].kind) == {"ash", "épicéa"}


def test_a_pipe_is_read_like_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        pool.submit(pipe.write_text, TEXT, "utf-8")
        assert_clean(read(pipe)[0])


def test_a_named_delimiter_is_obeyed(tmp_path):
    path = saved(tmp_path, "a^b,c\n1^x,y\n2^z,y\n")
    assert list(read(path)[0]) == ["a^b", "c"]
    assert list(read(path, delimiter="^")[0]) == ["a", "b,c"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (TEXT.replace("9.0,5", "9.0,five"), "row 10, column 'count': 'five' is not a finite"),
        ("Title\n\n" + TEXT.replace("6.0,9", "inf,9"), "row 9, column 'größe': 'inf'"),
        (TEXT.replace("clay, wet", "a\nb", 1).replace("9.0,5", "9.0,x"), "row 11, column 'count'"),
        (EUROPEAN.replace("7,0", "7.5"), "row 8, column 'größe': '7.5'"),
        (with_column(["1,234", "5,678"]), "'1,234' is ambiguous.*decimal="),
        (with_column(["1.234", "5.678"], sep=";"), "'1.234' is ambiguous"),
        (TEXT + "1,2\n", "row 14: it has 2 cells"),
        (TEXT + "1\n", "row 14: it has 1 cell"),
        (TEXT + "1,2,sand,NA,5\n", "row 14: it has 5 cells"),
        (TEXT + '1,2,"sand, wet,NA\n1,2,sand,NA\n', "row 14: a quotation mark is never closed"),
        ("id,price,kind\nA0,2,15,a\nA1,3,20,b\n", "row 2: it has 4 cells"),
        (TEXT.splitlines()[0], "no rows of data"),
        ("", "empty"),
        (" \n\n", "empty"),
        (bytes(range(256)) * 9, "not text"),
    ],
    ids=lambda _: "",
)
def test_a_file_that_cannot_be_trusted_names_the_cause(tmp_path, contents, message):
    with pytest.raises(ValueError, match=message):
        read(saved(tmp_path, contents))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_past_a_limit_the_file_is_refused(tmp_path, monkeypatch, limit, suffix):
    path = tmp_path / f"table.{suffix}"
    getattr(CLEAN, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    monkeypatch.setattr(sheet, limit, 3)
    with pytest.raises(ValueError, match="too large: the limit is 3"):
        read(path)


@given(st.lists(st.text('a,;"\\\n', min_size=1), min_size=2, max_size=5), st.booleans())
def test_the_cells_found_for_filling_are_those_that_were_read(cells, has_backslashes):
    dialect = Dialect(",", has_backslashes=has_backslashes)
    written = list(map(dialect.written, cells))
    text = ",".join(written) + "\nnext,row\n"
    grid, _ = dialect.grid(text, len(cells), lambda _: False, False)
    assert grid.iloc[0].tolist() == cells
    assert [cell[1] for cell in dialect.cells_at(text)] == written


@pytest.mark.parametrize(
    ("given_in", "expected"),
    [
        ("command", ["--date-order", "--decimal ,", "--header", "--no-header"]),
        ("function", ["`date_order`", '`decimal=","`', "`header=True`", "`header=False`"]),
        (
            "experiment",
            ["data.date_order", 'data.decimal: ","', "data.header: True", "data.header: False"],
        ),
    ],
)
def test_an_option_is_spelt_as_its_user_types_it(given_in, expected):
    spell = sheet.ReadingOptions(given_in=given_in).spell
    cases = ("date_order", None), ("decimal", ","), ("header", True), ("header", False)
    assert [spell(*case) for case in cases] == expected


def test_a_message_quotes_a_cell_that_looks_like_an_option_unchanged(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n3,5\n4,7\n--missing--,1\n")
    with pytest.raises(ValueError, match=r"'--missing--' is not a finite.* name it in `missing`"):
        read(tmp_path / "table.csv")
