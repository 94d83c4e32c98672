format: 1
title: Drawing new rows
description: >-
  Each method draws as many rows as there are complete test rows, on 29 public tables without their
  targets. Boosting then tries to tell drawn rows from test rows, so an AUC of 0.5 is ideal. If a
  drawn row is more often than not nearer to the training rows than a test row is, the method
  copies. The rules are those found in the training rows. Sequential trees are synthpop's method.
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
  - {name: ames, repeats: 5}
  - {name: car_prices, repeats: 5}
  - {name: concrete, repeats: 5}
  - {name: deliveries, repeats: 5}
  - {name: Hitters, repeats: 5}
  - {name: Sacramento, repeats: 5}
  - {name: Wage, repeats: 5}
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
    label: TableModel
    estimator: multicond.TableModel
  trees:
    label: Sequential trees
    estimator: multicond.baselines.sequential_trees.SequentialTrees
  chance:
    label: Shuffled columns
    estimator: multicond.baselines.mixed_tables.ShuffledColumns
metrics: [detection_auc, drawn_nearer, drawn_breaking, real_breaking]
figures:
  - id: scores
    kind: spread
    metrics: [detection_auc, drawn_nearer]
    caption: A point for each repeat of each table, with the mean in black.
claims:
  - id: tables-drawn-rows
    kind: ours
    text: TableModel's rows are more like real ones than shuffled columns are, and are not copies.
    method: ours
    threshold_reason: New real rows would be nearer half of the time.
    each: [{metric: detection_auc, beats: chance}, {metric: drawn_nearer, at_most: 0.5}]
  - id: tables-drawn-beside-trees
    kind: ours
    text: TableModel's rows are harder to tell from real ones than those of sequential trees.
    method: ours
    each: [{metric: detection_auc, beats: trees}]
  - id: tables-drawn-rules
    kind: ours
    text: TableModel's rows keep the tables' rules better than those of sequential trees.
    method: ours
    each: [{metric: drawn_breaking, beats: trees}]
