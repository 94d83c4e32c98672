"""The Markdown and LaTeX tables of an experiment."""

import numpy as np
import pytest

from multicond.study.metrics.base import Description
from multicond.study.report.paper_tables import as_latex, as_markdown, paper_table
from multicond.study.results.averages import Findings
from multicond.study.results.bootstrap import Estimate
from multicond.study.spec.experiment import Experiment

NOISE = np.linspace(-0.1, 0.1, 201)
METRICS = {
    "error": Description("error", False),
    "r2": Description("R²", True),
    "clusters": Description("clusters", None),
    "precision": Description("precision", True, "recall"),
}


def table(results, **methods):
    methods = {name: {"estimator": "any"} | methods.get(name, {}) for name, _, _ in results}
    spec = Experiment(format=1, title="A_b", data="iris", methods=methods, metrics=["error"])
    used = {metric: METRICS[metric] for _, metric, _ in results}
    overall = {key: Estimate(value, value + noise) for key, (value, noise) in results.items()}
    return paper_table(Findings(spec, used, overall))


def markdown_rows(made):
    """Return the lines of the table itself, without their padding."""
    return [" ".join(line.split()) for line in as_markdown(made, "").splitlines()[2:-2]]


def test_the_best_is_bold_and_so_is_a_tie_by_the_paired_difference():
    results = {}
    # `close` is nearer than `noisy`, but is behind the best in every draw.
    for name, value, noise in ("close", 0.21, NOISE), ("best", 0.2, NOISE), ("noisy", 0.3, -NOISE):
        results[name, "error", None] = value, noise
        results[name, "clusters", None] = 10 * value, 0 * noise
        results[name, "precision", 0.5] = value, noise
    results["close", "r2", None], results["best", "r2", None] = (0.5, NOISE), (-0.5, NOISE)
    assert markdown_rows(table(results))[0] == "| method | error | clusters | R² |"
    assert markdown_rows(table(results))[2:] == [
        "| close | 0.210 (0.115, 0.305) | 2.100 | **0.500** (0.405, 0.595) |",
        "| best | **0.200** (0.105, 0.295) | 2.000 | -0.500 (-0.595, -0.405) |",
        "| noisy | **0.300** (0.205, 0.395) | 3.000 | – |",
    ]


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:All-NaN")
def test_a_score_that_is_not_finite_neither_wins_nor_ties():
    values = {"poor": 1.0, "none": np.nan, "endless": np.inf, "good": 0.1}
    made = table({(name, "error", None): (value, 0 * NOISE) for name, value in values.items()})
    expected = ["| poor | 1.000 |", "| endless | inf |", "| good | **0.100** |"]
    assert markdown_rows(made)[2:] == expected


def test_a_sweep_has_a_block_for_each_value_in_which_the_others_stand_too():
    results = {("swept", "error", x): (value, 0 * NOISE) for x, value in [(1, 0.4), (2, 2e8)]}
    # An improvement on a swept baseline is at a point, even for a method with no sweep.
    results["level", "error", None] = results["level", "error", 2] = 0.5, NOISE / 10
    made = table(results, swept={"sweep": {"n_bins": [1, 2]}})
    assert as_latex(made, "A title").splitlines()[3:] == [
        r"\begin{tabular}{lll}",
        r"\toprule",
        r"setting & method & error \\",
        r"\midrule",
        r"n\_bins = 1 & swept & $\mathbf{0.400}$ \\",
        r"n\_bins = 1 & level & $0.500$ {\footnotesize $(0.490, 0.509)$} \\",
        r"n\_bins = 2 & swept & $2\cdot 10^{8}$ \\",
        r"n\_bins = 2 & level & $\mathbf{0.500}$ {\footnotesize $(0.490, 0.509)$} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_small_figures_keep_their_digits():
    assert r"a & $2\cdot 10^{-5}$ \\" in as_latex(
        table({("a", "error", None): (2e-5, 0 * NOISE)}), ""
    )


@pytest.mark.parametrize(
    ("label", "markdown", "latex"),
    [
        ("y|x <b>", r"y\|x \<b\>", r"y\textbar{}x \textless{}b\textgreater{}"),
        ("5% & $a_1$ #2", r"5% \& \$a\_1\$ #2", r"5\% \& \$a\_1\$ \#2"),
        ("[x]\n*y*", r"\[x\] \*y\*", "{[}x] {*}y{*}"),
        (
            r"\input{a}~^",
            r"\\input{a}\~^",
            r"\textbackslash input\{a\}\textasciitilde \textasciicircum ",
        ),
    ],
)
def test_names_stay_text(label, markdown, latex):
    made = table({("a", "error", None): (0.5, 0 * NOISE)}, a={"label": label})
    assert as_markdown(made, "A_b").startswith(r"**A\_b**")
    assert markdown_rows(made)[2] == f"| {markdown} | 0.500 |"
    assert f"\n{latex} & $0.500$ \\\\\n" in as_latex(made, "")
