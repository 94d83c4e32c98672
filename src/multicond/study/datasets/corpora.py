"""Readers of the public text corpora, as matrices of documents by word counts."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from multicond.study.datasets.dataset import Dataset

CRITICS = ("Dennis+Schwartz", "James+Berardinelli", "Scott+Renshaw", "Steve+Rhodes")
PARTS = ("train", "test")


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="ascii").splitlines()


def _vocabulary(folder: Path) -> list[str]:
    return _lines(folder.with_name("news_bydate") / "vocabulary.txt")


def _newsgroups(folder: Path, parts: list[sparse.csr_array], y: np.ndarray) -> Dataset:
    """Keep the words that are in two training documents or more, and are not stop words."""
    words = np.array(_vocabulary(folder))
    kept = ((parts[0] > 0).sum(axis=0) >= 2) & ~np.isin(words, sorted(ENGLISH_STOP_WORDS))
    X = sparse.vstack(parts, format="csr")[:, np.flatnonzero(kept)]
    is_test = np.arange(len(y)) >= parts[0].shape[0]
    return Dataset(X, y, is_test=is_test, feature_names=words[kept].tolist())


def news_bydate(folder: Path) -> Dataset:
    """Return Rennie's 20 Newsgroups, split by date."""
    n_words = len(_vocabulary(folder))
    groups = {number: name for name, number in map(str.split, _lines(folder / "train.map"))}
    parts, y = [], []
    for part in PARTS:
        labels = _lines(folder / f"{part}.label")
        documents, words, counts = pd.read_csv(
            folder / f"{part}.data", sep=" ", header=None
        ).values.T
        entries = (documents - 1).astype(np.int32), (words - 1).astype(np.int32)
        parts.append(sparse.csr_array((counts.astype(float), entries), (len(labels), n_words)))
        y += [groups[label] for label in labels]
    return _newsgroups(folder, parts, np.array(y))


def news_binary(folder: Path) -> Dataset:
    """Return the two newsgroups alt.atheism and talk.religion.misc.

    Each line of a file has a document's length, its label and then the ids of its words.
    """
    ids = list(map(str, range(len(_vocabulary(folder)))))
    counter = CountVectorizer(analyzer=lambda fields: fields[2:], vocabulary=ids, dtype=float)
    lines = [list(map(str.split, _lines(folder / f"binary_{part}.gml")[1:])) for part in PARTS]
    labels = [int(fields[1]) for part in lines for fields in part]
    y = np.array(["alt.atheism", "talk.religion.misc"])[labels]
    return _newsgroups(folder, [sparse.csr_array(counter.transform(part)) for part in lines], y)


def movie_scale(folder: Path, n_words: int | None = None, log_ratings: bool = False) -> Dataset:
    """Return Pang and Lee's rated film reviews.

    A word is kept if it is in at least 5 reviews and at most a quarter of them. ``n_words`` keeps
    only that many of the most frequent. Ratings run from 0 to 1, and some are 0, so ``log_ratings``
    gives log(1 + rating).
    """
    reviews, ratings = (
        [line for critic in CRITICS for line in _lines(folder / f"{kind}.{critic}")]
        for kind in ("subj", "rating")
    )
    counter = CountVectorizer(min_df=5, max_df=0.25, dtype=float)
    X = sparse.csr_array(counter.fit_transform(reviews))
    # CountVectorizer's max_features would break ties differently on different processors.
    kept = np.sort(np.argsort(-X.sum(axis=0), kind="stable")[:n_words])
    names, y = counter.get_feature_names_out()[kept].tolist(), np.array(ratings, dtype=float)
    return Dataset(X[:, kept], np.log1p(y) if log_ratings else y, feature_names=names)
