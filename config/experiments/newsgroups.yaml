format: 1
title: Newsgroup retrieval (Figure 2)
description: >-
  Harmoniums with 20 hidden units on 100 binary words and four domains. Each of 4,242 test documents
  ranks the 12,000 training documents by cosine, and tied documents count as the mean over their
  orders. A tenth of the training part is held out to choose each harmonium's restart and the
  validated weight; baselines are fitted on all of it. The paper does not say how a document is
  embedded without its label, so both ways are shown: the posterior mean of the hidden units, and
  the linear map of the words alone. log p(x | class) is estimated by annealed importance sampling,
  which errs in a model's favour.
source: Pal et al. §3
targets: [mcl]
data: news_w100
split: {test: 4242, validation: 0.1}
tuning: {restarts: 2}
methods:
  ml1:
    label: ML-1
    estimator: multicond.Harmonium
    params: {n_components: 20, sampler: pcd}
    select: validation
  ml2:
    label: ML-2
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 20, sampler: pcd, objective: joint}
    select: validation
  cl:
    label: CL
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 20, objective: conditional}
    select: validation
  mcl:
    label: MCL
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 20, sampler: pcd, objective: multi, generative_weight: 1}
    select: validation
  mcl_cv:
    label: MCL, validated
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 20, sampler: pcd, objective: multi}
    grid: {generative_weight: [1, 0.3, 0.1, 0.03, 0.01]}
    select: validation
  logistic:
    label: Logistic regression
    estimator: sklearn.linear_model.LogisticRegression
    params: {max_iter: 1000}
  bayes:
    label: Naive Bayes
    estimator: sklearn.naive_bayes.BernoulliNB
  lsi:
    label: LSI
    estimator: sklearn.decomposition.TruncatedSVD
    params: {n_components: 20}
  cosine:
    label: Raw cosine
    estimator: sklearn.preprocessing.Normalizer
  chance:
    label: Random order
    estimator: sklearn.dummy.DummyClassifier
metrics: [map, map_linear, accuracy, log_likelihood, precision, precision_linear]
differences:
  - {method: mcl, minus: cl, metric: precision, at: 0.1}
  - {method: mcl, minus: cl, metric: precision, at: 0.5}
  - {method: mcl, minus: cl, metric: precision, at: 0.8}
  - {method: mcl_cv, minus: cl, metric: precision, at: 0.1}
  - {method: mcl_cv, minus: cl, metric: precision, at: 0.5}
  - {method: mcl_cv, minus: cl, metric: precision, at: 0.8}
  - {method: mcl_cv, minus: logistic, metric: accuracy}
figures:
  - id: figure2
    kind: curves
    metrics: [precision, precision_linear]
    methods: [ml1, ml2, cl, mcl, mcl_cv, logistic, lsi, cosine, chance]
    bands: false
    share_y: true
    caption: >-
      The paper's Figure 2, with the posterior embedding on the left and the linear one on the
      right. The paper has MCL above CL as recall grows. Logistic regression embeds a document as
      its class probabilities.
  - id: differences
    kind: differences
    caption: >-
      Paired differences at three levels of recall, with the posterior embedding, and in accuracy.
      Right of zero favours MCL.
  - id: words
    kind: intervals
    metrics: [map, log_likelihood]
    methods: [ml2, cl, mcl, mcl_cv, bayes]
    caption: >-
      Retrieval beside the held-out likelihood of the words given the domain. CL is not trained to
      model the words; the right panel shows what the second term of MCL adds.
  - id: restarts
    kind: restarts
    caption: Every restart, with the best on the validation documents ringed.
claims:
  - id: news-cl-beats-ml1
    text: CL's latent space retrieves better than that of ML-1, which has no label.
    published: figure only
    metric: map
    method: cl
    beats: ml1
  - id: news-cl-beats-ml2
    text: CL's latent space retrieves better than that of ML-2, which has the label.
    published: figure only
    metric: map
    method: cl
    beats: ml2
  - id: news-mcl-beats-ml1
    text: MCL's latent space retrieves better than ML-1's.
    published: figure only
    metric: map
    method: mcl
    beats: ml1
    note: With the posterior embedding, as in the other rows; the linear one is in the table below.
  - id: news-mcl-beats-ml2
    text: MCL's latent space retrieves better than ML-2's.
    published: figure only
    metric: map
    method: mcl
    beats: ml2
  - id: news-tie-at-low-recall
    text: At low recall, MCL and CL have similar precision.
    published: figure only
    metric: precision
    at: 0.1
    method: mcl
    ties: cl
    within: 0.02
    gap: At a weight of 1, the term for the words outweighs the term for the label.
  - id: news-mcl-wins-at-half-recall
    text: As recall grows, MCL is consistently better than CL (recall 0.5).
    published: figure only
    metric: precision
    at: 0.5
    method: mcl
    beats: cl
    gap: >-
      CL with weight decay is a regularised logistic regression, and spends every hidden unit on
      the label. MCL's gain is a model of the words, not better retrieval.
  - id: news-mcl-wins-at-high-recall
    text: As recall grows, MCL is consistently better than CL (recall 0.8).
    published: figure only
    metric: precision
    at: 0.8
    method: mcl
    beats: cl
    gap: As at recall 0.5.
  - id: news-validated-mcl-wins
    text: MCL is better than CL at recall 0.8, with its weight chosen by validation.
    published: figure only
    metric: precision
    at: 0.8
    method: mcl_cv
    beats: cl
    note: >-
      Not the paper's weight. A small one makes MCL nearly CL, so read the size of the gap as well
      as its sign. The interval covers the test documents, not the split or the restart.
  - id: news-mcl-models-words
    text: MCL predicts words from domains, which CL is not trained to do.
    published: not measured
    metric: log_likelihood
    method: mcl
    beats: cl
  - id: news-chance
    text: Random guessing has a precision of 0.25.
    metric: map
    method: chance
    ties: 0.25
    within: 0.005
    gap: The four domains differ in size, so chance is the sum of their squared shares.
