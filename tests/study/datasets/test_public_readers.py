"""Each reader of public data, on a tiny made-up file in the format of the real one."""

import io
import tarfile
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import savemat

from multicond.study.datasets import corpora, public, sequences
from multicond.study.datasets.catalogue import PUBLIC
from multicond.study.datasets.rdatasets import AMOUNTS, TASKS


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="ascii")


def cell_column(items):
    """Return what savemat writes as a MATLAB cell array with one column."""
    return np.fromiter(items, object, len(items))[:, None]


def assert_description(data, *, groups=None, is_test=None, views=None, feature_names=None):
    """Check every field but X and y. A field that is not named must be empty."""
    assert (None if data.groups is None else data.groups.tolist()) == groups
    assert (None if data.is_test is None else data.is_test.tolist()) == is_test
    assert data.is_test is None or data.is_test.dtype == bool
    assert data.views == (views or {})
    assert data.feature_names == feature_names


def test_every_reader_has_a_test():
    """Those of the mixed tables are in ``test_tables``."""
    for reader in PUBLIC.keys() - {*TASKS, *AMOUNTS, "sampled_population"}:
        assert any(name.startswith(f"test_{reader}_") for name in globals()), reader


def test_vowel_has_a_speaker_for_every_66_rows(tmp_path):
    for part, rows in ("train", range(132)), ("test", range(132, 198)):
        lines = [f"{name},{row % 11 + 1},{row}.5,-{row}" for name, row in enumerate(rows, 1)]
        write_lines(tmp_path / f"vowel.{part}", ["row.names,y,x.1,x.2", *lines])
    data = public.vowel(tmp_path)
    assert data.X.tolist() == [[row + 0.5, -row] for row in range(198)]
    assert data.y.tolist() == list(range(1, 12)) * 18
    assert_description(
        data, groups=[0] * 66 + [1] * 66 + [2] * 66, is_test=[False] * 132 + [True] * 66
    )


def test_news_w100_has_a_row_for_each_document(tmp_path):
    words_by_documents = sparse.csc_array(np.array([[1, 0, 1], [0, 0, 1]], bool))
    contents = {"documents": words_by_documents, "newsgroups": [[4.0, 1.0, 2.0]]}
    savemat(tmp_path / "20news_w100.mat", contents)
    data = public.news_w100(tmp_path)
    assert (data.X.format, data.X.dtype, data.y.dtype) == ("csr", float, int)
    assert data.X.toarray().tolist() == [[1, 0], [0, 0], [1, 1]]
    assert data.y.tolist() == [4, 1, 2]
    assert_description(data)


@pytest.fixture
def mfeat_folder(tmp_path):
    views = [
        np.array([[1, 2], [11, 12]], "u2"),
        np.array([[3.5], [13.5]]),
        np.array([[-4.0], [-14.0]]),
        np.array([[5.0], [15.0]]),
        np.array([[6, 7, 8], [16, 17, 18]], "u1"),
        np.array([[9.0], [19.0]]),
    ]
    savemat(tmp_path / "Handwritten.mat", {"X": cell_column(views), "y": [[10.0], [1.0]]})
    return tmp_path


def test_mfeat_has_all_six_views_by_default(mfeat_folder):
    data = public.mfeat(mfeat_folder)
    assert data.X.tolist() == [
        [1, 2, 3.5, -4, 5, 6, 7, 8, 9],
        [11, 12, 13.5, -14, 15, 16, 17, 18, 19],
    ]
    assert (data.y.tolist(), data.y.dtype) == ([10, 1], int)
    views = {
        "profile": range(2),
        "fourier": range(2, 3),
        "karhunen": range(3, 4),
        "morphology": range(4, 5),
        "pixels": range(5, 8),
        "zernike": range(8, 9),
    }
    assert_description(data, views=views)


def test_mfeat_puts_chosen_views_in_the_order_given(mfeat_folder):
    data = public.mfeat(mfeat_folder, views=["pixels", "profile"])
    assert data.X.tolist() == [[6, 7, 8, 1, 2], [16, 17, 18, 11, 12]]
    assert data.X.dtype == float
    assert_description(data, views={"pixels": range(3), "profile": range(3, 5)})


