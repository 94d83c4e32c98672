"""Reading a numeric target, and telling its typos from its true extremes."""

import re

import numpy as np
import pandas as pd

from multicond.models.tables.encoding.shapes import Shape
from multicond.utils.validation import check_magnitude, warn_user

MAX_TYPOS, MAX_TYPO_SHARE = 4, 0.001
"""More wild targets than both of these are a part of the distribution."""
HARMLESS_SHIFT = 0.25
"""If y is not skewed, wild targets are typos if they move its mean by this many deviations."""


def judge_wild_targets(targets: np.ndarray) -> tuple[Shape, np.ndarray]:
    """Return the target's shape, and the targets as they count in its mean. Warn of wild ones."""
    shape = Shape.fit(targets)
    wild, tame = targets[shape.is_wild(targets)], np.clip(targets, shape.least, shape.greatest)
    if not 0 < len(wild) <= max(MAX_TYPOS, MAX_TYPO_SHARE * len(targets)):
        return Shape.fit(targets, may_be_wild=False), targets
    are_codes = all(re.fullmatch(r"-?9{2,}", f"{each:.15g}") for each in wild)
    is_harmless = abs(targets.mean() - tame.mean()) < HARMLESS_SHIFT * tame.std()
    are_true = not are_codes and (shape.unit or is_harmless)
    outcome = (
        "Such values count in the mean, so correct them if they are typos."
        if are_true
        else "Such values are taken for typos, and count as the nearer end of that range."
    )
    warn_user(
        f"Most values of y lie between {shape.least:g} and {shape.greatest:g}, but it also has "
        f"{wild[0]:g}. {outcome}"
    )
    return shape, targets if are_true else tame


def numeric_targets(labelled: np.ndarray, present: np.ndarray) -> np.ndarray:
    if np.iscomplexobj(present):
        raise ValueError("Complex data not supported.")
    if pd.Index(present).dtype.kind in "mM":
        raise ValueError("y must hold numbers. Convert its times to a count of days or seconds.")
    targets = np.full(len(labelled), np.nan)
    try:
        targets[labelled] = pd.Series(present, dtype=object).to_numpy(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"y must hold numbers ({error}). For classes, use TableClassifier."
        ) from error
    check_magnitude(targets[labelled], "y")
    return targets
