"""Readers of the public data sets, each given the folder that holds its files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import loadmat

from multicond.data.dataset import Dataset

MFEAT_VIEWS = ("profile", "fourier", "karhunen", "morphology", "pixels", "zernike")


def vowel(folder: Path) -> Dataset:
    """Return Deterding's vowels. Each block of 66 rows is one speaker."""
    train, test = (pd.read_csv(folder / f"vowel.{part}", index_col=0) for part in ("train", "test"))
    table = pd.concat([train, test])
    rows = np.arange(len(table))
    X, y = table.drop(columns="y").to_numpy(), table["y"].to_numpy()
    return Dataset(X, y, groups=rows // 66, is_test=rows >= len(train))


def news_w100(folder: Path) -> Dataset:
    """Return Roweis's 20 Newsgroups: 100 binary words and four domains."""
    contents = loadmat(folder / "20news_w100.mat", spmatrix=False)
    X = sparse.csr_array(contents["documents"].T, dtype=float)
    return Dataset(X, contents["newsgroups"].ravel().astype(int))


def mfeat(folder: Path, views: Sequence[str] = MFEAT_VIEWS) -> Dataset:
    """Return some of the six views of Duin's handwritten digits, side by side."""
    contents = loadmat(folder / "Handwritten.mat", spmatrix=False)
    parts = [contents["X"][MFEAT_VIEWS.index(view), 0].astype(float) for view in views]
    edges = np.cumsum([0, *(part.shape[1] for part in parts)]).tolist()
    columns = {view: range(edges[i], edges[i + 1]) for i, view in enumerate(views)}
    return Dataset(np.hstack(parts), contents["y"].ravel().astype(int), views=columns)
