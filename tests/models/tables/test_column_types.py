"""Each type of column goes through a saved and loaded table model, and comes out as itself."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal
from polars.testing import assert_frame_equal as assert_polars_equal

from multicond import TableClassifier, TableModel, TableRegressor, load, save
from multicond.models.tables.encoding.fields import Field
from tests.support.column_types import PANDAS, POLARS, typed
from tests.support.messy_table import customers, spending, tiers, tiny, with_gaps

pytestmark = pytest.mark.filterwarnings("error")
PICKS = np.arange(90) % 6
GAPPY_PICKS = np.where(np.arange(90) % 7 == 0, -1, PICKS)
WHOLE = pd.DataFrame({name: typed(name, PICKS) for name in PANDAS}).assign(row=np.arange(90))
GAPPY = WHOLE.assign(**{name: typed(name, GAPPY_PICKS) for name in PANDAS})
every_type = pytest.mark.parametrize("name", PANDAS)


def reloaded(model, folder):
    save(model, folder / "model.npz")
    return load(folder / "model.npz")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return reloaded(tiny(TableModel).fit(WHOLE), tmp_path_factory.mktemp("types"))


@pytest.fixture(scope="module")
def drawn(model):
    return model.sample(40)


@pytest.fixture(scope="module")
def completions(model):
    return [model.impute(GAPPY), *model.impute(GAPPY, draws=1)]


@every_type
def test_values_become_numbers_and_come_back(name):
    for column in WHOLE[name], GAPPY[name]:
        field = Field.of(column)
        numbers = field.to_numbers(column)
        assert_array_equal(np.isnan(numbers), column.isna())
        back = field.to_series(numbers)
        assert back.dtype == column.dtype
        assert back.dropna().tolist() == column.dropna().tolist()


@every_type
def test_samples_have_the_training_type_and_values(name, drawn):
    used = PANDAS[name].cat.remove_unused_categories() if name == "categorical" else PANDAS[name]
    assert drawn[name].dtype == used.dtype
    assert set(drawn[name]) <= set(PANDAS[name])
    assert drawn[name].nunique() > 1


@every_type
def test_imputing_fills_the_gaps_and_nothing_else(name, completions):
    known = GAPPY_PICKS >= 0
    for filled in completions:
        assert filled[name].notna().all()
        assert_series_equal(filled[name][known], GAPPY[name][known], check_exact=True)


def test_a_value_of_any_type_can_be_given(model):
    given = {name: values.tolist()[4] for name, values in PANDAS.items()}
    drawn = model.sample(2, given)
    assert {name: drawn[name].tolist()[1] for name in given} == given


@pytest.mark.parametrize("gap", [None, np.nan, pd.NaT])
def test_a_column_of_nothing_but_gaps_is_filled_in_its_training_type(model, gap):
    names = ["bool", "text", "ordered", "named zone", "timedelta64"]
    filled = model.impute(WHOLE[:3].assign(**dict.fromkeys(names, gap)))
    assert filled[names].notna().all(axis=None)
    assert filled[names].dtypes.to_dict() == WHOLE[names].dtypes.to_dict()


@pytest.mark.parametrize(("name", "zone"), [("named zone", None), ("datetime64[s]", "Asia/Tokyo")])
def test_times_are_filled_though_a_zone_has_come_or_gone_since_fit(model, name, zone):
    changed = GAPPY.assign(**{name: GAPPY[name].dt.tz_localize(zone)})
    assert_series_equal(model.impute(changed)[name], model.impute(GAPPY)[name].dt.tz_localize(zone))


def test_a_filled_object_column_holds_values_like_the_rest(completions):
    filled = completions[0]
    for name in "object int", "Decimal", "date", "object bool":
        assert set(map(type, filled[name])) == {type(PANDAS[name][0])}
    assert {price.as_tuple().exponent for price in filled["Decimal"]} == {-2}


def test_polars_types_come_back_as_themselves(tmp_path):
    whole = POLARS[PICKS].with_row_index()
    gappy = POLARS.select(pl.all().gather(pl.Series(GAPPY_PICKS).replace(-1, None)))
    gappy = gappy.with_row_index().with_columns(pl.col("Float32").fill_null(np.nan))
    model, known = reloaded(tiny(TableModel).fit(gappy), tmp_path), GAPPY_PICKS >= 0
    for filled in model.impute(gappy), model.transform(gappy):
        assert_polars_equal(filled.filter(known), whole.filter(known))
        assert filled.fill_nan(None).null_count().sum_horizontal().item() == 0
    used = pl.Enum([each for each in whole.schema["Enum"].categories if each != "unused"])
    assert model.sample(5).schema == whole.cast({"Enum": used}).schema
    assert model.surprise(gappy).columns == whole.columns


@pytest.mark.parametrize("container", [pl.from_pandas, np.array, lambda X: np.array(X).tolist()])
def test_the_container_makes_no_difference(container):
    X, y = with_gaps(customers(80)).drop(columns="size"), spending(customers(80))
    expected = tiny(TableRegressor).fit(X, y).predict(X)
    assert_array_equal(tiny(TableRegressor).fit(container(X), y).predict(container(X)), expected)


def test_a_masked_entry_is_a_gap(random):
    X, mask = random.normal(size=(60, 3)), random.random((60, 3)) < 0.2
    masked, gappy = np.ma.masked_array(X, mask), np.where(mask, np.nan, X)
    model = tiny(TableRegressor).fit(masked[:, 1:], masked[:, 0])
    expected = tiny(TableRegressor).fit(gappy[:, 1:], gappy[:, 0]).impute(gappy[:, 1:])
    assert_array_equal(model.impute(masked[:, 1:]), expected)


def test_an_array_comes_back_as_an_array_of_its_type(random):
    X = random.normal(size=(40, 3)).astype(np.float32)
    X[::5, 1] = np.nan
    filled = tiny(TableModel).fit(X).impute(X)
    assert filled.dtype == np.float32
    assert np.isfinite(filled).all()
    assert_array_equal(np.where(np.isnan(X), np.nan, filled), X)


def test_an_instant_is_the_same_in_any_zone_unit_or_notation():
    X = customers(80)[["joined", "noise"]]
    model, joined = tiny(TableRegressor).fit(X, spending(customers(80))), X["joined"]
    for other in joined.dt.tz_convert("Asia/Tokyo"), joined.dt.as_unit("s"), joined.astype(str):
        assert_array_equal(model.predict(X.assign(joined=other)), model.predict(X))


def test_the_day_of_the_week_is_learnt():
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=400)})
    is_weekend = days["day"].dt.day_of_week > 4
    model = tiny(TableClassifier, max_iter=10).fit(days[:300], is_weekend[:300])
    with pytest.warns(UserWarning, match="far beyond the training range of 'day'"):
        assert model.score(days[300:], is_weekend[300:]) > 0.95


@pytest.mark.parametrize(
    "labels",
    [
        pl.Series("t", [None, 1, 2] * 20),
        pl.Series("t", [None, False, True] * 20),
        pl.Series("t", [None, "b", "a"] * 20, pl.Enum(["b", "a"])),
    ],
)
def test_a_polars_target_keeps_its_type(labels):
    X = pl.DataFrame({"x": np.arange(60) % 3 + np.arange(60) / 200})
    model = tiny(TableClassifier).fit(X, labels)
    assert repr(model.predict(X[1:3]).tolist()) == repr(labels[1:3].to_list())
    assert model.score(X, labels) == 1
    assert model.sample(3).schema["t"] == labels.dtype


def test_columns_with_two_levels_of_names_keep_them():
    X = with_gaps(customers(60)[["age", "plan"]])
    X.columns = pd.MultiIndex.from_tuples([("a", 1), ("a", 2)])
    model = tiny(TableClassifier).fit(X, tiers(customers(60)))
    for answer in model.impute(X), model.surprise(X), model.explain(X):
        assert_frame_equal(answer.iloc[:, :0], X.iloc[:, :0])
        assert answer.columns.equals(X.columns)
    assert_allclose(model.feature_importances_.sum(), 1)
