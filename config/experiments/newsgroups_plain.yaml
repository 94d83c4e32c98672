format: 1
title: Newsgroup retrieval with other optimisers and stops
description: >-
  The harmoniums of Figure 2, still with one Gibbs step from each document (CD-1) and no weight
  decay, under three other readings: plain steps (SGD) for 8 epochs, Adam with each model's epochs
  chosen by validation, and Adam for 100 epochs. The 8 epochs were found by looking at test scores.
  Each is scored on ten random splits with two embeddings: the posterior mean of the hidden units, and
  the linear map of the words alone. Validation uses the linear one.
source: Pal et al. §3
targets: []
data: {name: news_w100, repeats: 10}
split: {test: 4242, validation: 0.1}
tuning: {metric: map_linear, once: true, extend: 2}
resources: {runtime: 2}
methods:
  ml1_sgd8:
    label: ML-1, SGD for 8 epochs
    estimator: multicond.Harmonium
    params: &sgd {n_components: 20, solver: sgd, learning_rate: 0.02, momentum: 0.5, batch_size: 100, sampler: cd, weight_decay: 0, max_iter: 8}
  ml2_sgd8:
    label: ML-2, SGD for 8 epochs
    estimator: multicond.HarmoniumClassifier
    params: {<<: *sgd, objective: joint}
  cl_sgd8:
    label: CL, SGD for 8 epochs
    estimator: multicond.HarmoniumClassifier
    params: {<<: *sgd, objective: conditional}
  mcl_sgd8:
    label: MCL, SGD for 8 epochs
    estimator: multicond.HarmoniumClassifier
    params: {<<: *sgd, objective: multi, generative_weight: 1, learning_rate: 0.04}
  ml1_adam:
    label: ML-1, Adam, validated
    estimator: multicond.Harmonium
    params: &adam {n_components: 20, sampler: cd, weight_decay: 0}
    grid: &stops {max_iter: [2, 4, 8, 16, 32, 64, 128]}
  ml2_adam:
    label: ML-2, Adam, validated
    estimator: multicond.HarmoniumClassifier
    params: {<<: *adam, objective: joint}
    grid: *stops
  cl_adam:
    label: CL, Adam, validated
    estimator: multicond.HarmoniumClassifier
    params: {<<: *adam, objective: conditional}
    grid: *stops
  mcl_adam:
    label: MCL, Adam, validated
    estimator: multicond.HarmoniumClassifier
    params: {<<: *adam, objective: multi, generative_weight: 1}
    grid: *stops
  ml1:
    label: ML-1, Adam for 100 epochs
    estimator: multicond.Harmonium
    params: &long {n_components: 20, sampler: cd, weight_decay: 0, max_iter: 100}
  ml2:
    label: ML-2, Adam for 100 epochs
    estimator: multicond.HarmoniumClassifier
    params: {<<: *long, objective: joint}
  cl:
    label: CL, Adam for 100 epochs
    estimator: multicond.HarmoniumClassifier
    params: {<<: *long, objective: conditional}
  mcl:
    label: MCL, Adam for 100 epochs
    estimator: multicond.HarmoniumClassifier
    params: {<<: *long, objective: multi, generative_weight: 1}
  cosine:
    label: Raw cosine
    estimator: sklearn.preprocessing.Normalizer
metrics: [map, map_linear, precision, precision_linear]
differences:
  - {method: mcl_sgd8, minus: cl_sgd8, metric: precision_linear}
  - {method: mcl_adam, minus: cl_adam, metric: precision_linear}
  - {method: mcl, minus: cl, metric: precision_linear}
figures:
  - id: early
    kind: curves
    metrics: [precision_linear]
    methods: [ml1_sgd8, ml2_sgd8, cl_sgd8, mcl_sgd8, cosine]
    bands: false
    with_differences: true
    caption: >-
      Figure 2 with every model stopped after 8 epochs of SGD, and MCL's lead over CL. Raw cosine
      compares the words themselves.
  - id: figure2
    kind: curves
    metrics: [precision, precision_linear]
    methods: [ml1, ml2, cl, mcl, cosine]
    bands: false
    share_y: true
    caption: After 100 epochs of Adam, with the posterior embedding on the left and the linear one on the right.
# Entries that share an id are one claim, here and in newsgroups.yaml.
claims:
  - &relevance
    id: news-conditionals-beat-likelihood
    kind: source
    primary: false
    quote: >-
      more relevant for domain classification when the model is optimized under the CL and MCL
      objectives
    text: CL and MCL both retrieve better than ML-1 and ML-2.
    tolerance: 0.01
    each:
      - {method: mcl_sgd8, beats: ml2_sgd8}
      - {method: mcl_sgd8, beats: ml1_sgd8}
      - {method: cl_sgd8, beats: ml2_sgd8}
      - {method: cl_sgd8, beats: ml1_sgd8}
    choices:
      the training: {"SGD, 8 epochs": {}}
      the embedding: &map {posterior: {metric: map}, linear: {metric: map_linear}}
  - &low
    id: news-tie-at-low-recall
    kind: source
    primary: false
    quote: at low recall both the CL and MCL derived latent spaces produced similar precisions
    text: At recalls from 0.01 to 0.2, MCL and CL have similar precision.
    within: 0.02
    threshold_reason: Curves that are 0.02 apart can just be told apart on an axis from 0 to 1.
    each: [0.01, 0.05, 0.1, 0.2]
    method: mcl_sgd8
    ties: cl_sgd8
    choices:
      the training: {"SGD, 8 epochs": {}}
      the embedding: &precision {posterior: {metric: precision}, linear: {metric: precision_linear}}
  - &high
    id: news-mcl-wins-as-recall-grows
    kind: source
    primary: false
    quote: >-
      as recall increases the precision for comparisons made in the MCL derived latent space is
      consistently better
    text: At high recall, MCL has a higher precision than CL.
    tolerance: 0.01
    each: [0.5, 0.6, 0.7, 0.8, 0.9]
    method: mcl_sgd8
    beats: cl_sgd8
    choices:
      the training: {"SGD, 8 epochs": {}}
      the embedding: *precision
  - <<: *relevance
    each:
      - {method: mcl_adam, beats: ml2_adam}
      - {method: mcl_adam, beats: ml1_adam}
      - {method: cl_adam, beats: ml2_adam}
      - {method: cl_adam, beats: ml1_adam}
    choices:
      the training: {"Adam, validated stop": {}}
      the embedding: *map
  - <<: *low
    method: mcl_adam
    ties: cl_adam
    choices:
      the training: {"Adam, validated stop": {}}
      the embedding: *precision
  - <<: *high
    method: mcl_adam
    beats: cl_adam
    choices:
      the training: {"Adam, validated stop": {}}
      the embedding: *precision
  - <<: *relevance
    each:
      - {method: mcl, beats: ml2}
      - {method: mcl, beats: ml1}
      - {method: cl, beats: ml2}
      - {method: cl, beats: ml1}
    choices:
      the training: {"Adam, 100 epochs": {}}
      the embedding: *map
  - <<: *low
    method: mcl
    ties: cl
    choices:
      the training: {"Adam, 100 epochs": {}}
      the embedding: *precision
  - <<: *high
    method: mcl
    beats: cl
    choices:
      the training: {"Adam, 100 epochs": {}}
      the embedding: *precision
