format: 1
title: How many features does the infinite latent SVM find?
description: >-
  Generated rows of 36 columns, each a sum of some of two, five or ten binary features, plus noise.
  The columns have equal variances, except in the last kind of data. The infinite latent SVM (iLSVM)
  is allowed 20 features, and has from 30 to 1,000 training rows. Each kind of data is drawn 20
  times.
source: Zhu and Xing, iLSVM
targets: [regbayes]
data:
  - {name: planted_features, alias: two, params: {n_latent: 2, n_train: 1000}, repeats: 20}
  - {name: planted_features, alias: five, params: {n_latent: 5, n_train: 1000}, repeats: 20}
  - {name: planted_features, alias: ten, params: {n_latent: 10, n_train: 1000}, repeats: 20}
  - name: planted_features
    alias: five_unequal
    params: {n_latent: 5, n_train: 1000, equal_columns: false}
    repeats: 20
resources: {runtime: 2}
methods:
  ilsvm:
    label: iLSVM
    estimator: multicond.InfiniteLatentSVM
    params: &limit {max_components: 20}
    sweep: {training_size: [30, 100, 300, 1000]}
  ilsvm_few:
    label: iLSVM on 30 rows
    estimator: multicond.InfiniteLatentSVM
    params: *limit
    training: {training_size: 30}
metrics: [latent_features]
figures:
  - id: growth
    kind: curves
    methods: [ilsvm]
    by_case: true
    share_y: true
    log_x: true
    x_label: training rows
    caption: Features found against training rows. Each panel's title is the true number.
claims:
  - id: data-choose-the-size
    kind: substitute
    source: &slide Zhu and Xing, slide "Nonparametric Bayesian Inference"
    quote: let data determine model complexity
    text: On data that fit its assumptions, an infinite mixture finds the true number of clusters.
    published: no figure
    metric: latent_features
    method: ilsvm
    at: 1000
    each:
      - {data: two, ties: 2, within: 0.5}
      - {data: five, ties: 5, within: 0.5}
      - {data: ten, ties: 10, within: 0.5}
      - {data: five_unequal, ties: 5, within: 0.5}
    choices: &model {the model: {iLSVM: {}}}
    threshold_reason: The mean number found must round to the true one.
    gap: >-
      iLSVM has one noise variance for all its standardised columns, so it spends features on the
      noisier ones. Its fit can also stop where several features share the work of one.
    note: On training rows of the digits and the articles, iLSVM uses nearly all the features that it may.
    primary: false
  - id: size-grows-with-the-data
    kind: substitute
    source: *slide
    quote: allow model complexity to grow as more data observed
    text: With ten true clusters or features, the infinite models use more on 1,000 rows than on 30.
    published: no figure
    metric: latent_features
    data: ten
    method: ilsvm
    at: 1000
    minus: ilsvm_few
    at_least: 1
    choices: *model
    threshold_reason: Growth from 30 to 1,000 rows means at least one more cluster or feature.
    note: >-
      With two or five, and columns of equal variance, there is little or no growth. iLSVM overshoots
      the ten.
