"""What a cell means, and which columns become features."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from multicond.cli.training_table import with_copies_grouped
from multicond.files.reading import read_sheet
from multicond.files.roles import Roles, assign_roles
from multicond.files.sheet import ReadingOptions
from multicond.preprocessing import ColumnMatcher, TableEncoder, match_categories
from tests.support.table_files import CLEAN, TEXT, assert_clean, read, saved, with_column

DAY = pd.Timestamp


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (
            ["(1,200.50)", "$3", "-$4.25", "5.50-", "$ -", "- $6", "+ $7"],
            {},
            [-1200.5, 3, -4.25, -5.5, 0, -6, 7],
        ),
        (["12%", "1,5 %", "(5)%"], {}, [0.12, 0.015, -0.05]),
        (["1'234.5", "12,34,567", "1e-3", ".5", "+2"], {}, [1234.5, 1234567, 0.001, 0.5, 2]),
        (["1.234.567", "12"], {}, [1234567, 12]),
        (["1,234", "5,678"], {"decimal": ","}, [1.234, 5.678]),
        (["1,234", "5,678"], {"decimal": "."}, [1234, 5678]),
        (["1:00:05", "0:30", "-0:00:01.5", "100:00:00"], {}, [3605, 1800, -1.5, 360_000]),
        (["2024-01-31", "2024-02-01 10:30"], {}, [DAY(2024, 1, 31), DAY(2024, 2, 1, 10, 30)]),
        (["2024-01-01T01:00+01:00"], {}, [DAY(2024, 1, 1).tz_localize("UTC")]),
        (["01/02/2024", "13/02/2024"], {}, [DAY(2024, 2, 1), DAY(2024, 2, 13)]),
        (["1/2/24 3:00 PM", "2/13/24"], {}, [DAY(2024, 1, 2, 15), DAY(2024, 2, 13)]),
        (["01/02/2024"], {"date_order": "mdy"}, [DAY(2024, 1, 2)]),
        (["01.02.2024"], {}, [DAY(2024, 2, 1)]),
        (["Feb 1, 2024", "May 3, 2024"], {}, [DAY(2024, 2, 1), DAY(2024, 5, 3)]),
        (["01.02.2024"], {"date_order": "mdy"}, [DAY(2024, 1, 2)]),
        (["24-01-02"], {"date_order": "ymd"}, [DAY(2024, 1, 2)]),
        (["1 days 00:10:00"], {}, [87_000]),
        (["1700000000000001", "1700000000000007"], {}, [1700000000000001, 1700000000000007]),
        (["1", "2", "2-"], {}, ["1", "2", "2-"]),
        (["true", "false", "none"], {}, ["true", "false", "none"]),
        (["TRUE", "false"], {}, [True, False]),
        (["1", "01", "001"], {}, ["1", "01", "001"]),
        (["4000123412341234", "9999999999999999"], {}, ["4000123412341234", "9999999999999999"]),
        (["0", "1", "2", "3+"], {}, ["0", "1", "2", "3+"]),
        ([*"123456789", "A/5 21", "PC 17", "B 3"], {}, [*"123456789", "A/5 21", "PC 17", "B 3"]),
        (["1", "2", "many"], {"categorical": ["extra"]}, ["1", "2", "many"]),
    ],
)
def test_cells_are_read_as_they_are_meant(tmp_path, cells, options, expected):
    table, _ = read(saved(tmp_path, with_column(cells)), **options)
    assert table.extra[: len(cells)].tolist() == expected


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=9), st.sampled_from([",.", ".,", " ,"]))
def test_any_numbers_survive_any_marks(tmp_path_factory, values, marks):
    cells = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in values]
    table, _ = read(saved(tmp_path_factory.mktemp("numbers"), with_column(cells)))
    assert_allclose(table.extra[: len(values)].astype(float), [float(f"{v:.2f}") for v in values])


def test_the_whole_column_settles_its_mark_and_a_late_stray_is_found(tmp_path):
    lines = ["n;kind", *["1.250;a"] * 3001]
    assert read(saved(tmp_path, "\n".join([*lines, "2,5;b"])))[0].n[0] == 1250
    assert read(saved(tmp_path, "\n".join([*lines, "2.5;b"])))[0].n[0] == 1.25
    with pytest.raises(ValueError, match="row 3004, column 'n': 'x'"):
        read(saved(tmp_path, "\n".join([*lines, "2.5;b", "x;b"])))


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        (["01/02/2024"], "in another order. Give `date_order`"),
        (["24-01-02"], "in another order"),
        (["1:00:00", "1:10:00", "DNF"], "not every cell is a duration"),
        (["2024-01-02", "2024-02-30"], "row 3, column 'extra': '2024-02-30' is not a date"),
        (["elm", "ELM"], "'elm' and 'ELM' are different categories"),
        (["elm", "?"], "'?' is a category"),
    ],
)
def test_a_doubtful_column_stays_text_with_a_notice(tmp_path, cells, notice):
    table, notices = read(saved(tmp_path, with_column(cells)))
    assert table.extra[: len(cells)].tolist() == cells
    assert notice in notices


def test_named_words_are_gaps_in_any_column(tmp_path):
    table, _ = read(saved(tmp_path, with_column(["5", "-999", "NA"])), missing=["-999", "NA"])
    assert table.extra.dtype == "Int64"
    assert table.isna().sum().tolist() == [8, 4]


@pytest.mark.parametrize("word", ["Total", "合計", ""])
@pytest.mark.parametrize("place", [0, 12])
def test_totals_are_known_by_their_sums(tmp_path, word, place):
    lines = TEXT.splitlines()
    lines.insert(1 + place, f"{CLEAN.größe.sum():.1f},{CLEAN['count'].sum()},,{word}")
    table, notices = read(saved(tmp_path, "\n".join(lines)))
    assert_clean(table)
    assert f"totals in row {place + 2}" in notices


def test_rows_that_sum_up_go_with_the_totals_unless_they_are_wanted(tmp_path):
    means = f"{CLEAN.größe.mean():.1f},{CLEAN['count'].mean():.2f}"
    for summary in f"1303.4,52,,Total\n{means},,Mean\n", "118.5,52,,Total\nSource: ours,,,\n":
        assert_clean(read(saved(tmp_path, TEXT + summary))[0])
    assert len(read(saved(tmp_path, TEXT + "1303.4,52,,Total\n"), keep_totals=True)[0]) == 13
    assert len(read(saved(tmp_path, "n,kind\n" + "0,a\n" * 20 + "1,b\n1,b\n2,a\n"))[0]) == 23


def test_subtotals_go_too_and_a_word_among_numbers_may_head_them(tmp_path, random):
    table = pd.DataFrame({"n": range(12), "a": random.random(12), "b": random.integers(9, 99, 12)})
    sums = [part.sum().to_frame().T.assign(n="Sum") for part in (table[:5], table[5:], table)]
    text = pd.concat([table[:5], sums[0], table[5:], *sums[1:]]).to_csv(index=False)
    found, notices = read(saved(tmp_path, text))
    pd.testing.assert_frame_equal(found, table)
    assert "rows 7, 15, 16" in notices


def test_ordinary_rows_are_never_totals(tmp_path, random):
    for n_columns in 1, 2, 5:
        for values in random.poisson(1, (40, n_columns)), random.pareto(0.5, (40, n_columns)):
            text = pd.DataFrame(values).add_prefix("x").to_csv(index=False)
            assert len(read(saved(tmp_path, text))[0]) == 40


def prepared(folder, table, label="region", **roles):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    sheet = read_sheet(saved(folder, text), [label], ReadingOptions())
    return assign_roles(sheet, Roles(label, **roles), ReadingOptions())


def test_the_account_tells_all(tmp_path):
    more = CLEAN.assign(
        id=[f"{i * 7:03}" for i in range(12)], same=1, row=range(12), tick=["1.0", ""] * 6
    )
    more["region"] = [None, *[1, 2, 3] * 3, 1, 2]
    table = prepared(tmp_path, more)
    assert table.notices[1:] == [
        "Left out 'id': identifiers or free text, with a different value in most rows.",
        "Left out 'same': the same in every row.",
        "Left out 'row': row numbers, which could give the label away; --keep overrides this.",
        "Numbers (2): 'größe', 'count'.",
        "Categories (2): 'soil', 'tick'.",
        "Gaps: 1 cell.",
        "Task: classes. 'region' has 3: 1 (4), 2 (4), 3 (3). If they are amounts, give --task "
        "numbers.",
        "Unlabelled: 1 row.",
    ]
    assert table.features.tick.tolist() == ["1.0", ""] * 6


@pytest.mark.parametrize(
    ("numbers", "is_kept"),
    [
        ([0, 1, 2, 4, 5, 9, 10, 11, 12, 20, 21, 22], False),
        ([12, 11, 10, None, 8, 7, 6, 5, 4, 3, 2, 1], False),
        ([5, 3, 1, 2, 4, 6, 8, 7, 12, 11, 9, 10], False),
        ([0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9], False),
        ([2020] * 4 + [2021] * 4 + [2022] * 4, True),
        (np.arange(12) + 0.5, True),
    ],
)
def test_a_row_counter_is_left_out_unless_it_is_wanted(tmp_path, numbers, is_kept):
    assert ("n" in prepared(tmp_path, CLEAN.assign(n=numbers)).features) == is_kept
    assert "n" in prepared(tmp_path, CLEAN.assign(n=numbers), keep=["n"]).features


@pytest.mark.parametrize(
    ("labels", "asked", "task"),
    [
        ([1, 2, 3] * 4, None, "classes"),
        ([0.5, 1.5] * 6, None, "classes"),
        ([1, 2, 3] * 4, "numbers", "numbers"),
        (np.arange(12) ** 2, None, "numbers"),
        ([f"0:{i:02}:30" for i in range(12)], None, "numbers"),
    ],
)
def test_the_task_is_guessed_from_the_label(tmp_path, labels, asked, task):
    table = prepared(tmp_path, CLEAN.assign(region=labels), task=asked)
    assert table.task == task
    assert any(line.startswith(f"Task: {task}.") for line in table.notices)


@pytest.mark.parametrize(
    ("table", "roles", "message"),
    [
        (CLEAN.assign(region="one"), {}, "1 classes"),
        (CLEAN, {"task": "numbers"}, "'Ñu' is not a finite number"),
        (with_column(list("abcdefghijkl")), {}, "No column can be a feature.*--text"),
        (CLEAN, {"group": "region"}, "both --label and --group"),
        (CLEAN.reindex(columns=range(999), fill_value="a").add_prefix("x"), {}, "and 969 more.$"),
    ],
)
def test_a_table_that_cannot_be_learnt_from_names_the_cause(tmp_path, table, roles, message):
    with pytest.raises(ValueError, match=message):
        prepared(tmp_path, table, **roles)


def test_an_ignored_column_cannot_stop_the_reading(tmp_path):
    dirty = TEXT.replace("9.0,5", "9.0,five").replace("region", "REGION")
    assert list(prepared(tmp_path, dirty, ignore=["count"]).features) == ["größe", "soil"]


def test_a_mark_is_borrowed_only_from_measurements_and_with_a_notice(tmp_path):
    table = CLEAN[["region"]].assign(length=["7.198", "6.250"] * 6, picks=["1,2", "2,3", "1"] * 4)
    assert prepared(tmp_path, table, ignore=["picks"]).features.length.iloc[0] == 7.198
    assert "'length' ('7.198')" in " ".join(prepared(tmp_path, table).notices)


def test_a_row_of_dashes_is_left_out_with_a_notice(tmp_path):
    table = prepared(tmp_path, TEXT + "-,-,,\n")
    assert len(table.features) == 12
    assert "Left out 1 row with no label and no feature." in table.notices


def test_copies_share_a_group_and_rows_that_recur_by_chance_do_not(tmp_path, random):
    rows = pd.DataFrame(random.normal(size=(30, 3)), columns=list("abc")).assign(
        region=["p", "q"] * 15
    )
    table = with_copies_grouped(prepared(tmp_path, pd.concat([rows] * 2)), is_text=False)
    assert_array_equal(table.groups, np.tile(np.arange(30), 2))
    assert "Copies of other rows: 30 rows" in table.notices[-1]

    # Each copy is in another of the user's groups, which it joins to the first.
    both = pd.concat([rows] * 2).assign(site=np.arange(60) // 3)
    joined = with_copies_grouped(prepared(tmp_path, both, group="site"), is_text=False).groups
    assert_array_equal(joined, np.arange(60) // 3 % 10)

    common = pd.DataFrame(random.integers(3, size=(300, 4)), columns=[*"abc", "region"])
    assert with_copies_grouped(prepared(tmp_path, common), is_text=False).groups is None


def test_categories_survive_other_readers_and_new_ones_are_gaps():
    table = pd.DataFrame({"flag": ["TRUE", "FALSE", None], "code": ["01", "02", "03"]})
    other = pd.DataFrame({" code": [3, 9], "flag": [False, True]})
    with pytest.warns(UserWarning, match="new categories"):
        encoded = TableEncoder().fit(table).transform(other)
    assert_array_equal(encoded, [[0, 0, 0, 1], [1, np.nan, np.nan, np.nan]])
    matched = ColumnMatcher(min_count=1).fit(table).transform(other)
    assert matched.to_dict("list") == {"flag": ["FALSE", "TRUE"], "code": ["03", "9"]}


def test_a_number_matches_by_its_value_and_a_text_by_its_spelling():
    def matched(cells, categories):
        return match_categories(pd.Series(cells, dtype=object), categories).tolist()

    assert matched([0.1, Decimal("2.500"), -3], ["0.10", "2.5", "-3.0"]) == ["0.10", "2.5", "-3.0"]
    assert matched(["0.10", "1e-1", "0.2"], [0.1, 2.5]) == [0.1, 0.1, "0.2"]
    assert matched(["1.10", "2.1"], ["1.1", "2.10"]) == ["1.10", "2.1"]  # They may be versions.
    assert matched([1.1, True], ["1.10", "1.100", "1.0"]) == ["1.1", "True"]

    table = pd.DataFrame({"dose": ["0.50"] * 5 + ["1.10"] * 5 + ["1.100"]})
    doses = ColumnMatcher().fit(table).transform(table.astype(float)).dose
    assert doses.tolist() == ["0.50"] * 5 + ["1.1"] * 6


def test_the_encoder_keeps_padded_codes_ticks_and_dates_apart():
    days = pd.to_datetime(["1970-01-02 06:00", "1970-02-01 00:00", None])
    table = pd.DataFrame({"plot": ["001", "01", "1"], "tick": ["x", None, ""], "day": days})
    expected = [[1, 0, 0, 1, 1.25, 1, 4, 6], [0, 1, 0, 0, 31, 2, 6, 0], [0, 0, 1, 0, *[np.nan] * 4]]
    assert_array_equal(TableEncoder(split_dates=True).fit_transform(table), expected)
    common = TableEncoder(max_categories=2).fit(pd.DataFrame({"word": list("abbccc")}))
    assert common.categories_ == {"word": ["b", "c"]}


def test_the_matcher_stores_only_the_common_categories_that_a_reader_could_change():
    cells = (
        ["007"] * 5 + ["Oslo"] * 5 + ["TRUE"] * 5 + ["01"] * 5 + ["1", "0099", "ann@example.org"]
    )
    matcher = ColumnMatcher().fit(table := pd.DataFrame({"code": cells}))
    assert matcher.categories_ == {"code": ["007", "TRUE"]}
    assert matcher.transform(table)["code"].tolist() == cells
