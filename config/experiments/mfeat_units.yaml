format: 1
title: Two views of digits, by the number of hidden units
description: >-
  The max-margin (MMH), dual-wing (DWH) and triple-wing (TWH) harmoniums on the digits' balanced views,
  beside the Gaussian-multinomial mixture and topic model (GM-Mixture, GM-LDA), in latent spaces of
  fewer than 50 dimensions. Each of ten repeats holds out 30% of the digits. At each size, the setting
  is chosen by accuracy on 420 digits that are never test rows.
source: Zhu and Xing, MMH
targets: [regbayes]
data: {name: mfeat, params: {views: [pixels, fourier]}, repeats: 10}
split: {test: 0.3, validation: 0.3}
tuning: {once: true, extend: 3}
resources: {runtime: 20}
methods:
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: &harmonium
      views: &views {pixels: &pixels {range: [0, 240]}, fourier: {range: [240, 316]}}
      units: gaussian
      hidden_units: binary
      max_iter: 100
    grid: {C: [1, 2], weight_decay: [0.01, 0.1]}
    sweep: &units {n_components: [10, 20, 40]}
  dwh_svm:
    label: DWH+SVM
    steps: [{estimator: multicond.Harmonium, params: *harmonium}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1], weight_decay: [0.01, 0.1]}
    sweep: *units
  twh:
    label: TWH
    estimator: multicond.HarmoniumClassifier
    params: {<<: *harmonium, objective: joint}
    grid: {learning_rate: [0.01, 0.03], weight_decay: [0.001, 0.01]}
    sweep: *units
  gm_mixture:
    label: GM-Mixture+SVM
    steps:
      - estimator: multicond.baselines.gaussian_multinomial.GaussianMultinomialMixture
        params: {words: *pixels}
    estimator: sklearn.svm.LinearSVC
    grid: {word_weight: [0.02, 0.1], reg_covar: [0.1, 0.5]}
    sweep: *units
  gm_lda:
    label: GM-LDA+SVM, one region
    steps:
      - estimator: multicond.baselines.gaussian_multinomial.GaussianMultinomialLDA
        params: {words: *pixels, word_weight: 0.1, reg_covar: 1}
    estimator: sklearn.svm.LinearSVC
    grid: {C: [10, 100], doc_topic_prior: [0.3, 1]}
    sweep: *units
  linear:
    label: Linear SVM
    steps: [{estimator: multicond.baselines.views.BalancedViews, params: {views: *views}}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.001, 0.003, 0.01, 0.03]}
metrics: [accuracy, map, class_divergence]
figures:
  - id: units
    kind: curves
    metrics: [accuracy, map]
    log_x: true
    x_label: hidden units
    caption: Accuracy and retrieval against the size of the latent space. The level line has none.
claims:
  - id: mmh-classifies-best
    kind: substitute
    source: Zhu and Xing, MMH's classification slide
    quote: baseline(SVM),DWH+SVM, GM-Mixture+SVM, GM-LDA+SVM, TWH, MedLDA(sift only), MMH
    text: MMH classifies better than an SVM, DWH, TWH, GM-Mixture, GM-LDA and MedLDA.
    headline: MMH classifies better than its rivals
    published: a plot only
    metric: accuracy
    method: mmh
    each:
      - {beats: linear}
      - {beats: dwh_svm}
      - {beats: twh}
      - {beats: gm_mixture}
      - {beats: gm_lda}
    choices:
      the data: {digits: {}}
      the number of hidden units: [10, 20, 40]
    inferred: true
    primary: false
    tolerance: 0.01
  - id: mmh-leads-by-the-published-gap
    kind: substitute
    source: Zhu and Xing, the table of accuracy and F1 on TRECVID2003 and Flickr
    quote: Accuracy and F1 scores on TRECVID2003 and Flickr image datasets
    text: MMH leads EFH+SVM in accuracy by about as much as in the lecture's table.
    metric: accuracy
    method: mmh
    minus: dwh_svm
    choices:
      the data: {digits: {}}
      the number of hidden units: [10, 20, 40]
      the published gap:
        TRECVID: {published: 0.001, at_least: -0.019}
        Flickr: {published: 0.062, at_least: 0.042}
    threshold_reason: >-
      Each threshold is the published gap less 0.02, the standard error of an accuracy near 0.55 on
      600 test rows.
    primary: false
  - id: mmh-retrieves-best
    kind: substitute
    source: Zhu and Xing, slide "Retrieval Results"
    quote: "Models: DWH, GM-Mixture, GM-LDA, TWH, MMH"
    text: MMH retrieves better than DWH, TWH, GM-Mixture and GM-LDA.
    headline: MMH retrieves better than its rivals
    published: a plot only
    metric: map
    method: mmh
    each:
      - {beats: dwh_svm}
      - {beats: twh}
      - {beats: gm_mixture}
      - {beats: gm_lda}
    choices:
      the data: {digits: {}}
      the number of hidden units: [10, 20, 40]
    inferred: true
    tolerance: 0.01
    gap: >-
      MMH's one loss is small, to TWH with 40 units on the digits. Settings that classify alike can retrieve
      differently, so it turns on a close choice of validation.
  - id: mmh-separates-classes
    kind: substitute
    source: Zhu and Xing, MMH's t-SNE slide
    quote: "Avg-KL: average pair-wise divergence"
    text: MMH puts the classes further apart than DWH, by average pairwise KL.
    published: a plot only
    metric: class_divergence
    method: mmh
    beats: dwh_svm
    choices:
      the data: {digits: {}}
      the number of hidden units: [10, 20, 40]
    inferred: true
    primary: false
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: accuracy
    method: mmh
    beats: twh
    each: [10, 20, 40]
    tolerance: 0.01
