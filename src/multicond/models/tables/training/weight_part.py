"""The trainable form of a member's mixing weights.

log w = log softmax(log(initial row count) + class effect + component effect)
"""

import numpy as np

from multicond.kernels.dense import clear
from multicond.kernels.jit import kernel
from multicond.kernels.lanes import LANES, load, splat, store, total
from multicond.models.tables.training.parameters import Arrays, Parameter
from multicond.models.tables.training.partition import Partition

PRIOR_ROWS = 0.3


class WeightPart:
    def __init__(self, partition: Partition) -> None:
        self.owners = partition.owners
        self.start = np.log(partition.membership.sum(axis=0) + PRIOR_ROWS)
        self.parameters = {
            "weights": Parameter((len(self.owners),), rate=1.0, penalty=0.0),
            "class weights": Parameter((self.owners.max() + 1,), rate=1.0, penalty=0.0),
        }

    def build(self, values: Arrays) -> np.ndarray:
        return _log_softmax(self.start + values["weights"] + values["class weights"][self.owners])

    def differentiate(
        self, log_weights: np.ndarray, by_scores: np.ndarray, out: Arrays
    ) -> np.ndarray:
        """Fill in the parameters' gradients, and return the gradient in the log-weights."""
        return _through_weights(
            by_scores, log_weights, self.owners, out["weights"], out["class weights"]
        )


@kernel
def _log_softmax(logits: np.ndarray) -> np.ndarray:
    odds, result = 0.0, np.empty_like(logits)
    for k in range(len(logits)):
        odds += np.exp(logits[k])
    for k in range(len(logits)):
        result[k] = logits[k] - np.float32(np.log(odds))
    return result


@kernel
def _through_weights(
    by_scores: np.ndarray,
    log_weights: np.ndarray,
    owners: np.ndarray,
    by_components: np.ndarray,
    by_classes: np.ndarray,
) -> np.ndarray:
    width = len(log_weights)
    by_log_weights, overall = np.empty(width, np.float32), np.float32(0)
    for k in range(0, width, LANES):
        sums = splat(np.float32(0))
        for i in range(len(by_scores)):
            sums += load(by_scores, i * width + k)
        store(by_log_weights, k, sums)
        overall += total(sums)
    clear(by_classes)
    for k in range(width):
        by_components[k] = by_log_weights[k] - np.exp(log_weights[k]) * overall
        by_classes[owners[k]] += by_components[k]
    return by_log_weights
