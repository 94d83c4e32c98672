"""Reading the YAML files that people write, with errors that name the file and the key."""

import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from multicond.utils.errors import InputError
from multicond.utils.fingerprint import PACKAGE

PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
"""The folder of the Snakefile: inside an installed package, or the root of a checkout."""
SCRIPTS, TEMPLATES = PIPELINE / "scripts", PIPELINE / "workflow" / "report"
BUILT_IN_EXPERIMENTS = PIPELINE / "config" / "experiments"

Number = int | float
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]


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


for _yaml_class in _Loader, _Dumper:  # YAML 1.1 would read 1e-3 as text.
    _yaml_class.add_implicit_resolver(
        "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), list("-+0123456789")
    )


def read_yaml(path: Path) -> Any:
    """Return a file's contents."""
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


class Document(BaseModel):
    """A part of a YAML document. Unknown keys are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _suggest_a_key(cls, contents: Any) -> Any:
        for key in contents if isinstance(contents, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return contents

    @classmethod
    def checked(cls, contents: Any, origin: object) -> Self:
        """Return the document, or raise an ``InputError`` that names the origin and the key."""
        try:
            return cls.model_validate(contents)
        except ValidationError as failure:
            error, *others = failure.errors()
        # A value that may be of several types has an error for each.
        place, keys = (error["loc"][:-1], error["input"]), []
        alike = [error, *(each for each in others if (each["loc"][:-1], each["input"]) == place)]
        reasons = ", or ".join(dict.fromkeys(each["msg"].replace("Input", "it") for each in alike))
        for key in error["loc"] or [""]:
            with suppress(LookupError, TypeError):  # The location also names branches of unions.
                contents = contents[key]
                keys.append(str(key))
        message = {
            "missing": f"the key {key!r} is missing.",
            "value_error": error["msg"].removeprefix("Value error, "),
            "model_type": f"{error['input']!r} is not valid: give keys and their values.",
        }.get(error["type"], f"{error['input']!r} is not valid: {reasons}.")
        raise InputError(": ".join(filter(None, [str(origin), ".".join(keys), message])))

    @classmethod
    def from_yaml(cls, text: str) -> Self:
        return cls.model_validate(yaml.load(text, _Loader))

    def as_yaml(self, one_line: bool = False) -> str:
        """Return the keys that are not at their defaults."""
        flow, width = (True, 2**31) if one_line else (None, 100)
        options = {"default_flow_style": flow, "width": width, "allow_unicode": True}
        contents = self.model_dump(exclude_defaults=True)
        return yaml.dump(contents, Dumper=_Dumper, sort_keys=False, **options)


def restore_scalar_types(value: Any) -> Any:
    """Restore the numbers and booleans that Snakemake's nested ``--config`` delivers as text."""
    if isinstance(value, dict):
        return {key: restore_scalar_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [restore_scalar_types(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"[-+.\d][-+.\deE]*|[Tt]rue|[Ff]alse|null", value):
        typed = yaml.load(value, _Loader)
        return typed if isinstance(typed, int | float | None) else value
    return value


def merged(base: Any, changes: Any) -> Any:
    """Return ``base`` updated recursively with ``changes``. A null removes a key."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    both = base | {key: merged(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in both.items() if changes.get(key, True) is not None}


def unknown(what: str, name: Any, known: Iterable[str]) -> str:
    """Return a message about an unknown name, with the nearest known name or else all of them."""
    known = list(known)
    nearest = get_close_matches(str(name), known, n=1)
    listed = textwrap.shorten(", ".join(known), 400, placeholder=" and more")
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Known: {listed}."
    return f"unknown {what} {name!r}. {hint}"
