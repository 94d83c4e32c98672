"""A card for each column: how it was read, how its values are spread, and its gaps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from multicond.cli.describing.words import Bar, percent, shortened, shown
from multicond.cli.input_rows import InputRows
from multicond.cli.saved_model import SavedModel
from multicond.files.types.notation import Notation
from multicond.files.types.one_column import is_nested
from multicond.preprocessing import as_text
from multicond.utils.errors import counted
from multicond.utils.identifiers import holds_documents, is_identifier

N_BINS, N_CATEGORIES = 24, 6
MIN_ROWS = 5
"""Among many categories, one that fewer rows hold is not named."""
ORDERS = {"dmy": "the day first", "mdy": "the month first", "ymd": "the year first"}


@dataclass
class Card:
    name: str
    role: str
    kind: str
    gaps: str
    gap_share: float
    summary: str = ""
    bars: list[Bar] = field(default_factory=list)
    heights: list[float] = field(default_factory=list)
    """Those of a histogram, from 0 to 1."""
    ends: tuple[str, str] = ("", "")


def column_cards(saved: SavedModel, rows: InputRows) -> list[Card]:
    roles = dict.fromkeys(saved.needed_kinds(), "")
    if saved.target:
        roles[as_text(saved.target.name)] = "predicted"
    # What the model was not given may be a secret, and free text is about people.
    private = set(rows.typed.frame).difference(roles, saved.fields) | set(saved.texts)
    cards, fields = [], {as_text(each.name): each for each in saved.model.schema_.fields}
    for name, values in with_blanks(saved, rows).items():
        notation, present = rows.typed.notations[name], values.dropna()
        n_gaps = len(values) - len(present)
        gaps = f"{n_gaps:,} missing ({percent(n_gaps / len(values))})" if n_gaps else "None missing"
        card = Card(name, roles.get(name, "not used"), "Empty", gaps, n_gaps / len(values))
        if is_nested(values):
            card.kind = "Lists or records"
        elif len(present) and name in fields and fields[name].pattern:
            card.kind, card.summary = "Identifiers", _how_many(present)
        elif len(present) and present.dtype.kind in "iufM":
            card.kind = _kind_in_words(present, notation)
            if 1 < len(counts := present.value_counts(normalize=True)) <= N_CATEGORIES:
                card.bars = _bars({shown(v, notation): s for v, s in counts.sort_index().items()})
            if len(card.bars) < len(counts):  # Rounding may have made two of them alike.
                card.bars = []
                _add_histogram(card, present, notation)
        elif len(present):
            _add_categories(card, present)
        if name in private and (card.bars or card.summary):
            card.heights = card.heights or [bar.length for bar in card.bars if len(card.bars) > 1]
            card.summary, card.bars, card.ends = _how_many(present), [], ("", "")
        cards.append(card)
    return cards


def with_blanks(saved: SavedModel, rows: InputRows) -> pd.DataFrame:
    """Return the typed columns, with a word for the empty cells where those are an answer."""
    frame = rows.typed.frame.copy(deep=False)
    for name, known in saved.fields.items():
        if name in frame and known.kind == "category" and "" in known.values:
            frame[name] = frame[name].astype(object).fillna("(blank)")
    return frame


def _kind_in_words(values: pd.Series, notation: Notation) -> str:
    if notation.kind == "duration":
        return "Times, as hours:minutes:seconds"
    if notation.kind == "date":
        parts = ["Dates" if (values == values.dt.normalize()).all() else "Dates with times"]
        if notation.order:
            parts.append(f"written with {ORDERS[notation.order]}")
        return ", ".join([*parts, "shown in UTC"] if notation.zone else parts)
    unit = (notation.prefix + notation.suffix).strip() or notation.heading
    parts = ["Whole numbers" if values.dtype.kind in "iu" else "Numbers"]
    if unit:
        parts[0] = "Percentages" if unit == "%" else f"{parts[0]} in {unit}"
    has_comma = notation.mark == "," and values.dtype.kind == "f"
    return ", ".join([*parts, "with a decimal comma"] if has_comma else parts)


def _add_histogram(card: Card, values: pd.Series, notation: Notation) -> None:
    ordered = values.sort_values(ignore_index=True)
    is_date = values.dtype.kind == "M"
    numbers = (ordered.astype("int64") if is_date else ordered).to_numpy(float)
    ordered, numbers = ordered[np.isfinite(numbers)], numbers[np.isfinite(numbers)]
    if not len(numbers):
        return
    numbers = np.clip(numbers, -1e300, 1e300)  # Their differences must not overflow.
    whole = ordered.iloc[-1] - ordered.iloc[0] if is_date else np.ptp(numbers)
    least, middle, most = (
        shown(ordered.iloc[k], notation, whole) for k in (0, len(numbers) // 2, -1)
    )
    if numbers[0] == numbers[-1]:
        card.summary = f"Always {least}."
        return
    card.summary = f"From {least} to {most}. The middle value is {middle}."
    # A few far values would squeeze all the others into one bar, so they are left off the picture.
    low, high = np.quantile(numbers, [0.02, 0.98])
    reach = (high - low) or np.inf
    first, stop = np.searchsorted(numbers, [low - reach, np.nextafter(high + reach, np.inf)])
    if n_far := len(numbers) - (stop - first):
        card.summary += f" The picture leaves out {counted(n_far, 'far value')}."
    numbers = numbers[first:stop]
    span, edges = np.ptp(numbers), np.linspace(numbers[0], numbers[-1], N_BINS + 1)
    if ordered.dtype.kind in "iu":  # Each bar holds equally many whole numbers.
        width = np.ceil((span + 1) / N_BINS)
        edges = numbers[0] - 0.5 + width * np.arange(np.ceil((span + 1) / width) + 1)
    counts = np.histogram(numbers, edges)[0]
    card.heights = (counts / counts.max()).tolist()
    left, right = (shown(ordered.iloc[k], notation, whole) for k in (first, stop - 1))
    card.ends = left, right


def _add_categories(card: Card, values: pd.Series) -> None:
    counts = values.value_counts(normalize=True)
    card.summary = _how_many(values)
    if holds_documents(values) or is_identifier(values):
        card.kind = "Free text" if holds_documents(values) else "Text that seldom repeats"
        return
    card.kind = "True or false" if values.dtype.kind == "b" else "Categories"
    n_shown = len(counts)
    if n_shown > N_CATEGORIES:
        n_shown = np.clip(np.sum(counts * len(values) > MIN_ROWS - 0.5), 1, N_CATEGORIES - 1)
    shares = {as_text(value): share for value, share in counts.head(n_shown).items()}
    card.bars = _bars(shares, counts.iloc[n_shown:])


def _bars(shares: dict[str, float], others: Any = ()) -> list[Bar]:
    longest = max(*shares.values(), rest := sum(others))
    bars = [Bar(shortened(label), s / longest, percent(s)) for label, s in shares.items()]
    if rest:
        bars.append(Bar(f"{len(others):,} others", rest / longest, percent(rest), is_muted=True))
    return bars


def _how_many(values: pd.Series) -> str:
    n_distinct = values.nunique()
    return f"{n_distinct:,} different values." if n_distinct > 1 else "Always the same."
