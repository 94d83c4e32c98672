"""Precision along rankings, in expectation over the orders of tied items."""

import math
from typing import Any

import numpy as np

from multicond.kernels.jit import kernel

RESOLUTION = 2.0**29 - 1
"""Cosines are rounded to about 2e-9, far above the rounding error that would split a true tie."""
DIGIT_BITS = 11


@kernel
def pack_keys(cosines: np.ndarray, query_labels: np.ndarray, item_labels: np.ndarray) -> np.ndarray:
    """Return 32-bit keys that sort the most similar first, with relevance in the lowest bit.

    Sorting bare integers is several times faster than an argsort followed by a gather.
    """
    keys = np.empty(cosines.shape, np.int32)
    for query in range(len(cosines)):
        label = query_labels[query]
        for item in range(len(item_labels)):
            distance = np.int32((1 - cosines[query, item]) * RESOLUTION + 0.5)
            keys[query, item] = (distance << 1) | (item_labels[item] == label)
    return keys


@kernel
def sort_rows(keys: np.ndarray) -> np.ndarray:
    """Return each row of non-negative keys sorted, by a radix sort that overwrites ``keys``.

    NumPy's sort is a little faster on some processors, and four times slower on others.
    """
    size, mask = 2**DIGIT_BITS, np.uint32(2**DIGIT_BITS - 1)
    result, places = np.empty(keys.shape, np.int32), np.empty((3, size), np.uint32)
    for query in range(len(keys)):
        source, target = keys[query], result[query]
        places[:] = 0
        for key in source:
            for digit in range(3):
                places[digit, np.uint32(key >> DIGIT_BITS * digit) & mask] += 1
        for digit in range(3):
            starts, start = places[digit], np.uint32(0)
            for value in range(size):
                starts[value], start = start, np.uint32(start + starts[value])
            for key in source:
                bucket = np.uint32(key >> DIGIT_BITS * digit) & mask
                place = starts[bucket]
                starts[bucket] = place + 1
                target[place] = key
            source, target = target, source
    return result


@kernel
def _expected_precision(n_before: int, hits_before: int, size: int, hits: int, nth: int) -> float:
    """Return the mean precision at the nth relevant item of a tie, over the orders of the tie.

    The number of irrelevant items ahead of it is negative hypergeometric. Probabilities are built
    outwards from the mode, by the ratio of neighbours, until they are negligible.
    """
    misses, later = size - hits, hits - nth
    mode = min(misses, (nth - 1) * (misses + 1) // max(1, hits - 1))
    total = mass = 0.0
    weight = 1.0
    for ahead in range(mode, misses + 1):
        total += weight / (n_before + nth + ahead)
        mass += weight
        if ahead == misses or weight < 1e-14:
            break
        weight *= (nth + ahead) * (misses - ahead) / ((ahead + 1) * (later + misses - ahead))
    weight = 1.0
    for ahead in range(mode - 1, -1, -1):
        weight *= (ahead + 1) * (later + misses - ahead) / ((nth + ahead) * (misses - ahead))
        total += weight / (n_before + nth + ahead)
        mass += weight
        if weight < 1e-14:
            break
    return (hits_before + nth) * total / mass


@kernel
def score_rankings(
    keys: np.ndarray, recall: np.ndarray, harmonic: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return average precision, and precision at each recall, from rows of sorted keys.

    ``harmonic[n]`` is 1 + 1/2 + … + 1/n.
    """
    n_queries, n_items = keys.shape
    averages, precisions = np.zeros(n_queries), np.zeros((n_queries, len(recall)))
    places, gains = np.empty(n_items + 1, np.uint32), np.empty(n_items)
    for query in range(n_queries):
        row = keys[query]
        n_relevant = np.uint64(0)
        for place in range(n_items):
            places[n_relevant] = place
            n_relevant += np.uint64(row[place] & 1)
        n_hits = np.int64(n_relevant)
        if n_hits == 0:
            continue
        for hit in range(n_hits):
            gains[hit] = (hit + 1) / (places[hit] + 1)
        # Within a tie the relevant items sort last, so a tie that holds both kinds shows as a
        # relevant key just after its own value less 1. In any other tie the order is irrelevant.
        for hit in range(n_hits):
            place = places[hit]
            if place and row[place - 1] == row[place] - 1:
                start, size, hits = _tie_around(row, place)
                # A relevant item is equally likely at each place j of the tie, and then has
                # (j − 1)(hits − 1)/(size − 1) of the tie's other relevant items ahead of it.
                slope = (hits - 1) / (size - 1)
                reciprocals = harmonic[start + size] - harmonic[start]
                gains[hit : hit + hits] = (
                    slope + (hit + 1 - slope * (start + 1)) * reciprocals / size
                )
        total = 0.0
        for hit in range(n_hits):
            total += gains[hit]
        averages[query] = total / n_hits

        for level in range(len(recall)):
            needed = max(1, math.ceil(recall[level] * n_hits - 1e-9))
            place = int(places[needed - 1])
            start, size, hits = _tie_around(row, place)
            nth = place - (start + size - hits) + 1
            precisions[query, level] = (
                needed / (place + 1)
                if size == hits
                else _expected_precision(start, needed - nth, size, hits, nth)
            )
    return averages, precisions


@kernel
def _tie_around(row: np.ndarray, place: int) -> tuple[Any, Any, Any]:
    """Return the start, size and relevant count of the tie with a relevant item at ``place``."""
    key, start, end = row[place], np.int64(place), np.int64(place) + 1
    while start > 0 and row[start - 1] == key:
        start -= 1
    while end < len(row) and row[end] == key:
        end += 1
    hits = end - start
    while start > 0 and row[start - 1] == key - 1:
        start -= 1
    return start, end - start, hits
