"""The lines in which ``fit`` gives a model's held-out scores, each beside that of a plain guess."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from multicond.files.roles import Table
from multicond.utils.rare_classes import rare_class


def hidden_cell_line(model: Any) -> str:
    """Describe the log-loss of a hidden cell, and that of its column's frequencies alone."""
    return (
        f"Out-of-fold log-loss of a hidden cell: {model.oof_score_:.3f}, against "
        f"{model.oof_baseline_:.3f} from its column alone."
    )


def error_line(table: Table, error: float, of_mean: float) -> str:
    assert table.labels is not None
    # The labels' spread gets four significant digits.
    places = 3 - int(np.floor(np.log10(table.labels.std(ddof=0) or 1e-300)))
    form = f",.{max(0, places)}f" if places < 12 else ".4g"
    return (
        f"{_rows(table)} root mean squared error: {error:{form}}, against "
        f"{of_mean:{form}} for always predicting the mean."
    )


def class_lines(
    table: Table,
    accuracies: Sequence[float],
    log_losses: Sequence[float],
    rankings: Mapping[Any, tuple[float, float, float]],
) -> list[str]:
    """The pairs hold our score and a guess's. ``rankings`` are those of ``ranking_scores``.

    Accuracy says little about a rare class, so the scores of its ranking then come first.
    """
    assert table.labels is not None
    shares, rows = table.labels.value_counts(normalize=True), _rows(table)
    majority = "" if table.times is not None else f", {shares.index.tolist()[0]!r}"
    lines = [
        f"{rows} accuracy: {accuracies[0]:.3f}, against {accuracies[1]:.3f} for always predicting "
        f"the majority{majority}.",
        f"{rows} log-loss: {log_losses[0]:.3f}, against {log_losses[1]:.3f} for the classes' "
        "shares alone.",
    ]
    if (positive := class_to_find(table)) is None:
        return lines
    auc, precision, of_guess = rankings[positive]
    if np.isnan(auc):
        return [f"The held-out rows have too few of {positive!r} to judge how it is found.", *lines]
    return [
        f"{rows} AUC for {positive!r}: {auc:.3f}, against 0.500 for a guess.",
        f"{rows} average precision for {positive!r}: {precision:.3f}, against "
        f"{of_guess:.3f} for a guess.",
        *lines,
    ]


def class_to_find(table: Table) -> Any:
    """Return the class that the user named, or else a rare one, or else None."""
    if table.labels is None or table.task != "classes":
        return None
    return rare_class(table.labels) if table.positive is None else table.positive


def trend_line(table: Table, goes_on: bool) -> str:
    assert table.times is not None
    if goes_on:
        return f"The trend in {table.times.name!r} held on the latest rows, so it goes on."
    return f"No trend in {table.times.name!r} held on the latest rows, so none goes on."


def _rows(table: Table) -> str:
    return "Out-of-fold" if table.times is None else "Later rows'"
