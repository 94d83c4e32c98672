format: 1
title: Handwritten words
description: >-
  Taskar's words, as chains of 16 × 8 images. The lecture has no results on them. Each of the ten
  folds, of about 690 words, is the training set once, and the other nine are its test. Settings are
  chosen once, from four for each method, on 30% of fold 0, which is then never tested. M3N is the
  max-margin Markov network. It is also MaxEnDNet with a standard normal prior: that is a theorem
  and needs no experiment, so here the two are one estimator. The conditional random field (CRF) has
  M3N's weights and decoding, and CRFsuite is an outside check on it. PoMEN, the partially observed
  network, gives each letter a hidden style, one of eight. The hidden CRF is the same model with the
  same prior, trained by likelihood. The frozen control keeps the styles at their k-means prior. The
  cubic control is a nonlinear M3N with no hidden nodes; it has two settings and stops after 50
  passes, short of convergence.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes]
data: {name: ocr, repeats: 10}
split: {validation: 0.3}
tuning: {once: true, extend: 2}
resources: {runtime: 20}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 1000, calibration_fraction: 0}
    grid: {C: [0.025, 0.05, 0.1, 0.2]}
  laplace:
    label: Laplace MaxEnDNet
    estimator: multicond.baselines.laplace:laplace_tagger
    grid: {gaussian_C: [0.025, 0.05], prior_strength: [10, 100]}
  crf:
    label: CRF
    estimator: multicond.baselines.tree_crf.TreeCRF
    grid: &penalties {c2: [0.25, 0.5, 1, 2]}
  crfsuite:
    label: CRFsuite
    estimator: multicond.baselines.crfsuite.CRFsuite
    grid: *penalties
  pomen:
    label: PoMEN
    estimator: multicond.LatentMaxMarginTagger
    params: {max_iter: 1000, calibration_fraction: 0}
    grid: {C: [0.15, 0.3], hidden_prior_strength: [1, 3]}
  frozen:
    label: PoMEN, frozen
    estimator: multicond.LatentMaxMarginTagger
    params: {max_iter: 1000, hidden_prior_strength: .inf, calibration_fraction: 0}
    grid: {C: [0.075, 0.15, 0.3, 0.6]}
  crf_hidden:
    label: Hidden CRF
    estimator: multicond.baselines.latent_crf.LatentChainCRF
    grid: *penalties
  kernel:
    label: M3N, cubic Nyström features
    steps: [{estimator: multicond.baselines.by_node.PolynomialNodes}]
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 50, calibration_fraction: 0}
    grid: {C: [0.3, 1]}
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    grid: {C: [0.01, 0.03, 0.1, 0.3]}
metrics: [node_error, record_accuracy]
differences:
  - {method: m3n, minus: crf}
  - {method: m3n, minus: crfsuite}
  - {method: laplace, minus: m3n}
  - {method: pomen, minus: m3n}
  - {method: pomen, minus: frozen}
  - {method: pomen, minus: crf_hidden}
  - {method: pomen, minus: kernel}
figures:
  - id: errors
    kind: intervals
    caption: >-
      Error by letter. Compare PoMEN with the frozen and cubic controls before crediting its latent
      step.
  - id: differences
    kind: differences
    caption: Paired differences in error by letter. Left of zero favours the first method named.
claims:
  - id: ocr-structure-helps
    kind: ours
    text: A max-margin Markov network improves on an SVM that labels each node alone.
    metric: node_error
    method: m3n
    beats: linear
    note: The lecture presents M3N as the step beyond the SVM, and measures neither.
    tolerance: 0.01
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
    choices: {the data: {handwritten words: {}}}
    tolerance: 0.01
  - id: hidden-nodes-help
    kind: substitute
    source: Zhu and Xing, slide "Recall the 3 advantages of MEDN"
    quote: Incorporate latent variables and structures (PoMEN)
    text: Hidden variables are an advantage, so PoMEN beats M3N.
    published: no figure
    metric: node_error
    method: pomen
    beats: m3n
    choices: {the data: {handwritten words: {}}}
    note: >-
      Hidden styles make the score nonlinear in the pixels. So do the frozen and cubic controls,
      which learn nothing hidden.
    inferred: true
    tolerance: 0.01
  - id: pomen-beats-frozen
    kind: ours
    text: PoMEN's latent step helps, so it beats the same model with q(z) frozen at its prior.
    metric: node_error
    method: pomen
    beats: frozen
    choices: {the data: {handwritten words: {}}}
    gap: >-
      Moving q(z) towards the training labels can hurt at test time, when there are none and
      predictions use the prior.
    note: >-
      On validation words, PoMEN's error was from 0.163 to 0.172 as the weight κ on KL(q(z) ‖ p₀)
      went from 1/3 to 100, and 0.173 when frozen. Temperatures of 0.1 and 0.4 were no better than
      0.2.
    tolerance: 0.01
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: node_error
    each:
      - {method: m3n, beats: crf}
      - {method: m3n, beats: crfsuite}
      - {method: pomen, beats: crf_hidden}
    note: On handwritten words, a tenth of M3N's duality gap left its validation error at 0.219.
    tolerance: 0.01
