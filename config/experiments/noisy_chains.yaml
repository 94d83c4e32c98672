format: 1
title: Chains with irrelevant features
description: >-
  Generated chains of length 8 with four labels, made to favour sparsity: ten of the 200 features
  depend on the label, and there are 50 chains to train on. Figures are means over 20 draws of the
  data. In each, a method chooses among six settings by three-fold validation. M3N is the max-margin
  Markov network, and Laplace MaxEnDNet is M3N with a Laplace prior of strength λ. Their controls
  are CRFsuite's conditional random fields, with an L2 and an L1 penalty. A weight is negligible if
  it is under 1% of the largest. The sweep over λ is not tuned: it holds 2C/λ at 0.003, so that it
  starts from M3N with that C.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes]
data: {name: noisy_chains, repeats: 20}
split: {folds: 3}
tuning: {extend: 2}
resources: {runtime: 2}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 3000, calibration_fraction: 0}
    grid: {C: [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03]}
  laplace:
    label: Laplace MaxEnDNet
    estimator: multicond.baselines.laplace:laplace_tagger
    grid: {gaussian_C: [0.0003, 0.001, 0.003], prior_strength: [10000, 100000]}
  crfsuite:
    label: CRFsuite, L2
    estimator: multicond.baselines.crfsuite.CRFsuite
    grid: {c2: [1, 3, 10, 30, 100, 300]}
  crfsuite_l1:
    label: CRFsuite, L1
    estimator: multicond.baselines.crfsuite.CRFsuite
    params: {c2: 0}
    grid: {c1: [1, 2, 4, 8, 16, 32]}
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    grid: {C: [0.00003, 0.0001, 0.0003, 0.001, 0.003, 0.01]}
  laplace_sweep:
    label: Laplace MaxEnDNet at each λ
    estimator: multicond.baselines.laplace:laplace_tagger
    params: {gaussian_C: 0.003}
    sweep: {prior_strength: [1, 100, 10000, 1000000]}
metrics:
  - node_error
  - irrelevant_weight
  - negligible_weights
  - zero_weights
  - record_error
  - margin_error
  - pac_bayes_term
differences:
  - {method: laplace, minus: m3n}
  - {method: laplace, minus: crfsuite_l1, metric: irrelevant_weight}
figures:
  - id: errors
    kind: spread
    methods: [m3n, laplace, crfsuite, crfsuite_l1, linear]
    caption: Error on each draw of the data, with the mean and its interval in black.
  - id: weights
    kind: weights
    methods: [m3n, laplace, crfsuite_l1]
    caption: >-
      The weights on the first draw, each model scaled to its largest. Only the first ten features
      matter.
  - id: shrinkage
    kind: curves
    methods: [laplace_sweep, m3n, crfsuite_l1]
    metrics: [irrelevant_weight, negligible_weights, node_error]
    x_label: λ
    log_x: true
    caption: >-
      Shrinkage against λ. The first panel is the share of Σ|w| that falls on the 190 irrelevant
      features; an even spread would give 0.95. The level lines are tuned controls.
  - id: bound
    kind: curves
    methods: [laplace_sweep, m3n]
    metrics: [margin_error, pac_bayes_term, record_error]
    x_label: λ
    log_x: true
    caption: >-
      The two terms of the lecture's PAC-Bayes bound, with γ = 1 and δ = 0.05, and the test error
      that their sum is to bound. The second term is inside an O(·) that hides a constant, so there
      is no verdict.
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
    choices: {the data: {noisy chains: {}}}
    tolerance: 0.01
  - id: laplace-prior-is-sparse
    kind: substitute
    source: Zhu and Xing, slide "Recall the 3 advantages of MEDN"
    quote: Laplace prior => Posterior shrinkage effects (sparse M³N)
    text: The Laplace prior shrinks the posterior, which gives a sparser model than M3N.
    published: no figure
    method: laplace
    beats: m3n
    choices:
      the meaning of sparse:
        less weight on irrelevant features: {metric: irrelevant_weight}
        more negligible weights: {metric: negligible_weights}
        more weights of zero: {metric: zero_weights}
    gap: >-
      The lecture's penalty is smooth at zero, so it shrinks a mean weight and never removes it. An
      L1 penalty does.
    tested_by: [crfsuite_l1]
    primary: {the meaning of sparse: more negligible weights}
    primary_reason: The lecture speaks of shrinkage, and the penalty that it gives cannot make a weight zero.
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: node_error
    each:
      - {method: m3n, beats: crfsuite}
      - {method: laplace, beats: crfsuite_l1}
    note: >-
      On ten other draws of the noisy chains, M3N's error was at best 0.330 for C from 0.0003 to
      0.1, against the CRF's 0.290. Neither a hundredth of the duality gap nor dropping the
      intercept moved it by more than 0.002.
    tolerance: 0.01
