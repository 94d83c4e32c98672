"""What a sample and a model file must not give away."""

import uuid
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from multicond import TableClassifier, TableModel, TableRegressor, load, save
from multicond.models.tables.encoding.patterns import Pattern
from multicond.models.tables.synthesis.from_mixtures import infer_n_rows
from tests.support.messy_table import tiny

R = np.random.default_rng(0)
JOBS = ["nurse"] * 150 + ["clerk"] * 135 + ["pilot"] * 5 + ["judge"] * 4 + ["spy"] * 4
STAFF = pd.DataFrame(
    {
        "job": [*JOBS, "bishop", "mayor"],
        "pay": np.r_[R.lognormal(10, 0.3, 299).round(2), 9_876_543.21],
        "bonus": np.where(R.random(300) < 0.6, 0, R.gamma(3, 900, 300).round(2)),
        "age": np.r_[R.integers(20, 61, 299), 67],
    }
)
RARE = ["judge", "spy", "bishop", "mayor"]


@cache
def model():
    return tiny(TableModel).fit(STAFF)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def stored(fitted, path):
    """Return a file's header, and all its numbers."""
    save(fitted, path)
    arrays = dict(np.load(path))
    return str(arrays.pop("header")), np.concatenate([each.ravel() for each in arrays.values()])


def test_a_rare_category_is_neither_stored_nor_drawn(path):
    header, _ = stored(model(), path)
    assert [job for job in [*RARE, "pilot"] if job in header] == ["pilot"]
    shares = load(path).sample(4000)["job"].value_counts(normalize=True)
    assert set(shares.index) == {"nurse", "clerk", "pilot", "(rare)"}
    assert shares["(rare)"] == pytest.approx(10 / 300, abs=0.01)


def test_min_count_moves_the_limit_and_weights_do_not():
    assert set(tiny(TableModel, min_count=1).fit(STAFF).sample(3000)["job"]) == set(STAFF["job"])
    assert "pilot" not in set(tiny(TableModel, min_count=6).fit(STAFF).sample(3000)["job"])
    weighted = tiny(TableModel).fit(STAFF, sample_weight=np.full(300, 1000))
    assert not weighted.sample(3000)["job"].isin(RARE).any()


def test_a_rare_category_informs_predictions_as_if_it_were_stored(path):
    X, y = STAFF[["job", "age"]], 0.5 * (STAFF["job"] == "spy") + STAFF["age"] / 100
    save(tiny(TableRegressor, max_iter=10).fit(X, y), path)
    predictions = load(path).predict(X)
    assert_array_equal(
        predictions, tiny(TableRegressor, max_iter=10, min_count=1).fit(X, y).predict(X)
    )
    assert predictions[X["job"] == "spy"].min() > predictions[X["job"] == "judge"].max()


def test_a_user_who_has_a_rare_category_can_give_it_and_gets_it_back():
    assert set(model().sample(50, {"job": ["spy", "mayor"]})["job"]) == {"spy", "mayor"}
    assert set(model().sample(5, {"job": "(rare)"})["job"]) == {"(rare)"}
    rows = pd.DataFrame(
        {"job": ["spy", "judge", *[None] * 400], "pay": None, "bonus": None, "age": 40}
    )
    (filled,) = model().impute(rows, draws=1)
    assert set(filled["job"]) - {"pilot", "(rare)"} == {"nurse", "clerk", "spy", "judge"}


def test_unused_categories_and_those_of_dropped_rows_are_not_stored_but_classes_are(path):
    X = STAFF[["age"]].assign(job=pd.Categorical(STAFF["job"], [*set(STAFF["job"]), "absent"]))
    y = np.where(np.arange(300) < 2, "seldom", "usual")
    header, _ = stored(tiny(TableClassifier).fit(X, y, STAFF["job"] != "clerk"), path)
    assert [word for word in ("absent", "clerk", "nurse", "seldom") if word in header] == [
        "nurse",
        "seldom",
    ]
    assert set(load(path).sample(3)["job"].cat.categories) == {"nurse", "pilot", "(rare)"}
    assert set(load(path).sample(3, {"target": "seldom"})["target"]) == {"seldom"}


@pytest.mark.parametrize(("dtype", "placeholder"), [("int64", -1), ("uint8", 255)])
def test_a_rare_code_gets_a_number_that_no_row_has(dtype, placeholder):
    codes = STAFF[["age"]].assign(code=pd.factorize(STAFF["job"])[0].astype(dtype))
    drawn = tiny(TableModel, categorical_features=["code"]).fit(codes).sample(2000)["code"]
    assert (set(drawn), drawn.dtype) == ({0, 1, 2, placeholder}, dtype)


def test_numbers_that_one_row_holds_are_blurred_and_common_ones_are_not():
    drawn = model().sample(20_000)
    assert drawn["pay"].isin(STAFF["pay"]).mean() < 0.002
    assert drawn["pay"].between(STAFF["pay"].min(), STAFF["pay"][:-1].max(), "neither").all()
    assert 60 <= drawn["age"].max() < 67
    assert drawn["bonus"].eq(0).mean() == pytest.approx(STAFF["bonus"].eq(0).mean(), abs=0.02)
    assert drawn["bonus"][drawn["bonus"] > 0].isin(STAFF["bonus"]).mean() < 0.002


