format: 1
title: What hiding rare values costs
description: >-
  TableModel draws a placeholder for a category that fewer than five rows hold, and blurs such a
  number. Here it is beside itself with `min_count=1`, on the three tables that have the most rows
  with a rare category. The protocol is that of drawing new rows.
targets: [tables]
data:
  - {name: scat, repeats: 5}
  - {name: ames, repeats: 5}
  - {name: Sacramento, repeats: 5}
split: {test: 0.3}
slow_fits: true
methods:
  ours:
    label: TableModel
    estimator: multicond.TableModel
  open:
    label: TableModel, min_count=1
    estimator: multicond.TableModel
    params: {min_count: 1}
metrics: [detection_auc, drawn_nearer]
figures:
  - id: scores
    kind: spread
    metrics: [detection_auc, drawn_nearer]
    caption: A point for each repeat of each table, with the mean in black.
