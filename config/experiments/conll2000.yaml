format: 1
title: Chunking
description: >-
  The CoNLL-2000 task, with words and part-of-speech tags in a window of five as features, and its
  2,012 test sentences. So that both losses can be tuned and run to convergence, each of ten repeats
  trains every method on the same 500 of the 8,936 training sentences, drawn afresh. The scores are
  therefore below those published for the whole set. Each method chooses among three settings, once,
  on a tenth of the training sentences. M3N is the max-margin Markov network, and the conditional
  random field (CRF) has the same weights and decoding.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes]
data: {name: conll2000, repeats: 10}
split: {validation: 0.1}
tuning: {once: true, extend: 2}
resources: {runtime: 20}
methods:
  m3n:
    label: M3N
    steps: &columns [{estimator: multicond.baselines.by_node.UsedColumns}]
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 1000, calibration_fraction: 0}
    grid: {C: [0.03, 0.1, 0.3]}
    training: &sample {training_size: 500}
  crf:
    label: CRF
    steps: *columns
    estimator: multicond.baselines.tree_crf.TreeCRF
    grid: {c2: [0.03, 0.1, 0.3]}
    training: *sample
  linear:
    label: Linear SVM on each node
    steps: *columns
    estimator: multicond.baselines.by_node.NodeSVM
    grid: {C: [0.03, 0.1, 0.3]}
    training: *sample
metrics: [chunk_f1, node_error]
figures:
  - id: scores
    kind: intervals
    metrics: [chunk_f1, node_error]
    caption: Chunk F1 and error by token. The gap to the SVM is what the chain is worth.
claims:
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: chunk_f1
    method: m3n
    beats: crf
    tolerance: 0.01
