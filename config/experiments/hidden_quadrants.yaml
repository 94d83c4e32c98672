format: 1
title: Clusters that only the labels reveal
description: >-
  A check that the margin can shape the clusters of the infinite SVM (iSVM), on data made to need
  that. The rows come from one Gaussian in ten dimensions, and the class says whether the first two
  columns have the same sign. iSVM starts once from clusters that are found without the labels, and
  once from k-means within each class. One control has that second start, but ρ = 1, so that the margin
  plays no part afterwards. The other's clusters never see the labels. Each may have eight clusters,
  and is tuned by three folds of the first of 20 draws.
source: Zhu and Xing, iSVM
targets: [regbayes]
data: {name: quadrants, repeats: 20}
split: {folds: 3}
tuning: {once: true, extend: 1}
resources: {runtime: 2}
methods:
  isvm:
    label: iSVM, started by class
    estimator: multicond.InfiniteSVM
    params: &by_class {max_components: 8, shared_variance: 0, init_params: by_class, max_iter: 30, tol: 0.01}
    grid: &margins {C: [3, 10]}
    resources: {runtime: 10}
  isvm_unlabelled:
    label: iSVM, started without labels
    estimator: multicond.InfiniteSVM
    params: {<<: *by_class, init_params: unlabelled}
    grid: *margins
  frozen:
    label: Started by class, with no margin in the clusters
    estimator: multicond.InfiniteSVM
    params: {<<: *by_class, cluster_weight: 1}
    grid: *margins
  dp_svm:
    label: DP mixture, then SVMs
    estimator: multicond.baselines.infinite.MixtureThenSVMs
    params: *by_class
    grid: *margins
  rbf:
    label: RBF SVM
    steps: [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.svm.SVC
    grid: {C: [3, 10], gamma: [0.03, 0.1]}
metrics: [accuracy, clusters]
figures:
  - id: accuracy
    kind: spread
    caption: Accuracy on each draw, with the mean and its interval in black. Chance is 0.5.
claims:
  - id: isvm-finds-hidden-clusters
    kind: ours
    text: Where only the labels reveal the clusters, iSVM's margin finds and keeps them.
    metric: accuracy
    method: isvm
    each: [{beats: dp_svm}, {beats: frozen}]
    tolerance: 0.01
