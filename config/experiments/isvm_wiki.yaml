format: 1
title: The infinite SVM on articles with images
description: >-
  A substitute for the lecture's table of Flickr images: the image and the text of 2,866 Wikipedia
  articles in ten categories, 30% of them held out. The infinite SVM (iSVM) is a Dirichlet-process
  (DP) mixture with an SVM in each cluster, and ρ is the weight of its Gaussians. Its rivals are
  multinomial logistic regression (MNL), the max-margin harmonium (MMH), an SVM with a Gaussian
  (RBF) kernel, and dpMNL, a DP mixture with an MNL in each cluster. As in the lecture, dpMNL gets
  50 principal components (PCA) or 70 hidden units of a harmonium (EFH). It may tune ρ too, and the
  type of those units. Every method starts from standardised columns, and is tuned on validation
  rows of the first of ten splits. The RBF iSVM has 300 landmarks, so the RBF SVM appears both with
  the same ones and with the exact kernel. Our SVMs make five rounds, each to a duality gap of 1%. As in the lecture, the
  clusters share no weights, except in the row with the library's defaults. The linear iSVM and its
  control also choose how their clusters start.
source: Zhu and Xing, iSVM
targets: [regbayes]
data: {name: wiki_crossmodal, repeats: 10}
split: {test: 0.3, validation: 0.3}
tuning: {once: true, extend: 2}
resources: {runtime: 2}
methods:
  isvm:
    label: Linear iSVM
    estimator: multicond.InfiniteSVM
    params: &rounds {shared_variance: 0, max_iter: 5, tol: 0.01}
    grid: &linear {C: [0.01, 0.03], cluster_weight: [0.02, 0.06], init_params: [unlabelled, by_class]}
  isvm_default:
    label: Linear iSVM, library defaults
    estimator: multicond.InfiniteSVM
  dp_svm:
    label: DP mixture, then SVMs
    estimator: multicond.baselines.infinite.MixtureThenSVMs
    params: *rounds
    grid: *linear
  linear:
    label: Linear SVM
    estimator: multicond.InfiniteSVM
    params: {max_components: 1, max_iter: 5, tol: 0.01}
    grid: {C: [0.003, 0.01, 0.03, 0.1]}
  logistic:
    label: MNL
    steps: [&scaled {estimator: sklearn.preprocessing.StandardScaler}]
    estimator: multicond.baselines.logistic.PenalisedLogistic
    params: {max_iter: 1000}
    grid: {C: [0.01, 0.03, 0.1, 0.3]}
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: {units: gaussian}
    grid: {C: [1, 2], weight_decay: [0.01, 0.1]}
  isvm_rbf:
    label: RBF iSVM
    estimator: multicond.InfiniteSVM
    params: {<<: *rounds, kernel: rbf}
    # Soft clusters shrink the features, so this needs a larger C than one cluster does. On
    # validation rows the gain from C levels off at about 10.
    grid: {C: [7, 10], cluster_weight: [0.007, 0.02]}
    resources: {runtime: 10}
  rbf_landmarks:
    label: RBF SVM, same landmarks
    estimator: multicond.InfiniteSVM
    params: {kernel: rbf, max_components: 1, max_iter: 5, tol: 0.01}
    grid: {C: [0.1, 0.3, 1, 3]}
  rbf:
    label: RBF SVM, exact
    steps: [*scaled]
    estimator: sklearn.svm.SVC
    grid: {C: [1, 3], gamma: [0.002, 0.007]}
  isvm_pca:
    label: Linear iSVM, PCA-50
    steps: &pca [*scaled, {estimator: sklearn.decomposition.PCA, params: {n_components: 50}}]
    estimator: multicond.InfiniteSVM
    params: *rounds
    grid: {C: [0.01, 0.03], cluster_weight: [0.033, 0.1]}
  dpmnl_pca:
    label: dpMNL, PCA-50
    steps: *pca
    estimator: multicond.baselines.dp_mnl.DirichletProcessMNL
    grid: {C: [0.1, 0.3], cluster_weight: [0.033, 0.1]}
  dpmnl_efh:
    label: dpMNL, EFH-70
    steps:
      - estimator: multicond.Harmonium
        params: {n_components: 70, units: gaussian, max_iter: 100}
    estimator: multicond.baselines.dp_mnl.DirichletProcessMNL
    grid: {C: [0.1, 0.3], cluster_weight: [0.033, 0.1], hidden_units: [binary, gaussian]}
    resources: {runtime: 10}
metrics: [accuracy, f1, test_seconds, training_seconds, clusters, classes_per_cluster]
differences:
  - {method: isvm, minus: linear}
  - {method: isvm, minus: isvm_default}
figures:
  - id: scores
    kind: intervals
    metrics: [accuracy, f1]
    caption: >-
      Test accuracy and F1. Compare the linear iSVM with the mixture whose clusters never see the
      labels, and with the linear SVM, which is the same model with one cluster.
  - id: clusters
    kind: multicond.study.report.charts.clusters:classes_in_clusters
    methods: [isvm, isvm_default]
    caption: >-
      The test rows of each class in each cluster, on the first split. The lecture has few classes
      in a cluster.
