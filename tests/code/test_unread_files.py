"""A changed file that cannot be read leaves values missing, and never counts as no debt."""

import pytest
from measuring import keyed, measure
from shops import generated, nested
from studies import run, table, write_lines

from agentdebt.core.git.limits import LARGEST_SOURCE
from agentdebt.replay.patches.patches import Attempt, assess

A, B, TEST = "src/main/java/A.java", "src/main/java/B.java", "src/test/java/T.java"
FIX = {A: "class A { void f() { if (a) g(); } }"}
TANGLED = "class B { void f() { if (a) if (b) if (c) if (d) %s } }"
SOUND, NOT_JAVA, BAD_ESCAPE = (TANGLED % own for own in ("g();", "g()", 'g("\\d");'))


@pytest.fixture
def outcome(repository, tmp_path):
    def of(base, patch):
        """The status, and by scope the change of cognitive complexity or why there is none."""
        commit = repository.commit({A: "class A { void f() {} }"} | base)
        task, tree = {"issue": "1", "base_tree": repository.tree()}, repository.variant(patch)
        (row,) = assess(repository.sources(), [(task, Attempt(tree))]).patches
        rows = keyed(measure(repository.sources(), [(commit, tree)], tmp_path)["metrics"])
        own = (rows[0, scope, "cognitive"] for scope in ("production", "all", "with_scratch"))
        return row["status"], *(r["missing"] or r["after"] - r["before"] for r in own)

    return of


def test_a_new_file_in_recent_java_adds_its_debt(outcome):
    assert outcome({}, FIX | {B: "import module java.base; " + SOUND}) == ("applied", 11, 11, 11)


@pytest.mark.parametrize("source", [NOT_JAVA, BAD_ESCAPE, "Here is the class:\n" + SOUND])
def test_a_new_production_file_that_is_not_java_breaks_the_patch(outcome, source):
    assert outcome({}, FIX | {B: source}) == ("broken",) * 4


@pytest.mark.parametrize("source", [NOT_JAVA, BAD_ESCAPE])
def test_any_other_such_file_is_missing_in_the_scopes_that_count_it(outcome, source):
    why = f"unparsable ({TEST})"
    assert outcome({}, FIX | {TEST: source}) == ("applied", 1, why, why)
    assert outcome({}, {TEST: source}) == ("empty", 0, why, why)
    assert outcome({}, FIX | {"Try.java": source}) == ("applied", 1, 1, "unparsable (Try.java)")


@pytest.mark.parametrize(
    "after", [SOUND, NOT_JAVA + "}", None], ids=["mended", "edited", "deleted"]
)
def test_the_change_of_a_file_that_was_not_java_is_unknown(outcome, after):
    assert outcome({B: NOT_JAVA}, {B: after}) == ("applied", *[f"unparsable ({B})"] * 3)


@pytest.mark.parametrize("base", [{}, {B: SOUND}], ids=["new", "grown"])
@pytest.mark.parametrize("limit", ["too_large", "too_deep"])
def test_so_is_that_of_java_past_a_limit(outcome, base, limit):
    source = generated(LARGEST_SOURCE + 1) if limit == "too_large" else nested(5000)
    assert outcome(base, {B: source}) == ("applied", *[f"{limit} ({B})"] * 3)


def test_such_a_file_that_only_moves_changes_nothing(outcome):
    moved = {B: None, "src/main/java/old/B.java": NOT_JAVA}
    assert outcome({B: NOT_JAVA}, FIX | moved) == ("applied", 1, 1, 1)


def test_a_patch_is_not_blamed_for_a_fault_that_was_there(outcome):
    assert outcome({B: BAD_ESCAPE}, {B: BAD_ESCAPE.replace("if (d)", "")})[:2] == ("applied", -4)


def test_but_it_is_for_one_that_it_adds_to_another_method(outcome):
    added = BAD_ESCAPE.replace("class B {", "class B { void h() { a == b; }")
    assert outcome({B: BAD_ESCAPE}, {B: added})[0] == "broken"


@pytest.mark.parametrize(("kind", "status"), [("List", "applied"), ("List<B>", "broken")])
def test_enum_is_a_name_only_in_a_file_that_is_old_throughout(outcome, kind, status):
    source = f"class B {{ void f({kind} a) {{ }} void g() {{ }} }}"
    assert outcome({B: source}, {B: source.replace("g()", "g(int enum)")})[0] == status


def test_every_table_of_a_study_accounts_for_an_unread_file_and_a_wrong_module(
    repository, tmp_path
):
    one, two = (f"{module}/{A}" for module in ("one", "two"))
    base = repository.commit(dict.fromkeys((one, two), "class A { void f() {} }"))
    fix = {one: FIX[A]}
    patches = {"1": fix, "2": fix | {f"one/{B}": nested(5000)}, "3": {two: FIX[A]}}
    diffs = {key: repository.git("diff", base, repository.variant(patches[key])) for key in patches}
    issue = {"title": "Call g", "base_commit": base, "patch": diffs["1"]}
    write_lines(tmp_path / "issues.jsonl", [issue | {"key": key} for key in diffs])
    predictions = [{"instance_id": key, "model_patch": diff} for key, diff in diffs.items()]
    write_lines(tmp_path / "m.jsonl", predictions)
    (tmp_path / "study.yaml").write_text(
        f"projects: {{p: {{repository: {repository.path}, issues: {{file: issues.jsonl}}}}}}\n"
        "cutoff: null\nverify: false\nanalyzers: [syntax, diff]\n"
        "models: {m: {agent: recorded, predictions: m.jsonl}}\n"
    )
    run(tmp_path, "study.yaml")

    f1 = table(tmp_path, "scores", model="m", scope="all", level="method", score="f1")
    assert f1.set_index("variant")[["n", "undefined", "mean"]].T.to_dict("list") == {
        "registered": [2, 1, 1],
        "by_lines": [2, 1, 0.5],
    }
    dropped = table(tmp_path, "dropped", reason="file_not_read")
    assert dropped[["issue", "analyzer", "detail"]].to_numpy().tolist() == [
        ["2", analyzer, f"too_deep (one/{B})"] for analyzer in ("diff", "syntax")
    ]
    assert set(table(tmp_path, "debt", metric="cognitive")["n"]) == {2}
    assert table(tmp_path, "patches", model="m")["applied"].item() == 3
    assert "as a changed file cannot be read" in (tmp_path / "results/report.html").read_text()
    assert "in two/src/main/java/" in (tmp_path / "results/cases/pages/p/3/m.html").read_text()
