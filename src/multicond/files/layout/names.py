"""A distinct name for each column, from a header of one row or several."""

from collections import Counter
from itertools import count, pairwise

from multicond.utils.errors import listed


def names_from(rows: list[list[str]]) -> list[str]:
    """Return the top row's names. Lower rows are added to one until it is its column's alone.

    A name also heads the blanks to its right, where lower rows have cells.
    """
    paths = [list(path) for path in zip(*rows, strict=True)]
    if len(rows) > 2 and not any(rows[-1][1:]):  # The cells above it name pandas' levels.
        paths[0] = [""] * (len(rows) - 1) + [rows[-1][0]]
    for level in range(len(rows) - 1):
        for left, path in pairwise(paths):
            if not path[level] and any(path[level + 1 :]) and path[:level] == left[:level]:
                path[level] = left[level]
    names = [path[0] for path in paths]
    for level in range(1, len(rows)):
        counts = Counter(names)
        names = [
            name if name and counts[name] == 1 else f"{name} {path[level]}".strip()
            for name, path in zip(names, paths, strict=True)
        ]
    return names


def numbered(names: list[str]) -> tuple[list[str], list[str]]:
    """Return the names, with " 2" and so on after those that are repeated, and any notice."""
    taken, distinct = set(names), dict[str, None]()
    for name in names:
        if name in distinct:
            name = next(new for n in count(2) if (new := f"{name} {n}") not in taken)
            taken.add(name)
        distinct[name] = None
    new_names = [new for old, new in zip(names, distinct, strict=True) if old != new]
    return list(distinct), [
        f"Numbered the repeated names: {listed(new_names)}."
    ] if new_names else []
