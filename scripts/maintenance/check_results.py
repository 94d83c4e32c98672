"""Compare a run with the tables in results/reference, or adopt its experiments into them.

Run it as `make check`, or `make reference`. Only what both have is compared, so a run of one target
can be checked. Another machine rounds differently and may select another restart, so a figure may
move by the larger of its reference interval's half-width and 0.02 plus 2% of its size. A claim's
verdict may not change, and the README and the docs must show the reference's verdicts.
"""

import argparse
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from multicond.study.claims.combining import LACKING, pooled, verdict_on
from multicond.study.claims.judging import as_part
from multicond.study.claims.words import base_verdict
from multicond.study.planning.loading import load_experiment
from multicond.study.results.rows import NO_VERDICT, NOT_RUN, Outcome, claims_frame
from multicond.study.spec.config import load_config
from multicond.study.spec.documents import BUILT_IN_EXPERIMENTS, read_yaml
from scripts.maintenance.reference import REFERENCE, rows_of
from scripts.maintenance.write_results import stale_files

KEYS = {
    "comparisons": ["experiment", "id", "cell", "rule"],
    "metrics": ["experiment", "method", "metric"],
    "curves": ["experiment", "method", "metric", "x"],
}
CUT_DOWN = "more data sets? of"
FIGURES = [
    "synthetic/figure1",
    "vowel/errors",
    "newsgroups/figure2",
    "newsgroups_progress/progress",
    "newsgroups_plain/early",
    "news_binary/accuracy",
    "news_topics/accuracy",
    "movie_scale/scores",
    "cora_ratio/tokens",
    "ilsvm_mfeat/scores",
    "isvm_mfeat/scores",
]
"""The figures that the docs show."""


def comparable(folder: Path, table: str) -> pd.DataFrame:
    """Return a table's rows that have a figure, but for times, which depend on the machine."""
    rows = pd.read_csv(folder / f"{table}.csv", dtype={"cell": str}).fillna({"cell": ""})
    rows = rows.rename(columns={"ours": "value"}).dropna(subset="value")
    if "x" in rows and pd.api.types.is_integer_dtype(rows.x):  # The reference's are floats.
        rows = rows.astype({"x": float})
    if "metric" in rows:
        return rows[~rows.metric.astype(str).str.endswith("_seconds")]
    return rows[~rows.rule.astype(str).str.startswith("seconds to")]


def moved_figures(results: Path, reference: Path) -> tuple[list[str], int]:
    """Return a line for each figure that is out of tolerance, and how many were compared."""
    lines, n_compared = [], 0
    for table, keys in KEYS.items():
        old, new = (comparable(folder, table) for folder in (reference, results))
        both = old.merge(new, on=keys, suffixes=("", "_new"))
        allowed = np.maximum((both.high - both.low) / 2, 0.02 + 0.02 * both.value.abs())
        for _, row in both[(both.value_new - both.value).abs() > allowed].iterrows():
            name = " ".join(str(row[key]) for key in keys if row[key] != "")
            lines.append(f"{name}: {row.value:.4g} to {row.value_new:.4g}")
        n_compared += len(both)
    return lines, n_compared


def changed_verdicts(results: Path, reference: Path) -> tuple[list[str], int]:
    """Return a line for each verdict that differs, and how many were compared.

    A run that lacks a claim's data, or part of its primary reading, contradicts nothing.
    """
    was, now = (pd.read_csv(each / "claims.csv", index_col="id") for each in (reference, results))
    is_partial = (now.verdict == NOT_RUN) | now.note.astype(str).str.startswith(LACKING)
    names = now.index[~is_partial].intersection(was.index)
    lines = [
        f"{name}: {now.verdict[name]} in this run, but {was.verdict[name]} in the reference"
        for name in names
        if now.verdict[name] != was.verdict[name]
    ]
    return lines, len(names)


def adopt(results: Path, reference: Path = REFERENCE) -> None:
    """Replace the reference's rows for the experiments of a run, and keep those of the others.

    Single repeats are left out, and so are the curves of single data sets.
    """
    outcomes = pd.read_csv(results / "comparisons.csv")
    is_cut = pd.read_csv(results / "claims.csv").note.astype(str).str.contains(CUT_DOWN)
    if is_cut.any() or lacks_methods(results) or outcomes.verdict.isin([NO_VERDICT, NOT_RUN]).any():
        sys.exit("This run lacks some repeats, methods or data, so it cannot be the reference.")
    shipped = [path.stem for path in BUILT_IN_EXPERIMENTS.glob("*.yaml")]
    were_run: set[str] = set()
    for table, omitted in {"metrics": r"/.*-\d+$", "curves": "/", "comparisons": "/"}.items():
        old, new = (_as_text(folder / f"{table}.csv") for folder in (reference, results))
        names = [rows.experiment.str.replace("/.*", "", regex=True) for rows in (old, new)]
        were_run.update(names[1])
        is_kept = names[0].isin(shipped) & ~names[0].isin(names[1])
        kept = old[is_kept], new[~new.experiment.str.contains(omitted)]
        pd.concat(kept).to_csv(reference / f"{table}.csv", index=False)
    pooled_claims(reference).to_csv(reference / "claims.csv", index=False, float_format="%.6g")
    for name in FIGURES:
        figure = results / "figures" / f"{name}.png"
        if figure.parent.name in were_run and figure.exists():  # Earlier runs leave theirs too.
            shutil.copy(figure, reference / f"{name.replace('/', '_')}.png")


def lacks_methods(results: Path) -> bool:
    """Whether a run has scores for only some of the methods of a shipped experiment."""
    rows = pd.concat(pd.read_csv(results / f"{table}.csv") for table in ("metrics", "curves"))
    return any(
        set(own.method) != set(read_yaml(path)["methods"])
        for name, own in rows.groupby("experiment")
        if (path := BUILT_IN_EXPERIMENTS / f"{name}.yaml").exists()
    )


def pooled_claims(reference: Path) -> pd.DataFrame:
    """Return the verdicts that follow from the reference's comparisons, from whichever runs."""
    outcomes = defaultdict(list)
    for row in rows_of(reference / "comparisons.csv", Outcome):
        row["cell"] = dict(each.split(": ", 1) for each in row["cell"].split("; ") if each)
        row["verdict"], experiment = base_verdict(row["verdict"]), row.pop("experiment")
        outcomes[experiment, row["id"]].append(Outcome(**row))
    parts, config = [], load_config({})
    for name in *config.experiments, *config.on_request:
        experiment = load_experiment(BUILT_IN_EXPERIMENTS / f"{name}.yaml")
        for claim in experiment.claims:
            parts.append(as_part(claim, name, experiment, outcomes.pop((name, claim.id), [])))
    return claims_frame([verdict_on(each) for each in pooled(parts)])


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
        return 0
    verdicts, n_verdicts = changed_verdicts(arguments.results, REFERENCE)
    figures, n_figures = moved_figures(arguments.results, REFERENCE)
    stale = [f"{path} does not show the reference." for path in stale_files()]
    lines = [*verdicts, *stale, *figures]
    print(
        *lines,
        f"{n_verdicts - len(verdicts)} of {n_verdicts} verdicts and {n_figures - len(figures)} of "
        f"{n_figures} figures agree with the reference.",
        sep="\n",
    )
    return int(bool(lines) or not n_figures)


if __name__ == "__main__":
    sys.exit(main())
