"""Where the table is in a file: its header's rows, and the notes around it."""

import numpy as np
import pandas as pd
import pytest

from multicond.files.formats import lines as text_lines
from tests.support.table_files import read, saved

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "well": [f"W{k}" for k in range(40)],
        "dose": RANDOM.integers(100, size=40),
        "mass": RANDOM.integers(1, 400, 40) / 4 + 0.1,
        "side": ["north", "south"] * 20,
        "days": RANDOM.integers(9, size=40),
    }
)
HEADER, *ROWS = TABLE.to_csv(index=False).splitlines()
SPECTRUM = [f"{400 + 2.5 * k},{k * 7 % 11 / 8}" for k in range(30)]


def read_lines(folder, lines, **options):
    return read(saved(folder, "\n".join(lines) + "\n"), **options)


def padded(lines):
    return [line + "," * (4 - line.count(",")) for line in lines]


LAYOUTS = {
    "units": [HEADER, ",ml,g,,d", *ROWS],
    "questions and ids": [HEADER, "Well?,Dose?,Mass?,Side?,Days?", "#1a,#2b,#3c,#4d,#5e", *ROWS],
    "a question that is its name": [HEADER, "Which well?,dose,mass,Which side?,days", *ROWS],
    "pandas' levels": [HEADER.replace("well", "Field"), "Plate,A,A,A,A", "well,,,,", *ROWS],
    "statistics below": [HEADER, *ROWS, "", "Median,50,48.1,,4", "Count,40,40,40,40"],
    "footnotes": [HEADER, *ROWS, "Source: our lab", "Figures are provisional"],
    "no units": [HEADER, ",-,-,,-", *ROWS],
    "one unit": [HEADER, ",$,-,,", *ROWS],
    "one dash": [HEADER, ",,-,,", *ROWS],
    "a ruled line": [HEADER, "---,---,---,---,---", *ROWS],
    "names and values": ["Run,17", "User,lab", "", HEADER, *ROWS, "", "Rows,40", "Machine,D-1"],
    "a long preamble": [*(f"key{k},value {k}" for k in range(120)), "", HEADER, *ROWS],
    "a table above": ["acct,from,to,in,sum", "A1,2024-01-01,2024-02-01,EUR,3.5", "", HEADER, *ROWS],
    "a table below": [HEADER, *ROWS, "", "side,mean,spread", "north,1.2,0.3", "south,1.4,0.2"],
    "sections": [HEADER, *ROWS[:20], "", "The second plate", *ROWS[20:]],
    "pages": ["Report", "", HEADER, *ROWS[:20], "", "Page 1 of 2", "", HEADER, *ROWS[20:]],
    "comments": ["# made today", "# by a, b", HEADER, *ROWS[:9], "# paused, twice", *ROWS[9:]],
}


@pytest.mark.parametrize("pad", [list, padded], ids=["ragged", "padded"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_table_is_the_main_block(tmp_path, layout, pad):
    table, notices = read_lines(tmp_path, pad(LAYOUTS[layout]))
    pd.testing.assert_frame_equal(table, TABLE)
    assert "Skipped" in notices or "rows for the header" in notices


@pytest.mark.parametrize("above", [["Lamp,UV", "Gain,2", ""], ["Lamp,UV", "Gain,2"], ["By:,lab"]])
def test_notes_may_be_as_wide_as_a_table_of_two_columns(tmp_path, above):
    table, _ = read_lines(tmp_path, [*above, "nm,absorbed", *SPECTRUM, "", "Done,yes", "Points,30"])
    assert (list(table), len(table), table.nm[0]) == (["nm", "absorbed"], 30, 400)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            ["id,Sales,,Costs,", ",Q1,Q2,Q1,Q2"],
            ["id", "Sales Q1", "Sales Q2", "Costs Q1", "Costs Q2"],
        ),
        (
            [",in,,out,", "id,2019,2020,2019,2020"],
            ["id", "in 2019", "in 2020", "out 2019", "out 2020"],
        ),
        (["id,a,a,b,b", ",x,y,x,y"], ["id", "a x", "a y", "b x", "b y"]),
        ([",a,a,b,b", ",x,y,x,y", "id,,,,"], ["id", "a x", "a y", "b x", "b y"]),
        (["id,1/22/20,1/23/20,2020-02,2020Q2"], ["id", "1/22/20", "1/23/20", "2020-02", "2020Q2"]),
        (["id,a,a,a 2,a"], ["id", "a", "a 3", "a 2", "a 4"]),
    ],
)
def test_every_column_gets_a_name_of_its_own(tmp_path, random, header, names):
    rows = [f"P{k}," + ",".join(map(str, random.integers(99, size=4))) for k in range(20)]
    table, _ = read_lines(tmp_path, header + rows)
    assert (list(table), len(table)) == (names, 20)


