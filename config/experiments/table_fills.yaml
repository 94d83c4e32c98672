format: 1
title: Filling the gaps in a table
description: >-
  In ten public tables that have both numbers and categories, 30% of the cells are hidden at random.
  Each method is fitted to the table with its gaps, and fills that same table. The last two methods
  cannot draw, so their best fill stands for a draw.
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
damage: {gaps: 0.3}
split: {test: training}
slow_fits: true
methods:
  ours:
    label: TableModel
    estimator: multicond.TableModel
  iterative:
    label: IterativeImputer
    estimator: multicond.baselines.imputers.EncodedImputer
    params:
      imputer: {estimator: sklearn.impute.IterativeImputer, params: {skip_complete: true}}
  neighbours:
    label: Nearest neighbours
    estimator: multicond.baselines.imputers.EncodedImputer
    params:
      imputer: {estimator: sklearn.impute.KNNImputer, params: {n_neighbors: 10, weights: distance}}
  mean:
    label: Mean or mode
    estimator: multicond.baselines.imputers.EncodedImputer
    params:
      imputer: {estimator: sklearn.impute.SimpleImputer}
metrics: [fill_rmse, fill_error, correlations_kept]
figures:
  - id: scores
    kind: intervals
    metrics: [fill_rmse, fill_error, correlations_kept]
    caption: Means over the tables. Lower errors are better, and a draw should keep 1 of the correlations.
claims:
  - id: tables-best-fill
    kind: ours
    text: TableModel fills numbers and categories better than chained equations and nearest neighbours.
    method: ours
    each:
      - {metric: fill_rmse, beats: iterative}
      - {metric: fill_rmse, beats: neighbours}
      - {metric: fill_error, beats: iterative}
      - {metric: fill_error, beats: neighbours}
  - id: tables-draws-keep-correlations
    kind: ours
    text: A drawn completion keeps the correlations between columns.
    metric: correlations_kept
    method: ours
    ties: 1
    within: 0.03
    threshold_reason: A correlation of 0.5 then moves by at most 0.015.
    gap: >-
      Wage has one pair of numeric columns, whose correlation is near zero, so the ratio there is
      mostly noise.
