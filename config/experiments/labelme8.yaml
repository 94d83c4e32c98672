format: 1
title: Scenes
description: >-
  A substitute for the lecture's sports and indoor images: 800 training and 800 test images in eight
  scenes, as counts of 158 visual words. The lecture gives no equations, so the model is a
  reconstruction. These data have no global features; the square roots of the words' shares stand in
  for them. Settings are chosen on a quarter of the training images.
source: Zhu and Xing, scene model
targets: [regbayes]
data: labelme8
split: {validation: 0.25}
methods:
  margin:
    label: Max-margin
    estimator: multicond.SceneClassifier
    params: {views: &both {global: {range: [158, 316]}}}
    grid: {margin: [128, 512]}
  joint:
    label: Maximum likelihood
    estimator: multicond.SceneClassifier
    params: {views: *both, objective: joint}
  margin_words:
    label: Max-margin, words alone
    estimator: multicond.SceneClassifier
    params: {views: &words {words: {range: [0, 158]}}}
    grid: [{C: [100], margin: [4]}, {C: [10], margin: [32]}]
  joint_words:
    label: Maximum likelihood, words alone
    estimator: multicond.SceneClassifier
    params: {views: *words, objective: joint}
  linear:
    label: Linear SVM
    steps: [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.001, 0.003, 0.01, 0.03]}
metrics: [accuracy]
figures:
  - id: accuracy
    kind: intervals
    caption: Test accuracy. Compare each max-margin row with the row below it, and with the SVM.
claims:
  - id: scene-margin-beats-likelihood
    text: The scene model is better trained by the margin than by likelihood.
    published: figure only
    metric: accuracy
    method: margin
    beats: joint
    note: &substitute Substitute data, so this tests the lecture's ordering and not its numbers.
  - id: scene-words-margin-beats-likelihood
    text: The same holds without global features.
    published: not in the lecture
    metric: accuracy
    method: margin_words
    beats: joint_words
    note: *substitute
  - id: scene-beats-svm
    text: The max-margin scene model is better than an SVM.
    published: above .673
    metric: accuracy
    method: margin
    beats: linear
    gap: The words and the global features here carry the same information.
    note: *substitute
