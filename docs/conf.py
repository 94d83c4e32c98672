"""Sphinx's settings for `make docs`.

The source folder is the repository's root, so the same relative links work on GitHub and on the
site, and the README is the front page.
"""

import re
from pathlib import Path

from pygments.lexers import PythonLexer

import multicond

project = html_title = "multicond"
copyright = "The multicond developers"
release = multicond.__version__

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinxcontrib.mermaid",
]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "config/README.md", "docs/**"]
exclude_patterns = [".*", "docs/templates", "downloads", "results", "site"]
html_theme = "furo"
html_copy_source = False
# Absolute, because autosummary looks from the source folder and the rest of Sphinx from this one.
templates_path = [str(Path(__file__).with_name("templates"))]
smartquotes = False  # Docstrings quote the values of parameters.
mermaid_height = "auto"

myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math", "mermaid"]
myst_heading_anchors = 3

autodoc_typehints = "none"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

CONTENTS = {
    "Start": ["own-data", "tutorial", "choosing"],
    "Guides": [
        "tables",
        "imputation",
        "synthetic-rows",
        "topics",
        "tagging",
        "saving",
        "large-files",
    ],
    "Reproducing": ["results", "claims", "pipeline", "experiments", "../config/README", "clusters"],
    "The maths": [
        "multi-conditional",
        "table-method",
        "regbayes",
        "topic-method",
        "latent-spaces",
    ],
    "Reference": ["reference", "api", "commands", "files", "performance", "../CHANGELOG"],
    "Development": ["architecture", "contributing"],
}


def add_contents(app, name, source):
    """Append the sidebar's contents to the README, where GitHub would show them as code."""
    if name == root_doc:
        for caption, pages in CONTENTS.items():
            entries = "".join(f"docs/{page}\n" for page in pages)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def skip_scikit_learn_plumbing(app, what, name, member, skip, options):
    """Leave out the methods that every estimator has, whose docstrings link to another site."""
    plumbing = {"get_metadata_routing", "get_params", "set_output", "set_params"}
    return True if name in plumbing or name.endswith("_request") else None


def unlink_docstring(app, what, name, member, options, lines):
    """Make plain text of what would otherwise be a broken link."""
    for i, line in enumerate(lines):
        # An inherited docstring may refer to scikit-learn's user guide.
        line = re.sub(r":(?:ref|term):`([^`<]*?)(?: <\w+>)?`", r"\1", line)
        # In "history_ : ndarray of shape (n_iter_,)", the last underscore would mark a link.
        if field := re.fullmatch(r"([\w, ]+ : )([^`]*)", line):
            line = field[1] + re.sub(r"_\b", r"\\_", field[2])
        lines[i] = line


def setup(app):
    app.add_lexer("snakemake", PythonLexer)
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", unlink_docstring, priority=400)  # before numpydoc
    app.connect("autodoc-skip-member", skip_scikit_learn_plumbing)
