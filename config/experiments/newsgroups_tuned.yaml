format: 1
title: Newsgroup retrieval with Adam and tuned weight decay
description: >-
  The harmoniums of Figure 2, trained as this library would train them, with Adam. Each is scored
  with two embeddings: the posterior mean of the hidden units, and the linear map of the words alone.
  For ML-1 they are the same. Each harmonium has 100 epochs, persistent chains if it samples, and a
  weight decay chosen for its embedding on 1,200 documents that no split tests on. The two that are
  called validated choose from nine settings each. log p(x | class) is estimated by annealed
  importance sampling, which errs in a model's favour.
source: Pal et al. §3
targets: []
data: {name: news_w100, repeats: 10}
split: {test: 4242, validation: 0.1}
tuning: {once: true, restarts: 1, extend: 2}
resources: {runtime: 2}
methods:
  ml1:
    label: ML-1
    estimator: multicond.Harmonium
    params: {n_components: 20, max_iter: 100, sampler: pcd}
    grid: &decays {weight_decay: [0.001, 0.003, 0.01, 0.03]}
  ml2:
    label: ML-2
    estimator: multicond.HarmoniumClassifier
    params: &ml2 {n_components: 20, max_iter: 100, sampler: pcd, objective: joint}
    grid: *decays
  cl:
    label: CL
    estimator: multicond.HarmoniumClassifier
    params: &cl {n_components: 20, max_iter: 100, objective: conditional}
    grid: *decays
  mcl:
    label: MCL
    estimator: multicond.HarmoniumClassifier
    params: &mcl {n_components: 20, max_iter: 100, sampler: pcd, objective: multi, generative_weight: 1}
    grid: *decays
  ml2_linear:
    label: ML-2, linear
    estimator: multicond.HarmoniumClassifier
    params: {<<: *ml2, embedding: linear}
    grid: *decays
  cl_linear:
    label: CL, linear
    estimator: multicond.HarmoniumClassifier
    params: {<<: *cl, embedding: linear}
    grid: *decays
  mcl_linear:
    label: MCL, linear
    estimator: multicond.HarmoniumClassifier
    params: {<<: *mcl, embedding: linear}
    grid: *decays
  cl_cv:
    label: CL, validated
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 20, objective: conditional}
    grid: {max_iter: [10, 30, 100], weight_decay: [0.0003, 0.001, 0.003]}
  mcl_cv:
    label: MCL, validated
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 20, max_iter: 100, sampler: pcd, objective: multi}
    grid: {generative_weight: [0.001, 0.01, 0.1], weight_decay: [0.0003, 0.001, 0.003]}
  logistic:
    label: Logistic regression
    estimator: multicond.baselines.logistic.PenalisedLogistic
    params: {max_iter: 1000}
    grid: {C: [0.03, 0.1, 0.3, 1]}
  bayes:
    label: Naive Bayes
    estimator: sklearn.naive_bayes.BernoulliNB
  chance:
    label: Random order
    estimator: sklearn.dummy.DummyClassifier
metrics: [map, accuracy, log_likelihood, precision]
differences:
  - {method: mcl, minus: cl}
  - {method: mcl_linear, minus: cl_linear}
  - {method: mcl_cv, minus: cl_cv}
  - {method: mcl_cv, minus: mcl}
  - {method: mcl_cv, minus: logistic}
figures:
  - id: figure2
    kind: curves
    metrics: [precision]
    methods: [ml1, ml2, cl, mcl, mcl_cv, logistic, chance]
    bands: false
    caption: >-
      Precision against recall, with the posterior embedding. Logistic regression embeds a document
      as its class probabilities.
  - id: figure2_linear
    kind: curves
    metrics: [precision]
    methods: [ml1, ml2_linear, cl_linear, mcl_linear, chance]
    bands: false
    caption: The same with the linear embedding, for which each weight decay is chosen afresh.
  - id: differences
    kind: differences
    caption: Paired differences in mean average precision. Right of zero favours the first method.
  - id: words
    kind: intervals
    metrics: [map, log_likelihood]
    methods: [ml2, mcl, mcl_cv, bayes]
    caption: >-
      Retrieval beside the held-out likelihood of the words given the domain. CL is not trained to
      model the words, and is left out so that it does not set the scale.
# Entries that share an id are one claim, here and in newsgroups.yaml.
claims:
  - &relevance
    id: news-conditionals-beat-likelihood
    kind: source
    primary: false
    quote: >-
      more relevant for domain classification when the model is optimized under the CL and MCL
      objectives
    text: CL and MCL both retrieve better than ML-1 and ML-2.
    published: a plot only
    metric: map
    choices: {the training: {"Adam, validated decay": {}}, the embedding: {posterior: {}}}
    each:
      - {method: cl, beats: ml1}
      - {method: cl, beats: ml2}
      - {method: mcl, beats: ml1}
      - {method: mcl, beats: ml2}
  - <<: *relevance
    choices: {the training: {"Adam, validated decay": {}}, the embedding: {linear: {}}}
    each:
      - {method: cl_linear, beats: ml1}
      - {method: cl_linear, beats: ml2_linear}
      - {method: mcl_linear, beats: ml1}
      - {method: mcl_linear, beats: ml2_linear}
  - id: news-tie-at-low-recall
    kind: source
    primary: false
    quote: at low recall both the CL and MCL derived latent spaces produced similar precisions
    text: At recalls from 0.01 to 0.2, MCL and CL have similar precision.
    published: a plot only
    metric: precision
    each: [0.01, 0.05, 0.1, 0.2]
    choices:
      the training: {"Adam, validated decay": {}}
      the embedding:
        posterior: {method: mcl, ties: cl, within: 0.02}
        linear: {method: mcl_linear, ties: cl_linear, within: 0.02}
    threshold_reason: Curves that are 0.02 apart can just be told apart on an axis from 0 to 1.
  - id: news-mcl-wins-as-recall-grows
    kind: source
    primary: false
    quote: >-
      as recall increases the precision for comparisons made in the MCL derived latent space is
      consistently better
    text: At high recall, MCL has a higher precision than CL.
    published: a plot only
    metric: precision
    each: [0.5, 0.6, 0.7, 0.8, 0.9]
    choices:
      the training: {"Adam, validated decay": {}}
      the embedding:
        posterior: {method: mcl, beats: cl}
        linear: {method: mcl_linear, beats: cl_linear}
  - id: news-validated-mcl-wins
    kind: ours
    source: ""
    text: With its weight chosen by validation, MCL retrieves better than an equally tuned CL.
    metric: map
    method: mcl_cv
    beats: cl_cv
    note: A small weight makes MCL nearly CL, so read the size of the gap as well as its sign.
  - id: news-mcl-models-words
    kind: ours
    source: ""
    text: MCL predicts words from domains better than CL and ML-2 do.
    metric: log_likelihood
    method: mcl
    each: [{beats: cl}, {beats: ml2}]
    gap: ML-2 maximises the same term for the words, and MCL adds only a term for the label.
