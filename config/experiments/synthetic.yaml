format: 1
title: Synthetic clusters (Figure 1)
description: >-
  Two classes of four round clusters each, fitted with only two diagonal components a class, so
  that no model can be right and each objective shows what it gives up. The paper gives no
  coordinates. These were chosen to show its effect, so this is an illustration; the next section
  draws layouts at random.
source: Pal et al. §2.1
targets: [mcl]
data: interleaved_clusters
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, covariance_type: diag, n_components: 2, max_iter: 200}
    select: training_objective
  conditional:
    label: Conditional
    estimator: multicond.MixtureClassifier
    params: {objective: conditional, covariance_type: diag, n_components: 2, max_iter: 200}
    select: training_objective
  multi:
    label: Multi-conditional
    estimator: multicond.MixtureClassifier
    params: {objective: multi, generative_weight: 1, covariance_type: diag, n_components: 2, max_iter: 200}
    select: training_objective
  hybrid:
    label: Hybrid
    estimator: multicond.MixtureClassifier
    params: {objective: hybrid, generative_weight: 1, covariance_type: diag, n_components: 2, max_iter: 200}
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
claims:
  - id: synthetic-joint-classifies-poorly
    text: Joint likelihood can put its mass where it classifies poorly.
    published: figure only
    metric: accuracy
    method: joint
    at_most: 0.6
    note: The layout and the threshold are ours.
  - id: synthetic-conditional-classifies
    text: The conditional objective finds a good decision boundary.
    published: figure only
    metric: accuracy
    method: conditional
    at_least: 0.94
  - id: synthetic-conditional-loses-density
    text: The conditional objective's parameters no longer describe the data.
    published: figure only
    metric: log_likelihood
    method: joint
    beats: conditional
  - id: synthetic-multi-classifies
    text: The multi-conditional objective classifies well.
    published: figure only
    metric: accuracy
    method: multi
    at_least: 0.94
    gap: Few restarts find the best solution, so a small number of them may miss it.
  - id: synthetic-multi-keeps-density
    text: The multi-conditional objective keeps a good class-conditional density.
    published: figure only
    metric: log_likelihood
    method: multi
    ties: joint
    within: 0.3
    note: It does not keep the class prior; see the figure of priors.
