format: 1
title: The same kind of clusters, in a plane
description: An illustration, on one draw in two dimensions with the clusters further apart.
targets: [regbayes, locally_linear]
data: {name: locally_linear, params: {n_features: 2, spread: 8}}
split: {folds: 3}
resources: {runtime: 2}
methods:
  linear:
    label: Linear SVM
    steps: &scaled [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.svm.LinearSVC
  rbf:
    label: RBF SVM
    steps: *scaled
    estimator: sklearn.svm.SVC
    grid: {C: [1, 10, 100], gamma: [1, 3, 10]}
  isvm:
    label: Linear iSVM
    estimator: multicond.InfiniteSVM
    params: {shared_variance: 0}
    grid: {C: [1, 10, 100]}
metrics: [accuracy, clusters]
figures:
  - id: regions
    kind: regions
    caption: >-
      Training rows over each model's decisions. Black lines part the clusters that the infinite SVM
      found; within each, its boundary is straight. The space far from the data goes to empty ones.
