"""The chance that a correct cell holds a category that training did not have."""

from dataclasses import replace

import numpy as np

from multicond.models.tables.encoding.fields import Field
from multicond.models.tables.encoding.holders import Holders


def good_turing(numbers: np.ndarray, weights: np.ndarray) -> float:
    """Return (n₁ + 1) / (n + 1), where n₁ of n cells have a value that no other cell has.

    Each of those would be new if its row were left out, and the 1 allows for a value that is too
    rare to have been met. Cells count by their weights, and gaps do not count.
    """
    is_known = ~np.isnan(numbers) & (weights > 0)
    indices, weights = numbers[is_known].astype(np.intp), weights[is_known]
    if not len(indices):
        return 1.0
    is_alone = np.bincount(indices)[indices] == 1
    return float((np.average(is_alone, weights=weights) * len(indices) + 1) / (len(indices) + 1))


def with_chance_of_new(
    field: Field, numbers: np.ndarray, weights: np.ndarray, holders: Holders
) -> Field:
    """In a column that describes people, each person counts once, however many rows they have."""
    if field.kind != "category":
        return field
    chance = good_turing(numbers, holders.learning_weights(numbers, weights))
    return replace(field, chance_of_new=chance)
