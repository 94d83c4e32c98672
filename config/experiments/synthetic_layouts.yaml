format: 1
title: Synthetic clusters at random places
description: >-
  The same models on 40 layouts whose eight centres are drawn uniformly from a square, with ten
  restarts each. Intervals come from resampling the layouts.
source: Pal et al. §2.1
targets: [mcl, synthetic]
data: {name: scattered_clusters, repeats: 40}
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, covariance_type: diag, n_components: 2, max_iter: 200}
    select: training_objective
    restarts: 10
  conditional:
    label: Conditional
    estimator: multicond.MixtureClassifier
    params: {objective: conditional, covariance_type: diag, n_components: 2, max_iter: 200}
    select: training_objective
    restarts: 10
  multi:
    label: Multi-conditional
    estimator: multicond.MixtureClassifier
    params: {objective: multi, generative_weight: 1, covariance_type: diag, n_components: 2, max_iter: 200}
    select: training_objective
    restarts: 10
metrics: [accuracy, log_likelihood, prior_distance]
figures:
  - id: layouts
    kind: spread
    metrics: [accuracy, log_likelihood, prior_distance]
    caption: >-
      A point for each layout, with the mean and its interval in black. Compare the gaps between
      the objectives here with those on the chosen layout above.
claims:
  - id: layouts-multi-beats-joint
    text: Multi-conditional training gives better clusters for classification than joint training.
    published: figure only
    metric: accuracy
    method: multi
    beats: joint
    note: The mean over random layouts, which the paper does not try.
