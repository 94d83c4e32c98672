"""Write the tables of results in the README and docs/results.md, and draw the README's picture.

`make reference` runs it. Each block of ``result_tables.md.j2`` is filled in from results/reference,
and replaces the lines between ``<!-- generated: BLOCK -->`` and ``<!-- end -->`` in a page.
"""

import re
from pathlib import Path

import jinja2
import pandas as pd
from multicond.study.tables.charts import COLOURS_AND_MARKERS

from multicond.study.report.charts.style import chart_style, new_panels

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "results" / "reference"
PAGES = [ROOT / "README.md", ROOT / "docs" / "results.md"]
PICTURE = ROOT / "docs" / "images" / "boosting.png"
GENERATED = re.compile(r"<!-- generated: (\w+) -->\n.*?<!-- end -->", re.DOTALL)

PICTURED_METHODS = {
    "multicond": "ours",
    "CatBoost": "catboost",
    "LightGBM": "lightgbm",
    "LightGBM trained with gaps": "lightgbm_gaps",
}
"""Each row of the table in docs/tables.md that is drawn, and the method whose colour it takes."""
PICTURED_LOSSES = {
    "log-loss": "Classification: mean log-loss on 14 tables",
    "RMSE": "Regression: mean RMSE on 7 tables",
}


def with_current_tables(page: str, reference: Path = REFERENCE) -> str:
    """Return a page's text, with each of its generated blocks written afresh."""
    tables = (pd.read_csv(reference / f"{name}.csv") for name in ("metrics", "curves"))
    scores = pd.concat(tables).groupby(["experiment", "metric", "method"])

    def score(experiment: str, metric: str, method: str, at: float | None = None) -> str:
        rows = scores.get_group((experiment, metric, method))
        if at is not None:
            rows = rows[rows.x == at]
        return f"{rows.value.item():.3f}".replace("-", "−")

    claims = pd.read_csv(reference / "claims.csv", keep_default_na=False)
    # A note opens with the counts: "It holds in 1 of 99 cells and fails in 94; ..."
    claims["counts"] = claims.note.str.extract(r"^It (holds in [^;.]+)")[0].fillna("")

    def count(kind: str, verdicts: str) -> int:
        return int(claims.verdict[claims.kind == kind].str.fullmatch(verdicts).sum())

    source = Path(__file__).with_name("result_tables.md.j2").read_text()
    template = jinja2.Template(source, trim_blocks=True, undefined=jinja2.StrictUndefined)
    context = template.new_context({"score": score, "count": count, "claims": claims})

    def rewritten(block: re.Match[str]) -> str:
        table = "".join(template.blocks[block[1]](context))
        return f"<!-- generated: {block[1]} -->\n\n{table}\n<!-- end -->"

    return GENERATED.sub(rewritten, page)


def pictured_losses() -> pd.DataFrame:
    """Return the mean losses of the target `tables`, as docs/tables.md records them.

    That target is not part of the reference run, so the page is the one record of its results.
    """
    results = (ROOT / "docs" / "tables.md").read_text().partition("## Results")[2]
    table = next(paragraph for paragraph in results.split("\n\n") if paragraph.startswith("|"))
    heading, _, *rows = (
        [cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.splitlines()
    )
    losses = pd.DataFrame(rows, columns=heading).set_index("method").astype(float)
    columns = [f"{loss}{suffix}" for loss in PICTURED_LOSSES for suffix in ("", ", gaps")]
    return losses.loc[list(PICTURED_METHODS), columns]


def draw(losses: pd.DataFrame, path: Path) -> None:
    """Draw the losses as bars. The file also stores them, so a test can tell if it is current."""
    colours = [COLOURS_AND_MARKERS[method][0] for method in PICTURED_METHODS.values()]
    with chart_style():
        figure, axes = new_panels(len(PICTURED_LOSSES), 2.7)
        for ax, (loss, title) in zip(axes, PICTURED_LOSSES.items(), strict=True):
            bars = losses[[loss, f"{loss}, gaps"]].T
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
    for page in PAGES:
        page.write_text(with_current_tables(page.read_text()))
    draw(pictured_losses(), PICTURE)


if __name__ == "__main__":
    main()
