format: 1
title: Chunking
description: >-
  The CoNLL-2000 task: 8,936 training and 2,012 test sentences, with words and part-of-speech tags in
  a window of five as features. M3N stops after ten passes, and its C is chosen on a tenth of the
  training sentences. CRFsuite is too slow to tune here: it keeps its default penalty and stops after
  100 iterations.
source: Zhu and Xing, MaxEnDNet
targets: [regbayes]
data: conll2000
split: {validation: 0.1}
methods:
  m3n:
    label: M3N
    estimator: multicond.MaxMarginTagger
    params: {max_iter: 10}
    grid: {C: [0.03, 0.1, 0.3]}
  crfsuite:
    label: CRFsuite
    estimator: multicond.baselines.crfsuite.CRFsuite
    params: {max_iter: 100}
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    params: {C: 0.1}
metrics: [chunk_f1, node_error]
figures:
  - id: scores
    kind: intervals
    metrics: [chunk_f1, node_error]
    caption: Chunk F1 and error by token. The gap to the SVM is what the chain is worth.
claims:
  - id: conll-margin-beats-likelihood
    text: Max-margin learning beats likelihood in every case (M3N against a CRF).
    published: no figure
    metric: chunk_f1
    method: m3n
    beats: crfsuite
    note: Substitute data. CRFsuite is not tuned, so a small lead for M3N would mean little.
