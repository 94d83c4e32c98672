"""One experiment's tables and selected models, as the charts see them."""

from pathlib import Path
from typing import Any

import pandas as pd

from multicond.study import store
from multicond.study.charts.style import method_colours
from multicond.study.trial import Trial


class Results:
    """Tidy tables in which ``case`` is empty for the result over all of the experiment's data."""

    def __init__(
        self, tables: dict[str, Any], train: Path, test: Path, selected: dict[str, Path]
    ) -> None:
        self._tables, self._parts, self._selected = tables, (train, test), selected
        methods = tables["spec"]["methods"]
        self.labels = {name: method["label"] for name, method in methods.items()}
        self.colours = method_colours(list(methods))
        self.metrics = tables["spec"]["metrics"]
        self.first_metric = self.metrics[0]

    def table(self, name: str, methods: list[str] | None = None) -> pd.DataFrame:
        """Return a table's rows for some methods, or for all."""
        rows = [
            row | {"case": row["experiment"].partition("/")[2]}
            for row in self._tables[name]
            if methods is None or row["method"] in methods
        ]
        return pd.DataFrame(rows, columns=None if rows else ["case", "method", "metric"])

    def metric_label(self, metric: str) -> str:
        return self._tables["described"].get(metric, {"label": metric})["label"]

    def trials(self, spec: dict[str, Any]) -> dict[str, Trial]:
        """Return a figure's methods as selected for the first case, at its point of any sweep."""
        (case, training), (_, test) = (next(iter(store.read(p).items())) for p in self._parts)
        trials = {}
        for method in spec.get("methods", self.labels):
            cells = store.read(self._selected[method])
            selection = cells.get((case, spec.get("at"))) or next(iter(cells.values()))
            if selection["kept"]:
                trials[method] = Trial(selection["kept"][0].model(), training.data, test, seed=0)
        return trials
