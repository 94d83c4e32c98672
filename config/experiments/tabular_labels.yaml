format: 1
title: Few labels
description: >-
  Only a few training rows of each class keep their label. The other rows are either dropped or
  given to the mixture unlabelled. The mixture has one component a class and a tied covariance,
  which is as much as a few labels can support. Figures are means over three splits of each table.
targets: [tabular]
data:
  - {name: iris, repeats: 3}
  - {name: wine, repeats: 3}
  - {name: breast_cancer, repeats: 3}
  - {name: digits, repeats: 3}
  - {name: mfeat, params: {views: [karhunen, morphology]}, repeats: 3}
split: {test: 0.3}
resources: {runtime: 2}
methods:
  hybrid:
    label: Hybrid, with unlabelled rows
    estimator: multicond.MixtureClassifier
    params: {n_components: 1, covariance_type: tied, n_init: 1, tol: 1e-4}
    sweep: &labels {labels_per_class: [2, 4, 8, 16, 32]}
  hybrid_labelled:
    label: Hybrid, labelled rows only
    estimator: multicond.MixtureClassifier
    params: {n_components: 1, covariance_type: tied, n_init: 1, tol: 1e-4}
    training: {unlabelled: false}
    sweep: *labels
  logistic:
    label: Logistic regression
    steps: [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.linear_model.LogisticRegression
    params: {max_iter: 1000}
    sweep: *labels
metrics: [error]
differences:
  - {method: hybrid, minus: hybrid_labelled, at: 2}
  - {method: hybrid, minus: hybrid_labelled, at: 8}
  - {method: hybrid, minus: hybrid_labelled, at: 32}
figures:
  - id: labels
    kind: curves
    log_x: true
    caption: >-
      Test error against the number of labels. The gap between the two hybrid lines is what the
      unlabelled rows are worth. Bands come from resampling the splits and rows.
