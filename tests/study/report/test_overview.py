"""The picture of all the claims, and the terminal's summary."""

import math
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from multicond.study.report.overview import Scale, picture, terminal_lines
from multicond.study.results.rows import Verdict

ERRORS = Verdict(
    "errors", "A book §2", "The error is low.", 0.36, 0.5, 0.48, 0.54, "not reproduced"
)
ERRORS = replace(ERRORS, kind="source", allowed_low=-math.inf, allowed_high=0.39)
PRIVATE = Verdict("pages", "A book, p. 3", "iSVM wins.", None, note="They are private.")
CLAIMS = [
    Verdict("mine", "", "<b>Mine</b> & 猫", None, 1, 1, 1, "holds", allowed_low=1, allowed_high=1),
    ERRORS,
    replace(PRIVATE, kind="source", inferred=True),
]


def test_a_row_places_ours_the_published_value_and_the_rule_on_one_scale():
    scale = Scale.of(ERRORS)
    assert (scale.allowed_low, scale.published, scale.high) == pytest.approx((0, 0.12, 0.88))
    assert scale.ours - scale.allowed_high == pytest.approx(0.76 * 0.11 / 0.18)
    assert Scale.of(PRIVATE) is None
    assert Scale.of(replace(ERRORS, ours=math.inf)) is None


def test_the_picture_has_each_claim_as_text_with_its_verdict():
    image = ElementTree.fromstring(picture(CLAIMS, links=True))
    rows = {
        row.get("href"): [words for text in row.findall("{*}text") for words in text.itertext()]
        for row in image.findall("{*}a")
    }
    assert rows == {
        "#claim-errors": [
            "The error is low",
            "0.500 (0.480 to 0.540)",
            "◇ 0.36",
            "not reproduced",
        ],
        "#claim-pages": ["iSVM wins †", "not run"],
        "#claim-mine": ["<b>Mine</b> & 猫", "1.000", "holds"],
    }


def test_the_terminal_has_each_verdict_under_its_source():
    assert terminal_lines(CLAIMS)[:5] == [
        "A book: 1 is not reproduced and 1 is not run.",
        "  not reproduced  The error is low",
        "                  errors: 0.500 (0.480 to 0.540); published 0.36",
        "  not run         iSVM wins †",
        "                  pages: They are private.",
    ]
