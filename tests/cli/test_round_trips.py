"""A cell that we did not fill goes out as it came in, and a model remembers how to read."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.formula import ArrayFormula

import multicond
from multicond.cli import main
from tests.support.table_files import read, rows_of, workbook

SUFFIXES = "csv", "tsv", "xlsx", "parquet"
PIECES = [
    *"=+-@'\",;|\t\n#_ 01.5eE",
    "ve",
    "$0.50",
    "x000D_",
    "é",
    "電",
    "\\",
    "TRUE",
    "NA",
    "\x01",
]
SPELLINGS = {
    "phone": ["+441234567", "+15551234"],
    "version": ["1.10", "1.1"],
    "sku": ["1E5", "2E3"],
    "card": ["4000123412341234", "9999999999999999"],
    "plot": ["007", "12"],
    "change": ["-$0.50", "+$2"],
    "result": ["-ve", "'-ve"],
    "picks": ["1,3", "2"],
    "exact": ["12345678901234.56789", "0.5"],
    "limit": ["<0.5", "1.5"],
    "seen": ["2024-01-31T10:00:00-08:00", "9999-12-31T00:00:00Z"],
}


def run(line):
    return main(line.split() + ["--cores", "1"] * line.startswith("fit"))


def output(capsys, line):
    capsys.readouterr()
    assert run(line) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has a model of a European file with units, a marker of gaps, and times at −08:00."""
    folder, random = tmp_path_factory.mktemp("notations"), np.random.default_rng(0)
    mass = random.uniform(1, 9, 300).round(2)
    at = pd.Timestamp(2024, 1, 1) + pd.to_timedelta(random.integers(0, 2000, 300), "h")
    table = pd.DataFrame(
        {
            "mass": [f"{each:.2f} kg".replace(".", ",") for each in mass],
            "share": [f"{each}%" for each in random.integers(10, 90, 300)],
            "trace": random.lognormal(-7, 0.3, 300).round(6),
            "depth": np.where(np.arange(300) % 10, random.integers(30, 99, 300), -999),
            "day": (at - pd.Timedelta(days=400)).strftime("%d/%m/%Y"),
            "at": at.strftime("%Y-%m-%dT%H:%M:%S-08:00"),
            "test": np.where(mass > 5, "+ve", "-ve"),
            "shop": np.where((at.hour >= 9) & (at.hour < 17), "open", "shut"),
        }
    )
    text = table.to_csv(sep=";", decimal=",", index=False, float_format="%.6f")
    (folder / "a.csv").write_text(text.replace("\n", "\n;;g;cm;;;;\n", 1))
    assert run(f"fit {folder}/a.csv --label shop --missing=-999 --out {folder}/model.npz") == 0
    return folder


@pytest.fixture
def here(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.npz").symlink_to(folder / "model.npz")
    return tmp_path


ROW = {"mass": "2,50 kg", "share": "40%", "trace": "0,0009", "depth": "50", "day": "13/02/2023"}
ROW |= {"at": "2024-01-10T12:00:00-08:00", "test": "-ve"}


def write_rows(*changes):
    pd.DataFrame([ROW | change for change in changes]).to_csv("new.csv", sep=";", index=False)


def test_a_later_file_is_read_as_the_models_table_was(here):
    write_rows({"mass": "1.250", "depth": "-999,0", "day": "01/02/2023", "at": "2024-01-10 12:00"})
    table, notices = read("new.csv", like=multicond.load("model.npz"))
    assert (table.mass[0], table.day[0]) == (1250, pd.Timestamp(2023, 2, 1))
    assert table["at"][0] == pd.Timestamp(ROW["at"])
    assert pd.isna(table.depth[0])
    assert "no offset for -08:00" in notices


def test_a_column_that_the_model_lacks_does_not_change_its_mark(here):
    write_rows({"mass": "1.250", "trace": "", "latitude": "51.5074"})
    assert read("new.csv", like=multicond.load("model.npz"))[0].mass[0] == 1250


def test_categories_stay_so_where_a_later_file_has_only_those_that_look_like_numbers(here):
    table = pd.DataFrame({"code": ["1.10", "1.1", "3+"] * 20, "x": np.arange(60) * 7 % 11})
    table.assign(y=[0, 1, 1] * 20).to_csv("a.csv", index=False)
    table[:2].assign(y=[0, 1]).to_csv("new.csv", index=False)
    assert run("fit a.csv --label y --categorical code --out own.npz") == 0
    later, _ = read("new.csv", like=multicond.load("own.npz"))
    assert (later.code.tolist(), later.y.tolist()) == (["1.10", "1.1"], [0, 1])


def test_a_later_offset_is_dropped_if_the_models_table_had_none(here):
    write_rows({"day": "2023-02-13T09:00:00+05:00"})
    table, notices = read("new.csv", like=multicond.load("model.npz"))
    assert table.day[0] == pd.Timestamp(2023, 2, 13, 9)
    assert "Dropped the zone" in notices


def test_a_remembered_marker_makes_no_row_a_heading(here):
    model = multicond.load("model.npz")
    model.notation_["missing"].append("refused")
    write_rows(dict.fromkeys(["mass", "share", "trace", "depth", "day", "at"], "refused"), {}, {})
    assert read("new.csv", like=model)[0].mass.isna().tolist() == [True, False, False]
    model.notation_["columns"]["mass"]["places"] = "many"
    with pytest.raises(ValueError, match="notation_ is damaged"):
        read("new.csv", like=model)


def test_a_typed_output_keeps_a_marker_of_gaps_among_its_numbers(here):
    write_rows({"depth": "-999"}, {"depth": "NA"}, {})
    assert run("predict model.npz new.csv --out out.xlsx") == 0
    assert cells_in("xlsx").depth.tolist() == [-999, "NA", 50]
    assert cells_in("xlsx").day[0] == datetime(2023, 2, 13)


def test_the_commands_read_it_so_too(here, capsys):
    write_rows({"depth": "-999"}, {"depth": ""}, {"depth": "", "at": "2024-01-10 12:00"})
    answers = output(capsys, "predict model.npz new.csv")
    assert answers.p_open.nunique() == 1
    assert set(answers.prediction) == {"open"}
    assert answers.depth[0] == -999


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mass": "5,5 lb"}, "'5,5 lb' is not in the unit of the model's table, which is 'kg'"),
        ({"depth": "5 m"}, "'5 m' is not in the unit of the model's table, which has none"),
        ({"share": "40"}, "the model's table had percent signs"),
    ],
)
def test_a_later_file_in_other_units_is_refused(here, capsys, change, cause):
    write_rows(change)
    assert run("predict model.npz new.csv") == 2
    assert cause in capsys.readouterr().err


