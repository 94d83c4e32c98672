"""The stored models of format 3: how each was made, and what it is asked.

``python -m tests.support.format3`` writes those files that do not exist yet. Once a release has
gone out with a file, it stands for its users' files, and must never be written again. Run this
under each new version of scikit-learn, which gets a file of its own.
"""

import json
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn

from multicond import TopicModel, load, read_table, save
from multicond.cli import main
from tests.support import stored_models as stored
from tests.support.estimators import ESTIMATORS, TABLE_MODELS, fitted, outputs

FOLDER = stored.FOLDER.with_name("format3")
ROWS = np.arange(40)
COUNTS = pd.DataFrame(
    (ROWS[:, None] % 2 + np.arange(6)) % 2 * 4 + ROWS[:, None] ** 2 % 7 % [2, 3, 4, 2, 3, 4]
)
KNOWN_FILE = "day;amount;share;shop;paid\n" + "".join(
    f"{1 + i % 28:02}.{1 + i % 12:02}.2024;{i % 2 + 1}.{i * i * 7 % 1000:03},50 €;"
    f"{'-999' if i % 9 == 4 else f'{i * 13 % 90}%'};{['north', 'south', 'west'][i % 3]};"
    f"{['no', 'yes'][i % 2 if i % 11 else 0]}\n"
    for i in range(60)
)
LATER_FILE = "day;amount;share;shop\n01.02.2024;1.234;-999;west\n03.04.2024;2.345;40%;north\n"
"""Its dates, amounts and gap can be read only in the way that the model remembers."""


def on_counts(estimator):
    return fitted(estimator(max_iter=3, random_state=0), COUNTS, pd.Series(ROWS % 2))


def count_answers(model):
    return {"outputs": np.round(outputs(model, COUNTS[:5]), 7).tolist()}


def seeded_topics():
    return TopicModel(3, seed_words=[["goal"], ["rain", "wind"]], **stored.SHORT).fit(stored.TEXTS)


def from_the_command(command="fit", out="model.npz"):
    """Run a command on a file in European notation, and return the path of what it wrote."""
    folder = Path(tempfile.mkdtemp())
    (folder / "known.csv").write_text(KNOWN_FILE, encoding="utf-8")
    options = ["--label=paid", "--missing=-999", f"--out={folder / out}"]
    assert main([command, str(folder / "known.csv"), *options]) == 0
    return folder / out


def file_answers(model):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "later.csv")).write_text(LATER_FILE, encoding="utf-8")
        table = read_table(path, like=model)
    return {"read": table.to_csv(), "predicted": model.predict_proba(table).round(6).tolist()}


MODELS = {
    **{
        estimator.__name__: (partial(on_counts, estimator), count_answers)
        for estimator in ESTIMATORS
        if estimator not in TABLE_MODELS
    },
    **{f"{name}-words": (fit, stored.newer_answers) for name, fit in stored.NEWER_MODELS.items()},
    **{name: (fit, stored.predictor_answers) for name, fit in stored.TABLE_PREDICTORS.items()},
    "TableModel-rules": (stored.with_rules, stored.rule_answers),
    "TopicModel-seeds": (seeded_topics, stored.newer_answers),
    "fit": (lambda: load(from_the_command()), file_answers),
}


def write(name, fit, answers_of):
    if not (FOLDER / f"{name}.npz").exists():
        save(model := fit(), FOLDER / f"{name}.npz")
        (FOLDER / f"{name}.json").write_text(json.dumps(answers_of(model)) + "\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, (fit, answers_of) in MODELS.items():
        write(name, fit, answers_of)
    name = "scikit-learn-" + ".".join(sklearn.__version__.split(".")[:2])
    if not any(FOLDER.parent.glob(f"*/{name}.npz")):
        fit = partial(stored.pipeline().fit, stored.orders(), stored.LABELS)
        write(name, fit, stored.pipeline_answers)
    if not (FOLDER / "experiment.yaml").exists():
        compared = from_the_command("compare", "comparison")
        for name in "experiment.yaml", "compared.parquet":
            shutil.copy(compared / name, FOLDER)
