"""Which columns only identify rows. The commands, the experiments and the estimators all ask here.

Such a column cannot help on a new row, would put real names in a model file, and gives the label
away if the rows are sorted by it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from multicond.utils.words import PLAIN_WORD

MIN_IDENTIFIERS = 6
MIN_ROW_NUMBERS = 10
MIN_WORDS_IN_A_TEXT = 3
TEXTS_TO_CHECK = 200


def is_identifier(texts: pd.Series) -> bool:
    """Whether a column of text or of categories has a different value in most of its rows."""
    n_distinct = texts.nunique()
    return bool(n_distinct >= MIN_IDENTIFIERS and 2 * n_distinct > texts.count())


def is_free_text(values: Sequence[Any]) -> bool:
    """Whether a column's distinct values are mostly phrases, whose words could be informative."""
    sample = values[:: 1 + len(values) // TEXTS_TO_CHECK]
    lengths = [len(PLAIN_WORD.findall(each)) if isinstance(each, str) else 0 for each in sample]
    return len(values) >= MIN_IDENTIFIERS and bool(np.median(lengths) >= MIN_WORDS_IN_A_TEXT)


def is_row_numbers(values: pd.Series) -> bool:
    """Whether integers are monotonic, or are a permutation of a consecutive range.

    This is asked only of a file. An estimator's fit does not depend on the order of its rows.
    """
    if values.dtype.kind not in "iu" or values.count() < MIN_ROW_NUMBERS:
        return False
    numbers = values.dropna().to_numpy(np.int64)
    steps = np.diff(numbers)
    is_monotonic = (steps >= 0).all() or (steps <= 0).all()
    is_in_order = is_monotonic and np.count_nonzero(steps) + 1 >= MIN_ROW_NUMBERS
    return bool(is_in_order or (np.diff(np.sort(numbers)) == 1).all())
