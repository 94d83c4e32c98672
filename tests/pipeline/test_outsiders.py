"""The workflow as other people meet it: with their code, inside their workflow, and quietly."""

import logging
import re
import sys
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_multicond import LogHandler
from tests.support.running import (
    MIXTURE,
    REPRODUCE,
    ROOT,
    blocks,
    command,
    environment,
    jobs,
    run,
    run_afresh,
    write_study,
    write_walk_through,
)


def test_the_walk_through_in_the_docs(tmp_path):
    (folder := tmp_path / "Ada's study").mkdir()
    path = write_walk_through(folder)
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"experiments": [str(path)]}))
    reproduce = [*REPRODUCE, "--configfile", "study.yaml"]
    progress, blank, *summary = run_afresh(reproduce, tmp_path).splitlines()
    assert (progress, blank) == ("13 jobs done.", "")
    assert "with test cost of a loan" in summary[0]
    assert summary[-1] == f"Report: {tmp_path}/results/report.html"

    results = tmp_path / "results"
    metrics = pd.read_csv(results / "metrics.csv", index_col=["method", "metric"]).value
    counts = pd.read_csv(results / "confusions.csv", index_col=["method", "true", "predicted"])[
        "count"
    ]
    assert (
        metrics["bayes", "lending:cost"]
        == (5 * counts["bayes", 1, 0] + counts["bayes", 0, 1]) / 250
    )
    assert metrics["cautious", "roc_auc"] > 0.6
    assert "<h1>Which loans will default?</h1>" in (results / "report.html").read_text()
    assert (results / "figures" / "loans" / "roc.pdf").exists()
    table = " ".join((results / "tables" / "loans.md").read_text().split())
    assert "| method | cost of a loan | roc\\_auc |" in table
    assert run(reproduce, tmp_path).splitlines() == ["Nothing to be done.", "", *summary]

    path.write_text(path.read_text().replace("0.2, 0.5", "0.3, 0.5"))
    own = {f"{stage} loans/cautious" for stage in ("tune", "select", "evaluate")}
    ending = {"tabulate loans", "figures loans", "target_report all", "report"}
    scheduled = jobs(run([*reproduce, "--dry-run"], tmp_path))
    assert scheduled == own | {"fit loans/cautious/0-0"} | ending


def test_on_a_terminal_one_line_counts_the_jobs(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    handler = LogHandler(SimpleNamespace(dryrun=False, stdout=False), None)
    finished = [{"event": LogEvent.JOB_FINISHED, "job_id": number} for number in range(2)]
    for fields in {"event": LogEvent.RUN_INFO, "stats": {"total": 2}}, *finished, {"succeeded": 1}:
        handler.emit(logging.makeLogRecord(fields))
    handler.close()
    line, after = capsys.readouterr().out.split("\n")
    assert (line.split("\r")[-1][:13], after) == ("2 of 2 jobs |", "")


def test_a_failure_shows_the_job_the_cause_and_the_log(tmp_path):
    write_study(
        tmp_path,
        methods={"first": MIXTURE | {"estimator": "tests.support.faulty_estimators.Watched"}},
    )
    (tmp_path / "fail_once").touch()
    reproduce = [*REPRODUCE, "--configfile", "study.yaml"]
    log = tmp_path / "results" / "logs" / "tiny" / "first" / "fit_0-1.log"
    assert run(reproduce, tmp_path, environment(ROOT), status=1).splitlines() == [
        "The job fit (experiment=tiny, method=first, seeds=0-1) failed.",
        "failed: MemoryError: on cue",
        f"Its log is {log}",
    ]
    assert "Traceback" in log.read_text()
    assert "select tiny/first" in jobs(run([*reproduce, "--verbose"], tmp_path, environment(ROOT)))


@pytest.mark.parametrize(
    ("option", "status", "message"),
    [
        ("--no-such-option", 2, "unrecognized arguments"),
        ("no_target", 1, "No rule to produce no_target"),
    ],
)
def test_a_quiet_run_hides_none_of_snakemakes_complaints(tmp_path, option, status, message):
    write_study(tmp_path)
    assert message in run(
        [*REPRODUCE, option, "--configfile", "study.yaml"], tmp_path, status=status
    )


def test_only_a_workflow_profile_that_the_user_names_replaces_ours(tmp_path):
    write_study(tmp_path)
    (tmp_path / "default").mkdir()
    (theirs := tmp_path / "profiles" / "default").mkdir(parents=True)
    (theirs / "config.yaml").write_text("config: [restarts=theirs]")
    dry_run = [*REPRODUCE, "--dry-run", "--verbose", "--configfile", "study.yaml"]
    assert f"profile {ROOT / 'profiles' / 'default'} " in run(dry_run, tmp_path)
    named = [*dry_run, "--workflow-profile", "profiles/default"]
    assert "restarts: 'theirs' is not valid" in run(named, tmp_path, status=2)


def test_another_workflow_loads_ours_as_a_module_under_a_prefix(tmp_path):
    write_study(tmp_path)
    (tmp_path / "tiny.yaml").rename(tmp_path / "mine.yaml")
    (example,) = blocks(ROOT / "docs" / "pipeline.md", "snakemake")
    theirs = '\nrule own:\n    output: "own.txt"\n    shell: "env > {output}"\n'
    (tmp_path / "Snakefile").write_text(example.replace("path/to/multicond", str(ROOT)) + theirs)
    (tmp_path / "study.yaml").write_text("their_key: 1")
    output = run(command("all", "own", root=tmp_path), tmp_path)
    assert "multicond_fit mine/first/0-4" in jobs(output)
    assert pd.read_csv(tmp_path / "study" / "results" / "claims.csv").ours.item() < 0.5
    assert not (tmp_path / "results").exists()
    assert "NUMBA_NUM_THREADS" not in (tmp_path / "own.txt").read_text()

    # The root Snakefile is a module too, and the blocks are found under the prefix.
    text = (tmp_path / "Snakefile").read_text().replace("/workflow/Snakefile", "/Snakefile")
    (tmp_path / "Snakefile").write_text(text.replace('"restarts": 5', '"restarts": 6'))
    scheduled = jobs(run(command("multicond_mine", "--dry-run", root=tmp_path), tmp_path))
    assert {job for job in scheduled if "fit" in job} == {"multicond_fit mine/first/5-5"}
    assert "multicond_target_report mine" in scheduled


def test_it_meets_the_catalogues_rules_for_standardised_usage(tmp_path):
    readme = (ROOT / "README.md").read_text().lower()
    assert "snakemake" in readme
    assert "workflow" in readme
    usage = yaml.safe_load((ROOT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    assert usage["software-stack-deployment"]["conda"] is usage["report"] is True
    keys = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
    assert set(keys) <= set(re.findall(r"`(\w+)[`.]", (ROOT / "config" / "README.md").read_text()))
    lint = [
        sys.executable,
        "-m",
        "snakemake",
        "--lint",
        "--snakefile",
        ROOT / "workflow" / "Snakefile",
    ]
    assert "Congratulations" in run(lint, tmp_path)


def test_an_experiment_may_have_the_name_of_a_rule_that_came_later(tmp_path):
    config = {"on_request": ["table_classes"]}
    write_study(tmp_path, config, targets=["download", "target_report", "tables"])
    scheduled = jobs(run(command("download", "tables", "--dry-run"), tmp_path))
    assert {"download", "tables", "target_report_ download+tables", "split tiny"} <= scheduled
    assert not any(job.startswith("tables_") for job in scheduled)