def test_a_later_row_of_units_must_agree(here, capsys):
    write_rows({}, {"depth": "60"})
    text = (here / "new.csv").read_text()
    for unit, status in ("cm", 0), ("in", 2):
        (here / "new.csv").write_text(text.replace("\n", f"\n;;g;{unit};;;\n", 1))
        assert run("predict model.npz new.csv") == status
    assert "unit of 'depth' as 'in', but the model's table gave 'cm'" in capsys.readouterr().err


def test_a_later_file_that_shows_another_order_of_dates_gets_a_notice(here):
    write_rows({"day": "02/13/2023"}, {"day": "01/02/2023"})
    table, notices = read("new.csv", like=multicond.load("model.npz"))
    assert table.day.dt.month.tolist() == [2, 1]
    assert "another order than the model's table" in notices


def test_a_refit_forgets_the_file(here):
    model = multicond.load("model.npz").set_params(identifiers=None, max_iter=2, n_folds=2)
    model.fit(pd.DataFrame({"depth": np.arange(20) % 7}), np.arange(20) % 2)
    write_rows({"depth": "-999"})
    assert read("new.csv", like=model)[0].depth[0] == -999


def test_fills_have_the_notation_and_the_precision_of_the_models_table(here):
    write_rows({"trace": "0,0", "mass": "", "at": ""}, {"trace": "", "mass": "", "share": ""})
    assert run("impute model.npz new.csv --out filled.csv") == 0
    filled = pd.read_csv("filled.csv", sep=";", dtype=str)
    assert re.fullmatch(r"0,00[01]\d{3}", filled.trace[1])
    assert re.fullmatch(r"[1-4],\d\d kg", filled.mass[0])
    assert re.fullmatch(r"\d\d%", filled.share[1])
    assert re.fullmatch(r"2024-0\d-\d\dT\d\d:00:00-08:00", filled["at"][0])


def test_a_model_that_remembers_no_precision_fills_whole_numbers_as_such(here, capsys):
    model = multicond.load("model.npz")
    del model.notation_
    multicond.save(model, "plain.npz")
    write_rows(
        {"depth": "", "share": ""}, *({"depth": f"{k}", "share": f"{k}%"} for k in range(40, 49))
    )
    assert run("impute plain.npz new.csv") == 0
    _, share, _, depth, *_ = capsys.readouterr().out.splitlines()[1].split(";")
    assert re.fullmatch(r"\d\d", depth)
    assert re.fullmatch(r"\d\d,\d\d%", share)


