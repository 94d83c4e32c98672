"""How numbers and lists are written in a report or a table."""

from collections.abc import Sequence


def as_figure(value: float | str | None) -> str:
    """Format a number with a precision that suits its size. Text is returned as it is."""
    if value is None or isinstance(value, str):
        return value or ""
    if 1e-9 < abs(value) < 1e-3 or abs(value) >= 1e7:
        return f"{value:.3g}"
    return format(value, ".3f" if abs(value) < 10 else ".2f" if abs(value) < 1e3 else ".0f")


def padded(rows: list[list[str]]) -> list[list[str]]:
    """Return cells that line up in a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [list(map(str.ljust, row, widths)) for row in rows]


def as_list(items: Sequence[str], last: str = " and ") -> str:
    """Return "a, b and c"."""
    return last.join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
