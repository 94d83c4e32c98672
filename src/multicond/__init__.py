"""Probabilistic models trained for the predictions you need, that still model the data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multicond.files.reading import read_table
    from multicond.harmonium.classifier import HarmoniumClassifier
    from multicond.harmonium.embedding import Harmonium
    from multicond.harmonium.max_margin import MaxMarginHarmonium
    from multicond.mixture.classifier import MixtureClassifier
    from multicond.networks.classifier import MaxMarginClassifier
    from multicond.networks.latent import LatentMaxMarginTagger
    from multicond.networks.tagger import MaxMarginTagger
    from multicond.nonparametric.latent_svm import InfiniteLatentSVM
    from multicond.nonparametric.svm import InfiniteSVM
    from multicond.pooling import pool
    from multicond.scenes.classifier import SceneClassifier
    from multicond.storage import load, save
    from multicond.tables.classifier import TableClassifier
    from multicond.tables.model import TableModel
    from multicond.tables.regressor import TableRegressor
    from multicond.topics.classifier import MedLDAClassifier
    from multicond.topics.lda import TopicModel
    from multicond.topics.regressor import MedLDARegressor

__version__ = "0.2.0"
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
    "Harmonium": "harmonium.embedding",
    "HarmoniumClassifier": "harmonium.classifier",
    "InfiniteLatentSVM": "nonparametric.latent_svm",
    "InfiniteSVM": "nonparametric.svm",
    "LatentMaxMarginTagger": "networks.latent",
    "MaxMarginClassifier": "networks.classifier",
    "MaxMarginHarmonium": "harmonium.max_margin",
    "MaxMarginTagger": "networks.tagger",
    "MedLDAClassifier": "topics.classifier",
    "MedLDARegressor": "topics.regressor",
    "MixtureClassifier": "mixture.classifier",
    "SceneClassifier": "scenes.classifier",
    "TableClassifier": "tables.classifier",
    "TableModel": "tables.model",
    "TableRegressor": "tables.regressor",
    "TopicModel": "topics.lda",
    "load": "storage",
    "pool": "pooling",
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
