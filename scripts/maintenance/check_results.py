"""Compare a run with the tables in results/reference, or make it the reference.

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

REFERENCE = Path(__file__).parents[2] / "results" / "reference"
KEYS = {
    "claims": ["id"],
    "metrics": ["experiment", "method", "metric"],
    "curves": ["experiment", "method", "metric", "x"],
}
FIGURES = ["synthetic/figure1.png"]


def differences(results: Path, reference: Path) -> tuple[list[str], int]:
    """Return a line for each result that is out of tolerance, and how many were compared."""
    lines, n_compared = [], 0
    for table, keys in KEYS.items():
        sides = (pd.read_csv(folder / f"{table}.csv") for folder in (reference, results))
        old, new = (side.rename(columns={"ours": "value"}).dropna(subset="value") for side in sides)
        both = old.merge(new, on=keys, suffixes=("", "_new"))
        allowed = np.maximum((both.high - both.low) / 2, 0.02 + 0.02 * both.value.abs())
        moved = (both.value_new - both.value).abs() > allowed
        if table == "claims":
            verdicts = both[["verdict", "verdict_new"]]
            moved |= (both.verdict != both.verdict_new) & (verdicts != "inconclusive").all(axis=1)
        for _, row in both[moved].iterrows():
            name = " ".join(str(row[key]) for key in keys)
            change = f", {row.verdict} to {row.verdict_new}" if table == "claims" else ""
            lines.append(f"{name}: {row.value:.4g} to {row.value_new:.4g}{change}")
        n_compared += len(both)
    return lines, n_compared


def adopt(results: Path) -> None:
    """Keep each experiment's results, without its separate cases, and the README's figure."""
    REFERENCE.mkdir(parents=True, exist_ok=True)
    shutil.copy(results / "claims.csv", REFERENCE)
    for table in "metrics", "curves":
        rows = pd.read_csv(results / f"{table}.csv")
        rows[~rows.experiment.str.contains("/")].to_csv(REFERENCE / f"{table}.csv", index=False)
    for figure in FIGURES:
        shutil.copy(results / "figures" / figure, REFERENCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--adopt", action="store_true", help="make this run the reference")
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
