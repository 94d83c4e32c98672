"""The experiment that ``multicond compare`` writes for a user's table."""

from functools import partial

from multicond.cli.score_lines import class_to_find
from multicond.files.roles import Table
from multicond.study.spec.experiment import (
    Experiment,
    Export,
    FigureSpec,
    FileData,
    Method,
    Split,
    Step,
    TuningRule,
)
from multicond.study.spec.migrations import COMPARED_FILE
from multicond.utils.identifiers import holds_documents

TABLE_FILE, MODEL_FILE = COMPARED_FILE, "model.npz"
OBJECTIVES = ("hybrid", "joint", "conditional")
"""The default is first, so it is the one that is saved if they tie."""
MIN_ROWS_OF_LARGE_TABLE = 1500
"""With this many labelled rows, one validation split is precise enough to replace folds."""
MAX_ONE_HOT_CATEGORIES = 100
"""For the baselines, this many of a column's commonest categories are one-hot encoded."""
MIN_DOCUMENTS_TO_STOP_EARLY = 20
AT_THRESHOLDS = "flagged_at", "precision_at", "recall_at"
BASELINES = "logistic", "ridge", "boosting", "majority", "mean"


def comparison(table: Table, text: str | None, title: str, quick: bool) -> Experiment:
    """Return the experiment: our models, a linear one, boosting, and the majority or the mean."""
    assert table.labels is not None
    has_classes, is_large = table.task == "classes", table.labels.count() >= MIN_ROWS_OF_LARGE_TABLE
    methods = _text_methods(table, text) if text else _table_methods(table, is_large)
    dummy, kind = ("majority", "Classifier") if has_classes else ("mean", "Regressor")
    methods[dummy] = Method(
        label=f"Always the {dummy}",
        steps=next(iter(methods.values())).steps[:1],
        estimator=f"sklearn.dummy.Dummy{kind}",
    )
    if quick:
        methods = {name: _with_default_setting(method) for name, method in methods.items()}

    positive = class_to_find(table)
    if has_classes:
        gap_metric = "error_without_words" if text else "error_with_gaps"
        metrics = ["accuracy", "error", "auc", "log_loss", "brier", "calibration", gap_metric]
        metrics += ["recall_of", "auc_of"] if table.labels.nunique() > 2 else ["recall_of"]
        if positive is not None:
            leading = ["auc", "average_precision"]
            metrics = list(dict.fromkeys([*leading, *metrics, *AT_THRESHOLDS]))
        criterion, in_words = "brier", "the Brier score"
    else:
        gap_metric = "rmse_without_words" if text else "rmse_with_gaps"
        metrics, criterion, in_words = (
            ["rmse", "mae", "r2", gap_metric],
            "rmse",
            "the squared error",
        )
    chosen = "Each method had only its default setting. The saved model was chosen"
    quarter = "A quarter" if table.times is None else "The latest quarter"
    protocol = (
        f"{quarter} of the labelled rows were held out for testing. "
        f"{chosen if quick else 'Settings were chosen'} on the rest, by {in_words} in validation."
    )
    if positive is not None:
        protocol += f" Average precision and the thresholds are about {positive!r}."
    data = FileData(
        file=TABLE_FILE,
        label=table.labels.name,
        group=None if table.groups is None else table.groups.name,
        time=None if table.times is None else table.times.name,
        positive=None if table.positive is None else str(table.positive),
        keep="all",
    )
    return Experiment(
        format=1,
        title=title,
        description="\n".join([*table.notices, protocol]),
        data=[data],
        split=Split(test=0.25, validation=0.25) if is_large or quick else Split(test=0.25, folds=3),
        tuning=TuningRule(metric=criterion, restarts=1),
        methods={**methods},
        metrics=metrics,
        conclude=True,
        export=Export(file=MODEL_FILE, methods=[name for name in methods if name not in BASELINES]),
        figures=_figures(metrics, gap_metric, [name for name in methods if name != dummy]),
    )


def _with_default_setting(method: Method) -> Method:
    """Reduce a grid to the first value of each parameter, which is its default in this module."""
    grid = [{name: values[:1] for name, values in each.items()} for each in method.grid or []]
    return method.model_copy(update={"grid": grid}) if grid else method


