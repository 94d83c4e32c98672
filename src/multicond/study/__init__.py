"""Experiments, and the parts that their stages share. Only ``metric`` is public."""

from multicond.study.measures.base import metric

__all__ = ["metric"]
