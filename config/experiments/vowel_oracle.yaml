format: 1
title: Vowel recognition, with the restart picked by its test error
description: >-
  A diagnostic, with no verdict. Two diagonal components a class, with a high floor on the variances,
  no ridge and 15 iterations. This setting was found by looking at test errors. The rows marked as
  oracles also keep the one of 30 restarts that has the lowest test error, which no fair comparison
  may do. They show that errors like the paper's can arise from these models. They say nothing of
  what its authors did.
source: Pal et al. §2.1
targets: [mcl]
data: {name: vowel, repeats: 10}
resources: {runtime: 2}
methods:
  joint:
    label: Joint
    estimator: multicond.MixtureClassifier
    params: &setting
      objective: joint
      covariance_type: diag
      n_components: 2
      covariance_floor: 0.6
      covariance_ridge: 0
      covariance_shrinkage: 0
      covariance_scale: shared
      max_iter: 15
    select: training_objective
  conditional:
    label: Conditional
    estimator: multicond.MixtureClassifier
    params: {<<: *setting, objective: conditional}
    select: training_objective
  multi:
    label: Multi-conditional
    estimator: multicond.MixtureClassifier
    params: {<<: *setting, objective: multi, generative_weight: 1}
    select: training_objective
  joint_oracle: {label: Joint, restarts_of: joint, select: oracle}
  conditional_oracle: {label: Conditional, restarts_of: conditional, select: oracle}
  multi_oracle: {label: Multi-conditional, restarts_of: multi, select: oracle}
metrics: [error]
figures:
  - id: errors
    kind: spread
    marks: {"published, multi-conditional": 0.36, "published, joint and conditional": 0.4}
    caption: >-
      Test error in each of ten repeats, with the mean and its interval in black. The upper rows keep
      the restart with the best training objective. The oracles keep the one with the best test
      error, so they are no evidence for any claim.
