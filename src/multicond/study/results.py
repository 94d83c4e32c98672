"""One experiment's tables and selected models, as the charts see them."""

from pathlib import Path
from typing import Any

import pandas as pd

from multicond.study import store
from multicond.study.style import method_colours


class Results:
    """Tidy tables in which ``case`` is empty for the result over all of the experiment's data."""

    def __init__(
        self, tables: dict[str, Any], train: list[Path], selected: dict[str, Path]
    ) -> None:
        self._tables, self._train, self._selected = tables, train, selected
        methods = tables["spec"]["methods"]
        self.labels = {name: method["label"] for name, method in methods.items()}
        self.colours = method_colours(list(methods))
        self.first_metric = tables["spec"]["metrics"][0]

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

    def training_data(self) -> Any:
        """Return the training part of the first case."""
        return next(iter(store.read(self._train[0]).values())).data

    def model(self, method: str) -> Any:
        """Return the final estimator selected for the first case, or None if all diverged."""
        kept = next(iter(store.read(self._selected[method]).values()))["kept"]
        return kept[0].model()[-1] if kept else None
