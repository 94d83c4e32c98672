format: 1
title: Fields of citations, against the training ratio
description: >-
  The lecture's four hierarchical models on the citation trees of cora_refs, trained on 15, 30 and
  90 citations, which are 5%, 10% and 30% of the training part. There are three levels of
  supervision: tokens alone, tokens and segments, and the whole tree. PoMEN is the partially
  observed max-margin Markov network (M3N), and HCRF the hierarchical conditional random field. Each
  of ten repeats draws its own split and training citations. At each size, settings are chosen once,
  on 90 citations that are never tested.
source: Zhu and Xing, PoMEN
targets: [regbayes, cora_refs]
data: {name: cora_refs, params: {levels: 2}, repeats: 10}
split: {test: 0.4, validation: 0.3}
tuning: {metric: node_error, once: true, extend: 2}
resources: {runtime: 2}
methods:
  m3n_tree:
    label: Hierarchical M3N
    estimator: multicond.baselines.hierarchical.HierarchicalM3N
    grid: &margins {C: [0.1, 0.2, 0.4]}
    sweep: &sizes {training_size: [15, 30, 90]}
    resources: {runtime: 10}
  crf_tree:
    label: HCRF
    estimator: multicond.baselines.hierarchical.HierarchicalCRF
    grid: &penalties {c2: [0.01, 0.1, 1]}
    sweep: *sizes
  pomen_segments:
    label: PoMEN, segments labelled
    estimator: multicond.baselines.hierarchical.HierarchicalM3N
    params: {labelled_levels: 2, hidden_prior: learnt}
    grid: *margins
    sweep: *sizes
    resources: {runtime: 10}
  crf_segments:
    label: Partially observed HCRF, segments labelled
    estimator: multicond.baselines.hierarchical.HierarchicalCRF
    params: {labelled_levels: 2}
    grid: *penalties
    sweep: *sizes
  pomen_tokens:
    label: PoMEN
    estimator: multicond.baselines.hierarchical.HierarchicalM3N
    params: {labelled_levels: 1, hidden_prior: learnt}
    grid: *margins
    sweep: *sizes
    resources: {runtime: 10}
  crf_tokens:
    label: Partially observed HCRF
    estimator: multicond.baselines.hierarchical.HierarchicalCRF
    params: {labelled_levels: 1}
    grid: *penalties
    sweep: *sizes
  crfsuite:
    label: CRFsuite, chain of tokens
    estimator: multicond.baselines.crfsuite.CRFsuite
    params: {supervision: leaves}
    grid: *penalties
    sweep: *sizes
metrics: [field_f1, record_accuracy, node_error]
figures:
  - id: tokens
    kind: curves
    methods: [pomen_tokens, crf_tokens, crfsuite]
    metrics: [field_f1, record_accuracy]
    x_label: training citations, of 299
    log_x: true
    caption: Only the tokens are labelled. The plain chain is the control.
  - id: segments
    kind: curves
    methods: [pomen_segments, crf_segments, crfsuite]
    metrics: [field_f1, record_accuracy]
    x_label: training citations, of 299
    log_x: true
    caption: Tokens and segments are labelled, and sentences are hidden.
  - id: whole
    kind: curves
    methods: [m3n_tree, crf_tree, crfsuite]
    metrics: [field_f1, record_accuracy]
    x_label: training citations, of 299
    log_x: true
    caption: The whole tree is labelled.
claims:
  - id: pomen-beats-hidden-crf
    kind: substitute
    source: Zhu and Xing, slides "Experimental Results" and "Record-Level Evaluations"
    quote: PoMEN, Partially observed HCRFs
    text: >-
      With only the leaves labelled, PoMEN has a better mean F1 than a partially observed CRF, and
      gets more whole records right.
    headline: PoMEN extracts records better than a partially observed CRF
    published: a plot only
    method: pomen_tokens
    beats: crf_tokens
    each:
      - {metric: field_f1, at: 15}
      - {metric: field_f1, at: 30}
      - {metric: field_f1, at: 90}
      - {metric: record_accuracy, at: 15}
      - {metric: record_accuracy, at: 30}
      - {metric: record_accuracy, at: 90}
    choices: {the graph: {tree: {}}, the training set: {15 to 90 citations: {}}}
    primary: false
    inferred: true
    tolerance: 0.01
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: field_f1
    each:
      - {method: m3n_tree, beats: crf_tree, at: 15}
      - {method: m3n_tree, beats: crf_tree, at: 30}
      - {method: m3n_tree, beats: crf_tree, at: 90}
      - {method: pomen_segments, beats: crf_segments, at: 15}
      - {method: pomen_segments, beats: crf_segments, at: 30}
      - {method: pomen_segments, beats: crf_segments, at: 90}
      - {method: pomen_tokens, beats: crf_tokens, at: 15}
      - {method: pomen_tokens, beats: crf_tokens, at: 30}
      - {method: pomen_tokens, beats: crf_tokens, at: 90}
    tolerance: 0.01
