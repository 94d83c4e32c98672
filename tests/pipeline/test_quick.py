"""The whole DAG on the quick configuration, and with data missing."""

import re

import pandas as pd
import pytest
import yaml

from tests.support.running import ROOT, command, jobs, run

QUICK = ROOT / "config" / "quick.yaml"


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick")
    return folder, run(command(configfile=QUICK), folder)


def test_it_ends_with_the_claims_and_the_reports_path(quick):
    folder, output = quick
    assert re.search(r"holds +Joint likelihood .*\n +layouts-joint-classifies-worse: 0.0", output)
    assert "Pal et al.: 2 hold and 1 partly holds." in output
    assert f"Report: {folder}/results/report.html" in output


def test_the_tables_have_the_documented_columns_and_sane_values(quick):
    metrics, claims, restarts = (
        pd.read_csv(quick[0] / "results" / f"{name}.csv")
        for name in ("metrics", "claims", "restarts")
    )
    assert list(metrics) == ["experiment", "method", "metric", "value", "low", "high"]
    assert list(restarts) == [*metrics, "seed"]
    assert (
        " ".join(claims.columns[:12])
        == "id source claim published ours low high verdict note kind quote repeats"
    )
    assert metrics.value.between(metrics.low, metrics.high).all()
    value = metrics.set_index(["experiment", "method", "metric"]).value
    assert value["synthetic", "conditional", "accuracy"] > 0.94
    assert value["bundled", "harmonium", "error"] < 0.1
    parts = [value[f"bundled/{table}", "hybrid", "error"] for table in ("wine", "breast_cancer")]
    assert value["bundled", "hybrid", "error"] == pytest.approx(sum(parts) / 2, rel=1e-5)

    multi = restarts.query("experiment == 'synthetic' and method == 'multi'")
    by_seed = multi.pivot_table("value", "seed", "metric")
    (chosen,) = by_seed.query("selected == 1").itertuples()
    assert chosen.training_objective == by_seed.training_objective.max()
    assert chosen.accuracy == value["synthetic", "multi", "accuracy"]


def test_the_report_stands_alone(quick):
    page = (quick[0] / "results" / "report.html").read_text()
    figures = quick[0] / "results" / "figures"
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)"', page)
    )
    assert (
        page.count("<img")
        == len(list(figures.glob("*/*.png")))
        == len(list(figures.glob("*/*.pdf")))
        == 5
    )


def test_the_report_opens_with_the_picture_and_each_experiment_with_its_figure(quick):
    page = (quick[0] / "results" / "report.html").read_text()
    opening = page[page.index("<body>") : page.index("<svg")]
    assert len(re.sub("<.*?>", "", opening).split()) < 30
    assert re.findall(r"</h2>\s*<(\w+)", page)[:3] == ["figure"] * 3
    assert set(re.findall(r'href="#([^"]*)"', page)) <= set(re.findall(r'id="([^"]*)"', page))
    assert ("(git commit " in page) == (ROOT / ".git").exists()


def test_a_subset_of_the_methods_refits_nothing(quick):
    output = run(command("--dry-run", "--config", "methods=[multi]", configfile=QUICK), quick[0])
    assert {job.split()[0] for job in jobs(output)} == {
        "tabulate",
        "figures",
        "target_report",
        "report",
    }
    assert "tabulate bundled" not in jobs(output)


def test_only_evaluation_and_figures_are_given_the_test_part(quick):
    output = run(command("--dry-run", "--forcerun", "split", configfile=QUICK), quick[0])
    readers = re.findall(r"rule (\S+):\n +input: [^\n]*test\.pickle", output)
    assert set(readers) == {"evaluate", "figures"}
    assert {"tune bundled/hybrid", "fit synthetic/multi/0-2", "select bundled/joint"} <= jobs(
        output
    )


def test_snakemakes_own_tools_work(quick):
    folder = quick[0]
    run(command("--report", "snakemake.html", configfile=QUICK), folder)
    assert "figure1.png" in (folder / "snakemake.html").read_text()


def test_the_rule_graph_in_the_docs_is_the_real_one(tmp_path):
    (tmp_path / "study.yaml").write_text("data: {download: false, on_unreachable: fail}")
    graph = run(command("--rulegraph"), tmp_path)
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(rules[tail], rules[head]) for tail, head in re.findall(r"(\d+) -> (\d+)", graph)}
    assert edges == set(re.findall(r"(\w+) --> (\w+)", (ROOT / "docs" / "pipeline.md").read_text()))


def test_without_data_it_does_what_it_can(quick):
    folder = quick[0]
    config = yaml.safe_load(QUICK.read_text())
    config["experiments"].append("vowel")
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    output = run(command("mcl", "--config", "results=results"), folder)
    assert f"{folder}/downloads/vowel/vowel.train" in output.split("These files are missing")[1]
    verdicts = pd.read_csv(folder / "results" / "claims.csv").set_index("id").verdict
    assert (verdicts == "not run").tolist() == verdicts.index.str.startswith("vowel").tolist()
    assert "There are no scores" in (folder / "results" / "tables" / "vowel.md").read_text()

    strict = run(command("vowel", "--config", "data={on_unreachable: fail}"), folder, status=1)
    assert "error: Data are missing" in strict


def test_each_target_has_a_report_and_the_latest_is_at_the_top(quick):
    def experiments(folder):
        names = pd.read_csv(quick[0] / "results" / folder / "metrics.csv").experiment
        return {name.partition("/")[0] for name in names}

    assert "target_report synthetic" in jobs(run(command("synthetic", configfile=QUICK), quick[0]))
    assert (
        experiments(".") == experiments("reports/synthetic") == {"synthetic", "synthetic_layouts"}
    )
    assert "bundled" in experiments("reports/all")
    assert jobs(run(command("results/report.html", configfile=QUICK), quick[0])) == {"report"}
    assert experiments(".") == experiments("reports/all")
