"""``multicond predict``: a saved model on a new file."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from multicond.cli.arguments import print_notices
from multicond.cli.input_rows import InputFile, InputRows, rename_clashing_columns
from multicond.cli.outputs import check_table_output
from multicond.cli.reasons import reasons_from_cells, reasons_from_words
from multicond.cli.saved_model import SavedModel
from multicond.files.labels import named_class
from multicond.files.writing.tables import write_table
from multicond.preprocessing import TextColumn, TextEncoder, as_text
from multicond.utils.errors import InputError, listed

INTERVAL_LEVEL = 0.9


def run(arguments: Namespace) -> int:
    check_table_output(arguments.out, arguments.data, arguments.model)
    saved = SavedModel.open(arguments.model)
    model = saved.model
    if not hasattr(model, "predict"):
        raise InputError(
            f"This model, a {type(model).__name__}, has no label to predict. Fit one with --label."
        )
    reads_text = isinstance(model, Pipeline) and isinstance(model[0], TextColumn | TextEncoder)
    if arguments.explain and not reads_text:
        saved.table_model("--explain")
    positive, file = _positive_class(saved, arguments), InputFile(saved, arguments)

    def answered(rows: InputRows) -> pd.DataFrame:
        with file.reporting_problems(rows):
            answers = _predictions(saved, rows)
            if arguments.threshold is not None:
                answers["prediction"] = _at_threshold(
                    model.classes_, answers, positive, arguments.threshold
                )
            if arguments.explain:
                reasons = reasons_from_words if reads_text else reasons_from_cells
                answers |= reasons(model, rows, positive)
            if hasattr(model, "out_of_range"):
                answers["out_of_range"] = _far_columns(model, rows)
        inputs = rename_clashing_columns(rows.for_output(arguments.out), answers)
        return pd.concat([inputs, pd.DataFrame(answers, inputs.index)], axis=1)

    write_table((answered(rows) for rows in file.batches() if len(rows.features)), arguments.out)
    return 0


def _positive_class(saved: SavedModel, arguments: Namespace) -> Any:
    """Return the class that was named here or in ``fit``. A threshold is else about the rarer."""
    model = saved.model
    if arguments.positive is None and arguments.threshold is None:
        return getattr(model, "pos_label", None)
    if not hasattr(model, "classes_"):
        raise InputError("--positive and --threshold are for classes, and this model has none.")
    if arguments.threshold is not None and not hasattr(model, "predict_proba"):
        raise InputError("--threshold needs probabilities, and this model gives none.")
    classes = model.classes_.tolist()
    if arguments.positive is not None:
        return named_class(arguments.positive, classes, "--positive")
    if getattr(model, "pos_label", None) is not None:
        return model.pos_label
    if not (saved.is_table_model and len(classes) == 2):
        raise InputError(f"--threshold needs --positive, with one of {listed(classes)}.")
    rarer = classes[np.argmin(model.base_value_ / model.class_weight_)]
    print_notices([f"The threshold is for the rarer class, {rarer!r}. --positive overrides this."])
    return rarer


def _at_threshold(
    classes: np.ndarray, answers: dict[str, np.ndarray], positive: Any, threshold: float
) -> np.ndarray:
    """Return the positive class if its chance reaches the threshold, else the likeliest other."""
    chances = np.column_stack([answers[f"p_{label}"] for label in classes])
    index = classes.tolist().index(positive)
    chances[:, index] = np.where(chances[:, index] >= threshold, np.inf, -np.inf)
    return classes[chances.argmax(axis=1)]


def _far_columns(model: Any, rows: InputRows) -> np.ndarray:
    """Name each row's columns whose values are far beyond their training range."""
    is_far = model.out_of_range(rows.features)
    names, flags = np.array(list(map(as_text, is_far.columns))), is_far.to_numpy()
    listings = np.full(len(flags), "", object)
    listings[flags.any(axis=1)] = [", ".join(names[own]) for own in flags[flags.any(axis=1)]]
    return listings


def _predictions(saved: SavedModel, rows: InputRows) -> dict[str, np.ndarray]:
    model = saved.model
    chances = model.predict_proba(rows.features) if hasattr(model, "predict_proba") else None
    if chances is not None and saved.is_table_model:  # `predict` would compute them again.
        answers = {"prediction": model.classes_[chances.argmax(axis=1)]}
    else:
        answers = {"prediction": model.predict(rows.features)}
    if chances is not None:
        answers |= {f"p_{label}": own for label, own in zip(model.classes_, chances.T, strict=True)}
    if hasattr(model, "predict_interval"):
        answers["lower"], answers["upper"] = model.predict_interval(rows.features, INTERVAL_LEVEL).T
    return answers
