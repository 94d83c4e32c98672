format: 1
title: Vowel recognition at every setting
description: >-
  The paper names no number of components, covariance, regulariser or stopping point, so the three
  objectives are fitted at all 48 combinations of these, and none is chosen. Each is scored twice:
  by the best of five restarts by training objective, and with the five posteriors averaged. The
  ridge is a prior that widens each component; its scale is each column's own variance, or one
  variance shared by all. Each of ten repeats has its own seeds.
source: Pal et al. §2.1
targets: []
data: {name: vowel, repeats: 10}
resources: {runtime: 20}
methods:
  joint: &every_setting
    label: Joint
    estimator: multicond.MixtureClassifier
    params: {objective: joint, covariance_shrinkage: 0}
    choices:
      n_components: [1, 2, 3]
      covariance_type: [diag, full]
      covariance_ridge: [0.02, 1]
      covariance_scale: [column, shared]
      max_iter: [30, 1000]
    select: training_objective
    restarts: 5
  conditional:
    <<: *every_setting
    label: Conditional
    params: {objective: conditional, covariance_shrinkage: 0}
  multi:
    <<: *every_setting
    label: Multi-conditional
    params: {objective: multi, generative_weight: 1, covariance_shrinkage: 0}
  joint_average: {label: "Joint, averaged", restarts_of: joint, select: average}
  conditional_average: {label: "Conditional, averaged", restarts_of: conditional, select: average}
  multi_average: {label: "Multi-conditional, averaged", restarts_of: multi, select: average}
metrics: [error]
figures:
  - id: best
    kind: multicond.study.report.charts.choices:by_option
    methods: [joint, conditional, multi]
    caption: >-
      Test error of the best of five restarts. A point is one setting's mean over the repeats, and
      appears once in each panel; a bar is the mean of its points. Compare the gaps between options
      with those between objectives. The paper reports 0.40, 0.40 and 0.36.
  - id: averaged
    kind: multicond.study.report.charts.choices:by_option
    methods: [joint_average, conditional_average, multi_average]
    caption: The same, with the posteriors of the five restarts averaged.
# Entries that share an id are one claim, here and in vowel.yaml.
claims:
  - &errors
    id: vowel-published-errors
    kind: source
    primary: false
    quote: leads to a test set error rate of .36 compared to .40 using the ML and CL objectives
    text: Test error is 0.36 with multi-conditional training, and 0.40 with joint or conditional.
    metric: error
    same_test_rows: true
    choices: {the selection rule: {best of 5: {}}}
    each:
      - {method: multi, ties: 0.36, within: 0.02, published: 0.36}
      - {method: joint, ties: 0.4, within: 0.02, published: 0.4}
      - {method: conditional, ties: 0.4, within: 0.02, published: 0.4}
    threshold_reason: >-
      The tolerance is half the gap between the published errors, so that no result matches both.
  - <<: *errors
    choices: {the selection rule: {average of 5: {}}}
    each:
      - {method: multi_average, ties: 0.36, within: 0.02, published: 0.36}
      - {method: joint_average, ties: 0.4, within: 0.02, published: 0.4}
      - {method: conditional_average, ties: 0.4, within: 0.02, published: 0.4}
  - &ordering
    id: vowel-multi-beats-both
    kind: source
    primary: false
    quote: compared to .40 using the ML and CL objectives
    text: Multi-conditional training has a lower error than joint and conditional training.
    published: -0.04
    tolerance: 0.01
    same_test_rows: true
    metric: error
    choices: {the selection rule: {best of 5: {}}}
    each: [{method: multi, beats: joint}, {method: multi, beats: conditional}]
  - <<: *ordering
    choices: {the selection rule: {average of 5: {}}}
    each:
      - {method: multi_average, beats: joint_average}
      - {method: multi_average, beats: conditional_average}
