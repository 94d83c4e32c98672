"""The quick search for imports finds what Python's parser does."""

import ast

from multicond.utils.fingerprint import PACKAGE, _imported_names

UNUSUAL = """import a.b as c, d  # import e
from . import f
from ..g.h import(i,  # a comment (with brackets), and a comma
    j as k)
from l import \\
    m
try: import n; import o
except ImportError: from p import *
important = imports = 1
def q():
\tfrom r import s"""


def parsed_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            dots, module = "." * node.level, [node.module] if node.module else []
            yield dots + ".".join(module)
            yield from (dots + ".".join([*module, a.name]) for a in node.names if a.name != "*")


def test_imports_are_found_however_they_are_written():
    ours = [file.read_text(encoding="utf-8") for file in (PACKAGE / "kernels").glob("*.py")]
    for source in UNUSUAL, UNUSUAL.replace("\n", "\r\n"), *ours:
        assert set(_imported_names(source)) == set(parsed_names(source))