def test_a_condition_is_read_as_the_models_table_was(here, capsys):
    drawn = output(capsys, "sample model.npz --rows 3 --given day=01/02/2023 --given mass=2,5")
    assert (set(drawn.day), set(drawn.mass)) == ({"2023-02-01"}, {2.5})


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "command",
    [
        "sample --rows 30 --gaps",
        "predict {} --explain",
        "impute {} --draws 2",
        "outliers {} --top 9",
    ],
)
def test_our_output_can_be_read_by_our_next_command(here, folder, capsys, command, suffix):
    name, options = command.format(folder / "a.csv").split(" ", 1)
    if name == "predict":
        write_rows({}, {"mass": "7,25 kg", "test": "+ve"})
        options = "new.csv --explain"
    assert run(f"{name} model.npz {options} --out out.{suffix}") == 0
    assert run(f"impute model.npz out.{suffix} --out again.csv") == 0
    assert "has not seen" not in capsys.readouterr().err
    table, _ = read("again.csv", like=multicond.load("model.npz"), categorical=["test"])
    assert table.mass.between(0.5, 10).all()
    assert table.share.between(0.05, 1).all()
    assert set(table.test) <= {"+ve", "-ve"}


@pytest.mark.parametrize("command", ["predict", "outliers --top 2"])
def test_our_decimal_points_do_not_change_the_mark_of_the_files_columns(here, command):
    write_rows({"sales": "1.250"}, {"sales": "84.361"})
    assert run(f"{command} model.npz new.csv --out out.csv") == 0
    assert sorted(read("out.csv")[0].sales) == [1250, 84361]


def save_as(table, suffix):
    """Write with pandas, which is another program than ours."""
    if suffix == "xlsx":
        escaped = table.replace({"_(?=x000D_)": "_x005F_", "\x01": "_x0001_"}, regex=True)
        book = workbook(data=rows_of(escaped))
        for cell in (cell for row in book.active for cell in row if isinstance(cell.value, str)):
            cell.data_type = "s"
        book.save("in.xlsx")
    elif suffix == "parquet":
        table.to_parquet("in.parquet")
    else:
        escaped = table.replace(r"^('+[\t\r]|'+\s*[=+\-@])", r"'\1", regex=True)
        escaped.to_csv(f"in.{suffix}", sep="," if suffix == "csv" else "\t", index=False)


def cells_in(suffix):
    """Read with another program than ours. Text must not start as a formula does."""
    if suffix == "parquet":
        return pd.read_parquet("out.parquet")
    if suffix == "xlsx":
        header, *rows = openpyxl.load_workbook("out.xlsx").active
        assert all(cell.data_type != "f" for row in rows for cell in row)
        table = pd.DataFrame(
            [[c.value for c in row] for row in rows], None, [c.value for c in header]
        )
        unescape = openpyxl.utils.escape.unescape
        return table.map(lambda cell: unescape(cell) if isinstance(cell, str) else cell)
    sep = "," if suffix == "csv" else "\t"
    table = pd.read_csv(f"out.{suffix}", sep=sep, dtype=str, keep_default_na=False)
    return table.replace(r"^'('*[\t\r]|'*\s*[=+\-@])", r"\1", regex=True)


@pytest.mark.parametrize("command", ["predict", "impute"])
@pytest.mark.parametrize("target", SUFFIXES)
@pytest.mark.parametrize("source", SUFFIXES)
def test_any_cell_survives_any_pair_of_formats(here, command, source, target):
    random = np.random.default_rng([SUFFIXES.index(source), SUFFIXES.index(target)])
    texts = {name: np.resize(cells, 40) for name, cells in SPELLINGS.items()}
    for k in range(3):
        texts[f"note {k}"] = [
            "".join(random.choice(PIECES, random.integers(1, 5))) for _ in range(40)
        ]
    numbers = {"ratio": random.random(40) + 1, "count": random.integers(-99, 99, 40)}
    known = ROW | {"depth": np.where(np.arange(40) % 4, 50.0, np.nan)}
    save_as(table := pd.DataFrame(known | texts | numbers), source)
    assert run(f"{command} model.npz in.{source} --out out.{target}") == 0
    found = cells_in(target)
    for name in *texts, "mass", "share", "at", "test":
        assert found[name].tolist() == table[name].tolist(), name
    rtol = 1e-15 if source == "xlsx" else 0  # openpyxl itself writes only 16 digits.
    np.testing.assert_allclose(found[list(numbers)].astype(float), table[list(numbers)], rtol)
    depths = pd.to_numeric(found.depth)
    assert depths[table.depth.notna()].eq(50).all()
    assert depths.notna().all() == (command == "impute")
    if target in ("xlsx", "parquet"):
        assert found["count"].dtype.kind == "i"


def test_no_text_that_we_write_runs_as_a_formula(here, capsys):
    notes = ["=1+1", "+cmd|x", "-2+3", "@x", " =a", "-ve", "-$0.50", "-1.5", "-"]
    pd.DataFrame(ROW | {"=note": notes}).to_parquet("new.parquet")
    written = output(capsys, "predict model.npz new.parquet")["'=note"].tolist()
    assert written == [f"'{note}" for note in notes[:6]] + notes[6:]


