"""Class names that are short enough for a figure, and that its font can draw."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.font_manager import findfont, get_font

from multicond.plots.text import short_texts

FONT = "DejaVu Sans"
MAX_CLASSES_SHOWN = 15


def commonest_classes(confusions: pd.DataFrame) -> list[Any]:
    """Return the classes that a confusion matrix shows, in order."""
    totals = pd.concat([confusions.groupby(side)["count"].sum() for side in ("true", "predicted")])
    return sorted(totals.groupby(level=0).sum().nlargest(MAX_CLASSES_SHOWN).index)


def short_names(classes: Sequence[Any]) -> list[str]:
    """Return distinct short names, or "class 1" and so on if the font lacks their letters."""
    names, letters = short_texts(classes), get_font(findfont(FONT)).get_charmap()
    if all(ord(each) in letters for each in "".join(names)):
        return names
    return [f"class {number}" for number in range(1, len(names) + 1)]
