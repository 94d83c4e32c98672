"""Numbers and dates as locales and agencies write them, and new values in the same way."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date
from babel.numbers import format_currency

from multicond.files.reading import read_sheet
from multicond.files.sheet import ReadingOptions
from multicond.files.types.whole_sheet import Typing
from tests.support.table_files import read, saved, with_column

GAP = np.nan


def column(folder, cells, **options):
    table, notices = read(saved(folder, with_column(cells)), **options)
    assert len(table) == 12
    return table.extra[: len(cells)], notices


@pytest.mark.parametrize(
    ("cells", "expected", "notice"),
    [
        (["3 kg", "4.5 KG", "0"], [3, 4.5, 0], "unit or currency in 'extra' ('3 kg')"),
        (["21.5°C", "-3 °C"], [21.5, -3], "unit or currency"),
        (["R$ 1.234,50", "-R$ 3,00"], [1234.5, -3], "unit or currency"),
        (["CHF 1'234.50", "CHF 12.–"], [1234.5, 12], "unit or currency"),
        (["Rs.100", "Rs. 1,00,000"], [100, 100_000], "unit or currency"),
        (["5 EUR", "6,5 €"], [5, 6.5], "unit or currency"),
        (["100.50 CR", "25.00 DR"], [100.5, -25], "flags beside"),
        (["1234 p", "12 e", "15", ":", ": c"], [1234, 12, 15, GAP, GAP], "flags beside"),
        (["12*", "13", "14 (p)", "15[e]"], [12, 13, 14, 15], "flags beside"),
        (["<0.5", "1.2", ">9", "4", "7"], [0.5, 1.2, 9, 4, 7], "limit for the value itself"),
        (["12%", "50%"], [0.12, 0.5], "percentages as fractions"),
    ],
)
def test_what_surrounds_a_number_is_dropped_with_a_notice(tmp_path, cells, expected, notice):
    values, notices = column(tmp_path, cells)
    np.testing.assert_array_equal(values.astype(float), expected)
    assert notice in notices


@pytest.mark.parametrize(
    "cells",
    [
        ["$3", "€4", "£5"],
        ["3 kg", "500 g"],
        ["1.2k", "500"],
        ["5 Mb", "6 MB"],
        ["101 b", "103 c"],
        ["30 s", "45 s", "2 d", "0"],
    ],
)
def test_numbers_in_different_units_stay_text_with_a_notice(tmp_path, cells):
    values, notices = column(tmp_path, cells)
    assert values.tolist() == cells
    assert "not in the unit of the other cells" in notices


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K"],
        ["<30", ">30", "NO"],
        ["+441234567", "+15551234567"],
        ["192.168.181.137", "192.168.100.254"],
        ["4WD", "2WD"],
        ["3 May", "14 May"],
        ["3 PM", "4 PM"],
        ["2024-05-14 09:00-10:00", "2024-05-15 10:00-11:00"],
        ["1. Single", "2. Married"],
        ["123-45-6789", "222-33-4444"],
    ],
)
def test_codes_that_have_digits_stay_text(tmp_path, cells):
    values, notices = column(tmp_path, cells)
    assert values.tolist() == cells
    assert "'extra'" not in notices


@pytest.mark.parametrize(
    ("locale", "currency"),
    [
        *(("en_US", "USD"), ("de_DE", "EUR"), ("fr_FR", "EUR"), ("de_CH", "CHF"), ("nl_NL", "EUR")),
        *(("pt_BR", "BRL"), ("sv_SE", "SEK"), ("pl_PL", "PLN"), ("en_IN", "INR"), ("da_DK", "DKK")),
    ],
)
def test_what_a_locale_writes_is_read_back(tmp_path, locale, currency):
    amounts = [1234567.5, -42.25, 0.5]
    for style in "standard", "accounting":
        cells = [format_currency(a, currency, locale=locale, format_type=style) for a in amounts]
        assert column(tmp_path, cells)[0].tolist() == amounts
    days = [pd.Timestamp(2024, month, 30 - month) for month in range(1, 13)]
    for style in "short", "medium", "long", "full":
        cells = [format_date(day, style, locale) for day in days]
        assert column(tmp_path, cells)[0].tolist() == days, cells


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("January 31st, 2024", "2024-01-31"),
        ("31JAN2024:10:00:00", "2024-01-31 10:00"),
        ("2024年1月31日", "2024-01-31"),
        ("12/31/9999", "9999-12-31"),
        ("1/31/2024 12:00:05\u202fAM", "2024-01-31 00:00:05"),
        ("2024/01/31 1:00:05 PM GMT+5:30", "2024-01-31 07:30:05Z"),
        ("Wed, 31 Jan 2024 10:00:00 +0100", "2024-01-31 09:00Z"),
        ("Wed Jan 31 10:00:00 +0000 2024", "2024-01-31 10:00Z"),
        ("31/Jan/2024:10:00:00 -0700", "2024-01-31 17:00Z"),
        ("2024-01-31 10:00:00.25 UTC", "2024-01-31 10:00:00.25Z"),
        ("2024-01-31 10:00 EST", "2024-01-31 15:00Z"),
        ("20240131T103000Z", "2024-01-31 10:30Z"),
    ],
)
def test_the_usual_spellings_of_a_time_are_read(tmp_path, cell, expected):
    assert column(tmp_path, [cell])[0][0] == pd.Timestamp(expected)


def test_a_missing_or_ambiguous_zone_gets_a_notice(tmp_path):
    times, notices = column(tmp_path, ["2024-01-01T01:00+01:00", "2024-01-01 12:00"])
    assert times.dt.hour.tolist() == [0, 12]
    assert "no offset for UTC, in 'extra' ('2024-01-01 12:00')" in notices
    times, notices = column(tmp_path, ["2024-01-01 12:00 IST"])
    assert times[0] == pd.Timestamp(2024, 1, 1, 12)
    assert "Dropped the zone" in notices


def test_durations_are_read_as_python_and_pandas_write_them(tmp_path):
    hours = [5, 34.5, -1]
    for kind in timedelta, pd.Timedelta:
        values, _ = column(tmp_path, [str(kind(hours=each)) for each in hours])
        assert (values / 3600).tolist() == hours


def test_where_a_file_has_both_marks_a_column_that_reads_either_way_is_refused(tmp_path):
    path = saved(tmp_path, 'amount,count,share\n"1.015,90",2.918,0.57\n"3,50",1.002,0.1\n')
    with pytest.raises(ValueError, match=r"'2\.918' is ambiguous"):
        read(path)
    table, notices = read(path, decimal=",")
    assert table.iloc[0].tolist() == [1015.9, 2918, 0.57]
    assert "'share' with the other mark" in notices


def test_a_bare_number_among_percentages_must_be_a_fraction(tmp_path):
    assert column(tmp_path, ["25%", "0", "0.5", "150%"])[0].tolist() == [0.25, 0, 0.5, 1.5]
    with pytest.raises(ValueError, match="'59' has no percent sign"):
        column(tmp_path, ["25%", "59", "50%"])


def test_a_column_that_reads_either_way_follows_the_others(tmp_path):
    table, _ = read(saved(tmp_path, "from,to\n01/02/2024,13/02/2024\n03/04/2024,05/04/2024\n"))
    assert table["from"].dt.month.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("cells", "marker"),
    [
        (["-999.000", "1.5"], "-999"),
        (["-999,00", "1,5"], "-999,0"),
        (["-999.0", "oak"], "-999"),
        (["-999%", "5%"], "-999"),
        (["9999-12-31 00:00:00", "2024-01-01 10:00:00"], "9999-12-31"),
    ],
)
def test_a_marker_of_gaps_matches_any_spelling(tmp_path, cells, marker):
    assert column(tmp_path, cells, missing=[marker])[0].isna().tolist() == [True, False]


@pytest.mark.parametrize(
    "cells",
    [
        ["-$0.50", "$12.25"],
        ["12,50 €", "-3,25 €"],
        ["12.5%", "0.5%"],
        ["31. März 2024", "01. Okt. 2024"],
        ["01/31/24 01:05 PM", "02/01/24 12:00 AM"],
        ["2024-01-31T10:00:00-08:00", "2024-02-01T23:30:00-08:00"],
        ["0001-01-01", "9999-12-31"],
        ["1:05:30", "-0:00:01.5"],
        ["TRUE", "FALSE"],
    ],
)
def test_a_value_is_written_as_its_column_had_it(tmp_path, cells):
    options = ReadingOptions()
    typed = Typing(options, {})(read_sheet(saved(tmp_path, with_column(cells)), [], options))
    assert list(map(typed.notations["extra"].write, typed.frame.extra[:2])) == cells
