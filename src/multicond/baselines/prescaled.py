"""Harmoniums that take their Gaussian columns at the scale that an earlier step gave them.

The public ones standardise each Gaussian column, which would undo ``BalancedViews``. A Gaussian
unit has a noise variance of 1, so the scale of a view decides how much of it counts as signal.
"""

import numpy as np
from numpy.typing import ArrayLike

from multicond.models.harmonium.base import BaseHarmonium
from multicond.models.harmonium.classifier import HarmoniumClassifier
from multicond.models.harmonium.embedding import Harmonium
from multicond.models.harmonium.max_margin import MaxMarginHarmonium
from multicond.models.harmonium.units import Visible


class _KeepsScale(BaseHarmonium):
    def _visible(self, X: ArrayLike, reset: bool = False) -> Visible:
        visible = super()._visible(X, reset)
        if reset:
            visible = Visible(visible.on, visible.reals * self.scale_)
            self.scale_ = np.ones(len(self.mean_))
        return visible


class PrescaledHarmonium(_KeepsScale, Harmonium):
    """``Harmonium``, whose Gaussian columns are centred but not rescaled."""


class PrescaledHarmoniumClassifier(_KeepsScale, HarmoniumClassifier):
    """``HarmoniumClassifier``, whose Gaussian columns are centred but not rescaled."""


class PrescaledMaxMarginHarmonium(_KeepsScale, MaxMarginHarmonium):
    """``MaxMarginHarmonium``, whose Gaussian columns are centred but not rescaled."""
