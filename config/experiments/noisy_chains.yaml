format: 1
title: Chains with irrelevant features
description: >-
  Generated chains of length 8 with four labels. Ten of the 200 features depend on the label, and
  there are 50 chains to train on. Figures are means over five draws of the data, with settings
  chosen by three-fold validation in each.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes]
data: {name: noisy_chains, repeats: 5}
split: {folds: 3}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    grid: {C: [0.001, 0.003, 0.01, 0.1]}
  laplace:
    label: Laplace MaxEnDNet
    estimator: multicond.MaxMarginTagger
    params: {prior: laplace}
    grid: # 2C/λ is from 0.001 to 0.01
      - {prior_strength: [100], C: [0.15, 0.5]}
      - {prior_strength: [10000], C: [5, 15, 50]}
      - {prior_strength: [100000], C: [50, 150]}
  crfsuite:
    label: CRFsuite
    estimator: multicond.baselines.crfsuite.CRFsuite
    grid: {c2: [1, 10, 100]}
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    grid: {C: [0.0001, 0.001, 0.01]}
metrics: [node_error]
differences:
  - {method: laplace, minus: m3n}
figures:
  - id: errors
    kind: spread
    caption: Error on each draw of the data, with the mean and its interval in black.
  - id: weights
    kind: weights
    methods: [m3n, laplace]
    caption: >-
      The weights on the first draw, each model scaled to its largest. Only the first ten features
      matter. The Laplace prior shrinks the others, though never exactly to zero.
claims:
  - id: noisy-laplace-shrinks
    text: The Laplace prior shrinks the posterior, which gives a sparse M3N that does better.
    published: no figure
    metric: node_error
    method: laplace
    beats: m3n
    note: The data are generated, and made to favour sparsity.
