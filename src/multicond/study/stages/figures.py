"""Draw an experiment's figures, as PNG and PDF."""

from pathlib import Path
from typing import Any

from multicond.atomic import replacing
from multicond.study import store
from multicond.study.charts import CHARTS
from multicond.study.charts.results import Results
from multicond.study.charts.style import chart_style


def run(
    settings: dict[str, Any],
    tables: list[Path],
    train: list[Path],
    test: list[Path],
    selected: list[Path],
    out: list[Path],
) -> None:
    results = Results(
        store.read(tables[0]), train[0], test[0], {path.parent.name: path for path in selected}
    )
    with chart_style(), replacing(out[0]) as folder:
        folder.mkdir(parents=True)
        for spec in settings["figures"]:
            if figure := CHARTS[spec["kind"]](results, spec):
                figure.savefig(folder / f"{spec['id']}.png", dpi=150)
                figure.savefig(folder / f"{spec['id']}.pdf", metadata={"CreationDate": None})
