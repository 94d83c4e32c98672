format: 1
title: Clusters with a boundary each
description: >-
  Generated data that suit the infinite SVM: five Gaussian clusters in ten dimensions, each cut into
  two classes by a plane of its own, with 600 training rows. Figures are means over five draws.
source: Zhu and Xing, iSVM
targets: [regbayes]
data: {name: locally_linear, repeats: 5}
split: {folds: 3}
methods:
  isvm:
    label: Linear iSVM
    estimator: multicond.InfiniteSVM
    grid: &margins {C: [0.1, 1, 10]}
  isvm_rbf:
    label: RBF iSVM
    estimator: multicond.InfiniteSVM
    params: {kernel: rbf}
    grid: *margins
  dp_svm:
    label: DP mixture, then SVMs
    estimator: multicond.InfiniteSVM
    params: {cluster_weight: 1}
    grid: *margins
  logistic:
    label: Logistic regression
    steps: &scaled [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.linear_model.LogisticRegression
    grid: *margins
  linear:
    label: Linear SVM
    steps: *scaled
    estimator: sklearn.svm.LinearSVC
    grid: *margins
  rbf:
    label: RBF SVM
    steps: *scaled
    estimator: sklearn.svm.SVC
    grid: {C: [1, 10, 100], gamma: [0.03, 0.1, 0.3]}
metrics: [accuracy, clusters]
figures:
  - id: accuracy
    kind: spread
    caption: Accuracy on each draw, with the mean and its interval in black.
claims:
  - id: local-isvm-beats-rbf
    text: A mixture of local classifiers can do better than one kernel machine.
    published: no figure
    metric: accuracy
    method: isvm
    beats: rbf
    note: &generated The data are generated, and made to suit the model.
  - id: local-clusters-found
    text: The data determine the number of components.
    published: no figure
    metric: clusters
    method: isvm
    ties: 5
    within: 0.5
    note: *generated
  - id: local-margin-shapes-clusters
    text: Letting the margin shape the clusters helps prediction.
    published: no figure
    metric: accuracy
    method: isvm
    beats: dp_svm
    gap: These clusters are plain without the labels, so fitting them first does as well.
    note: *generated
