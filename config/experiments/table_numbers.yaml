format: 1
title: Predicting a number from a mixed table
description: >-
  TableRegressor at its defaults, beside boosting and ridge regression, on 7 public tables. Each
  target is standardised, after taking the logarithm of prices and salaries. Test cells are then
  hidden at random. The last five methods each drop a part of our model, or of the mixtures'
  training objective.
targets: [tables]
data:
  - {name: ames, repeats: 5}
  - {name: car_prices, repeats: 5}
  - {name: concrete, repeats: 5}
  - {name: deliveries, repeats: 5}
  - {name: Hitters, repeats: 5}
  - {name: Sacramento, repeats: 5}
  - {name: Wage, repeats: 5}
split: {test: 0.3}
slow_fits: true
methods:
  ours:
    label: TableRegressor
    estimator: multicond.TableRegressor
  catboost:
    label: CatBoost
    estimator: multicond.baselines.optional_boosting.DefaultCatBoostRegressor
  lightgbm:
    label: LightGBM
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMRegressor
  lightgbm_gaps:
    label: LightGBM trained with gaps
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMRegressor
    params: {n_masked_copies: 2}
  boosting:
    label: HistGradientBoosting
    estimator: multicond.baselines.mixed_tables.boosting_regressor
  linear:
    label: Ridge regression
    steps: [{estimator: multicond.baselines.mixed_tables.standardised}]
    estimator: sklearn.linear_model.Ridge
    grid: {alpha: [0.01, 0.1, 1, 3, 10, 30, 100, 1000]}
  mixtures:
    label: Mixtures alone
    estimator: multicond.TableRegressor
    params: {tree_share: 0}
  trees:
    label: Trees, with the mixtures' fills
    estimator: multicond.TableRegressor
    params: {tree_share: 1}
  joint:
    label: Mixtures, joint only
    estimator: multicond.TableRegressor
    params: {tree_share: 0, objective: joint}
  conditional:
    label: Mixtures, conditional only
    estimator: multicond.TableRegressor
    params: {tree_share: 0, objective: conditional}
  hybrid_unmasked:
    label: Mixtures, no masks
    estimator: multicond.TableRegressor
    params: {tree_share: 0, max_mask_share: 0}
metrics: [rmse, rmse_with_gaps, coverage, coverage_with_gaps, width, training_seconds]
differences:
  - {method: ours, minus: catboost}
  - {method: ours, minus: lightgbm}
  - {method: ours, minus: linear}
  - {method: ours, minus: lightgbm_gaps, metric: rmse_with_gaps, at: 0.3}
  - {method: ours, minus: mixtures}
  - {method: ours, minus: trees}
  - {method: ours, minus: trees, metric: rmse_with_gaps, at: 0.3}
  - {method: mixtures, minus: hybrid_unmasked, metric: rmse_with_gaps, at: 0.3}
figures:
  - id: gaps
    kind: curves
    metrics: [rmse_with_gaps]
    methods: [ours, catboost, lightgbm, lightgbm_gaps, boosting, linear]
    caption: Mean test RMSE as cells go missing. A flatter line is a model that copes better.
  - id: by_table
    kind: intervals
    methods: [ours, catboost, lightgbm, linear]
    by_case: true
    caption: Test RMSE on each table's complete rows.
  - {id: differences, kind: differences, caption: Paired differences. Below zero favours ours.}
claims:
  - id: tables-match-boosting
    kind: ours
    text: On complete rows, the table models predict as well as LightGBM and CatBoost.
    metric: rmse
    method: ours
    at_most: 0.02
    threshold_reason: 0.02 is about a twentieth of the mean loss.
    each: [{minus: lightgbm}, {minus: catboost}]
  - id: tables-beat-boosting-with-gaps
    kind: ours
    text: With 30% of the test cells missing, they beat boosting, even if it was trained with gaps.
    metric: rmse_with_gaps
    at: 0.3
    method: ours
    each: [{beats: lightgbm_gaps}, {beats: catboost}]
  - id: tables-intervals-cover
    kind: ours
    text: TableRegressor's 90% intervals cover about nine targets in ten.
    metric: coverage
    method: ours
    ties: 0.9
    within: 0.04
    threshold_reason: A miss of four points changes the share outside the interval by under a half.
    each: [{metric: coverage}, {metric: coverage_with_gaps, at: 0.3}]
