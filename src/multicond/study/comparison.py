"""The experiment that ``multicond compare`` writes for a user's table."""

from functools import partial

import pandas as pd

from multicond.data.tables import Roles, Table
from multicond.study.spec import (
    Experiment,
    Export,
    FigureSpec,
    FileData,
    Grid,
    Method,
    Split,
    Step,
    TuningRule,
)

TABLE_FILE, MODEL_FILE = "compared.parquet", "model.npz"
OBJECTIVES = ("joint", "conditional", "hybrid")
LARGE_ROWS = 1500
"""From here on one validation part is precise enough, and replaces cross-validation."""
WIDE_COLUMNS = 40
"""Beyond this, a full covariance for each of several components is too slow to search."""
VERY_WIDE_COLUMNS = 150


def comparison(table: Table, roles: Roles, title: str, quick: bool) -> Experiment:
    """Return the experiment: our models and two baselines, each with a grid."""
    is_large = table.labels.count() >= LARGE_ROWS
    if roles.text is None:
        methods, gaps = _table_methods(table.features, is_large), "error_with_gaps"
        criterion, in_words = "brier", "the Brier score"
    else:  # MedLDA gives no probabilities to score.
        methods, gaps = _text_methods(roles.text), "error_without_words"
        criterion = in_words = "accuracy"
    ours = [name for name, method in methods.items() if method.estimator.startswith("multicond.")]
    protocol = (
        "A quarter of the labelled rows were held out for testing. Settings were chosen on the "
        f"rest, by {in_words} in validation."
    )
    return Experiment(
        format=1,
        title=title,
        description="\n".join([*table.account, protocol]),
        data=[FileData(file=TABLE_FILE, label=roles.label, group=roles.group)],
        split=Split(test=0.25, validation=0.25) if is_large or quick else Split(test=0.25, folds=3),
        tuning=TuningRule(metric=criterion, restarts=1),
        methods={name: _first_setting(each) if quick else each for name, each in methods.items()},
        metrics=["accuracy", "error", "log_loss", "brier", "calibration", gaps],
        conclude=True,
        export=Export(file=MODEL_FILE, methods=ours),
        figures=_figures(gaps),
    )


def _first_setting(method: Method) -> Method:
    grid = [{name: values[:1] for name, values in each.items()} for each in method.grid or []]
    return method.model_copy(update={"grid": grid[:1], "restarts": 1})


def _table_methods(features: pd.DataFrame, is_large: bool) -> dict[str, Method]:
    encode = Step(estimator="multicond.preprocessing.TableEncoder")
    width = sum(1 if cells.dtype.kind == "f" else cells.nunique() for _, cells in features.items())
    ridges = [0.02] if is_large else [0.02, 0.5]
    grid: list[Grid] = [{"covariance_type": ["diag"], "n_components": [2, 4]}]
    if width <= VERY_WIDE_COLUMNS:
        sizes = [2, 1] if width <= WIDE_COLUMNS else [1]
        grid = [
            {"covariance_type": ["full"], "n_components": sizes, "covariance_ridge": ridges},
            {"covariance_type": ["tied"], "n_components": sizes[:1], "covariance_ridge": ridges},
            *grid,
        ]
    ours = {
        objective: Method(
            label=f"{objective.capitalize()} mixture",
            steps=[encode],
            estimator="multicond.MixtureClassifier",
            params={"objective": objective, "max_iter": 100, "tol": 1e-4},
            grid=grid,
            select="training_objective",
            restarts=3,
        )
        for objective in OBJECTIVES
    }
    fill_and_scale = ["sklearn.impute.SimpleImputer", "sklearn.preprocessing.StandardScaler"]
    boosting = Method(
        label="Gradient boosting",
        steps=[encode],
        estimator="sklearn.ensemble.HistGradientBoostingClassifier",
        params={"early_stopping": False, "min_samples_leaf": 20 if is_large else 5},
        grid=[{"max_leaf_nodes": [31, 6]}],
    )
    return ours | {"logistic": _logistic(encode, fill_and_scale), "boosting": boosting}


def _text_methods(column: str) -> dict[str, Method]:
    encode = Step(estimator="multicond.preprocessing.TextEncoder", params={"column": column})
    ours = {
        objective: Method(
            label=f"{objective.capitalize()} harmonium",
            steps=[encode],
            estimator="multicond.HarmoniumClassifier",
            params={"objective": objective, "max_iter": 20},
            grid=[{"weight_decay": [0.001, 0.01]}],
            restarts=1,
        )
        for objective in OBJECTIVES
    }
    ours["medlda"] = Method(
        label="MedLDA",
        steps=[
            Step(estimator=encode.estimator, params={"column": column, "stop_words": "english"})
        ],
        estimator="multicond.MedLDAClassifier",
        grid=[{"topic_word_prior": [0.01, 0.1]}],
    )
    boosting = Method(
        label="Gradient boosting",
        steps=[encode],
        estimator="sklearn.ensemble.GradientBoostingClassifier",
        params={"max_features": "sqrt"},
        grid=[{"learning_rate": [0.1, 0.3]}],
    )
    tf_idf = ["sklearn.feature_extraction.text.TfidfTransformer"]
    return ours | {"logistic": _logistic(encode, tf_idf), "boosting": boosting}


def _logistic(encode: Step, steps: list[str]) -> Method:
    return Method(
        label="Logistic regression",
        steps=[encode, *(Step(estimator=step) for step in steps)],
        estimator="sklearn.linear_model.LogisticRegression",
        params={"max_iter": 1000},
        grid=[{"C": [1, 0.01, 0.1, 10, 100]}],
    )


def _figures(gaps: str) -> list[FigureSpec]:
    scores = "Test scores with 95% intervals. Lower log-loss is better."
    calibration = (
        "How often a class was the true one, against the probability given to it. Trustworthy "
        "probabilities follow the diagonal; a flatter line is overconfident."
    )
    removal = "Test error as a growing share of the input is removed at random."
    confusions = (
        "Test rows by true and predicted class, for the 15 commonest classes. Counts off the "
        "diagonal are mistakes."
    )
    curve = partial(FigureSpec, kind="curves", bands=False)
    return [
        FigureSpec(id="scores", kind="intervals", metrics=["accuracy", "log_loss"], caption=scores),
        curve(id="calibration", metrics=["calibration"], caption=calibration),
        curve(id="gaps", metrics=[gaps], caption=removal),
        FigureSpec(id="confusions", kind="confusions", caption=confusions),
    ]
