format: 1
title: Newsgroup retrieval as training goes on
description: >-
  The harmoniums of Figure 2, stopped after 1 to 128 epochs, with plain steps (SGD) and with Adam.
  Each point is a fit of its own, with the linear embedding. To save time there are three splits
  with 600 queries each, so this has no verdicts.
source: Pal et al. §3
targets: [mcl]
data: {name: news_w100, repeats: 3}
split: {test: 600}
resources: {runtime: 2}
methods:
  ml1:
    label: ML-1
    estimator: multicond.Harmonium
    params: &sgd {n_components: 20, solver: sgd, learning_rate: 0.02, momentum: 0.5, batch_size: 100, sampler: cd, weight_decay: 0}
    training: &rows {training_size: 12000}
    sweep: &epochs {max_iter: [1, 2, 4, 8, 16, 32, 64, 128]}
  ml2:
    label: ML-2
    estimator: multicond.HarmoniumClassifier
    params: {<<: *sgd, objective: joint}
    training: *rows
    sweep: *epochs
  cl:
    label: CL
    estimator: multicond.HarmoniumClassifier
    params: {<<: *sgd, objective: conditional}
    training: *rows
    sweep: *epochs
  mcl:
    label: MCL
    estimator: multicond.HarmoniumClassifier
    params: {<<: *sgd, objective: multi, generative_weight: 1, learning_rate: 0.04}
    training: *rows
    sweep: *epochs
  cl_adam:
    label: CL, Adam
    estimator: multicond.HarmoniumClassifier
    params: &adam {n_components: 20, sampler: cd, weight_decay: 0, objective: conditional}
    training: *rows
    sweep: *epochs
  mcl_adam:
    label: MCL, Adam
    estimator: multicond.HarmoniumClassifier
    params: {<<: *adam, objective: multi, generative_weight: 1}
    training: *rows
    sweep: *epochs
metrics: [map_linear, training_seconds]
figures:
  - id: progress
    kind: progress
    x_label: epochs
    log_x: true
    bands: false
    caption: >-
      Retrieval against epochs and against time. Solid lines are plain SGD. Look at where MCL is above
      CL, and at what happens to it with longer training or with Adam.
