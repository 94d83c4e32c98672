"""The words and numbers that mark a missing cell."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

ERROR_CODES = [r"\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
ERROR_CODES += ["#SPILL!", "#CALC!"]
"""What databases and spreadsheets write in place of a value. They are gaps in any column."""
_WORDS = ["na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "?", ".", "..", "..."]
_WORDS += [
    "…",
    "-",
    "--",
    "–",
    "—",
    "#nv",
    "#wert!",
    "#valeur!",
    ":",
    *(f": {c}" for c in "bcdnuz"),
]
GAP_WORDS = {spell(word) for word in _WORDS for spell in (str.lower, str.upper, str.title)}
GAP_WORDS |= {"NaN", "NaT", "0000-00-00", "0000-00-00 00:00:00", *ERROR_CODES}
"""These are gaps among numbers and dates, but not among categories."""


def marked_numbers(markers: Collection[str]) -> np.ndarray:
    """Return the user's markers that are numbers, with either decimal mark."""
    spelt = pd.Series([re.sub(r",(?!\d{3}$)", ".", marker) for marker in markers], dtype=object)
    return pd.to_numeric(spelt, errors="coerce").dropna().to_numpy(float)


def spellings_of(markers: Collection[str]) -> list[str]:
    """Return the markers as a column of text may have them: -999 also as -999.0 and -999,00."""
    whole = [f"{number:.0f}" for number in marked_numbers(markers) if number % 1 == 0]
    numbers = [digits + end for digits in whole for end in ("", ".0", ",0", ".00", ",00")]
    return [*markers, *numbers, *(f"{marker} 00:00:00" for marker in markers)]