def test_wiki_crossmodal_puts_the_image_before_the_text(tmp_path):
    X = np.arange(5 * 138).reshape(5, 138) / 1024
    blocks = {"I_tr": X[:2, :128], "T_tr": X[:2, 128:], "I_te": X[2:, :128], "T_te": X[2:, 128:]}
    savemat(tmp_path / "raw_features.mat", blocks)
    write_lines(tmp_path / "categories.list", ["rivers", "bridges", "moths"])
    write_lines(tmp_path / "trainset_txt_img_cat.list", ["aa-1\tbb\t3", "cc-2.1\tdd\t1"])
    write_lines(tmp_path / "testset_txt_img_cat.list", ["ee-4\tff\t2"] * 3)
    data = public.wiki_crossmodal(tmp_path)
    assert_array_equal(data.X, X)
    assert data.y.tolist() == ["moths", "rivers"] + ["bridges"] * 3
    views = {"image": range(128), "text": range(128, 138)}
    assert_description(data, is_test=[False] * 2 + [True] * 3, views=views)


def test_labelme8_has_counts_and_then_the_roots_of_their_shares(tmp_path):
    files = {
        "test-data.dat": "2 1:36 156:64\n",
        "test-label.dat": "7\n",
        "train-data.dat": "2 0:9 5:16\n" + "1 3:2\n" * 799,
        "train-label.dat": "4\n" + "0\n" * 799,
    }
    with tarfile.open(tmp_path / "images.tgz", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    data = public.labelme8(tmp_path)
    expected = np.zeros((801, 316))
    expected[0, [0, 5, 158, 163]] = 9, 16, 0.6, 0.8
    expected[1:800, [3, 161]] = 2, 1
    expected[800, [1, 156, 159, 314]] = 36, 64, 0.6, 0.8
    assert_allclose(data.X, expected, rtol=1e-15)
    assert data.y.tolist() == [4] + [0] * 799 + [7]
    views = {"words": range(158), "global": range(158, 316)}
    assert_description(data, is_test=[False] * 800 + [True], views=views)


@pytest.fixture
def bydate_folder(tmp_path):
    """Return the folder of news_bydate, with the vocabulary that news_binary also reads."""
    folder = tmp_path / "news_bydate"
    folder.mkdir()
    write_lines(folder / "vocabulary.txt", ["pear", "the", "quince", "apple", "fig", "unused"])
    return folder


def test_news_bydate_keeps_words_of_two_training_documents_but_no_stop_words(bydate_folder):
    # A line is a document, a word and a count, numbered from 1. "quince" is in one training
    # document, "fig" only in test documents, and the last test document has no words.
    files = {
        "train.data": ["1 1 2", "1 2 1", "1 3 5", "2 2 4", "2 4 1", "3 1 1", "3 4 3"],
        "train.label": [2, 1, 2],
        "test.data": ["1 3 1", "1 4 7", "1 5 1", "2 1 6", "2 5 2"],
        "test.label": [1, 1, 2],
        "train.map": ["rec.orchards 2", "sci.jam 1"],
    }
    for name, lines in files.items():
        write_lines(bydate_folder / name, lines)
    data = corpora.news_bydate(bydate_folder)
    assert (data.X.format, data.X.dtype) == ("csr", float)
    assert data.X.toarray().tolist() == [[2, 0], [0, 1], [1, 3], [0, 7], [6, 0], [0, 0]]
    orchards, jam = "rec.orchards", "sci.jam"
    assert data.y.tolist() == [orchards, jam, orchards, jam, jam, orchards]
    assert_description(data, is_test=[False] * 3 + [True] * 3, feature_names=["pear", "apple"])


def test_news_binary_counts_word_ids_but_not_the_length_or_label(bydate_folder):
    folder = bydate_folder.with_name("news_binary")
    folder.mkdir()
    # The first line is the number of documents. Words are numbered from 0.
    write_lines(folder / "binary_train.gml", [3, "5 1 0 2 1 0 2", "3 0 3 1 3", "2 1 3 0"])
    write_lines(folder / "binary_test.gml", [2, "3 0 4 2 3", "1 1 4"])
    data = corpora.news_binary(folder)
    assert (data.X.format, data.X.dtype) == ("csr", float)
    assert data.X.toarray().tolist() == [[2, 0], [0, 2], [1, 1], [0, 1], [0, 0]]
    atheism, religion = "alt.atheism", "talk.religion.misc"
    assert data.y.tolist() == [religion, atheism, religion, atheism, religion]
    assert_description(data, is_test=[False] * 3 + [True] * 2, feature_names=["pear", "apple"])


def test_movie_scale_keeps_words_in_five_reviews_to_a_quarter_of_them(tmp_path):
    # Of 24 reviews, "rare" is in 4, "witty" in 5, "dull" in 6 (a quarter) and "film" in 7.
    reviews = {
        "Dennis+Schwartz": ["witty , witty film ."] * 5 + ["film"],
        "James+Berardinelli": ["dull ."] * 6,
        "Scott+Renshaw": ["rare rare"] * 4 + ["film", "long"],
        "Steve+Rhodes": ["a ."] * 5 + ["short"],
    }
    ratings = np.arange(24).reshape(4, 6) / 25
    for (critic, lines), scores in zip(reviews.items(), ratings, strict=True):
        write_lines(tmp_path / f"subj.{critic}", lines)
        write_lines(tmp_path / f"rating.{critic}", scores)
    data = corpora.movie_scale(tmp_path)
    assert (data.X.format, data.X.dtype) == ("csr", float)
    assert data.X.toarray().tolist() == [[0, 2]] * 5 + [[0, 0]] + [[1, 0]] * 6 + [[0, 0]] * 12
    assert_array_equal(data.y, ratings.ravel())
    assert_description(data, feature_names=["dull", "witty"])

    # "witty" is in fewer reviews than "dull", but has more tokens.
    reduced = corpora.movie_scale(tmp_path, n_words=1, log_ratings=True)
    assert reduced.X.toarray().tolist() == [[2]] * 5 + [[0]] * 19
    assert np.exp(reduced.y) == pytest.approx(1 + ratings.ravel())
    assert_description(reduced, feature_names=["witty"])


@pytest.mark.parametrize(
    ("params", "is_test"),
    [({}, [True, False, True]), ({"training_folds": [3, 9]}, [False, True, False])],
)
def test_ocr_reads_images_row_by_row_and_tests_on_the_other_folds(tmp_path, params, is_test):
    words = []
    for fold, letters in (3, [2, 0, 1]), (0, [25, 14, 14, 12]), (9, [4, 11, 10]):
        # The image of letter n has one pixel set, in row n // 2 and column n % 2.
        images = np.empty((1, len(letters)), object)
        for place, letter in enumerate(letters):
            images[0, place] = np.zeros((16, 8), "u1")
            images[0, place][letter // 2, letter % 2] = 1
        words.append({"fold": fold, "pixels": images, "word": np.array(letters, "u1")})
    savemat(tmp_path / "ocr.mat", {"dataset": cell_column(words)})
    data = sequences.ocr(tmp_path, **params)
    for chain, pixels in zip(data.X, [[8, 0, 1], [97, 56, 56, 48], [16, 41, 40]], strict=True):
        assert_array_equal(chain, np.eye(128, dtype="u1")[pixels], strict=True)
    assert [word.tolist() for word in data.y] == [list("cab"), list("zoom"), list("elk")]
    assert_description(data, is_test=is_test)


def read_conll2000(folder, train, test):
    """Write sentences, each a list of "word tag chunk" lines, and read them back."""
    with zipfile.ZipFile(folder / "conll2000.zip", "w") as archive:
        for part, sentences in ("train", train), ("test", test):
            text = "".join("\n".join(sentence) + "\n\n" for sentence in sentences)
            archive.writestr(f"conll2000/{part}.txt", text)
    return sequences.conll2000(folder)


def test_conll2000_has_a_column_for_each_window_seen_in_training(tmp_path):
    train = [["owls N B-NP", "hoot V B-VP"]]
    data = read_conll2000(tmp_path, train, [["bats N B-NP", "hoot V O"], ["hoot V B-VP"]])
    assert [chain.tolist() for chain in data.y] == [["B-NP", "B-VP"], ["B-NP", "O"], ["B-VP"]]
    assert_description(data, is_test=[False, True, True])

    # The 7 word windows come first, then the 12 tag windows. Each has a column for either training
    # token, except the windows at −2 and at +2, in which both tokens see nothing.
    first = [0, 1, 3, 5, 7, 8, 10, 12, 13, 15, 17, 19, 20, 22, 24, 26, 28, 30, 32]
    second = [0, 2, 4, 6, 7, 9, 11, 12, 14, 16, 18, 19, 21, 23, 25, 27, 29, 31, 33]
    # A window that holds "bats" was never seen, and neither was one with nothing before "hoot".
    bats = [column for column in first if column not in (3, 8, 10)]
    after_bats = [column for column in second if column not in (2, 9)]
    alone = [0, 1, 4, 6, 7, 11, 12, 13, 16, 18, 19, 23, 24, 27, 33]
    for chain, rows in zip(data.X, [[first, second], [bats, after_bats], [alone]], strict=True):
        assert_array_equal(chain.toarray(), [np.isin(range(34), columns) for columns in rows])


def test_conll2000_looks_two_tokens_each_way_within_a_sentence(tmp_path):
    train = [f"{word} N O" for word in "abcdefg"]
    data = read_conll2000(tmp_path, [train], [[*train[:3], "new N O", *train[4:]], train])
    # Of 19 windows, the new word spoils 3 of its own, 2 of a neighbour's and 1 two tokens away.
    assert data.X[1].sum(axis=1).tolist() == [19, 18, 17, 16, 17, 18, 19]
    assert_array_equal(data.X[2].toarray(), data.X[0].toarray())


def test_cora_refs_cuts_segments_at_punctuation_and_drops_repeated_lines(tmp_path):
    # An initial ends no segment. A closing bracket does, and so does a comma inside quotes.
    first = (
        '<author> Q. Wren, </author> <title> "On Moss," </title> <date> (1901) </date> '
        "<volume> 7 </volume> <journal> Bog Notes; </journal> <pages> 12 </pages>"
    )
    write_lines(tmp_path / "tagged_references.txt", [first, "<note> Lost. </note>", first])
    data = sequences.cora_refs(tmp_path)
    fields = ["author", "author", "title", "title", "date", "volume", "journal", "journal", "pages"]
    segments = [f"{field} segment" for field in ("author", "title", "date", "journal", "pages")]
    assert [tree.tolist() for tree in data.y] == [segments + fields, ["note segment", "note"]]
    assert [parents.tolist() for _, parents in data.X] == [
        [-1, 0, 1, 2, 3, 0, 0, 1, 1, 2, 3, 3, 3, 4],
        [-1, 0],
    ]
    nodes = data.X[0][0].toarray()
    tokens = np.split(nodes[5:], [2, 4, 5, 8])
    assert_allclose(nodes[:5], [segment.mean(axis=0) for segment in tokens])
    assert_description(data)


def test_cora_refs_describes_a_token_and_its_neighbours(tmp_path):
    lines = ["<journal> Ferns, </journal> <date> (1987) </date>", "<note> ferns 2001 </note>"]
    write_lines(tmp_path / "tagged_references.txt", lines)
    data = sequences.cora_refs(tmp_path)
    # The columns, in order, each with its value for: Ferns,  (1987)  ferns  2001
    columns = {
        "eighth=0": [1, 0, 1, 0],
        "eighth=4": [0, 1, 0, 1],
        "end=000": [0, 1, 0, 1],
        "end=rns": [1, 0, 1, 0],
        "mark=": [0, 0, 1, 1],
        "mark=)": [0, 1, 0, 0],
        "mark=,": [1, 0, 0, 0],
        "shape-1=": [1, 0, 1, 0],
        "shape-1=Aa,": [0, 1, 0, 0],
        "shape-1=a": [0, 0, 0, 1],
        "shape0=(0)": [0, 1, 0, 0],
        "shape0=0": [0, 0, 0, 1],
        "shape0=Aa,": [1, 0, 0, 0],
        "shape0=a": [0, 0, 1, 0],
        "shape1=": [0, 1, 0, 1],
        "shape1=(0)": [1, 0, 0, 0],
        "shape1=0": [0, 0, 1, 0],
        "start=000": [0, 1, 0, 1],
        "start=fer": [1, 0, 1, 0],
        "word-1=": [1, 0, 1, 0],
        "word-1=ferns": [0, 1, 0, 1],
        "word0=0000": [0, 1, 0, 1],
        "word0=ferns": [1, 0, 1, 0],
        "word1=": [0, 1, 0, 1],
        "word1=0000": [1, 0, 1, 0],
    }
    tokens = np.vstack([features.toarray()[-2:] for features, _ in data.X])
    assert tokens.T.tolist() == list(columns.values())
