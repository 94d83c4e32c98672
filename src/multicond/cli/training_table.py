"""The table that ``fit`` and ``compare`` learn from."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from multicond.cli.arguments import reading_options
from multicond.files.reading import read_sheet
from multicond.files.roles import Roles, Table, assign_roles
from multicond.models.tables.encoding.rows import recur_by_chance
from multicond.preprocessing import as_text
from multicond.utils.errors import counted


def read_training(arguments: Namespace) -> tuple[Table, Roles]:
    """Read the user's file, and print the role and type of its columns."""
    label, text, group, time = (
        None if name is None else as_text(name)
        for name in (arguments.label, arguments.text, arguments.group, arguments.time)
    )
    ignore, categorical, keep = (
        [as_text(name) for name in names]
        for names in (arguments.ignore, arguments.categorical, arguments.keep)
    )
    roles = Roles(
        label, text, group, ignore, categorical, keep, arguments.task, time, arguments.positive
    )
    options = reading_options(arguments)
    sheet = read_sheet(
        arguments.data, [name for name, _ in roles.named()], options, arguments.seed or 0
    )
    table = assign_roles(sheet, roles, options)
    if table.times is None:  # A split by time keeps the copies of one time together anyway.
        table = with_copies_grouped(table, is_text=bool(roles.text))
    print(*table.notices, sep="\n", flush=True)
    return table, roles


def with_copies_grouped(table: Table, is_text: bool) -> Table:
    """Put duplicate rows in one group, so that no row is tested against its own copy.

    In a table with few distinct values, equal rows also occur by chance. Those are separate
    observations, and are not grouped.
    """
    features = table.features
    hashes = pd.util.hash_pandas_object(features, index=False).to_numpy()
    _, first, distinct_index, counts = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    is_copied = (counts > 1) & features.iloc[first].notna().any(axis=1).to_numpy()
    if is_copied.any() and not is_text:
        codes = np.column_stack([pd.factorize(own.iloc[first])[0] for _, own in features.items()])
        is_copied &= ~recur_by_chance(codes, hashes[first], counts)
    if not is_copied.any():
        return table

    # Link each row to its first copy, and to the first row of its --group. The new groups are the
    # connected components of that graph.
    rows = np.arange(len(features))
    links = [np.where(is_copied[distinct_index], first[distinct_index], rows)]
    if table.groups is not None:
        group_of = pd.factorize(table.groups)[0]
        links.append(np.unique(group_of, return_index=True)[1][group_of])
    edges = np.tile(rows, len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(rows), len(rows)))
    n_groups, component = connected_components(graph, directed=False)
    copies = f"Copies of other rows: {counted((counts[is_copied] - 1).sum(), 'row')}."
    if n_groups < 10 and (table.groups is None or n_groups < 3):
        notice = (
            f"{copies} Too few rows are distinct to keep copies together in a split, so the "
            "scores are optimistic."
        )
        return replace(table, notices=[*table.notices, notice])

    name = "group" if table.groups is None else table.groups.name
    while name in features or (table.labels is not None and name == table.labels.name):
        name = f"{name}_"
    notice = f"{copies} Copies stay together, on one side of every split."
    groups = pd.Series(component, features.index, name=name)
    return replace(table, groups=groups, notices=[*table.notices, notice])
