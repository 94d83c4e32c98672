"""From an experiment's measurements to the verdict on a claim."""

from dataclasses import replace

import numpy as np
import pytest

from multicond.study.claims.combining import pooled, verdict_on
from multicond.study.claims.judging import judged
from multicond.study.metrics.base import Description
from multicond.study.results.averages import Evidence
from multicond.study.results.bootstrap import N_DRAWS, Estimate, Sample
from multicond.study.results.rows import Evaluation, Measurement
from multicond.study.spec.experiment import Experiment

NOISE = np.linspace(-0.1, 0.1, N_DRAWS)
SCORES = {
    "ours": (0.5, NOISE),
    "lower": (0.49, NOISE),
    "higher": (0.51, NOISE),
    "unpaired": (0.49, -NOISE),
    "unpaired_higher": (0.51, -NOISE),
}
OURS, SOURCE = {"kind": "ours"}, {"kind": "source", "quote": "It wins", "source": "A book, p. 1"}


def part(claim, repeats=10, sign=1, is_generated=False, scores=SCORES, methods=None, **keys):
    """Judge a claim on scores that are the same in every repeat, and vary with the rows."""
    claim = {"id": "a", "text": "", "metric": "m", "method": "ours"} | claim
    methods = methods or {name: {"estimator": "any"} for name in scores}
    experiment = Experiment(
        format=1, data="any", methods=methods, metrics=["m"], claims=[claim], **keys
    )
    cases, rows = [f"any-{i}" for i in range(repeats)], []
    for key, (value, noise) in scores.items():
        method, x = key if isinstance(key, tuple) else (key, None)
        rows += [Measurement(method, c, "m", x, Estimate(value, value + noise)) for c in cases]
    sample = Sample("any", cases, None if is_generated else np.arange(10_000))
    evaluation = Evaluation(rows, {"m": Description("m", sign > 0)}, {}, [sample])
    return judged(experiment.claims[0], "mine", Evidence(experiment, [evaluation], seed=0))


def verdict(claim, **keys):
    return verdict_on([part(claim, **keys)])


@pytest.mark.parametrize(
    ("rule", "sign", "expected"),
    [
        ({"at_most": 0.6}, 1, "reproduced"),
        ({"at_most": 0.55}, 1, "inconclusive"),
        ({"at_most": 0.4}, 1, "not reproduced"),
        ({"at_least": 0.4}, 1, "reproduced"),
        ({"at_least": 0.6}, 1, "not reproduced"),
        ({"beats": "lower"}, 1, "reproduced"),
        ({"beats": "lower"}, -1, "not reproduced"),
        ({"beats": "ours"}, 1, "tie"),
        ({"beats": "unpaired", "tolerance": 0.3}, 1, "tie"),
        ({"beats": "unpaired", "tolerance": 0.19}, 1, "inconclusive"),
        ({"beats": "lower", "tolerance": 0.3}, 1, "reproduced"),
        ({"beats": "higher", "tolerance": 0.3}, 1, "not reproduced"),
        ({"beats": "unpaired"}, 1, "inconclusive"),
        ({"ties": "lower", "within": 0.02}, 1, "reproduced"),
        ({"ties": "lower", "within": 0.005}, 1, "not reproduced"),
        ({"ties": 0.5, "within": 0.05}, 1, "inconclusive"),
        ({"minus": "lower", "at_least": 0.005}, 1, "reproduced"),
        ({"minus": "lower", "at_least": 0.02}, 1, "not reproduced"),
        ({"divided_by": "lower", "at_least": 1.01}, 1, "reproduced"),
        ({"divided_by": "higher", "at_least": 1}, 1, "not reproduced"),
    ],
)
def test_verdicts_follow_the_whole_interval(rule, sign, expected):
    assert verdict(SOURCE | rule, sign=sign).verdict == expected


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("source", ["reproduced", "not reproduced"]),
        ("substitute", ["holds", "fails"]),
        ("ours", ["holds", "fails"]),
    ],
)
def test_only_a_source_claim_on_its_own_data_is_reproduced(kind, words):
    rows = [verdict(SOURCE | {"kind": kind, "beats": rival}) for rival in ("lower", "higher")]
    assert [row.verdict for row in rows] == words
    assert (rows[0].kind, rows[0].quote, rows[0].repeats) == (kind, "It wins", 10)


