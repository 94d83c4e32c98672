"""Users' names in a figure: short, distinct, and in letters that a font can draw."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, time
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from multicond.utils.errors import joined
from multicond.utils.validation import warn_user

LONGEST_TEXT = 28


def short_text(value: Any) -> str:
    """Return a name or a cell on one short line."""
    if isinstance(value, float | np.floating):
        return format(value, ",.0f" if 1e5 <= abs(float(value)) < 1e12 else ".6g")
    if isinstance(value, datetime):
        value = value.date() if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    text = " ".join(str(value).split()) or "(blank)"
    if len(text) <= LONGEST_TEXT:
        return text
    half = LONGEST_TEXT // 2  # Long names often differ only at the end, so the middle is cut.
    return f"{text[:half]}…{text[1 - half :]}"


def short_texts(values: Iterable[Any]) -> list[str]:
    """Shorten some names. Any that become equal are told apart by their positions, from 1."""
    texts = list(map(short_text, values))
    counts = Counter(texts)
    return [f"{text} ({i})" if counts[text] > 1 else text for i, text in enumerate(texts, 1)]


def make_readable(ax: Axes, *, named_rows: bool = False) -> None:
    """Show the axis labels, the legend and, if ``named_rows``, the y ticks as plain text.

    Letters that Matplotlib's current fonts lack are drawn in another installed font. If no font
    has them, each run of such letters becomes a number in brackets, and a warning gives the key.
    """
    legend, ticks = ax.get_legend(), ax.get_yticklabels() if named_rows else []
    texts = [ax.xaxis.label, ax.yaxis.label, *(legend.get_texts() if legend else []), *ticks]
    families, missing = _fonts_for({letter for text in texts for letter in text.get_text()})
    numbers: dict[str, int] = {}
    for text in texts:
        parts = []
        for is_missing, letters in groupby(text.get_text(), missing.__contains__):
            run = "".join(letters)
            parts.append(f"[{numbers.setdefault(run, len(numbers) + 1)}]" if is_missing else run)
        text.set(text="".join(parts), fontfamily=families, parse_math=False)
    if named_rows:  # Matplotlib rewrites the ticks' text whenever it draws, unless it is set here.
        names = [tick.get_text() for tick in ticks]
        ax.set_yticks(ax.get_yticks(), names, fontfamily=families, parse_math=False)
    if numbers:
        key = joined((f"[{number}] is {run}" for run, number in numbers.items()), most=30)
        warn_user(
            f"No installed font has some letters in this figure, so numbers stand for them: {key}. "
            "To see the letters, install a font for their script, such as one of the Noto fonts."
        )


def _fonts_for(letters: set[str]) -> tuple[list[str], set[str]]:
    """Return the font families to draw some letters in, and the letters that no font has."""
    families = list(rcParams["font.family"])
    files = [findfont(FontProperties(family=[family])) for family in families]
    missing = letters.difference("\n", *map(_letters_in, files))
    regular = {
        font.name: font.fname
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal")
    }
    for family, file in sorted(regular.items()):
        if not missing:
            break
        if "lastresort" in family.replace(" ", "").lower():  # It has only placeholder boxes.
            continue
        if found := missing & _letters_in(file):
            families.append(family)
            missing -= found
    return families, missing


@cache
def _letters_in(file: str) -> frozenset[str]:
    return frozenset(map(chr, get_font(file).get_charmap()))
