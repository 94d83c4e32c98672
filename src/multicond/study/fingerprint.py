"""Hashes of the code that a job runs, so that editing it reruns that job and no other."""

import ast
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def fingerprint(*modules: str) -> str:
    """Hash some modules, and every module of this package that they import, however indirectly."""
    pending, files = [_source(module) for module in modules], set()
    while pending:
        if (file := pending.pop()) and file not in files:
            files.add(file)
            pending += _imported(file)
    digests = sorted(sha256(file.read_bytes()).digest() for file in files)
    return sha256(b"".join(digests)).hexdigest()[:12]


def kernel_fingerprint() -> str:
    """Hash all compiled code.

    Numba's cache misses an edit to a function that a kernel calls in another file. A cache folder
    named by this hash cannot be stale.
    """
    jit = _source("multicond.kernels.jit")
    compiled = [file for file in PACKAGE.rglob("*.py") if jit in _imported(file)]
    names = (file.relative_to(PACKAGE.parent).with_suffix("").parts for file in compiled)
    return fingerprint(*map(".".join, names))


def _source(module: str) -> Path | None:
    if module.partition(".")[0] != "multicond":
        spec = find_spec(module)
        return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None
    if module == "multicond":  # It names every family but imports none.
        return None
    stem = PACKAGE.parent.joinpath(*module.split("."))
    return next(filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"]), None)


@cache
def _imported(file: Path) -> list[Path | None]:
    if not file.is_relative_to(PACKAGE):
        return []
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [_source(name) for name in names if name.startswith("multicond.")]
