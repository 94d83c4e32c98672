format: 1
title: Twenty newsgroups, by topics
description: >-
  All 20 classes, split by date into 11,269 training and 7,505 test documents, without stop words
  or words seen in a single training document. The methods are those of the binary task, with one
  seed. The variational fits stop after 15 rounds, to save time.
source: Zhu and Xing, MedLDA
targets: [regbayes]
data: news_bydate
split: {validation: 0.15}
methods:
  medlda:
    label: MedLDA
    estimator: multicond.MedLDAClassifier
    params: {inference: variational, max_iter: 15}
    sweep: &topics {n_components: [20, 50, 110]}
  medlda_svm:
    label: MedLDA+SVM
    steps:
      - {estimator: multicond.MedLDAClassifier, params: {inference: variational, max_iter: 15}}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    sweep: *topics
  gibbs:
    label: Gibbs MedLDA
    estimator: multicond.MedLDAClassifier
    sweep: *topics
  gibbs_chains:
    label: Gibbs MedLDA, five chains of 50 topics
    estimator: multicond.MedLDAClassifier
    params: {n_components: 50, n_chains: 5}
  lda_svm:
    label: LDA+SVM
    steps:
      - estimator: multicond.TopicModel
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    sweep: *topics
  linear:
    label: Linear SVM on tf-idf
    steps: [{estimator: sklearn.feature_extraction.text.TfidfTransformer}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1, 10]}
metrics: [accuracy]
relative_to: lda_svm
differences:
  - {method: gibbs_chains, minus: linear}
figures:
  - id: accuracy
    kind: curves
    metrics: [accuracy, improvement]
    x_label: topics
    log_x: true
    bands: false
    caption: >-
      Test accuracy, and the lecture's relative improvement ratio, against the number of topics.
      Methods with a fixed setting are level lines.
  - id: time
    kind: timings
    x_label: topics
    caption: >-
      Training time on one core. The first point of a line includes loading its kernels, or
      compiling them on a first run.
  - id: embedding
    kind: embedding
    methods: [medlda, lda_svm]
    at: 110
    caption: >-
      1,500 test documents' shares of 110 topics, by t-SNE, as in the lecture. Look for a single
      cluster of each colour under MedLDA.
claims:
  - id: bydate-medlda-beats-lda
    text: MedLDA improves on LDA+SVM (50 topics).
    published: figure only
    metric: accuracy
    at: 50
    method: medlda
    beats: lda_svm
  - id: bydate-refit-beats-lda
    text: MedLDA+SVM improves on LDA+SVM (50 topics).
    published: figure only
    metric: accuracy
    at: 50
    method: medlda_svm
    beats: lda_svm
  - id: bydate-gibbs-beats-lda
    text: Gibbs MedLDA improves on LDA+SVM (50 topics).
    published: not in the lecture
    metric: accuracy
    at: 50
    method: gibbs
    beats: lda_svm
  - id: bydate-time
    text: MedLDA's training time is comparable with that of LDA+SVM.
    published: figure only
    untested: Times depend on the machine, so they get a figure and no verdict.
