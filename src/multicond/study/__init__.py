"""Experiments, and the code that their pipeline stages share. Only ``metric`` is public.

Terms that are used throughout this package:

method
    An estimator with its preprocessing steps and settings, under a name.
case
    One data set, or one repeat of it, with its own split into training and test parts.
restart
    One fit of a method from one random seed.
sweep
    A parameter that is varied to give a curve. Its value at a point is called ``x``.
choice, option, cell
    A choice is a setting that a source leaves open, and its options are its possible values.
    A cell takes one option of each choice.
trial
    A fitted model with the data on which it is scored.
merit
    A score that is signed so that higher is better.
"""

from multicond.study.metrics.base import metric

__all__ = ["metric"]
