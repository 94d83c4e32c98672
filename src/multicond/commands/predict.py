"""``multicond predict``: a saved model on a new file."""

import sys
import warnings
from argparse import Namespace
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from multicond.atomic import replacing
from multicond.averaging import PosteriorAverage
from multicond.data.numbers import Readings, read_numbers
from multicond.data.sheets import read_sheet
from multicond.data.spreadsheet import as_csv
from multicond.errors import InputError
from multicond.preprocessing import TextEncoder
from multicond.storage import load


def run(arguments: Namespace) -> int:
    out = arguments.out
    if out and out.exists() and any(map(out.samefile, (arguments.data, arguments.model))):
        raise InputError(f"--out would overwrite the input {out}.")
    if out and not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to write to.")
    model = load(arguments.model)
    names, numeric = _expected_columns(model)
    sheet = read_sheet(arguments.data, names, arguments.encoding)
    features = pd.DataFrame({name: sheet.column(name, "which the model needs") for name in names})
    readings = [Readings.of(features[name]) for name in numeric]
    for name, values in read_numbers(sheet, readings, arguments.decimal).items():
        features[name] = values

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        answers = {"prediction": model.predict(features)}
        if hasattr(model, "predict_proba"):
            by_class = zip(model.classes_, model.predict_proba(features).T, strict=True)
            answers |= {f"p_{label}": probabilities for label, probabilities in by_class}
    notices = [f"Read {sheet.path.name} ({'; '.join(sheet.notices)}): {len(features):,} rows."]
    print(*notices, *dict.fromkeys(str(w.message) for w in caught), sep="\n", file=sys.stderr)

    inputs = sheet.cells.rename(columns=lambda name: f"input_{name}" if name in answers else name)
    text = as_csv(pd.concat([inputs, pd.DataFrame(answers, inputs.index)], axis=1))
    if out:
        with replacing(out) as temporary:
            temporary.write_bytes(text.encode())
    else:
        sys.stdout.buffer.write(text.encode())
    return 0


def _expected_columns(model: Any) -> tuple[list[str], list[str]]:
    """Return the columns that a model reads, and those of them that are numeric."""
    if not hasattr(model, "predict"):
        raise InputError(f"This model, a {type(model).__name__}, does not predict a class.")
    if isinstance(model, PosteriorAverage):
        model = model.models[0]
    first = model[0] if isinstance(model, Pipeline) else model
    if isinstance(first, TextEncoder):
        return first.columns_, []
    if hasattr(first, "columns_"):
        return first.columns_, [name for name in first.columns_ if name not in first.categories_]
    if hasattr(first, "feature_names_in_"):
        return (names := first.feature_names_in_.tolist()), names
    raise InputError("This model has no column names to match. Fit it on a DataFrame.")
