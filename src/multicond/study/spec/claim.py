"""A claim, as an experiment file states it. ``docs/claims.md`` explains each key."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from multicond.study.spec.documents import Document, Name, Number

RULES = ("at_most", "at_least", "beats", "ties")
Kind = Literal["source", "substitute", "ours"]
Options = dict[str, str]
"""A cell of a grid of open choices: the option that is taken for each choice."""


class Comparison(Document):
    """One method's score, or a contrast of two methods, and the rule that it must meet."""

    published: Number | str | None = None
    metric: str = ""
    method: str = ""
    data: str | None = None
    at: Number | None = None
    minus: str | None = None
    divided_by: str | None = None
    at_most: Number | None = None
    at_least: Number | None = None
    beats: str | None = None
    ties: Number | str | None = None
    within: Annotated[Number, Field(gt=0)] | None = None
    tolerance: Annotated[Number, Field(gt=0)] | None = None

    @property
    def rules(self) -> dict[str, float | str]:
        """The rules that are given, each with its number or its other method."""
        return {key: value for key, value in self if key in RULES and value is not None}

    @property
    def rivals(self) -> list[str]:
        """The methods that ``method`` is compared with. A valid comparison has at most one."""
        named = (self.minus, self.divided_by, self.beats, self.ties)
        return [name for name in named if isinstance(name, str)]

    @property
    def methods(self) -> list[str]:
        return [self.method, *self.rivals]

    def changed_by(self, change: "Comparison") -> "Comparison":
        """Return a copy with the keys of ``change``. A new rule or rival replaces the old one."""
        keys = self.model_dump(include=set(Comparison.model_fields))
        if change.rules:
            keys |= dict.fromkeys(RULES)
            if change.ties is None:
                keys["within"] = None
        if change.rivals:
            keys |= {"minus": None, "divided_by": None}
        return Comparison(**keys | change.model_dump(exclude_defaults=True))

    def check_is_complete(self) -> None:
        if not (len(self.rules) == 1 and self.metric and self.method):
            raise ValueError(
                f"a claim needs exactly one of {', '.join(RULES)}, a metric and a method."
            )
        if (self.ties is None) != (self.within is None):
            raise ValueError("`ties` and `within` go together.")
        if len(self.rivals) > 1:
            raise ValueError("give one of `minus` and `divided_by`, and a rule with a number.")


def _as_change(entry: Any) -> Any:
    """Read a bare number as ``{at: number}``."""
    return {"at": entry} if isinstance(entry, int | float) else entry


def _as_options(entry: Any) -> Any:
    """Read a list of points on a curve as one option for each, and convert names to text."""
    if isinstance(entry, list) and all(isinstance(point, int | float) for point in entry):
        entry = {point: point for point in entry}
    return {str(name): each for name, each in entry.items()} if isinstance(entry, dict) else entry


Change = Annotated[
    Comparison, BeforeValidator(_as_change, json_schema_input_type=Number | Comparison)
]
Choice = Annotated[
    Annotated[dict[str, Change], Field(min_length=1)],
    BeforeValidator(_as_options, json_schema_input_type=list[Number] | dict[str, Change]),
]


class Claim(Comparison):
    id: Name
    text: str
    kind: Kind = "ours"
    source: str | None = None
    quote: str = ""
    headline: str = ""
    each: list[Change] = []
    choices: dict[str, Choice] = {}
    primary: dict[str, str | Number] | Literal[False] = {}
    primary_reason: str = ""
    inferred: bool = False
    same_test_rows: bool = False
    threshold_reason: str = ""
    note: str = ""
    gap: str = ""
    tested_by: list[str] = []
    untested: str | None = None

    def comparisons(self) -> Iterator[tuple[Options, Comparison]]:
        """Yield each of its comparisons, in each cell of its choices."""
        for options in cells(self.choices):
            for change in self.each or [Comparison()]:
                comparison = self.changed_by(change)
                for choice, option in options.items():
                    comparison = comparison.changed_by(self.choices[choice][option])
                yield options, comparison

    @property
    def methods(self) -> list[str]:
        """The methods that any of its comparisons needs."""
        comparisons = self.comparisons() if self.untested is None else ()
        return list(dict.fromkeys(name for _, each in comparisons for name in each.methods))

    def is_primary(self, options: Options) -> bool:
        """Whether a cell belongs to the primary reading, which alone gives the verdict.

        A comparison that does not depend on a choice belongs to all its options.
        """
        if self.primary is False:
            return False
        wanted = {choice: str(option) for choice, option in self.primary.items()}
        return all(wanted.get(choice, option) == option for choice, option in options.items())

    @model_validator(mode="after")
    def _is_testable(self) -> Self:
        if self.kind in ("source", "substitute") and not self.quote.strip():
            raise ValueError(f"a claim of the kind {self.kind!r} needs a `quote` from its source.")
        if self.tested_by and not self.gap:
            raise ValueError("`tested_by` names the control for a `gap`, and there is no `gap`.")
        if self.untested is None:
            for _, comparison in self.comparisons():
                comparison.check_is_complete()
        return self


def cells(choices: dict[str, Any]) -> list[dict[str, Any]]:
    """Return every way to take one option of each choice. With no choices there is one way."""
    return [dict(zip(choices, taken, strict=True)) for taken in product(*choices.values())]
