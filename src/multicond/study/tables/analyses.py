"""Multiple imputation, judged by the analysis that follows it: its bias and its coverage.

The method is that of van Buuren, *Flexible Imputation of Missing Data*, §2.5.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from multicond.pooling import pool

N_DRAWS = 8
Imputer = Callable[[pd.DataFrame, int, int], list[pd.DataFrame]]
"""Takes a table with gaps, a number of draws and a seed. Fits that table, and completes it."""


@dataclass(frozen=True)
class Design:
    """A source of tables with gaps, and an analysis of them whose true result is known."""

    draw_table: Callable[[np.random.Generator], pd.DataFrame]
    analyse: Callable[[pd.DataFrame], tuple[pd.Series, pd.Series]]
    """Returns the estimates from a complete table, and their variances."""
    truth: pd.Series


def least_squares(
    table: pd.DataFrame, outcome: str, regressors: list[str]
) -> tuple[pd.Series, pd.Series]:
    """Return a regression's coefficients and their sandwich variances. Text is dummy-coded."""
    X = pd.get_dummies(table[regressors], drop_first=True, dtype=float).assign(intercept=1.0)
    projection, y = np.linalg.pinv(X.to_numpy(float)), table[outcome].to_numpy(float)
    coefficients = projection @ y
    squares = (y - X.to_numpy(float) @ coefficients) ** 2 * len(X) / (len(X) - X.shape[1])
    return pd.Series(coefficients, X.columns), pd.Series(projection**2 @ squares, X.columns)


def _mean_and_slope(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    coefficients, variances = least_squares(table, "y", ["x"])
    return (
        pd.Series({"mean": table["y"].mean(), "slope": coefficients["x"]}),
        pd.Series({"mean": table["y"].sem() ** 2, "slope": variances["x"]}),
    )


def simulated(
    slope: float,
    curvature: float,
    noise: float,
    chance_of_gap: Callable[[np.ndarray], np.ndarray | float],
    n_rows: int = 400,
) -> Design:
    """Return a design with a normal x, a y that follows it and has gaps, and columns of noise."""

    def draw_table(random: np.random.Generator) -> pd.DataFrame:
        table = pd.DataFrame(random.normal(size=(n_rows, 5)), columns=["x", "y", "a", "b", "c"])
        x = table["x"].to_numpy()
        y = slope * x + curvature * x**2 + noise * table["y"]
        return table.assign(y=y.mask(random.random(n_rows) < chance_of_gap(x)))

    return Design(draw_table, _mean_and_slope, pd.Series({"mean": curvature, "slope": slope}))


SIMULATED = {
    "gaps follow x": simulated(0.8, 0, 0.6, lambda x: expit(2 * x)),
    "70% gaps": simulated(0.6, 0, 0.8, lambda _: 0.7),
    "curved": simulated(0.5, 0.5, 0.5, lambda x: expit(x - 0.5)),
}


def sampled_from(
    population: pd.DataFrame, outcome: str, regressors: list[str], n_rows: int = 1000
) -> Design:
    """Return a design that samples a real table, and hides the first regressor by the outcome.

    Rows are drawn with replacement, so that the usual variances are the right ones. The result is
    the hidden regressor's coefficient, or for a category those of its levels.
    """
    analyse = partial(least_squares, outcome=outcome, regressors=regressors)
    hidden, y = regressors[0], population[outcome]
    chances = expit(1.2 * (y - y.mean()) / y.std() - 0.8).to_numpy()

    def draw_table(random: np.random.Generator) -> pd.DataFrame:
        rows = random.integers(len(population), size=n_rows)
        table = population.iloc[rows].reset_index(drop=True)
        return table.assign(**{hidden: table[hidden].mask(random.random(n_rows) < chances[rows])})

    names = pd.get_dummies(population[[hidden]], drop_first=True).columns
    return Design(draw_table, analyse, analyse(population)[0][names])


def bias_and_coverage(imputer: Imputer, design: Design, n_runs: int, seed: int = 0) -> pd.DataFrame:
    """Return each quantity's truth and bias, and its pooled 95% interval's coverage and width."""
    random, truth, runs = np.random.default_rng(seed), design.truth, []
    for run in range(n_runs):
        table = design.draw_table(random)
        results = [design.analyse(each) for each in imputer(table, N_DRAWS, run)]
        estimates, variances = (
            [each[truth.index] for each in part] for part in zip(*results, strict=True)
        )
        pooled = pool(estimates, variances, complete_df=len(table) - len(results[0][0]))
        errors = {
            "bias": pooled["estimate"] - truth,
            "coverage": truth.between(pooled["lower"], pooled["upper"]),
            "width": pooled["upper"] - pooled["lower"],
        }
        runs.append(pd.DataFrame(errors))
    return pd.concat(runs).groupby(level=0).mean().assign(truth=truth)
