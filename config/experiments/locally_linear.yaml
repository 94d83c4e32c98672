format: 1
title: Clusters with a boundary each
description: >-
  Data generated to suit the infinite SVM (iSVM): five Gaussian clusters in ten dimensions, each cut
  into two classes by a plane of its own, with 600 training rows. iSVM is a Dirichlet-process (DP)
  mixture with an SVM in each cluster. Its rivals are multinomial logistic regression (MNL), the
  max-margin harmonium (MMH), an SVM with a Gaussian (RBF) kernel, and dpMNL, a DP mixture with an
  MNL in each cluster. Every method has standardised columns, and is tuned by three folds of the
  first of 20 draws. The RBF iSVM has 300 landmarks, so the RBF SVM appears both with the same ones
  and with the exact kernel.
source: Zhu and Xing, iSVM
targets: [regbayes]
data: {name: locally_linear, repeats: 20}
split: {folds: 3}
tuning: {once: true, extend: 2}
resources: {runtime: 2}
methods:
  isvm:
    label: Linear iSVM
    estimator: multicond.InfiniteSVM
    params: &published {shared_variance: 0}
    grid: &mixture {C: [3, 10], cluster_weight: [0.6, 0.9]}
  dp_svm:
    label: DP mixture, then SVMs
    estimator: multicond.baselines.infinite.MixtureThenSVMs
    params: *published
    grid: *mixture
  dpmnl:
    label: dpMNL
    estimator: multicond.baselines.dp_mnl.DirichletProcessMNL
    grid: {C: [10, 100], cluster_weight: [0.6, 1.0]}
  isvm_rbf:
    label: RBF iSVM
    estimator: multicond.InfiniteSVM
    params: {<<: *published, kernel: rbf, max_iter: 5, tol: 0.01}
    grid: &kernel {C: [3, 10], gamma: [0.03, 0.1]}
  rbf_landmarks:
    label: RBF SVM, same landmarks
    estimator: multicond.InfiniteSVM
    params: {kernel: rbf, max_components: 1, max_iter: 5, tol: 0.01}
    grid: *kernel
  rbf:
    label: RBF SVM, exact
    steps: &scaled [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.svm.SVC
    grid: *kernel
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: {units: gaussian}
    grid: {C: [1, 3], weight_decay: [0.001, 0.01]}
  logistic:
    label: MNL
    steps: *scaled
    estimator: multicond.baselines.logistic.PenalisedLogistic
    grid: &margins {C: [0.01, 0.1, 1, 10]}
  linear:
    label: Linear SVM
    steps: *scaled
    estimator: sklearn.svm.LinearSVC
    grid: *margins
metrics: [accuracy, f1, clusters]
figures:
  - id: accuracy
    kind: spread
    caption: Accuracy on each draw, with the mean and its interval in black.
claims:
  - id: isvm-classifies-best
    kind: substitute
    inferred: true
    source: Zhu and Xing, slide "Experiments on high-dim real data"
    quote: Classification accuracy (%), F1 score (%)
    text: iSVM has a better accuracy and F1 than MNL, MMH, an RBF SVM and dpMNL.
    headline: the infinite SVM beats the other classifiers in its table
    published: accuracy .532 against .512 to .522
    metric: accuracy
    method: isvm
    each:
      - {beats: logistic}
      - {beats: mmh}
      - {beats: rbf}
      - {beats: dpmnl}
      - {method: isvm_rbf, beats: rbf_landmarks}
      - {metric: f1, beats: logistic}
      - {metric: f1, beats: mmh}
      - {metric: f1, beats: rbf}
      - {metric: f1, beats: dpmnl}
      - {metric: f1, method: isvm_rbf, beats: rbf_landmarks}
    choices: &data {the data: {generated clusters: {}}}
    note: The generated clusters are made to suit iSVM and dpMNL alike.
    primary: false
    tolerance: 0.01
  - id: margin-shapes-clusters
    kind: substitute
    source: Zhu and Xing, slide "Infinite SVM"
    quote: The last term regularizes the mixing proportions to favor prediction
    text: Letting the margin shape iSVM's clusters improves its predictions.
    published: no figure
    metric: accuracy
    method: isvm
    beats: dp_svm
    choices: *data
    primary: false
    tolerance: 0.01
  - id: margin-wins-in-every-case
    kind: substitute
    source: Zhu and Xing, slide "Summary"
    quote: the advantages of max-margin learning over likelihood methods in EVERY case
    text: Max-margin learning beats likelihood in every case that we ran.
    headline: the margin beats likelihood in every case
    published: no figure
    metric: accuracy
    method: isvm
    beats: dpmnl
    tolerance: 0.01
