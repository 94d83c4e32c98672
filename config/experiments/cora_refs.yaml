format: 1
title: Fields of citations, as trees
description: >-
  A substitute for the lecture's private product pages: 499 citations, 40% of them held out. Each is
  a chain of segments, cut at punctuation, with a segment's tokens as its leaves. At the first level
  of supervision only the tokens are labelled: M3N and the CRFs see a chain of tokens, and PoMEN and
  the hidden CRF have the segments as hidden nodes. At the second level each segment is labelled
  too, by its commonest field, and what is hidden is a style of each node. Only tokens are scored.
source: Zhu and Xing, PoMEN
targets: [regbayes]
data: cora_refs
split: {test: 0.4, validation: 0.3}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    params: {supervision: leaves, max_iter: 100}
    grid: &margins {C: [0.1, 0.3, 1]}
  pomen:
    label: PoMEN
    estimator: multicond.LatentMaxMarginTagger
    params: {supervision: leaves, max_iter: 100}
    grid: &hidden {C: [0.3, 1], hidden_prior_strength: [1, 10]}
  frozen:
    label: PoMEN, frozen
    estimator: multicond.LatentMaxMarginTagger
    params: {supervision: leaves, max_iter: 100, hidden_prior_strength: .inf}
    grid: {C: [0.3, 1]}
  crf:
    label: CRF
    estimator: multicond.baselines.tree_crf.TreeCRF
    params: {supervision: leaves}
    grid: &penalties {c2: [0.01, 0.1, 1]}
  crf_hidden:
    label: Hidden CRF
    estimator: multicond.baselines.tree_crf.TreeCRF
    params: {supervision: leaves, n_hidden_states: 16}
    grid: *penalties
  crfsuite:
    label: CRFsuite
    estimator: multicond.baselines.crfsuite.CRFsuite
    params: {supervision: leaves}
    grid: *penalties
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    params: {supervision: leaves}
    grid: {C: [0.1, 1]}
  m3n_segments:
    label: M3N, segments labelled
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 100}
    grid: *margins
  pomen_segments:
    label: PoMEN, segments labelled
    estimator: multicond.LatentMaxMarginTagger
    params: {max_iter: 100}
    grid: *hidden
  crf_segments:
    label: CRF, segments labelled
    estimator: multicond.baselines.tree_crf.TreeCRF
    grid: *penalties
  crf_hidden_segments:
    label: Hidden CRF, segments labelled
    estimator: multicond.baselines.tree_crf.TreeCRF
    params: {n_hidden_states: 2}
    grid: *penalties
metrics: [field_f1, record_accuracy, node_error]
tuning: {metric: node_error}
figures:
  - id: scores
    kind: intervals
    metrics: [field_f1, record_accuracy]
    caption: >-
      The lecture's two measures. The first seven rows have labels on the tokens alone, and the
      last four on the segments too. The lecture has PoMEN ahead in both groups.
claims:
  - id: cora-pomen-beats-hidden-crf
    text: With only the leaves labelled, PoMEN has a better mean F1 than a partially observed CRF.
    published: figure only
    metric: field_f1
    method: pomen
    beats: crf_hidden
    note: &substitute Substitute data, so this tests the lecture's ordering and not its numbers.
  - id: cora-pomen-records
    text: It also gets more whole records right.
    published: figure only
    metric: record_accuracy
    method: pomen
    beats: crf_hidden
    note: *substitute
  - id: cora-pomen-beats-m3n
    text: With only the leaves labelled, PoMEN has a better mean F1 than M3N.
    published: figure only
    metric: field_f1
    method: pomen
    beats: m3n
    gap: Hidden segments tell little that a chain of tokens does not.
    note: *substitute
  - id: cora-segments-pomen-beats-hidden-crf
    text: With higher nodes labelled too, PoMEN has a better mean F1 than a partially observed CRF.
    published: figure only
    metric: field_f1
    method: pomen_segments
    beats: crf_hidden_segments
    note: *substitute
  - id: cora-segments-m3n-beats-crf
    text: On the fully labelled tree, M3N has a better mean F1 than a CRF.
    published: figure only
    metric: field_f1
    method: m3n_segments
    beats: crf_segments
    note: *substitute
