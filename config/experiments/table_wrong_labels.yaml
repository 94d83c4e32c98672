format: 1
title: Finding wrong labels
description: >-
  One row in thirty gets another row's label. Each method is fitted to the spoilt table, and ranks
  its rows. A wrong row counts as found if it is among twice as many as are wrong.
targets: [tables]
data:
  - {name: separable_classes, repeats: 20}
  - {name: wine, repeats: 20}
  - {name: breast_cancer, repeats: 20}
damage: {wrong_labels: 0.033}
split: {test: training}
methods:
  ours:
    label: TableClassifier
    estimator: multicond.TableClassifier
  logistic:
    label: Logistic regression, out of fold
    estimator: multicond.baselines.mixed_tables.OutOfFoldLogistic
metrics: [wrong_row_recall, wrong_row_precision]
figures:
  - {id: by_table, kind: intervals, by_case: true, caption: The share of the wrong labels that is found.}
claims:
  - id: tables-wrong-labels
    kind: ours
    text: Where the classes are separable, TableClassifier finds nine wrong labels in ten.
    metric: wrong_row_recall
    data: separable_classes
    method: ours
    at_least: 0.9
    threshold_reason: It allows one of the ten to lie between the classes.
