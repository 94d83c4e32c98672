format: 1
title: Two views of digits, in a latent space
description: >-
  A second substitute for the lecture's image data: the pixel and Fourier views of 2,000 digits. The
  max-margin (MMH), dual-wing (DWH) and triple-wing (TWH) harmoniums have Gaussian units on balanced
  views or, in the rows marked bits, Bernoulli units for the pixels that are more than half dark. The
  other models read a pixel's darkness, 0 to 6, as the count of a word. In the Gaussian-multinomial
  mixture (GM-Mixture) one cluster emits the words and the Fourier view. GM-LDA gives each word and
  each region a topic; ours is a variant, as the Fourier view is a digit's only region. MedLDA, the
  max-margin topic model, sees just the words, as in the lecture. Every latent space has 50
  dimensions. Each of ten repeats holds out 30% of the digits. Each method starts from four settings,
  and takes the most accurate on 420 digits that are never test rows.
source: Zhu and Xing, MMH
targets: [regbayes]
data: {name: mfeat, params: {views: [pixels, fourier]}, repeats: 10}
split: {test: 0.3, validation: 0.3}
tuning: {once: true, extend: 3}
resources: {runtime: 2}
methods:
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: &harmonium
      views: &views {pixels: &pixels {range: [0, 240]}, fourier: &fourier {range: [240, 316]}}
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
    grid: &twh {learning_rate: [0.01, 0.03], weight_decay: [0.001, 0.01]}
  mmh_bits:
    label: MMH, bits
    estimator: multicond.MaxMarginHarmonium
    params: &bits
      n_components: 50
      views: {pixels: *pixels, fourier: *fourier}
      units: {pixels: bernoulli, fourier: gaussian}
      binarize: 3
      hidden_units: binary
      max_iter: 100
    grid: *mmh
  dwh_bits:
    label: DWH+SVM, bits
    steps: [{estimator: multicond.Harmonium, params: *bits}]
    estimator: sklearn.svm.LinearSVC
    grid: *dwh
  twh_bits:
    label: TWH, bits
    estimator: multicond.HarmoniumClassifier
    params:
      n_components: 50
      views: {pixels: *pixels, fourier: *fourier}
      units: {pixels: bernoulli, fourier: gaussian}
      binarize: 3
      hidden_units: binary
      max_iter: 100
      objective: joint
    grid: *twh
  gm_mixture:
    label: GM-Mixture+SVM
    steps:
      - estimator: multicond.baselines.gaussian_multinomial.GaussianMultinomialMixture
        params: {n_components: 50, words: *pixels}
    estimator: sklearn.svm.LinearSVC
    grid: {word_weight: [0.02, 0.1], reg_covar: [0.1, 0.5]}
  gm_lda:
    label: GM-LDA+SVM, one region
    steps:
      - estimator: multicond.baselines.gaussian_multinomial.GaussianMultinomialLDA
        params: {n_components: 50, words: *pixels, word_weight: 0.1, reg_covar: 1}
    estimator: sklearn.svm.LinearSVC
    grid: {C: [10, 100], doc_topic_prior: [0.3, 1]}
  medlda:
    label: MedLDA+SVM, pixels alone
    steps:
      - estimator: sklearn.compose.ColumnTransformer
        params: {transformers: [[pixels, passthrough, *pixels]]}
      - estimator: multicond.MedLDAClassifier
        params: {n_components: 50, inference: variational, calibration_fraction: 0}
    estimator: sklearn.svm.LinearSVC
    grid: {C: [1, 10], margin: [16, 64]}
  linear:
    label: Linear SVM
    steps: [{estimator: multicond.baselines.views.BalancedViews, params: {views: *views}}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.001, 0.003, 0.01, 0.03]}
  pixels:
    label: Linear SVM, pixels alone
    steps:
      - estimator: sklearn.compose.ColumnTransformer
        params: {transformers: [[pixels, passthrough, *pixels]]}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.003, 0.01, 0.03, 0.1]}
  fourier:
    label: Linear SVM, Fourier alone
    steps:
      - estimator: sklearn.compose.ColumnTransformer
        params: {transformers: [[fourier, passthrough, *fourier]]}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.003, 0.01, 0.03, 0.1]}
metrics: [accuracy, f1, map, class_divergence, precision]
differences:
  - {method: mmh, minus: mmh_bits}
  - {method: mmh, minus: pixels}
  - {method: mmh, minus: medlda, metric: map}
figures:
  - id: scores
    kind: intervals
    metrics: [accuracy, f1, map]
    caption: The lecture's measures. The first three rows have Gaussian pixels, and the next three Bernoulli ones.
  - id: retrieval
    kind: curves
    metrics: [precision]
    methods: [mmh, dwh_svm, twh, gm_mixture, gm_lda, medlda, linear]
    bands: false
    caption: Precision against recall. Higher is better.
  - id: embedding
    kind: embedding
    methods: [mmh, dwh_svm, twh]
    metrics: [class_divergence]
    caption: The test rows' hidden units in the first repeat, by t-SNE. Look at how far apart the classes lie.
  - id: topics
    kind: multicond.study.report.charts.hidden_units:digit_topics
    methods: [mmh]
    caption: >-
      Example topics of MMH: for each class, a hidden unit that favours it, with the test rows that
      excite the unit most. Red pixels excite it. Look at whether one class or several switch it on.
      The classes' numbers are the file's labels, and not the digits.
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
      - {beats: medlda}
      - {method: mmh_bits, beats: dwh_bits}
      - {method: mmh_bits, beats: twh_bits}
    choices:
      the data: {digits: {}}
      the number of hidden units: {50: {}}
    note: >-
      GM-LDA is a variant with one region an item. MedLDA feeds an SVM, which validated better than
      its own classifier.
    inferred: true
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
      the number of hidden units: {50: {}}
      the published gap:
        TRECVID: {published: 0.001, at_least: -0.019}
        Flickr: {published: 0.062, at_least: 0.042}
    threshold_reason: >-
      Each threshold is the published gap less 0.02, the standard error of an accuracy near 0.55 on
      600 test rows.
    note: On the digits, a rival whose accuracy is above 0.958 leaves no room for Flickr's gap.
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
      - {method: mmh_bits, beats: dwh_bits}
      - {method: mmh_bits, beats: twh_bits}
    choices:
      the data: {digits: {}}
      the number of hidden units: {50: {}}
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
    each:
      - {beats: dwh_svm}
      - {method: mmh_bits, beats: dwh_bits}
    choices:
      the data: {digits: {}}
      the number of hidden units: {50: {}}
    gap: This measure compares the classes' means alone, and digits differ widely without labels.
    inferred: true
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: accuracy
    method: mmh
    each:
      - {beats: twh}
      - {method: mmh_bits, beats: twh_bits}
    tolerance: 0.01
