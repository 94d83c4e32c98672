"""Reading dates and durations. Every function takes a column of text, in which a gap is null."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from multicond.files.texts import groups_in, in_one_piece, matches, sample_of

DURATION = (
    r"^-?(?:(?P<d>\d+) days?,? \+?)?(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))?$"
)
_GAP = r"(?:[-/.,年月년월 ]+|\.? de | of )"
DATE = (
    r"^(?P<weekday>\p{L}{2,}(?:-feira| den)?\.?,? )??"
    r"(?P<first>\d{1,4}|\p{L}{3,})(?P<th>st|nd|rd|th|er)?"
    rf"(?P<gap>{_GAP})(?P<second>\d\d?|\p{{L}}{{3,}})(?P<th2>st|nd|rd|th)?{_GAP}"
    r"(?P<third>\d{4}|\d\d?)[.日일]?(?:(?:T|:|,? +(?:at |um |à |- )?)"
    r"(?P<H>\d\d?)[:.h](?P<M>[0-5]\d)(?:[:.](?P<S>[0-5]\d)(?:[.,](?P<f>\d+))?)?"
    r"(?:\p{Zs}?(?P<p>[AaPp])\.?[Mm]\.?)?(?P<zone> ?(?P<name>[A-Z]{1,5})?"
    r"(?:(?P<sign>[-+−])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d)?)?(?: ?[(\[].+[)\]]| [A-Z]+)?))?$"
)
TIME_SLOT = r" \d\d?:\d\d ?- ?\d\d?:\d\d$"
"""In "2024-05-14 14:00-15:00", what follows the time is its end, and no offset."""
REARRANGED = {
    r"^(\d\d?)(\p{L}{3})(\d\d)": r"\1-\2-\3",  # 31JAN2024, as SAS writes it
    r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)": r"\1-\2-\3T\4:\5:\6",
    r"^(\p{L}+ \p{L}+ +\d\d?) (\d\d:.*) (\d{4})$": r"\1 \3 \2",  # as Unix puts the year last
}
HOURS_OF_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2}
HOURS_OF_ZONES |= {"EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "CDT": -5}
HOURS_OF_ZONES |= {"MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
"""Others, such as CST and IST, stand for several zones."""
LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "cs", "hu"]
LANGUAGES += ["ro", "tr", "id", "ru", "uk", "el"]
ORDERS = "dmy", "mdy", "ymd"
_DATE = regex.compile(DATE)


def is_date(cell: str) -> bool:
    if not (found := _DATE.match(cell)):
        return False
    words = [part.lower() for part in found.group("first", "second") if part.isalpha()]
    return any(all(word in _month_numbers(own) for word in words) for own in LANGUAGES)


def parse_durations(texts: pa.Array, sample: pa.Array) -> np.ndarray | None:
    """Return seconds, if every cell is like 1:05 or 1:05:30. The first number is the hours."""
    if not (matches(sample, DURATION).all() and matches(texts.drop_null(), DURATION).all()):
        return None
    parts = groups_in(in_one_piece(texts), DURATION)
    days, hours, minutes, seconds = (
        _numbers(pc.replace_substring(parts[u], ",", ".")) for u in "dhms"
    )
    clock, signs = 3600 * hours + 60 * minutes + seconds, np.where(matches(texts, "^-"), -1, 1)
    return np.where(days > 0, signs * 86_400 * days + clock, signs * clock)  # as Python writes them


def _numbers(digits: pa.Array) -> np.ndarray:
    """Return NaN where the cell did not match, and 0 where it lacks this part."""
    return pc.utf8_lpad(digits, 1, "0").cast(pa.float64()).to_numpy(False)


@cache
def _month_numbers(language: str) -> dict[str, int]:
    from babel.dates import get_month_names  # It is slow to import.

    names = [
        (name.lower().rstrip("."), number)
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, context, language).items()
    ]
    starts = {name[:length]: number for name, number in names for length in (3, 4)}
    unique = {s: n for s, n in starts.items() if all(m == n for a, m in names if a.startswith(s))}
    return unique | dict(names) | ({"mrz": 3} if language == "de" else {})


def _language_of(words: Collection[str]) -> str:
    if not words:
        return ""
    if all(word in _month_numbers("en") for word in words):
        return "en"
    return max(LANGUAGES, key=lambda own: sum(word in _month_numbers(own) for word in words))


class Dates:
    """A column of text, split into the parts of its dates."""

    def __init__(self, texts: pa.Array) -> None:
        distinct = in_one_piece(texts).dictionary_encode()
        self.cells, self.positions = distinct.dictionary, distinct.indices.fill_null(-1).to_numpy()
        for pattern, arranged in REARRANGED.items():
            if matches(sample_of(self.cells), pattern).any():
                self.cells = pc.replace_substring_regex(self.cells, pattern, arranged)
        self.parts = parts = groups_in(self.cells, DATE)
        fields = [pc.utf8_lower(parts[name]) for name in ("first", "second", "third")]
        self.is_word = [matches(field, r"^\D") for field in fields]
        self.is_year = [matches(field, r"^\d{4}") for field in fields]
        words = [field.filter(own) for field, own in zip(fields, self.is_word, strict=True)]
        self.language = _language_of(pc.unique(pa.concat_arrays(words)).to_pylist())
        months = _month_numbers(self.language) if self.language else {}
        self.fields = np.array([_looked_up(field, months) for field in fields])
        # Without a month's name, spaces and commas do not make a date.
        is_spaced = ~matches(parts["gap"], "[-/.年년]") & ~np.any(self.is_word, axis=0)
        hours, minutes, seconds = (_numbers(parts[unit]) for unit in "HMS")
        is_afternoon, has_half = (matches(parts["p"], own) for own in ("[Pp]", "."))
        is_wrong = is_spaced | (hours > np.where(has_half, 12, 24))
        hours = np.where(has_half, hours % 12 + 12 * is_afternoon, hours)
        microseconds = _numbers(pc.utf8_slice_codeunits(pc.utf8_rpad(parts["f"], 6, "0"), 0, 6))
        self.clock = 1e6 * (3600 * hours + 60 * minutes + seconds) + microseconds
        self.clock[is_wrong] = np.nan
        written = 60 * _numbers(parts["hours"]) + _numbers(parts["minutes"])
        written *= np.where(matches(parts["sign"], "[-−]"), -1, 1)
        if (matches(self.cells, TIME_SLOT) & (-written > 60 * hours + minutes)).all():
            self.clock[:] = np.nan
        named = 60 * _looked_up(parts["name"], HOURS_OF_ZONES)
        self.offsets = np.where(matches(parts["sign"], "."), written, named)
        """Minutes ahead of UTC, or NaN."""
        self.has_unknown_zone = np.isnan(self.offsets) & matches(parts["name"], ".")

    def usual_orders(self) -> list[str]:
        """Dots mean that the day is first, and only dashes are used with a short year first."""
        gaps = "".join(pc.unique(self.parts["gap"]).drop_null().to_pylist())
        return list(ORDERS[: 3 if "-" in gaps and not self.language else 2 if "/" in gaps else 1])

    def orders(self, order: str) -> np.ndarray:
        """Return the order of each distinct cell, which is ``order`` unless its parts show it."""
        is_day_first = self.is_word[1] & ((order != "ymd") | self.is_year[2])
        return np.select([self.is_year[0], self.is_word[0], is_day_first], ORDERS[::-1], order)

    def wall_times(self, order: str) -> np.ndarray:
        """Return each distinct cell's date and time, whatever its zone, or else NaT."""
        orders, cells = self.orders(order), np.arange(len(self.cells))
        at = [np.strings.find(orders, unit) for unit in "dmy"]
        day, month, year = (self.fields[own, cells] for own in at)
        is_year, is_word = np.array(self.is_year), np.array(self.is_word)
        year = np.where(is_year[at[2], cells], year, year + np.where(year < 69, 2000, 1900))
        is_valid = (month >= 1) & (month <= 12) & np.isfinite(day + year + self.clock) & (year > 0)
        is_valid &= ~is_word[at[0], cells] & ~is_word[at[2], cells]
        is_valid &= (orders == "ymd") | ~matches(self.parts["third"], r"^\d$")
        months = np.where(is_valid, 12 * (year - 1970) + month - 1, 0).astype("datetime64[M]")
        days = months + np.where(is_valid, day - 1, 0).astype("timedelta64[D]")
        is_valid &= days.astype("datetime64[M]") == months
        times = days + np.nan_to_num(self.clock).astype("timedelta64[us]")
        return np.where(is_valid, times, np.datetime64("NaT", "s"))

    def form(self, order: str, offset: float) -> str:
        """Return the format for ``strftime`` of the longest cell that has an offset, or none."""
        lengths = pc.utf8_length(self.cells).to_numpy() * ~np.isnat(self.wall_times(order))
        k = int(np.argmax(lengths * (1 + 100 * (self.offsets == offset))))
        found, own = _DATE.match(form := self.cells[k].as_py()), self.orders(order)[k]
        codes = {"weekday": "", "th": "", "th2": "", "M": "%M", "S": "%S", "f": "%f"}
        codes["H"] = "%I" if found["p"] else "%H"
        for j, (name, unit) in enumerate(zip(("first", "second", "third"), own, strict=True)):
            codes[name] = "%b" if self.is_word[j][k] else "%Y" if self.is_year[j][k] else f"%{unit}"
        spans = {found.span(name): code for name, code in codes.items() if found[name]}
        if found["p"]:
            spans[found.start("p"), found.start("zone")] = "%p"
        for (start, end), code in sorted(spans.items(), reverse=True):
            form = form[:start] + code + form[end:]
        return regex.sub(r"%b\.", "%b", form)


def _looked_up(texts: pa.Array, numbers: dict[str, int]) -> np.ndarray:
    """Return digits as their number, and a word as its entry in ``numbers``, or else NaN."""
    distinct = texts.dictionary_encode()
    cells = distinct.dictionary.to_pylist()
    found = [int(cell) if cell.isdecimal() else numbers.get(cell, np.nan) for cell in cells]
    return np.array([*found, np.nan])[distinct.indices.fill_null(-1).to_numpy()]


def resemble_dates(sample: pa.Array) -> bool:
    """Whether half of some cells are dates, in any one order."""
    if not matches(sample, r"\d").any():
        return False
    dates = Dates(sample)
    return any(np.isnat(dates.wall_times(own))[dates.positions].mean() <= 0.5 for own in ORDERS)


def iso_times(texts: pa.Array) -> np.ndarray | None:
    """Return a column's times if all are ISO 8601 with no offset, which Arrow reads quickly."""
    with suppress(pa.ArrowInvalid):
        texts[:20].cast(pa.timestamp("us"))
        return texts.cast(pa.timestamp("us")).to_numpy(False)
    return None