def test_a_survey_of_ticks_and_choices_has_two_header_rows(tmp_path):
    header = ["Pet?,Owns,,,Town", "Response,Car,Bike,Boat,Response"]
    rows = [
        f"{'yes' if k % 3 else 'no'},{'Car' * (k % 2)},{'Bike' * (k % 3 > 0)},"
        f"{'Boat' * (k % 5 > 2)},{'AB'[k % 4 > 1]}"
        for k in range(40)
    ]
    table, _ = read_lines(tmp_path, header + rows)
    assert (list(table), len(table)) == (["Pet?", "Owns Car", "Owns Bike", "Owns Boat", "Town"], 40)


def test_the_user_settles_the_number_of_header_rows(tmp_path):
    lines = [HEADER, "1,2,3,4,5", *ROWS]
    assert len(read_lines(tmp_path, lines)[0]) == 41
    pd.testing.assert_frame_equal(read_lines(tmp_path, lines, header_rows=2)[0], TABLE)
    with pytest.raises(ValueError, match=r"row 2, column 'dose': 'ml'.*give `header_rows`"):
        read_lines(tmp_path, LAYOUTS["units"], header_rows=1)
    assert read_lines(tmp_path, ["a,b", "c,d"], header_rows=0)[0].shape == (2, 2)
    with pytest.raises(ValueError, match="contradicts"):
        read_lines(tmp_path, lines, header_rows=2, header=False)


def test_header_rows_may_be_counted_from_the_top_of_the_file(tmp_path):
    above = ["Title,Prices", "Code,D7G7", "Unit,%", "Released,17-07-2024", "Next,14 May 2025"]
    table, _ = read_lines(tmp_path, [*above, "Notes,", *SPECTRUM], header_rows=6)
    assert (table.columns[1], len(table)) == ("Prices", 30)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER, "W0,five,0.3,north,1", *ROWS], "row 2, column 'dose': 'five'"),
        (["well,a,b", "W0,ND,ND", *(f"W{k},{k % 7},{k % 5}" for k in range(1, 30))], "row 2.*'ND'"),
        ([HEADER, "W77,ND,ND,,ND", *ROWS], "row 2, column 'dose': 'ND'"),
        ([HEADER, *ROWS[:9], "W99,4,0.3", *ROWS[9:]], "row 11: it has 3 cells"),
        ([HEADER, *ROWS[:9], "W99", *ROWS[9:]], "row 11: it has 1 cell"),
        ([HEADER, *ROWS, "W99,4"], "row 42: it has 2 cells"),
    ],
)
def test_a_damaged_row_is_no_note(tmp_path, lines, message):
    with pytest.raises(ValueError, match=message):
        read_lines(tmp_path, lines)


