format: 1
title: Finding wrong cells
description: >-
  One cell is spoilt in 2% of the rows of ten public tables. By turns, it is a number times 10 or
  100, a distant number from its column, or another category. Each method is fitted to the spoilt
  table, and ranks its rows.
targets: [tables]
data:
  - {name: credit_data, repeats: 5, params: {max_rows: 2000}}
  - {name: diamonds, repeats: 5, params: {max_rows: 2000}}
  - {name: Hitters, repeats: 5, params: {max_rows: 2000}}
  - {name: hpc_data, repeats: 5, params: {max_rows: 2000}}
  - {name: mlc_churn, repeats: 5, params: {max_rows: 2000}}
  - {name: OJ, repeats: 5, params: {max_rows: 2000}}
  - {name: Sacramento, repeats: 5, params: {max_rows: 2000}}
  - {name: SaratogaHouses, repeats: 5, params: {max_rows: 2000}}
  - {name: wa_churn, repeats: 5, params: {max_rows: 2000}}
  - {name: Wage, repeats: 5, params: {max_rows: 2000}}
damage: {wrong_cells: 0.02}
split: {test: training}
slow_fits: true
methods:
  ours:
    label: TableModel
    estimator: multicond.TableModel
  neighbours:
    label: Nearest neighbours
    estimator: multicond.baselines.mixed_tables.NearestRows
  isolation:
    label: IsolationForest
    steps: [{estimator: multicond.baselines.mixed_tables.standardised}]
    estimator: sklearn.ensemble.IsolationForest
metrics: [wrong_row_precision, wrong_row_recall]
figures:
  - id: by_table
    kind: intervals
    by_case: true
    caption: Average precision on each table. A random order would score 0.02.
claims:
  - id: tables-wrong-cells
    kind: ours
    text: TableModel finds wrong cells better than nearest neighbours and an isolation forest.
    metric: wrong_row_precision
    method: ours
    each: [{beats: neighbours}, {beats: isolation}]
