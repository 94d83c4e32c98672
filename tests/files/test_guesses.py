"""What a file's label is taken to hold, and which of its columns are taken for identifiers."""

import numpy as np
import pandas as pd
import pytest

from multicond.files.reading import read_sheet
from multicond.files.roles import Roles, assign_roles
from multicond.files.sheet import ReadingOptions
from multicond.utils.errors import InputError

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=300).round(2)
PERSON, COIN = np.arange(300) // 5, RANDOM.choice(["u", "v"], 300)
OF_PERSON, SHUFFLED = X[PERSON], RANDOM.permutation(300)
AGE = np.sort(RANDOM.integers(0, 60, 300))


def prepared(folder, label="y", roles=None, **columns):
    pd.DataFrame({"x": X, "y": COIN} | columns).to_csv(folder / "a.csv", index=False)
    sheet = read_sheet(folder / "a.csv", [], ReadingOptions())
    return assign_roles(sheet, Roles(label, **roles or {}), ReadingOptions())


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.rint(40 + 10 * X), "numbers"),
        ((37 + 0.6 * X).round(1), "numbers"),
        ([f"{round(20 + 5 * each) * 49.99:.2f} €" for each in X], "numbers"),
        (RANDOM.geometric(0.2, 300) - 1, "numbers"),
        (np.arange(300) % 20, "classes"),
        ([f"{each:03}" for each in np.rint(40 + 10 * X).astype(int)], "classes"),
        (np.clip(np.rint(5 + 2 * X), 0, 10), "classes"),
    ],
    ids=["ages", "decimals", "prices", "counts", "numbered", "padded", "grades"],
)
def test_many_ordered_numbers_are_numbers(tmp_path, y, task):
    assert prepared(tmp_path, y=y).task == task


def test_each_guess_can_be_overruled(tmp_path):
    ages = np.rint(40 + 10 * X)
    assert prepared(tmp_path, y=ages).notices[-1].endswith("give --task classes.")
    assert prepared(tmp_path, y=ages, roles={"task": "classes"}).labels.nunique() == len(set(ages))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["0", "1", "NA"], [0, 1, None]),
        (["1.5", "2.5", "1.50"], ["1.5", "2.5", "1.5"]),
        (["EU", "US", "NA"], ["EU", "US", "NA"]),
        (["01", "1", "001"], ["01", "1", "001"]),
    ],
)
def test_a_label_of_numbers_is_read_as_any_column_of_numbers_is(tmp_path, cells, labels):
    found = prepared(tmp_path, y=cells * 100).labels[:3]
    assert [None if pd.isna(each) else each for each in found] == labels


@pytest.mark.parametrize("label", ["y", None])
@pytest.mark.parametrize(
    "values",
    [AGE, np.sort(RANDOM.integers(20_000, 90_000, 300)), np.sort(RANDOM.integers(400, 1200, 300))],
    ids=["from 0 with repeats", "all different", "close together"],
)
def test_a_sorted_measurement_is_kept(tmp_path, values, label):
    table = prepared(tmp_path, label, n=values, follows=1000 * values + 500 * X)
    assert table.features["n"].tolist() == values.tolist()
    assert table.groups is None


@pytest.mark.parametrize(
    "columns",
    [
        {"n": np.sort(RANDOM.choice(3000, 300, replace=False)), "y": np.sort(COIN)},
        {"orderID": RANDOM.choice(10**6, 300, replace=False)},
    ],
    ids=["sorted like the label", "by its name"],
)
def test_an_identifier_that_is_no_counter_is_left_out(tmp_path, columns):
    assert list(prepared(tmp_path, **columns).features) == ["x"]


@pytest.mark.parametrize(
    "columns",
    [
        {"n": 7 * PERSON + 100, "x": OF_PERSON + X / 20},
        {"n": PERSON + 1, "y": COIN[PERSON]},
        {"n": PERSON + 1, "y": np.where(PERSON < 30, "u", "v")},
        {"Patient": [f"P{each}" for each in PERSON[SHUFFLED]]},
        {"patientid": PERSON[SHUFFLED]},
        {"sample_id": PERSON[SHUFFLED], "y": COIN[PERSON[SHUFFLED]]},
        {"n": [f"k{each % 200}" for each in SHUFFLED]},
    ],
    ids=["alike", "one label", "sorted label", "person", "number", "code", "mostly distinct"],
)
def test_an_identifier_that_repeats_groups_the_rows(tmp_path, columns):
    (name, values), table = next(iter(columns.items())), prepared(tmp_path, **columns)
    assert name not in table.features
    assert table.groups.tolist() == pd.factorize(pd.Series(values))[0].tolist()
    assert f"groups, by {name!r}." in table.notices[-1]
    assert prepared(tmp_path, roles={"keep": [name]}, **columns).groups is None


@pytest.mark.parametrize(
    "columns",
    [
        {"income_per_person": RANDOM.choice(10**5, 300, replace=False)},
        {"body_mass_index": np.rint(25 + 4 * X)},
        {"n_employee": RANDOM.integers(40, size=300)},
        {"subject": RANDOM.choice(list("abcdefghijkl"), 300)},
        {"n": 2000 + np.arange(300) // 10, "x": X[np.arange(300) // 10]},
        {"n": np.sort(RANDOM.choice(10**5, 300, replace=False)), "y": np.sort(COIN)},
    ],
    ids=["per person", "an index", "a count", "courses", "years", "decides the label"],
)
def test_a_measurement_that_resembles_an_identifier_is_kept_as_it_is(tmp_path, columns):
    (name, values), table = next(iter(columns.items())), prepared(tmp_path, **columns)
    assert table.features[name].tolist() == values.tolist()
    assert table.groups is None


def test_a_shops_number_is_a_category_and_a_time_groups_nothing(tmp_path):
    assert prepared(tmp_path, shop_id=PERSON).features.shop_id.tolist() == list(map(str, PERSON))
    columns = {"t": np.arange(300), "shop": PERSON + 1, "patient": PERSON[SHUFFLED], "x": OF_PERSON}
    table = prepared(tmp_path, roles={"time": "t"}, **columns)
    assert list(table.features) == ["x", "t", "shop"]
    assert table.features.shop.tolist() == list(map(str, PERSON + 1))
    assert table.groups is None


def test_free_text_is_kept_only_beside_a_label_and_another_column(tmp_path):
    notes, mails = [f"it came in {i} days" for i in range(300)], [f"a.b{i}@c.org" for i in SHUFFLED]
    table = prepared(tmp_path, note=notes, mail=mails, who=[f"Lee{i}, Ann Marie" for i in SHUFFLED])
    assert list(table.features) == ["x", "note"]
    assert "Texts (1): 'note'." in table.notices
    assert "note" not in prepared(tmp_path, None, note=notes).features
    with pytest.raises(InputError, match=r"needs another column.*use --text"):
        prepared(tmp_path, x=notes)


@pytest.mark.parametrize(
    ("label", "roles", "message"),
    [
        ("y", {"positive": "w"}, "--positive is 'w', but the classes are 'u', 'v'"),
        ("x", {"positive": "1"}, "'x' holds numbers"),
        ("x", {"time": "y"}, "--time needs dates or numbers"),
        (None, {"time": "x"}, "--time needs a --label"),
    ],
)
def test_a_wrong_time_or_positive_class_is_refused(tmp_path, label, roles, message):
    with pytest.raises(InputError, match=message):
        prepared(tmp_path, label, roles)
