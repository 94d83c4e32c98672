"""``multicond fit``: one model of a user's file, with its score beside a baseline."""

import sys
from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from tqdm import tqdm

import multicond
from multicond.cli.arguments import reporting_model_problems
from multicond.cli.outputs import check_output
from multicond.cli.score_lines import class_lines, error_line, hidden_cell_line, trend_line
from multicond.cli.training_table import read_training
from multicond.files.roles import Roles, Table
from multicond.models.tables.rules.rule import Rule
from multicond.models.tables.timeline import Timeline
from multicond.preprocessing import TextColumn, as_text
from multicond.utils.rare_classes import ranking_scores

N_FOLDS = 5
N_CHAINS = 5
N_COLUMNS_SHOWN = 5
N_RULES_SHOWN = 100


def run(arguments: Namespace) -> int:
    out = arguments.out
    check_output(out, arguments.data, holds_model=True)
    table, roles = read_training(arguments)
    n_jobs = -1 if arguments.cores == "all" else int(arguments.cores)
    with reporting_model_problems():
        if roles.text:
            model, lines = _fit_documents(table, roles.text, arguments.seed, n_jobs)
        else:
            model, lines = _fit_table(table, roles, arguments, n_jobs)
            lines += _rule_lines(model.rules_)
    table.notation.attach_to(model)
    multicond.save(model, out)
    print(*lines, f"Model: {out}", sep="\n")
    return 0


def _fit_table(
    table: Table, roles: Roles, arguments: Namespace, n_jobs: int
) -> tuple[Any, list[str]]:
    """Fit a table model, and return it with the lines that describe its scores."""
    name = {"classes": "TableClassifier", "numbers": "TableRegressor", None: "TableModel"}
    columns, unwanted = table.columns_to_draw, list(map(as_text, arguments.drop_rule))
    kept = [
        each for each in (*roles.keep, *roles.categorical, roles.time) if each in table.features
    ]
    model = getattr(multicond, name[table.task])(
        identifiers=dict.fromkeys(table.identifiers, True) | dict.fromkeys(kept, False) or None,
        min_count=arguments.min_count,
        drop_rules="all" if "all" in unwanted and "all" not in columns else unwanted or None,
        random_state=arguments.seed,
        n_jobs=n_jobs,
        verbose=sys.stderr.isatty(),
    )
    if table.positive is not None:
        model.set_params(pos_label=table.positive)
    times = {} if table.times is None else {"times": table.times}
    model.fit(columns, table.labels, groups=table.groups, **times).set_params(verbose=False)
    if table.labels is None:
        return model, [hidden_cell_line(model)]
    if table.task == "numbers":
        lines = [error_line(table, model.oof_score_, model.oof_baseline_)]
    else:
        rankings = zip(
            model.oof_auc_, model.oof_average_precision_, model.oof_baseline_precision_, strict=True
        )
        lines = class_lines(
            table,
            (model.oof_accuracy_, model.oof_baseline_accuracy_),
            (model.oof_score_, model.oof_baseline_),
            dict(zip(model.classes_.tolist(), rankings, strict=True)),
        )
    if table.times is not None:
        lines.append(trend_line(table, model.forecast_.has_slope))
    shares = pd.Series(model.feature_importances_, columns.columns)[table.features.columns]
    top = (f"{name!r} {share:.0%}" for name, share in shares.nlargest(N_COLUMNS_SHOWN).items())
    return model, [*lines, f"Columns that matter most: {', '.join(top)}."]


def _rule_lines(rules: list[Rule]) -> list[str]:
    if not rules:
        return []
    lines = [f"  {rule}" for rule in rules[:N_RULES_SHOWN]]
    if len(rules) > N_RULES_SHOWN:
        lines.append(f"  and {len(rules) - N_RULES_SHOWN:,} more, in the model's rules_")
    return ["Rules that filled and drawn cells will keep (--drop-rule switches one off):", *lines]


def _fit_documents(table: Table, column: str, seed: int, n_jobs: int) -> tuple[Pipeline, list[str]]:
    """Validate MedLDA, and then fit it to every labelled document."""
    assert table.labels is not None
    is_labelled = table.labels.notna().to_numpy()
    X, y = table.features[is_labelled], np.array(table.labels[is_labelled].tolist())
    kind = multicond.MedLDAClassifier if table.task == "classes" else multicond.MedLDARegressor
    medlda = kind(n_chains=N_CHAINS, n_jobs=n_jobs, random_state=seed)
    model = make_pipeline(TextColumn(column), medlda)

    splits, classes, answers = _document_splits(table, is_labelled, seed), np.unique(y), []
    with tqdm(
        total=len(splits) + 1, unit="fit", desc=type(model[-1]).__name__, disable=None
    ) as bar:
        for train, test in splits:
            fitted = clone(model).fit(X.iloc[train], y[train])
            if table.task == "classes":
                chances = pd.DataFrame(fitted.predict_proba(X.iloc[test]), columns=fitted.classes_)
                answers.append(chances.reindex(columns=classes, fill_value=0))
            else:
                answers.append(fitted.predict(X.iloc[test]))
            bar.update()
        model.fit(X, y)
        bar.update()
    predictions, truth = np.concatenate(answers), np.concatenate([y[test] for _, test in splits])
    trained_on = y if table.times is None else y[splits[0][0]]
    if table.task == "numbers":
        errors = (np.sqrt(np.mean((own - truth) ** 2)) for own in (predictions, trained_on.mean()))
        return model, [error_line(table, *errors)]
    is_true = truth[:, None] == classes
    both = predictions, np.broadcast_to((trained_on[:, None] == classes).mean(0), is_true.shape)
    return model, class_lines(
        table,
        [np.mean(classes[own.argmax(axis=1)] == truth) for own in both],
        [-np.log(np.maximum(own[is_true], 1e-15)).mean() for own in both],
        dict(zip(classes.tolist(), map(ranking_scores, is_true.T, predictions.T), strict=True)),
    )


def _document_splits(table: Table, is_labelled: np.ndarray, seed: int) -> list[tuple[Any, Any]]:
    """Return the positions, among the labelled rows, to train on and to score in each round."""
    n_rows = np.count_nonzero(is_labelled)
    groups = None if table.groups is None else pd.factorize(table.groups[is_labelled])[0]
    if table.times is not None:
        timeline = Timeline.read(table.times[is_labelled], table.features[is_labelled])
        earlier, later = timeline.split(np.ones(n_rows, bool), np.ones(n_rows, bool), groups)
        return [(np.flatnonzero(earlier), np.flatnonzero(later))]
    groups = np.arange(n_rows) if groups is None else groups
    folds = GroupKFold(min(N_FOLDS, len(set(groups))), shuffle=True, random_state=seed)
    return list(folds.split(groups, groups=groups))
