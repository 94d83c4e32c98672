"""Average precision and the metrics at thresholds, against scikit-learn's."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import average_precision_score, precision_score, recall_score

from multicond.study.datasets.dataset import Dataset
from multicond.study.metrics import by_class
from multicond.study.protocol.trial import Trial


@pytest.mark.parametrize(("named", "positive"), [(None, 0), (1, 1)])
def test_they_are_about_the_named_class_or_else_the_rarest(named, positive, random):
    chances = random.beta(1, 4, 200).round(1)  # Rounding makes ties.
    y, both = (random.random(200) > chances) * 1, np.column_stack([chances, 1 - chances])
    data = replace(Dataset(both, y), positive=named)
    trial = Trial(SimpleNamespace(classes_=np.arange(2), predict_proba=np.array), data, data, 0)
    weights, truth, scores = random.integers(3, size=200), y == positive, both[:, positive]

    (precision,) = by_class.average_precision.statistics(trial)
    expected = average_precision_score(truth, scores, sample_weight=weights)
    assert precision.of(weights[None]).item() == pytest.approx(expected)
    for metric, score in [
        (by_class.precision_at, precision_score),
        (by_class.recall_at, recall_score),
        (by_class.flagged_at, lambda _, flags, sample_weight: np.average(flags, 0, sample_weight)),
    ]:
        (curve,) = metric.statistics(trial)
        expected = [score(truth, scores >= x, sample_weight=weights + 1) for x in curve.x]
        assert len(expected) >= 7
        assert_allclose(curve.of(weights[None] + 1)[0], expected)
