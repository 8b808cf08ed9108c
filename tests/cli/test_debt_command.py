"""The command `debt`, on real clones. Expected values are counted by hand from their sources."""

import os
import time

import pytest
from debt_command import (
    CARELESS,
    CART,
    FUNCTION,
    MODULE,
    PLAIN,
    TANGLED,
    call,
    debt,
    refusal,
    write,
)
from measuring import measure

pytestmark = pytest.mark.usefixtures("debt_cache")


def places(findings):
    return [(own["rule"], own["path"], own["line"], own["entity"]) for own in findings]


def long_class(name, method):
    """Its method has over 100 tokens, the shortest duplicate."""
    body = "".join(f"        sum += prices[{n}] * {n + 2};\n" for n in range(15))
    head = f"package shop;\n\nclass {name} {{\n    int {method}(int[] prices, int sum) {{\n"
    return {f"src/main/java/shop/{name}.java": f"{head}{body}        return sum;\n    }}\n}}\n"}


def test_a_change_is_shown_by_method_with_file_and_line(clone):
    clone.commit({CART: TANGLED})
    found = debt(clone, "HEAD~1..HEAD")
    assert found["metrics"]["cyclomatic"] == {"before": 3, "after": 5, "change": 2}
    assert found["metrics"]["cognitive"] == {"before": 1, "after": 4, "change": 3}
    assert places(found["introduced"]) == [("empty_catches", CART, 13, "shop.Cart#total")]
    (method,) = found["methods"]
    assert (method["name"], method["path"], method["line"]) == ("shop.Cart#total", CART, 4)
    assert method["values"]["cyclomatic"] == {"before": 2, "after": 4, "change": 2}
    clone.commit({CART: PLAIN})
    found = debt(clone, "HEAD~1..HEAD")
    assert (places(found["removed"]), found["introduced"]) == (
        [("empty_catches", CART, 13, "shop.Cart#total")],
        [],
    )


def test_the_manual_shows_what_it_prints(clone, root):
    clone.commit({CART: TANGLED})
    page = (root / "docs/how-to/one-change.md").read_text()
    assert f"```text\n{call(clone, 'HEAD~1..HEAD').stdout}```" in page


@pytest.mark.parametrize("analyzer", ["syntax", "architecture"])
def test_it_gives_replays_numbers(clone, tmp_path, analyzer):
    till = "package shop;\nclass Till {{ Cart cart; int due() {{ return {}; }} }}\n".format
    test = "src/test/java/shop/CartTest.java"
    for number in range(2):  # The two files change together, which `architecture` counts.
        clone.commit({CART: f"{PLAIN}// {number}\n", CART.replace("Cart", "Till"): till(number)})
    base = clone.commit(long_class("Tax", "vat") | {test: "package shop;\nclass CartTest {}\n"})
    changed = {CART: TANGLED.replace("void clear", "Till till;\n    void clear")}
    changed |= long_class("Fee", "fee") | {test: "package shop;\nclass CartTest { void a() {} }\n"}
    tree = clone.tree(changed | {"Reproduce.java": "class Reproduce { void run() {} }\n"})
    rows = measure(clone.sources(), [(base, tree)], tmp_path, analyzer)["metrics"]
    replays = {r["metric"]: (r["before"], r["after"]) for r in rows if r["scope"] == "production"}
    ours = {n: (v["before"], v["after"]) for n, v in debt(clone, f"{base}..")["metrics"].items()}
    shared = sorted(ours.keys() & replays.keys())
    assert sum(replays[name][0] != replays[name][1] for name in shared) > 5
    assert {name: ours[name] for name in shared} == {name: replays[name] for name in shared}
    assert all(name.endswith(("_sum", "_count")) for name in replays.keys() - ours.keys())


def test_a_range_starts_where_the_branches_parted(clone):
    clone.git("switch", "--create", "topic")
    clone.commit({CART: TANGLED})
    clone.git("switch", "main")
    clone.commit(long_class("Tax", "vat"))
    for revisions in "main..topic", "main...topic":
        assert debt(clone, revisions)["metrics"]["cyclomatic"]["change"] == 2


def test_a_copy_is_found_with_its_original(clone):
    clone.commit(long_class("Tax", "vat"))
    clone.commit(long_class("Fee", "fee"))
    (copy,) = debt(clone, "HEAD~1..")["introduced"]
    fee, tax = (f"src/main/java/shop/{name}.java" for name in ("Fee", "Tax"))
    assert places([copy]) == [("duplicated_code", fee, 4, "shop.Fee#fee")]
    assert copy["message"] == f"lines 4 to 22 repeat {tax}:4"
    clone.commit({fee: (clone.path / fee).read_text().replace("* 16", "* 17")})
    assert debt(clone, "HEAD~1..")["introduced"] == []  # An edit of an old copy is no new one.
    clone.commit({fee: None})
    assert places(debt(clone, "HEAD~1..")["removed"]) == places([copy])


