"""Gather one experiment's evaluations into tidy tables, and judge its claims."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from multicond.study import store
from multicond.study.verdicts import (
    IMPROVEMENT,
    NOT_RUN,
    REPRODUCED,
    RULES,
    Estimate,
    judge,
    mean_over_cases,
)

Row = dict[str, Any]
Overall = dict[tuple[str, str, Any], Estimate]
"""Results over all of an experiment's data, by method, metric and point on a curve."""
COPIED = ("restarts", "settings", "confusions", "topics", "timings")


def run(settings: dict[str, Any], evaluations: list[Path], out: list[Path]) -> None:
    spec = settings["experiment"]
    by_method = {path.parent.name: store.read(path) for path in evaluations}
    cases = list(dict.fromkeys(row["case"] for e in by_method.values() for row in e["settings"]))

    def place(method: str, case: str) -> Row:
        part = spec["name"] if len(cases) == 1 or not case else f"{spec['name']}/{case}"
        return {"experiment": part, "method": method}

    tables: dict[str, list[Row]] = {name: [] for name in ("metrics", "curves", *COPIED)}
    described: dict[str, Row] = {}
    overall: Overall = {}
    for method, evaluation in by_method.items():
        for name in COPIED:
            tables[name] += [place(method, row.pop("case")) | row for row in evaluation[name]]
        points: dict[tuple[str, Any, Any], dict[str, Estimate]] = defaultdict(dict)
        for row in evaluation["estimates"]:
            points[row["metric"], row["x_name"], row["x"]][row["case"]] = row["estimate"]
            described[row["metric"]] = {"label": row["label"], "sign": row["sign"]}
        for (metric, x_name, x), by_case in points.items():
            shown = by_case if len(cases) > 1 else {}
            if len(by_case) == len(cases):
                resample = any("repeats" in entry for entry in spec["data"])
                mean = mean_over_cases(list(by_case.values()), resample, settings["seed"])
                overall[method, metric, x] = mean
                shown = {"": mean} | shown
            position = {"x_name": x_name, "x": x} if x_name else {}
            tables["curves" if x_name else "metrics"] += [
                place(method, case) | {"metric": metric} | estimate.columns() | position
                for case, estimate in shown.items()
            ]

    if "relative_to" in spec and (first := spec["metrics"][0]) in described:
        baseline = spec["methods"][spec["relative_to"]]
        label = f"relative improvement on {baseline['label']}"
        described[IMPROVEMENT] = described[first] | {"label": label}
        x_name = next(iter(baseline.get("sweep", {})), None)
        for (method, x), estimate in _improvements(spec, overall).items():
            overall[method, IMPROVEMENT, x] = estimate
            row = place(method, "") | {"metric": IMPROVEMENT, "x_name": x_name, "x": x}
            tables["curves" if x_name else "metrics"].append(row | estimate.columns())

    store.write(
        out[0],
        tables
        | {
            "spec": spec,
            "described": described,
            "differences": _differences(spec, overall),
            "claims": [_claim(spec, claim, overall, described) for claim in spec["claims"]],
            "conclusion": _conclusion(spec, overall, described) if spec["conclude"] else None,
            "versions": next((evaluation["versions"] for evaluation in by_method.values()), {}),
        },
    )


def _improvements(spec: Row, overall: Overall) -> dict[tuple[str, Any], Estimate]:
    """Compare each method with the baseline at every point of the baseline's sweep."""
    first, improvements = spec["metrics"][0], {}
    for (name, metric, x), baseline in overall.items():
        if (name, metric) == (spec["relative_to"], first):
            for method in spec["methods"]:
                if ours := _at(overall, method, first, x):
                    improvements[method, x] = ours.improvement_on(baseline)
    return improvements


def _at(overall: Overall, method: str, metric: str, x: Any) -> Estimate | None:
    """Return a result at a point. A method with no sweep has the same one at every point."""
    return overall.get((method, metric, x)) or overall.get((method, metric, None))


def _differences(spec: Row, overall: Overall) -> list[Row]:
    rows = []
    for wanted in spec["differences"]:
        metric, x = wanted.get("metric", spec["metrics"][0]), wanted.get("at")
        ours, other = (_at(overall, wanted[side], metric, x) for side in ("method", "minus"))
        if ours and other:
            names = {
                "experiment": spec["name"],
                "method": wanted["method"],
                "minus": wanted["minus"],
            }
            rows.append(names | {"metric": metric, "x": x} | (ours - other).columns())
    return rows


def _claim(spec: Row, claim: Row, overall: Overall, described: dict[str, Row]) -> Row:
    row = {"id": claim["id"], "source": claim.get("source", spec["source"]), "claim": claim["text"]}
    row |= {"published": claim.get("published"), "rule": "", "verdict": NOT_RUN}
    row |= dict.fromkeys(("ours", "low", "high"))
    if "untested" in claim:
        return row | {"note": claim["untested"]}

    metric, x = claim["metric"], claim.get("at")
    ((rule, other),) = ((rule, claim[rule]) for rule in RULES if rule in claim)
    row["published"] = claim.get("published", None if isinstance(other, str) else other)
    row["rule"] = _rule_in_words(
        spec, claim, rule, described.get(metric, {"label": metric})["label"]
    )
    results = {}
    for method in claim["method"], *([other] if isinstance(other, str) else []):
        if (result := _at(overall, method, metric, x)) is None:
            return row | {
                "note": f"{method} gave no {metric}." if overall else "Its data are missing."
            }
        results[method] = result
    ours, verdict = judge(claim, described[metric]["sign"], results.__getitem__)
    low, high = ours.interval()
    notes = claim.get("gap") if verdict != REPRODUCED else None, claim.get("note")
    figures = {"ours": float(ours.value), "low": low, "high": high}
    return row | figures | {"verdict": verdict, "note": " ".join(filter(None, notes))}


def _rule_in_words(spec: Row, claim: Row, rule: str, metric: str) -> str:
    subject, other = spec["methods"][claim["method"]]["label"], claim[rule]
    if isinstance(other, str):
        subject, other = f"{subject} minus {spec['methods'][other]['label']}", 0
    test = {
        "at_most": f"at most {other}",
        "at_least": f"at least {other}",
        "beats": "in favour of the first",
        "ties": f"within {claim.get('within')} of {other}",
    }[rule]
    where = f" at {claim['at']}" if "at" in claim else ""
    return f"{metric}{where}: {subject}, {test}"


def _conclusion(spec: Row, overall: Overall, described: dict[str, Row]) -> str | None:
    """Say which method did best on the first metric, and whether its lead is beyond noise."""
    metric = spec["metrics"][0]
    results = {method: e for (method, name, x), e in overall.items() if (name, x) == (metric, None)}
    if len(results) < 2:
        return None
    label, sign = described[metric]["label"], described[metric]["sign"]
    first, second = sorted(results, key=lambda method: -sign * results[method].value)[:2]
    winner, runner_up = (spec["methods"][method]["label"] for method in (first, second))
    lead, verdict = judge({"method": first, "beats": second}, sign, results.__getitem__)
    if abs(lead.value) < 1e-12:
        return (
            f"No method won: {winner} and {runner_up} tie for the best test {label}, "
            f"{results[first].value:.3f}, so the gap is within noise."
        )
    low, high = sorted(sign * end + 0.0 for end in lead.interval())
    return (
        f"{winner} won, with test {label} {results[first].value:.3f}; its lead of "
        f"{abs(lead.value):.3f} over {runner_up} (95% interval {low:.3f} to {high:.3f}) is "
        f"{'beyond' if verdict == REPRODUCED else 'within'} noise."
    )
