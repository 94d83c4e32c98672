"""How far drawn rows are from real ones. Both are arrays of numbers, with NaN for a gap."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from multicond.models.tables.encoding.rows import hash_rows

N_FOLDS = 5
MAX_CATEGORIES = 250
"""scikit-learn's boosting takes a few more."""
LEVELS_FOR_NEARNESS = 32


def binned(
    real: np.ndarray, drawn: np.ndarray, is_category: np.ndarray, n_bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return codes from 0 to ``n_bins`` + 1 for both tables. The last is for a gap.

    Numbers are cut at the real quantiles. Categories beyond the commonest share a code.
    """
    both = np.vstack([real, drawn])
    codes = np.empty(both.shape, np.int16)
    for j, own in enumerate(both.T):
        known = real[~np.isnan(real[:, j]), j]
        if is_category[j] or len(pd.unique(known)) <= n_bins:
            commonest = pd.Series(known).value_counts().index[:n_bins]
            codes[:, j] = commonest.get_indexer(own) % (n_bins + 1)
        else:
            codes[:, j] = np.searchsorted(np.quantile(known, np.arange(1, n_bins) / n_bins), own)
    codes[np.isnan(both)] = n_bins + 1
    return codes[: len(real)], codes[len(real) :]


def _indicators(codes: np.ndarray, n_codes: int) -> sparse.csr_array:
    n_rows, n_columns = codes.shape
    columns = (codes + n_codes * np.arange(n_columns)).ravel()
    entries = np.ones(codes.size, np.float32), columns, n_columns * np.arange(n_rows + 1)
    return sparse.csr_array(entries, (n_rows, n_columns * n_codes))


def column_distances(
    real: np.ndarray, drawn: np.ndarray, is_category: np.ndarray, n_bins: int = 10
) -> np.ndarray:
    """Return the total variation distance between each column's two histograms."""
    first, second = (
        _indicators(codes, n_bins + 2).mean(axis=0, dtype=np.float64)
        for codes in binned(real, drawn, is_category, n_bins)
    )
    return np.abs(first - second).reshape(-1, n_bins + 2).sum(axis=1) / 2


def pair_distances(
    real: np.ndarray, drawn: np.ndarray, is_category: np.ndarray, n_bins: int = 4
) -> np.ndarray:
    """Return the same for each pair's joint histogram, less the product of its two margins."""

    def dependence(codes: np.ndarray) -> np.ndarray:
        indicators = _indicators(codes, n_bins + 2).toarray()
        indicators -= indicators.mean(axis=0)
        return indicators.T @ indicators / len(codes)

    first, second = map(dependence, binned(real, drawn, is_category, n_bins))
    return np.abs(first - second).reshape([real.shape[1], n_bins + 2] * 2).sum(axis=(1, 3)) / 2


def detection_auc(real: np.ndarray, drawn: np.ndarray, is_category: np.ndarray, seed: int) -> float:
    """Return the out-of-fold AUC of boosting. Equal rows stay in one fold."""
    both, is_real = np.vstack([real, drawn]), np.repeat([True, False], [len(real), len(drawn)])
    groups = pd.factorize(hash_rows(*both.T))[0]
    codes = np.vstack(binned(real, drawn, is_category, MAX_CATEGORIES))
    features = np.where(is_category, codes, both - np.nanmedian(real, axis=0))
    # A column that is empty in a whole training fold would be refused.
    features = np.nan_to_num(features, nan=-1e30, posinf=1e30, neginf=-1e29)
    if groups.max() < 4 * N_FOLDS:  # So few distinct rows recur by chance.
        groups = np.arange(len(both))
    boosting = HistGradientBoostingClassifier(
        categorical_features=is_category, early_stopping=False, random_state=seed
    )
    folds = GroupKFold(N_FOLDS, shuffle=True, random_state=seed)
    # Threads wait for each other at every split, which takes minutes if their cores are busy.
    with threadpool_limits(1, user_api="openmp"):
        chances = cross_val_predict(
            boosting, features, is_real, groups=groups, cv=folds, method="predict_proba"
        )
    return float(roc_auc_score(is_real, chances[:, 1]))


def chance_of_being_nearer(
    real: np.ndarray, drawn: np.ndarray, is_category: np.ndarray, n_real_queries: int
) -> float:
    """Return the chance that a drawn row is nearer to a real row than a real one is to another."""
    scales = np.nanstd(real, axis=0)
    both = (np.vstack([real, drawn]) - np.nanmean(real, axis=0)) / np.where(scales > 0, scales, 1)
    codes = np.vstack(binned(real, drawn, is_category, LEVELS_FOR_NEARNESS))[:, is_category]
    levels = _indicators(codes, LEVELS_FOR_NEARNESS + 2)
    levels = levels[:, np.unique(levels.indices)].toarray()
    points = np.hstack([np.nan_to_num(both[:, ~is_category].clip(-1e6, 1e6)), levels])
    index = NearestNeighbors(algorithm="brute").fit(points[: len(real)])
    of_real = index.kneighbors(points[:n_real_queries], 2)[0][:, 1]
    of_drawn = index.kneighbors(points[len(real) :], 1)[0][:, 0]
    is_real = np.repeat([True, False], [len(of_real), len(of_drawn)])
    return float(roc_auc_score(is_real, np.append(of_real, of_drawn).round(5)))
