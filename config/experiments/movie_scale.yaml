format: 1
title: Film ratings, by topics
description: >-
  Pang and Lee's 5,006 reviews, a fifth of them held out, with ratings from 0 to 1. The lecture's
  vocabulary and folds were not available; ours is the words in at least five reviews and at most a
  quarter. A word's likelihood is that of half a test review's tokens, given topics inferred from the
  other half. The variational fits stop after 30 rounds.
source: Zhu and Xing, MedLDA regression
targets: [regbayes]
data: movie_scale
split: {test: 0.2}
methods:
  medlda:
    label: MedLDA (full)
    estimator: multicond.MedLDARegressor
    params: {inference: variational, max_iter: 30}
    sweep: &topics {n_components: [5, 10, 20]}
  partial:
    label: MedLDA (partial)
    estimator: multicond.MedLDARegressor
    params: {inference: variational, variant: partial, max_iter: 30}
    sweep: *topics
  gibbs:
    label: Gibbs MedLDA
    estimator: multicond.MedLDARegressor
    sweep: *topics
    restarts: 3
  slda:
    label: sLDA
    estimator: multicond.MedLDARegressor
    params: {inference: variational, C: 0, max_iter: 30}
    sweep: *topics
  lda_svr:
    label: LDA+SVR
    steps:
      - estimator: multicond.TopicModel
        params: {inference: variational, doc_topic_prior: 1, max_iter: 30}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVR
    params: {loss: squared_epsilon_insensitive}
    sweep: *topics
  linear:
    label: Ridge on tf-idf
    steps: [{estimator: sklearn.feature_extraction.text.TfidfTransformer}]
    estimator: sklearn.linear_model.Ridge
    grid: {alpha: [0.3, 1, 3]}
metrics: [r2, word_likelihood]
differences:
  - {method: gibbs, minus: linear, at: 20}
figures:
  - id: scores
    kind: curves
    metrics: [r2, word_likelihood]
    x_label: topics
    log_x: true
    bands: false
    caption: >-
      Predictive R² and the likelihood of held-out words. Supervision gains much on the left, and
      costs little on the right. Ridge regression on the words predicts best of all.
  - id: time
    kind: timings
    x_label: topics
    caption: >-
      Training time on one core. The first point of a line includes loading its kernels, or
      compiling them on a first run.
  - id: topics
    kind: topics
    methods: [gibbs]
    at: 20
    caption: Twenty topics, by their effect on the rating. Praise should be at the top.
claims:
  - id: movie-full-beats-lda
    text: MedLDA (full) predicts ratings better than LDA+SVR (10 topics).
    published: figure only
    metric: r2
    at: 10
    method: medlda
    beats: lda_svr
  - id: movie-partial-beats-lda
    text: MedLDA (partial) predicts ratings better than LDA+SVR (10 topics).
    published: figure only
    metric: r2
    at: 10
    method: partial
    beats: lda_svr
  - id: movie-full-beats-slda
    text: MedLDA (full) predicts ratings better than sLDA (10 topics).
    published: figure only
    metric: r2
    at: 10
    method: medlda
    beats: slda
  - id: movie-words
    text: MedLDA (full) models the words about as well as sLDA (10 topics).
    published: figure only
    metric: word_likelihood
    at: 10
    method: medlda
    ties: slda
    within: 0.05
    gap: Topics that serve the margin give up some likelihood.
  - id: movie-time
    text: MedLDA's training time is comparable with that of sLDA.
    published: figure only
    untested: Times depend on the machine, so they get a figure and no verdict.
