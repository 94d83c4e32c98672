"""A table such as people have, and table models that fit it in a moment."""

import numpy as np
import pandas as pd

from multicond import TableClassifier, TableModel, TableRegressor


def customers(n_rows=400, seed=0):
    """Rows whose columns all follow ``age`` or ``plan``, but for ``noise``. The index repeats."""
    random = np.random.default_rng(seed)
    age, plan = random.integers(18, 80, n_rows), random.integers(3, size=n_rows)
    frame = pd.DataFrame(
        {
            "age": age,
            "income": (500 * age * random.lognormal(0, 0.08, n_rows)).round(2),
            "debt": np.where(random.random(n_rows) < 0.4, 0, random.gamma(3, 100, n_rows)),
            "plan": np.array(["basic", "plus", "premium"])[plan],
            "size": pd.Categorical.from_codes(plan, ["S", "M", "L"], ordered=True),
            "retired": age > 60,
            "joined": pd.Timestamp("2024-01-01", tz="Europe/Paris")
            - pd.to_timedelta(24 * age + random.integers(48, size=n_rows), "h"),
            "noise": random.normal(size=n_rows),
        }
    )
    return frame.set_axis(pd.Index(np.arange(n_rows)[::-1] // 2, name="account"))


def spending(frame, seed=0):
    """A numeric target, with noise of deviation 3."""
    noise = np.random.default_rng(seed).normal(0, 3, len(frame))
    return (frame["age"] + 20 * (frame["plan"] == "plus") + noise).rename("spend")


def tiers(frame):
    """Three classes, which ``age`` and ``plan`` decide."""
    labels = np.where(frame["plan"] == "plus", "gold", np.where(frame["age"] > 45, "old", "young"))
    return pd.Series(labels, frame.index, name="tier")


def target_for(estimator, frame):
    return {TableClassifier: tiers, TableRegressor: spending, TableModel: lambda _: None}[
        estimator
    ](frame)


def with_gaps(frame, share=0.25, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def tiny(estimator, **parameters):
    return estimator(
        **{"n_components": 8, "n_folds": 2, "max_iter": 2, "random_state": 0} | parameters
    )
