format: 1
title: Predicting a number from a large table
description: >-
  All 53,940 diamonds, by their price and by its logarithm, and a generated table with 100,000
  training rows. The rival is one LightGBM of 63 leaves, stopped on a tenth of the training rows.
targets: [tables]
data:
  - {name: diamonds, repeats: 5, params: {max_rows: 60000}}
  - {name: diamonds, alias: log_diamonds, repeats: 5, params: {max_rows: 60000, log: true}}
  - {name: large_table, repeats: 5}
split: {test: 0.2}
slow_fits: true
methods:
  ours:
    label: TableRegressor
    estimator: multicond.TableRegressor
  lightgbm:
    label: One LightGBM
    estimator: multicond.baselines.optional_boosting.SingleLightGBMRegressor
metrics: [r2, rmse, training_seconds]
figures:
  - id: by_table
    kind: intervals
    by_case: true
    caption: Test scores, with 95% intervals.
claims:
  - id: tables-large
    kind: ours
    text: On large tables, the table models predict no worse than one early-stopped LightGBM.
    metric: rmse
    method: ours
    divided_by: lightgbm
    at_most: 1
    threshold_reason: A ratio of 1 is a tie.
    each: [{data: diamonds}, {data: log_diamonds}, {data: large_table}]
