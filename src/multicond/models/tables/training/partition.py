"""Dividing the training rows among a member's components, to initialise their parameters."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context

from multicond.kernels.lanes import LANES, padded
from multicond.models.tables.training.problem import Problem
from multicond.models.tables.training.recipes import Recipe

MIN_ROWS_PER_LEAF = 3
MIN_ROWS_PER_CLUSTER = 10
EMBEDDING_SIZE = 8
N_LLOYD_STEPS = 5


@dataclass(frozen=True)
class Association:
    """How strongly each column, taken alone, is associated with the target."""

    relevance: np.ndarray
    """The share of the target's variance that each column explains, scaled to a mean of 1."""
    level_means: np.ndarray
    """The centred target's shrunk mean at each level, with a column for each class."""


@dataclass(frozen=True)
class Partition:
    """A component holds the rows of one class in one region: a leaf or a cluster."""

    membership: np.ndarray
    """Of shape (n_rows, n_components): each row's weight, in the column of its component."""
    owners: np.ndarray
    regions: np.ndarray
    excluded: np.ndarray
    """Of shape (n_levels, n_components): whether a tree's splits keep a level out of the leaf."""


def associate(problem: Problem, rows: np.ndarray) -> Association:
    """Regress the target on each column, with a kernel smoother."""
    grid, weights, responses = problem.grid, problem.weights[rows], problem.responses(rows)
    responses = responses - weights @ responses / weights.sum()
    n_responses = responses.shape[1]
    amounts = np.zeros((len(rows), padded(n_responses + 1)), np.float32)
    amounts[:, 0], amounts[:, 1 : n_responses + 1] = weights, weights[:, None] * responses
    totals = grid.tally(problem.cells.codes[rows], amounts)
    nearby = grid.nearby_sums(totals, 0.4)
    level_means = nearby[:, 1 : n_responses + 1] / (nearby[:, :1] + 10)
    explained = np.add.reduceat((level_means**2).sum(axis=1) * totals[:, 0], grid.starts[:-1])
    relevance = explained / ((weights @ responses**2).sum() + 1e-9) + 1 / len(rows)
    return Association(relevance / relevance.mean(), level_means)


def partition(
    problem: Problem,
    rows: np.ndarray,
    recipe: Recipe,
    association: Association,
    random: np.random.Generator,
) -> Partition:
    """Return a partition into a multiple of ``LANES`` components, with at least one per class."""
    # Each class in a region gets a component, and a region seldom has more than two common classes.
    n_regions = max(2, recipe.n_components // min(problem.n_owners, 2))
    if recipe.partition == "tree":
        regions, excluded = _leaves(problem, rows, n_regions, association, random)
    else:
        points = _embed(problem, rows, association.relevance**recipe.relevance_power, random)
        n_regions = max(
            1, min(padded(min(n_regions, len(rows) // MIN_ROWS_PER_CLUSTER)), len(rows))
        )
        regions = 1 + k_means_labels(points, n_regions, random)
        excluded = np.zeros((n_regions + 1, problem.grid.starts[-1]), bool)

    # A component is a pair (region, class). Region 0 is the whole table: if there are too many
    # pairs, the smallest are merged into it. It also has a component for any class with no rows.
    n_owners, owners = problem.n_owners, problem.owners[rows]
    pairs = regions * n_owners + owners
    sizes = np.bincount(pairs)
    max_components = max(padded(recipe.n_components), 2 * n_owners)
    if np.count_nonzero(sizes) > max_components:
        pairs = np.where(
            np.isin(pairs, np.argsort(-sizes)[: max_components - n_owners]), pairs, owners
        )
    kept = np.union1d(pairs, np.flatnonzero(np.bincount(owners, minlength=n_owners) == 0))
    components = np.searchsorted(kept, pairs)
    # Unused SIMD lanes cost as much as used ones, so fill them by splitting the largest components.
    while len(kept) % LANES:
        largest = np.bincount(components).argmax()
        members = random.permutation(np.flatnonzero(components == largest))
        components[members[: len(members) // 2]] = len(kept)
        kept = np.append(kept, kept[largest])

    membership = np.zeros((len(rows), len(kept)), np.float32)
    membership[np.arange(len(rows)), components] = problem.weights[rows]
    return Partition(membership, kept % n_owners, kept // n_owners, excluded[kept // n_owners].T)


def _leaves(
    problem: Problem,
    rows: np.ndarray,
    n_leaves: int,
    association: Association,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Grow a tree. Return each row's node, and the levels that cannot reach each node."""
    from sklearn.tree import DecisionTreeRegressor  # It is slow to import, and only fits need it.

    grid = problem.grid
    directions = random.normal(size=(len(grid.columns), association.level_means.shape[1]))
    by_target = (association.level_means * directions[grid.column_of]).sum(axis=1)
    positions = np.where(np.isnan(grid.positions), by_target, grid.positions).astype(np.float32)
    features = positions[problem.cells.codes[rows] + 1 + grid.starts[:-1]]
    tree = DecisionTreeRegressor(  # The squared error of classes' indicators is Gini's impurity.
        max_leaf_nodes=n_leaves,
        min_samples_leaf=MIN_ROWS_PER_LEAF,
        max_features=0.5,
        random_state=int(random.integers(2**31)),
    )
    with config_context(skip_parameter_validation=True):
        tree.fit(features, problem.responses(rows), problem.weights[rows], check_input=False)

    nodes = tree.tree_
    excluded = np.zeros((nodes.node_count, len(positions)), bool)
    splits = zip(
        nodes.children_left, nodes.children_right, nodes.feature, nodes.threshold, strict=True
    )
    for node, (left, right, column, threshold) in enumerate(splits):
        if left > 0:
            levels = slice(grid.starts[column], grid.starts[column + 1])
            excluded[left] = excluded[right] = excluded[node]
            excluded[left, levels] |= positions[levels] > threshold
            excluded[right, levels] |= positions[levels] <= threshold
    return nodes.apply(features), excluded


def _embed(
    problem: Problem, rows: np.ndarray, scales: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Embed the rows for k-means. Ordered levels lie on a line, and others are about √2 apart."""
    grid, codes = problem.grid, problem.cells.codes[rows]
    parts = [problem.responses(rows)]
    for j, scale in enumerate(scales):
        levels = slice(grid.starts[j] + 1, grid.starts[j + 1])
        positions = grid.positions[levels, None]
        if len(positions) <= 2:
            positions = np.arange(len(positions))[:, None] * 2**0.5
        elif np.isnan(positions[0]) and len(positions) <= EMBEDDING_SIZE:
            positions = np.eye(len(positions))
        elif np.isnan(positions[0]):
            positions = random.normal(size=(len(positions), EMBEDDING_SIZE)) / EMBEDDING_SIZE**0.5
        with_gap = np.vstack([positions, grid.shares[levels] @ positions]) * scale
        parts.append(with_gap.astype(np.float32)[codes[:, j]])
    return np.hstack(parts)


def k_means_labels(points: np.ndarray, n_clusters: int, random: np.random.Generator) -> np.ndarray:
    """Run a few steps of k-means from random rows. ``KMeans``'s overhead alone is slower."""
    centres = points[random.choice(len(points), n_clusters, replace=False)]
    for _ in range(N_LLOYD_STEPS):
        nearest = ((centres**2).sum(axis=1) / 2 - points @ centres.T).argmin(axis=1)
        membership = np.eye(n_clusters, dtype=np.float32)[nearest]
        centres = (membership.T @ points + 1e-3 * centres) / (membership.sum(0)[:, None] + 1e-3)
    return nearest
