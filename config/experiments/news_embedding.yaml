format: 1
title: Twenty newsgroups, embedded by 110 topics
description: >-
  The lecture's picture of the topics of latent Dirichlet allocation (LDA) and of its max-margin
  form, MedLDA. Each has one untuned fit of 30 variational rounds, so this illustrates and gives no
  verdict.
source: Zhu and Xing, MedLDA's t-SNE slide
targets: [regbayes]
data: news_bydate
resources: {runtime: 20}
methods:
  medlda:
    label: MedLDA
    estimator: multicond.MedLDAClassifier
    params: {n_components: 110, inference: variational, max_iter: 30, calibration_fraction: 0}
  lda_svm:
    label: LDA+SVM
    steps:
      - estimator: multicond.TopicModel
        params: {n_components: 110, inference: variational, max_iter: 30}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
metrics: [accuracy]
figures:
  - id: embedding
    kind: embedding
    caption: >-
      1,500 test documents' shares of 110 topics, by t-SNE. Look for a single cluster of each colour
      under MedLDA.
