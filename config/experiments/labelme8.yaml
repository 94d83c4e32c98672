format: 1
title: Scenes
description: >-
  A substitute for the lecture's sports and indoor images: 800 training and 800 test images in eight
  scenes, as counts of 158 visual words. The lecture gives no equations, so the model is a
  reconstruction. These data have no global features; the square roots of the words' shares stand in
  for them. The margin and the likelihood tune the same two things, over three folds of the training
  images: the penalty on the global features' weights, and how much the words count beside them. With
  words alone, the margin has two settings and the likelihood tunes its number of objects. The split
  is the customary one, so the ten repeats differ in their seeds.
source: Zhu and Xing, scene model
targets: [regbayes]
data: {name: labelme8, repeats: 10}
split: {folds: 3}
tuning: {once: true, extend: 2}
resources: {runtime: 2}
methods:
  margin:
    label: Max-margin
    estimator: multicond.SceneClassifier
    params: {views: &both {global: {range: [158, 316]}}}
    grid: {C: [0.3, 1], margin: [128, 512]}
  joint:
    label: Maximum likelihood
    estimator: multicond.baselines.tuned_scenes.TemperedSceneClassifier
    params: {views: *both}
    grid: {C: [0.03, 0.3], word_weight: [0.01, 0.1]}
  joint_untuned:
    label: Maximum likelihood, untuned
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
    grid: {n_components: [20, 40]}
  linear:
    label: Linear SVM
    steps: [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.svm.LinearSVC
    grid: &linear {C: [0.001, 0.003, 0.01, 0.03]}
  linear_global:
    label: Linear SVM, global features alone
    steps:
      - estimator: sklearn.compose.ColumnTransformer
        params: {transformers: [[global, passthrough, {range: [158, 316]}]]}
      - estimator: sklearn.preprocessing.StandardScaler
    estimator: sklearn.svm.LinearSVC
    grid: *linear
metrics: [accuracy]
differences:
  - {method: margin, minus: joint_untuned}
  - {method: joint, minus: joint_untuned}
  - {method: margin, minus: linear_global}
figures:
  - id: accuracy
    kind: intervals
    caption: Test accuracy. Compare each max-margin row with the row below it, and with the SVMs.
claims:
  - id: scene-margin-beats-likelihood
    kind: substitute
    source: Zhu and Xing, slide "Scene Classification"
    quote: 8-category sports data set
    text: The scene model is better trained by the margin than by likelihood.
    published: a plot only
    metric: accuracy
    method: margin
    beats: joint
    gap: >-
      Most of the margin's lead over the untuned likelihood comes from giving the words less weight
      and penalising the global features, which the likelihood can do too.
    tested_by: [joint_untuned]
    inferred: true
    tolerance: 0.01
  - id: scene-beats-svm
    kind: substitute
    source: Zhu and Xing, slide "Scene Classification"
    quote: "SVM: 0.673"
    text: The max-margin scene model is better than an SVM.
    published: a plot only, against .673
    metric: accuracy
    method: margin
    beats: linear
    gap: The global features here are made from the words, so the words add nothing to them.
    inferred: true
    tolerance: 0.01
  - id: scene-words-margin-beats-likelihood
    kind: ours
    text: Without global features, the scene model is better trained by the margin than by likelihood.
    metric: accuracy
    method: margin_words
    beats: joint_words
    tolerance: 0.01
  - id: scene-beats-theme-model
    kind: source
    source: Zhu and Xing, slide "Scene Classification"
    quote: "Fei-Fei's theme model: 0.65"
    text: The max-margin scene model is better than Li and Fei-Fei's theme model on sports scenes.
    published: a plot only, against .65
    untested: >-
      The sports images' features are not available, and the lecture itself only quotes this figure,
      from another representation of the images.
    inferred: true
  - id: scene-beats-roi-gist
    kind: source
    source: Zhu and Xing, the slide of MIT indoor scenes
    quote: ROI+Gist(annotation) used human annotated interest regions
    text: The max-margin scene model is better than ROI+Gist on indoor scenes.
    published: a plot only
    untested: The indoor images and their annotated regions of interest (ROI) are not available.
    inferred: true
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: accuracy
    method: margin
    each:
      - {beats: joint}
      - {method: margin_words, beats: joint_words}
    tolerance: 0.01
