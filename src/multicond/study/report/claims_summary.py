"""The opening of a report: a few sentences on each cited work, and counts of the verdicts."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from multicond.study.claims.combining import REPRODUCTION_WORDING
from multicond.study.report.formatting import as_list
from multicond.study.results.rows import (
    DEPENDS,
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NO_VERDICT,
    NOT_RUN,
    Judged,
    Verdict,
)
from multicond.utils.errors import counted

KINDS = {
    "source": "a source's claim, on its data",
    "substitute": "a source's claim, on other data",
    "ours": "our own claim",
}
VERDICT_HEADINGS = {
    HOLDS: "reproduced or holds",
    FAILS: "not reproduced or fails",
    DEPENDS: "depends on a choice",
    INCONCLUSIVE: INCONCLUSIVE,
    NO_VERDICT: NO_VERDICT,
    NOT_RUN: NOT_RUN,
}
"""The heading under which each verdict is counted."""


def base_verdict(verdict: str) -> str:
    """Return the key of ``VERDICT_HEADINGS`` for a verdict: "holds" for "reproduced", and so on."""
    plain = {worded: verdict for verdict, worded in REPRODUCTION_WORDING.items()}
    return DEPENDS if verdict.startswith(DEPENDS) else plain.get(verdict, verdict)


@dataclass(frozen=True)
class Answer:
    """A claim's verdict, with its results in each experiment that tests it."""

    row: Verdict
    parts: list[Judged]

    @property
    def verdict(self) -> str:
        return base_verdict(self.row.verdict)

    @property
    def headline(self) -> str:
        return next((part.claim.headline for part in self.parts if part.claim.headline), "")

    @property
    def work(self) -> str:
        """The cited work: the source without its section or slide, which follows a comma or §."""
        return re.split(",|§", self.row.source)[0].strip() or "The source"


def counts_by_kind(answers: list[Answer]) -> dict[str, Counter[str]]:
    """Return how many claims of each kind have each verdict. Absent kinds are left out."""
    return {
        label: counts
        for kind, label in KINDS.items()
        if (counts := Counter(each.verdict for each in answers if each.row.kind == kind))
    }


def sentences_by_work(answers: list[Answer]) -> dict[str, list[str]]:
    """Say for each source what holds, what does not, and what depends on a choice."""
    works = defaultdict(list)
    for answer in answers:
        if answer.row.kind in ("source", "substitute"):
            works[answer.work].append(answer)
    return {work: list(filter(None, _sentences(of_work))) for work, of_work in works.items()}


def _sentences(answers: list[Answer]) -> list[str]:
    def with_verdict(*wanted: str) -> list[Answer]:
        return [each for each in answers if each.verdict in wanted]

    tested = [each for each in answers if each.verdict != NOT_RUN]
    n_on_original_data = sum(each.row.kind == "source" for each in tested)
    counts = {
        "on its own data": n_on_original_data,
        "on substitute data": len(tested) - n_on_original_data,
    }
    ways = as_list([f"{count} {way}" for way, count in counts.items() if count]) or "none"
    if tested and (n_untested := len(answers) - len(tested)):
        ways += f"; {n_untested} {'is' if n_untested == 1 else 'are'} not tested"
    reproduced = [each for each in with_verdict(HOLDS) if each.row.kind == "source"]
    held = [each for each in with_verdict(HOLDS) if each.row.kind != "source"]
    return [
        f"Of its {_claims(len(answers))}, we test {ways}.",
        _sentence("On its own data, we reproduce {}.", "that", reproduced)
        or ("None is reproduced on its own data." if n_on_original_data else ""),
        _sentence("Substitute data bear out {}.", "that", held),
        _sentence("The evidence is against {}.", "that", with_verdict(FAILS)),
        _sentence("An open choice decides {}.", "whether", with_verdict(DEPENDS)),
        _sentence(
            "The evidence cannot settle {}.", "whether", with_verdict(INCONCLUSIVE, NO_VERDICT)
        ),
    ]


def _sentence(template: str, conjunction: str, answers: list[Answer]) -> str:
    """Fill a template with the claims that have a headline, and a count of the others."""
    clauses = [
        f"{conjunction} {each.headline}{_parenthetical(each)}" for each in answers if each.headline
    ]
    n_rest = len(answers) - len(clauses)
    if clauses and conjunction == "that":
        clauses[0] = f"the claim{'s' if len(clauses) > 1 else ''} {clauses[0]}"
    if n_rest:
        clauses.append(_claims(n_rest, "other " if clauses else ""))
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    return template.format(("; " if len(clauses) > 2 else ", ").join(clauses)) if answers else ""


def _parenthetical(answer: Answer) -> str:
    """Return the qualifications of a verdict other than "holds", in brackets."""
    if answer.verdict == HOLDS:
        return ""
    remarks = [f"it {answer.row.tally}"] if answer.row.tally else []
    if answer.verdict == FAILS and answer.row.kind == "substitute":
        remarks.append("on substitute data")
    if answer.verdict == DEPENDS:
        choices = answer.row.verdict.removeprefix(DEPENDS).strip()
        remarks.append(f"by {'several settings' if ',' in choices else choices}")
    return f" ({', '.join(remarks)})" if remarks else ""


def _claims(count: int, adjective: str = "") -> str:
    return counted(count, f"{adjective}claim")
