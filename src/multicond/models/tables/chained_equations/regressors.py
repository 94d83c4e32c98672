"""Choosing the features on which one column is regressed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multicond.models.tables.chained_equations.features import Basis
from multicond.utils.state import ANY, SOME, Checker

MIN_Z_SCORE = 2.0
ROWS_PER_LINE = 4
MAX_FACTORS = 16
"""Products are sought among this many lines."""
MAX_PRODUCTS = 6
MIN_PRODUCT_Z_SCORE = 3.5
CONSTANT, LINES, PRODUCTS = range(3)
"""The first groups of regressors. Each later one has the remaining features of one column."""


@dataclass(frozen=True)
class Budget:
    """How many regressors to take. Up to the least numbers, they need not seem to help."""

    least_lines: int
    most_lines: int
    least_extras: int
    most_regressors: int


FOR_AMOUNTS = Budget(32, 32, 12, 96)
# A softmax costs several times as much. If its column had no gaps, it serves only to score cells
# and to fill new rows, so leaving out a weak relation biases no analysis of the training table.
FOR_CHOICES = Budget(20, 24, 4, 48)
FOR_COMPLETE_CHOICES = Budget(0, 20, 0, 40)


@dataclass(frozen=True)
class Regressors:
    features: np.ndarray
    """Rows of the design, starting with the constant."""
    products: np.ndarray
    """Pairs of positions among ``features``. Their products are further regressors."""
    groups: np.ndarray
    """The group of each regressor. The coefficients of a group share a prior variance."""

    @classmethod
    def choose(
        cls,
        basis: Basis,
        column: int,
        design: np.ndarray,
        rows: np.ndarray,
        responses: np.ndarray,
        budget: Budget,
    ) -> Self:
        """Take the lines most correlated with the responses, and then what explains the residuals.

        ``responses`` are those of the ``rows`` in which the column is known.
        """
        n_rows, is_other = len(rows), (basis.sources != column) & (basis.sources >= 0)
        responses = (responses - responses.mean(axis=1, keepdims=True)).astype(np.float32)
        padded = np.zeros((len(responses), design.shape[1]), np.float32)

        # The more features there are, the more would pass by chance.
        threshold = max(MIN_Z_SCORE, np.sqrt(2 * np.log(len(design) / 10 + 1)))

        def best(among: np.ndarray, z_scores: np.ndarray, least: int, most: int) -> np.ndarray:
            candidates = np.flatnonzero(among)
            count = min(max(np.count_nonzero(z_scores[among] > threshold), least), most)
            return candidates[np.argsort(-z_scores[among], kind="stable")[:count]]

        n_free = max(len(responses) - 1, 1)

        def chi_squares(of: np.ndarray) -> np.ndarray:
            """Return each feature's score statistic, which has ``n_free`` degrees of freedom."""
            padded[:, rows] = of  # Padding with zeros is quicker than copying the design's rows.
            squares = 1 / (np.einsum("cn,cn->c", of, of) + 1e-6) @ (padded @ design.T) ** 2
            return squares / basis.variances * n_free / len(of)

        scores = _z_scores(chi_squares(responses), n_free)
        most = min(budget.most_lines, n_rows // ROWS_PER_LINE + 1)
        lines = np.append(0, best(is_other & basis.are_lines, scores, budget.least_lines, most))
        chosen = design[lines].take(rows, axis=1)
        gram = chosen @ chosen.T + np.eye(len(lines))
        residuals = responses - np.float32(np.linalg.solve(gram, chosen @ responses.T)).T @ chosen
        is_other[lines] = False
        # A feature is taken for its own sake, or with the rest of its column.
        squares, sources = chi_squares(residuals) * is_other, basis.sources + 1
        together = _z_scores(np.bincount(sources, squares), n_free * np.bincount(sources, is_other))
        scores = np.maximum(_z_scores(squares, n_free), together[sources]) + 1e-3 * squares
        most = min(budget.most_regressors - len(lines), n_rows // 2)
        others = best(is_other, scores, budget.least_extras, most)
        products = 1 + _interactions(chosen[1 : 1 + MAX_FACTORS], residuals)
        sources = np.unique(basis.sources[others], return_inverse=True)[1]
        groups = [CONSTANT], [LINES] * (len(lines) - 1), PRODUCTS + 1 + sources
        return cls(
            np.append(lines, others),
            products,
            np.concatenate([*groups, [PRODUCTS] * len(products)]).astype(np.int64),
        )

    def __call__(self, design: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the regressors of the rows at some positions, with a column for each row."""
        regressors = np.empty((len(self.groups), len(rows)), np.float32)
        n_features = len(self.features)
        if len(rows) == design.shape[1]:  # The rows are sorted, so these are all of them.
            design.take(self.features, 0, regressors[:n_features], mode="clip")
        else:
            design.take(self.features, 0).take(rows, 1, regressors[:n_features], mode="clip")
        if len(self.products):
            regressors[self.products].prod(axis=1, out=regressors[n_features:])
        return regressors

    def check(self, n_features: int) -> None:
        check = Checker(self)
        (n_chosen,) = check.array("features", np.int64, SOME)
        n_products, _ = check.array("products", np.int64, ANY, 2)
        check.indices("features", n_features)
        check.indices("products", n_chosen)
        check.array("groups", np.int64, n_chosen + n_products)
        check.indices("groups", n_chosen + n_products + PRODUCTS + 1)


def _z_scores(chi_squares: np.ndarray, n_free: np.ndarray | int) -> np.ndarray:
    """Apply Fisher's normal approximation."""
    return np.sqrt(2 * chi_squares) - np.sqrt(np.maximum(2 * n_free - 1, 0))


def _interactions(lines: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return the pairs of lines whose product is correlated with the residuals beyond chance.

    The test uses the sandwich variance, so a few extreme rows cannot pass it by themselves.
    """
    main = residuals[np.einsum("cn,cn->c", residuals, residuals).argmax()]
    weighted = lines * main
    z_scores = np.abs(weighted @ lines.T) / np.sqrt(weighted**2 @ (lines**2).T + 1e-6)
    pairs = np.argwhere(np.triu(z_scores, 1) > MIN_PRODUCT_Z_SCORE)
    return pairs[np.argsort(-z_scores[tuple(pairs.T)], kind="stable")[:MAX_PRODUCTS]]
