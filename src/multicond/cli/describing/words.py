"""Numbers, shares and bars as the page shows them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from multicond.files.types.notation import Notation


class Bar(NamedTuple):
    label: str
    length: float
    """From 0 to 1."""
    figure: str
    is_muted: bool = False


def percent(share: float) -> str:
    """Return a share as a whole percentage, but never round a few to none or most to all."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def rounded(number: float) -> str:
    """Return three significant digits, or all of a whole number's. A year gets no comma."""
    if number and not 1e-6 <= abs(number) < 1e15:
        return f"{number:.3g}"
    if abs(number) >= 100:
        return f"{number:,.0f}" if abs(number) >= 10_000 else f"{number:.0f}"
    return np.format_float_positional(number, 3, fractional=False, trim="-")


def shown(value: Any, notation: Notation) -> str:
    """Return a number or a time, rounded, with its column's unit."""
    if isinstance(value, pd.Timestamp):
        return f"{value.day} {value.month_name()[:3]} {value.year}"
    if notation.kind == "duration":
        return notation.write(round(value))
    digits = rounded(abs(100 * value if notation.suffix.endswith("%") else value))
    return f"{'−' if value < 0 else ''}{notation.prefix}{digits}{notation.suffix}"


def shortened(text: str, longest: int = 80) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
