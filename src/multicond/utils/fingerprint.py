"""Hashes of source files with all that they import.

They tell the pipeline which jobs an edit has outdated, and the kernels' cache which entries.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

import multicond

PACKAGE = Path(__file__).parents[1].resolve()  # Conda jobs reach it through a link.
IMPORT = re.compile(
    r"""[\n;:] [ \t]*                     # where a statement can start
    (?: from [ \t]+ ([\w.]+) [ \t]+ )?    # any module
    import ( [ \t]* \( (?: \#.* | [^)\#] )*+ \) | [ \t] [^\n;\#]* )  # the names
    """,
    re.VERBOSE,
)
"""Every process needs its kernels' imports, and ``ast`` takes ten times as long to find them.

A line within a string may match too, which at worst adds a file to a hash.
"""
IMPORTED_NAME = re.compile(r"\#.*|(\w[\w.]*)(?:\s+as\s+\w+)?")


def digest(texts: Iterable[str]) -> str:
    return sha256("\n".join(texts).encode()).hexdigest()[:12]


def file_fingerprint(*files: Path) -> str:
    """Hash some files, and those that they import, however indirectly."""
    pending, found = list(files), set()
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            pending += _imported_files(file)
    return digest(sorted(_read(file)[0] for file in found))


def object_fingerprint(reference: str) -> str:
    """Hash the file of a ``module:object`` or a ``module.object``, and those that it imports."""
    module, _, name = reference.partition(":") if ":" in reference else reference.rpartition(".")
    if module.partition(".")[0] == "sklearn":  # Every split job already records its version.
        return ""
    # `package:name` may be defined in the package's __init__.py or be its submodule, so hash both.
    modules = module, f"{module}.{name}", *_parents(module)
    return file_fingerprint(*filter(None, map(_module_file, modules)))


@cache
def _read(file: Path) -> tuple[str, list[str]]:
    """Return a file's hash, and each name that may be a module that it imports."""
    source = file.read_bytes()
    return sha256(source).hexdigest(), list(_imported_names(source.decode("utf-8-sig", "replace")))


def _imported_names(source: str) -> Iterator[str]:
    """Yield the names in a file's imports. A relative one starts with dots."""
    for module, names in IMPORT.findall("\n" + re.sub(r"\\\r?\n", " ", source)):
        prefix = f"{module}." if module.strip(".") else module
        if module:
            yield module
        yield from (prefix + name for name in IMPORTED_NAME.findall(names) if name)


def _parents(module: str) -> list[str]:
    """Return the parent packages that importing a module runs. Ours do nothing, so are omitted."""
    if module.startswith(("multicond.", ".")):
        return []
    return list(accumulate(module.split(".")[:-1], "{}.{}".format))


@cache
def _imported_files(file: Path) -> list[Path]:
    """Return the files that one imports, but not those of another installed library."""
    names, is_ours, files = _read(file)[1], file.is_relative_to(PACKAGE), []
    for name in [*names, *(parent for each in names for parent in _parents(each))]:
        if level := len(name) - len(name.lstrip(".")):
            source = _python_file(file.parents[level - 1].joinpath(*name[level:].split(".")))
        elif (top := name.partition(".")[0]) == "multicond":
            source = _module_file(name)
        elif is_ours:
            continue
        else:
            source = _module_file(name)
            is_installed = source and {"site-packages", "dist-packages"} & set(source.parts)
            if is_installed and top not in file.parts:
                continue
        if source:
            files.append(source)
    return files


def _module_file(module: str) -> Path | None:
    """Return a module's file, without importing it."""
    top, *rest = module.split(".")
    if top == "multicond":
        return _our_file(".".join(rest)) if rest else None
    if top in sys.stdlib_module_names or top == "__main__" or not (spec := find_spec(top)):
        return None
    if spec.submodule_search_locations:
        return _python_file(Path(next(iter(spec.submodule_search_locations)), *rest))
    if spec.origin and not rest:
        return _python_file(Path(spec.origin).with_suffix(""))
    return None


@cache
def _our_file(name: str) -> Path | None:
    """The package imports its public names lazily, so such a name is followed to its module."""
    return _python_file(PACKAGE.joinpath(*multicond._HOMES.get(name, name).split(".")))


def _python_file(stem: Path) -> Path | None:
    return next(filter(Path.is_file, [stem / "__init__.py", Path(f"{stem}.py")]), None)
