"""``multicond fit``: one model of a user's file, with its score beside a baseline."""

import zipfile
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy
from sklearn.base import clone
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from tqdm import tqdm

import multicond
from multicond.cli.arguments import check_output_path, reporting_model_problems
from multicond.cli.training_table import read_training
from multicond.files.roles import Table
from multicond.preprocessing import TextColumn
from multicond.utils.errors import InputError

N_FOLDS = 5
N_CHAINS = 5
N_COLUMNS_SHOWN = 5


def run(arguments: Namespace) -> int:
    out = arguments.out
    check_output_path(out, arguments.data)
    if out.is_file() and out.stat().st_size and not _is_a_model(out):
        raise InputError(f"--out would overwrite {out}, which is not a model.")
    table, roles = read_training(arguments)
    n_jobs = -1 if arguments.cores == "all" else int(arguments.cores)
    with reporting_model_problems():
        if roles.text:
            model, lines = _fit_documents(table, roles.text, arguments.seed, n_jobs)
        else:
            model, lines = _fit_table(table, arguments.seed, n_jobs)
    multicond.save(model, out)
    print(*lines, f"Model: {out}", sep="\n")
    return 0


def _is_a_model(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, "header.npy").exists()


def _fit_table(table: Table, seed: int, n_jobs: int) -> tuple[Any, list[str]]:
    """Fit a table model, and return it with the lines that describe its scores."""
    name = {"classes": "TableClassifier", "numbers": "TableRegressor", None: "TableModel"}
    model = getattr(multicond, name[table.task])(random_state=seed, n_jobs=n_jobs, verbose=True)
    model.fit(table.features, table.labels, groups=table.groups).set_params(verbose=False)
    if table.labels is None:
        return model, [_hidden_cell_line(model)]
    labels = table.labels.dropna()
    if table.task == "numbers":
        lines = [_error_line(model.oof_score_, labels)]
    else:
        lines = _class_lines(model.oof_accuracy_, model.oof_score_, labels)
    shares = pd.Series(model.feature_importances_, table.features.columns)
    top = (f"{name!r} {share:.0%}" for name, share in shares.nlargest(N_COLUMNS_SHOWN).items())
    return model, [*lines, f"Columns that matter most: {', '.join(top)}."]


def _hidden_cell_line(model: Any) -> str:
    """Describe the log-loss of a hidden cell, and that of its column's frequencies alone."""
    return (
        f"Out-of-fold log-loss of a hidden cell: {model.oof_score_:.3f}, against "
        f"{model.oof_baseline_:.3f} from its column alone."
    )


def _error_line(error: float, labels: pd.Series) -> str:
    return (
        f"Out-of-fold root mean squared error: {error:,.{_decimal_places(labels)}f}, against "
        f"{labels.std(ddof=0):,.{_decimal_places(labels)}f} for always predicting the mean."
    )


def _decimal_places(labels: pd.Series) -> int:
    """Return the decimal places that give the labels' spread four significant digits."""
    return max(0, 3 - int(np.floor(np.log10(labels.std(ddof=0)))))


def _class_lines(accuracy: float, log_loss: float, labels: pd.Series) -> list[str]:
    shares = labels.value_counts(normalize=True)
    majority = shares.index.tolist()[0]
    return [
        f"Out-of-fold accuracy: {accuracy:.3f}, against {shares.max():.3f} for always predicting "
        f"the majority, {majority!r}.",
        f"Out-of-fold log-loss: {log_loss:.3f}, against {entropy(shares):.3f} for the classes' "
        "shares alone.",
    ]


def _fit_documents(table: Table, column: str, seed: int, n_jobs: int) -> tuple[Pipeline, list[str]]:
    """Cross-validate MedLDA, and then fit it to every labelled document."""
    assert table.labels is not None
    is_labelled = table.labels.notna().to_numpy()
    X, labels = table.features[is_labelled], table.labels[is_labelled]
    y = np.array(labels.tolist())
    groups = np.arange(len(y)) if table.groups is None else table.groups[is_labelled].to_numpy()
    kind = multicond.MedLDAClassifier if table.task == "classes" else multicond.MedLDARegressor
    medlda = kind(n_chains=N_CHAINS, n_jobs=n_jobs, random_state=seed)
    model = make_pipeline(TextColumn(column), medlda)

    folds = GroupKFold(min(N_FOLDS, len(set(groups))), shuffle=True, random_state=seed)
    predictions, true_class_probability = y.astype(object), np.zeros(len(y))
    with tqdm(total=folds.n_splits + 1, unit="fit", desc=type(model[-1]).__name__) as bar:
        for train, test in folds.split(X, y, groups):
            fitted = clone(model).fit(X.iloc[train], y[train])
            predictions[test] = fitted.predict(X.iloc[test])
            if table.task == "classes":
                is_true = y[test, None] == fitted.classes_
                true_class_probability[test] = (fitted.predict_proba(X.iloc[test]) * is_true).sum(
                    axis=1
                )
            bar.update()
        model.fit(X, y)
        bar.update()
    if table.task == "numbers":
        return model, [_error_line(float(np.mean((predictions - y) ** 2)) ** 0.5, labels)]
    log_loss = -np.log(np.maximum(true_class_probability, 1e-15)).mean()
    return model, _class_lines(np.mean(predictions == y), log_loss, labels)