@pytest.mark.parametrize(
    "lines",
    [
        [
            "town,a,b,c",
            *(f"{'AB'[k % 2]},{k % 7},{k % 5},{k % 3}" for k in range(40)),
            "Los Altos,,,",
            "#fun,,,",
            "",
            "c,,,",
        ],
        [
            "a,b,c",
            "zebra,violet,huge",
            *(
                f"{'cat' if k % 2 else 'dog'},{'red' if k % 3 else 'blue'},{'LS'[k % 5 > 1]}"
                for k in range(40)
            ),
        ],
        [HEADER, *ROWS, "", "W77,,,,", "W78,3,,,"],
        ["a,b", "z,y", *(f"{'ab'[k % 2]},{'cde'[k % 3]}" for k in range(40))],
        ["text,y,z", *(f"Re: mail {k} of many,a,b" for k in range(40)), "Re: no label,,"],
        ["a,b", "1,2", "2,3", "3,1", "6,6"],
        ["a,b", *(f"{'+-'[k % 2]},{'+-'[k % 3 > 0]}" for k in range(40))],
        ["n,a,b", "w,100,20", "x,200,30", "y,300,10", "z,600,60"],
    ],
)
def test_an_unusual_row_of_data_is_kept(tmp_path, lines):
    assert len(read_lines(tmp_path, lines)[0]) == sum(map(bool, lines)) - 1


@pytest.mark.parametrize(
    "lines",
    [
        ["n,a,b", "x,1,2", "y,2,3", "z,3,1", "Summe,6,6"],
        ["a,b", "12.37,2.11", "45.10,3.25", "3.99,1.07", "61.46,6.43"],
    ],
)
def test_a_total_of_a_few_rows_needs_a_label_or_many_digits(tmp_path, lines):
    assert len(read_lines(tmp_path, lines)[0]) == 3


@pytest.mark.parametrize(
    ("last", "n_rows"),
    [
        (["Total,1300"], 41),  # It counts the cell that is withheld.
        (["Grand total,600"], 41),  # It skips the rows that a filter hides.
        (["Mean,29.5", "SD,11.7", "N,40"], 41),
        (["Total,13"], 42),
        (["Mean,45"], 42),
        (["Average,3", *["ash,30"] * 5, "Average,29"], 48),
    ],
)
def test_a_labelled_summary_needs_its_numbers_and_a_label_of_its_own(tmp_path, last, n_rows):
    rows = [f"{['ash', 'elm'][k % 2]},{10 + k}" for k in range(40)]
    assert len(read_lines(tmp_path, ["tree,count", "oak,:", *rows, *last])[0]) == n_rows


@pytest.mark.parametrize(
    ("lines", "first_row"),
    [
        ([f"SHOP {k % 4};-{k},10" for k in range(1, 30)], ["SHOP 1", -1.1]),
        ([f"{k},5;{k * 3 % 7},25" for k in range(30)], [0.5, 0.25]),
        (["Account;DE1", "", *(f"a{k % 3};{k},5;EUR" for k in range(30))], ["a0", 0.5, "EUR"]),
        (["# from the lamp", *SPECTRUM], [400, 0]),
        (["id,tags", *(f"{k},a;b;c" for k in range(30))], [0, "a;b;c"]),
        (["price", *(f"{k},{k % 9 + 1}" for k in range(1, 30))], [1.2]),
        (["# t x", *(f"{k} 0.{k % 7}5" for k in range(30))], [0, 0.05]),
        (["x y z", *(f"{k * 7 % 13}  0.5 1,5" for k in range(30))], [0, 0.5, 1.5]),
    ],
)
def test_the_delimiter_gives_the_best_typed_columns(tmp_path, lines, first_row):
    assert read_lines(tmp_path, lines)[0].iloc[0].tolist() == first_row


def test_notes_are_the_same_wherever_a_batch_ends(tmp_path, monkeypatch):
    footer = ["", "Source,Statistics office", "Rows,40", "side,mean,spread", "north,1.2,0.3"]
    monkeypatch.setattr(text_lines, "CHARACTERS_TO_MEASURE", 1)
    for size in range(len("\n".join([HEADER, *ROWS])) - 20, 1000, 9):
        monkeypatch.setattr(text_lines, "BATCH_CHARACTERS", size)
        pd.testing.assert_frame_equal(read_lines(tmp_path, [HEADER, *ROWS, *footer])[0], TABLE)
