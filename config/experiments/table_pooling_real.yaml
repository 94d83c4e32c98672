format: 1
title: Multiple imputation, in samples of real tables
description: >-
  A thousand rows are drawn from a public table, and one regressor is hidden more often where the
  outcome is high. Each method draws eight completions, whose regressions are pooled by Rubin's
  rules. The bias is a share of that regressor's coefficient in the whole table. These five were
  chosen from twenty that we used in development, after seeing their results, and include the worst.
targets: [tables]
data:
  - name: sampled_population
    alias: houses
    repeats: 100
    params: {table: SaratogaHouses, outcome: price, regressors: [livingArea, age, bathrooms]}
  - name: sampled_population
    alias: concrete_mixes
    repeats: 100
    params: {table: concrete, outcome: compressive_strength, regressors: [cement, water, age]}
  - name: sampled_population
    alias: wage_by_age
    repeats: 100
    params: {table: Wage, outcome: logwage, regressors: [age, health_ins], dropped: [wage, region]}
  - name: sampled_population
    alias: wage_by_insurance
    repeats: 100
    params: {table: Wage, outcome: logwage, regressors: [health_ins, age], dropped: [wage, region]}
  - name: sampled_population
    alias: doctor_visits
    repeats: 100
    params: {table: NMES1988, outcome: visits, regressors: [chronic, school]}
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
metrics: [slope_bias, slope_coverage]
figures:
  - id: scores
    kind: intervals
    metrics: [slope_bias, slope_coverage]
    by_case: true
    caption: The pooled slope's bias, which should be 0, and its interval's coverage, which should be 0.95.
claims:
  - id: tables-pooling-real
    kind: ours
    text: In samples of real tables, a slope pooled over TableModel's draws is unbiased, and its interval covers.
    method: ours
    threshold_reason: A little more is allowed than in simulation, since no model of a real table is exact.
    gap: >-
      In doctor_visits, the regressor is hidden at nearly every extreme value of a heavy-tailed
      outcome, so its draws there are extrapolations.
    each:
      - {data: houses, metric: slope_bias, ties: 0, within: 0.06}
      - {data: houses, metric: slope_coverage, at_least: 0.85}
      - {data: concrete_mixes, metric: slope_bias, ties: 0, within: 0.06}
      - {data: concrete_mixes, metric: slope_coverage, at_least: 0.85}
      - {data: wage_by_age, metric: slope_bias, ties: 0, within: 0.06}
      - {data: wage_by_age, metric: slope_coverage, at_least: 0.85}
      - {data: wage_by_insurance, metric: slope_bias, ties: 0, within: 0.06}
      - {data: wage_by_insurance, metric: slope_coverage, at_least: 0.85}
      - {data: doctor_visits, metric: slope_bias, ties: 0, within: 0.06}
      - {data: doctor_visits, metric: slope_coverage, at_least: 0.85}
