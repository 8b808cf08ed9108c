"""A study with only `field`, through the real command and Snakemake."""

import re
import shutil
import subprocess
import zipfile

import pandas as pd
import pytest
import yaml
from forge import Forge
from reports import Page
from studies import command, rules_run, run

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.tables import PULL_REQUESTS
from agentdebt.study.load import load_study

TRAILER = "Co-authored-by: Claude <noreply@anthropic.com>"


def write_study(folder, **field):
    study = {"field": {"repositories": {"shop": "shop"}} | field, "archive": {"anonymous": True}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study))


@pytest.fixture(scope="module")
def forge(tmp_path_factory):
    forge = Forge(tmp_path_factory.mktemp("field") / "shop")
    for number in range(1, 15):
        code = "x = 1\n" * number + "eval(x)\n" * (number in (1, 3, 5, 6))
        forge.on(number).land(number, {f"{number}.py": code}, "=Title", TRAILER * (number % 2))
    forge.on(200).commit({})
    return forge


@pytest.fixture(scope="module")
def folder(forge):
    folder = forge.path.parent
    write_study(folder)
    assert f"The report is at {folder}/results/report.html" in run(folder, "study.yaml", "field")
    return folder


def test_a_maintainers_clone_gives_the_tables_and_the_report(folder):
    pulls = pd.read_parquet(folder / "results/field/pull_requests.parquet")
    assert list(pulls.columns) == list(PULL_REQUESTS.columns)
    assert pulls.groupby("cohort")["any_smell"].sum().to_dict() == {
        "Claude_Code": 3,
        "unlabelled": 1,
    }
    page = Page(folder / "results")
    assert "Git alone cannot show that a person wrote" in page.text
    assert page.rows("field-cohorts") == [
        ["Claude_Code", "7", "7", "0"],
        ["unlabelled", "7", "0", "7"],
    ]
    assert page.rows("field-lines")[1] == [
        "Claude_Code",
        "7",
        "1",
        "42.9%",
        "\N{EN DASH}",
        "9.5%",
        "\N{EN DASH}",
    ]
    # 3 of 7 against 1 of the 6 within the agent's period.
    assert page.rows("field-effects")[1][1].startswith("3.75")
    assert not re.search(r"\b(nan|None|inf)\b", page.text)
    links = set(re.findall(r'href="(?!data:)([^"#]+)', page.html))
    assert "field/figures/forest-Claude_Code.pdf" in links
    assert all((folder / "results" / link).exists() for link in links)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_files_for_a_paper_compile(folder, tmp_path):
    paper = shutil.copytree(folder / "results/field", tmp_path / "field") / "paper"
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main"]
    subprocess.run(latex, cwd=paper, check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "main.pdf", "-"], cwd=paper, text=True)
    assert "Each agent against unlabelled pull requests" in " ".join(text.split())


def test_the_archive_replicates_the_analysis_without_the_clone(folder, tmp_path):
    assert set(rules_run(run(folder, "study.yaml", "package"))) == {"archive", "package"}
    archive = folder / "results/replication.zip"
    with zipfile.ZipFile(archive) as opened:
        assert str(folder) not in opened.read("study.yaml").decode()
        with opened.open("results/field/pull_requests.parquet") as table:
            assert pd.read_parquet(table)["title"].isna().all()
    done = command("agentdebt", tmp_path, "replicate", archive)
    assert done.returncode == 0, done.stdout
    assert "matches  field/tests.csv" in done.stdout
    assert "given    field/parts/{part}/pull_requests.parquet" in done.stdout


def test_a_change_reruns_what_depends_on_it(folder, forge):
    def due():
        return set(
            re.findall(r"^((?:field|pairs)_\w+) +\d", run(folder, "study.yaml", "-n"), re.MULTILINE)
        )

    assert due() == set()
    write_study(folder, baseline=3)
    later = {"field_compare", "field_answers", "field_explorer", "field_report"}
    assert due() == (later := later | {"pairs_compare", "pairs_report"})
    write_study(folder)
    forge.on(201).commit({})
    assert due() == later | {"field_measure", "field_debt", "field_debt_summary", "pairs_rule"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: Nothing", "add `projects`, `field` or `review`"),
        ("field: {window: 30}", "say what to study"),
        ("field: {repositories: {a: nowhere}}", "nowhere does not exist"),
        ("field: {repositories: {a: ., b: .}}", "this repeats `a`"),
        ("field: {repositories: {a: .}, api: github}", "say what GitHub calls `a`"),
        ("field: {aidev: pinned, since: 1/2/25}", "is not a date"),
        ("field: {aidev: pinned, until: 2020-01-01}", "`until` is before `since`"),
        ("field: {aidev: pinned, agents: {Human: {label: x}}}", "reserved"),
        ("field: {aidev: pinned, observed: 2999-01-01}", "still to come"),
        ("field: {aidev: pinned, windows: 30}", "did you mean `window`"),
    ],
)
def test_a_mistake_in_the_section_is_named(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_study(tmp_path / "study.yaml")


def test_a_refresh_renews_a_repositorys_clone_and_pull_requests(tmp_path):
    (tmp_path / "study.yaml").write_text(
        "field: {api: github, repositories: {shop: 'https://github.com/acme/shop.git'}}"
    )
    done = command("agentdebt", tmp_path, "refresh", "study.yaml")
    assert done.stdout == "shop: the next run fetches it anew\n"
    assert len(list(tmp_path.glob("resources/ledger/issues/*/2"))) == 2
