format: 1
title: Ordinary tables, with and without gaps
description: >-
  The mixture at its defaults (two full-covariance components a class, the best of three restarts)
  on raw columns, beside two standard classifiers. The tables are scikit-learn's four and the
  Karhunen–Loève and morphological views of mfeat. Test cells are then removed at random: the
  mixture marginalises them, logistic regression fills in the mean, and gradient boosting uses its
  own rule for gaps, trained with and without them.
data: [iris, wine, breast_cancer, digits, {name: mfeat, params: {views: [karhunen, morphology]}}]
split: {test: 0.3}
resources: {runtime: 2}
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint}
  conditional:
    label: Conditional
    estimator: multicond.MixtureClassifier
    params: {objective: conditional}
  hybrid:
    label: Hybrid
    estimator: multicond.MixtureClassifier
  logistic:
    label: Logistic regression
    steps:
      - estimator: sklearn.impute.SimpleImputer
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.linear_model.LogisticRegression
    params: {max_iter: 1000}
  boosting:
    label: Gradient boosting
    estimator: sklearn.ensemble.HistGradientBoostingClassifier
  boosting_gaps:
    label: Gradient boosting, trained with gaps
    estimator: sklearn.ensemble.HistGradientBoostingClassifier
    training: {gap_shares: [0.1, 0.3, 0.5]}
metrics: [error, log_loss, density, error_with_gaps]
differences:
  - {method: hybrid, minus: conditional}
  - {method: hybrid, minus: logistic}
  - {method: hybrid, minus: joint, metric: density}
  - {method: hybrid, minus: boosting, metric: error_with_gaps, at: 0.3}
  - {method: hybrid, minus: boosting_gaps, metric: error_with_gaps, at: 0.3}
figures:
  - id: scores
    kind: intervals
    metrics: [error, log_loss, density]
    caption: >-
      Means over the five tables. Compare the hybrid objective's error with the conditional one's,
      and its density with the joint one's.
  - id: gaps
    kind: curves
    metrics: [error_with_gaps]
    by_case: true
    bands: false
    caption: Test error as cells go missing. A flatter line is a model that copes better.
  - id: differences
    kind: differences
    caption: Paired differences over the five tables. Lower is better for error, higher for density.