claims:
  - id: isvm-classifies-best
    kind: substitute
    inferred: true
    source: &table Zhu and Xing, slide "Experiments on high-dim real data"
    quote: Classification accuracy (%), F1 score (%)
    text: iSVM has a better accuracy and F1 than MNL, MMH, an RBF SVM and dpMNL.
    headline: the infinite SVM beats the other classifiers in its table
    published: accuracy .532 against .512 to .522
    metric: accuracy
    method: isvm
    each:
      - {beats: logistic}
      - {beats: mmh, published: 0.015}
      - {beats: rbf, published: 0.01}
      - {beats: dpmnl_pca, published: 0.013}
      - {beats: dpmnl_efh, published: 0.02}
      - {method: isvm_rbf, beats: rbf_landmarks}
      - {metric: f1, beats: logistic}
      - {metric: f1, beats: mmh}
      - {metric: f1, beats: rbf}
      - {metric: f1, beats: dpmnl_pca}
      - {metric: f1, beats: dpmnl_efh}
      - {metric: f1, method: isvm_rbf, beats: rbf_landmarks}
    choices: &data {the data: {Wikipedia: {}}}
    primary_reason: The lecture's table is of real images, so generated clusters are another reading.
    gap: >-
      The digits and the articles have no clusters with boundaries of their own. On the digits the tuned
      iSVM has one cluster, and on the articles its clusters only divide the rows that each SVM learns from.
    note: The lecture's text has lost two rows of this table, so the order of the rest is inferred.
    tolerance: 0.01
  - id: margin-shapes-clusters
    kind: substitute
    source: Zhu and Xing, slide "Infinite SVM"
    quote: The last term regularizes the mixing proportions to favor prediction
    text: Letting the margin shape iSVM's clusters improves its predictions.
    published: no figure
    metric: accuracy
    method: isvm
    beats: dp_svm
    choices: *data
    primary_reason: The lecture's data are real images, so generated clusters are another reading.
    note: The control tunes ρ and its start too, but its clusters never see the labels.
    tolerance: 0.01
  - &quickly
    id: isvm-predicts-quickly
    kind: substitute
    source: *table
    quote: test time (sec) for different models
    text: >-
      The linear iSVM predicts far faster than an RBF SVM, and in a time comparable with MMH's. The
      RBF iSVM's time is comparable with an RBF SVM's.
    headline: the linear iSVM predicts far faster than an RBF SVM
    metric: test_seconds
    method: isvm
    each:
      - {divided_by: rbf, at_most: 0.333, published: 0.029} # 0.22 s against 7.58 s
      - {divided_by: mmh, at_most: 3, published: 0.67} # against 0.33 s
      - {method: isvm_rbf, divided_by: rbf, at_most: 3, published: 0.88} # 6.67 s against 7.58 s
    choices: {<<: *data, the RBF SVM: {exact: {}}}
    primary_reason: The lecture's RBF SVM has the exact kernel.
    threshold_reason: &times Times within a factor of 3 are comparable.
  - <<: *quickly
    primary: false
    each:
      - {divided_by: rbf_landmarks, at_most: 0.333, published: 0.029}
      - {divided_by: mmh, at_most: 3, published: 0.67}
      - {method: isvm_rbf, divided_by: rbf_landmarks, at_most: 3, published: 0.88}
    choices: {<<: *data, the RBF SVM: {same landmarks: {}}}
  - id: isvm-predicts-faster-than-em-dpmnl
    kind: ours
    text: The linear iSVM predicts far faster than a dpMNL that is fitted by EM.
    metric: test_seconds
    method: isvm
    at_most: 0.333
    each: [{divided_by: dpmnl_pca}, {divided_by: dpmnl_efh}]
    choices: *data
    threshold_reason: *times
    note: >-
      The lecture has 0.22 s against 27 s and 42 s, but its dpMNL averages over posterior samples
      and is the one method not written in C. Ours does neither, so this does not test that figure.
  - id: rbf-isvm-is-slow-with-landmarks
    kind: ours
    text: Even with landmarks, the RBF iSVM is much slower to train than the linear one.
    metric: training_seconds
    method: isvm_rbf
    divided_by: isvm
    at_least: 3
    choices: *data
    threshold_reason: *times
  - id: clusters-have-fewer-classes
    kind: substitute
    source: *table
    quote: a cluster has fewer categories
    text: A cluster of the iSVM has fewer classes than the data as a whole.
    published: no figure
    metric: classes_per_cluster
    beats: linear
    choices:
      the data: {Wikipedia: {}}
      the setting: {tuned: {method: isvm}, default: {method: isvm_default}}
    primary: {the setting: tuned}
    primary_reason: The lecture pictures the clusters of the model in its table.
    note: The linear SVM has one cluster, which holds all the data.
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: accuracy
    each:
      - {method: isvm_pca, beats: dpmnl_pca}
      - {method: linear, beats: logistic}
    tolerance: 0.01
