"""The committed results: reading their tables back, and putting figures in the docs."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import Any, get_type_hints

import pandas as pd

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT / "results" / "reference"
GENERATED = re.compile(r"<!-- generated: (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def with_blocks(page: str, text_of: Callable[[str], str]) -> str:
    """Replace the lines between each ``<!-- generated: NAME -->`` and ``<!-- end -->``."""
    return GENERATED.sub(
        lambda block: f"<!-- generated: {block[1]} -->\n\n{text_of(block[1])}\n\n<!-- end -->", page
    )


def rows_of(path: Path, kind: type) -> list[dict[str, Any]]:
    """Return the rows of a CSV file, with the types that the fields of a dataclass have."""
    types = get_type_hints(kind)

    def typed(text: str, annotation: Any) -> Any:
        if annotation is bool:
            return text == "True"
        if not isinstance(annotation, UnionType):
            return text
        with suppress(ValueError):
            return int(float(text)) if annotation == int | None else float(text)
        return text or None

    rows = pd.read_csv(path, dtype=str, keep_default_na=False).to_dict("records")
    return [
        {str(name): typed(text, types.get(str(name))) for name, text in row.items()} for row in rows
    ]
