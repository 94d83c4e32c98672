format: 1
title: Twenty newsgroups, by topics
description: >-
  All 20 classes, split by date into 11,269 training and 7,505 test documents, without stop words
  or words seen in a single training document. The methods are those of the binary task: latent
  Dirichlet allocation (LDA), its max-margin form MedLDA, supervised LDA (sLDA) and DiscLDA, with
  30 variational rounds. Fits are slow, so there are five seeds, and most methods have one number
  of topics. Each method chooses one parameter from two values and a step beyond the better, on
  half of the training documents with the first seed. Gibbs MedLDA makes 50 sweeps, and Gibbs LDA 100.
source: Zhu and Xing, slide "Classification"
targets: [regbayes]
data: {name: news_bydate, repeats: 5}
slow_fits: true
split: {validation: 0.5}
tuning: {once: true, extend: 1}
resources: {runtime: 20}
methods:
  medlda:
    label: MedLDA
    estimator: multicond.MedLDAClassifier
    params: &variational {inference: variational, max_iter: 30, calibration_fraction: 0}
    grid: &margins {margin: [16, 64]}
    sweep: &both {n_components: [25, 50]}
    resources: {parts: 2}
  medlda_svm:
    label: MedLDA+SVM
    steps:
      - {estimator: multicond.MedLDAClassifier, params: *variational}
      - &standardise {estimator: sklearn.preprocessing.StandardScaler}
    estimator: sklearn.svm.LinearSVC
    grid: &penalties {C: [0.01, 0.3]}
    sweep: &few {n_components: [25]}
  lda_svm:
    label: LDA+SVM
    steps: [{estimator: multicond.TopicModel, params: {inference: variational, max_iter: 30}}, *standardise]
    estimator: sklearn.svm.LinearSVC
    grid: *penalties
    sweep: *both
  slda:
    label: sLDA
    estimator: multicond.baselines.slda.SupervisedLDA
    params: {max_iter: 30}
    grid: {C: [1, 30]}
    sweep: *few
    resources: {parts: 2}
  slda_weighted:
    label: Weighted sLDA
    estimator: multicond.baselines.slda.SupervisedLDA
    params: {C: 1, max_iter: 30}
    grid: {label_weight: [16, 64]}
    sweep: *few
    resources: {parts: 2}
  disclda:
    label: DiscLDA
    steps:
      - {estimator: multicond.baselines.disclda.DiscLDA, params: {max_iter: 30}}
      - *standardise
    estimator: sklearn.svm.LinearSVC
    params: {C: 0.03}
    grid: &smoothing {topic_word_prior: [0.01, 0.1]}
    sweep: *few
  disclda_fixed:
    label: DiscLDA, T fixed
    steps:
      - estimator: multicond.baselines.disclda.DiscLDA
        params: {transformation_steps: 0, max_iter: 30}
      - *standardise
    estimator: sklearn.svm.LinearSVC
    params: {C: 0.03}
    grid: *smoothing
    sweep: *few
  gibbs:
    label: Gibbs MedLDA
    estimator: multicond.MedLDAClassifier
    params: {calibration_fraction: 0}
    grid: *margins
    sweep: &many {n_components: [50]}
  lda_gibbs_svm:
    label: Gibbs LDA+SVM
    steps: [{estimator: multicond.TopicModel}, *standardise]
    estimator: sklearn.svm.LinearSVC
    grid: *penalties
    sweep: *many
  linear:
    label: Linear SVM on tf-idf
    steps: [{estimator: sklearn.feature_extraction.text.TfidfTransformer}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.3, 1.0]}
metrics: [accuracy, training_seconds]
relative_to: lda_svm
differences:
  - {method: medlda, minus: linear, at: 50}
  - {method: gibbs, minus: linear, at: 50}
  - {method: slda_weighted, minus: slda, at: 25}
figures:
  - id: accuracy
    kind: curves
    metrics: [accuracy, improvement]
    x_label: topics
    log_x: true
    bands: false
    caption: >-
      Test accuracy, and the lecture's relative improvement ratio, against the number of topics.
      The linear model has no topics, and is a line for reference.
  - id: time
    kind: curves
    metrics: [training_seconds]
    methods: [medlda, lda_svm, slda, disclda, gibbs, lda_gibbs_svm]
    x_label: topics
    log_x: true
    bands: false
    caption: Processor time of one fit, without tuning. It differs from run to run.
claims:
  - id: medlda-beats-lda
    kind: source
    inferred: true
    quote: LDA+SVM (baseline), MedLDA, MedLDA+SVM
    text: MedLDA, alone or with an SVM, classifies documents better than LDA+SVM.
    published: a plot only
    metric: accuracy
    tolerance: 0.01
    beats: lda_svm
    each: [{method: medlda, at: 25}, {method: medlda_svm, at: 25}, {method: medlda, at: 50}]
  - id: medlda-beats-slda
    kind: source
    inferred: true
    primary: false
    quote: sLDA (Binary ONLY! Classification sLDA (Wang et al., 2009))
    text: MedLDA classifies documents better than sLDA.
    metric: accuracy
    method: medlda
    choices:
      the number of topics: [25]
      the task: {twenty classes: {}}
      a label counts for: {one word: {beats: slda}, a tuned number: {beats: slda_weighted}}
    tolerance: 0.01
  - id: medlda-beats-disclda
    kind: source
    inferred: true
    quote: "Models: DiscLDA"
    text: MedLDA classifies documents better than DiscLDA.
    published: a plot only
    metric: accuracy
    method: medlda
    choices:
      the number of topics: [25]
      the task: {twenty classes: {}}
      the matrix T: {learnt: {beats: disclda}, fixed: {beats: disclda_fixed}}
    primary: {the matrix T: learnt}
    tolerance: 0.01
  - id: medlda-multiclass-time
    kind: source
    source: Zhu and Xing, slide "Time Efficiency"
    quote: MedLDA is comparable with LDA+SVM
    text: On 20 classes, MedLDA's training time is comparable with that of LDA+SVM.
    published: no figure
    metric: training_seconds
    method: medlda
    divided_by: lda_svm
    at_most: 3
    choices: {the number of topics: [25, 50]}
    threshold_reason: A comparable time is at most three times as long, or half an order of magnitude.
    note: These are the times of our implementations, for the same number of rounds.
  - id: gibbs-medlda-beats-lda
    kind: ours
    text: With Gibbs sampling for both, MedLDA classifies documents better than LDA+SVM.
    metric: accuracy
    method: gibbs
    beats: lda_gibbs_svm
    at: 50
    tolerance: 0.01
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: accuracy
    method: medlda
    each: [{beats: slda, at: 25}, {beats: slda_weighted, at: 25}]
    tolerance: 0.01
