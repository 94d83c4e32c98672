"""Reading dates and durations. Every function takes a column of text, in which a gap is null."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multicond.files.types.numbers import matches, sample_of

DURATION = r"^-?(?:(?P<d>\d+) days?,? )?(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))?$"
ISO_DATE = r"^\d{4}-\d\d?-\d\d?(?:[T ]\d\d?:.*)?$"
ROUGH_DATE = r"^(?:\d{1,4}[-/. ]+\w+(?:[-/. ]+|, )\d{2,4}|\pL+\.? \d\d?,? \d{4})(?:[ ,]+\d\d?:.*)?$"
FORMATS_BY_ORDER = {
    "dmy": ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d. %m. %Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"],
    "mdy": ["%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y", "%m/%d/%y", "%m-%d-%y", "%m.%d.%y"],
    "ymd": ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d"],
}
UNUSUAL_FORMATS = "%m.%d.%Y", "%m.%d.%y", "%y/%m/%d", "%y.%m.%d"
"""These are tried only if the user names their order."""
UNAMBIGUOUS_FORMATS = ["%Y/%m/%d", "%Y.%m.%d", "%d-%b-%Y", "%d-%b-%y"]
UNAMBIGUOUS_FORMATS += ["%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"]
TIME_FORMATS = "", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"


def parse_durations(texts: pa.ChunkedArray) -> np.ndarray | None:
    """Return seconds, if every cell is like 1:05 or 1:05:30. The first number is the hours."""
    if not all(
        matches(each, DURATION).sum() == _n_present(each) for each in (sample_of(texts), texts)
    ):
        return None
    parts = pc.extract_regex(pc.replace_substring(texts, ",", "."), DURATION)
    days, hours, minutes, seconds = (
        pc.utf8_lpad(pc.struct_field(parts, unit), 1, "0").cast(pa.float64()).to_numpy()
        for unit in "dhms"
    )
    return np.where(matches(texts, "^-"), -1, 1) * (
        86_400 * days + 3600 * hours + 60 * minutes + seconds
    )


def as_duration(seconds: float) -> str:
    """Return seconds as h:mm:ss."""
    minutes, rest = divmod(round(abs(seconds), 3), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}".rstrip("0").rstrip(".")
    return f"-{clock}" if seconds < 0 else clock


def _n_present(texts: pa.ChunkedArray) -> int:
    return len(texts) - texts.null_count


@dataclass(frozen=True)
class Dates:
    """One reading of a column as dates, with NaT where a cell has none."""

    values: pd.DatetimeIndex
    form: str
    """The ``strftime`` format for writing a new date in the column's style."""


def resemble_dates(texts: pa.ChunkedArray) -> bool:
    sample = sample_of(texts)
    return bool(2 * matches(sample, f"{ISO_DATE}|{ROUGH_DATE}").sum() > len(sample))


def parse_dates(texts: pa.ChunkedArray, order: str | None) -> list[Dates]:
    """Return the reading that parses the most cells, and a second if a different one ties."""
    distinct = pc.unique(texts).drop_null()
    cells = pd.Series(distinct.to_pylist(), dtype=object)
    usual = [
        form
        for of_order in FORMATS_BY_ORDER.values()
        for form in of_order
        if form not in UNUSUAL_FORMATS
    ]
    forms = UNAMBIGUOUS_FORMATS + (FORMATS_BY_ORDER[order] if order else usual)
    readings = [_parse_iso(cells, matches(pa.chunked_array([distinct]), ISO_DATE))]
    iso = readings[0].values
    for form in forms if iso.hasnans else ():
        if _parse_format(cells[iso.isna()][:50], form)[0].notna().any():
            # A spreadsheet turns only some of a column's texts into dates, which arrive as ISO.
            values, clock = _parse_format(cells, form)
            values = values.where(iso.isna(), iso.tz_localize(None))
            readings.append(Dates(values, form + clock))
    most = max(each.values.notna().sum() for each in readings)
    best = [each for each in readings if each.values.notna().sum() == most]
    best = best[:1] + [each for each in best[1:] if not each.values.equals(best[0].values)][:1]
    positions = pc.index_in(texts, distinct).fill_null(-1).to_numpy()
    return [Dates(each.values.take(positions, fill_value=pd.NaT), each.form) for each in best]


def _parse_iso(cells: pd.Series, is_iso: np.ndarray) -> Dates:
    """Parse ISO 8601 dates. Times with an offset are converted to UTC, and others are unchanged."""
    iso = cells.where(is_iso)
    values = pd.DatetimeIndex(pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True))
    known = values.dropna()
    if cells[is_iso].str.contains(r":.*(?:Z|[+-]\d\d(?::?\d\d)?)$").any():
        return Dates(values.as_unit("us"), "%Y-%m-%dT%H:%M:%SZ")
    clock = "" if known.equals(known.normalize()) else " %H:%M:%S"
    return Dates(values.tz_localize(None).as_unit("us"), f"%Y-%m-%d{clock}")


def _parse_format(cells: pd.Series, form: str) -> tuple[pd.DatetimeIndex, str]:
    """Return the cells' dates in one form, with any time of day, and the form of that time."""
    values, used = np.full(len(cells), np.datetime64("NaT", "us")), ""
    for clock in TIME_FORMATS:
        is_unparsed = np.isnat(values)
        found = pd.to_datetime(cells[is_unparsed], format=form + clock, errors="coerce")
        values[is_unparsed] = found.to_numpy("datetime64[us]")
        used = clock if found.notna().any() else used
    return pd.DatetimeIndex(values), used
