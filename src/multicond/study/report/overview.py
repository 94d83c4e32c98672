"""All the claims at a glance: a picture for the report and the docs, and lines for a terminal."""

import math
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass

from multicond.study.claims.words import base_verdict, in_counts
from multicond.study.report.formatting import as_figure
from multicond.study.report.templates import template
from multicond.study.results.rows import NO_VERDICT, NOT_RUN, Verdict

LABEL_COLUMNS, LABEL_LINES, QUANTITY_COLUMNS = 60, 3, 72
TERMINAL_COLUMNS = 100
PADDING = 0.12
"""The share of a row's scale that is left empty at each end."""


def by_heading(claims: list[Verdict]) -> dict[str, list[Verdict]]:
    """Group the claims by the work that makes them, with the experimenter's own last."""
    groups = defaultdict(list)
    for claim in sorted(claims, key=lambda each: each.kind == "ours"):
        # A source is the work, and then its section or slide after a comma or §.
        work = re.split(",|§", claim.source)[0].strip() or "The source"
        groups["Our own claims" if claim.kind == "ours" else work].append(claim)
    return groups


def label(claim: Verdict) -> str:
    """Return a claim in few words, with a dagger if it is an inference from its source."""
    words = claim.headline or claim.claim.removesuffix(".")
    is_name = any(map(str.isupper, words.partition(" ")[0]))  # as in "iSVM"
    return (words if is_name else words[:1].upper() + words[1:]) + (" †" if claim.inferred else "")


def estimate(claim: Verdict) -> str:
    """Return a claim's figure with its interval, or "" if it has none."""
    ours, low, high = map(as_figure, (claim.ours, claim.low, claim.high))
    return f"{ours} ({low} to {high})" if low != high else ours


@dataclass(frozen=True)
class Scale:
    """Where a claim's numbers lie on its own scale, which runs from 0 to 1."""

    ours: float
    low: float
    high: float
    allowed_low: float
    allowed_high: float
    published: float | None

    @classmethod
    def of(cls, claim: Verdict) -> "Scale | None":
        published = None if isinstance(claim.published, str) else claim.published
        numbers = claim.ours, claim.low, claim.high, claim.allowed_low, claim.allowed_high
        known = [each for each in numbers if each is not None and not math.isnan(each)]
        if len(known) < len(numbers) or not math.isfinite(known[0]):
            return None
        finite = [x for x in (*known, published) if x is not None and math.isfinite(x)]
        middle, span = (min(finite) + max(finite)) / 2, (max(finite) - min(finite)) or 1.0

        def place(value: float) -> float:
            return min(max(0.5 + (1 - 2 * PADDING) * (value - middle) / span, 0), 1)

        ours, low, high, least, greatest = map(place, known)
        return cls(
            ours, low, high, least, greatest, None if published is None else place(published)
        )


def picture(claims: list[Verdict], links: bool = False) -> str:
    """Return an SVG image with a row for each claim. With ``links``, a row leads to its detail."""

    def lines(claim: Verdict) -> list[str]:
        return textwrap.wrap(label(claim), LABEL_COLUMNS, max_lines=LABEL_LINES, placeholder="…")

    def quantity(claim: Verdict) -> str:
        """A rule names what is measured and then, after its last comma, the values it allows."""
        return textwrap.shorten(claim.rule.rpartition(", ")[0], QUANTITY_COLUMNS, placeholder="…")

    return template("claims.svg.jinja").render(
        groups=by_heading(claims),
        links=links,
        lines=lines,
        quantity=quantity,
        scale=Scale.of,
        estimate=estimate,
        has_inferred=any(claim.inferred for claim in claims),
        has_published=any(claim.published is not None for claim in claims),
    )


def terminal_lines(claims: list[Verdict]) -> list[str]:
    """Return each verdict with its claim and, below that, its figure."""
    width = max((len(claim.verdict) for claim in claims), default=0) + 4
    lines, indent = [], " " * width
    for heading, group in by_heading(claims).items():
        lines.append(f"{heading}: {in_counts(claim.verdict for claim in group)}.")
        for claim in group:
            details = [estimate(claim), claim.tally if " and " in claim.tally else ""]
            if isinstance(claim.published, int | float):
                details.insert(1, f"published {claim.published:g}")
            if base_verdict(claim.verdict) in (NO_VERDICT, NOT_RUN):
                details = [estimate(claim), claim.note.partition(". ")[0]]
            for start, text in (
                (f"  {claim.verdict}".ljust(width), label(claim)),
                (indent, f"{claim.id}: {'; '.join(filter(None, details))}"),
            ):
                lines += textwrap.wrap(
                    text, TERMINAL_COLUMNS, initial_indent=start, subsequent_indent=indent
                )
        lines.append("")
    if any(claim.inferred for claim in claims):
        lines += ["† The source only lists these models, so their order is our inference.", ""]
    return lines