def _table_methods(table: Table, is_large: bool) -> dict[str, Method]:
    has_classes = table.task == "classes"
    kind = "Classifier" if has_classes else "Regressor"
    # Table models need no tuning. A grid of one setting gives each a validation score, by which
    # the model to save is chosen.
    ours = {
        objective: Method(
            label=f"{objective.capitalize()} table model",
            steps=[Step(estimator="multicond.preprocessing.ColumnMatcher")],
            estimator=f"multicond.Table{kind}",
            grid=[{"objective": [objective]}],
            restarts=1,
        )
        for objective in OBJECTIVES
    }
    encode = Step(
        estimator="multicond.preprocessing.TableEncoder",
        params={"max_categories": MAX_ONE_HOT_CATEGORIES, "split_dates": True},
    )
    if texts := [name for name, values in table.features.items() if holds_documents(values)]:
        encoder = "multicond.baselines.words_in_tables.with_words"
        encode = Step(estimator=encoder, params={"texts": texts, "others": encode.model_dump()})
    fill = Step(estimator="sklearn.impute.SimpleImputer")
    boosting = Method(
        label="Gradient boosting",
        steps=[encode],
        estimator=f"multicond.baselines.sklearn_boosting.StoppedBoosting{kind}",
        params={"max_iter": 1000, "min_samples_leaf": 20 if is_large else 5},
        grid=[{"max_leaf_nodes": [31, 6]}],
        restarts=1,
    )
    scale = Step(estimator="sklearn.preprocessing.StandardScaler")
    return ours | _linear(has_classes, [encode, fill, scale]) | {"boosting": boosting}


def _text_methods(table: Table, column: str) -> dict[str, Method]:
    assert table.labels is not None
    has_classes = table.task == "classes"
    kind = "Classifier" if has_classes else "Regressor"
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
        for objective in (OBJECTIVES if has_classes else ())
    }
    ours["medlda"] = Method(
        label="MedLDA",
        steps=[
            Step(estimator=encode.estimator, params={"column": column, "stop_words": "english"})
        ],
        estimator=f"multicond.MedLDA{kind}",
        grid=[{"topic_word_prior": ["auto", 0.1]}],
        restarts=1,
    )
    # HistGradientBoosting does not take sparse counts, so this is GradientBoosting. Its early
    # stopping makes a stratified split, which needs enough documents in every class.
    fewest = table.labels.value_counts().min() if has_classes else table.labels.count()
    stopping = {"n_estimators": 1000, "n_iter_no_change": 10, "validation_fraction": 0.15}
    boosting = Method(
        label="Gradient boosting",
        steps=[encode],
        estimator=f"sklearn.ensemble.GradientBoosting{kind}",
        params={
            "max_features": "sqrt",
            **(stopping if fewest >= MIN_DOCUMENTS_TO_STOP_EARLY else {}),
        },
        grid=[{"learning_rate": [0.1, 0.3]}],
        restarts=1,
    )
    tf_idf = Step(estimator="sklearn.feature_extraction.text.TfidfTransformer")
    return ours | _linear(has_classes, [encode, tf_idf]) | {"boosting": boosting}


def _linear(has_classes: bool, steps: list[Step]) -> dict[str, Method]:
    if has_classes:
        logistic = Method(
            label="Logistic regression",
            steps=steps,
            estimator="multicond.baselines.logistic.PenalisedLogistic",
            params={"max_iter": 1000},
            grid=[{"C": [1, 0.01, 0.1, 10, 100]}],
        )
        return {"logistic": logistic}
    ridge = Method(
        label="Ridge regression",
        steps=steps,
        estimator="sklearn.linear_model.Ridge",
        grid=[{"alpha": [1, 0.1, 10, 100, 1000]}],
    )
    return {"ridge": ridge}


def _figures(metrics: list[str], gap_metric: str, learners: list[str]) -> list[FigureSpec]:
    curve = partial(FigureSpec, kind="curves", bands=False)
    removal = curve(
        id="gaps",
        metrics=[gap_metric],
        caption="Test error as a growing share of the input is removed at random. The "
        "baselines were not trained on such gaps, and would lose less if they were.",
    )
    if "auc" not in metrics:
        caption = "Test errors with 95% intervals, in the label's units. Lower is better."
        scores = FigureSpec(id="scores", kind="intervals", metrics=["rmse", "mae"], caption=caption)
        return [scores, removal]
    caption = (
        "Test scores with 95% intervals. AUC is the area under the ROC curve, which is 0.5 for a "
        "guess. Lower log-loss is better."
    )
    calibration = (
        "How often a class was the true one, against the probability given to it. With two "
        "classes, this is about the positive one. Trustworthy probabilities follow the diagonal; a "
        "flatter line is overconfident."
    )
    confusions = (
        "Test rows by true and predicted class, for the 15 commonest classes. Counts off the "
        "diagonal are mistakes."
    )
    shown = [*metrics[:2], "log_loss"] if metrics[0] == "auc" else ["accuracy", "auc", "log_loss"]
    return [
        FigureSpec(id="scores", kind="intervals", metrics=shown, caption=caption),
        curve(id="calibration", metrics=["calibration"], methods=learners, caption=calibration),
        removal,
        FigureSpec(id="confusions", kind="confusions", methods=learners, caption=confusions),
    ]
