"""The signals and the rules, through real git and the command."""

import json

import pytest
from forge import day, pick, ruled
from studies import command

from agentdebt.code.pairs.files import kind_of, level_of
from agentdebt.code.pairs.proposal import ClassifiedFile, Proposal, file_of_patch
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.pairs.single import assess_change
from agentdebt.replay.patches.patches import Attempt, assess

KINDS = {
    "test": "test/a.c a/tests/b.rs src/__tests__/a.js spec/a.rb test_a.py a_test.go a_test.rb "
    "a/b.test.tsx b.spec.js tests.ts src/ATest.java a_spec.rb",
    "documentation": "docs/a.py doc/a README CHANGELOG.md a/b.rst notes.txt",
    "configuration": ".github/a.js a.yml a.toml a.ini a.cfg yarn.lock package.json go.mod "
    "a/Dockerfile Makefile requirements.txt",
    "source": "src/a.py contest/a.py latest.ts testing.go Contest.java license.ts a.json",
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_files_kind(kind):
    assert {path: kind_of(path) for path in KINDS[kind].split()} == dict.fromkeys(
        KINDS[kind].split(), kind
    )


@pytest.mark.parametrize(
    ("level", "paths"),
    [
        ("system", "tests/e2e/a.py a.e2e.test.ts test/system/a.rb cypress/a.js a/b.feature"),
        ("integration", "tests/integration/a.py DbIntegrationTest.java test_contract.py"),
        ("unit", "FileSystemTest.java test_feature.py tests/feature/a.php test_contractor.py"),
    ],
)
def test_a_tests_level(level, paths):
    assert {level_of(path) for path in paths.split()} == {level}


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("Closes #12.", "Closes #12"),
        ("it fixed: acme/shop#3", "fixed: acme/shop#3"),
        (
            "Resolves https://example.invalid/a/b/issues/4",
            "Resolves https://example.invalid/a/b/issues/4",
        ),
        ("Fix the cache (#12)", None),
        ("See #12, which prefixes #13", None),
    ],
)
def test_a_linked_issue(text, link):
    assert Proposal.of("", "", [text], []).linked_issue == link


BASE = {
    "src/cart.py": 'def total():\n    """Old."""\n    return 1\n',
    "src/tax.go": "// Old.\nfunc Rate() int { return 1 }\n",
    "tests/test_cart.py": "assert total()\n",
    "tests/tax/index.test.ts": "check()\n",
}
CART = {"src/cart.py": BASE["src/cart.py"].replace("1", "2")}
TAX = {"src/tax.go": BASE["src/tax.go"].replace("1", "2")}


def states_of(forge, files, message="Change"):
    forge.commit(BASE)
    forge.commit(files, message)
    return assess_change(forge.path, "HEAD~..HEAD", None)


@pytest.mark.parametrize(
    ("files", "state", "verified_by"),
    [
        ({"README": "More.\n", "a.yml": "a: 1\n", "logo.png": b"\0"}, "not_applicable", None),
        ({"tests/test_tax.py": "assert 1\n"}, "not_applicable", None),
        ({path: text.replace("Old", "New") for path, text in BASE.items()}, "not_applicable", None),
        ({"src/tax.go": None, "lib/tax.go": BASE["src/tax.go"]}, "not_applicable", None),
        (TAX | {"tests/other.py": "assert 1\n"}, "matched", "tests/other.py"),
        (CART, "matched", "tests/test_cart.py, which is not updated"),
        (TAX, "build_only", None),
        ({"other/index.ts": "go()\n"}, "build_only", None),
        ({"tax/index.ts": "go()\n"}, "matched", "tests/tax/index.test.ts, which is not updated"),
        (CART | {"tests/test_cart.py": None}, "build_only", None),
    ],
)
def test_the_module_rule(forge, files, state, verified_by):
    found = states_of(forge, files)["module"]
    assert found["state"] == state
    assert found["evidence"][1:] == ([f"verify: {verified_by}"] if verified_by else [])


@pytest.mark.parametrize(
    ("files", "message", "expected"),
    [
        (CART | {"helmet/compose.ts": "go()\n"}, "Change", ("not_applicable",) * 3),
        (CART, "Fixes #1", ("build_only", "not_applicable", "not_applicable")),
        (
            {"e2e/a.ts": "go()\n", "Dockerfile": "FROM x\n"},
            "Fixes #1",
            ("matched", "matched", "not_applicable"),
        ),
        ({"tests/e2e/a.ts": "go()\n"}, "Change", ("verify_only", "verify_only", "not_applicable")),
        (TAX, "Change", ("not_applicable", "not_applicable", "build_only")),
        (
            {"api/a.py": "x\n", "tests/integration/a.py": "x\n"},
            "Change",
            ("not_applicable", "not_applicable", "matched"),
        ),
        (
            {f"{n}/a.py": "x\n" for n in range(5)},
            "Change",
            ("not_applicable", "build_only", "not_applicable"),
        ),
    ],
)
def test_the_other_three_rules(forge, files, message, expected):
    found = states_of(forge, files, message)
    assert (
        tuple(found[pair]["state"] for pair in ("requirement", "system", "architecture"))
        == expected
    )