def test_an_overload_is_shown_at_the_one_that_changed(clone):
    both = PLAIN.replace("void clear() {", "int total(int a) {\n        return a;")
    clone.commit({CART: both})
    clone.commit({CART: both.replace("return a;", "return a + 1;")})
    (method,) = debt(clone, "HEAD~1..")["methods"]
    assert (method["line"], method["definitions"]) == (12, 2)
    assert "Cart#total (sum of 2)" in call(clone, "HEAD~1..").stdout


def test_python_has_violations_and_a_change_may_be_in_both_languages(clone):
    clone.commit({MODULE: FUNCTION})
    clone.commit({MODULE: CARELESS})
    found = debt(clone, "HEAD~1..")
    assert found["languages"] == ["python"]
    assert found["metrics"]["violations"] == {"before": 0, "after": 1, "change": 1}
    assert places(found["introduced"]) == [("unused-import", MODULE, 1, "shop.cart")]
    clone.commit({CART: TANGLED})
    metrics = debt(clone, "HEAD~2..")["metrics"]
    assert (metrics["cyclomatic"]["change"], metrics["cyclomatic_python"]["change"]) == (2, 1)
    said = call(clone, "HEAD~2..", "--fail-on", "cyclomatic").stdout
    assert "Cyclomatic complexity in Python" in said
    assert "Failed: cyclomatic_python changes by +1." in said


def test_java_has_violations_with_pmd(clone):
    clone.commit({CART: TANGLED})
    rules = {own["rule"] for own in debt(clone, "HEAD~1..", "--pmd")["introduced"]}
    assert rules == {"empty_catches", "EmptyCatchBlock"}


def files_in(folder):
    return {file: (file.stat().st_mtime_ns, file.stat().st_size) for file in folder.rglob("*")}


def test_the_working_tree_is_measured_and_nothing_is_written_into_the_clone(clone, debt_cache):
    clone.commit(long_class("Tax", "vat") | long_class("Old", "old"))
    new = {"src/main/java/shop/New.java": "package shop;\nclass New { void run() {} }\n"}
    write(clone, {CART: TANGLED, "target/Made.java": "class {", "notes.txt": "Later\n"} | new)
    (clone.path / "src/main/java/shop/Old.java").unlink()
    (clone.path / "src/main/java/shop/Link.java").symlink_to("Cart.java")
    (clone.path / "src/main/java/tax").mkdir()
    (clone.path / "src/main/java/shop/Tax.java").rename(clone.path / "src/main/java/tax/Tax.java")
    before = files_in(clone.path)
    found = debt(clone.path / "src/main")
    assert files_in(clone.path) == before
    assert list(debt_cache.glob("*/*/*.zip"))
    assert found["metrics"]["cyclomatic"] == {"before": 5, "after": 7, "change": 2}
    assert found["notes"] == [
        "agentdebt reads only Java and Python, and so not the change's 1 .txt file."
    ]
    clone.commit({})
    committed = debt(clone, "HEAD~1..")
    assert found | {"notes": []} == committed | {"notes": []}


def test_what_is_staged_and_what_is_committed_can_be_told_apart(clone):
    clone.git("switch", "--create", "topic")
    clone.commit(long_class("Tax", "vat"))
    write(clone, {CART: TANGLED})
    clone.git("add", CART)
    write(clone, {CART: TANGLED.replace("void clear() {", "void a() {}\n    void clear() {")})
    calls = [], ["--staged"], ["main"], ["main", "--staged"], ["main.."]
    changes = [debt(clone, *own)["metrics"]["cyclomatic"]["change"] for own in calls]
    assert changes == [3, 2, 4, 3, 1]


def test_a_first_commit_and_a_linked_worktree_are_measured(repository, tmp_path):
    write(repository, {CART: PLAIN})
    assert debt(repository)["metrics"]["cyclomatic"] == {"before": 0, "after": 3, "change": 3}
    repository.commit({})
    repository.git("worktree", "add", tmp_path / "other")
    (tmp_path / "other" / CART).write_text(TANGLED)
    assert debt(tmp_path / "other")["metrics"]["cyclomatic"]["change"] == 2


def test_a_file_that_a_sparse_checkout_lacks_is_not_taken_for_deleted(clone):
    clone.commit({"other/src/main/java/Far.java": "class Far { void run() {} }\n"})
    clone.git("sparse-checkout", "set", "--sparse-index", "src")
    write(clone, {CART: TANGLED})
    assert debt(clone)["metrics"]["cyclomatic"] == {"before": 4, "after": 6, "change": 2}


