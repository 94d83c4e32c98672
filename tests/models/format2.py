"""The stored table models: the table that they were fitted on, and what they are asked.

``python -m tests.models.format2`` writes the files. Once a release has gone out with them, they
stand for its users' files, and must never be written again.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from multicond import TableClassifier, TableModel, TableRegressor, save
from tests.models.column_types import typed

FOLDER = Path(__file__).parents[1] / "fixtures" / "format2"
COLUMNS = [
    *["float32", "Int16", "sparse", "Decimal", "boolean", "text", "text and numbers", "bytes"],
    *["UUID", "ordered", "categorical time", "categorical span", "categorical date"],
    *["categorical Decimal", "cut", "period", "time of day", "date", "named zone", "offset"],
    *["timedelta64", "arrow decimal"],
]


def rows(n_rows):
    """Rows made by arithmetic, since a generator's stream may change between releases of NumPy."""
    i = np.arange(n_rows)
    columns = {
        name: typed(name, np.where((i + j) % 7 == 0, -1, (i + (i // 6 + j) % 5 // 4) % 6))
        for j, name in enumerate(COLUMNS)
    }
    return pd.DataFrame(columns | {7: i % 6 + np.sin(i), ("a", 1): np.where(i % 6 < 2, np.nan, i)})


def answers(model):
    """Everything that a model says of three rows, as lists of numbers."""
    X = rows(3)
    found = {
        "score_samples": model.score_samples(X),
        "surprise": model.surprise(X),
        "impute": model.schema_.read(model.impute(X)),
    }
    for name in "predict_proba", "predict_interval", "explain":
        if hasattr(model, name):
            found[name] = getattr(model, name)(X)
    return {name: np.asarray(answer, float).round(6).tolist() for name, answer in found.items()}


if __name__ == "__main__":
    X, level = rows(60), np.arange(60) % 6
    targets = np.array(["ant", "bee", "cat"])[level // 2], level + np.cos(np.arange(60)), None
    for estimator, y in zip((TableClassifier, TableRegressor, TableModel), targets, strict=True):
        model = estimator(8, n_folds=2, max_iter=3, random_state=0).fit(X, y)
        save(model, FOLDER / f"{estimator.__name__}.npz")
        (FOLDER / f"{estimator.__name__}.json").write_text(json.dumps(answers(model)) + "\n")
