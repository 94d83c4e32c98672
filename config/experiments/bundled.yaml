format: 1
title: Tables that ship with scikit-learn
description: >-
  The mixture and the harmonium on the wine and breast cancer tables, which need no download. The
  harmonium sees each column as one of five quantile bins. Figures are means over the two tables.
targets: [mcl]
data: [wine, breast_cancer]
split: {test: 0.4, folds: 3}
tuning: {metric: brier, restarts: 1}
resources: {runtime: 2}
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, covariance_type: diag}
    select: training_objective
    restarts: 5
  hybrid:
    label: Hybrid
    estimator: multicond.MixtureClassifier
    params: {covariance_type: diag}
    grid: {generative_weight: [0.01, 0.1, 1]}
    select: training_objective
    restarts: 5
  harmonium:
    label: Harmonium
    steps:
      - estimator: sklearn.preprocessing.KBinsDiscretizer
        params: {quantile_method: averaged_inverted_cdf}
    estimator: multicond.HarmoniumClassifier
    restarts: 3
  logistic:
    label: Logistic regression
    steps: [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.linear_model.LogisticRegression
metrics: [error, log_loss, density]
figures:
  - id: errors
    kind: intervals
    by_case: true
    caption: Test error on each table. The test parts are small, so the intervals are wide.
