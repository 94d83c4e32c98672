format: 1
title: Images with text, in a latent space
description: >-
  A substitute for the lecture's TRECVID and Flickr data: 2,173 training and 693 test Wikipedia
  articles in ten categories, each with an image and a text. Both views are real-valued, so all
  visible units are Gaussian, and DWH is the same model as the lecture's one-view EFH. Every latent
  space has 50 binary units. Retrieval ranks the training rows by cosine in that space; the linear
  SVM's space is the standardised columns.
source: Zhu and Xing, MMH and iLSVM
targets: [regbayes]
data: wiki_crossmodal
split: {folds: 3}
methods:
  mmh:
    label: MMH
    estimator: multicond.MaxMarginHarmonium
    params: {units: gaussian}
    grid: {C: [1, 3], weight_decay: [0.001, 0.03, 0.1]}
    restarts: 3
  dwh_svm:
    label: DWH+SVM
    steps:
      - estimator: multicond.Harmonium
        params: {n_components: 50, units: gaussian, hidden_units: binary, max_iter: 100}
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.1, 1], weight_decay: [0.001, 0.03, 0.1]}
    restarts: 3
  twh:
    label: TWH
    estimator: multicond.HarmoniumClassifier
    params: {n_components: 50, objective: joint, units: gaussian, hidden_units: binary, max_iter: 100}
    grid: {weight_decay: [0.001, 0.03, 0.1]}
    restarts: 3
  ilsvm:
    label: iLSVM
    estimator: multicond.InfiniteLatentSVM
    params: {views: &views {image: {range: [0, 128]}, text: {range: [128, 138]}}}
    grid: &margins {C: [0.03, 0.1, 0.3]}
  ibp_svm:
    label: IBP+SVM
    estimator: multicond.InfiniteLatentSVM
    params: {views: *views, supervised: false}
    grid: *margins
  linear:
    label: Linear SVM
    steps: [{estimator: sklearn.preprocessing.StandardScaler}]
    estimator: sklearn.svm.LinearSVC
    grid: {C: [0.001, 0.01, 0.1]}
metrics: [accuracy, f1, map, class_divergence, precision]
differences:
  - {method: mmh, minus: linear}
  - {method: ilsvm, minus: linear}
figures:
  - id: scores
    kind: intervals
    metrics: [accuracy, f1, map]
    caption: The lecture's measures. Compare each model with its twin below it, then with the linear SVM.
  - id: retrieval
    kind: curves
    metrics: [precision]
    bands: false
    caption: Precision against recall. Higher is better.
  - id: embedding
    kind: embedding
    methods: [mmh, dwh_svm]
    metrics: [class_divergence]
    caption: The test rows' hidden units, by t-SNE. The lecture has the classes further apart under MMH.
claims:
  - id: wiki-mmh-beats-dwh
    text: MMH classifies better than DWH+SVM and EFH+SVM.
    published: .538 against .476
    metric: accuracy
    method: mmh
    beats: dwh_svm
    note: &substitute Substitute data, so this tests the lecture's ordering and not its numbers.
  - id: wiki-mmh-beats-twh
    text: MMH classifies better than TWH, which is trained by likelihood.
    published: figure only
    metric: accuracy
    method: mmh
    beats: twh
    note: *substitute
  - id: wiki-mmh-beats-svm
    text: MMH classifies better than an SVM on the raw features.
    published: figure only
    metric: accuracy
    method: mmh
    beats: linear
    gap: What MMH adds is a latent space at about the SVM's accuracy.
    note: *substitute
  - id: wiki-mmh-retrieves
    text: MMH retrieves better than DWH.
    published: figure only
    metric: map
    method: mmh
    beats: dwh_svm
    note: *substitute
  - id: wiki-mmh-retrieves-better-than-twh
    text: MMH retrieves better than TWH.
    published: figure only
    metric: map
    method: mmh
    beats: twh
    gap: Settings were chosen for accuracy, and TWH's embedding includes the label that it predicts.
    note: *substitute
  - id: wiki-mmh-separates
    text: MMH puts the classes further apart than DWH, by average pairwise KL.
    published: figure only
    metric: class_divergence
    method: mmh
    beats: dwh_svm
    note: *substitute
  - id: wiki-ilsvm-beats-ibp
    text: iLSVM classifies better than IBP+SVM.
    published: .533 against .500
    metric: accuracy
    method: ilsvm
    beats: ibp_svm
    gap: &absorbed >-
      The margin moves the training rows' features towards their labels, which test rows do not have.
    note: *substitute
  - id: wiki-ilsvm-f1
    text: iLSVM has a better F1 than IBP+SVM.
    published: .510 against .477
    metric: f1
    method: ilsvm
    beats: ibp_svm
    gap: *absorbed
    note: *substitute
  - id: wiki-other-models
    text: MMH improves on GM-Mixture, GM-LDA and MedLDA of the image alone.
    published: figure only
    untested: >-
      Not compared: GM-Mixture and GM-LDA are not implemented, and these data have no counts of words.
