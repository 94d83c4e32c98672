format: 1
title: Handwritten words
description: >-
  Taskar's words, as chains of 16 × 8 images. Training is on fold 0 (626 words) and testing on the
  other nine. Settings are chosen by three-fold validation. PoMEN gives each letter a hidden style,
  one of eight. Its frozen control keeps the styles at their k-means prior, so the two differ only
  in whether the margin may move the posterior.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes]
data: ocr
split: {folds: 3}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    grid: {C: [0.03, 0.05, 0.1, 0.2]}
  laplace:
    label: Laplace MaxEnDNet
    estimator: multicond.MaxMarginTagger
    params: {prior: laplace}
    grid: # 2C/λ is from 0.01 to 0.1
      - {prior_strength: [10], C: [0.15, 0.25, 0.5]}
      - {prior_strength: [100], C: [1, 1.5, 2.5]}
      - {prior_strength: [1000], C: [5, 10, 15]}
  kernel:
    label: M3N, cubic Nyström features
    steps: [{estimator: multicond.baselines.by_node.PolynomialNodes}]
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 50}
    grid: {C: [0.3, 1]}
  pomen:
    label: PoMEN
    estimator: multicond.LatentMaxMarginTagger
    grid: {C: [0.2, 0.5], hidden_prior_strength: [1, 10]}
  frozen:
    label: PoMEN, frozen
    estimator: multicond.LatentMaxMarginTagger
    params: {hidden_prior_strength: .inf}
    grid: {C: [0.2, 0.5]}
  crfsuite:
    label: CRFsuite
    estimator: multicond.baselines.crfsuite.CRFsuite
    grid: {c2: [0.3, 1, 3]}
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    grid: {C: [0.01, 0.03, 0.1]}
metrics: [node_error, record_accuracy]
differences:
  - {method: m3n, minus: crfsuite}
  - {method: laplace, minus: m3n}
  - {method: pomen, minus: m3n}
  - {method: pomen, minus: frozen}
figures:
  - id: errors
    kind: intervals
    caption: Error by letter. Compare PoMEN with its frozen control before crediting the latent step.
  - id: differences
    kind: differences
    caption: Paired differences in error by letter. Left of zero favours the first method named.
claims:
  - id: ocr-structure-helps
    text: A max-margin Markov network improves on an SVM that labels each node alone.
    published: no figure
    metric: node_error
    method: m3n
    beats: linear
  - id: ocr-margin-beats-likelihood
    text: Max-margin learning beats likelihood in every case (M3N against a CRF).
    published: no figure
    metric: node_error
    method: m3n
    beats: crfsuite
    gap: With both tuned, the two losses give about the same chain.
  - id: ocr-laplace-helps
    text: The Laplace prior is a useful bias.
    published: no figure
    metric: node_error
    method: laplace
    beats: m3n
  - id: ocr-hidden-helps
    text: Hidden variables can be learnt under the margin, to advantage.
    published: no figure
    metric: node_error
    method: pomen
    beats: frozen
    gap: >-
      The hidden styles help, but their k-means prior gives all of the gain. Moving q(z) towards the
      training labels adds nothing at test time, when there are none.
  - id: ocr-gaussian-is-m3n
    text: With a standard normal prior, MaxEnDNet reduces to M3N, and has a PAC-Bayes bound.
    published: theorems
    untested: Not empirical. Here the two are one estimator, checked against a generic solver.
