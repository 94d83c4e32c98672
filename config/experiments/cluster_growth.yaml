format: 1
title: How many clusters does the infinite SVM find?
description: >-
  Generated data with two, five or ten Gaussian clusters in ten dimensions, each cut into two
  classes by a plane of its own. The infinite SVM (iSVM) is the published model, and may have 20
  clusters, and from 30 to 1,000 training rows. Each kind of data is drawn 20 times.
source: Zhu and Xing, iSVM
targets: [regbayes]
data:
  - {name: locally_linear, alias: two, params: {n_clusters: 2, n_train: 1000}, repeats: 20}
  - {name: locally_linear, alias: five, params: {n_clusters: 5, n_train: 1000}, repeats: 20}
  - {name: locally_linear, alias: ten, params: {n_clusters: 10, n_train: 1000}, repeats: 20}
resources: {runtime: 2}
methods:
  isvm:
    label: iSVM
    estimator: multicond.InfiniteSVM
    params: &published {C: 1, shared_variance: 0}
    sweep: {training_size: [30, 100, 300, 1000]}
  isvm_few:
    label: iSVM on 30 rows
    estimator: multicond.InfiniteSVM
    params: *published
    training: {training_size: 30}
metrics: [clusters]
figures:
  - id: growth
    kind: curves
    methods: [isvm]
    by_case: true
    share_y: true
    log_x: true
    x_label: training rows
    caption: Clusters found against training rows. Each panel's title is the true number.
claims:
  - id: data-choose-the-size
    kind: substitute
    source: &slide Zhu and Xing, slide "Nonparametric Bayesian Inference"
    quote: let data determine model complexity
    text: On data that fit its assumptions, an infinite mixture finds the true number of clusters.
    headline: an infinite mixture finds the true number of clusters
    published: no figure
    metric: clusters
    method: isvm
    at: 1000
    each:
      - {data: two, ties: 2, within: 0.5}
      - {data: five, ties: 5, within: 0.5}
      - {data: ten, ties: 10, within: 0.5}
    choices: &model {the model: {iSVM: {}}}
    threshold_reason: The mean number found must round to the true one.
    note: >-
      These clusters are Gaussian, as the model assumes. On training rows of the digits and the
      articles, the default iSVM fills all 20 clusters that it is allowed. The lecture says only that
      the data determine the number. The other reading is about iLSVM's features.
    primary_reason: The lecture's example is the number of components in a mixture.
  - id: size-grows-with-the-data
    kind: substitute
    source: *slide
    quote: allow model complexity to grow as more data observed
    text: With ten true clusters or features, the infinite models use more on 1,000 rows than on 30.
    published: no figure
    metric: clusters
    data: ten
    method: isvm
    at: 1000
    minus: isvm_few
    at_least: 1
    choices: *model
    threshold_reason: Growth from 30 to 1,000 rows means at least one more cluster or feature.
