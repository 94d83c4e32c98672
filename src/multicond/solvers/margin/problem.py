"""Max-margin problems, all in one form: labelling the nodes of trees.

A chain is a tree, a multiclass example is a tree of one node, and ε-insensitive regression is one
node with three pseudo-labels. With features x_v at node v, the score of a labelling y is

    μ·f(x, y) = Σ_v sign[y_v] · x_v·W[:, column[y_v]] + Σ_v T[y_v, y_parent(v)].

The weights are one table: W, with T below it if any node has a parent. Its rows are padded to
a whole number of SIMD vectors.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from multicond.kernels.lanes import padded
from multicond.kernels.sparse import compress_rows

ROOT = -1


class Forest(NamedTuple):
    """The examples' nodes, end to end, with their features as a CSR matrix."""

    starts: np.ndarray
    """Example i has the nodes from ``starts[i]`` up to ``starts[i + 1]``."""
    parents: np.ndarray
    """Each node's parent, which precedes it, counted from the example's first node; or ``ROOT``."""
    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray
    n_features: int
    has_edges: bool


class Problem(NamedTuple):
    """Examples, their true labels, and what each other label would cost."""

    forest: Forest
    truth: np.ndarray
    losses: np.ndarray
    """Rows of ℓ(label), padded. The loss of a labelling is the sum over its nodes."""
    loss_rows: np.ndarray
    """Each node's row of ``losses``."""
    columns: np.ndarray
    signs: np.ndarray


def forest_of(
    X: Any, starts: np.ndarray | None = None, parents: np.ndarray | None = None
) -> Forest:
    """Return a dense or sparse matrix's rows as nodes; by default each is an example alone.

    Dense features are stored as sparse too. Reading an index costs little next to its weights.
    """
    n_nodes, n_features = X.shape
    if sparse.issparse(X):
        matrix = X.tocsr()
        indptr, indices, values = matrix.indptr, matrix.indices, matrix.data
    else:
        indptr, indices, values = compress_rows(np.require(X, float, ["C", "W"]))
    return Forest(
        np.arange(n_nodes + 1) if starts is None else starts.astype(np.intp),
        np.full(n_nodes, ROOT, np.int32) if parents is None else parents.astype(np.int32),
        np.require(indptr, np.intp, "W"),
        np.require(indices, np.int32, "W"),
        np.require(values, np.float64, "W"),
        n_features,
        has_edges=parents is not None,
    )


def side_by_side(*blocks: Any) -> Any:
    """Join blocks of columns, giving a CSR matrix if any of them is sparse."""
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)


def kronecker_rows(features: Any, shares: np.ndarray) -> sparse.csr_array:
    """Return each row's Kronecker product with its row of ``shares``."""
    matrix, n_states = sparse.csr_array(features), shares.shape[1]
    values = matrix.data[:, None] * np.repeat(shares, np.diff(matrix.indptr), axis=0)
    indices = matrix.indices[:, None].astype(np.intp) * n_states + np.arange(n_states)
    parts = values.ravel(), indices.ravel(), matrix.indptr.astype(np.intp) * n_states
    return sparse.csr_array(parts, (matrix.shape[0], matrix.shape[1] * n_states))


def bare_forest(n_examples: int) -> Forest:
    """Return one-node examples with no features, for a model that will infer them."""
    return forest_of(sparse.csr_array((n_examples, 0)))


def pad(table: np.ndarray) -> np.ndarray:
    """Return a copy of a matrix, padded with zero columns to a whole number of SIMD vectors."""
    widened = np.zeros((len(table), padded(table.shape[1])))
    widened[:, : table.shape[1]] = table
    return widened


def labelling(forest: Forest, truth: np.ndarray, n_labels: int, margin: float = 1.0) -> Problem:
    """Return the problem in which each wrong node costs ``margin``."""
    truth = truth.astype(np.int32)
    losses = pad(margin * (1 - np.eye(n_labels)))
    return Problem(forest, truth, losses, truth, np.arange(n_labels), np.ones(n_labels))


def costed(forest: Forest, truth: np.ndarray, losses: np.ndarray) -> Problem:
    """Return the problem with a loss for every node and label, which is 0 for the true one."""
    rows = np.arange(len(truth), dtype=np.int32)
    return labelling(forest, truth, losses.shape[1])._replace(losses=pad(losses), loss_rows=rows)


def regression(forest: Forest, targets: np.ndarray, epsilon: float) -> Problem:
    """Return max(0, |y − w·x| − ε) as the largest of 0, y − ε − w·x and −y − ε + w·x."""
    losses = np.column_stack([np.zeros(len(targets)), targets - epsilon, -targets - epsilon])
    problem = costed(forest, np.zeros(len(targets), np.int32), losses)
    return problem._replace(columns=np.zeros(3, np.intp), signs=np.array([0.0, -1.0, 1.0]))
