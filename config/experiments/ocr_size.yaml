format: 1
title: Handwritten words, against the size of the training set
description: >-
  Each of the ten folds is the test once, with training words drawn from the other nine. At each
  size, settings are chosen once, on a tenth of folds 1 to 9, which is then never tested. M3N is the
  max-margin Markov network, and the conditional random field (CRF) has the same weights and
  decoding. Laplace MaxEnDNet keeps λ = 100, so that every method chooses among three settings. To
  save time, it and the SVM stop at 1,000 words.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes, ocr]
data: {name: ocr, params: {training_folds: [1, 2, 3, 4, 5, 6, 7, 8, 9]}, repeats: 10}
split: {validation: 0.1}
tuning: {once: true, extend: 2}
resources: {runtime: 20}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 1000, calibration_fraction: 0}
    grid: {C: [0.05, 0.1, 0.2]}
    sweep: &sizes {training_size: [100, 300, 1000, 3000]}
  laplace:
    label: Laplace MaxEnDNet
    estimator: multicond.baselines.laplace:laplace_tagger
    params: {prior_strength: 100}
    grid: {gaussian_C: [0.015, 0.03, 0.06]}
    sweep: &smaller {training_size: [100, 300, 1000]}
  crf:
    label: CRF
    estimator: multicond.baselines.tree_crf.TreeCRF
    grid: {c2: [0.25, 0.5, 1]}
    sweep: *sizes
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    grid: {C: [0.03, 0.1, 0.3]}
    sweep: *smaller
metrics: [node_error]
figures:
  - id: size
    kind: curves
    x_label: training words
    log_x: true
    caption: Error by letter. Compare the three chain models with each other, and with the SVM.
claims:
  - id: laplace-prior-helps
    kind: substitute
    source: Zhu and Xing, slide "Recall the 3 advantages of MEDN"
    quote: "Entropy regularization: Introducing useful biases"
    text: The Laplace prior is a useful bias, so it makes fewer errors than M3N's normal prior.
    headline: the Laplace prior improves on M3N
    published: no figure
    metric: node_error
    method: laplace
    beats: m3n
    each: [100, 300, 1000]
    choices: {the data: {handwritten words: {}}}
    tolerance: 0.01
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: node_error
    method: m3n
    beats: crf
    each: [100, 300, 1000, 3000]
    tolerance: 0.01