def test_the_command_takes_the_change_from_where_its_branch_began(forge):
    forge.commit(BASE)
    forge.propose(1, (TAX, "Raise the rate\n\nCloses #7"))
    forge.commit({"tests/tax_test.go": "// Meanwhile.\n"})
    done = command("agentdebt", forge.path / "src", "pairs", "main..pull-1", "--json")
    found = json.loads(done.stdout)
    assert list(found) == ["requirement", "system", "architecture", "module"]
    assert pick(found["requirement"], "state", "evidence") == ("build_only", ["build: Closes #7"])
    assert found["module"]["state"] == "build_only"
    text = command("agentdebt", forge.path, "pairs", "main..pull-1").stdout
    assert "Module design and unit test: build_only (by rule)\n  build: src/tax.go\n" in text
    assert not forge.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("revisions", "message"),
    [
        ("main", "is no range"),
        ("--all..main", "`--all` is no commit"),
        ("main..", "holds no commit; both ends are the same one"),
    ],
)
def test_a_wrong_range_is_named(forge, revisions, message):
    with pytest.raises(UserError, match=message):
        assess_change(forge.path, revisions, None)


def test_a_patch_of_comments_is_no_code():
    assert file_of_patch("a.py", "@@ -1,2 +1,2 @@\n-# Old\n+# New\n x = 1").kind == "no_code"
    assert file_of_patch("a.py", "@@ -1 +1 @@\n-x = '# Old'\n+x = '# New'").kind == "source"


def test_a_long_file_hides_no_other():
    files = [
        ClassifiedFile("a.lock", "", "x" * 900),
        ClassifiedFile("b", "", "y" * 30),
        ClassifiedFile("c", "", "z" * 500),
    ]
    change = Proposal.of("", "", [], files)
    assert [len(file.hunks) for file in change.cut(230).files] == [100, 30, 100]
    assert (change.cut(1429).truncated, change.cut(1430).truncated) == (True, False)


def test_github_adds_approval_and_ci_and_the_ref_an_unmerged_ones_tree(forge, github):
    forge.commit(BASE)
    forge.propose(1, (CART, "Work"))
    ends = {
        1: (["success", "skipped"], []),
        2: (["success"], ["error"]),
        3: ([None], []),
        4: ([], []),
    }
    for number, own in ends.items():
        github.checks[f"head{number}"] = own
        more = {"head": {"ref": "topic", "sha": f"head{number}"}, "body": "Fixes #9"}
        reviews = [("User" if number == 1 else "Bot", "APPROVED", 2)]
        github.add(number, files=[("src/cart.py", ["x = 1"])], reviews=reviews, **more)
    shop = {"repository": str(forge.path), "github": "acme/shop"}
    rows = {
        pick(r, "number", "pair"): r for r in ruled(repositories={"shop": shop}, api=github.api)
    }
    assert [pick(rows[n, "requirement"], "state", "ci") for n in ends] == [
        ("matched", "pass"),
        ("build_only", "fail"),
        ("build_only", "pending"),
        ("build_only", "none"),
    ]
    assert pick(rows[1, "module"], "state", "test_updated") == ("matched", False)
    assert pick(rows[2, "module"], "state", "missing") == (None, "no_tree")


def test_without_the_api_aidevs_text_favours_no_side(forge, tmp_path):
    (tmp_path / "aidev").mkdir()
    (tmp_path / "aidev/pull_request.csv").write_text(
        f"id,number,agent,repo_url,created_at,merged_at,body\n"
        f"1,1,Devin,a/b,{day(0)},{day(0)},Fixes #2\n"
    )
    forge.land(1, CART)
    shop = {"repository": str(forge.path), "github": "a/b"}
    assert {row["linked_issue"] for row in ruled(aidev="aidev", repositories={"shop": shop})} == {
        False
    }


def test_in_replay_a_scratch_file_is_no_test(repository):
    def java(name, body=""):
        return f"package p;\nclass {name} {{ {body} }}\n"

    main, test = "src/main/java/p", "src/test/java/p"
    base = {f"{main}/{n}.java": java(n) for n in "AB"} | {f"{test}/TestA.java": java("TestA")}
    base = repository.tree(base)
    a, b = ({f"{main}/{n}.java": java(n, "int x;")} for n in "AB")
    patches = [
        b | {f"{test}/BTest.java": java("BTest")},
        a,
        b | {"ReproduceTest.java": "class ReproduceTest {}"},
        {f"{main}/A.java": java("A") + "// Only a comment.\n"},
    ]
    attempts = [Attempt(repository.variant(files)) for files in patches] + [Attempt(None)]
    task = {"issue": "1", "base_tree": base}
    rows = assess(repository.sources(), [(task, attempt) for attempt in attempts]).patches
    assert [pick(row, "module_pair", "test_updated") for row in rows] == [
        ("matched", True),
        ("matched", False),
        ("build_only", None),
        ("not_applicable", None),
        (None, None),
    ]
