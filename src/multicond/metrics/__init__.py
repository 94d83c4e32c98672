"""Metrics for retrieval, for tagged chunks of text, and for drawn rows."""

from multicond.metrics.retrieval import mean_average_precision, retrieval_curve
from multicond.metrics.samples import sample_quality
from multicond.utils.bio_tags import chunk_f1

__all__ = ["chunk_f1", "mean_average_precision", "retrieval_curve", "sample_quality"]
