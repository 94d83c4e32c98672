"""The files that pass between jobs. They are a private cache, with no lasting format."""

import json
import pickle
from pathlib import Path
from typing import Any

from multicond.atomic import replacing

Cell = tuple[str, Any]
"""What one model is fitted for: a case of the data, and a value of the sweep or None."""


def write(path: Path, contents: Any) -> None:
    """Write JSON or a pickle, as the suffix says."""
    with replacing(path) as temporary:
        if path.suffix == ".json":
            temporary.write_text(json.dumps(contents), encoding="utf-8")
        else:
            temporary.write_bytes(pickle.dumps(contents))


def read(path: Path) -> Any:
    """Read what ``write`` wrote."""
    return (json.loads if path.suffix == ".json" else pickle.loads)(path.read_bytes())
