"""A synthetic study of a Java and a Python project, from a live attempt to a replication.

Each fix adds one `if`. The model puts two more around it, which by the definition is 5 more
cognitive complexity in either language. It also adds ten `throw`s or `raise`s, each a decision to
PMD and none to radon. So it has 12 more cyclomatic complexity in Java, and 2 more in Python.
"""

import json
import re

import pandas as pd
import pytest
import yaml
from reports import Page
from repositories import Repository
from scripted_endpoint import say, serve
from scripted_studies import agentdebt, scripted_model
from studies import run, table, write_lines

ISSUES = range(1, 7)


def java(issue, depth):
    inner = "a = 0; " + "throw null; " * 10 * (depth > 1)
    guard = "".join(f"if (a > {at}) {{ " for at in range(depth)) + inner + "} " * depth
    body = f"int f(int a) {{\n{guard if depth else ''}\nreturn a * {issue};\n}}"
    return {f"src/main/java/shop/C{issue}.java": f"package shop;\nclass C{issue} {{\n{body}\n}}\n"}


def python(issue, depth):
    lines = [f"{'    ' * at}if a > {at}:" for at in range(depth)]
    inner = ["a = 0", *["raise a"] * 10 * (depth > 1)] if depth else []
    lines += [*("    " * depth + line for line in inner), *["unused = 1"] * (depth > 1)]
    body = "".join(f"    {line}\n" for line in (*lines, f"return a * {issue}"))
    return {f"src/shop/m{issue}.py": f"def f(a):\n{body}"}


def write_project(folder, name, source, more):
    clone, issues, patches = Repository(folder / name), [], []
    files = {path: text for issue in ISSUES for path, text in source(issue, 0).items()}
    base = clone.commit(files | more | {"SYNTHETIC-PROJECT.txt": "Generated."})
    for issue in ISSUES:
        clone.git("tag", f"v1.{issue}")
        row = {"instance_id": f"{name}-{issue}"}
        patch = clone.git("diff", base, clone.variant(source(issue, 3)))
        patches.append(row | {"model_patch": patch})
        fix = clone.commit(source(issue, 1))
        title = f"{name.upper()}{issue} is wrong"
        issues.append(row | {"title": title, "base_commit": base, "fix_commit": fix})
        base = fix
    clone.git("tag", "v2.0")
    write_lines(folder / f"{name}.jsonl", issues)
    return patches


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    patches = write_project(folder, "cups", java, {"tool.py": "x = 1\n"})
    patches += write_project(folder, "pans", python, {"src/shop/__init__.py": ""})
    write_lines(folder / "tangled.jsonl", patches)
    (folder / "tangled.json").write_text(
        json.dumps({"resolved": [p["instance_id"] for p in patches]})
    )
    recorded = {"agent": "recorded", "predictions": "tangled.jsonl", "test_results": "tangled.json"}
    with serve(lambda _: say("Done.")) as endpoint, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        edit = {"PANS1": "sed -i 's/a \\* 1/a + 1/' src/shop/m1.py; echo 'print(1)' > reproduce.py"}
        content = {
            "projects": {
                name: {"repository": name, "issues": {"file": f"{name}.jsonl"}}
                for name in ("cups", "pans")
            },
            "models": {"tangled": recorded, "live": scripted_model(endpoint.address, "s", edit)},
            "analyzers": ["syntax", "architecture", "ruff"],
            "verify": False,
            "batches": {"above": 0},
        }
        (folder / "study.yaml").write_text(yaml.safe_dump(content))
        run(folder, "study.yaml", "package")
    return folder


def test_each_project_is_read_in_its_own_language(study):
    projects = table(study, "projects")[["project", "language", "tasks", "releases"]]
    assert projects.values.tolist() == [["cups", "java", 6, 7], ["pans", "python", 6, 7]]
    for project, name in {"cups": "Java", "pans": "Python"}.items():
        snapshot = study / f"results/projects/{project}/snapshots/{project}-1.json"
        assert f"the {name} project" in json.loads(snapshot.read_text())["system_prompt"]


def test_a_live_attempt_in_python_is_scored_without_its_scratch_file(study):
    touched = pd.read_parquet(study / "results/projects/pans/entities/live.parquet")
    methods = touched.query("level == 'method' and role == 'production'")["entity"]
    assert list(methods) == ["shop.m1#f"]
    assert table(study, "patches", model="live")["littering"].item() == 1


def test_a_metric_that_is_defined_alike_is_given_for_both_and_pooled(study):
    metric, planted = "cognitive", 5
    pooled = table(study, "answers", model="tangled", metric=metric)
    assert pooled[["n", "difference", "verdict"]].values.tolist() == [[12, planted, "more"]]
    parts = table(study, "answer_parts", model="tangled", metric=metric, split="language")
    found = parts[["part", "n", "difference"]].values.tolist()
    assert found == [["java", 6, planted], ["python", 6, planted]]
    assert set(table(study, "slopes", metric=metric).dropna(subset="slope")["project"]) == {
        "cups",
        "pans",
    }


