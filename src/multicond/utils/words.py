"""Cutting a text into words, in any script."""

import unicodedata
from collections.abc import Iterable
from itertools import islice, pairwise

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from multicond.utils.errors import listed
from multicond.utils.validation import warn_user

NEGATIONS = frozenset(
    "no nor not never cannot aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren "  # noqa: SIM905
    "wouldn".split()
)
"""Words of negation, including the first parts of contractions, such as "don" from "don't"."""
CONTENT_WORDS = frozenset(
    "amount bill bottom call cry describe detail empty fill fire front full interest mill move "  # noqa: SIM905
    "name serious side sincere system thick thin top".split()
)
"""Words in scikit-learn's list of stop words that can show what a text is about."""
ENGLISH = (ENGLISH_STOP_WORDS - CONTENT_WORDS) | NEGATIONS | {"did", "does", "ll", "ve"}
"""Our English stop words: scikit-learn's, less the content words, plus parts of contractions."""

# Line_Break=SA is Thai, Lao, Khmer, Burmese and their relatives.
_UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}]&&[\p{L}\p{Nl}]]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
SPACED_WORD = regex.compile(rf"{_SPACED}[{_SPACED}\p{{M}}]+", regex.V1)
UNSPACED_RUN = regex.compile(rf"(?:{_UNSPACED}\p{{M}}*)+", regex.V1)
CHARACTER = regex.compile(r"\P{M}\p{M}*")
# Invisible characters inside words (joiners, soft hyphens, direction marks) are removed, but not
# the zero-width space, which separates words. ™ and ℠ go too, or NFKC would make letters of them.
IGNORED = regex.compile(r"[[™℠\p{Default_Ignorable_Code_Point}]--\u200b]", regex.V1)
PLAIN_WORD = regex.compile(
    rf"(?<!\S)\p{{L}}[\p{{L}}\p{{M}}]|(?:{_UNSPACED}\p{{M}}*){{2}}", regex.V1
)
"""The start of a word as it is in prose, and not in a date, a code or an address on the web."""


def split_words(text: str) -> list[str]:
    """Return a text's words in lower case, in no particular order.

    A word is two or more letters, digits and combining marks. In a script that has no spaces,
    each pair of neighbouring characters stands for a word, which needs no dictionary.
    """
    text = unicodedata.normalize("NFKC", IGNORED.sub("", text)).lower()
    words = SPACED_WORD.findall(text)
    for run in UNSPACED_RUN.findall(text):
        words += ["".join(pair) for pair in pairwise(CHARACTER.findall(run))] or [run]
    return words


def warn_of_no_known_word(vocabulary: Iterable[str]) -> None:
    warn_user(
        "The texts have no word that the model knows, so its answer does not depend on them. Its "
        f"words include {listed(islice(vocabulary, 3))}."
    )
