"""Class names that are short enough for a figure, and that its font can draw."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import pandas as pd
from matplotlib.font_manager import findfont, get_font

FONT = "DejaVu Sans"
MAX_NAME_LENGTH = 18
MAX_CLASSES_SHOWN = 15


def commonest_classes(confusions: pd.DataFrame) -> list[Any]:
    """Return the classes that a confusion matrix shows, in order."""
    totals = pd.concat([confusions.groupby(side)["count"].sum() for side in ("true", "predicted")])
    return sorted(totals.groupby(level=0).sum().nlargest(MAX_CLASSES_SHOWN).index)


def short_names(classes: Sequence[Any]) -> list[str]:
    """Return distinct short names, or "class 1" and so on if that fails or the font lacks them."""
    names = [" ".join(str(each).split()) for each in classes]
    if max(map(len, names)) > MAX_NAME_LENGTH and len(names) > 1:
        words = zip(*(name.split()[:-1] for name in names), strict=False)
        shared = " ".join(word[0] for word in takewhile(lambda word: len(set(word)) == 1, words))
        names = [f"…{name.removeprefix(shared)}" if shared else name for name in names]
    names = [
        name if len(name) <= MAX_NAME_LENGTH else f"{name[: MAX_NAME_LENGTH - 1]}…"
        for name in names
    ]
    letters = get_font(findfont(FONT)).get_charmap()
    if len(set(names)) == len(names) and all(ord(each) in letters for each in "".join(names)):
        return names
    return [f"class {number}" for number in range(1, len(names) + 1)]
