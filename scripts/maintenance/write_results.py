"""Write the tables of results in the README and the docs, and draw their pictures.

`make reference` runs it. Each block of ``result_tables.md.j2`` is filled in from results/reference,
and replaces the lines between ``<!-- generated: BLOCK -->`` and ``<!-- end -->`` in a page.
"""

from pathlib import Path

import jinja2
import pandas as pd

from multicond.study.claims.words import base_verdict
from multicond.study.report.charts.style import chart_style, method_colours, new_panels
from multicond.study.report.overview import by_heading, estimate, label, picture
from multicond.study.results.rows import Verdict
from scripts.maintenance.reference import REFERENCE, ROOT, rows_of, with_blocks

PAGES = [
    ROOT / "README.md",
    *(ROOT / "docs" / f"{n}.md" for n in ("results", "tables", "synthetic-rows", "imputation")),
]
PICTURE = ROOT / "docs" / "images" / "boosting.png"
OVERVIEW = ROOT / "docs" / "images" / "claims.svg"
PAPER_OVERVIEW = ROOT / "docs" / "images" / "paper.svg"

PICTURED_METHODS = {
    "ours": "multicond",
    "catboost": "CatBoost",
    "lightgbm": "LightGBM",
    "lightgbm_gaps": "LightGBM trained with gaps",
}
PICTURED_LOSSES = {
    "log_loss": ("table_classes", "Classification: mean log-loss on 14 tables"),
    "rmse": ("table_numbers", "Regression: mean RMSE on 7 tables"),
}


class Scores:
    """The reference's metrics and curves."""

    def __init__(self, reference: Path = REFERENCE) -> None:
        rows = pd.concat(pd.read_csv(reference / f"{n}.csv") for n in ("metrics", "curves"))
        self._groups = rows.groupby(["experiment", "metric", "method"])

    def value(self, experiment: str, metric: str, method: str, at: float | None = None) -> float:
        rows = self._groups.get_group((experiment, metric, method))
        return (rows if at is None else rows[rows.x == at]).value.item()

    def by_table(self, experiment: str, metric: str, method: str) -> pd.Series:
        names = {name for name, *_ in self._groups.groups if name.startswith(f"{experiment}/")}
        return pd.Series(
            {name.partition("/")[2]: self.value(name, metric, method) for name in sorted(names)}
        )

    def ratios(self, experiment: str, metric: str, method: str, rival: str) -> pd.Series:
        """Return a method's loss over a rival's on each table. R² gives the ratio of the RMSEs."""
        ours, theirs = (self.by_table(experiment, metric, own) for own in (method, rival))
        return ((1 - ours) / (1 - theirs)) ** 0.5 if metric == "r2" else ours / theirs

    def text(
        self, experiment: str, metric: str, method: str, at: float | None = None, style: str = ".3f"
    ) -> str:
        return format(self.value(experiment, metric, method, at), style).replace("-", "−")


def verdicts(reference: Path = REFERENCE) -> list[Verdict]:
    return [Verdict(**row) for row in rows_of(reference / "claims.csv", Verdict)]


def with_current_tables(page: str, reference: Path = REFERENCE) -> str:
    """Return a page's text, with each of its generated blocks written afresh."""
    scores = Scores(reference)
    claims = verdicts(reference)

    def count(kind: str, verdict: str) -> int:
        return sum((each.kind, base_verdict(each.verdict)) == (kind, verdict) for each in claims)

    source = Path(__file__).with_name("result_tables.md.j2").read_text()
    template = jinja2.Template(source, trim_blocks=True, undefined=jinja2.StrictUndefined)
    context = template.new_context(
        {"score": scores.text, "value": scores.value, "count": count, "groups": by_heading(claims)}
        | {
            "label": label,
            "estimate": estimate,
            "ratios": scores.ratios,
            "by_table": scores.by_table,
        }
    )
    return with_blocks(page, lambda name: "".join(template.blocks[name](context)).rstrip())


def current_texts(reference: Path = REFERENCE) -> dict[Path, str]:
    """Return what each page, and the pictures of the published claims, should hold."""
    texts = {page: with_current_tables(page.read_text(), reference) for page in PAGES}
    published = [claim for claim in verdicts(reference) if claim.kind != "ours"]
    of_the_paper = by_heading(published)["Pal et al."]
    return texts | {
        OVERVIEW: picture(published) + "\n",
        PAPER_OVERVIEW: picture(of_the_paper) + "\n",
    }


def stale_files(reference: Path = REFERENCE) -> list[Path]:
    return [path for path, text in current_texts(reference).items() if path.read_text() != text]


def pictured_losses() -> pd.DataFrame:
    """Return each method's mean losses, on complete rows and with 30% of the cells missing."""
    value, losses = Scores().value, {}
    for loss, (experiment, _) in PICTURED_LOSSES.items():
        for metric, at in (loss, None), (f"{loss}_with_gaps", 0.3):
            losses[metric] = [value(experiment, metric, name, at) for name in PICTURED_METHODS]
    return pd.DataFrame(losses, list(PICTURED_METHODS.values()))


def draw(losses: pd.DataFrame, path: Path) -> None:
    """Draw the losses as bars. The file also stores them, so a test can tell if it is current."""
    colours = list(method_colours(list(PICTURED_METHODS)).values())
    with chart_style():
        figure, axes = new_panels(len(PICTURED_LOSSES), 2.7)
        for ax, (loss, (_, title)) in zip(axes, PICTURED_LOSSES.items(), strict=True):
            bars = losses[[loss, f"{loss}_with_gaps"]].T
            bars.plot.bar(ax=ax, color=colours, width=0.85, legend=False)
            ax.set_xticks([0, 1], ["complete rows", "30% of test cells missing"], rotation=0)
            ax.set(xlim=(-0.5, 1.5), ylim=(0, 1.1 * losses.max(axis=None)), yticks=[])
            ax.set_title(f"{title} (lower is better)")
            ax.spines["left"].set_visible(False)
            ax.grid(visible=False)
            for method_bars in ax.containers:
                ax.bar_label(method_bars, fmt="%.3f", size=9)  # type: ignore[arg-type]
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
        figure.savefig(path, dpi=150, metadata={"Description": losses.to_csv()})


def main() -> None:
    for path, text in current_texts().items():
        path.write_text(text)
    draw(pictured_losses(), PICTURE)


if __name__ == "__main__":
    main()
