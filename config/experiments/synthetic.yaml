format: 1
title: Synthetic clusters (Figure 1)
description: >-
  Two classes of four round clusters each, fitted with only two diagonal components a class, so
  that no model can be right and each objective shows what it gives up. The paper gives no
  coordinates. These were chosen to show its effect, so this is an illustration and has no verdicts.
  The next section judges the paper's claims on layouts that are drawn at random.
source: Pal et al. §2.1
targets: [mcl]
data: interleaved_clusters
resources: {runtime: 2}
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, covariance_type: diag, n_components: 2, covariance_shrinkage: 0, max_iter: 200}
    select: training_objective
  conditional:
    label: Conditional
    estimator: multicond.MixtureClassifier
    params: {objective: conditional, covariance_type: diag, n_components: 2, covariance_shrinkage: 0, max_iter: 200}
    select: training_objective
  multi:
    label: Multi-conditional
    estimator: multicond.MixtureClassifier
    params: {objective: multi, generative_weight: 1, covariance_type: diag, n_components: 2, covariance_shrinkage: 0, max_iter: 200}
    select: training_objective
  hybrid:
    label: Hybrid
    estimator: multicond.MixtureClassifier
    params: {objective: hybrid, generative_weight: 1, covariance_type: diag, n_components: 2, covariance_shrinkage: 0, max_iter: 200}
    select: training_objective
metrics: [accuracy, log_likelihood, class_prior]
figures:
  - id: figure1
    kind: components
    methods: [joint, conditional, multi]
    caption: >-
      The paper's Figure 1: training points, components at two standard deviations, and decision
      regions, with test scores above. Look at whether the ellipses sit on the data, and whether
      the regions separate the colours. A conditional fit's ellipses may lie outside the frame.
  - id: prior
    kind: intervals
    metrics: [accuracy, class_prior]
    caption: >-
      The classes are equally common, so the true prior is 0.5. Neither of the multi-conditional
      terms is a likelihood for the prior, which leaves the fit free to bend it to move the
      boundary. The hybrid objective, which is not in the paper, adds that likelihood.
  - id: restarts
    kind: restarts
    caption: Test accuracy of every restart. The ringed one had the best training objective.
