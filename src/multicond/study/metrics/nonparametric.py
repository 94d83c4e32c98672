"""Metrics of the models that infer their number of clusters or latent features."""

import numpy as np
import pandas as pd

from multicond.study.metrics.base import Statistic, constant, mean_of, metric
from multicond.study.protocol.trial import Trial


@metric("features found", higher_is_better=None, needs="pseudo_counts_")
def latent_features(trial: Trial) -> Statistic:
    return constant(trial.encoder.n_components_)


@metric("classes in a cluster", higher_is_better=False, needs="predict_component")
def classes_per_cluster(trial: Trial) -> Statistic:
    """The perplexity of a test row's class, given its cluster: k, for k equally common classes.

    The classes' shares in a cluster come from the training rows, plus one row spread over all
    classes. Shares taken from the test rows themselves would make any small cluster look pure.
    """
    final, classes = trial.final, pd.Index(np.union1d(trial.train.y, trial.test.y))
    counts = np.full((final.max_components, len(classes)), 1 / len(classes))
    training_clusters = final.predict_component(trial.prepare(trial.train.X))
    np.add.at(counts, (training_clusters, classes.get_indexer(trial.train.y)), 1)
    shares = counts / counts.sum(axis=1, keepdims=True)
    true_class_share = shares[
        final.predict_component(trial.inputs), classes.get_indexer(trial.test.y)
    ]
    mean_surprise = mean_of(-np.log(true_class_share))
    return Statistic(lambda weights: np.exp(mean_surprise(weights)))
