"""How verdicts are worded, one by one and in counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from multicond.study.report.formatting import as_list
from multicond.study.results.rows import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NO_VERDICT,
    NOT_RUN,
    PARTLY,
    TIE,
    Outcome,
)
from multicond.study.spec.claim import Kind

VERDICTS = (HOLDS, PARTLY, TIE, INCONCLUSIVE, FAILS, NO_VERDICT, NOT_RUN)
REPRODUCTION = {HOLDS: "reproduced", PARTLY: "partly reproduced", FAILS: "not reproduced"}
"""The words for a source's claim on the source's own data."""
AFTER_A_COUNT = {
    HOLDS: ("holds", "hold"),
    PARTLY: ("partly holds", "partly hold"),
    TIE: ("ties", "tie"),
    FAILS: ("fails", "fail"),
    NO_VERDICT: ("has no verdict", "have no verdict"),
}
MOST_RIVALS_NAMED = 10


def worded(verdict: str, kind: Kind) -> str:
    """Say "reproduced" for "holds", and so on, if the claim is of the kind "source"."""
    return REPRODUCTION.get(verdict, verdict) if kind == "source" else verdict


def base_verdict(word: str) -> str:
    """Undo ``worded``."""
    return {each: verdict for verdict, each in REPRODUCTION.items()}.get(word, word)


def in_counts(words: Iterable[str]) -> str:
    """Return a phrase such as "3 hold, 1 ties and 2 are inconclusive"."""
    counts, phrases = Counter(words), []
    for word in sorted(counts, key=lambda each: VERDICTS.index(base_verdict(each))):
        singular, plural = AFTER_A_COUNT.get(word, (f"is {word}", f"are {word}"))
        phrases.append(f"{counts[word]} {singular if counts[word] == 1 else plural}")
    return as_list(phrases)


def by_rival(outcomes: list[Outcome]) -> str:
    """Say how a claim fares against each of its rivals, if it has several."""
    verdicts, alike = defaultdict(list), defaultdict(list)
    for outcome in (each for each in outcomes if each.rival):
        verdicts[outcome.rival].append(outcome.verdict)
    if not 1 < len(verdicts) <= MOST_RIVALS_NAMED:
        return ""
    for rival, found in verdicts.items():
        alike[found[0] if len(set(found)) == 1 else in_counts(found)].append(rival)
    return " ".join(f"Against {'; '.join(rivals)}: {how}." for how, rivals in alike.items())
