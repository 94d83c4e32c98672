format: 1
title: Film ratings, by topics
description: >-
  Pang and Lee's 5,006 reviews, in ten runs that each hold out a fifth, with log ratings and 5,000
  words as in the MedLDA paper. Its vocabulary and folds were not available. Ours is the most
  frequent of the words that are in at most a quarter of the reviews, and as some ratings are 0 the
  target is log(1 + rating). Latent Dirichlet allocation (LDA) with support vector regression (SVR),
  supervised LDA (sLDA) and MedLDA get 40 variational rounds. MedLDA has a margin; its full model
  also has sLDA's likelihood. These keep the weights that were learnt with their topics, as published;
  a refitted model learns them again from shares that have seen no rating. Each method tries four settings and up to two steps beyond the best,
  on 40% of the first run's training reviews, which are then never test reviews. Every topic model
  chooses its prior α. A word's likelihood is that of half a test review's tokens, given topics
  inferred from the rest.
source: Zhu and Xing, MedLDA's regression slide
targets: [regbayes]
data: {name: movie_scale, params: {n_words: 5000, log_ratings: true}, repeats: 10}
split: {test: 0.2, validation: 0.4}
tuning: {once: true, extend: 2}
resources: {runtime: 20}
methods:
  medlda:
    label: MedLDA (full)
    estimator: multicond.MedLDARegressor
    params: {inference: variational, refit: false, max_iter: 40}
    grid: &margins {C: [10, 40], doc_topic_prior: &priors [0.5, 2.0]}
    sweep: &topics {n_components: [5, 10, 15, 20]}
    resources: {parts: 3}
  partial:
    label: MedLDA (partial)
    estimator: multicond.MedLDARegressor
    params: {inference: variational, variant: partial, refit: false, max_iter: 40}
    grid: {C: [2.5, 10.0], doc_topic_prior: *priors}
    sweep: *topics
    resources: {parts: 3}
  slda:
    label: sLDA
    estimator: multicond.MedLDARegressor
    params: {inference: variational, C: 0, refit: false, max_iter: 40}
    grid: {doc_topic_prior: [0.125, 0.5, 2.0, 8.0]}
    sweep: *topics
    resources: {parts: 3}
  refitted:
    label: MedLDA (full), refitted
    estimator: multicond.MedLDARegressor
    params: {inference: variational, max_iter: 40}
    grid: *margins
    sweep: {n_components: [5, 10]}
    resources: {parts: 2}
  lda_svr:
    label: LDA+SVR
    steps:
      - estimator: multicond.TopicModel
        params: {inference: variational, max_iter: 40}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVR
    params: {loss: squared_epsilon_insensitive}
    grid: {C: [0.03, 1.0], doc_topic_prior: *priors}
    sweep: *topics
  gibbs:
    label: Gibbs MedLDA, refitted
    estimator: multicond.MedLDARegressor
    grid: {C: [10, 25], doc_topic_prior: [1.0, 4.0]}
    sweep: *topics
  linear:
    label: Ridge on tf-idf
    steps: [{estimator: sklearn.feature_extraction.text.TfidfTransformer}]
    estimator: sklearn.linear_model.Ridge
    grid: {alpha: [0.3, 1.0, 3.0, 10.0]}
metrics: [r2, word_likelihood, training_seconds]
differences:
  - {method: medlda, minus: linear, at: 20}
  - {method: gibbs, minus: linear, at: 20}
figures:
  - id: scores
    kind: curves
    metrics: [r2, word_likelihood]
    x_label: topics
    log_x: true
    bands: false
    caption: >-
      Predictive R² and the likelihood of held-out words. Set what supervision gains on the left
      against what it costs on the right, and compare all with ridge regression on the words.
  - id: time
    kind: curves
    metrics: [training_seconds]
    x_label: topics
    log_x: true
    bands: false
    caption: Processor time of one fit, without tuning. It differs from run to run.
  - id: topics
    kind: topics
    methods: [gibbs]
    at: 20
    caption: Twenty topics, by their effect on the rating. Look for complaints at the bottom.
claims:
  - id: movie-medlda-beats-lda
    kind: source
    quote: "Models: MedLDA(partial), MedLDA(full), sLDA, LDA+SVR"
    text: MedLDA, full or partial, predicts ratings better than LDA+SVR.
    headline: MedLDA predicts film ratings better than LDA with a separate regression
    published: a plot only
    metric: r2
    beats: lda_svr
    each: [{method: medlda}, {method: partial}]
    choices: &every_size {the number of topics: [5, 10, 15, 20]}
    inferred: true
    tolerance: 0.01
    gap: >-
      With few topics and a large C, the full model fits the training ratings by shifting each review's
      topic shares, and in an occasional run its weights then fail on new reviews. Refitted weights do not.
    tested_by: [refitted]
  - id: movie-full-beats-slda
    kind: source
    quote: "Measure: predictive R²"
    text: MedLDA (full) predicts ratings better than sLDA.
    headline: MedLDA predicts film ratings better than supervised LDA
    published: a plot only
    metric: r2
    method: medlda
    beats: slda
    choices: *every_size
    gap: With its prior α tuned, sLDA already finds topics that predict the rating.
    inferred: true
    tolerance: 0.01
  - id: movie-words
    kind: source
    quote: per-word log-likelihood
    text: MedLDA (full) models the words no worse than sLDA.
    published: a plot only
    metric: word_likelihood
    method: medlda
    minus: slda
    at_least: -0.01
    choices: *every_size
    threshold_reason: >-
      A loss of 0.01 nats a word raises the perplexity by 1%. That is small beside what more topics
      gain, so a larger loss would show in the lecture's plot.
    gap: Topics that serve the margin give up some likelihood.
    note: >-
      sLDA's α was chosen for R², and is larger than MedLDA's, which may explain MedLDA's lead. With
      5 topics, plain LDA models the words better than both.
    inferred: true
  - id: movie-time
    kind: source
    source: Zhu and Xing, slide "Time Efficiency"
    quote: MedLDA is comparable with sLDA
    text: On ratings, MedLDA's training time is comparable with that of sLDA.
    published: no figure
    metric: training_seconds
    divided_by: slda
    at_most: 3
    each: [{method: medlda}, {method: partial}]
    choices: *every_size
    threshold_reason: A comparable time is at most three times as long, or half an order of magnitude.
    gap: >-
      The solver needs more passes at a large C, which validation may choose for few topics. That choice is
      close, so this verdict can differ between processors.
    note: These are our times for the same number of rounds, and our sLDA is the same code with C = 0.
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: r2
    beats: slda
    each: [{method: medlda}, {method: partial}]
    choices: *every_size
    tolerance: 0.01
