"""Free text beside other columns, for an estimator that takes only numbers."""

from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from multicond.preprocessing import as_text
from multicond.utils.words import split_words

MAX_WORDS = 1000


def with_words(texts: list[str], others: Any) -> ColumnTransformer:
    """Return a step that marks which of the commonest words each text has, and encodes the rest."""
    mark = CountVectorizer(analyzer=split_words, binary=True, max_features=MAX_WORDS)
    words = make_pipeline(FunctionTransformer(_as_texts), mark)
    steps = [(f"text{position}", words, name) for position, name in enumerate(texts)]
    return ColumnTransformer(steps, remainder=others, sparse_threshold=0)


def _as_texts(cells: pd.Series) -> list[str]:
    return list(map(as_text, cells))
