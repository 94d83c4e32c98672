format: 1
title: Handwritten words, against the size of the training set
description: >-
  Training words are drawn from folds 1 to 9, and fold 0 is the test. At each size, settings are
  chosen on a tenth of those folds that is held out.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes, ocr]
data: {name: ocr, params: {training_folds: [1, 2, 3, 4, 5, 6, 7, 8, 9]}}
split: {validation: 0.1}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    grid: {C: [0.03, 0.1]}
    sweep: &sizes {training_size: [100, 300, 1000, 3000]}
  laplace:
    label: Laplace MaxEnDNet
    estimator: multicond.MaxMarginTagger
    params: {prior: laplace, prior_strength: 100}
    grid: {C: [1, 2.5]}
    sweep: *sizes
  crfsuite:
    label: CRFsuite
    estimator: multicond.baselines.crfsuite.CRFsuite
    grid: {c2: [0.3, 1]}
    sweep: *sizes
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    grid: {C: [0.03, 0.1]}
    sweep: *sizes
metrics: [node_error]
figures:
  - id: size
    kind: curves
    x_label: training words
    log_x: true
    caption: Error by letter. The three chain models stay close, and far below the SVM.
