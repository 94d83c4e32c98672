"""Weights that make the labelled rows stand for all rows, if labels are missing selectively.

Such gaps do not bias p(y | x). They do bias whatever averages over cells, such as the prediction
from a few cells. Drawing the missing labels would mend that too, but it makes predictions worse.
"""

import numpy as np
from scipy.special import chdtrc

from multicond.models.tables.chained_equations.chain import MAX_ROWS
from multicond.models.tables.chained_equations.features import Basis
from multicond.models.tables.chained_equations.regressors import FOR_CHOICES, Regressors
from multicond.models.tables.chained_equations.softmax import SoftmaxRegression, softmax

P_VALUE = 0.001
MAX_WEIGHT = 10.0
"""Relative to a row with the average chance of a label. Larger weights would be too noisy."""


def inverse_propensities(
    basis: Basis, completed: np.ndarray, labelled: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return a factor for each row's weight. It is 1 if labels seem to be missing by chance."""
    factors, seen = np.ones(len(labelled)), labelled[:MAX_ROWS]  # The rows are in a random order.
    if seen.all() or not seen.any():
        return factors
    rows = np.arange(len(seen))
    design, label_column = basis.design(completed[:MAX_ROWS]), len(basis.columns) - 1
    regressors = Regressors.choose(
        basis, label_column, design, rows, np.array([~seen, seen]), FOR_CHOICES
    )
    matrix, weights = regressors(design, rows), weights[:MAX_ROWS]
    model = SoftmaxRegression(matrix, regressors.groups, seen, 2, weights)
    coefficients = np.float32(model.moved(model.first_posterior()).mean)

    ratios = softmax(coefficients @ matrix) / model.shares[:, None]
    deviance = 2 * weights @ np.log(np.where(seen, ratios[1], ratios[0]))
    if chdtrc(len(matrix), max(deviance, 0)) > P_VALUE:
        return factors
    for start in range(0, len(labelled), MAX_ROWS):
        rows = np.arange(start, min(start + MAX_ROWS, len(labelled)))
        matrix = regressors(basis.design(completed[rows]), rows - start)
        factors[rows] = np.minimum(model.shares[1] / softmax(coefficients @ matrix)[1], MAX_WEIGHT)
    return np.where(labelled, factors / factors[labelled].mean(), 1)
