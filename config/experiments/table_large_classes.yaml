format: 1
title: Predicting a class from a large table
description: >-
  A generated table with 100,000 training rows, beside one LightGBM of 63 leaves that is stopped on
  a tenth of them.
targets: [tables]
data:
  - {name: large_table, repeats: 5, params: {has_classes: true}}
split: {test: 0.2}
slow_fits: true
methods:
  ours:
    label: TableClassifier
    estimator: multicond.TableClassifier
  lightgbm:
    label: One LightGBM
    estimator: multicond.baselines.optional_boosting.SingleLightGBMClassifier
metrics: [log_loss, training_seconds]
figures:
  - id: by_table
    kind: intervals
    by_case: true
    caption: Test scores, with 95% intervals.
claims:
  - id: tables-large
    kind: ours
    text: On large tables, the table models predict no worse than one early-stopped LightGBM.
    metric: log_loss
    method: ours
    divided_by: lightgbm
    at_most: 1
    threshold_reason: A ratio of 1 is a tie.
