"""Readers of the public data sets, each given the folder that holds its files."""

import io
import tarfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import loadmat
from sklearn.datasets import load_svmlight_file

from multicond.study.datasets.dataset import Dataset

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


def wiki_crossmodal(folder: Path) -> Dataset:
    """Return Wikipedia articles as 128 shares of visual words, then 10 shares of text topics."""
    contents = loadmat(folder / "raw_features.mat", spmatrix=False)
    X = np.block([[contents[f"{view}_{part}"] for view in "IT"] for part in ("tr", "te")])
    names = np.array((folder / "categories.list").read_text("ascii").split())
    lists = (folder / f"{part}set_txt_img_cat.list" for part in ("train", "test"))
    y = names[np.concatenate([np.loadtxt(path, int, usecols=2) for path in lists]) - 1]
    views = {"image": range(128), "text": range(128, 138)}
    return Dataset(X, y, is_test=np.arange(len(y)) >= len(contents["I_tr"]), views=views)


def labelme8(folder: Path) -> Dataset:
    """Return counts of 158 visual words, then their square-rooted shares as global features."""
    with tarfile.open(folder / "images.tgz") as archive:
        files = {Path(m.name).name: archive.extractfile(m) for m in archive if m.isfile()}
        data, labels = (
            b"".join(
                file.read() for part in ("train", "test") if (file := files[f"{part}-{kind}.dat"])
            )
            for kind in ("data", "label")
        )
    # A line is its number of words and then word:count pairs, which is SVMlight's form.
    counts = load_svmlight_file(io.BytesIO(data), n_features=158, zero_based=True)[0].toarray()
    X = np.hstack([counts, np.sqrt(counts / counts.sum(axis=1, keepdims=True))])
    views = {"words": range(158), "global": range(158, 316)}
    return Dataset(X, np.array(labels.split(), int), is_test=np.arange(len(X)) >= 800, views=views)
