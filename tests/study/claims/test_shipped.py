"""The experiments that ship meet the standard of evidence in docs/claims.md."""

import re
from collections import defaultdict

from multicond.study.planning.run_plan import Plan
from multicond.study.spec.config import load_config
from multicond.study.spec.documents import read_yaml
from multicond.study.spec.experiment import Experiment
from tests.support.running import ROOT

PATHS = sorted(ROOT.glob("config/experiments/*.yaml"))
EXPERIMENTS = [Experiment.checked(read_yaml(path), path) for path in PATHS]
CLAIMS = [claim for experiment in EXPERIMENTS for claim in experiment.claims]


def test_every_claim_has_a_kind_and_a_quoted_one_says_where_it_is_from():
    assert [claim.id for claim in CLAIMS if "kind" not in claim.model_fields_set] == []
    places = {c.source or each.source for each in EXPERIMENTS for c in each.claims if c.quote}
    assert [place for place in places if not re.search("§|slide|table", place)] == []


def test_a_statement_has_one_id_and_an_id_one_statement():
    ids, statements = defaultdict(set), defaultdict(set)
    for claim in CLAIMS:
        ids[claim.quote or claim.text].add(claim.id)
        statements[claim.id].add((claim.quote, claim.text))
    assert [each for each in (*ids.values(), *statements.values()) if len(each) > 1] == []


def test_every_threshold_has_a_reason():
    with_thresholds = [
        claim
        for claim in CLAIMS
        if claim.untested is None and any(not each.beats for _, each in claim.comparisons())
    ]
    assert with_thresholds
    assert [claim.id for claim in with_thresholds if not claim.threshold_reason] == []


def test_every_claim_has_a_primary_reading_and_a_reason_if_it_has_others():
    for name in {claim.id for claim in CLAIMS}:
        parts = [claim for claim in CLAIMS if claim.id == name]
        assert any(part.primary is not False for part in parts), name
        if any(part.primary != {} for part in parts):
            assert any(part.primary_reason for part in parts), name


def test_make_run_has_the_primary_reading_of_each_of_the_papers_claims():
    plan = Plan(load_config({"data": {"on_unreachable": "fail"}}))
    in_run = {claim.id for each in plan.scopes["mcl"] for claim in each.spec.claims}
    papers = [each for each in EXPERIMENTS if each.source.startswith("Pal")]
    assert in_run == {claim.id for each in papers for claim in each.claims if claim.kind != "ours"}
    assert plan.report("mcl").lacking == {}
    assert plan.report("vowel_grid").lacking["vowel-published-errors"] == ["vowel"]
