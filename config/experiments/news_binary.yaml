format: 1
title: Atheism or religion, by topics
description: >-
  alt.atheism against talk.religion.misc: 856 training and 569 test documents, with ten seeds.
  LDA is latent Dirichlet allocation, and MedLDA trains it by a margin. Supervised LDA (sLDA) trains
  it by the likelihood of the labels, and DiscLDA gives each class its own mix T of the topics.
  "Weighted sLDA" is a control, in which a label counts for many words, as it does in MedLDA.
  These all use variational inference for 50 rounds. The two Gibbs methods are not in the lecture.
  "+SVM" is a linear SVM on the standardised topic shares, inferred without labels; DiscLDA uses one
  too. For each seed and number of topics, each method chooses one parameter from three values and
  up to two steps beyond, on 30% of the training documents.
source: Zhu and Xing, slide "Classification"
targets: [regbayes]
data: {name: news_binary, repeats: 10}
split: {validation: 0.3}
tuning: {extend: 2}
resources: {runtime: 20}
methods:
  medlda:
    label: MedLDA
    estimator: multicond.MedLDAClassifier
    params: &variational {inference: variational, max_iter: 50, calibration_fraction: 0}
    grid: &margins {margin: [16, 64, 256]}
    sweep: &topics {n_components: [5, 10, 20, 40]}
  medlda_svm:
    label: MedLDA+SVM
    steps:
      - {estimator: multicond.MedLDAClassifier, params: *variational}
      - &standardise {estimator: sklearn.preprocessing.StandardScaler}
    estimator: sklearn.svm.LinearSVC
    grid: &penalties {C: [0.001, 0.03, 1.0]}
    sweep: *topics
  lda_svm:
    label: LDA+SVM
    steps: [{estimator: multicond.TopicModel, params: {inference: variational, max_iter: 50}}, *standardise]
    estimator: sklearn.svm.LinearSVC
    grid: *penalties
    sweep: *topics
  slda:
    label: sLDA
    estimator: multicond.baselines.slda.SupervisedLDA
    params: {max_iter: 50}
    grid: {C: [1, 30, 900]}
    sweep: *topics
    resources: {parts: 2}
  slda_weighted:
    label: Weighted sLDA
    estimator: multicond.baselines.slda.SupervisedLDA
    params: {C: 1, max_iter: 50}
    grid: {label_weight: [16, 64, 256]}
    sweep: *topics
    resources: {parts: 2}
  disclda:
    label: DiscLDA
    steps:
      - {estimator: multicond.baselines.disclda.DiscLDA, params: {max_iter: 50}}
      - *standardise
    estimator: sklearn.svm.LinearSVC
    params: {C: 0.03}
    grid: &smoothing {topic_word_prior: [0.01, 0.1, 1.0]}
    sweep: *topics
  disclda_fixed:
    label: DiscLDA, T fixed
    steps:
      - estimator: multicond.baselines.disclda.DiscLDA
        params: {transformation_steps: 0, max_iter: 50}
      - *standardise
    estimator: sklearn.svm.LinearSVC
    params: {C: 0.03}
    grid: *smoothing
    sweep: *topics
  gibbs:
    label: Gibbs MedLDA
    estimator: multicond.MedLDAClassifier
    params: {max_iter: 100, calibration_fraction: 0}
    grid: *margins
    sweep: *topics
  lda_gibbs_svm:
    label: Gibbs LDA+SVM
    steps: [{estimator: multicond.TopicModel, params: {max_iter: 100}}, *standardise]
    estimator: sklearn.svm.LinearSVC
    grid: *penalties
    sweep: *topics
  linear:
    label: Linear SVM on tf-idf
    steps: [{estimator: sklearn.feature_extraction.text.TfidfTransformer}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1, 10]}
metrics: [accuracy, training_seconds]
relative_to: lda_svm
differences:
  - {method: medlda, minus: linear, at: 20}
  - {method: gibbs, minus: linear, at: 20}
  - {method: slda_weighted, minus: slda, at: 20}
