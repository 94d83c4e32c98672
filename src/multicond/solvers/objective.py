"""Multi-conditional objectives (Pal et al., equation 4) as signed sums of marginal likelihoods.

An objective is Σ_j w_j log p(A_j | B_j). As log p(A|B) = log p(A, B) − log p(B), a model needs
to supply only the log marginal of a set of variables, and its gradient.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from multicond.utils.views import view_columns

NAMED_OBJECTIVES = ("joint", "conditional", "multi", "hybrid")
LABEL = -1  # Stands for the label in a set of column indices.


@dataclass(frozen=True)
class Term:
    """``weight`` · log p(predicted | given), where each side holds names of variables."""

    text: str
    predicted: tuple[str, ...]
    given: tuple[str, ...]
    weight: float


@dataclass(frozen=True)
class Marginal:
    """``with_label`` · log p(columns, y) + ``without_label`` · log p(columns)."""

    columns: np.ndarray
    with_label: float
    without_label: float


@dataclass(frozen=True)
class Objective:
    """An objective over the columns of one data set, its term weights scaled to sum to 1."""

    marginals: list[Marginal]
    column_weights: np.ndarray
    """For each column, the total weight of the terms that predict it."""
    label_weight: float
    """The total weight of the terms that predict the label."""

    def restrict(self, kept: np.ndarray) -> "Objective":
        """Return the objective for a table that has only the columns at these ascending indices."""
        marginals = [
            replace(marginal, columns=np.flatnonzero(np.isin(kept, marginal.columns)))
            for marginal in self.marginals
        ]
        return Objective(marginals, self.column_weights[kept], self.label_weight)


def parse_terms(
    objective: str | Mapping[str, float], generative_weight: float, views: Iterable[str] | None
) -> list[Term]:
    """Return the terms of an objective, given by name or as a dict, and check their syntax."""
    if isinstance(objective, str):
        objective = {
            "joint": {"x,y": 1.0},  # equation 1
            "conditional": {"y|x": 1.0},  # equation 2
            "multi": {"y|x": 1.0, "x|y": generative_weight},  # equation 3
            "hybrid": {"y|x": 1.0, "x,y": generative_weight},
        }[objective]
    views = list(views or ())
    for name in views:
        if not isinstance(name, str) or name.strip() in ("", "x", "y") or set(name) & set(",|"):
            raise ValueError(
                f"A view cannot be called {name!r}: use text other than 'x' and 'y', "
                "without ',' or '|'."
            )
    terms = [_parse_term(text, weight, ["x", "y", *views]) for text, weight in objective.items()]
    if not any(term.weight for term in terms):
        raise ValueError("The objective needs at least one term with a positive weight.")
    return terms


def _parse_term(text: str, weight: float, known: list[str]) -> Term:
    if not isinstance(weight, Real) or not 0 <= weight < np.inf:
        raise ValueError(f"The weight of {text!r} must be a finite number >= 0, not {weight!r}.")
    sides = [tuple(name.strip() for name in side.split(",")) for side in str(text).split("|")]
    if len(sides) > 2:
        raise ValueError(f"The term {text!r} has more than one '|'.")
    for name in (name for side in sides for name in side):
        if name not in known:
            raise ValueError(f"The term {text!r} has the unknown name {name!r}. Known: {known}.")
    return Term(text, sides[0], sides[1] if len(sides) == 2 else (), float(weight))


def resolve_objective(
    terms: list[Term],
    views: Mapping[str, Any] | None,
    n_features: int,
    feature_names: np.ndarray | None = None,
) -> Objective:
    """Turn conditional terms into signed marginals over column indices.

    The marginal over the empty set of variables is kept. It is zero for a normalised model. For an
    unnormalised model, such as a harmonium, it is the log of the partition function.
    """
    variables = {"x": frozenset(range(n_features)), "y": frozenset([LABEL])}
    for name, columns in (views or {}).items():
        variables[name] = view_columns(name, columns, n_features, feature_names)

    total = sum(term.weight for term in terms)
    predicted_weights = np.zeros(n_features + 1)
    coefficients: dict[frozenset[int], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for term in terms:
        predicted = frozenset().union(*(variables[name] for name in term.predicted))
        given = frozenset().union(*(variables[name] for name in term.given))
        if shared := predicted & given:
            what = "the label" if LABEL in shared else f"column {min(shared)}"
            raise ValueError(f"The sides of the term {term.text!r} overlap: both have {what}.")
        predicted_weights[list(predicted)] += term.weight / total
        for subset, sign in (predicted | given, 1), (given, -1):
            slot = 0 if LABEL in subset else 1  # with_label, or without_label
            coefficients[subset - {LABEL}][slot] += sign * term.weight / total

    marginals = [
        Marginal(np.array(sorted(columns), dtype=np.intp), *pair)
        for columns, pair in coefficients.items()
        if any(pair)
    ]
    return Objective(marginals, predicted_weights[:LABEL], predicted_weights[LABEL])
