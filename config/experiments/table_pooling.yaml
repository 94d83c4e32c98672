format: 1
title: Multiple imputation, in simulation
description: >-
  A column y follows a normal x, and has gaps. Each method is fitted to the table and draws eight
  completions, whose means of y and slopes on x are pooled by Rubin's rules. The gaps follow x, or
  are 70% of the cells, or follow x where the relation is curved.
targets: [tables]
data:
  - {name: simulated_gaps, alias: selective, repeats: 200}
  - name: simulated_gaps
    alias: heavy
    repeats: 200
    params: {slope: 0.6, noise: 0.8, gap_logit: [0.847, 0]}
  - name: simulated_gaps
    alias: curved
    repeats: 200
    params: {slope: 0.5, curvature: 0.5, noise: 0.5, gap_logit: [-0.5, 1]}
split: {test: training}
methods:
  ours:
    label: TableModel
    estimator: multicond.TableModel
  iterative:
    label: IterativeImputer
    estimator: multicond.baselines.imputers.EncodedImputer
    params:
      imputer: {estimator: sklearn.impute.IterativeImputer, params: {skip_complete: true}}
metrics: [slope_bias, slope_coverage, mean_bias, mean_coverage]
figures:
  - id: scores
    kind: intervals
    metrics: [slope_bias, slope_coverage]
    by_case: true
    caption: The pooled slope's bias, which should be 0, and its interval's coverage, which should be 0.95.
claims:
  - id: tables-pooling-simulated
    kind: ours
    text: In simulation, an analysis pooled over TableModel's draws is unbiased, and its interval covers.
    method: ours
    threshold_reason: A bias of 0.05 is about one standard error, which would bring coverage down to about 0.88.
    each:
      - {data: selective, metric: mean_bias, ties: 0, within: 0.05}
      - {data: selective, metric: mean_coverage, at_least: 0.88}
      - {data: selective, metric: slope_bias, ties: 0, within: 0.05}
      - {data: selective, metric: slope_coverage, at_least: 0.88}
      - {data: heavy, metric: mean_bias, ties: 0, within: 0.05}
      - {data: heavy, metric: mean_coverage, at_least: 0.88}
      - {data: heavy, metric: slope_bias, ties: 0, within: 0.05}
      - {data: heavy, metric: slope_coverage, at_least: 0.88}
      - {data: curved, metric: mean_bias, ties: 0, within: 0.05}
      - {data: curved, metric: mean_coverage, at_least: 0.88}
      - {data: curved, metric: slope_bias, ties: 0, within: 0.05}
      - {data: curved, metric: slope_coverage, at_least: 0.88}
