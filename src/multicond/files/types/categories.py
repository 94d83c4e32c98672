"""Checks on a column of categories: booleans, likely gaps and near-duplicate spellings."""

import unicodedata

from multicond.files.sheet import ReadingOptions

LIKELY_GAP_WORDS = "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "?"


def boolean_spellings(words: list[str]) -> dict[str, str]:
    """Return how a column writes "true" and "false", or nothing if it has any other word."""
    words = [word for word in words if word not in LIKELY_GAP_WORDS]
    if not words or not {word.lower() for word in words} <= {"true", "false"}:
        return {}
    spell = next((f for f in (str.upper, str.lower) if f(words[0]) == words[0]), str.title)
    return {word: spell(word) for word in ("true", "false")}


def category_notices(name: str, categories: list[str], options: ReadingOptions) -> list[str]:
    """Return notices about a category that may mean a gap, and about two spelt almost alike."""
    notices = [
        f"In {name!r}, {word!r} is a category. "
        f"If it is a gap, name it in {options.spell('missing')}."
        for word in LIKELY_GAP_WORDS
        if word in categories
    ][:1]
    by_folded: dict[str, str] = {}
    for word in categories:
        folded = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        # Single letters, as in a code for chess pieces or notes, often do differ by their case.
        if (other := by_folded.setdefault(folded, word)) != word and 1 < len(folded) < 40:
            return [*notices, f"In {name!r}, {other!r} and {word!r} are different categories."]
    return notices
