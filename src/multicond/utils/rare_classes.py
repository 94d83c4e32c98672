"""Judging how well one class is told from the rest, where accuracy would say little."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

MAX_RARE_RATIO = 0.25
"""A label is imbalanced if a class has at most this many rows for each row of the commonest."""


def ranking_scores(
    is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
) -> tuple[float, float, float]:
    """Return the AUC, the average precision and a guess's, or NaN if one kind of row is absent."""
    if is_positive.all() or not is_positive.any():
        return np.nan, np.nan, np.nan
    return (
        roc_auc_score(is_positive, scores, sample_weight=weights),
        average_precision_score(is_positive, scores, sample_weight=weights),
        float(np.average(is_positive, weights=weights)),
    )


def rare_class(labels: pd.Series) -> Any:
    """Return the rarest class if one class has most of the rows and that one has few, or None."""
    counts = labels.value_counts(sort=False).sort_index(ascending=False)
    most, fewest = counts.max(), counts.min()
    is_imbalanced = 2 * most > counts.sum() and fewest <= MAX_RARE_RATIO * most
    return counts.index.tolist()[counts.argmin()] if is_imbalanced else None
