format: 1
title: Twenty newsgroups, against the number of topics
description: >-
  The lecture's curve for all 20 classes, with the data, settings and tuning of news_bydate. MedLDA is
  the max-margin form of latent Dirichlet allocation (LDA). Fits with many topics are slow, so each
  point has one seed, and this gives no verdict.
source: Zhu and Xing, slide "Classification"
targets: [regbayes]
data: news_bydate
split: {validation: 0.5}
tuning: {extend: 1}
resources: {runtime: 20}
methods:
  medlda:
    label: MedLDA
    estimator: multicond.MedLDAClassifier
    params: {inference: variational, max_iter: 30, calibration_fraction: 0}
    grid: &margins {margin: [16, 64]}
    sweep: &topics {n_components: [25, 50, 75, 100]}
    resources: {parts: 2}
  lda_svm:
    label: LDA+SVM
    steps:
      - {estimator: multicond.TopicModel, params: {inference: variational, max_iter: 30}}
      - &standardise {estimator: sklearn.preprocessing.StandardScaler}
    estimator: sklearn.svm.LinearSVC
    grid: &penalties {C: [0.01, 0.3]}
    sweep: *topics
  gibbs:
    label: Gibbs MedLDA
    estimator: multicond.MedLDAClassifier
    params: {calibration_fraction: 0}
    grid: *margins
    sweep: *topics
  lda_gibbs_svm:
    label: Gibbs LDA+SVM
    steps: [{estimator: multicond.TopicModel}, *standardise]
    estimator: sklearn.svm.LinearSVC
    grid: *penalties
    sweep: *topics
  linear:
    label: Linear SVM on tf-idf
    steps: [{estimator: sklearn.feature_extraction.text.TfidfTransformer}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.3, 1.0]}
metrics: [accuracy, training_seconds]
relative_to: lda_svm
figures:
  - id: accuracy
    kind: curves
    metrics: [accuracy, improvement]
    x_label: topics
    log_x: true
    caption: >-
      Test accuracy, and the lecture's relative improvement ratio, against the number of topics. Bands
      are 95% intervals over the test documents. The linear model has no topics, and is a line for reference.
  - id: time
    kind: curves
    metrics: [training_seconds]
    methods: [medlda, lda_svm, gibbs, lda_gibbs_svm]
    x_label: topics
    log_x: true
    bands: false
    caption: Processor time of one fit, without tuning. It differs from run to run.
