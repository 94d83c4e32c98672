"""An experiment's scores as a table for a paper, in Markdown and in LaTeX."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product

import pandas as pd

from multicond.study.report.formatting import as_figure
from multicond.study.results.averages import Findings, Point
from multicond.study.results.bootstrap import Estimate

NOTE = (
    "Test scores, with 95% intervals. The best is in bold, as is any whose paired difference from "
    "it has an interval that includes zero."
)
LATEX_THAT_PANDAS_LEAVES = {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, these two would be options of the line break above.
    "*": "{*}",
    "²": r"\textsuperscript{2}",
    "−": "$-$",
}


@dataclass(frozen=True)
class Entry:
    estimate: Estimate
    is_bold: bool

    def figures(self) -> list[str]:
        """Return the estimate, and then its interval unless that has no width."""
        value, low, high = self.estimate.with_interval()
        return [as_figure(each) for each in ([value, low, high] if low < high else [value])]

    def markdown(self) -> str:
        value, *ends = self.figures()
        value = f"**{value}**" if self.is_bold else value
        return f"{value} ({', '.join(ends)})" if ends else value

    def latex(self) -> str:
        value, *ends = (re.sub(r"e\+?(-?)0?(\d+)", r"\\cdot 10^{\1\2}", x) for x in self.figures())
        value = rf"$\mathbf{{{value}}}$" if self.is_bold else f"${value}$"
        return rf"{value} {{\footnotesize $({', '.join(ends)})$}}" if ends else value


def paper_table(findings: Findings) -> pd.DataFrame:
    """Return an ``Entry`` for each method and scalar metric, over all of an experiment's data.

    A sweep has a block of rows for each value, in which the methods with no sweep stand too.
    """
    experiment, rows = findings.experiment, []
    metrics = [name for name, each in findings.metrics.items() if not each.x_name]
    points: dict[str, dict[str, float | None]] = defaultdict(dict)
    for method, metric, x in findings.overall:
        setting = experiment.fitted[experiment.owner(method)].points.get(x)
        if setting and metric in metrics:
            points[", ".join(f"{key} = {value}" for key, value in setting.items())][method] = x
    for block, swept in (points or {"": {}}).items():
        names = [name for name in experiment.methods if name in swept or not experiment.swept(name)]
        results: dict[Point, Estimate] = {
            (name, metric, None): estimate
            for name, metric in product(names, metrics)
            if (estimate := findings.at(name, metric, swept.get(name)))
        }
        columns = [_column(replace(findings, overall=results), metric) for metric in metrics]
        for name in names:
            if any(entries := [column.get(name) for column in columns]):
                rows.append([_one_line(block), _one_line(experiment.labels[name]), *entries])
    headings = [_one_line(findings.metrics[name].label) for name in metrics]
    table = pd.DataFrame(rows, columns=["setting", "method", *headings], dtype=object)
    return table if points else table.iloc[:, 1:]


def _column(findings: Findings, metric: str) -> dict[str, Entry]:
    fair = findings.fair_ranking(metric)
    has_best = len(fair) > 1 and findings.metrics[metric].higher_is_better is not None
    entries = {}
    for name, estimate in findings.ranking(metric).items():
        _, lead_lower_bound, _ = findings.lead(
            metric, next(iter(fair.values()), estimate), estimate
        )
        entries[name] = Entry(estimate, is_bold=has_best and name in fair and lead_lower_bound <= 0)
    return entries


def as_markdown(table: pd.DataFrame, title: str) -> str:
    body = table.fillna("–").map(_markdown).rename(columns=_markdown)
    text = body.to_markdown(index=False, disable_numparse=True) + f"\n\n{NOTE}"
    return (
        f"**{_markdown(_one_line(title))}**\n\n{text if len(table) else 'There are no scores.'}\n"
    )


def as_latex(table: pd.DataFrame, title: str) -> str:
    """Return a bare ``tabular``, so that the paper gives it a caption and a place."""
    style = table.style.hide().format(_latex, escape="latex", na_rep="--")
    tabular = style.format_index(_latex, axis="columns", escape="latex").to_latex(hrules=True)
    return f"% {_one_line(title)}\n% {NOTE}\n% It needs \\usepackage{{booktabs}}.\n{tabular}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown(cell: Entry | str) -> str:
    if isinstance(cell, Entry):
        return cell.markdown()
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell)


def _latex(cell: Entry | str) -> str:
    if isinstance(cell, Entry):
        return cell.latex()
    return cell.translate(str.maketrans(LATEX_THAT_PANDAS_LEAVES))
