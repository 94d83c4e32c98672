format: 1
title: Fields of citations, as trees
description: >-
  A substitute for the lecture's private product pages: 499 citations, split ten times with 40% held
  out. The hierarchy is of our making, and depends on the tokens alone. Tokens are grouped into
  segments at punctuation, and segments into sentences at full stops. An inner node is joined to its
  previous sibling, or else to the node above it, and its label is its tokens' commonest field. The
  lecture's four models all have this tree and these features: the hierarchical conditional random
  field (HCRF) and max-margin Markov network (M3N) see every label, while PoMEN, the partially
  observed max-margin network, and the partially observed HCRF have both inner levels hidden.
  PoMEN's hidden nodes have a prior that is learnt from the tokens' labels or, as a control, one from
  k-means. The
  tree has no edges between tokens, so a second graph is tried too: a chain of tokens, each joined
  to its hidden segment. On it, PoMEN and the hidden CRF have the same edges, features and prior.
  The plain chains and the SVM are controls. Only tokens are scored. Settings are chosen once, on 90
  citations that are never tested, from grids of the same size within each pair.
source: Zhu and Xing, PoMEN
targets: [regbayes]
data: {name: cora_refs, params: {levels: 2}, repeats: 10}
split: {test: 0.4, validation: 0.3}
tuning: {metric: node_error, once: true, extend: 2}
resources: {runtime: 2}
methods:
  m3n_tree:
    label: Hierarchical M3N
    estimator: multicond.baselines.hierarchical.HierarchicalM3N
    grid: &margins {C: [0.1, 0.2, 0.4]}
  crf_tree:
    label: HCRF
    estimator: multicond.baselines.hierarchical.HierarchicalCRF
    grid: &penalties {c2: [0.01, 0.1, 1]}
  pomen_tokens:
    label: PoMEN, tree
    estimator: multicond.baselines.hierarchical.HierarchicalM3N
    params: {labelled_levels: 1, hidden_prior: learnt}
    grid: *margins
    resources: {runtime: 10}
  clustered:
    label: PoMEN, tree, prior from clusters
    estimator: multicond.baselines.hierarchical.HierarchicalM3N
    params: {labelled_levels: 1, hidden_prior: clusters}
    grid: *margins
  crf_tokens:
    label: Partially observed HCRF
    estimator: multicond.baselines.hierarchical.HierarchicalCRF
    params: {labelled_levels: 1}
    grid: *penalties
  pomen:
    label: PoMEN, chain
    estimator: multicond.LatentMaxMarginTagger
    params: {supervision: leaves, n_hidden_states: 4, max_iter: 1000, calibration_fraction: 0}
    grid: &hidden {C: [0.15, 0.3], temperature: [0.3, 1]}
  frozen:
    label: PoMEN, chain, frozen
    estimator: multicond.LatentMaxMarginTagger
    params: {supervision: leaves, n_hidden_states: 4, max_iter: 1000, hidden_prior_strength: .inf, calibration_fraction: 0}
    grid: *hidden
  crf_hidden:
    label: Hidden CRF, chain
    estimator: multicond.baselines.latent_crf.LatentChainCRF
    params: {supervision: leaves, n_hidden_states: 4}
    grid: {c2: [0.01, 0.1], temperature: [0.3, 1]}
    resources: {runtime: 10}
  m3n:
    label: M3N, chain
    estimator: multicond.MaxMarginTagger
    params: {supervision: leaves, max_iter: 1000, calibration_fraction: 0}
    grid: *margins
  crf:
    label: CRF, chain
    estimator: multicond.baselines.tree_crf.TreeCRF
    params: {supervision: leaves}
    grid: *penalties
  linear:
    label: Linear SVM on each node
    estimator: multicond.baselines.by_node.NodeSVM
    params: {supervision: leaves}
    grid: {C: [0.1, 0.3, 1]}
metrics: [field_f1, record_accuracy, node_error, f1_of]
differences:
  - {method: m3n_tree, minus: m3n}
  - {method: crf_tree, minus: crf}
  - {method: pomen_tokens, minus: m3n_tree}
  - {method: pomen_tokens, minus: crf_tree}
  - {method: pomen, minus: crf}
figures:
  - id: scores
    kind: intervals
    metrics: [field_f1, record_accuracy]
    caption: >-
      The lecture's two measures. The first five rows are its models on the tree: two with every
      level labelled, then three with the tokens alone. The rest use the chain of tokens, or no edges.
  - id: fields
    kind: intervals
    methods: [m3n_tree, crf_tree, pomen_tokens, crf_tokens, crf]
    metrics: [f1_of]
    caption: >-
      F1 by field for the lecture's four models, beside the plain chain CRF. Each panel has its own
      scale, and a rare field has a wide interval.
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
    each: [{metric: field_f1}, {metric: record_accuracy}]
    choices:
      the graph:
        tree: {method: pomen_tokens, beats: crf_tokens}
        tree with a prior from clusters: {method: clustered, beats: crf_tokens}
        chain under segments: {method: pomen, beats: crf_hidden}
    primary: {the graph: tree}
    primary_reason: >-
      The lecture's models are hierarchical, and it trains on 1,585 records, so our largest training set
      is the nearest. It leaves the prior on the hidden nodes open, and a learnt one did better on
      validation citations.
    note: On the tree, PoMEN's objective matches a generic solver's on small cases to 0.2%.
    inferred: true
    tolerance: 0.01
  - id: pomen-passes-evidence
    kind: ours
    text: PoMEN gets more whole records right when the prior of its hidden nodes is learnt from the labels.
    metric: record_accuracy
    method: pomen_tokens
    beats: clustered
    note: >-
      Terms without a label cancel from PoMEN's margin. So a hidden node tells a token only what its
      prior knows, and k-means knows little of a segment's field.
    tolerance: 0.01
  - id: pomen-page-level
    kind: source
    source: Zhu and Xing, slide "Experimental Results"
    quote: Page-level Evaluation
    text: PoMEN extracts records from whole pages better than a partially observed CRF.
    published: a plot only
    untested: The product pages are private, and a citation is one record with no page around it.
    inferred: true
  - id: hidden-nodes-help
    kind: substitute
    source: Zhu and Xing, slide "Recall the 3 advantages of MEDN"
    quote: Incorporate latent variables and structures (PoMEN)
    text: Hidden variables are an advantage, so PoMEN beats M3N.
    published: no figure
    metric: field_f1
    method: pomen
    beats: m3n
    choices: {the data: {citations: {}}}
    gap: Hidden segments tell little that a chain of tokens does not.
    inferred: true
    tolerance: 0.01
  - id: pomen-beats-frozen
    kind: ours
    text: PoMEN's latent step helps, so it beats the same model with q(z) frozen at its prior.
    metric: field_f1
    method: pomen
    beats: frozen
    choices: {the data: {citations: {}}}
    note: >-
      On validation citations, its error was 0.066 at κ = 1 and 0.065 at κ = 10 or frozen, and no
      different with eight hidden states. The temperature mattered more, so it is tuned. The two
      chose different values of C there, and PoMEN only ties M3N.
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
      - {method: m3n, beats: crf}
      - {method: m3n_tree, beats: crf_tree}
      - {method: pomen_tokens, beats: crf_tokens}
      - {method: pomen, beats: crf_hidden}
    note: On citations, a tenth of M3N's duality gap left its validation error at 0.063.
    tolerance: 0.01
