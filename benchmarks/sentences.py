"""CoNLL-2000 and OCR as sklearn-crfsuite takes them: a dict of features for each token."""

import zipfile
from typing import Any, NamedTuple

import numpy as np

from benchmarks.inputs import customary_parts, fetched, public
from multicond.study.datasets.sequences import TAG_WINDOWS, WORD_WINDOWS

VALIDATION_SENTENCES = 1500


class Sentences(NamedTuple):
    X: list[list[dict[str, Any]]]
    y: list[list[str]]

    def cut(self, n_first: int) -> tuple["Sentences", "Sentences"]:
        first, rest = slice(n_first), slice(n_first, None)
        return Sentences(self.X[first], self.y[first]), Sentences(self.X[rest], self.y[rest])


def conll2000() -> tuple[Sentences, Sentences, Sentences]:
    """Return the training, validation and test parts, with the experiment's 19 features."""
    with zipfile.ZipFile(fetched("conll2000") / "conll2000.zip") as archive:
        texts = [archive.read(f"conll2000/{part}.txt").decode() for part in ("train", "test")]
    train, test = map(_chunked, texts)
    return *train.cut(len(train.y) - VALIDATION_SENTENCES), test


def _chunked(text: str) -> Sentences:
    sentences = Sentences([], [])
    windows = [(f"word{w}", 0, w) for w in WORD_WINDOWS] + [(f"tag{w}", 1, w) for w in TAG_WINDOWS]
    beyond = [["", ""]] * 2
    for block in text.strip().split("\n\n"):
        rows = [*beyond, *map(str.split, block.splitlines()), *beyond]
        tokens = [
            {
                name: " ".join(rows[i + step][field] for step in steps)
                for name, field, steps in windows
            }
            for i in range(2, len(rows) - 2)
        ]
        sentences.X.append([token | {"bias": 1.0} for token in tokens])
        sentences.y.append([row[2] for row in rows[2:-2]])
    return sentences


def ocr() -> tuple[Sentences, Sentences, Sentences]:
    """Return one fold to train on, and the others cut in two. Each black pixel is a feature."""
    names = np.array([f"pixel {i}" for i in range(128)], object)
    train, rest = (
        Sentences(
            [[dict.fromkeys([*names[image > 0], "bias"], 1.0) for image in word] for word in X],
            [letters.tolist() for letters in y],
        )
        for X, y in (_shuffled(part.X, part.y) for part in customary_parts(public("ocr")))
    )
    return train, *rest.cut(VALIDATION_SENTENCES)


def _shuffled(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The file lists all the copies of one word together."""
    order = np.random.default_rng(0).permutation(len(y))
    return X[order], y[order]
