"""``multicond predict``: a saved model on a new file."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from multicond.cli.arguments import check_output_path, reporting_model_problems
from multicond.cli.reasons import reasons_from_cells, reasons_from_words
from multicond.cli.saved_model import InputRows, SavedModel, rename_clashing_columns
from multicond.files.writing.by_suffix import write_table
from multicond.preprocessing import TextColumn, TextEncoder
from multicond.utils.errors import InputError

INTERVAL_LEVEL = 0.9


def run(arguments: Namespace) -> int:
    check_output_path(arguments.out, arguments.data, arguments.model)
    saved = SavedModel.open(arguments.model)
    model = saved.model
    if not hasattr(model, "predict"):
        raise InputError(
            f"This model, a {type(model).__name__}, has no label to predict. Fit one with --label."
        )
    reads_text = isinstance(model, Pipeline) and isinstance(model[0], TextColumn | TextEncoder)
    if arguments.explain and not reads_text:
        saved.table_model("--explain")
    rows = saved.read(arguments)
    with reporting_model_problems():
        answers = _predictions(model, rows)
        if arguments.explain:
            answers |= (reasons_from_words if reads_text else reasons_from_cells)(model, rows)
    inputs = rename_clashing_columns(rows.columns_for_output(arguments.out), answers)
    write_table(pd.concat([inputs, pd.DataFrame(answers, inputs.index)], axis=1), arguments.out)
    return 0


def _predictions(model: Any, rows: InputRows) -> dict[str, np.ndarray]:
    answers = {"prediction": model.predict(rows.features)}
    if hasattr(model, "predict_proba"):
        by_class = zip(model.classes_, model.predict_proba(rows.features).T, strict=True)
        answers |= {f"p_{label}": probabilities for label, probabilities in by_class}
    if hasattr(model, "predict_interval"):
        answers["lower"], answers["upper"] = model.predict_interval(rows.features, INTERVAL_LEVEL).T
    return answers
