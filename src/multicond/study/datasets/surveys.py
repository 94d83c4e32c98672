"""Tables with gaps, each with a regression whose true result is known.

Multiple imputation is judged by the bias and the coverage of the analysis that follows it, as in
van Buuren, *Flexible Imputation of Missing Data*, §2.5.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from multicond.study.datasets.dataset import Analysis, Dataset
from multicond.study.datasets.rdatasets import read_whole


def simulated_gaps(
    random: np.random.Generator,
    slope: float = 0.8,
    curvature: float = 0.0,
    noise: float = 0.6,
    gap_logit: tuple[float, float] = (0.0, 2.0),
) -> Dataset:
    """Return 400 rows of a standard normal x, a y that follows it, and three columns of noise.

    y is slope · x + curvature · x² + noise · ε. With ``gap_logit`` = (a, b), it is missing with
    chance logistic(a + b x).
    """
    table = pd.DataFrame(random.normal(size=(400, 5)), columns=["x", "y", "a", "b", "c"])
    x = table["x"].to_numpy()
    y = slope * x + curvature * x**2 + noise * table["y"]
    table["y"] = y.mask(random.random(len(x)) < expit(gap_logit[0] + gap_logit[1] * x))
    analysis = Analysis("y", ["x"], {"mean": curvature, "slope": slope})
    return Dataset(table, x, has_numeric_target=True, analysis=analysis)


def sampled_population(
    folder: Path,
    random: np.random.Generator,
    table: str,
    outcome: str,
    regressors: list[str],
    dropped: tuple[str, ...] = (),
) -> Dataset:
    """Return 1,000 rows of a public table, in which the first regressor's gaps follow the outcome.

    Rows are drawn with replacement, so that the usual variances are the right ones. The truth is
    that regressor's coefficient in the whole table.
    """
    population = read_whole(folder, table).drop(columns=list(dropped))
    analysis, y = Analysis(outcome, regressors, {}), population[outcome]
    slope = analysis.run(population)[0]["slope"]
    rows = random.integers(len(population), size=1000)
    chances = expit(1.2 * (y - y.mean()) / y.std() - 0.8).to_numpy()[rows]
    X = population.iloc[rows].reset_index(drop=True)
    X[regressors[0]] = X[regressors[0]].mask(random.random(len(rows)) < chances)
    return replace(
        Dataset.from_columns(X, X[outcome]),
        has_numeric_target=True,
        analysis=replace(analysis, truth={"slope": slope}, unit=slope),
    )