def test_files_can_be_left_out_or_counted(clone):
    write(clone, {CART: TANGLED, "Tool.java": "class Tool { void run() {} }\n"})
    found = debt(clone)
    assert found["metrics"]["cyclomatic"]["change"] == 2
    assert "such as Tool.java" in found["notes"][0]
    assert debt(clone, "--production", "Tool.java")["metrics"]["cyclomatic"]["change"] == 3
    assert debt(clone, "--ignore", "*/shop/*", "--ignore", "Tool.java")["files"] == 0


def test_a_file_that_does_not_parse_is_never_less_debt(clone):
    clone.commit({CART: TANGLED})
    clone.commit({CART: TANGLED.replace("return sum;", "return sum +;")})
    found = debt(clone, "HEAD~1..")
    assert found["metrics"]["cyclomatic"] == {"before": 5, "after": None, "change": None}
    assert found["removed"] == []
    done = call(clone, "HEAD~1..", "--fail-on", "cyclomatic")
    assert done.exit_code == 1
    assert f"because it leaves a syntax error at line 15 of {CART}." in done.stdout
    clone.commit(long_class("Tax", "vat"))
    found = debt(clone, "HEAD~1..")
    assert found["metrics"]["cyclomatic"]["change"] == 1
    assert f"could not be measured at the base, such as {CART}" in found["notes"][0]
    write(clone, {CART: TANGLED})
    assert debt(clone)["not_measured"] == [
        f"it changes {CART}, which has a syntax error, or had one at the base"
    ]


def test_an_empty_change_gets_a_plain_message(clone):
    assert "main..HEAD holds no commit" in refusal(clone, "main..HEAD")
    done = call(clone, "--fail-on", "findings")
    assert done.exit_code == 0
    assert "No file differs from the base." in done.stdout


def test_other_languages_get_a_plain_message(repository):
    repository.commit({"a.ts": "let a;\n", "b.ts": "let b;\n"})
    repository.commit({"a.ts": "let c;\n"})
    assert refusal(repository, "HEAD~1..") == (
        "error: agentdebt reads only Java and Python, and this repository has 2 .ts files\n"
    )
    repository.commit({CART: PLAIN})
    repository.commit({"b.ts": "let d;\n"})
    assert call(repository, "HEAD~1..").stdout == (
        "The change touches no production code.\n\n"
        "agentdebt reads only Java and Python, and so not the change's 1 .ts file.\n"
    )


def test_a_shallow_clone_gets_a_plain_message(clone, tmp_path):
    clone.commit({"README.md": "A small shop\n"})
    clone.commit({CART: TANGLED})
    clone.git("clone", "--depth", "2", clone.path.as_uri(), shallow := tmp_path / "shallow")
    found = debt(shallow, "HEAD~1..")
    assert found["metrics"]["cyclomatic"]["change"] == 2
    assert found["metrics"]["crossings"] == {"before": None, "after": None, "change": None}
    assert "This is a shallow clone" in found["notes"][0]
    assert "git fetch --unshallow" in refusal(shallow, "HEAD~2..")
    assert "has no value here" in refusal(shallow, "HEAD~1..", "--fail-on", "crossings")


def test_other_clones_that_cannot_be_measured_get_a_plain_message(clone, tmp_path):
    clone.commit({CART: TANGLED})
    clone.git("config", "uploadpack.allowFilter", "true")
    clone.git("clone", "--filter=blob:none", clone.path.as_uri(), tmp_path / "partial")
    clone.git("clone", "--bare", clone.path, tmp_path / "bare")
    (tmp_path / "none").mkdir()
    assert "as a partial clone does" in refusal(tmp_path / "partial", "HEAD~1..")
    assert "has no working tree" in refusal(tmp_path / "bare")
    assert "not a git repository" in refusal(tmp_path / "none")
    assert "`mian` is no commit" in refusal(clone, "mian")
    assert "leave out --staged" in refusal(clone, "HEAD~1..", "--staged")


def test_old_facts_go_when_they_are_not_used(clone, debt_cache):
    write(clone, {CART: TANGLED})
    debt(clone)
    write(clone, {CART: TANGLED.replace("> 0", "> 1")})
    debt(clone)
    archives = list(debt_cache.glob("*/*/*.zip"))
    assert len(archives) == 2
    for archive in archives:
        os.utime(archive, (0, time.time() - 31 * 24 * 3600))
    write(clone, {CART: TANGLED})
    assert debt(clone)["metrics"]["cyclomatic"]["change"] == 2
    assert len(list(debt_cache.glob("*/*/*.zip"))) == 1
