"""Bringing the estimators in older files up to date.

A migration goes by what a stored estimator lacks, and not by the file's format, because estimators
gain parameters and attributes while the format stays the same.
"""

from inspect import signature
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from multicond.models.mixture.state import with_fitted_covariance_type
from multicond.models.tables.training.mean_calibration import MeanCalibration

Named = dict[str, Any]

NO_COLUMNS = np.empty(0, np.intp)
TAGGER = {
    "scheme": None,
    "calibration_fraction": 0.0,
    "vocabulary_": None,
    "calibration_temperature_": None,
}
TOPICS = {
    "vocabulary_": None,
    "topic_shares_": None,
    "coherence_": None,
    "unseen_words_": NO_COLUMNS,
}
TABLES: Named = {
    "conditionals_": None,
    "fill_blend_": None,
    "fold_rule_": None,
    "oof_baseline_": None,
    "sequence_": None,
}
PREDICTORS = TABLES | {"tree_share": 0.0, "tree_share_": 0.0, "trees_": None, "forecast_": None}
HARMONIUMS = {"balance_views": False}
ADDED_LATER: dict[str, Named] = {
    "Harmonium": HARMONIUMS,
    "HarmoniumClassifier": HARMONIUMS,
    "InfiniteLatentSVM": {"temperature": 1.0},
    "InfiniteSVM": {"shared_variance": 0.0},
    "LatentMaxMarginTagger": TAGGER,
    "MaxMarginHarmonium": HARMONIUMS,
    "MaxMarginTagger": TAGGER,
    "MedLDAClassifier": TOPICS
    | {"calibration_fraction": 0.0, "calibration_temperature_": None, "class_prior_": None}
    | {"shrinks_scores_": False},
    "MedLDARegressor": TOPICS | {"refit": False},
    "MixtureClassifier": {
        "solver": "lbfgs",
        "covariance_shrinkage": 0.0,
        "covariance_shrinkage_": 0.0,
        "init_params": "random_from_data",
        "constant_features_": NO_COLUMNS,
    },
    "SceneClassifier": {"unseen_words_": NO_COLUMNS},
    "TableClassifier": PREDICTORS,
    "TableEncoder": {"max_categories": None, "split_dates": False, "dates_": ()},
    "TableModel": TABLES,
    "TableRegressor": PREDICTORS,
    "TextEncoder": {"any_script_": False},
    "TopicModel": TOPICS,
}
"""Parameters and fitted attributes, with the values that describe a fit made before they existed.

A parameter that had no bearing on such a fit, such as ``stop_words``, simply gets its default.
"""
RETIRED_STEP_PARAMETERS = {"force_int_remainder_cols"}
"""Parameters that scikit-learn has removed from its steps, and that did not affect their output."""


def migrate(name: str, params: Named, learnt: Named) -> tuple[Named, Named]:
    """Return a stored estimator's parameters and fitted attributes as this release needs them."""
    if name == "MixtureClassifier" and "solver" not in params:  # Since 0.1, `save` does this.
        params = with_fitted_covariance_type(params, learnt)
    if name == "Pipeline":  # Another scikit-learn may have other options. Only `steps` predicts.
        params = {key: params[key] for key in params.keys() & signature(Pipeline).parameters}
    if name == "TableRegressor" and "target_mean_" in learnt and "target_warp_" not in learnt:
        learnt = learnt | _unwarped_target(learnt)
    if name.startswith("Table") and hasattr(learnt.get("ensemble_"), "members"):
        learnt = {"n_folds_": len(learnt["ensemble_"].members), "rules_": []} | learnt
    if name == "TableClassifier" and "classes_" in learnt:
        learnt = {"class_weight_": np.ones(np.shape(learnt["classes_"]))} | learnt
    added = ADDED_LATER.get(name, {})
    params = {key: value for key, value in added.items() if key[-1] != "_"} | params
    if any(key[-1] == "_" for key in learnt):  # An unfitted estimator must not look fitted.
        learnt = {key: value for key, value in added.items() if key[-1] == "_"} | learnt
    return params, learnt


def _unwarped_target(learnt: Named) -> Named:
    """Describe release 0.2's regressor, whose members saw the target's z-score."""
    from multicond.models.tables.encoding.target_warp import (
        TargetWarp,  # Here, so other models need no Numba.
    )

    scores, bounds = np.array([-1e4, 1e4]), learnt["target_column_"].quantiles[[0, -1]]
    values = learnt["target_mean_"] + learnt["target_scale_"] * scores
    return {
        "target_warp_": TargetWarp(scores, values),
        "mean_calibration_": MeanCalibration(*bounds.tolist()),
    }
