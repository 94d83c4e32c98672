format: 1
title: Synthetic clusters at random places
description: >-
  The paper's three objectives on 40 layouts whose eight centres are drawn uniformly from a square.
  As in the paper, a class has four round clusters and two diagonal components, and each objective
  keeps the best of 30 restarts by its own value. The paper does not give its layout, so these data
  are a substitute. Intervals come from resampling the layouts, each of which has its own seeds.
source: Pal et al. §2.1
targets: [mcl, synthetic]
data: {name: scattered_clusters, repeats: 40}
resources: {runtime: 2}
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, covariance_type: diag, n_components: 2, covariance_shrinkage: 0}
    select: training_objective
  conditional:
    label: Conditional
    estimator: multicond.MixtureClassifier
    params: {objective: conditional, covariance_type: diag, n_components: 2, covariance_shrinkage: 0}
    select: training_objective
  multi:
    label: Multi-conditional
    estimator: multicond.MixtureClassifier
    params: {objective: multi, generative_weight: 1, covariance_type: diag, n_components: 2, covariance_shrinkage: 0}
    select: training_objective
metrics: [accuracy, log_likelihood, prior_distance]
differences:
  - {method: multi, minus: joint}
  - {method: multi, minus: conditional}
figures:
  - id: layouts
    kind: spread
    metrics: [accuracy, log_likelihood, prior_distance]
    caption: >-
      A point for each layout, with the mean and its interval in black. Compare the gaps between
      the objectives here with those on the chosen layout above.
claims:
  - id: layouts-joint-classifies-worse
    kind: substitute
    quote: can thus place probability mass in poor locations with respect to classification
    text: Joint likelihood puts its mass where it classifies worse than the other objectives do.
    headline: joint likelihood gives clusters that classify worse
    published: a plot only
    metric: accuracy
    beats: joint
    each: [{method: conditional}, {method: multi}]
  - id: layouts-conditional-loses-density
    kind: substitute
    quote: can produce parameters with very little interpretability
    text: The conditional objective's components describe the data worse than the others' do.
    headline: conditional training forgets the data
    published: a plot only
    metric: log_likelihood
    beats: conditional
    each: [{method: joint}, {method: multi}]
    note: The paper judges its ellipses by eye. We measure the held-out density of each class.
  - id: layouts-multi-does-both
    kind: substitute
    quote: >-
      a good class conditional distribution and a good setting of parameters for making
      classifications
    text: >-
      The multi-conditional objective models each class nearly as well as the joint one, and
      classifies nearly as well as the conditional one.
    headline: multi-conditional training both models the data and classifies well
    published: a plot only
    method: multi
    each:
      - {metric: log_likelihood, minus: joint, at_least: -0.1}
      - {metric: accuracy, minus: conditional, at_least: -0.02}
    threshold_reason: >-
      "Good" allows a loss of 0.1 nats, a tenth of the density, and of 0.02 in accuracy, half the
      gap that the paper reports as an improvement on the vowels.
    gap: >-
      At the paper's equal weights the density term outweighs the label's, so the fit stays nearer
      the joint one than the conditional one.
