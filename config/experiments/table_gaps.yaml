format: 1
title: Training on a table with gaps
description: >-
  In eight public tables, 30% of all cells are hidden at random, in the training rows and in the
  test rows alike.
targets: [tables]
data:
  - {name: attrition, repeats: 5}
  - {name: cells, repeats: 5}
  - {name: Chile, repeats: 5}
  - {name: credit_data, repeats: 5}
  - {name: email, repeats: 5}
  - {name: mlc_churn, repeats: 5}
  - {name: OJ, repeats: 5}
  - {name: wa_churn, repeats: 5}
damage: {gaps: 0.3}
split: {test: 0.3}
slow_fits: true
methods:
  ours:
    label: TableClassifier
    estimator: multicond.TableClassifier
  mixtures:
    label: Mixtures alone
    estimator: multicond.TableClassifier
    params: {tree_share: 0}
  lightgbm:
    label: LightGBM
    estimator: multicond.baselines.optional_boosting.FoldedLightGBMClassifier
metrics: [log_loss, error]
differences:
  - {method: ours, minus: lightgbm}
  - {method: ours, minus: mixtures}
figures:
  - {id: differences, kind: differences, caption: Paired differences. Below zero favours ours.}
claims:
  - id: tables-train-with-gaps
    kind: ours
    text: With 30% of the training cells missing too, TableClassifier beats LightGBM.
    metric: log_loss
    method: ours
    beats: lightgbm
