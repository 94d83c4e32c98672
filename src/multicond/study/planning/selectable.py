"""Whether a method can follow its ``select`` rule, as far as that shows before a fit."""

import inspect
from contextlib import suppress
from typing import Any

from sklearn.pipeline import Pipeline

from multicond.study.metrics.base import Metric
from multicond.study.spec.experiment import Select


def why_not_selectable(model: Pipeline, rule: Select | None, metric: Metric) -> str | None:
    """Return why the restarts of an unfitted model cannot be chosen among, if they cannot.

    ``metric`` is the one by which the rule would score them.
    """
    name = type(model[-1]).__name__
    if rule == "average" and not hasattr(model, "predict_proba"):
        return "it has no probabilities to average."
    if rule == "training_objective" and not _may_get(model[-1], "objective_value_"):
        return (
            f"{name} has no objective_value_ to select by: the module of its class never names "
            "one. Set it there, or use `select: validation`."
        )
    if rule in ("validation", "oracle"):
        attributes = ((step, attribute) for step in model for attribute in metric.needs)
        if not any(_may_get(*each) for each in attributes):
            return f"the metric {metric.description.label!r} does not apply to {name}."
    return None


def _may_get(estimator: Any, attribute: str) -> bool:
    """Whether an estimator has an attribute, or may have it once it is fitted.

    A fitted attribute does not exist yet, so its name is looked for in the code that could set it.
    """
    if hasattr(estimator, attribute) or hasattr(type(estimator), "__getattr__"):
        return True
    if not attribute.endswith("_"):
        return False
    for module in filter(None, map(inspect.getmodule, type(estimator).__mro__)):
        with suppress(OSError, TypeError):  # A built-in or compiled module has no source.
            if attribute in inspect.getsource(module):
                return True
    return False
