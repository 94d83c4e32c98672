"""The data sets that come with the pipeline."""

from collections.abc import Callable

from multicond.study.datasets import corpora, generated, public, rdatasets, sequences, surveys
from multicond.study.datasets.dataset import Dataset

GENERATED: dict[str, Callable[..., Dataset]] = {
    "interleaved_clusters": generated.interleaved_clusters,
    "scattered_clusters": generated.scattered_clusters,
    "noisy_chains": generated.noisy_chains,
    "locally_linear": generated.locally_linear,
    "planted_features": generated.planted_features,
    "quadrants": generated.quadrants,
    "separable_classes": generated.separable_classes,
    "large_table": generated.large_table,
    "simulated_gaps": surveys.simulated_gaps,
}
PUBLIC: dict[str, Callable[..., Dataset]] = {
    "vowel": public.vowel,
    "news_w100": public.news_w100,
    "mfeat": public.mfeat,
    "wiki_crossmodal": public.wiki_crossmodal,
    "labelme8": public.labelme8,
    "news_binary": corpora.news_binary,
    "news_bydate": corpora.news_bydate,
    "movie_scale": corpora.movie_scale,
    "ocr": sequences.ocr,
    "cora_refs": sequences.cora_refs,
    "conll2000": sequences.conll2000,
    "sampled_population": surveys.sampled_population,
    **dict.fromkeys(rdatasets.TASKS | rdatasets.AMOUNTS, rdatasets.rdataset),
}
BUNDLED = {
    name: f"sklearn.datasets:load_{name}" for name in ("iris", "wine", "breast_cancer", "digits")
}
READERS = BUNDLED | {
    name: f"{reader.__module__}:{reader.__name__}" for name, reader in (GENERATED | PUBLIC).items()
}
"""The ``module:function`` behind each name that an experiment may use."""
