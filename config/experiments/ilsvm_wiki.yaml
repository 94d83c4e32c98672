format: 1
title: The infinite latent SVM on articles with images
description: >-
  A substitute for the lecture's TRECVID and Flickr data: the image and the text of 2,866 Wikipedia
  articles in ten categories, 30% of them held out. The infinite latent SVM (iLSVM) learns binary
  features under an Indian buffet process (IBP) and a margin together. IBP+SVM learns them without
  the labels, and then fits the SVM. Both run in two settings. The inductive one learns from the
  training rows alone. The transductive one, as in the original paper, also learns from the test
  rows without their labels. The max-margin harmonium (MMH), the exponential-family harmonium (EFH),
  which sees no labels, and the linear SVM are always inductive. The harmoniums have 50 hidden units, and
  the others up to 150 features, which they infer at a tuned temperature. In all of them, each view is scaled to the same total variance. Every method is tuned on validation
  rows of the first of ten splits.
source: Zhu and Xing, iLSVM
targets: [regbayes]
data: {name: wiki_crossmodal, repeats: 10}
split: {test: 0.3, validation: 0.3}
tuning: {once: true} # The grids are not extended, because a larger C is slow.
resources: {runtime: 2}
methods:
  ilsvm:
    label: iLSVM
    estimator: multicond.InfiniteLatentSVM
    params: &supervised
      views: &views {image: {range: [0, 128]}, text: {range: [128, 138]}}
      max_components: 150
      max_iter: 10
      tol: 0.01
    grid: &margins {C: [0.3, 1], temperature: [4, 16], init_params: [unlabelled, by_class]}
    resources: {runtime: 10}
  ibp_svm:
    label: IBP+SVM
    estimator: multicond.InfiniteLatentSVM
    params: &unsupervised {<<: *supervised, supervised: false}
    grid: &penalties {C: [0.1, 0.3, 1, 3], temperature: [4, 16]}
  ilsvm_transductive:
    label: iLSVM, transductive
    estimator: multicond.baselines.infinite.TransductiveLatentSVM
    params: *supervised
    grid: *margins
    resources: {runtime: 10}
  ibp_svm_transductive:
    label: IBP+SVM, transductive
    estimator: multicond.baselines.infinite.TransductiveLatentSVM
    params: *unsupervised
    grid: *penalties
    resources: {runtime: 10}
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: {views: *views, units: gaussian}
    grid: {C: [1, 2], weight_decay: [0.01, 0.1]}
  efh_svm:
    label: EFH+SVM
    steps:
      - estimator: multicond.Harmonium
        params: {views: *views, n_components: 50, units: gaussian, hidden_units: binary, max_iter: 100}
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1], weight_decay: [0.01, 0.1]}
  linear:
    label: Linear SVM
    steps: [{estimator: multicond.baselines.views.BalancedViews, params: {views: *views}}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.001, 0.003, 0.01]}
metrics: [accuracy, f1]
figures:
  - id: scores
    kind: intervals
    metrics: [accuracy, f1]
    caption: Test accuracy and F1. Compare iLSVM with IBP+SVM in the same setting.
claims:
  - id: ilsvm-beats-ibp
    kind: substitute
    source: &table Zhu and Xing, the slide "Classification" on iLSVM
    quote: IBP+SVM 0.553 ± 0.013
    text: iLSVM has a better accuracy and F1 than IBP+SVM.
    headline: the infinite latent SVM beats features learnt without the labels
    each:
      - {metric: accuracy, published: 0.01}
      - {metric: f1, published: 0.051}
    choices:
      the data: &data {Wikipedia: {}}
      the setting:
        inductive: &inductive {method: ilsvm, beats: ibp_svm}
        transductive: &transductive {method: ilsvm_transductive, beats: ibp_svm_transductive}
    primary: &transduction {the setting: transductive}
    primary_reason: &all_rows The lecture's likelihood is over all the rows, and its margin over the training rows.
    note: The published gaps are TRECVID's for the articles, and Flickr's for the digits.
    gap: These data need no feature that the likelihood would leave out, so the margin has little to add.
    tolerance: 0.01
  - id: ilsvm-matches-mmh
    kind: substitute
    source: *table
    quote: iLSVM 0.563 ± 0.010
    text: iLSVM is at least about as good as MMH and EFH+SVM, in accuracy and F1.
    minus: mmh
    at_least: -0.015
    each:
      - {metric: accuracy, published: -0.003}
      - {metric: f1, published: 0.018}
      - {metric: accuracy, minus: efh_svm, published: -0.002}
      - {metric: f1, minus: efh_svm, published: 0.021}
    choices:
      the data: *data
      the setting: {inductive: {method: ilsvm}, transductive: {method: ilsvm_transductive}}
    threshold_reason: >-
      The lecture's iLSVM trails them by up to .005, and its accuracy has a spread of up to .010.
    primary: *transduction
    primary_reason: *all_rows
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: accuracy
    each: [*inductive, *transductive]
    tolerance: 0.01
