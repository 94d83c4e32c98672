format: 1
title: Two views of digits, by every max-margin model
description: >-
  A second substitute for the lecture's image data: the pixel and Fourier views of 2,000 digits, 30%
  of them held out. The latent spaces are as for the Wikipedia articles. Test times are in the table
  of settings.
source: Zhu and Xing, MMH, iSVM and iLSVM
targets: [regbayes]
data: {name: mfeat, params: {views: [pixels, fourier]}}
split: {test: 0.3, folds: 3}
methods:
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: {units: gaussian}
    grid: {C: [1, 3], weight_decay: [0.001, 0.03]}
    restarts: 3
  dwh_svm:
    label: DWH+SVM
    steps:
      - estimator: multicond.Harmonium
        params: {n_components: 50, units: gaussian, hidden_units: binary, max_iter: 100}
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1], weight_decay: [0.001, 0.03]}
    restarts: 3
  twh:
    label: TWH
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 50, objective: joint, units: gaussian, hidden_units: binary, max_iter: 100}
    grid: {weight_decay: [0.001, 0.03]}
    restarts: 3
  ilsvm:
    label: iLSVM
    estimator: multicond.InfiniteLatentSVM
    params: {views: &views {pixels: {range: [0, 240]}, fourier: {range: [240, 316]}}}
    grid: &small {C: [0.03, 0.1, 0.3]}
  ibp_svm:
    label: IBP+SVM
    estimator: multicond.InfiniteLatentSVM
    params: {views: *views, supervised: false}
    grid: *small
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
    params: {max_iter: 1000}
    grid: {C: [0.01, 0.1, 1]}
  linear:
    label: Linear SVM
    steps: *scaled
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.001, 0.01, 0.1]}
  rbf:
    label: RBF SVM
    steps: *scaled
    estimator: sklearn.svm.SVC
    grid: *margins
metrics: [accuracy, f1, map, class_divergence, precision]
figures:
  - id: scores
    kind: intervals
    metrics: [accuracy, f1]
    caption: Test accuracy and F1. The last three rows are standard classifiers on the raw columns.
  - id: retrieval
    kind: curves
    metrics: [precision]
    methods: [mmh, dwh_svm, twh, ilsvm, ibp_svm, linear]
    bands: false
    caption: Precision against recall. Higher is better.
  - id: embedding
    kind: embedding
    methods: [mmh, dwh_svm]
    metrics: [class_divergence]
    caption: The test rows' hidden units, by t-SNE. The lecture has the classes further apart under MMH.
claims:
  - id: mfeat-mmh-beats-dwh
    text: MMH classifies better than DWH+SVM and EFH+SVM.
    published: .566 against .565
    metric: accuracy
    method: mmh
    beats: dwh_svm
    note: &substitute Substitute data, so this tests the lecture's ordering and not its numbers.
  - id: mfeat-mmh-retrieves
    text: MMH retrieves better than DWH.
    published: figure only
    metric: map
    method: mmh
    beats: dwh_svm
    note: *substitute
  - id: mfeat-mmh-separates
    text: MMH puts the classes further apart than DWH, by average pairwise KL.
    published: figure only
    metric: class_divergence
    method: mmh
    beats: dwh_svm
    gap: This measure compares the classes' means alone, and these differ widely without labels.
    note: *substitute
  - id: mfeat-ilsvm-beats-ibp
    text: iLSVM classifies better than IBP+SVM.
    published: .563 against .553
    metric: accuracy
    method: ilsvm
    beats: ibp_svm
    note: *substitute
  - id: mfeat-isvm-beats-logistic
    text: The linear iSVM classifies better than multinomial logistic regression.
    published: table
    metric: accuracy
    method: isvm
    beats: logistic
    gap: &one-line One linear classifier already fits these digits, and clusters only divide its data.
    note: *substitute
  - id: mfeat-isvm-beats-rbf
    text: The RBF iSVM classifies better than an RBF SVM.
    published: table
    metric: accuracy
    method: isvm_rbf
    beats: rbf
    gap: *one-line
    note: *substitute
  - id: mfeat-dpmnl
    text: iSVM is more accurate than dpMNL, and far quicker to test.
    published: table
    untested: "Not compared: dpMNL is not implemented."
