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
    text = f"{share:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(text, text) if 0 < share < 1 else text


def rounded(number: float, n_digits: int) -> str:
    """Return some significant digits, or all of a whole number's. A year gets no comma."""
    if number and not 1e-6 <= abs(number) < 1e15:
        return f"{number:.{n_digits}g}"
    if abs(number) >= 10 ** (n_digits - 1):
        return f"{number:,.0f}" if abs(number) >= 10_000 else f"{number:.0f}"
    return np.format_float_positional(number, n_digits, fractional=False, trim="-")


def shown(value: Any, notation: Notation, span: Any = None) -> str:
    """Return a number or a time with its unit, rounded so as to tell apart those within a span."""
    if isinstance(value, pd.Timestamp):
        has_clock = span is not None and span < pd.Timedelta(days=7) and value != value.normalize()
        return f"{value.day} {value.month_name()[:3]} {value.year}" + f" {value:%H:%M}" * has_clock
    if notation.kind == "duration":
        return notation.write(round(value))
    n_digits = int(np.clip(np.log10(abs(value) / span) + 3, 3, 12)) if span and value else 3
    digits = rounded(abs(100 * value if notation.suffix.endswith("%") else value), n_digits)
    return f"{'−' if value < 0 else ''}{notation.prefix}{digits}{notation.suffix}"


def shortened(text: str, longest: int = 80) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
