"""Reading the YAML files that people write, with errors that name the file and the key."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from multicond.errors import InputError

_PACKAGE = Path(__file__).parents[1]
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parents[1]
"""The folder of the Snakefile: inside an installed package, or the root of a checkout."""


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


for _side in _Loader, _Dumper:  # YAML 1.1 would read 1e-3 as text.
    _side.add_implicit_resolver(
        "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
    )


def read_yaml(path: Path) -> Any:
    """Return a file's contents."""
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


def as_yaml(contents: Any) -> str:
    """Return text that ``read_yaml`` reads back as ``contents``."""
    options = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None, "width": 100}
    return yaml.dump(contents, Dumper=_Dumper, **options)


def with_typed_leaves(value: Any) -> Any:
    """Restore the numbers and booleans that Snakemake's nested ``--config`` delivers as text."""
    if isinstance(value, dict):
        return {key: with_typed_leaves(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_typed_leaves(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"[-+.\d][-+.\deE]*|[Tt]rue|[Ff]alse|null", value):
        typed = yaml.load(value, _Loader)
        return typed if isinstance(typed, int | float | None) else value
    return value


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return ``base`` with ``changes`` laid over it, at every depth. A null removes a key."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            result[key] = merged(base[key], value)
        else:
            result[key] = value
    return result


def unknown(what: str, name: Any, known: Iterable[str]) -> str:
    """Describe an unknown name, with the nearest known one or else all of them."""
    known = list(known)
    nearest = get_close_matches(str(name), known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Known: {', '.join(known)}."
    return f"unknown {what} {name!r}. {hint}"


def check_schema(contents: Any, schema_name: str, origin: object) -> None:
    """Raise an ``InputError`` for the most telling way in which the contents break a schema."""
    schema = read_yaml(PIPELINE / "workflow" / "schemas" / f"{schema_name}.schema.yaml")
    errors = list(jsonschema.Draft202012Validator(schema).iter_errors(contents))
    if not errors:
        return
    # A misspelt key also makes the right one missing, and is the more useful thing to hear.
    error = min(errors, key=lambda error: error.validator != "additionalProperties")
    message = error.message
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        message = unknown("key", next(key for key in error.instance if key not in known), known)
    key = ".".join(map(str, error.absolute_path))
    raise InputError(f"{origin}: {key + ': ' if key else ''}{message}")