@pytest.mark.parametrize(
    ("repeats", "keys", "expected", "note"),
    [
        (1, {}, "no verdict", "needs 10 repeats, and it has 1."),
        (9, {}, "no verdict", "needs 10 repeats"),
        (19, {"is_generated": True}, "no verdict", "needs 20 repeats"),
        (20, {"is_generated": True}, "holds", ""),
        (4, {"slow_fits": True}, "no verdict", "needs 5 repeats"),
        (5, {"slow_fits": True}, "holds", "Only 5 repeats"),
        (10, {"slow_fits": True}, "holds", ""),
    ],
)
def test_too_few_repeats_give_a_flag_or_no_verdict(repeats, keys, expected, note):
    row = verdict(OURS | {"beats": "lower"}, repeats=repeats, **keys)
    assert (row.verdict, row.ours) == (expected, pytest.approx(0.01))
    assert note in row.note if note else not row.note


def test_a_claim_of_no_kind_is_our_own_and_meets_the_full_standard():
    claim = {"at_least": 0.7, "gap": "Too few rows."}
    assert verdict(claim, repeats=3).verdict == "no verdict"
    assert verdict(claim) == verdict(OURS | claim)
    assert verdict(claim).verdict == "fails"


def test_a_published_number_on_the_same_test_rows_ignores_their_luck():
    claim = SOURCE | {"ties": 0.5, "within": 0.01}
    assert verdict(claim).verdict == "inconclusive"
    assert verdict(claim | {"same_test_rows": True}).verdict == "reproduced"


@pytest.mark.parametrize(
    ("rivals", "expected", "shown", "tally"),
    [
        (["lower", "lower"], "holds", "lower", "2 hold"),
        (["lower", "ours"], "partly holds", "lower", "1 holds and 1 ties"),
        (["unpaired", "lower"], "partly holds", "unpaired", "1 holds and 1 is inconclusive"),
        (["ours", "ours"], "tie", "ours", "2 tie"),
        (["ours", "unpaired"], "inconclusive", "unpaired", "1 ties and 1 is inconclusive"),
        (["lower", "higher"], "fails", "higher", "1 holds and 1 fails"),
    ],
)
def test_several_comparisons_give_one_verdict(rivals, expected, shown, tally):
    row = verdict(OURS | {"each": [{"beats": rival} for rival in rivals]})
    assert (row.verdict, row.tally) == (expected, f"of 2 comparisons, {tally}")
    assert f"ours minus {shown}," in row.rule


def test_a_tie_does_not_hide_the_wins_over_other_rivals():
    each = [{"beats": "lower"}, {"beats": "ours"}, {"method": "higher", "beats": "ours"}]
    assert verdict(OURS | {"each": each}).rivals == (
        "Against lower: holds. Against ours: 1 holds and 1 ties."
    )


@pytest.mark.parametrize(
    ("primary", "expected", "figure", "sensitivity"),
    [
        (
            {"the rival": "lower"},
            "holds",
            0.01,
            "holds under 0 of 4 other readings and fails under 2",
        ),
        ({"the rival": "higher"}, "fails", -0.01, "holds under 2 of 4 other readings"),
        (
            {"the rival": "unpaired", "the weather": "dry"},
            "inconclusive",
            0.01,
            "holds under 2 of 5 other readings and fails under 2",
        ),
        ({}, "fails", -0.01, ""),
    ],
)
def test_the_primary_reading_alone_gives_the_verdict_and_its_figure(
    primary, expected, figure, sensitivity
):
    options = {rival: {"beats": rival} for rival in ("lower", "higher", "unpaired")}
    choices = {"the weather": {"wet": {}, "dry": {}}, "the rival": options}
    row = verdict(OURS | {"choices": choices, "primary": primary})
    assert (row.verdict, row.ours, row.sensitivity) == (
        expected,
        pytest.approx(figure),
        sensitivity,
    )


def test_a_verdict_is_the_same_with_and_without_the_other_readings():
    main = part(SOURCE | {"beats": "lower"})
    other = part(SOURCE | {"kind": "substitute", "beats": "higher", "primary": False}, repeats=1)
    (both,) = pooled([other, main])
    assert replace(verdict_on(both), sensitivity="") == verdict_on([main])
    assert verdict_on([main]).verdict == "reproduced"


