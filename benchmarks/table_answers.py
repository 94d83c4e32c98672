"""The table models' answers about the dirty table that they were fitted to, beside peers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from multicond.study.tables import analyses, dirty
from multicond.study.tables.measures import relative_crps
from sklearn.ensemble import RandomForestRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.metrics import average_precision_score

from benchmarks.inputs import clusters, fetched
from benchmarks.measuring import in_turn
from benchmarks.rows import Quality, Ratio
from multicond import TableClassifier, TableModel, TableRegressor
from multicond.baselines.mixed_tables import NearestRows, isolation_forest, mean_filled_encoder
from multicond.study.datasets.rdatasets import AMOUNTS, SplitTable, load_table, read_whole
from multicond.study.protocol.masking import hide_cells

DIRTY_TABLES = [
    *["credit_data", "mlc_churn", "wa_churn", "OJ", "olive", "concrete", "Sacramento"],
    *["diamonds", "SaratogaHouses", "Hitters"],
]
POPULATIONS = [
    ("SaratogaHouses", [], "price", ["livingArea", "age", "bathrooms"]),
    ("concrete", [], "compressive_strength", ["cement", "water", "age"]),
    ("Wage", ["wage", "region"], "logwage", ["age", "health_ins"]),
    ("Wage", ["wage", "region"], "logwage", ["health_ins", "age"]),
    ("NMES1988", [], "visits", ["chronic", "school"]),
]
"""A table, the columns to drop, the outcome, and the regressors, of which the first gets gaps."""
N_SIMULATED_RUNS, N_REAL_RUNS = 200, 100
N_SEEDS = 3


def our_draws(table: pd.DataFrame, n_draws: int, seed: int) -> list[pd.DataFrame]:
    return TableModel(random_state=seed).fit(table).impute(table, n_draws)


def iterative(table: pd.DataFrame, seed: int, draws: bool) -> pd.DataFrame:
    """Run ``IterativeImputer`` on standardised numbers and indicators, and decode its result."""
    encoder = mean_filled_encoder()[0].fit(table)
    imputer = IterativeImputer(sample_posterior=draws, skip_complete=True, random_state=seed)
    filled = encoder.inverse_transform(imputer.fit_transform(encoder.transform(table)))
    return table.fillna(filled.set_axis(table.index))


def peer_draws(table: pd.DataFrame, n_draws: int, seed: int) -> list[pd.DataFrame]:
    return [iterative(table, n_draws * seed + each, draws=True) for each in range(n_draws)]


def _analyses(name: str, design: analyses.Design, is_real: bool) -> Iterator[Quality]:
    n_runs = N_REAL_RUNS if is_real else N_SIMULATED_RUNS
    ours, peer = (
        analyses.bias_and_coverage(each, design, n_runs) for each in (our_draws, peer_draws)
    )
    for quantity, truth in design.truth.items():
        scale, style = (truth, "+.0%") if is_real else (1, "+.3f")
        biases = [each.at[quantity, "bias"] / scale for each in (ours, peer)]
        coverages = [each.at[quantity, "coverage"] for each in (ours, peer)]
        most_bias, least_coverage = (0.06, 0.85) if is_real else (0.05, 0.88)
        yield Quality(
            f"{name}, {quantity}: bias {biases[0]:{style}} / {biases[1]:{style}}, coverage "
            f"{coverages[0]:.0%} / {coverages[1]:.0%} (ours / `IterativeImputer`).",
            abs(biases[0]) <= most_bias and coverages[0] >= least_coverage,
        )


def simulated_analyses() -> Iterator[Quality]:
    for name, design in analyses.SIMULATED.items():
        yield from _analyses(name, design, is_real=False)


def real_analyses() -> Iterator[Quality]:
    for name, dropped, outcome, regressors in POPULATIONS:
        population = read_whole(name, fetched("tables")).drop(columns=dropped)
        design = analyses.sampled_from(population, outcome, regressors)
        yield from _analyses(name, design, is_real=True)


def _dirty_tables() -> Iterator[tuple[str, pd.DataFrame, int]]:
    folder = fetched("tables")
    for name in DIRTY_TABLES:
        for seed in range(N_SEEDS):
            yield name, load_table(name, folder).X_train.head(2000), seed


def best_fills() -> Iterator[Quality]:
    runs = []
    for name, truth, seed in _dirty_tables():
        gappy = truth.assign(**hide_cells(truth[dirty.numeric_columns(truth)], 0.3, seed))
        model = TableModel(random_state=seed).fit(gappy)
        fills = model.impute(gappy), iterative(gappy, seed, draws=False)
        draws = model.impute(gappy, 1)[0], iterative(gappy, seed, draws=True)
        errors = [dirty.fill_error(truth, gappy, each) for each in fills]
        runs.append([name, *errors, *(dirty.correlations_kept(truth, each) for each in draws)])
    by_table = pd.DataFrame(runs).groupby(0).mean()
    (ours, peer, our_kept, peer_kept), ratios = by_table.mean(), by_table[1] / by_table[2]
    yield Quality(
        f"Best fill: relative RMSE {ours:.3f} / {peer:.3f} (ours / `IterativeImputer`); the worst "
        f"ratio is {ratios.max():.3f}, on {ratios.idxmax()}.",
        ours < peer and ratios.max() < 1.03,
    )
    yield Quality(
        f"A draw keeps {our_kept:.3f} / {peer_kept:.3f} of the correlations.",
        abs(our_kept - 1) <= 0.03,
    )


def wrong_cells() -> Iterator[Quality]:
    precisions = []
    for _, clean, seed in _dirty_tables():
        table, columns = dirty.spoil_cells(clean, seed)
        scores = (
            TableModel(random_state=seed).fit(table).surprise(table).max(axis=1),
            -NearestRows().fit(table).score_samples(table),
            -isolation_forest(seed).fit(table).score_samples(table),
        )
        is_spoilt = table.index.isin(columns.index)
        precisions.append([average_precision_score(is_spoilt, each) for each in scores])
    ours, neighbours, forest = np.mean(precisions, axis=0)
    yield Quality(
        f"Planted cells: average precision {ours:.2f}; nearest neighbours {neighbours:.2f}; "
        f"`IsolationForest` {forest:.2f}.",
        ours >= 0.7,
    )

    found, is_wrong = [], np.arange(300) < 10
    for seed in range(20):
        classes = np.arange(300) % 2
        X = 3 * classes[:, None] + np.random.default_rng(seed).normal(size=(300, 4))
        y = classes ^ is_wrong
        surprise = TableClassifier(random_state=seed).fit(X, y).surprise(X, y)
        found.append(is_wrong[surprise.max(axis=1).nlargest(20).index].sum())
    mean = np.mean(found)
    yield Quality(f"Of ten wrong labels in 300 rows, {mean:.1f} are in the top 20.", mean >= 9)


class QuantileForest:
    """Meinshausen's quantile regression forest: the quantiles of the rows in a row's leaves."""

    def __init__(self, table: SplitTable) -> None:
        order = np.argsort(table.y_train.to_numpy())
        self.encoder, self.y = mean_filled_encoder(), table.y_train.to_numpy()[order]
        X = self.encoder.fit_transform(table.X_train)[order]
        self.forest = RandomForestRegressor(
            200, min_samples_leaf=5, max_features=0.33, random_state=0
        )
        self.leaves = self.forest.fit(X, self.y).apply(X)

    def predict_quantiles(self, X: pd.DataFrame, levels: np.ndarray) -> np.ndarray:
        quantiles = []
        for leaves in self.forest.apply(self.encoder.transform(X)):
            is_shared = self.leaves == leaves
            ranks = (is_shared / is_shared.sum(axis=0)).mean(axis=1).cumsum()
            quantiles.append(self.y[np.searchsorted(ranks[:-1], levels)])
        return np.array(quantiles)


def amounts() -> Iterator[Quality]:
    scores = []
    for name in AMOUNTS:
        table = load_table(name, fetched("tables"))
        model = TableRegressor(random_state=0).fit(table.X_train, table.y_train)
        scores.append([relative_crps(each, table) for each in (model, QuantileForest(table))])
    ours, forest = np.mean(scores, axis=0)
    yield Quality(
        f"Eight amounts: relative CRPS {ours:.3f}; quantile forest {forest:.3f}.", ours < forest
    )


def table_draws() -> Iterator[Ratio]:
    for n_rows, n_columns in (400, 5), (4000, 20):
        truth = pd.DataFrame(clusters(n_rows, n_columns)[0]).add_prefix("x")
        gappy = hide_cells(truth, 0.3, seed=0)
        calls = (partial(each, gappy, 10, 0) for each in (our_draws, peer_draws))
        (ours, peer), results = in_turn(*calls, rounds=2)
        kept = [np.mean([dirty.correlations_kept(truth, each) for each in own]) for own in results]
        yield Ratio(
            f"`TableModel`: fit and ten draws, {n_rows:,} × {n_columns}, 30% gaps",
            "ten runs of `IterativeImputer`",
            (ours, peer),
            1,
            f"correlations kept {kept[0]:.2f} / {kept[1]:.2f}",
            sound=abs(kept[0] - 1) <= abs(kept[1] - 1) + 0.03,
        )
