format: 1
title: A view absent at test time
description: >-
  Three views of the mfeat digits, with two diagonal components a class. One mixture is trained to
  predict the label from all columns, and one from each view alone. Then a whole view is removed
  from the test rows.
targets: [tabular]
data: {name: mfeat, params: {views: [fourier, karhunen, zernike]}}
split: {test: 0.3}
resources: {runtime: 2}
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, covariance_type: diag}
  conditional:
    label: y|x
    estimator: multicond.MixtureClassifier
    params: {objective: conditional, covariance_type: diag}
  hybrid:
    label: y|x + 0.1 x,y
    estimator: multicond.MixtureClassifier
    params: {covariance_type: diag}
  views_only:
    label: y|view
    estimator: multicond.MixtureClassifier
    params:
      covariance_type: diag
      objective: {y|fourier: 1, y|karhunen: 1, y|zernike: 1}
      views: &views
        fourier: {range: [0, 76]}
        karhunen: {range: [76, 140]}
        zernike: {range: [140, 187]}
  views:
    label: y|view + 0.1 x,y
    estimator: multicond.MixtureClassifier
    params:
      covariance_type: diag
      objective: {y|fourier: 1, y|karhunen: 1, y|zernike: 1, "x,y": 0.1}
      views: *views
  logistic:
    label: Logistic regression
    steps:
      - estimator: sklearn.impute.SimpleImputer
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.linear_model.LogisticRegression
    params: {max_iter: 1000}
metrics: [error, error_without_view]
figures:
  - id: views
    kind: intervals
    metrics: [error, error_without_view]
    caption: >-
      Test error with every view, and without each in turn. Compare each y|view row with the y|x
      row that has the same generative term.
