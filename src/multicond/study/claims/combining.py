"""One verdict on a claim, from its primary reading, with the other readings beside it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from multicond.study.claims.words import by_rival, in_counts, worded
from multicond.study.report.formatting import as_list
from multicond.study.results.rows import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NO_VERDICT,
    NOT_RUN,
    PARTLY,
    TIE,
    Judged,
    Outcome,
    Verdict,
)
from multicond.study.spec.claim import Kind, cells
from multicond.utils.errors import counted

LACKING = "Its primary reading needs"
SHOWN = ("published", "ours", "low", "high", "rule", "allowed_low", "allowed_high")
"""What a claim's row takes from one of its comparisons."""


def pooled(claims: Iterable[Judged]) -> list[list[Judged]]:
    """Group the parts of each claim. Those that share an id are one claim.

    The parts with a primary reading come first, because the first part speaks for the claim.
    """
    groups = defaultdict(list)
    for each in claims:
        groups[each.claim.id].append(each)
    return [sorted(g, key=lambda part: part.claim.primary is False) for g in groups.values()]


def combined(outcomes: list[Outcome]) -> str:
    """Return the verdict of one reading, all of whose comparisons are claimed to hold."""
    found = {each.verdict for each in outcomes}
    if not found or found & {NO_VERDICT, NOT_RUN}:
        return NO_VERDICT
    if FAILS in found:
        return FAILS
    if HOLDS in found:
        return HOLDS if found == {HOLDS} else PARTLY
    return TIE if found == {TIE} else INCONCLUSIVE


def verdict_on(parts: list[Judged], lacking: Sequence[str] = ()) -> Verdict:
    """Return a claim's row. ``lacking`` names what its primary reading needs and was not run."""
    claim, deciding = parts[0].claim, [p for p in parts if p.claim.primary is not False]
    kinds = {part.claim.kind for part in deciding}
    kind: Kind = "substitute" if kinds >= {"source", "substitute"} else claim.kind
    row = Verdict(claim.id, parts[0].source, claim.text, claim.published, kind=kind)
    row = replace(row, quote=claim.quote, inferred=claim.inferred, headline=claim.headline)
    outcomes = [outcome for part in parts for outcome in part.outcomes]
    primary = [each for each in outcomes if each.primary]
    if all(each.ours is None for each in outcomes):
        notes = [*(part.claim.untested or "" for part in parts), *(o.note for o in outcomes[:1])]
        return replace(_showing(row, primary[:1]), note=_join_distinct(notes))

    lacking = [*lacking, *(p.experiment for p in deciding if p.outcomes and not p.has_data)]
    verdict = NO_VERDICT if lacking else combined(primary)
    notes = [f"{LACKING} {as_list(lacking)}, which this run lacks."] if lacking else []
    if not (primary or lacking):
        notes.append("It has no primary reading.")
    notes += [each.note for each in primary]
    if verdict not in (HOLDS, NO_VERDICT):
        notes += map(_reason, deciding)
    for part in parts:
        notes += [part.claim.primary_reason, part.claim.threshold_reason, part.claim.note]
    ran = [each for each in primary if each.ours is not None]
    # The figure shown is the first that has the claim's own verdict, or else simply the first.
    row = _showing(row, [each for each in ran if each.verdict == verdict][:1] or ran[:1])
    return replace(
        row,
        verdict=worded(verdict, kind),
        note=_join_distinct(notes),
        repeats=min((each.repeats or 0 for each in ran), default=None),
        tally=_tally(primary),
        rivals=by_rival(primary),
        sensitivity=_sensitivity([o for part in parts if part.has_data for o in part.outcomes]),
    )


def _showing(row: Verdict, outcomes: list[Outcome]) -> Verdict:
    """Return the row with the figures of the first of some comparisons, if there are any."""
    return replace(row, **{name: getattr(outcomes[0], name) for name in SHOWN}) if outcomes else row


def _tally(outcomes: list[Outcome]) -> str:
    counts = in_counts(each.verdict for each in outcomes)
    return f"of {len(outcomes)} comparisons, {counts}" if len(outcomes) > 1 else ""


def _sensitivity(outcomes: list[Outcome]) -> str:
    """Return a phrase such as "holds under 1 of 98 other readings", or "" if there are none."""
    verdicts = [combined(reading) for reading in _other_readings(outcomes)]
    if not verdicts:
        return ""
    failures = f" and fails under {verdicts.count(FAILS)}" if FAILS in verdicts else ""
    readings = counted(len(verdicts), "other reading")
    return f"holds under {verdicts.count(HOLDS)} of {readings}{failures}"


def _other_readings(outcomes: list[Outcome]) -> list[list[Outcome]]:
    """Return the comparisons of each cell of the choices that is outside the primary reading.

    A comparison that does not depend on a choice belongs to the cells of all its options.
    """
    others = [each for each in outcomes if not each.primary]
    choices: dict[str, dict[str, None]] = defaultdict(dict)
    for outcome in others:
        for choice, option in outcome.cell.items():
            choices[choice][option] = None
    readings = {
        tuple(i for i, each in enumerate(others) if each.cell.items() <= options.items())
        for options in cells(choices)
    }
    return [[others[i] for i in reading] for reading in readings if reading]


def _reason(part: Judged) -> str:
    """Say why a claim does not hold, and whether a control shows that."""
    if not part.claim.gap:
        return ""
    basis = f"tested by {as_list(part.controls)}" if part.controls else "a conjecture"
    return f"Reason, {basis}: {part.claim.gap}"


def _join_distinct(notes: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, notes)))
