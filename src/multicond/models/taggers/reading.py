"""Users' chains and trees, checked and laid end to end."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from multicond.models.taggers.features import encode_features, has_named_features
from multicond.models.taggers.trees import Trees, chained
from multicond.solvers.margin.problem import ROOT
from multicond.utils.validation import check_indices, check_unmasked, validate_matrix


def read_trees(estimator: Any, X: Any, *, reset: bool) -> Trees:
    """Validate a list of chains, or of trees given as pairs (nodes, parents).

    Nodes are a matrix, or a list of tokens with named features. With ``reset``, the estimator's
    vocabulary of features is learnt, and otherwise it is applied.
    """
    if sparse.issparse(X) or isinstance(X, pd.DataFrame | Mapping) or not isinstance(X, Iterable):
        raise ValueError(
            "X must be a list with, for each example, a list of feature dicts or a matrix of nodes "
            "by features."
        )
    X = X.to_list() if hasattr(X, "to_list") else X  # Iterating polars would give more Series.
    pairs = [example if _is_tree(example) else (example, None) for example in X]
    if not pairs:
        raise ValueError("X has no examples.")
    features, sizes = _features(estimator, [nodes for nodes, _ in pairs], reset)
    starts = np.append(0, np.cumsum(sizes))
    parents = chained(starts)
    for i, (_, own) in enumerate(pairs):
        if own is not None and (sizes[i] or np.size(own)):
            own = _checked_parents(i, own, sizes[i])
            parents[starts[i] : starts[i + 1]] = np.where(own == ROOT, ROOT, starts[i] + own)

    nodes = np.arange(starts[-1])
    if (parents < nodes).all():
        return Trees(features, starts, parents, nodes, sizes)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    order = np.lexsort((_depths(parents, owners), owners))
    renumbered = np.append(np.argsort(order), ROOT)  # Index −1 maps ROOT to itself.
    return Trees(features[order], starts, renumbered[parents[order]], order, sizes)


def _is_tree(example: Any) -> bool:
    """Whether this is a pair (nodes, parents), and not a chain of two nodes."""
    if not (isinstance(example, tuple | list) and len(example) == 2):
        return False
    return has_named_features(example[0]) or np.ndim(example[0]) == 2


def _features(estimator: Any, examples: list[Any], reset: bool) -> tuple[Any, np.ndarray]:
    """Return a row for every node, and the number of nodes in each example."""
    vocabulary = None if reset else getattr(estimator, "vocabulary_", None)
    if vocabulary is None and not any(map(has_named_features, examples)):
        if reset:
            estimator.vocabulary_ = None
        matrices = [_matrix(i, example) for i, example in enumerate(examples)]
        return _stack(estimator, matrices, reset), np.array([each.shape[0] for each in matrices])

    if vocabulary is None and not reset:
        raise ValueError("X has named features, but this tagger was fitted to matrices.")
    for i, example in enumerate(examples):
        is_listed = isinstance(example, list | tuple | pd.Series)
        if not (is_listed or (isinstance(example, np.ndarray) and example.dtype == object)):
            raise ValueError(
                f"X[{i}] must be a list with a dict of features for each token, but is a "
                f"{type(example).__name__}. For a single sentence, pass [X]."
            )
    matrix, vocabulary = encode_features(examples, vocabulary)
    if reset:
        estimator.vocabulary_ = vocabulary
    matrix = validate_matrix(estimator, matrix, reset=reset, ensure_min_samples=0)
    return matrix, np.array(list(map(len, examples)))


def _matrix(i: int, nodes: Any) -> Any:
    check_unmasked(nodes, f"X[{i}]")
    matrix = nodes if hasattr(nodes, "shape") else np.asarray(nodes)
    if matrix.ndim != 2 and matrix.shape != (0,):
        raise ValueError(
            f"X[{i}] must be a list with a dict of features for each token, a matrix of nodes by "
            f"features, or a pair (nodes, parents), but has shape {matrix.shape}. For a single "
            "sequence, pass [X]."
        )
    return matrix


def _checked_parents(i: int, parents: Any, n_nodes: int) -> np.ndarray:
    parents = np.asarray(parents)
    is_valid = parents.shape == (n_nodes,) and parents.dtype.kind in "iu"
    if not (is_valid and parents.min() >= ROOT and parents.max() < n_nodes):
        raise ValueError(
            f"The parents of X[{i}] must be {n_nodes} integers: for each node its parent's row, "
            "or -1 for a root."
        )
    return parents.astype(np.intp)


def _stack(estimator: Any, matrices: list[Any], reset: bool) -> Any:
    non_empty = {i: matrix for i, matrix in enumerate(matrices) if matrix.shape[0]}
    if not non_empty:
        if reset:
            raise ValueError("Every example in X is empty.")
        return np.empty((0, estimator.n_features_in_))
    (at, first), *_ = non_empty.items()
    names = list(getattr(first, "columns", []))
    for i, matrix in non_empty.items():
        if matrix.shape[1] != first.shape[1]:
            raise ValueError(
                f"X[{i}] has {matrix.shape[1]} features, but X[{at}] has {first.shape[1]}."
            )
        if list(getattr(matrix, "columns", [])) != names:
            raise ValueError(f"X[{i}] and X[{at}] have different column names.")
    if any(map(sparse.issparse, non_empty.values())):
        parts = [
            m.tocsr() if sparse.issparse(m) else sparse.csr_array(m) for m in non_empty.values()
        ]
        stacked = sparse.vstack(parts, format="csr")
        check_indices(stacked)
        # k-means takes only 32-bit indices, and the solver's are no wider.
        stacked.indices, stacked.indptr = sparse.safely_cast_index_arrays(stacked)
    else:
        stacked = np.concatenate(list(non_empty.values()))
        stacked = pd.DataFrame(stacked, columns=names) if names else stacked
    return validate_matrix(estimator, stacked, reset=reset, dtype=np.float64)


def _depths(parents: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Return each node's distance from its root, by pointer jumping."""
    ancestors, depths = np.append(parents, ROOT), np.append(parents != ROOT, False).astype(np.intp)
    for _ in range(len(parents).bit_length()):
        depths, ancestors = depths + depths[ancestors], ancestors[ancestors]
    if len(in_cycle := np.flatnonzero(ancestors != ROOT)):
        raise ValueError(
            f"The parents of X[{owners[in_cycle[0]]}] have a cycle, so it is not a tree."
        )
    return depths[:-1]
