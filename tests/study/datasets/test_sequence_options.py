"""The rotation of the handwritten words' folds, and the upper level of the citations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from multicond.study.datasets import sequences
from multicond.utils.errors import InputError

TOKENS = ["Q.", "Wren,", "P.", "Finch.", '"On', 'Moss,"', "Bog", "Notes,", "7"]


def test_each_repeat_moves_the_training_folds_on(tmp_path):
    words, images = np.empty((10, 1), object), np.empty((1, 3), object)
    images[0] = [np.zeros((16, 8), "u1")] * 3
    for fold in range(10):
        words[fold, 0] = {"fold": fold, "pixels": images, "word": np.arange(3, dtype="u1")}
    savemat(tmp_path / "ocr.mat", {"dataset": words})
    for repeat, folds in (0, [0, 8]), (1, [1, 9]), (3, [1, 3]):
        data = sequences.ocr(tmp_path, [0, 8], repeat)
        assert np.flatnonzero(~data.is_test).tolist() == folds


def citation(folder, fields, levels=2):
    line = " ".join(f"<{f}> {token} </{f}>" for f, token in zip(fields, TOKENS, strict=True))
    (folder / "tagged_references.txt").write_text(line)
    data = sequences.cora_refs(folder, levels)
    return data.X[0][0].toarray(), data.X[0][1].tolist(), data.y[0].tolist()


def test_a_sentence_is_the_parent_of_a_chain_of_its_segments(tmp_path):
    nodes, parents, labels = citation(tmp_path, "aaaattjjv")
    assert parents == [-1, 0, 1, 0, 3, 1, 2, 6, 3, 3, 4, 4, 5, 5, 6, 6, 7]
    assert labels[:8] == [*(f"{f} sentence" for f in "atj"), *(f"{f} segment" for f in "aatjv")]
    assert_allclose(nodes[:3], [part.mean(axis=0) for part in np.split(nodes[8:], [4, 6])])
    assert_allclose(nodes[3:], citation(tmp_path, "aaaattjjv", levels=1)[0])


def test_the_tree_and_its_features_do_not_depend_on_the_labels(tmp_path):
    one, other = citation(tmp_path, "aaaattjjv"), citation(tmp_path, "vtvtvtvtv")
    assert_allclose(one[0], other[0])
    assert one[1] == other[1]
    with pytest.raises(InputError, match="1 or 2 inner levels"):
        citation(tmp_path, "aaaattjjv", levels=3)
