"""Run the benchmarks, or those named, and write results/benchmarks.md."""

import os
import platform
import sys
import warnings
from importlib.metadata import version

import cpuinfo
from threadpoolctl import threadpool_limits

from benchmarks import (
    commands,
    files,
    growth,
    multi_conditional,
    start,
    streaming,
    tables,
    taggers,
    topics,
)
from benchmarks import rows as reporting
from benchmarks.measuring import ROOT

CASES = {
    case.__name__: case
    for case in (
        tables.table_fits,
        tables.large_table_fits,
        tables.table_predictions,
        tables.table_explanations,
        tables.table_draws,
        tables.table_samples,
        tables.table_rules,
        files.reading,
        streaming.streaming,
        multi_conditional.mixture,
        multi_conditional.vowels,
        multi_conditional.harmonium,
        multi_conditional.retrieval,
        multi_conditional.threads,
        topics.lda,
        topics.medlda,
        topics.coherent_topics,
        topics.medlda_accuracy,
        taggers.ocr,
        taggers.conll2000,
        growth.table_growth,
        growth.imputation_growth,
        growth.growth,
        start.cold_start,
        commands.compare,
        commands.pipeline,
    )
}


def main(names: list[str]) -> int:
    if unknown := set(names) - set(CASES):
        sys.exit(f"Unknown benchmarks {sorted(unknown)}. Known: {', '.join(CASES)}")
    warnings.simplefilter("ignore")  # Fits are cut short on purpose.
    threadpool_limits(1)
    rows: list[reporting.Row] = []
    for name in names or CASES:
        for row in CASES[name]():
            print(row.markdown(), flush=True)
            rows.append(row)

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    lines = [
        f"{cpuinfo.get_cpu_info()['brand_raw']}, {os.cpu_count()} cores, {platform.machine()}; "
        f"Python {platform.python_version()}, {libraries}.",
        *reporting.tables(rows),
    ]
    path = ROOT / "results" / "benchmarks.md"
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"Written to {path}")
    # A missed speed may be a busy machine, but worse quality is a fault.
    return int(not all(row.sound for row in rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
