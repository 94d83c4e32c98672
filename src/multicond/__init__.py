"""Probabilistic models trained for the predictions you need, that still model the data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multicond.files.reading import read_table
    from multicond.models.harmonium.classifier import HarmoniumClassifier
    from multicond.models.harmonium.embedding import Harmonium
    from multicond.models.harmonium.max_margin import MaxMarginHarmonium
    from multicond.models.linear.classifier import MaxMarginClassifier
    from multicond.models.mixture.classifier import MixtureClassifier
    from multicond.models.nonparametric.latent_svm import InfiniteLatentSVM
    from multicond.models.nonparametric.svm import InfiniteSVM
    from multicond.models.scenes.classifier import SceneClassifier
    from multicond.models.tables.classifier import TableClassifier
    from multicond.models.tables.model import TableModel
    from multicond.models.tables.pooling import pool
    from multicond.models.tables.regressor import TableRegressor
    from multicond.models.taggers.latent import LatentMaxMarginTagger
    from multicond.models.taggers.tagger import MaxMarginTagger
    from multicond.models.topics.classifier import MedLDAClassifier
    from multicond.models.topics.lda import TopicModel
    from multicond.models.topics.regressor import MedLDARegressor
    from multicond.storage import load, save

__version__ = "0.3.0"
__all__ = [
    "Harmonium",
    "HarmoniumClassifier",
    "InfiniteLatentSVM",
    "InfiniteSVM",
    "LatentMaxMarginTagger",
    "MaxMarginClassifier",
    "MaxMarginHarmonium",
    "MaxMarginTagger",
    "MedLDAClassifier",
    "MedLDARegressor",
    "MixtureClassifier",
    "SceneClassifier",
    "TableClassifier",
    "TableModel",
    "TableRegressor",
    "TopicModel",
    "load",
    "pool",
    "read_table",
    "save",
]

# Names are imported on first use, so that a pipeline job pays only for the family it runs.
_HOMES = {
    "Harmonium": "models.harmonium.embedding",
    "HarmoniumClassifier": "models.harmonium.classifier",
    "InfiniteLatentSVM": "models.nonparametric.latent_svm",
    "InfiniteSVM": "models.nonparametric.svm",
    "LatentMaxMarginTagger": "models.taggers.latent",
    "MaxMarginClassifier": "models.linear.classifier",
    "MaxMarginHarmonium": "models.harmonium.max_margin",
    "MaxMarginTagger": "models.taggers.tagger",
    "MedLDAClassifier": "models.topics.classifier",
    "MedLDARegressor": "models.topics.regressor",
    "MixtureClassifier": "models.mixture.classifier",
    "SceneClassifier": "models.scenes.classifier",
    "TableClassifier": "models.tables.classifier",
    "TableModel": "models.tables.model",
    "TableRegressor": "models.tables.regressor",
    "TopicModel": "models.topics.lda",
    "load": "storage",
    "pool": "models.tables.pooling",
    "read_table": "files.reading",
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
