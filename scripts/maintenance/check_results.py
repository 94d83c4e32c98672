"""Compare a run with the tables in results/reference, or adopt its experiments into them.

Run it as `make check`, or `make reference`. Only what both have is compared, so a run of one target
can be checked. Another machine rounds differently and may select another restart, so a figure may
move by the larger of its reference interval's half-width and 0.02 plus 2% of its size. A verdict
may move to or from inconclusive, but not from one side to the other.
"""

import argparse
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from multicond.study.spec.documents import BUILT_IN_EXPERIMENTS, read_yaml

REFERENCE = Path(__file__).parents[2] / "results" / "reference"
KEYS = {
    "claims": ["id"],
    "comparisons": ["experiment", "id", "cell", "rule"],
    "metrics": ["experiment", "method", "metric"],
    "curves": ["experiment", "method", "metric", "x"],
}
DECIDED = {"reproduced", "not reproduced", "holds", "fails"}
FIGURES = ["synthetic/figure1.png"]


def comparable(folder: Path, table: str, reference: Path) -> pd.DataFrame:
    """Return a table's rows that have a figure, but for times, which depend on the machine.

    A claim with several comparisons is checked through them, because a run may have only some.
    """
    rows = pd.read_csv(folder / f"{table}.csv", dtype={"cell": str}).fillna({"cell": ""})
    rows = rows.rename(columns={"ours": "value"}).dropna(subset="value")
    if "metric" in rows:
        return rows[~rows.metric.str.endswith("_seconds")]
    comparisons = pd.read_csv(reference / "comparisons.csv")
    is_timed = rows.id.isin(comparisons.id[comparisons.rule.str.startswith("seconds to")])
    has_several = rows.id.isin(comparisons.id[comparisons.id.duplicated()])
    return rows[~is_timed & (has_several if table == "comparisons" else ~has_several)]


def differences(results: Path, reference: Path) -> tuple[list[str], int]:
    """Return a line for each result that is out of tolerance, and how many were compared."""
    lines, n_compared = [], 0
    for table, keys in KEYS.items():
        old, new = (comparable(folder, table, reference) for folder in (reference, results))
        both = old.merge(new, on=keys, suffixes=("", "_new"))
        allowed = np.maximum((both.high - both.low) / 2, 0.02 + 0.02 * both.value.abs())
        moved = (both.value_new - both.value).abs() > allowed
        if "verdict" in both:
            moved |= np.array(list(map(changes_sides, both.verdict, both.verdict_new)), dtype=bool)
        for _, row in both[moved].iterrows():
            name = " ".join(str(row[key]) for key in keys if row[key] != "")
            change = f", {row.verdict} to {row.verdict_new}" if "verdict" in both else ""
            lines.append(f"{name}: {row.value:.4g} to {row.value_new:.4g}{change}")
        n_compared += len(both)
    return lines + changed_verdicts(results, reference), n_compared


def changed_verdicts(results: Path, reference: Path) -> list[str]:
    """Return a line for each claim of several comparisons that has them all and changes sides."""
    old, new = (comparable(folder, "comparisons", reference) for folder in (reference, results))
    counts = pd.concat([old.id.value_counts(), new.id.value_counts()], axis=1)
    was, now = (pd.read_csv(each / "claims.csv", index_col="id") for each in (reference, results))
    return [
        f"{name}: {was.verdict[name]} to {now.verdict[name]}"
        for name in counts.index[counts.iloc[:, 0] == counts.iloc[:, 1]]
        if changes_sides(was.verdict[name], now.verdict[name])
    ]


def changes_sides(old: str, new: str) -> bool:
    return old != new and (new == "no verdict" or {old, new} <= DECIDED)


def adopt(results: Path, reference: Path = REFERENCE) -> None:
    """Replace the reference's rows for the experiments of a run, and keep those of the others.

    Single repeats are left out, and so are the curves of single data sets.
    """
    if pd.read_csv(results / "claims.csv").note.astype(str).str.contains("Judged without").any():
        sys.exit(
            "This run lacks some of a claim's experiments or data, so it cannot be the reference."
        )
    shipped = {path.stem: read_yaml(path) for path in BUILT_IN_EXPERIMENTS.glob("*.yaml")}
    ids = {claim["id"] for each in shipped.values() for claim in each.get("claims", [])}
    for table, omitted in {"metrics": r"/.*-\d+$", "curves": "/", "comparisons": "/"}.items():
        old, new = (_as_text(folder / f"{table}.csv") for folder in (reference, results))
        names = [rows.experiment.str.replace("/.*", "", regex=True) for rows in (old, new)]
        is_kept = names[0].isin(shipped) & ~names[0].isin(names[1])
        kept = old[is_kept], new[~new.experiment.str.contains(omitted)]
        pd.concat(kept).to_csv(reference / f"{table}.csv", index=False)
    old, new = (_as_text(folder / "claims.csv") for folder in (reference, results))
    pd.concat([old[old.id.isin(ids - set(new.id))], new]).to_csv(
        reference / "claims.csv", index=False
    )
    for figure in filter(Path.exists, (results / "figures" / name for name in FIGURES)):
        shutil.copy(figure, reference)


def _as_text(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--adopt", action="store_true", help="adopt this run into the reference")
    arguments = parser.parse_args()
    if not (arguments.results / "claims.csv").exists():
        parser.error(f"{arguments.results} has no finished run.")
    if arguments.adopt:
        adopt(arguments.results)
    lines, n_compared = differences(arguments.results, REFERENCE)
    print(
        *lines,
        f"{n_compared - len(lines)} of {n_compared} results agree with the reference.",
        sep="\n",
    )
    return int(bool(lines) or not n_compared)


if __name__ == "__main__":
    sys.exit(main())
