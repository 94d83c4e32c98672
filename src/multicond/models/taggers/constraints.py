"""What a labelling must obey: a tagging scheme, and tags that the user knows."""

from collections.abc import Mapping, Sized
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from multicond.models.taggers.trees import Trees
from multicond.solvers.margin.problem import ROOT
from multicond.utils.bio_tags import bio_rules
from multicond.utils.errors import listed

FREE = -1


def known_labels(known: Any, trees: Trees, classes: np.ndarray) -> np.ndarray:
    """Return each node's index among ``classes`` if it is known, and otherwise ``FREE``."""
    if isinstance(known, Mapping | str) or not isinstance(known, Sized):
        raise ValueError("known must be a list with an entry for each example of X.")
    if len(known) != len(trees.sizes):
        raise ValueError(f"X has {len(trees.sizes)} examples, but known has {len(known)}.")
    listings = [
        _as_sequence(i, own, size)
        for i, (own, size) in enumerate(zip(known, trees.sizes, strict=True))  # type: ignore[call-overload]
    ]
    tags = pd.Series(trees.gather(listings, "known"), dtype=object)
    codes = pd.Index(classes, dtype=object).get_indexer(tags)
    if len(unseen := tags[(codes < 0) & tags.notna() & ~tags.isin([""])].unique()):
        raise ValueError(f"known has {listed(unseen)}, not among {listed(classes.tolist())}.")
    return codes


def _as_sequence(i: int, own: Any, size: int) -> Any:
    """Return an example's known tags as a sequence, with None for the others."""
    if not (own is None or isinstance(own, Mapping)):
        return own
    tags = [None] * size
    for position, tag in (own or {}).items():
        if not (isinstance(position, Integral) and -size <= int(position) < size):
            raise ValueError(
                f"known[{i}] has the position {position!r}, but X[{i}] has {size} nodes."
            )
        tags[int(position)] = tag
    return tags


def constrained(
    trees: Trees,
    scores: np.ndarray,
    transitions: np.ndarray,
    classes: np.ndarray,
    scheme: str | None,
    known: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores of nodes and transitions, with −∞ for whatever is forbidden."""
    if scheme is not None:
        may_start, may_follow = bio_rules(classes.tolist())
        scores = np.where((trees.parents == ROOT)[:, None] & ~may_start, -np.inf, scores)
        transitions = np.where(may_follow, transitions, -np.inf)
    if known is not None:
        is_allowed = (known[:, None] == FREE) | (known[:, None] == np.arange(len(classes)))
        scores = np.where(is_allowed, scores, -np.inf)
        if scheme is not None:
            _check_possible(trees, scores, transitions)
    return scores, transitions


def _check_possible(trees: Trees, scores: np.ndarray, transitions: np.ndarray) -> None:
    best = trees.best_labels(scores, transitions)
    edges = np.where(trees.parents == ROOT, 0, transitions[best[trees.parents], best])
    if len(forbidden := np.flatnonzero(scores[np.arange(len(best)), best] + edges == -np.inf)):
        i = np.searchsorted(trees.starts, forbidden[0], side="right") - 1
        raise ValueError(
            f"No tags that obey scheme='BIO' agree with known[{i}]: an I- tag must follow the B- "
            "or I- of its type."
        )