figures:
  - id: accuracy
    kind: curves
    metrics: [accuracy, improvement]
    x_label: topics
    log_x: true
    bands: false
    caption: >-
      Test accuracy, and the lecture's relative improvement ratio, against the number of topics.
      Compare MedLDA with LDA+SVM and sLDA, and then with weighted sLDA and the linear model.
  - id: time
    kind: curves
    metrics: [training_seconds]
    methods: [medlda, lda_svm, slda, disclda, gibbs, lda_gibbs_svm]
    x_label: topics
    log_x: true
    bands: false
    caption: Processor time of one fit, without tuning. It differs from run to run.
  - id: embedding
    kind: embedding
    methods: [medlda, lda_svm]
    at: 20
    caption: The test documents' shares of 20 topics, by t-SNE. Look for the two colours parting.
claims:
  - id: medlda-beats-lda
    kind: source
    inferred: true
    quote: LDA+SVM (baseline), MedLDA, MedLDA+SVM
    text: MedLDA, alone or with an SVM, classifies documents better than LDA+SVM.
    published: a plot only
    metric: accuracy
    each: [{method: medlda}, {method: medlda_svm}]
    choices:
      the number of topics: &sizes [5, 10, 20, 40]
      the rival's inference: {variational: {beats: lda_svm}, Gibbs: {beats: lda_gibbs_svm}}
    primary: {the rival's inference: variational}
    primary_reason: The lecture fits LDA by variational inference.
    note: >-
      The lead shrinks as topics are added. On 20 classes, Gibbs sampling makes LDA a much stronger
      rival. MedLDA does not beat a linear SVM on the words.
    tolerance: 0.01
  - id: medlda-beats-slda
    kind: source
    inferred: true
    quote: sLDA (Binary ONLY! Classification sLDA (Wang et al., 2009))
    text: MedLDA classifies documents better than sLDA.
    published: a plot only
    metric: accuracy
    method: medlda
    choices:
      the number of topics: *sizes
      the task: {two classes: {}}
      a label counts for: {one word: {beats: slda}, a tuned number: {beats: slda_weighted}}
    primary: {a label counts for: one word}
    primary_reason: The lecture runs sLDA on the binary task only, and as published, where a label counts for one word.
    note: >-
      With that weight tuned, as MedLDA's is, sLDA closes most of the gap. So most of the lead is not
      due to the margin.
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
      the number of topics: *sizes
      the task: {two classes: {}}
      the matrix T: {learnt: {beats: disclda}, fixed: {beats: disclda_fixed}}
    primary: {the matrix T: learnt}
    primary_reason: Learning T from the labels is what defines DiscLDA.
    note: >-
      DiscLDA has MedLDA's variational inference here, where the original samples. Twenty classes
      were run at 25 topics only.
    tolerance: 0.01
  - id: medlda-binary-time
    kind: ours
    text: >-
      On two classes and for the same rounds, our MedLDA trains faster than our sLDA, and within
      three times LDA+SVM's time.
    metric: training_seconds
    method: medlda
    each: [{divided_by: slda, at_most: 1}, {divided_by: lda_svm, at_most: 3}]
    choices: {the number of topics: *sizes}
    threshold_reason: >-
      "Faster" is a ratio below 1. "Comparable" is at most 3, or half an order of magnitude.
    note: The lecture's slide "Time Efficiency" has a plot for this task, and states no ordering.
  - id: gibbs-medlda-beats-lda
    kind: ours
    text: With Gibbs sampling for both, MedLDA classifies documents better than LDA+SVM.
    metric: accuracy
    method: gibbs
    beats: lda_gibbs_svm
    choices: {the number of topics: *sizes}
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
    each: [{beats: slda}, {beats: slda_weighted}]
    choices: {the number of topics: *sizes}
    note: >-
      The lecture speaks of its own experiments, and these are ours. They are not independent, and on
      citations they use F1 alone, which favours the margin.
    tolerance: 0.01