def test_a_column_with_one_known_cell_does_not_repeat_it(path):
    lone = STAFF.assign(mail=["ann@example.org", *[None] * 299], debt=[123.45, *[np.nan] * 299])
    fitted = tiny(TableModel).fit(lone)
    assert "example" not in stored(fitted, path)[0]
    assert fitted.sample(50)["debt"].isna().all()
    assert fitted.impute(lone)["debt"].count() == 1


@pytest.mark.parametrize("by_groups", [False, True])
def test_the_rows_of_one_person_count_once(by_groups, path, random):
    person = np.arange(800) // 8
    visits = STAFF.iloc[person + 100][["job", "pay"]].assign(
        mail=[f"user{each}@example.org" for each in person], ward=random.choice(list("abc"), 800)
    )
    visits = visits.assign(x=random.random(800)) if by_groups else visits.assign(patient_id=person)
    fitted = tiny(TableModel).fit(visits, groups=person if by_groups else None)
    assert "example" not in stored(fitted, path)[0]
    drawn = fitted.sample(1000)
    assert (set(drawn["mail"]), set(drawn["job"])) == ({"(rare)"}, {"nurse", "clerk"})
    assert drawn["pay"].isin(visits["pay"]).mean() < 0.01
    assert set(drawn["ward"]) == set("abc")


def test_identifiers_are_new_and_unique_and_are_not_stored(path, random):
    accounts = random.choice(10**7, 300, replace=False) + 5 * 10**7
    table = STAFF.assign(
        key=[f"K-{i:05}" for i in range(300)],
        number=accounts,
        patient_id=[f"p{i % 30:03}" for i in range(300)],
        ticket=np.arange(300) * 7,
    )
    with pytest.warns(UserWarning, match="set aside") as caught:
        fitted = tiny(TableModel, identifiers=["ticket"]).fit(table)
    assert "identifiers, and are set aside: 'number'." in str(caught[0].message)
    header, numbers = stored(fitted, path)
    assert not np.isin(accounts, numbers).any()
    assert [each for each in ("K-00017", "p017") if each in header] == []
    drawn = load(path).sample(500)
    for name, pattern in {"key": r"K-\d{5}", "number": r"\d{8}", "patient_id": r"p\d{3}"}.items():
        assert drawn[name].astype(str).str.fullmatch(pattern).all()
    for name in "key", "number", "patient_id", "ticket":
        assert (drawn[name].is_unique, drawn[name].dtype) == (True, table[name].dtype)
        assert not drawn[name].isin(table[name]).any()


@pytest.mark.filterwarnings("error")
def test_long_measurements_and_times_are_not_taken_for_identifiers(random):
    table = STAFF.assign(
        worth=10**7 + 10**5 * STAFF["age"] + random.integers(10**5, size=300),
        price=random.integers(10**7, 5 * 10**7, 300),
        logged=1_700_000_000 + random.integers(10**7, size=300),
        serial=random.integers(10**7, 10**8, 300),
    )
    drawn = tiny(TableModel, identifiers={"serial": False}).fit(table).sample(300)
    for name in "worth", "price", "logged", "serial":
        assert drawn[name].between(table[name].min(), table[name].max()).all()


@pytest.mark.parametrize(
    ("values", "n_drawn", "pattern"),
    [
        ([f"user{i}@example.org" for i in range(1200)], 5000, r"user\d+@example\.org"),
        (list(range(1, 1000)), 20_000, r"[1-9]\d+"),
        ([uuid.UUID(bytes=R.bytes(16), version=4) for _ in range(99)], 99, r"[\da-f-]{14}4.{21}"),
        ([f"{a}{b}{c} 7" for a in "ÉAB" for b in "xyz" for c in "éo"], 99, r"[A-Z][a-z]{2} 7"),
        (["a-1", "bb", "c.c", "dddd", "e e", "f"], 99, r"\d+"),
    ],
    ids=["mail", "counter", "uuid", "accents", "no pattern"],
)
def test_a_pattern_never_gives_a_real_value_even_when_it_runs_out(values, n_drawn, pattern, random):
    drawn = Pattern.of(values).draw(n_drawn, random)
    assert len(set(drawn) - set(values)) == n_drawn
    assert type(drawn[0]) is type(values[0])
    assert pd.Series(map(str, drawn)).str.fullmatch(pattern).all()


def test_a_model_stored_without_a_sequence_draws_privately_too():
    old = tiny(TableModel, min_count=1).fit(STAFF).set_params(min_count=5)
    old.sequence_ = None
    assert infer_n_rows(old.schema_.columns) == 300
    drawn = old.sample(3000, {"age": slice(30, 50)})
    assert set(drawn["job"]) == {"nurse", "clerk", "pilot", "(rare)"}
    assert drawn["pay"].isin(STAFF["pay"]).mean() < 0.01
    assert drawn["pay"].median() == pytest.approx(STAFF["pay"].median(), rel=0.05)
