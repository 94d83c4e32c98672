"""The metrics and the chart of the models that choose their own size."""

from types import SimpleNamespace

import numpy as np
import pytest

from multicond import InfiniteLatentSVM
from multicond.study.datasets.dataset import Dataset
from multicond.study.datasets.generated import planted_features
from multicond.study.metrics.nonparametric import classes_per_cluster, latent_features
from multicond.study.protocol.trial import Trial
from multicond.study.report.charts.clusters import classes_in_clusters


def clustered(train, test):
    """Return a trial of (cluster, class) pairs."""
    model = SimpleNamespace(max_components=3, predict_component=lambda X: X[:, 0])
    parts = (Dataset(np.array(pairs), np.array(pairs)[:, 1]) for pairs in (train, test))
    return Trial(model, *parts, seed=0)


def test_classes_per_cluster_is_a_perplexity_under_the_training_shares():
    trial = clustered([(0, 5)] * 4 + [(1, 5), (1, 7)], [(0, 5), (0, 7), (1, 7), (2, 5)])
    (statistic,) = classes_per_cluster.statistics(trial)
    # Cluster 0 has 4.5 of 5 rows in one class; 1 is even; 2 is empty, and so even too.
    assert statistic.of(np.eye(4))[:, 0] == pytest.approx([1 / 0.9, 10, 2, 2])
    assert classes_per_cluster.score(trial) == pytest.approx((40 / 0.9) ** 0.25)


def test_latent_features_counts_those_in_use(random):
    data = planted_features(random, n_latent=3, n_train=100).take(np.arange(100))
    model = InfiniteLatentSVM(8, random_state=0).fit(data.X, data.y)
    assert latent_features.score(Trial(model, data, data, seed=0)) == 3


def test_the_chart_counts_each_clusters_test_rows_by_class():
    trial = clustered([(0, 5)], [(0, 5), (0, 5), (0, 7), (2, 7)])
    results = SimpleNamespace(
        trials=lambda spec, needs: {"a": trial}, labels={"a": "A"}, colours={"a": "red"}
    )
    (ax,) = classes_in_clusters(results, None).axes
    assert [text.get_text() for text in ax.texts] == ["2", "1", "", "1"]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["1", "3"]
