format: 1
title: Predicting an amount
description: >-
  Eight public tables whose targets are skewed, counted, bounded or often zero, and are not
  transformed. The continuous ranked probability score (CRPS) judges the whole predicted
  distribution, and is divided by that of a guess that ignores the columns.
targets: [tables]
data:
  - {name: check_times, repeats: 5}
  - {name: CreditCard, repeats: 5}
  - {name: diamonds, repeats: 5}
  - {name: k401k, repeats: 5}
  - {name: MedExp, repeats: 5}
  - {name: NMES1988, repeats: 5}
  - {name: RainIbk, repeats: 5}
  - {name: SaratogaHouses, repeats: 5}
split: {test: 0.3}
slow_fits: true
methods:
  ours:
    label: TableRegressor
    estimator: multicond.TableRegressor
  forest:
    label: Quantile regression forest
    steps: [{estimator: multicond.baselines.mixed_tables.standardised}]
    estimator: multicond.baselines.quantile_forest.QuantileForest
  catboost:
    label: CatBoost
    estimator: multicond.baselines.optional_boosting.DefaultCatBoostRegressor
  lightgbm:
    label: LightGBM
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMRegressor
metrics: [crps, r2, coverage]
figures:
  - id: by_table
    kind: intervals
    methods: [ours, forest]
    by_case: true
    caption: Relative CRPS on each table. Lower is better.
claims:
  - id: tables-amounts
    kind: ours
    text: TableRegressor predicts the distribution of an amount better than a quantile forest.
    metric: crps
    method: ours
    beats: forest
