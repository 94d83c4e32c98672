"""Mixed tables from R packages."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from multicond.study.datasets.dataset import Dataset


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


def read_whole(folder: Path, name: str) -> pd.DataFrame:
    """Return every row and column of a table, apart from the row names."""
    # By default pandas also reads "None" as a gap, and here it is a level.
    file = folder.with_name("tables") / f"{name}.csv"
    table = pd.read_csv(file, keep_default_na=False, na_values=["", "NA"], low_memory=False)
    return table.drop(columns="rownames")


def rdataset(folder: Path, max_rows: int = 5700, log: bool = False) -> Dataset:
    """Return the table after which ``folder`` is named, without its rows that have no target.

    A longer table is cut to a fixed random sample. A numeric target is standardised, so that errors
    can be averaged over tables, unless it is one of the ``AMOUNTS``. ``log`` takes its logarithm.
    """
    task = (TASKS | AMOUNTS)[folder.name]
    X = read_whole(folder, folder.name).drop(columns=list(task.dropped)).dropna(subset=task.target)
    X = X.sample(min(len(X), max_rows), random_state=0).reset_index(drop=True)
    y = X.pop(task.target)
    if task.takes_log or log:
        y = np.log(y)
    if not task.has_classes and folder.name not in AMOUNTS:
        y = (y - y.mean()) / y.std()
    return replace(Dataset.from_columns(X, y), has_numeric_target=not task.has_classes)
