format: 1
title: Atheism or religion, by topics
description: >-
  alt.atheism against talk.religion.misc: 856 training and 569 test documents. MedLDA is the
  lecture's variational method, and Gibbs MedLDA the exact sampler that is our default. "+SVM"
  trains a linear SVM (C = 1) on the standardised topic shares of the training documents, inferred
  without their labels. The topic models keep their defaults, and scores are means over five seeds.
source: Zhu and Xing, MedLDA
targets: [regbayes]
data: news_binary
methods:
  medlda:
    label: MedLDA
    estimator: multicond.MedLDAClassifier
    params: {inference: variational}
    sweep: &topics {n_components: [5, 10, 20, 40]}
    restarts: 5
  medlda_svm:
    label: MedLDA+SVM
    steps:
      - {estimator: multicond.MedLDAClassifier, params: {inference: variational}}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    sweep: *topics
    restarts: 5
  gibbs:
    label: Gibbs MedLDA
    estimator: multicond.MedLDAClassifier
    sweep: *topics
    restarts: 5
  lda_svm:
    label: LDA+SVM
    steps:
      - estimator: multicond.TopicModel
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    sweep: *topics
    restarts: 5
  linear:
    label: Linear SVM on tf-idf
    steps: [{estimator: sklearn.feature_extraction.text.TfidfTransformer}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1, 10]}
metrics: [accuracy]
relative_to: lda_svm
differences:
  - {method: gibbs, minus: linear, at: 20}
figures:
  - id: accuracy
    kind: curves
    metrics: [accuracy, improvement]
    x_label: topics
    log_x: true
    bands: false
    caption: >-
      Test accuracy, and the lecture's relative improvement ratio, against the number of topics.
      Compare the supervised models with LDA+SVM, and then with the linear model on the words.
  - id: time
    kind: timings
    x_label: topics
    caption: Median training time on one core. This figure alone differs from run to run.
  - id: embedding
    kind: embedding
    methods: [medlda, lda_svm]
    at: 20
    caption: The test documents' shares of 20 topics, by t-SNE. Look for the two colours parting.
claims:
  - id: binary-medlda-beats-lda
    text: MedLDA improves on LDA+SVM (10 topics).
    published: figure only
    metric: accuracy
    at: 10
    method: medlda
    beats: lda_svm
  - id: binary-refit-beats-lda
    text: MedLDA+SVM improves on LDA+SVM (10 topics).
    published: figure only
    metric: accuracy
    at: 10
    method: medlda_svm
    beats: lda_svm
  - id: binary-gibbs-beats-lda
    text: Gibbs MedLDA improves on LDA+SVM (20 topics, its default).
    published: not in the lecture
    metric: accuracy
    at: 20
    method: gibbs
    beats: lda_svm
  - id: binary-other-models
    text: MedLDA improves on DiscLDA and on sLDA, and trains faster than sLDA.
    published: figure only
    untested: "Not compared: DiscLDA, and sLDA for classes, are not implemented."
