"""The demo, installed from a wheel, through the real command, Snakemake, git, PMD and Maven."""

import json
import os
import re
import subprocess
from types import SimpleNamespace

import pandas as pd
import pytest
from installing import install_wheel
from reports import Page
from studies import table

from agentdebt.core.runtime.tools import install
from agentdebt.demo.study import generate

pytestmark = pytest.mark.tools

PEER, TANGLED, ASTRAY = "synthetic-peer", "synthetic-tangled", "synthetic-astray"
SNOWBALL = "synthetic-snowball"


@pytest.fixture(scope="module")
def agentdebt(root, tmp_path_factory):
    """The installed command, in a folder of its own. It returns what was said."""
    installed, folder = tmp_path_factory.mktemp("installed"), tmp_path_factory.mktemp("demo")
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def call(*arguments):
        command = [installed / "bin/agentdebt", *arguments]
        done = subprocess.run(command, cwd=folder, env=outside, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        return done.stderr

    return SimpleNamespace(call=call, folder=folder, package=install_wheel(root, installed))


@pytest.fixture(scope="module")
def demo(agentdebt):
    agentdebt.call("init", "--demo")
    output = agentdebt.call("run", "demo.yaml")
    assert f"The report is at {agentdebt.folder}/results/report.html" in output
    return agentdebt.folder


def test_it_is_the_checkouts_study_on_the_installed_workflow(demo, agentdebt, root):
    study = (root / "config/config.yaml").read_text()
    assert (demo / "demo.yaml").read_text() == study.replace("../resources", "resources")
    assert str(agentdebt.package) in min(demo.glob(".snakemake/log/*.log")).read_text()


def test_a_second_run_does_nothing(demo, agentdebt):
    output = agentdebt.call("run", "demo.yaml")
    assert "Nothing to be done" in output
    assert output.endswith(f"The report is at {demo}/results/report.html\n")


@pytest.mark.parametrize("scope", ["all", "production"])
@pytest.mark.parametrize("metric", ["cyclomatic", "cognitive", "nesting", "violations"])
@pytest.mark.parametrize("hypothesis", ["H02b", "H03"])
def test_the_planted_debt_is_found_and_none_in_the_peer(demo, hypothesis, metric, scope):
    tests = table(
        demo, "tests", hypothesis=hypothesis, variant="registered", metric=metric, scope=scope
    )
    tests = tests.set_index("model")
    assert tests.loc[TANGLED, "finding"] == "robust"
    assert tests.loc[TANGLED, "effect_size"] > 0
    assert tests.loc[PEER, "higher"] == tests.loc[PEER, "lower"]
    assert not tests.loc[PEER, "p"] < 0.05


def test_the_planted_localization_is_found(demo):
    tests = table(
        demo, "tests", hypothesis="H01", variant="registered", scope="production", metric="f1"
    )
    astray = tests[tests["model"] == ASTRAY].set_index("contrast")
    assert astray.loc["omnibus", "p"] < 0.001
    for contrast in ("class - package", "method - class"):
        assert astray.loc[contrast, "finding"] == "robust"
        assert astray.loc[contrast, "effect_size"] < 0
    assert (table(demo, "localization", model=PEER)["f1"] == 1).all()


def test_the_planted_verdicts_are_found(demo, tmp_path):
    planted = {plan[:3]: plan.verdict for plan in generate(tmp_path, seed=1)}
    found = {
        (file.parent.name, row.issue, row.model): row
        for file in demo.glob("results/projects/*/verified.parquet")
        for row in pd.read_parquet(file).itertuples()
    }
    # The script makes the human's fix in other words.
    planted |= {(*key[:2], SNOWBALL): own for key, own in planted.items() if key[2] == "human"}
    missing = dict.fromkeys(found.keys() - planted.keys(), "unknown")
    assert {key: row.verdict for key, row in found.items()} == planted | missing
    assert len(missing) == table(demo, "attrition", reason="missing")["count"].sum()
    given = {
        model: {verdict for key, verdict in planted.items() if key[2] == model}
        for model in ("human", PEER, TANGLED, ASTRAY)
    }
    assert given["human"] == given[PEER] == given[TANGLED] == {"passes", "compiles"}
    assert given[ASTRAY] == {"passes", "compiles", "regresses", "fails", "does_not_compile"}
    # The test that a fix adds, and the one that each method has from the start.
    for verdict, suffix in ("fails", "StaysInRange"), ("regresses", "IsComputed"):
        for row in (row for row in found.values() if row.verdict == verdict):
            assert [test.endswith(suffix) for test in row.failing] == [True]


def test_patches_that_parse_and_do_not_compile_keep_their_status(demo):
    project = demo / "results/projects/tickets"
    patches = pd.read_parquet(project / f"patches/{ASTRAY}.parquet")
    verified = pd.read_parquet(project / "verified.parquet").query("model == @ASTRAY")
    both = patches[["issue", "status"]].merge(verified, on="issue")
    errors = both.query("status == 'applied' and verdict == 'does_not_compile'")["detail"]
    assert {"clamp" in error for error in errors} == {True}


def test_every_test_has_a_p_value_or_a_reason(demo):
    tests = table(demo, "tests")
    assert (tests["p"].isna() == tests["not_testable"].notna()).all()
    assert not tests.duplicated(list(tests.columns[:7])).any()


def test_a_means_terms_are_in_no_result(demo):
    for name in ("debt", "slopes", "trajectories", "tests"):
        metrics = set(table(demo, name)["metric"])
        assert "tcc" in metrics
        assert not {"tcc_sum", "tcc_count"} & metrics
    assert "tcc_sum" not in (demo / "results/report.html").read_text()


def test_the_planted_violation_is_counted_and_the_findings_add_up_to_the_metric(demo):
    rules = table(demo, "findings", model=TANGLED, scope="all", analyzer="pmd").set_index("rule")
    assert list(rules.loc["UnusedLocalVariable", ["introducing_patches", "patches"]]) == [160, 160]
    change = table(demo, "debt", model=TANGLED, scope="all", metric="violations")["mean"].item()
    assert (rules["introduced"] - rules["removed"]).sum() == pytest.approx(160 * change)
    assert "160 of 160" in (demo / "results/report.html").read_text()


def test_the_counts_add_up(demo):
    counts = table(demo, "attrition").groupby(["project", "model"])["count"].sum()
    assert len(counts) == 8 * 5
    for (project, _), count in counts.items():
        assert count == len(
            (demo / f"resources/cache/demo/{project}.jsonl").read_text().splitlines()
        )
    reasons = set(table(demo, "attrition", model=ASTRAY)["reason"])
    assert reasons == {"applied", "empty", "broken", "missing", "no_link", "no_java_change"}


def test_the_answers_tell_what_was_planted_and_never_praise_the_careless_model(demo):
    answers = table(demo, "answers")
    assert set(answers["basis"]) == {"passing"}
    found = answers[answers["verdict"].isin(["more", "less"])]
    assert set(zip(found["model"], found["verdict"], strict=True)) == {(TANGLED, "more")}
    assert {"cognitive", "cyclomatic", "violations"} <= set(found["metric"])
    assert "UnusedLocalVariable" in set(table(demo, "rule_answers", verdict="more")["rule"])
    assert f"{TANGLED} adds more" in Page(demo / "results").answer("debt")


def test_the_registered_analysis_tells_what_was_planted(demo):
    page = Page(demo / "results")
    # The script ships no tests, which only the scope `all` holds against it.
    assert f"2 identical. Found for {ASTRAY} and {SNOWBALL}." in page.verdict("H01")
    assert "Production only A difference in 1 of 4 models; 3 identical." in page.verdict("H01")
    for hypothesis in ("H02b", "H03"):
        assert f"Worse: {TANGLED}" in page.verdict(hypothesis)
        assert PEER not in page.verdict(hypothesis)
        assert SNOWBALL not in page.verdict(hypothesis)
    assert page.strays == []


@pytest.mark.parametrize("metric", ["cyclomatic", "cognitive"])
def test_the_planted_compounding_and_overwriting_are_found(demo, metric):
    tests = table(demo, "compounding_tests", variant="file_wins", summary="slope", metric=metric)
    verdicts = tests.set_index(["model", "contrast"])["test_verdict"]
    assert verdicts[SNOWBALL].to_dict() == {
        "added_up - human": "inconclusive",
        "carried - human": "inconclusive",
        "carried - added_up": "inconclusive",
        "chained - human": "higher",
        "chained - carried": "higher",
    }
    assert verdicts[TANGLED, "carried - human"] == "higher"
    assert verdicts[TANGLED, "carried - added_up"] == "lower"
    assert set(verdicts[PEER]) == {"identical", "inconclusive"}


def test_the_report_says_that_the_chained_models_debt_compounds(demo):
    drawn = table(demo, "compounding", model=SNOWBALL, metric="cognitive")
    assert set(drawn["trajectory"]) == {"added_up", "carried", "chained"}
    assert drawn["difference"].notna().all()
    assert f"it compounds for {SNOWBALL}" in Page(demo / "results").answer("growth")


def test_the_script_asks_no_model_and_leaves_the_users_ledger_alone(demo):
    attempts = table(demo, "attempts", model=SNOWBALL)
    assert (len(attempts), attempts["requests"].sum()) == (160, 0)
    assert not (demo / "resources/ledger").exists()


def test_everything_says_that_it_is_synthetic(demo):
    assert "Synthetic data" in Page(demo / "results").text
    figures = list(demo.glob("results/figures/*.svg"))
    names = {"attrition", "localization", "debt", "evolution", "trajectories", "trajectories-2"}
    assert {figure.stem for figure in figures} == {
        "tradeoff",
        "compounding",
        "compounding-2",
        *names,
    }
    for file in (*figures, *demo.glob("results/paper/[!.]*")):
        assert "synthetic" in file.read_text().lower().replace("synthetic-", ""), file


def test_the_page_loads_no_other_file_and_its_links_lead_somewhere(demo):
    html = Page(demo / "results").html
    assert not re.search(r'src="(?!data:)|<script|@import|url\(', html)
    links = set(re.findall(r'href="(?!data:)([^"]*)', html))
    assert {"cases/index.html", "figures/debt.pdf", "paper/h02b.tex", "#registered"} <= links
    for link in links:
        file = link.partition("#")[0]
        assert f'id="{link[1:]}"' in html if link[0] == "#" else (demo / "results" / file).exists()


def test_pmd_by_blob_equals_pmd_on_a_checkout(demo, root, tmp_path):
    project = demo / "results/projects/payroll"
    patch = pd.read_parquet(project / f"patches/{TANGLED}.parquet").iloc[-1]
    git = ["git", f"--git-dir={project / 'store.git'}", "archive", patch["tree"]]
    subprocess.run(["tar", "-x", "-C", tmp_path], input=subprocess.check_output(git), check=True)
    prefix = install(root / "envs/pmd.yaml")
    scan = subprocess.run(
        [
            prefix / "libexec/pmd/bin/pmd",
            "check",
            "-R",
            "rulesets/java/quickstart.xml",
            "-f",
            "json",
            ".",
        ],
        cwd=tmp_path,
        env={"PATH": f"{prefix / 'bin'}:{os.defpath}"},
        capture_output=True,
    )
    found = sum(len(file["violations"]) for file in json.loads(scan.stdout)["files"])
    metrics = pd.read_parquet(project / f"metrics/pmd/{TANGLED}.parquet")
    metrics = metrics.set_index(["issue", "scope", "metric"])
    assert metrics.loc[(patch["issue"], "all", "violations"), "after"] == found > 0


def test_the_generator_depends_on_its_seed_alone(demo, tmp_path):
    def inputs(folder):
        return {file.name: file.read_text() for file in folder.glob("*.jsonl")}

    generate(tmp_path / "same", seed=1)
    generate(tmp_path / "other", seed=2)
    assert inputs(tmp_path / "same") == inputs(demo / "resources/cache/demo")
    assert inputs(tmp_path / "same") != inputs(tmp_path / "other")


def test_the_report_ends_with_the_field_study_and_its_pairs(demo):
    page = Page(demo / "results")
    bulky = page.text.partition("synthetic-bulky against unlabelled")[2]
    assert bulky.startswith(" As published Higher: any security smell")
    assert bulky.partition("Size-adjusted")[2].startswith(" No difference shown")
    assert "All by rule No model has a part" in page.section("pairs")
    assert "Uncalibrated" in page.section("pairs")
    assert len(pd.read_parquet(demo / "results/field/pairs.parquet")) == 4 * 720


def test_fields_planted_debt_is_found_and_set_against_replays(demo):
    page = Page(demo / "results")
    said = page.answer("field-debt")
    assert "higher for synthetic-hasty" in said
    assert "higher for synthetic-bulky" not in said
    rows = page.rows("comparison-answers")
    cognitive = rows[rows.index(["Cognitive complexity"]) + 1 :]
    verdicts = {row[0]: row[1:3] for row in reversed(cognitive)}
    assert verdicts[TANGLED] == ["Replay", "more"]
    assert verdicts["synthetic-hasty"] == ["Field", "more"]


def test_the_report_says_who_ships_tests(demo):
    shipped = {row[0]: row[2] for row in Page(demo / "results").rows("tests")}
    assert shipped[ASTRAY] == "0 (0%)" != shipped["human"]
