"""The data of the stored models in ``tests/fixtures``, and the questions that they are asked."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)

from multicond import (
    LatentMaxMarginTagger,
    MaxMarginClassifier,
    MaxMarginTagger,
    MedLDAClassifier,
    MedLDARegressor,
    TableClassifier,
    TableModel,
    TableRegressor,
    TopicModel,
)
from tests.support.column_types import typed

FOLDER = Path(__file__).parents[1] / "fixtures" / "format2"
COLUMNS = [
    *["float32", "Int16", "sparse", "Decimal", "boolean", "text", "text and numbers", "bytes"],
    *["UUID", "ordered", "categorical time", "categorical span", "categorical date"],
    *["categorical Decimal", "cut", "period", "time of day", "date", "named zone", "offset"],
    *["timedelta64", "arrow decimal"],
]


def rows(n_rows):
    """Rows made by arithmetic, since a generator's stream may change between releases of NumPy."""
    i = np.arange(n_rows)
    columns = {
        name: typed(name, np.where((i + j) % 7 == 0, -1, (i + (i // 6 + j) % 5 // 4) % 6))
        for j, name in enumerate(COLUMNS)
    }
    return pd.DataFrame(columns | {7: i % 6 + np.sin(i), ("a", 1): np.where(i % 6 < 2, np.nan, i)})


def answers(model):
    """Everything that a model says of three rows, as lists of numbers."""
    X = rows(3)
    found = {
        "score_samples": model.score_samples(X),
        "surprise": model.surprise(X),
        "impute": model.schema_.read(model.impute(X)),
    }
    for name in "predict_proba", "predict_interval", "explain":
        if hasattr(model, name):
            found[name] = getattr(model, name)(X)
    return {name: np.asarray(answer, float).round(6).tolist() for name, answer in found.items()}


def sales(start=0, stop=400):
    """Rows with a time, a many-level column and a text, and an amount that follows them all."""
    i = np.arange(start, stop)
    shop, is_broken, wave = i * 7 % 23, i * i % 7 < 2, np.sin(i * i)
    notes = [
        f"parcel {j} came {'broken' if b else 'intact'} today"
        for j, b in zip(i, is_broken, strict=True)
    ]
    X = pd.DataFrame({"day": i, "shop": [f"s{j}" for j in shop], "note": notes, "wave": wave})
    X["size"] = np.array(["S", "M", "L"])[i % 3]
    y = i / 40 + 2 * (shop % 4) - 5 * is_broken + 3 * (wave > 0.3) + (i % 3 == 1) + np.cos(i**3)
    return X, y


def on_sales(estimator, **parameters):
    X, y = sales()
    y = (
        np.array(["low", "mid", "top"])[np.digitize(y, [5, 10])]
        if estimator is TableClassifier
        else y
    )
    model = estimator(8, n_folds=2, max_iter=3, tree_share=0.5, random_state=0, **parameters)
    return model.fit(X, y, times="day")


TABLE_PREDICTORS = {
    "TableClassifier-trees": lambda: on_sales(TableClassifier, class_weight="balanced"),
    "TableRegressor-trees": lambda: on_sales(TableRegressor),
}


def predictor_answers(model):
    """What a predictor says of the last training rows and the first later ones, with some gaps."""
    X = sales(397, 403)[0].mask(np.eye(6, 5, dtype=bool))
    names = "predict_proba", "predict_interval", "explain"
    found = {name: getattr(model, name)(X) for name in names if hasattr(model, name)}
    return {name: np.asarray(answer, float).round(6).tolist() for name, answer in found.items()}


def bookings(n_rows=240):
    """Rows with a rule of every kind, a rare category, an identifier and ordinary gaps."""
    i = np.arange(n_rows)
    start = pd.Series(pd.bdate_range("2020-01-01", periods=997)[i * 389 % 997])
    nights, rate, is_member = 1 + i * 5 % 7, (90 + 40 * np.sin(i * i)).round(2), i * i % 11 < 4
    fee = np.where(is_member, (30 + 20 * np.cos(i**3)).round(2), np.nan)
    return pd.DataFrame(
        {
            "key": [f"K{j:04}" for j in i],
            "land": "NL",
            "city": [f"city {j % 9}" if j > 2 else "Atlantis" for j in i],
            "region": [f"region {j % 3}" for j in i],
            "start": start,
            "weekday": start.dt.day_name(),
            "end": start + pd.to_timedelta(1 + i * i % 13, "D"),
            **{name: i // 5 % 3 == k for k, name in enumerate(["single", "double", "suite"])},
            "nights": np.where(i % 10 == 3, np.nan, nights),
            "rate": rate,
            "cost": (nights * rate).round(2),
            "member": is_member,
            "fee": fee,
            "total": (nights * rate + np.nan_to_num(fee)).round(2),
        }
    )


def with_rules():
    model = TableModel(4, identifiers=["key"], n_folds=2, max_iter=1, random_state=0)
    return model.fit(bookings())


def rule_answers(model):
    X = bookings(8)
    return {
        "rules": list(map(str, model.rules_)),
        "broken": model.broken_rules(X.assign(total=X["total"][::-1].to_numpy())).sum().tolist(),
        "filled": model.impute(X.assign(total=None))["total"].tolist(),
        "scored": model.surprise(X)["city"].notna().tolist(),
    }


PLACES, PEOPLE = ["Oslo", "Lima", "New York"], ["Ann Lee", "Bo"]
SUBJECTS = [["rain", "wind", "cloud"], ["goal", "team", "match"], ["bread", "salt", "soup"]]
TEXTS = [f"The {SUBJECTS[i % 3][i // 3 % 3]} and {SUBJECTS[i % 3][i // 9 % 3]}" for i in range(36)]
LABELS = np.array(["weather", "sport", "food"] * 12)


def sentences():
    """Return sentences as feature dicts, and their BIO tags."""
    X, y = [], []
    for i in range(12):
        person, place = PEOPLE[i % 2].split(), PLACES[i % 3].split()
        X.append([{"word": w, "length": len(w) / 5} for w in [*person, "saw", *place]])
        y.append([*["B-PER", "I-PER"][: len(person)], "O", *["B-LOC", "I-LOC"][: len(place)]])
    return X, y


SHORT = {"max_iter": 5, "random_state": 0}
NEWER_MODELS = {
    "MaxMarginTagger": lambda: MaxMarginTagger(scheme="BIO", **SHORT).fit(*sentences()),
    "LatentMaxMarginTagger": lambda: LatentMaxMarginTagger(2, scheme="BIO", **SHORT).fit(
        *sentences()
    ),
    "TopicModel": lambda: TopicModel(3, **SHORT).fit(TEXTS),
    "MedLDAClassifier": lambda: MedLDAClassifier(4, n_chains=2, **SHORT).fit(TEXTS, LABELS),
    "MedLDARegressor": lambda: MedLDARegressor(3, **SHORT).fit(TEXTS, np.arange(36) % 3),
}


def newer_answers(model):
    """What a tagger says of two sentences, or a topic model of three texts."""
    if hasattr(model, "predict_marginals"):
        X = sentences()[0][:2]
        words = model.predict(X)
        numbers = [list(token.values()) for each in model.predict_marginals(X) for token in each]
    else:
        words = model.describe_topics(n_words=2)["words"].tolist()
        name = next(n for n in ("predict_proba", "predict", "transform") if hasattr(model, n))
        numbers = getattr(model, name)(TEXTS[:3])
    return {"words": words, "numbers": np.round(numbers, 7).tolist()}


def orders():
    """A table with gaps, a rare category and texts."""
    i = np.arange(36)
    return pd.DataFrame(
        {
            "price": np.where(i % 7 == 0, np.nan, i % 3 + np.sin(i)),
            "count": i % 5,
            "shop": np.where(i == 4, "rare", np.array(["north", "south", np.nan], object)[i % 3]),
            "note": TEXTS,
            "serial": i,
            "weight": np.cos(i),
            "is_paid": i % 2 * 1.0,
        }
    )


def pipeline():
    """A pipeline for ``orders``, with every step of scikit-learn's that a file can hold."""
    one_hot = OneHotEncoder(
        drop="first", min_frequency=2, handle_unknown="infrequent_if_exist", dtype=np.float32
    )
    columns = ColumnTransformer(
        [
            (
                "filled",
                make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()),
                ["price"],
            ),
            ("whole", RobustScaler(), make_column_selector("^c", dtype_include=np.number)),
            ("bounded", make_pipeline(MinMaxScaler(), "passthrough", Normalizer()), [1, 5]),
            ("one_hot", one_hot, ["shop"]),
            ("ordinal", OrdinalEncoder(encoded_missing_value=-1), slice(2, 3)),
            ("tf_idf", TfidfVectorizer(stop_words="english"), "note"),
            (
                "pairs",
                make_pipeline(
                    CountVectorizer(ngram_range=(2, 2), max_features=4), TfidfTransformer()
                ),
                "note",
            ),
            ("unused", "drop", ["serial"]),
        ],
        remainder="passthrough",
    )
    return make_pipeline(columns, MaxAbsScaler(), MaxMarginClassifier(random_state=0))


def pipeline_answers(model):
    X = orders()[:5]
    return {
        "names": model[:-1].get_feature_names_out().tolist(),
        "scores": model.decision_function(X).round(9).tolist(),
    }