def test_without_all_of_its_primary_reading_a_claim_has_no_verdict():
    main, other = part(OURS | {"beats": "lower"}), part(OURS | {"beats": "lower", "primary": False})
    for parts in [main], [other]:
        row = verdict_on(parts, lacking=["faces"])
        assert (row.verdict, row.note) == (
            "no verdict",
            "Its primary reading needs faces, which this run lacks.",
        )
    assert verdict_on([other]).ours is None


def test_a_claim_is_judged_in_every_cell_of_its_methods_choices():
    methods = {
        "ours": {"estimator": "any", "choices": {"size": [1, 2], "shape": ["round", "flat"]}},
        "rival": {"estimator": "any", "choices": {"shape": ["round", "flat"]}},
    }
    scores = {("ours", x): (0.5, NOISE) for x in (1, 2, 3, 4)}
    scores |= {("rival", 1): (0.4, NOISE), ("rival", 2): (0.6, NOISE)}
    claim = OURS | {"beats": "rival", "primary": {"size": 2, "shape": "round"}}
    found = part(claim, scores=scores, methods=methods)
    assert verdict_on([found]).verdict == "holds"
    assert [each.primary for each in found.outcomes] == [False, False, True, False]
    holding = [each.where for each in found.outcomes if each.verdict == "holds"]
    assert holding == ["size: 1; shape: round", "size: 2; shape: round"]


def test_a_claim_cannot_hold_while_a_comparison_has_no_result():
    methods = {name: {"estimator": "any"} for name in [*SCORES, "diverged"]}
    row = verdict(OURS | {"each": [{"beats": "lower"}, {"beats": "diverged"}]}, methods=methods)
    assert row.verdict == "no verdict"
    assert "diverged gave no m." in row.note


def test_a_part_whose_method_gave_no_result_is_not_just_dropped():
    held = part(OURS | {"beats": "lower"})
    broken = part(OURS | {"beats": "nan"}, scores=SCORES | {"nan": (np.nan, NOISE)}, repeats=1)
    assert verdict_on([held, broken]).verdict == "no verdict"
    assert verdict_on([held, replace(broken, has_data=False)]).verdict == "no verdict"


def test_a_statement_counts_once_over_experiments():
    def on(data, rival, kind):
        choices = {"choices": {"the data": {data: {}}}} if data else {}
        return part(SOURCE | {"kind": kind, "beats": rival} | choices)

    (parts,) = pooled([on("digits", "lower", "source"), on("faces", "higher", "substitute")])
    assert (verdict_on(parts).verdict, verdict_on(parts).kind) == ("fails", "substitute")
    assert (
        verdict_on([on("", "lower", "source"), on("", "higher", "source")]).verdict
        == "not reproduced"
    )


@pytest.mark.parametrize(
    ("keys", "note"),
    [
        ({"beats": "lower"}, ""),
        ({"beats": "higher"}, "Reason, a conjecture: It overfits."),
        ({"beats": "higher", "tested_by": ["lower"]}, "Reason, tested by lower: It overfits."),
    ],
)
def test_a_reason_is_tested_or_a_conjecture(keys, note):
    assert verdict(OURS | {"gap": "It overfits."} | keys).note == note


def test_a_comparison_that_lacks_the_primary_choice_still_counts():
    methods = {name: {"estimator": "any"} for name in SCORES}
    methods["sized"] = {"estimator": "any", "choices": {"size": [1, 2]}}
    scores = SCORES | {("sized", x): (0.6, NOISE) for x in (1, 2)}
    each = [{"method": "sized", "beats": "lower"}, {"beats": "higher"}]
    row = verdict(OURS | {"each": each, "primary": {"size": 2}}, scores=scores, methods=methods)
    assert (row.verdict, row.tally) == ("fails", "of 2 comparisons, 1 holds and 1 fails")


def test_a_note_opens_with_the_cause_of_no_verdict():
    claim = OURS | {"beats": "lower", "note": "A remark."}
    assert verdict(claim, repeats=1).note.startswith("A verdict on any needs 10 repeats")
    assert verdict(claim | {"primary": False}).note.startswith("It has no primary reading.")
