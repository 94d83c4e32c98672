"""How a method's work is divided into jobs, and its jobs gathered into a cluster's submissions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

SHORT_MINUTES = 2
"""Methods that state at most this run time share their submissions."""


@dataclass(frozen=True)
class Part:
    """One of ``count`` consecutive shares of a method's repeats and sweep, numbered from 1."""

    number: int = 1
    count: int = 1

    @classmethod
    def all_of(cls, count: int) -> list["Part"]:
        return [cls(number, count) for number in range(1, count + 1)]

    @classmethod
    def named_in(cls, stem: str) -> "Part":
        """Return the part that a file's name gives, as in "tuning_2of4" or just "tuning"."""
        suffix = stem.partition("_")[2]
        return cls(*map(int, suffix.split("of"))) if suffix else cls()

    @property
    def suffix(self) -> str:
        return f"_{self.number}of{self.count}" if self.count > 1 else ""

    def of(self, items: Sequence[T]) -> Sequence[T]:
        first, end = (len(items) * n // self.count for n in (self.number - 1, self.number))
        return items[first:end]


def group_of(stage: str, method: str, minutes: int | None, is_spread: bool) -> str | None:
    """Return the Snakemake group of one of a method's jobs. A group is a single submission.

    A method's stages run one after another, so they go together, unless its fits are spread over
    several jobs. The group "short" has many methods, and the profile says how many go together.
    """
    if is_spread:
        return None if stage in ("tune", "fit") else method
    return "short" if minutes and minutes <= SHORT_MINUTES else method
