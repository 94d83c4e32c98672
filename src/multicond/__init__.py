"""Probabilistic models trained for the predictions you need, that still model the data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multicond.harmonium.estimators import Harmonium, HarmoniumClassifier
    from multicond.mixture.classifier import MixtureClassifier
    from multicond.storage import load, save

__version__ = "0.1.0"
__all__ = ["Harmonium", "HarmoniumClassifier", "MixtureClassifier", "load", "save"]

# Names are imported on first use, so that a pipeline job pays only for the family it runs.
_HOMES = {
    "Harmonium": "harmonium.estimators",
    "HarmoniumClassifier": "harmonium.estimators",
    "MixtureClassifier": "mixture.classifier",
    "load": "storage",
    "save": "storage",
}


def __getattr__(name: str) -> Any:
    if name in ("metrics", "plots"):
        return import_module(f"multicond.{name}")
    if name in _HOMES:
        return getattr(import_module(f"multicond.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'multicond' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__", "metrics", "plots"]
