format: 1
title: Predicting a class from a mixed table
description: >-
  TableClassifier at its defaults, beside boosting and logistic regression, on 14 public tables.
  Test cells are then hidden at random. The last five methods each drop a part of our model, or of
  the mixtures' training objective.
targets: [tables]
data:
  - {name: ad_data, repeats: 5}
  - {name: attrition, repeats: 5}
  - {name: cells, repeats: 5}
  - {name: Chile, repeats: 5}
  - {name: credit_data, repeats: 5}
  - {name: email, repeats: 5}
  - {name: fgl, repeats: 5}
  - {name: hpc_data, repeats: 5}
  - {name: leaf_id_flavia, repeats: 5}
  - {name: mlc_churn, repeats: 5}
  - {name: OJ, repeats: 5}
  - {name: olive, repeats: 5}
  - {name: scat, repeats: 5}
  - {name: wa_churn, repeats: 5}
split: {test: 0.3}
slow_fits: true
methods:
  ours:
    label: TableClassifier
    estimator: multicond.TableClassifier
  catboost:
    label: CatBoost
    estimator: multicond.baselines.optional_boosting.DefaultCatBoostClassifier
    resources: {parts: 3}
  lightgbm:
    label: LightGBM
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMClassifier
  lightgbm_gaps:
    label: LightGBM trained with gaps
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMClassifier
    params: {n_masked_copies: 2}
  boosting:
    label: HistGradientBoosting
    estimator: multicond.baselines.mixed_tables.boosting_classifier
  linear:
    label: Logistic regression
    steps: [{estimator: multicond.baselines.mixed_tables.standardised}]
    estimator: multicond.baselines.logistic.PenalisedLogistic
    params: {max_iter: 1000}
    grid: {C: [0.01, 0.1, 1, 10]}
  mixtures:
    label: Mixtures alone
    estimator: multicond.TableClassifier
    params: {tree_share: 0}
  trees:
    label: Trees, with the mixtures' fills
    estimator: multicond.TableClassifier
    params: {tree_share: 1}
  joint:
    label: Mixtures, joint only
    estimator: multicond.TableClassifier
    params: {tree_share: 0, objective: joint}
  conditional:
    label: Mixtures, conditional only
    estimator: multicond.TableClassifier
    params: {tree_share: 0, objective: conditional}
  hybrid_unmasked:
    label: Mixtures, no masks
    estimator: multicond.TableClassifier
    params: {tree_share: 0, max_mask_share: 0}
metrics: [log_loss, error, log_loss_with_gaps, error_with_gaps, training_seconds]
differences:
  - {method: ours, minus: catboost}
  - {method: ours, minus: lightgbm}
  - {method: ours, minus: linear}
  - {method: ours, minus: lightgbm_gaps, metric: log_loss_with_gaps, at: 0.3}
  - {method: ours, minus: mixtures}
  - {method: ours, minus: trees}
  - {method: ours, minus: trees, metric: log_loss_with_gaps, at: 0.3}
  - {method: mixtures, minus: hybrid_unmasked, metric: log_loss_with_gaps, at: 0.3}
figures:
  - id: gaps
    kind: curves
    metrics: [log_loss_with_gaps]
    methods: [ours, catboost, lightgbm, lightgbm_gaps, boosting, linear]
    caption: Mean test log-loss as cells go missing. A flatter line is a model that copes better.
  - id: by_table
    kind: intervals
    methods: [ours, catboost, lightgbm, linear]
    by_case: true
    caption: Test log-loss on each table's complete rows.
  - {id: differences, kind: differences, caption: Paired differences. Below zero favours ours.}
claims:
  - id: tables-match-boosting
    kind: ours
    text: On complete rows, the table models predict as well as LightGBM and CatBoost.
    metric: log_loss
    method: ours
    at_most: 0.02
    threshold_reason: 0.02 is about a twentieth of the mean loss.
    each: [{minus: lightgbm}, {minus: catboost}]
  - id: tables-beat-boosting-with-gaps
    kind: ours
    text: With 30% of the test cells missing, they beat boosting, even if it was trained with gaps.
    metric: log_loss_with_gaps
    at: 0.3
    method: ours
    each: [{beats: lightgbm_gaps}, {beats: catboost}]
