format: 1
title: A feature that only the labels need
description: >-
  A check that the margin can shape the features of the infinite latent SVM (iLSVM), on data made to
  need that. Each row is a sum of some of nine binary features, plus noise. The class is the first
  feature, which is a quarter as strong as the others, and the models may have only eight. So features
  that are learnt without the labels (IBP+SVM) leave it out. Each method is tuned by three folds of
  the first of 20 draws.
source: Zhu and Xing, iLSVM
targets: [regbayes]
data: {name: planted_features, params: {n_latent: 9, first_strength: 0.25}, repeats: 20}
split: {folds: 3}
tuning: {once: true, extend: 1}
resources: {runtime: 2}
methods:
  ilsvm:
    label: iLSVM, started by class
    estimator: multicond.InfiniteLatentSVM
    params: &limited {max_components: 8, init_params: by_class, temperature: 1, tol: 0.01}
    grid: &margins {C: [1, 10, 100]}
    resources: {runtime: 10}
  ilsvm_unlabelled:
    label: iLSVM, started without labels
    estimator: multicond.InfiniteLatentSVM
    params: {<<: *limited, init_params: unlabelled}
    grid: *margins
  frozen:
    label: Started by class, with a weak margin
    estimator: multicond.InfiniteLatentSVM
    params: {<<: *limited, C: 0.1}
  ibp_svm:
    label: IBP+SVM
    estimator: multicond.InfiniteLatentSVM
    params: {<<: *limited, supervised: false}
    grid: *margins
  linear:
    label: Linear SVM
    steps: [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1, 10]}
metrics: [accuracy]
figures:
  - id: accuracy
    kind: spread
    caption: Accuracy on each draw, with the mean and its interval in black. Always saying no scores 0.7.
claims:
  - id: ilsvm-keeps-a-faint-feature
    kind: ours
    text: Where the labels need a feature that explains little of the rows, iLSVM's margin keeps it.
    metric: accuracy
    method: ilsvm
    each: [{beats: ibp_svm}, {beats: frozen}]
    tolerance: 0.01
