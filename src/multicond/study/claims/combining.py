"""One verdict on a claim, from all of its comparisons in all of its experiments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from multicond.study.report.formatting import as_list
from multicond.study.results.rows import (
    DEPENDS,
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NO_VERDICT,
    NOT_RUN,
    Judged,
    Outcome,
    Verdict,
)
from multicond.study.spec.claim import Kind, Options, cells

REPRODUCTION_WORDING = {HOLDS: "reproduced", FAILS: "not reproduced"}
WORST_FIRST = (FAILS, NO_VERDICT, INCONCLUSIVE, HOLDS)


def worded(verdict: str, kind: Kind) -> str:
    """Say "reproduced" or "not reproduced" for a claim of the kind "source"."""
    return REPRODUCTION_WORDING.get(verdict, verdict) if kind == "source" else verdict


def pooled(claims: Iterable[Judged]) -> list[list[Judged]]:
    """Group the parts of each claim. Those that share an id are one claim."""
    groups = defaultdict(list)
    for each in claims:
        groups[each.claim.id].append(each)
    return list(groups.values())


@dataclass(frozen=True)
class Cell:
    """The comparisons that apply when one option of each open choice is taken."""

    options: Options
    outcomes: list[Outcome]

    @property
    def verdict(self) -> str:
        """They must all hold, so one that fails is enough to refute the claim."""
        found = {NO_VERDICT if each.ours is None else each.verdict for each in self.outcomes}
        return next(each for each in WORST_FIRST if each in found)


def verdict_on(parts: list[Judged], left_out: Sequence[str] = ()) -> Verdict:
    """Return a claim's row. ``left_out`` names experiments that bear on it but were not run."""
    claim, kinds = parts[0].claim, {part.claim.kind for part in parts}
    kind: Kind = "substitute" if kinds >= {"source", "substitute"} else claim.kind
    row = Verdict(
        claim.id, parts[0].source, claim.text, claim.published, kind=kind, quote=claim.quote
    )
    notes = [part.claim.untested or "" for part in parts]
    if not any(part.has_results for part in parts):
        for first in parts[0].outcomes[:1]:
            row = replace(row, published=first.published, rule=first.rule)
            notes.append(first.note)
        return replace(row, note=_join_distinct(notes))

    left_out = [*left_out, *(p.experiment for p in parts if p.outcomes and not p.has_data)]
    parts = [part for part in parts if part.has_data]
    outcomes = [outcome for part in parts for outcome in part.outcomes]
    ran, grid = [each for each in outcomes if each.ours is not None], _grid(outcomes)
    weakest = min(ran, key=lambda outcome: (WORST_FIRST.index(outcome.verdict), outcome.margin))
    notes += [outcome.note for outcome in outcomes]
    if left_out:
        notes.append(f"Judged without {as_list(left_out)}, which this run lacks.")
    remarks = [text for part in parts for text in (part.claim.threshold_reason, part.claim.note)]
    tally = _tally(grid, outcomes)
    tally_note = f"It {tally}; the figure is the least favourable." if tally else ""
    return replace(
        row,
        tally=tally,
        published=weakest.published,
        ours=weakest.ours,
        low=weakest.low,
        high=weakest.high,
        verdict=worded(_combined_verdict(grid), kind),
        note=_join_distinct([tally_note, *map(_reason, parts), *remarks, *notes]),
        repeats=min(outcome.repeats or 0 for outcome in ran),
        rule=weakest.rule + (f" ({weakest.where})" if weakest.cell else ""),
    )


def _grid(outcomes: list[Outcome]) -> list[Cell]:
    """Return the cells that have any comparison.

    A comparison that does not depend on a choice belongs to the cells of all its options.
    """
    choices: dict[str, dict[str, None]] = defaultdict(dict)
    for outcome in outcomes:
        for choice, option in outcome.cell.items():
            choices[choice][option] = None
    grid = [
        Cell(options, [each for each in outcomes if each.cell.items() <= options.items()])
        for options in cells(choices)
    ]
    return [cell for cell in grid if cell.outcomes]


def _combined_verdict(grid: list[Cell]) -> str:
    verdicts = {cell.verdict for cell in grid}
    if NO_VERDICT in verdicts:
        return NO_VERDICT
    if choices := _choices_that_matter(grid):
        return f"{DEPENDS} {as_list(choices)}"
    return verdicts.pop() if len(verdicts) == 1 else INCONCLUSIVE


def _choices_that_matter(grid: list[Cell]) -> list[str]:
    """Return the choices that differ between the most similar holding and failing cells.

    The commonest come first. Inconclusive cells are ignored, because a change within noise does not
    show that the verdict depends on a choice.
    """
    holding = [cell.options for cell in grid if cell.verdict == HOLDS]
    failing = [cell.options for cell in grid if cell.verdict == FAILS]
    differences = [
        [choice for choice in one if one[choice] != other[choice]]
        for one, other in product(holding, failing)
    ]
    fewest = min(map(len, differences), default=0)
    counts = Counter(choice for each in differences if len(each) == fewest for choice in each)
    return [choice for choice, _ in counts.most_common()]


def _tally(grid: list[Cell], outcomes: list[Outcome]) -> str:
    """Return a phrase such as "holds in 3 of 4 cells", or "" for a single comparison."""
    distinct = {tuple(map(id, cell.outcomes)): cell for cell in grid}.values()
    if len(distinct) > 1:
        what, counts = "cells", Counter(cell.verdict for cell in distinct)
    else:
        what, counts = "comparisons", Counter(outcome.verdict for outcome in outcomes)
    if counts.total() == 1:
        return ""
    failures = f" and fails in {counts[FAILS]}" if counts[FAILS] else ""
    return f"holds in {counts[HOLDS]} of {counts.total()} {what}{failures}"


def _reason(part: Judged) -> str:
    """Say why a part of the claim does not hold, and whether a control shows that."""
    gap, verdicts = part.claim.gap, {outcome.verdict for outcome in part.outcomes}
    if not gap or verdicts <= {HOLDS, NO_VERDICT, NOT_RUN}:
        return ""
    if part.controls:
        return f"Reason, tested by {as_list(part.controls)}: {gap}"
    return f"Reason, a conjecture: {gap}"


def _join_distinct(notes: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, notes)))
