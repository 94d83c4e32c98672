"""Checks on a column of categories: booleans, likely gaps and near-duplicate spellings."""

import unicodedata
from collections.abc import Iterable

from multicond.files.types.cells import Cells

LIKELY_GAP_WORDS = "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "?"
MAX_CATEGORIES_TO_CHECK = 1000


def are_booleans(categories: Iterable[str]) -> bool:
    words = {word.lower() for word in categories if word not in LIKELY_GAP_WORDS}
    return bool(words) and words <= {"true", "false"}


def check_categories(cells: Cells, categories: list[str]) -> None:
    """Give notices about a category that may mean a gap, and about two spelt almost alike."""
    if word := next((word for word in LIKELY_GAP_WORDS if word in categories), None):
        notice = (
            f"In {{}} is a category. If it is a gap, name it in {cells.options.spell('missing')}."
        )
        cells.notices[notice] = f"{cells.name!r}, {word!r}"
    by_folded: dict[str, str] = {}
    for word in categories:
        folded = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        # Single letters, as in a code for chess pieces or notes, often do differ by their case.
        if (other := by_folded.setdefault(folded, word)) != word and 1 < len(folded) < 40:
            pair = f"{cells.name!r}, {other!r} and {word!r}"
            cells.notices.setdefault("In {} are different categories.", pair)
