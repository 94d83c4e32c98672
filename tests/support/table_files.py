"""One small table, and ways to save and read it."""

import warnings

import numpy as np
import openpyxl
import pandas as pd

from multicond import read_table

CLEAN = pd.DataFrame(
    {
        "größe": [1234.5, -0.25, 3, np.nan, 5e-4, 6, 7, 8, 9, 10, 11, 12.125],
        "count": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
        "soil": ["clay, wet", "sand"] * 6,
        "region": ["NA", "None", "Ñu"] * 4,
    }
)
TEXT = CLEAN.to_csv(index=False)
EUROPEAN = CLEAN.to_csv(index=False, sep=";", decimal=",")


def saved(folder, contents, name="table.csv"):
    (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return folder / name


def read(path, **options):
    """Return the table, and its notices as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = read_table(path, **options)
    return table, "\n".join(str(each.message) for each in caught)


def with_column(cells, sep=","):
    table = pd.DataFrame({"extra": np.resize(np.array(cells, object), 12), "region": CLEAN.region})
    return table.to_csv(index=False, sep=sep)


def rows_of(table):
    return [list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def assert_clean(table):
    pd.testing.assert_frame_equal(table, CLEAN)
