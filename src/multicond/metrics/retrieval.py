"""Metrics for retrieval by cosine similarity.

Each query ranks the whole database, and an item is relevant if it has the query's label. Where
similarities are tied, every figure is its expectation over the orders of the tied items, so the
order of the database never matters. Queries are ranked a block at a time.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import check_array, check_consistent_length, column_or_1d, gen_batches

from multicond.kernels.ranking import pack_keys, score_rankings, sort_rows
from multicond.utils.validation import check_unmasked

BLOCK_SIMILARITIES = 2**19
"""A block of queries has about this many similarities, which bounds the memory used."""


def retrieval_curve(
    queries: ArrayLike,
    query_labels: ArrayLike,
    database: ArrayLike,
    database_labels: ArrayLike,
    *,
    recall: ArrayLike | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return recall levels, and the mean over queries of the precision at each.

    The precision at recall r is that of the shortest list with a share r of the relevant items.

    Parameters
    ----------
    queries : array-like or sparse matrix of shape (n_queries, n_features)
        Embedded queries.
    query_labels : array-like of shape (n_queries,)
        Their labels. A query whose label is not in the database scores 0.
    database : array-like or sparse matrix of shape (n_items, n_features)
        Embedded items.
    database_labels : array-like of shape (n_items,)
        Their labels.
    recall : array-like, default=None
        Levels in (0, 1]. By default 0.01, 0.02, …, 1.

    Returns
    -------
    recall : ndarray of shape (n_levels,)
        The levels of recall.
    precision : ndarray of shape (n_levels,)
        The mean precision at each level.
    """
    levels = np.arange(1, 101) / 100 if recall is None else np.array(recall, float, ndmin=1)
    if levels.ndim != 1 or not ((levels > 0) & (levels <= 1)).all():
        raise ValueError("recall must be a list of levels above 0 and at most 1.")
    _, precisions = retrieval_by_query(queries, query_labels, database, database_labels, levels)
    return levels, precisions.mean(axis=0)


def mean_average_precision(
    queries: ArrayLike, query_labels: ArrayLike, database: ArrayLike, database_labels: ArrayLike
) -> float:
    """Return the mean over queries of average precision, ranking by cosine similarity.

    Parameters
    ----------
    queries : array-like or sparse matrix of shape (n_queries, n_features)
        Embedded queries.
    query_labels : array-like of shape (n_queries,)
        Their labels. A query whose label is not in the database scores 0.
    database : array-like or sparse matrix of shape (n_items, n_features)
        Embedded items.
    database_labels : array-like of shape (n_items,)
        Their labels.

    Returns
    -------
    float
        From 0 to 1. It is 1 if every query ranks all the items with its label first.
    """
    averages, _ = retrieval_by_query(queries, query_labels, database, database_labels, np.empty(0))
    return float(averages.mean())


def retrieval_by_query(
    queries: Any, query_labels: Any, database: Any, database_labels: Any, recall: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's average precision, and its precision at each level of recall."""
    check_unmasked(queries, "queries")
    check_unmasked(query_labels, "query_labels")
    check_unmasked(database, "database")
    check_unmasked(database_labels, "database_labels")
    queries, database = (
        normalize(check_array(side, accept_sparse="csr", dtype=np.float64))
        for side in (queries, database)
    )
    if queries.shape[1] != database.shape[1]:
        raise ValueError(
            f"The queries have {queries.shape[1]} columns and the database {database.shape[1]}."
        )
    check_consistent_length(queries, query_labels)
    check_consistent_length(database, database_labels)
    item_codes, classes = pd.factorize(column_or_1d(database_labels), use_na_sentinel=False)
    query_codes = pd.Index(classes).get_indexer(column_or_1d(query_labels))
    # Queries with the same vector and label have the same scores, so only the first is ranked.
    distinct, inverse = np.unique(_first_occurrences(queries, query_codes), return_inverse=True)
    queries, query_codes = queries[distinct], query_codes[distinct]

    n_queries, n_items = queries.shape[0], database.shape[0]
    items = database.T.tocsr() if sparse.issparse(database) else np.ascontiguousarray(database.T)
    harmonic = np.append(0, np.cumsum(1 / np.arange(1, n_items + 1)))
    averages, precisions = np.empty(n_queries), np.empty((n_queries, len(recall)))
    for block in gen_batches(n_queries, max(1, BLOCK_SIMILARITIES // n_items)):
        cosines = queries[block] @ items
        cosines = cosines.toarray() if sparse.issparse(cosines) else np.ascontiguousarray(cosines)
        keys = sort_rows(pack_keys(cosines, query_codes[block], item_codes))
        averages[block], precisions[block] = score_rankings(keys, recall, harmonic)
    return averages[inverse], precisions[inverse]


def _first_occurrences(queries: Any, codes: np.ndarray) -> list[int]:
    """Return where each query's vector and label first occur. Sparse queries are not compared."""
    if sparse.issparse(queries):
        return list(range(len(codes)))
    first: dict[tuple[bytes, int], int] = {}
    return [
        first.setdefault((queries[index].tobytes(), code), index)
        for index, code in enumerate(codes.tolist())
    ]
