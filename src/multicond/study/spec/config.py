"""The configuration of a run. ``config/README.md`` explains each key."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from multicond.study.spec.documents import (
    PIPELINE,
    Document,
    merged,
    read_yaml,
    restore_scalar_types,
)
from multicond.study.spec.experiment import Count


class DataAccess(Document):
    mirror: str | None = None
    cache: str
    download: bool
    on_unreachable: Literal["skip", "fail"]


class Pin(Document):
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    urls: list[Annotated[str, Field(pattern="^https?://")]] = Field(min_length=1)
    folder: str | None = None


class PublicData(Document):
    credit: str = ""
    files: dict[str, Pin] = {}


class Narrowing(Document):
    """The override of a group of experiments: the data sets to keep."""

    data: Annotated[list[str], Field(min_length=1)] | str


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class Config(Document):
    """The configuration of a run. Each key's default is in config/config.yaml."""

    experiments: list[str] = Field(min_length=1)
    on_request: list[str]
    methods: Annotated[
        Annotated[list[str], Field(min_length=1)] | None,
        BeforeValidator(_as_list, json_schema_input_type=str | list[str] | None),
    ] = None
    restarts: Count = Field(le=1000)
    block: Count
    parts: Count
    seed: int = Field(ge=0, le=1_000_000)
    results: str = Field(pattern="^[^{}]+$", coerce_numbers_to_str=True, strict=False)
    data: DataAccess
    overrides: dict[str, dict[str, Any]]
    datasets: dict[str, PublicData]


def load_config(config: Any, files: Iterable[str | Path] = ()) -> Config:
    """Merge Snakemake's ``config`` into the defaults. An error names the file that caused it."""
    folder = PIPELINE / "config"
    contents = defaults = read_yaml(folder / "config.yaml") | read_yaml(folder / "datasets.yaml")
    for file in files:
        contents = merged(contents, read_yaml(Path(file)) or {})
        Config.checked(contents, file)
    return Config.checked(merged(defaults, restore_scalar_types(config)), "--config")
