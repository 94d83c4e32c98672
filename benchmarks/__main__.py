"""Run the benchmarks, or those named, and write results/benchmarks.md.

A run of them all that passes its checks of quality also rewrites the figures in the docs.
"""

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
from scripts.maintenance.reference import with_blocks

REPORT = ROOT / "results" / "benchmarks.md"
PAGE = ROOT / "docs" / "performance.md"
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
        start.few_predictions,
        commands.compare,
        commands.pipeline,
    )
}


def sections(rows: list[reporting.Row]) -> dict[str, str]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    machine = (
        f"The machine: {cpuinfo.get_cpu_info()['brand_raw']}, {os.cpu_count()} cores, "
        f"{platform.machine()}. Python {platform.python_version()}, {libraries}."
    )
    return {"machine": machine} | reporting.sections(rows)


def main(names: list[str]) -> int:
    if unknown := set(names) - set(CASES):
        sys.exit(f"Unknown benchmarks {sorted(unknown)}. Known: {', '.join(CASES)}")
    warnings.simplefilter("ignore")  # Fits are cut short on purpose.
    threadpool_limits(1)
    rows: list[reporting.Row] = []
    for name in names or CASES:
        for row in CASES[name]():
            print(row.markdown(), reporting.shortfall(row), flush=True)
            rows.append(row)

    texts = sections(rows)
    shortfalls = [f"{why}\n{row.markdown()}" for row in rows if (why := reporting.shortfall(row))]
    REPORT.parent.mkdir(exist_ok=True)
    REPORT.write_text("\n\n".join([*texts.values(), *shortfalls]) + "\n", encoding="utf-8")
    print(*shortfalls, f"Written to {REPORT}", sep="\n")
    # A missed speed may be a busy machine, but worse quality is a fault.
    is_sound = all(row.sound for row in rows)
    if is_sound and not names:
        page = with_blocks(PAGE.read_text(encoding="utf-8"), texts.__getitem__)
        PAGE.write_text(page, encoding="utf-8")
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
