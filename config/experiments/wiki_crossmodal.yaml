format: 1
title: Images with text, in a latent space
description: >-
  A substitute for the lecture's TRECVID and Flickr data: 2,173 training and 693 test Wikipedia
  articles in ten categories, each with an image and a text. The max-margin harmonium (MMH) meets the
  dual-wing harmonium (DWH), which sees no labels, and the triple-wing harmonium (TWH), which models
  them by likelihood. Each has 50 binary hidden units. All visible units are Gaussian, so DWH is also
  the lecture's exponential-family harmonium (EFH). The two views are scaled to the same total
  variance, except in the rows marked unbalanced, where the 128 image columns outweigh the ten of
  text. Each method starts from four settings, and takes the most accurate over three folds of the
  training rows. The split is the customary one, so the ten repeats differ in their seeds. Retrieval
  ranks the training rows by cosine in the latent space or, for a linear SVM, on its columns.
source: Zhu and Xing, MMH
targets: [regbayes]
data: {name: wiki_crossmodal, repeats: 10}
split: {folds: 3}
tuning: {once: true, extend: 3}
resources: {runtime: 2}
methods:
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: &harmonium
      views: &views {image: &image {range: [0, 128]}, text: &text {range: [128, 138]}}
      n_components: 50
      units: gaussian
      hidden_units: binary
      max_iter: 100
    grid: &mmh {C: [1, 2], weight_decay: [0.01, 0.1]}
  dwh_svm:
    label: DWH+SVM
    steps: [{estimator: multicond.Harmonium, params: *harmonium}]
    estimator: sklearn.svm.LinearSVC
    grid: &dwh {C: [0.1, 1], weight_decay: [0.01, 0.1]}
  twh:
    label: TWH
    estimator: multicond.HarmoniumClassifier
    params: {<<: *harmonium, objective: joint}
    grid: {learning_rate: [0.01, 0.03], weight_decay: [0.001, 0.01]}
  mmh_unbalanced:
    label: MMH, unbalanced
    estimator: multicond.MaxMarginHarmonium
    params: &unbalanced {<<: *harmonium, balance_views: false}
    grid: *mmh
  dwh_unbalanced:
    label: DWH+SVM, unbalanced
    steps: [{estimator: multicond.Harmonium, params: *unbalanced}]
    estimator: sklearn.svm.LinearSVC
    grid: *dwh
  linear:
    label: Linear SVM
    steps: [{estimator: multicond.baselines.views.BalancedViews, params: {views: *views}}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.001, 0.003, 0.01, 0.03]}
  text:
    label: Linear SVM, text alone
    steps:
      - estimator: sklearn.compose.ColumnTransformer
        params: {transformers: [[text, passthrough, *text]]}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.003, 0.01, 0.03, 0.1]}
  image:
    label: Linear SVM, image alone
    steps:
      - estimator: sklearn.compose.ColumnTransformer
        params: {transformers: [[image, passthrough, *image]]}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.003, 0.01, 0.03, 0.1]}
metrics: [accuracy, f1, map, class_divergence, precision]
differences:
  - {method: mmh, minus: text}
  - {method: mmh, minus: text, metric: map}
  - {method: mmh_unbalanced, minus: dwh_unbalanced}
  - {method: dwh_svm, minus: dwh_unbalanced}
figures:
  - id: scores
    kind: intervals
    metrics: [accuracy, f1, map]
    caption: The lecture's measures. Compare the harmoniums with each other, and then with the text alone.
  - id: retrieval
    kind: curves
    metrics: [precision]
    methods: [mmh, dwh_svm, twh, mmh_unbalanced, linear, text, image]
    bands: false
    caption: Precision against recall. Higher is better.
  - id: embedding
    kind: embedding
    methods: [mmh, dwh_svm, twh]
    metrics: [class_divergence]
    caption: The test rows' hidden units in the first repeat, by t-SNE. Look at how far apart the classes lie.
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
      the number of hidden units: {50: {}}
    gap: On Wikipedia the text holds nearly all of the signal, so there is little left to gain.
    note: >-
      MMH's one clear loss is to the linear SVM, with ten units on the digits. On Wikipedia's training
      folds its accuracy rises by under 0.005 with more epochs, more solver passes, a smaller step,
      another margin or DWH's kind of SVM.
      GM-Mixture, GM-LDA and MedLDA need counts, which only the digits have.
    inferred: true
    primary_reason: The only size that the lecture names is 60 hidden units, and 50 is the nearest here.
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
      the number of hidden units: {50: {}}
      the published gap:
        TRECVID: {published: 0.001, at_least: -0.019}
        Flickr: {published: 0.062, at_least: 0.042}
    threshold_reason: >-
      Each threshold is the published gap less 0.02, the standard error of an accuracy near 0.55 on
      600 test rows.
    primary: {the published gap: TRECVID}
    primary_reason: >-
      Like TRECVID, the articles have a text and an image. The digits resemble Flickr's two views of an
      image, but are too easy to leave room for its gap.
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
      the number of hidden units: {50: {}}
    note: Every method's setting is the one that validated best for accuracy, not for retrieval.
    inferred: true
    primary_reason: The lecture plots average precision "on different topics", so every size counts.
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
      the number of hidden units: {50: {}}
    inferred: true
    primary_reason: The only size that the lecture names is 60 hidden units, and 50 is the nearest here.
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
    tolerance: 0.01
