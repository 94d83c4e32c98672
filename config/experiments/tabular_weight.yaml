format: 1
title: The generative weight
description: >-
  The hybrid objective between its two ends, the conditional (weight 0) and the joint (infinite
  weight), on the same five tables, with one restart. The covariance ridge stops shrinking
  with the weight at 0.01, so the smallest weight is also the most regularised.
targets: [tabular]
data: [iris, wine, breast_cancer, digits, {name: mfeat, params: {views: [karhunen, morphology]}}]
split: {test: 0.3}
resources: {runtime: 2}
methods:
  hybrid:
    label: Hybrid
    estimator: multicond.MixtureClassifier
    params: {n_init: 1}
    sweep: {generative_weight: [0.001, 0.01, 0.1, 1, 10]}
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, n_init: 1}
  conditional:
    label: Conditional
    estimator: multicond.MixtureClassifier
    params: {objective: conditional, n_init: 1}
metrics: [error, log_loss, density]
figures:
  - id: weight
    kind: curves
    metrics: [error, log_loss, density]
    log_x: true
    caption: >-
      Means over the five tables against the weight, with the two ends as level lines. Look for the
      smallest weight that keeps the density.
