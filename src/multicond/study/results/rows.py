"""The rows of the result tables, and the records that hold them."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from multicond.study.metrics.base import Description
from multicond.study.results.bootstrap import Estimate, Sample
from multicond.study.spec.claim import Claim, Kind, Options
from multicond.study.spec.experiment import Experiment

HOLDS, PARTLY, TIE, FAILS = "holds", "partly holds", "tie", "fails"
INCONCLUSIVE, NO_VERDICT, NOT_RUN = "inconclusive", "no verdict", "not run"


@dataclass(frozen=True)
class Row:
    method: str
    case: str
    """A data set or one of its repeats. It is empty for the result over all the data."""


@dataclass(frozen=True)
class Score(Row):
    metric: str
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class CurvePoint(Score):
    x_name: str
    x: float | None


@dataclass(frozen=True)
class RestartScore(Score):
    seed: int


@dataclass(frozen=True)
class Difference(Score):
    minus: str
    x: float | None


@dataclass(frozen=True)
class Confusion(Row):
    true: Any
    predicted: Any
    count: int


@dataclass(frozen=True)
class Topic(Row):
    x: float | None
    label: Any
    topic: int
    share: float
    words: str


@dataclass(frozen=True)
class Timing(Row):
    x: float | None
    seed: int
    seconds: float
    test_seconds: float | None


@dataclass(frozen=True)
class Measurement(Row):
    metric: str
    x: float | None
    estimate: Estimate


@dataclass(frozen=True)
class Setting(Row):
    x: float | None
    setting: str
    validation: float | None
    restarts: int
    diverged: int
    seed: int | None
    converged: bool | None
    edges: list[str]
    """The tuned parameters whose best value is the least or the greatest that was tried."""


@dataclass(frozen=True)
class Outcome:
    """One comparison under a claim."""

    id: str
    cell: Options
    rule: str
    published: float | str | None
    ours: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: str = NOT_RUN
    repeats: int | None = None
    note: str = ""
    primary: bool = True
    rival: str = ""
    allowed_low: float | None = None
    allowed_high: float | None = None
    """The range of values that the rule allows."""

    @property
    def where(self) -> str:
        return "; ".join(f"{choice}: {option}" for choice, option in self.cell.items())


@dataclass(frozen=True)
class Judged:
    """A claim as one experiment states it, with what that experiment found."""

    claim: Claim
    experiment: str
    source: str
    controls: list[str]
    """The labels of what the claim is ``tested_by``."""
    outcomes: list[Outcome]
    has_data: bool


@dataclass(frozen=True)
class Verdict:
    id: str
    source: str
    claim: str
    published: float | str | None
    ours: float | None = None
    low: float | None = None
    high: float | None = None
    verdict: str = NOT_RUN
    note: str = ""
    kind: Kind = "ours"
    quote: str = ""
    repeats: int | None = None
    rule: str = ""
    allowed_low: float | None = None
    allowed_high: float | None = None
    """The range of values that the rule allows."""
    tally: str = ""
    """If the primary reading has several comparisons, how many have each verdict."""
    rivals: str = ""
    """The same for each rival, if there are several."""
    sensitivity: str = ""
    """Under how many other readings the claim holds."""
    inferred: bool = False
    headline: str = ""


TABLES: dict[str, type] = {
    "metrics": Score,
    "curves": CurvePoint,
    "restarts": RestartScore,
    "differences": Difference,
    "claims": Verdict,
    "comparisons": Outcome,
    "confusions": Confusion,
    "topics": Topic,
    "timings": Timing,
}
"""The CSV files of a run, and the rows of each."""


@dataclass(frozen=True)
class Evaluation:
    """One method's results."""

    rows: list[Row]
    metrics: dict[str, Description]
    versions: dict[str, str]
    samples: list[Sample]
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Tables:
    """One experiment's results."""

    name: str
    experiment: Experiment
    rows: list[Row | Outcome | Verdict]
    metrics: dict[str, Description]
    versions: dict[str, str]
    conclusion: str | None
    judged: list[Judged] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def table(self, name: str) -> list[Any]:
        """Return the rows of one of ``TABLES``, or of "settings"."""
        kind = (TABLES | {"settings": Setting})[name]
        return [row for row in self.rows if type(row) is kind]


def as_frame(results: list[Tables], name: str) -> pd.DataFrame:
    """Return one of ``TABLES`` for some experiments."""
    rows = [{"experiment": each.name} | vars(row) for each in results for row in each.table(name)]
    frame = pd.DataFrame(rows, columns=["experiment", *(f.name for f in fields(TABLES[name]))])
    return frame.rename(columns={"label": "class"})


def claims_frame(claims: list[Verdict]) -> pd.DataFrame:
    """Return the table of claims that are pooled over experiments."""
    return pd.DataFrame(map(vars, claims), columns=[each.name for each in fields(Verdict)])
