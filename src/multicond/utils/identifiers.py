"""Which columns only identify rows. The commands, the experiments and the estimators all ask here.

Such a column cannot help on a new row, would put real names in a model file, and gives the label
away if the rows are sorted by it.
"""

import numpy as np
import pandas as pd

MIN_IDENTIFIERS = 6
MIN_ROW_NUMBERS = 10


def is_identifier(texts: pd.Series) -> bool:
    """Whether a column of text or of categories has a different value in most of its rows."""
    n_distinct = texts.nunique()
    return bool(n_distinct >= MIN_IDENTIFIERS and 2 * n_distinct > texts.count())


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