def test_no_fill_in_a_copy_runs_as_a_formula(here, capsys):
    write_rows({"test": ""})
    assert run("impute model.npz new.csv") == 0
    assert capsys.readouterr().out.endswith(";'-ve\n")


def test_an_integer_too_long_for_a_float_keeps_its_digits(here):
    write_rows({"depth": str(2**53 + 1)}, {"depth": ""})
    assert run("predict model.npz new.csv --out out.parquet") == 0
    assert int(pd.read_parquet("out.parquet").depth[0]) == 2**53 + 1


def test_an_early_date_goes_to_a_workbook_as_it_was_written(here):
    write_rows({"born": "1850-01-01"})
    assert run("predict model.npz new.csv --out out.xlsx") == 0
    assert cells_in("xlsx").born[0] == "1850-01-01"


def test_a_filled_workbook_keeps_its_formulas_their_values_and_its_chart(here, capsys):
    header = [*ROW, "twice"]
    typed = [2.5, 0.4, 0.0009, 50, datetime(2023, 2, 13), ROW["at"], "-ve"]
    rows = [[*typed, f"=2*D{k}"] for k in (2, 3, 4)]
    rows[1][0] = rows[1][4] = None
    rows[2][2] = '=IF(TRUE,"",1)'
    book, chart = workbook(data=[header, *rows]), BarChart()
    chart.add_data(Reference(book.active, 4, 2, 4, 4))
    book.active.add_chart(chart)
    book.save(data := io.BytesIO())
    with zipfile.ZipFile(data) as raw, zipfile.ZipFile("new.xlsx", "w") as calculated:
        for name in raw.namelist():  # Add the values that a spreadsheet would have stored.
            text = re.sub(rb"(\*D\d</f>)<v ?(/>|></v>)", rb"\1<v>0</v>", raw.read(name))
            text = text.replace(b' fullCalcOnLoad="1"', b"")
            calculated.writestr(name, text.replace(b'r="C4">', b'r="C4" t="str">'))
    assert run("impute model.npz new.xlsx --out out.xlsx") == 0
    notices = capsys.readouterr().err
    assert "Filled 2 cells" in notices
    assert "Left 1 cell unfilled, as each holds a formula" in notices
    with warnings.catch_warnings(action="ignore"):
        formulas, values = (openpyxl.load_workbook("out.xlsx", data_only=v).active for v in (0, 1))
    assert (formulas["H3"].value, values["H3"].value) == ("=2*D3", 0)
    assert formulas["C4"].value == rows[2][2]
    assert 1 < values["A3"].value < 5
    assert isinstance(values["E3"].value, datetime)
    assert zipfile.Path("out.xlsx", "xl/charts/chart1.xml").exists()
    assert run("outliers model.npz out.xlsx") == 0
    assert "never calculated" not in capsys.readouterr().err


def test_no_cell_in_the_range_of_an_array_formula_is_filled(here, capsys):
    rows = [[*ROW.values(), "x"] for _ in range(3)]
    rows[0][3], rows[1][3] = ArrayFormula("D2:D3", "=Z2:Z3"), "#N/A"
    workbook(data=[[*ROW, "note"], *rows]).save(data := io.BytesIO())
    with zipfile.ZipFile(data) as raw, zipfile.ZipFile("new.xlsx", "w") as calculated:
        for name in raw.namelist():
            calculated.writestr(name, re.sub(rb"<v ?(/>|></v>)", b"<v>50</v>", raw.read(name)))
    assert run("impute model.npz new.xlsx --out out.xlsx") == 0
    assert "Left 1 cell unfilled, as each holds a formula" in capsys.readouterr().err


def test_a_filled_time_has_the_type_of_the_others(here):
    rows = [[time(8 + k % 9, k), k * 7 % 11] for k in range(40)]
    workbook(data=[["start", "x"], *rows, [None, 3]]).save("a.xlsx")
    assert run("fit a.xlsx --out times.npz") == 0
    assert run("impute times.npz a.xlsx --out out.parquet") == 0
    assert time(8) <= pd.read_parquet("out.parquet").start[40] <= time(17)


def test_a_category_that_a_workbook_stores_as_a_number_is_filled_as_one(here, random):
    table = pd.DataFrame({"zip": random.choice([10001, 94110], 40), "x": random.random(40)})
    table["tick"] = np.where(table.x > 0.5, "x", None)
    workbook(data=rows_of(table.assign(zip=table.zip.mask(table.index == 1)))).save("a.xlsx")
    assert run("fit a.xlsx --categorical zip --out zips.npz") == 0
    assert run("impute zips.npz a.xlsx --out out.xlsx") == 0
    filled = pd.read_excel("out.xlsx", dtype=object)
    assert filled.zip[1] in (10001, 94110)
    assert filled.tick.isna().tolist() == table.tick.isna().tolist()