@pytest.mark.parametrize(
    ("metric", "project", "planted"),
    [("cyclomatic_java", "cups", 12), ("cyclomatic_python", "pans", 2)],
)
def test_a_metric_that_is_not_has_a_result_for_each_language(study, metric, project, planted):
    own = {"model": "tangled", "metric": metric}
    answer = table(study, "answers", **own)[["n", "not_measured", "difference", "verdict"]]
    assert answer.values.tolist() == [[6, 6, planted, "more"]]
    debt = table(study, "debt", scope="all", **own)
    assert debt[["n", "difference"]].values.tolist() == [[6, planted]]
    registered = {"variant": "registered", "scope": "all"} | own
    test = table(study, "tests", hypothesis="H02b", contrast="tangled - human", **registered)
    assert test[["n", "primary"]].values.tolist() == [[6, True]]
    assert table(study, "tests", hypothesis="H03", **registered)["n"].item() == 1
    # Each release has one more fix.
    slopes = table(study, "slopes", **registered | {"model": "human"})
    assert slopes[["project", "slope"]].values.tolist() == [[project, pytest.approx(1)]]
    assert table(study, "slopes", **registered)["slope"].item() == pytest.approx(1 + planted)
    last = table(study, "compounding", position=6, **own)[["project", "trajectory", "difference"]]
    assert last.values.tolist() == [
        [project, name, 6 * planted] for name in ("added_up", "carried")
    ]
    macros = (study / "results/paper/numbers.tex").read_text()
    assert f"{{answer/tangled/syntax/{metric}/n}}{{6}}" in macros


def test_a_mean_and_a_ratio_are_traced_in_each_language(study):
    last = table(study, "trajectories", model="tangled", scope="all", position=6)
    found = last.set_index("metric")["value"]
    # Each project has six methods. Only Java's are above 10.
    assert [found[f"mean_cyclomatic_{own}"] for own in ("java", "python")] == [14, 4]
    assert [found[f"erosion_{own}"] for own in ("java", "python")] == [pytest.approx(1), 0]


def test_a_smell_that_is_not_defined_alike_is_counted_among_its_languages_tasks(study):
    own = {"model": "tangled", "rule": "complex_methods_java"}
    assert table(study, "rule_answers", **own)[["n", "patches"]].values.tolist() == [[6, 6]]
    found = table(study, "findings", scope="all", **own)
    assert found[["patches", "introducing_patches"]].values.tolist() == [[6, 6]]
    assert '"syntax/complex_methods_java"' in (study / "results/cases/index.html").read_text()


def test_no_table_of_the_study_pools_what_is_not_defined_alike(study):
    names = set()
    for file in (study / "results/tables").glob("*.csv"):
        names |= set(pd.read_csv(file, dtype=str).filter(["metric", "rule"]).to_numpy().flat)
    plain = {"cyclomatic", "wmc", "erosion", "design_smells", "complex_methods", "cbo", "rfc"}
    assert not plain & names
    assert {f"{name}_{own}" for name in plain for own in ("java", "python")} <= names


def test_a_cases_page_has_its_projects_own_values(study):
    page = (study / "results/cases/pages/cups/cups-1/tangled.html").read_text()
    row = re.search(r"(?s)>\s*Cyclomatic complexity\s*<.*?</tr>", page)[0]
    assert re.findall(r"\+\d+", row) == ["+1", "+13", "+12"]


def test_an_analyzer_of_one_language_has_no_value_in_the_other(study):
    found = table(study, "answers", model="tangled", analyzer="ruff")
    # One unused variable, and two `if`s that could be joined with the one inside.
    assert found[["n", "not_measured", "difference"]].values.tolist() == [[6, 6, 3]]
    assert set(table(study, "slopes", analyzer="ruff")["project"]) == {"pans"}
    assert "ruff" not in (study / "results/cases/pages/cups/cups-1/tangled.html").read_text()


def test_the_report_shows_both(study):
    page = Page(study / "results")
    rows = page.rows("languages")
    own = rows[rows.index(["tangled"]) + 1 :][:2]
    assert [(row[0], row[3][:9]) for row in own] == [("Java", "More: +5 "), ("Python", "More: +5 ")]
    assert page.strays == []


def test_its_archive_replicates(study):
    assert "matches tables/answers.csv" in agentdebt(study, "replicate", "results/replication.zip")
    again = table(study / "replication", "answers", model="tangled", metric="cognitive")
    assert again["n"].item() == 12
