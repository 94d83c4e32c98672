"""Compile every estimator's kernels, so that no first fit waits for them. `make setup` runs it."""

import os
import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.datasets import load_iris

import multicond

FAMILIES = [
    ["MaxMarginClassifier", "MaxMarginTagger", "LatentMaxMarginTagger", "InfiniteSVM"],
    ["Harmonium", "HarmoniumClassifier"],
    ["TableClassifier", "TableRegressor", "TableModel"],
    ["TopicModel", "MedLDAClassifier", "MedLDARegressor"],
    ["MixtureClassifier"],
    ["MaxMarginHarmonium", "InfiniteLatentSVM", "SceneClassifier"],
]
"""The estimators of a family share kernels, so one process compiles them."""
OTHER_KERNELS = {
    "MixtureClassifier": {"covariance_type": "diag"},
    "TopicModel": {"inference": "variational"},
    "MedLDAClassifier": {"inference": "variational"},
}


def fit_and_predict(names: list[str]) -> None:
    warnings.simplefilter("ignore")  # The fits are cut short.
    for name in names:
        X, y = load_iris(return_X_y=True)
        if name.endswith("Tagger"):
            X, y = np.split(X, 30), np.split(y, 30)
        for settings in {}, OTHER_KERNELS.get(name, {}):
            model = getattr(multicond, name)(max_iter=2, random_state=0, **settings).fit(X, y)
            (model.predict if hasattr(model, "predict") else model.transform)(X)


if __name__ == "__main__":
    os.environ["MULTICOND_COMPILE_NOTICE"] = "0"
    print("Compiling the kernels for this machine. It takes about a minute, and happens once.")
    Parallel(n_jobs=min(os.cpu_count() or 1, 4))(map(delayed(fit_and_predict), FAMILIES))
