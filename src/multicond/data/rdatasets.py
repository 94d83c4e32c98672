"""Mixed tables from R packages, and the split on which table models are compared."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

TEST_SHARE = 0.3
MAX_TRAINING_ROWS = 4000
MAX_TEST_ROWS = 1500


@dataclass(frozen=True)
class Task:
    """What is predicted in a table."""

    target: str
    has_classes: bool = True
    takes_log: bool = False
    dropped: tuple[str, ...] = ()
    """Columns that leak the target, or that are not features."""


TASKS = {
    "ad_data": Task("Class"),
    "attrition": Task("Attrition"),
    "cells": Task("class", dropped=("case",)),
    "Chile": Task("vote"),
    "credit_data": Task("Status"),
    "email": Task("spam", dropped=("time",)),
    "fgl": Task("type"),
    "hpc_data": Task("class"),
    "leaf_id_flavia": Task("species"),
    "mlc_churn": Task("churn"),
    "OJ": Task("Purchase"),
    "olive": Task("area", dropped=("region",)),
    "scat": Task("Species"),
    "wa_churn": Task("churn"),
    "ames": Task("Sale_Price", has_classes=False, takes_log=True),
    "car_prices": Task("Price", has_classes=False, takes_log=True),
    "concrete": Task("compressive_strength", has_classes=False),
    "deliveries": Task("time_to_delivery", has_classes=False),
    "Hitters": Task("Salary", has_classes=False, takes_log=True),
    "Sacramento": Task("price", has_classes=False, takes_log=True),
    "Wage": Task("logwage", has_classes=False, dropped=("wage",)),
}
AMOUNTS = {
    "check_times": Task("check_time", has_classes=False, dropped=("package",)),
    "CreditCard": Task("expenditure", has_classes=False, dropped=("share", "card")),
    "diamonds": Task("price", has_classes=False),
    "k401k": Task("prate", has_classes=False, dropped=("totpart", "totelg")),
    "MedExp": Task("med", has_classes=False),
    "NMES1988": Task("visits", has_classes=False),
    "RainIbk": Task("rain", has_classes=False),
    "SaratogaHouses": Task("price", has_classes=False),
}
"""Tables whose targets are skewed, counted, bounded or often zero."""


@dataclass(frozen=True)
class SplitTable:
    """The training and test parts of a table. Text is not encoded, and gaps are NaN."""

    X_train: pd.DataFrame
    X_test: pd.DataFrame
    y_train: pd.Series
    y_test: pd.Series
    has_classes: bool


def read_whole(name: str, folder: Path) -> pd.DataFrame:
    """Return every row and column of ``folder/name.csv``, apart from the row names."""
    # By default pandas also reads "None" as a gap, and here it is a level.
    table = pd.read_csv(
        Path(folder, f"{name}.csv"), keep_default_na=False, na_values=["", "NA"], low_memory=False
    )
    return table.drop(columns="rownames")


def load_table(name: str, folder: Path, seed: int = 0) -> SplitTable:
    """Read ``folder/name.csv``, drop its rows with no target, and split the rest 70 to 30.

    Classes are stratified. A numeric target is standardised by its training mean and standard
    deviation, unless it is one of the ``AMOUNTS``.
    """
    task = (TASKS | AMOUNTS)[name]
    X = read_whole(name, folder).drop(columns=list(task.dropped)).dropna(subset=task.target)
    y = X.pop(task.target)
    if task.takes_log:
        y = np.log(y)
    parts = train_test_split(
        X, y, test_size=TEST_SHARE, random_state=seed, stratify=y if task.has_classes else None
    )
    X_train, X_test, y_train, y_test = (
        part.head(most).reset_index(drop=True)
        for part, most in zip(parts, 2 * [MAX_TRAINING_ROWS, MAX_TEST_ROWS], strict=True)
    )
    if not task.has_classes and name not in AMOUNTS:
        mean, deviation = y_train.mean(), y_train.std(ddof=0)
        y_train, y_test = (y_train - mean) / deviation, (y_test - mean) / deviation
    return SplitTable(X_train, X_test, y_train, y_test, task.has_classes)
