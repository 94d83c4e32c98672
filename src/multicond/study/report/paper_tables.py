"""An experiment's scores as a table for a paper, in Markdown and in LaTeX."""

import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product

from multicond.study.report.formatting import as_figure
from multicond.study.results.averages import Findings, Point
from multicond.study.results.bootstrap import Estimate

NOTE = (
    "Test scores, with 95% intervals. The best is in bold, as is any whose paired difference from "
    "it has an interval that includes zero."
)
LATEX_ESCAPES = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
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


@dataclass(frozen=True)
class PaperTable:
    title: str
    headings: list[str]
    blocks: list[tuple[str, list[tuple[str, list[Entry | None]]]]]
    """A heading and labelled rows for each value of a sweep. The best is marked in each block."""

    @classmethod
    def of(cls, findings: Findings) -> "PaperTable":
        """Return the scalar metrics over all of an experiment's data."""
        experiment, blocks = findings.experiment, []
        metrics = [name for name, each in findings.metrics.items() if not each.x_name]
        # A block is one setting, with the methods fitted at it and those that have no sweep.
        points: dict[str, dict[str, float | None]] = defaultdict(dict)
        for method, metric, x in findings.overall:
            setting = experiment.fitted[experiment.owner(method)].points.get(x)
            if setting and metric in metrics:
                points[", ".join(f"{key} = {value}" for key, value in setting.items())][method] = x
        for setting_label, swept in (points or {"": {}}).items():
            names = [
                name for name in experiment.methods if name in swept or not experiment.swept(name)
            ]
            results: dict[Point, Estimate] = {
                (name, metric, None): estimate
                for name, metric in product(names, metrics)
                if (estimate := findings.at(name, metric, swept.get(name)))
            }
            columns = [_column(replace(findings, overall=results), metric) for metric in metrics]
            rows = [(name, [column.get(name) for column in columns]) for name in names]
            labelled = [(experiment.labels[name], row) for name, row in rows if any(row)]
            blocks.append((setting_label, labelled))
        return cls(experiment.title, [findings.metrics[name].label for name in metrics], blocks)

    def markdown(self) -> str:
        if not self.headings:
            return f"**{_markdown(self.title)}**\n\nThere are no scores.\n"
        rows = [["method", *map(_markdown, self.headings)], [":--", *["--:"] * len(self.headings)]]
        for setting_label, block in self.blocks:
            if setting_label:
                rows.append([f"*{_markdown(setting_label)}*", *[""] * len(self.headings)])
            rows += [[_markdown(label), *map(_markdown_entry, entries)] for label, entries in block]
        lines = [f"| {' | '.join(row)} |" for row in rows]
        return "\n".join([f"**{_markdown(self.title)}**", "", *lines, "", NOTE, ""])

    def latex(self) -> str:
        """Return a bare ``tabular``, so that the paper gives it a caption and a place."""
        n_columns = len(self.headings)
        lines = [
            f"% {' '.join(self.title.split())}",
            f"% {NOTE}",
            r"% It needs \usepackage{booktabs}.",
            rf"\begin{{tabular}}{{l{'r' * n_columns}}}",
            r"\toprule",
            " & ".join(["method", *map(_latex_heading, self.headings)]) + r" \\",
        ]
        for setting_label, block in self.blocks:
            lines.append(r"\midrule")
            if setting_label:
                heading = rf"\emph{{{_latex(setting_label)}}}"
                lines.append(rf"\multicolumn{{{n_columns + 1}}}{{l}}{{{heading}}} \\")
            for label, row in block:
                lines.append(" & ".join([_latex(label), *map(_latex_entry, row)]) + r" \\")
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _column(findings: Findings, metric: str) -> dict[str, Entry]:
    results = findings.ranking(metric)
    has_best = len(results) > 1 and findings.metrics[metric].higher_is_better is not None
    entries = {}
    for name, estimate in results.items():
        _, lead_lower_bound, _ = findings.lead(metric, next(iter(results.values())), estimate)
        entries[name] = Entry(estimate, is_bold=has_best and lead_lower_bound <= 0)
    return entries


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _markdown_entry(entry: Entry | None) -> str:
    if entry is None:
        return "–"
    value, *ends = entry.figures()
    value = f"**{value}**" if entry.is_bold else value
    return f"{value} ({', '.join(ends)})" if ends else value


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(LATEX_ESCAPES))


def _latex_heading(text: str) -> str:
    """Break a long heading into lines, or it would set the width of its column."""
    lines = [_latex(line) for line in textwrap.wrap(text, 18, break_long_words=False)]
    stacked = r" \\ ".join(lines)
    return rf"\shortstack[r]{{{stacked}}}" if len(lines) > 1 else stacked


def _latex_entry(entry: Entry | None) -> str:
    if entry is None:
        return "--"
    value, *ends = (
        re.sub(r"e\+?(-?)0?(\d+)", r"\\cdot 10^{\1\2}", each) for each in entry.figures()
    )
    value = rf"$\mathbf{{{value}}}$" if entry.is_bold else f"${value}$"
    return rf"{value} {{\footnotesize $({', '.join(ends)})$}}" if ends else value
