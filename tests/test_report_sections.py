"""What only some studies have: repetitions, through the real command, and live attempts."""

import re
import shutil

import pytest
import yaml
from studies import read_lines, run, table, write_lines

from agentdebt.report.page import write_report
from agentdebt.report.results import read_results
from agentdebt.synthetic.domains import DOMAINS
from agentdebt.synthetic.study import generate
from agentdebt.tables.findings import ATTEMPTS

NAME = DOMAINS[0].name
FIRSTS = {"synthetic-a": "synthetic-astray", "synthetic-b": "synthetic-peer"}
REPEATS = {"synthetic-a~2": "synthetic-tangled", "synthetic-b~2": "all-but-one"}


def run_with(folder, models):
    study = {
        "projects": {NAME: {"repository": f"{NAME}.git", "issues": {"file": f"{NAME}.jsonl"}}},
        "models": {m: {"agent": "recorded", "predictions": f"{models[m]}.jsonl"} for m in models},
        "analyzers": ["syntax"],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    run(folder, "study.yaml")


def section(page, name):
    return re.search(rf'<h2 id="{name}">.*?(?=<h2)', page, re.DOTALL)[0]


def cells(html, model):
    row = re.search(rf"<tr[^>]*><th>{re.escape(model)}</th>(.*?)</tr>", html, re.DOTALL)[1]
    found = re.findall(r"<td[^>]*>(.*?)</td>", row, re.DOTALL)
    return [" ".join(re.sub("<.*?>", " ", cell).split()) for cell in found]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`results` is with the repetitions, `once` without."""
    folder = tmp_path_factory.mktemp("repeated")
    generate(folder, seed=3, domains=DOMAINS[:1], releases=4)
    write_lines(folder / "all-but-one.jsonl", read_lines(folder / "synthetic-peer.jsonl")[1:])
    run_with(folder, FIRSTS)
    shutil.copytree(folder / "results", folder / "once")
    run_with(folder, FIRSTS | REPEATS)
    return folder


def test_a_repetition_changes_no_registered_result(folder):
    once, repeated = folder / "once", folder / "results"
    assert table(folder, "tests")["p"].notna().any()
    tables = [f"tables/{name}.csv" for name in ("tests", "slopes", "trajectories")]
    figures = [f"figures/{name}.svg" for name in ("localization", "debt", "evolution")]
    for file in tables + figures:
        assert (once / file).read_bytes() == (repeated / file).read_bytes(), file
    before, after = ((results / "report.html").read_text() for results in (once, repeated))
    for question in ("rq1", "rq2", "rq3"):
        assert section(before, question) == section(after, question)


def test_a_repetition_is_measured_and_accounted_for_like_any_author(folder):
    counts = table(folder, "attrition").groupby("model")["count"].sum()
    issues = table(folder, "projects")["issues"].item()
    assert dict(counts) == dict.fromkeys(["human", *FIRSTS, *REPEATS], issues)
    assert set(table(folder, "debt")["model"]) == {*FIRSTS, *REPEATS}


def test_a_copy_agrees_fully_on_the_tasks_that_it_has_and_another_model_does_not(folder):
    copy = table(folder, "stability", model="synthetic-b").set_index("measure")
    assert set(copy["n"]) == {11}
    assert set(copy.loc[["same_status", "same_tree", "jaccard"], "mean"]) == {1}
    assert set(copy.loc[["f1", "change"], "sd"]) == {0}
    other = table(folder, "stability", model="synthetic-a").set_index("measure")
    assert other.loc["same_tree", "mean"] == 0
    assert other.loc["f1", "sd"].min() > 0
    shown = section((folder / "results/report.html").read_text(), "stability")
    assert cells(shown, "synthetic-b") == ["2", *["1.00 (n = 11)"] * 5]


def test_a_plain_study_has_none_of_this(folder):
    assert not (folder / "once/tables/stability.csv").exists()
    page = (folder / "once/report.html").read_text()
    assert not re.search("Repetitions|Live attempts|sandbox", page)


def test_the_reference_is_in_rq1_alone(folder):
    tables = (folder / "results/tables").iterdir()
    assert [file.name for file in tables if "bm25" in file.read_text()] == ["localization.csv"]
    scores = table(folder, "localization", model="(bm25)", variant="registered", scope="all")
    means = scores.groupby("level")["f1"].mean()
    assert means["method"] > 0, "a synthetic issue names its method"
    page = (folder / "results/report.html").read_text()
    shown = cells(section(page, "rq1"), "BM25 (reference, no model)")
    expected = [f"{means[level]:.2f}" for level in ("package", "class", "method")]
    assert shown[:5] == [*expected, "12", "not tested"]
    models = table(folder, "localization", variant="registered", scope="all", level="package")
    mean = models.groupby("model")["f1"].mean()[list(FIRSTS)].mean()
    assert f"mean F1 is {mean:.2f} for packages" in page


def attempt(model, issue, **changes):
    usual = {"outcome": "finished", "sealed": True, "estimated": False, "requests": 10}
    usual |= {"input_tokens": 1000, "cached_tokens": 400, "output_tokens": 50, "seconds": 60}
    usual |= {"key": f"{model} {issue}"}
    return {"project": NAME, "issue": str(issue), "model": model} | usual | changes


@pytest.fixture
def report(folder, root, tmp_path):
    def with_attempts(*attempts):
        shutil.copytree(folder / "once/tables", tmp_path / "tables")
        ATTEMPTS.write(attempts, tmp_path / ATTEMPTS.path)
        catalogue = root / "resources/metrics.csv"
        results = read_results(tmp_path, catalogue, "Test", 0.05, None, list(FIRSTS), ["syntax"])
        write_report(results, tmp_path / "report.html", tmp_path)
        return (tmp_path / "report.html").read_text()

    return with_attempts


def test_an_attempt_that_two_tasks_share_is_paid_for_once(report):
    page = report(*(attempt("synthetic-a", issue, cost=0.25, key="shared") for issue in (1, 2)))
    assert "<td>0.25</td>" in page.split('id="attempts"')[1].split("</table>")[0]


def test_attempts_are_summed_by_model_and_an_unknown_cost_is_not_zero(report):
    page = report(
        attempt("synthetic-a", 1, cost=0.25, outcome="out_of_time", seconds=1800),
        attempt("synthetic-a", 2, cost=0.5, seconds=90),
        attempt("synthetic-a", 3, cost=0.5),
        attempt("synthetic-b", 1, estimated=True),
        attempt("synthetic-b~2", 1, cost=2),
        attempt("synthetic-b~2", 2),
    )
    shown = section(page, "attempts")
    outcomes = "2 finished 1 out_of_time"
    assert cells(shown, "synthetic-a") == [
        "3",
        outcomes,
        "30",
        "3,000",
        "1,200",
        "150",
        "1.25",
        "1.5",
    ]
    assert cells(shown, "synthetic-b")[3:7] == ["≈1,000", "400", "≈50", "\N{EN DASH}"]
    assert cells(shown, "synthetic-b~2")[6] == "2.00 for the 1 priced"
    assert "estimated, in 1 of the attempts" in shown
    assert "sandbox" not in page


def test_one_unsealed_attempt_puts_a_warning_at_the_top(report):
    page = report(
        attempt("synthetic-a", 1),
        attempt("synthetic-b", 1, sealed=False),
        attempt("synthetic-b", 2),
    )
    top = page.partition('class="lead"')[0]
    assert "outside the sandbox" in top
    assert "Unsealed attempts: 1 of 2 by <b>synthetic-b</b>." in top
    assert "synthetic-a" not in top
    assert "estimated" not in page
