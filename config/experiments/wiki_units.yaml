format: 1
title: Images with text, by the number of hidden units
description: >-
  The max-margin (MMH), dual-wing (DWH) and triple-wing (TWH) harmoniums on the Wikipedia articles,
  with balanced views and fewer than 50 hidden units. At each size, the setting is chosen by accuracy
  on 30% of the training rows. The ten repeats differ in their seeds.
source: Zhu and Xing, MMH
targets: [regbayes]
data: {name: wiki_crossmodal, repeats: 10}
split: {validation: 0.3}
tuning: {once: true, extend: 3}
resources: {runtime: 2}
methods:
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: &harmonium
      views: &views {image: {range: [0, 128]}, text: {range: [128, 138]}}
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
    choices:
      the data: {Wikipedia: {}}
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
      the data: {Wikipedia: {}}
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
    choices:
      the data: {Wikipedia: {}}
      the number of hidden units: [10, 20, 40]
    inferred: true
    tolerance: 0.01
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
      the data: {Wikipedia: {}}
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
