"""Readers of the public chains and trees, with the features of their nodes."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import loadmat
from sklearn.feature_extraction import DictVectorizer

from multicond.study.datasets.dataset import Dataset, ragged
from multicond.utils.errors import InputError

WORD_WINDOWS = [(-2,), (-1,), (0,), (1,), (2,), (-1, 0), (0, 1)]
TAG_WINDOWS = [*WORD_WINDOWS, (-2, -1), (1, 2), (-2, -1, 0), (-1, 0, 1), (0, 1, 2)]
OCR_FOLDS = 10
CITATION_LEVELS = {
    "segment": r'[^A-Z][.,;:]"?$|\)$',
    "sentence": r'[^A-Z]\."?$|,"$',
}
"""The inner levels of a citation's tree, lowest first, with a pattern for a node's last token."""


def ocr(folder: Path, training_folds: Sequence[int] = (0,), repeat: int = 0) -> Dataset:
    """Return Taskar's handwritten words, as chains of 16 × 8 images.

    The folds that are not in ``training_folds`` are the test part. Each repeat moves the training
    folds on by one, so ten repeats use each of the ten folds equally often.
    """
    folds = {(fold + repeat) % OCR_FOLDS for fold in training_folds}
    words = loadmat(folder / "ocr.mat", simplify_cells=True, spmatrix=False)["dataset"]
    X = ragged([np.array([image.ravel() for image in word["pixels"]], "u1") for word in words])
    y = ragged([np.array(list(ascii_lowercase))[word["word"]] for word in words])
    return Dataset(X, y, is_test=np.array([word["fold"] not in folds for word in words]))


def conll2000(folder: Path) -> Dataset:
    """Return the chunking task, with words and part-of-speech tags in a window of five."""
    with zipfile.ZipFile(folder / "conll2000.zip") as archive:
        texts = [
            archive.read(f"conll2000/{part}.txt").decode("ascii") for part in ("train", "test")
        ]
    train, test = (text.strip().split("\n\n") for text in texts)
    lengths = [sentence.count("\n") + 1 for sentence in train + test]
    words, tags, chunks = np.array(" ".join(train + test).split(), dtype=object).reshape(-1, 3).T
    starts = np.cumsum([0, *lengths])
    sentences = np.repeat(np.arange(len(lengths)), lengths)

    columns, n_features = [], 0
    for values, windows in (words, WORD_WINDOWS), (tags, TAG_WINDOWS):
        codes, distinct = pd.factorize(values)
        for window in windows:
            key = np.zeros(len(codes), np.int64)
            for offset in window:  # Beyond either end of its sentence, a neighbour is code −1.
                inside = np.roll(sentences, -offset) == sentences
                key = key * (len(distinct) + 1) + np.where(inside, np.roll(codes, -offset), -1)
            # Ids follow the order of first appearance, so those seen in training come first.
            feature_ids = pd.factorize(key)[0]
            n_in_training = feature_ids[: starts[len(train)]].max() + 1
            columns.append(np.where(feature_ids < n_in_training, n_features + feature_ids, -1))
            n_features += n_in_training
    table = np.column_stack(columns).astype(np.int32)
    indptr = np.append(0, np.cumsum((table >= 0).sum(axis=1))).astype(np.int32)
    X = sparse.csr_array(
        (np.ones(indptr[-1], "f4"), table[table >= 0], indptr), (len(table), n_features)
    )
    return Dataset(
        ragged([X[first:end] for first, end in pairwise(starts)]),
        ragged([chunks[first:end].astype(str) for first, end in pairwise(starts)]),
        is_test=np.arange(len(lengths)) >= len(train),
    )


def cora_refs(folder: Path, levels: int = 1) -> Dataset:
    """Return citations as trees: a chain of segments, cut at punctuation, each over its tokens.

    With two ``levels``, segments are grouped into sentences, cut at full stops and closing quotes.
    The sentences are then the chain, and each is the parent of a chain of its own segments. An
    inner node has the mean of its tokens' features, and is labelled by their commonest field. The
    shape of a tree depends on its tokens alone.
    """
    if levels not in range(1, len(CITATION_LEVELS) + 1):
        raise InputError(f"cora_refs has 1 or {len(CITATION_LEVELS)} inner levels, not {levels}.")
    lines = dict.fromkeys((folder / "tagged_references.txt").read_text("ascii").splitlines())
    references = [
        [
            (token, field)
            for field, text in re.findall(r"<(\w+)>(.*?)</\1>", line)
            for token in text.split()
        ]
        for line in lines
    ]
    described = [list(_token_features([token for token, _ in each])) for each in references]
    vectorizer = DictVectorizer().fit(token for each in described for token in each)
    X, y = [], []
    for reference, features in zip(references, described, strict=True):
        tokens, fields = map(np.array, zip(*reference, strict=True))
        members, kinds, parents = _inner_nodes(tokens, levels)
        leaves = vectorizer.transform(features)
        means = sparse.csr_array(members / members.sum(axis=1, keepdims=True)) @ leaves
        X.append((sparse.vstack([means, leaves], "csr"), parents))
        commonest = [Counter(fields[member]).most_common(1)[0][0] for member in members]
        y.append(np.array([*map(" ".join, zip(commonest, kinds, strict=True)), *fields]))
    return Dataset(ragged(X), ragged(y))


def _inner_nodes(tokens: np.ndarray, levels: int) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Return each inner node's mask of tokens and its kind, and the parent of every node.

    Inner nodes are listed from the top level down. An inner node's parent is its previous sibling
    or, if it has none, the node that contains it.
    """
    members, kinds, parents = list[np.ndarray](), list[str](), list[int]()
    above = np.full(len(tokens), -1)  # For each token, its node on the level above.
    for kind, pattern in reversed(list(CITATION_LEVELS.items())[:levels]):
        starts_upper_node = np.append(True, above[1:] != above[:-1])
        starts_node = starts_upper_node | [
            False,
            *(bool(re.search(pattern, token)) for token in tokens[:-1]),
        ]
        nodes = len(parents) + np.cumsum(starts_node) - 1
        parents += np.where(starts_upper_node, above, nodes - 1)[starts_node].tolist()
        members += [nodes == node for node in nodes[starts_node]]
        kinds += [kind] * int(starts_node.sum())
        above = nodes
    return np.array(members), kinds, np.append(parents, above)


def _token_features(tokens: list[str]) -> Iterator[dict[str, str]]:
    words = ["", *(re.sub(r"\d", "0", token.lower().strip('.,;:()"')) for token in tokens), ""]
    classes = ((r"[A-Z]+", "A"), (r"[a-z]+", "a"), (r"\d+", "0"))
    shapes = ["", *tokens, ""]
    for pattern, mark in classes:
        shapes = [re.sub(pattern, mark, shape) for shape in shapes]
    for i, token in enumerate(tokens, 1):
        window = {f"word{step}": words[i + step] for step in (-1, 0, 1)}
        window |= {f"shape{step}": shapes[i + step] for step in (-1, 0, 1)}
        yield window | {
            "start": words[i][:3],
            "end": words[i][-3:],
            "mark": "" if token[-1].isalnum() else token[-1],
            "eighth": str(8 * (i - 1) // len(tokens)),
        }
