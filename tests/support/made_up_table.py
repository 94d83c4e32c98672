"""A small table whose answers are known."""

import numpy as np
import pandas as pd

from multicond.study.datasets.dataset import Dataset


def made_up(has_classes=False, n_rows=120, seed=0):
    """Two numbers and a word follow one hidden number. The target is that number or its sign."""
    random = np.random.default_rng(seed)
    hidden = random.normal(size=n_rows)
    X = pd.DataFrame(
        {
            "first": hidden + random.normal(0, 0.1, n_rows),
            "second": 1000 * (hidden + random.normal(0, 0.1, n_rows)),
            "word": np.where(hidden > 0, "high", "low"),
        }
    )
    X.loc[3, ["first", "word"]] = np.nan
    return Dataset.from_columns(X, np.where(hidden > 0, "yes", "no") if has_classes else hidden)
