"""Patches as they really come."""

import re

import pytest

from agentdebt.git.apply import UnappliableError, apply_patch

BEFORE = "one\ntwo\nthree\n\n\n\nlast\n"
AFTER = BEFORE.replace("three", "3")
STUB = """diff --git a/x.jar b/x.jar
new file mode 100644
index 0000000..1234567
Binary files /dev/null and b/x.jar differ
"""


@pytest.fixture
def patch(repository):
    base = repository.commit({"src/A.java": BEFORE})
    return repository.git("diff", base, repository.variant({"src/A.java": AFTER}))


def applied(repository, patch):
    store = repository.store()
    tree = apply_patch(store, repository.tree(), patch.encode()).tree
    return {path: store.read(blob).decode() for path, blob in store.files(tree)}


@pytest.mark.parametrize(
    "mangle",
    [
        lambda patch: patch,
        lambda patch: "\n" + patch,
        lambda patch: patch.removesuffix("\n"),
        lambda patch: patch.strip(),
        lambda patch: patch.replace("\n \n", "\n\n"),
        lambda patch: patch.replace("\n", "\r\n"),
        lambda patch: STUB + patch,
        lambda patch: patch + STUB,
        lambda patch: patch[patch.index("---") :],
        lambda patch: patch.replace("a/src", "src").replace("b/src", "src"),
        lambda patch: patch.replace("a/src", "i/src").replace("b/src", "w/src"),
        lambda patch: re.sub(
            r"a/(.*)\n\+\+\+ b/", r"old/\1\t2020\n+++ new/", patch[patch.index("---") :]
        ),
        lambda patch: re.sub("[ab]/src", "./src", patch[patch.index("---") :]),
        lambda patch: f"Subject: Fix\n---\n{patch}-- \n2.39.5\n\n",
    ],
)
def test_what_is_forgiven(repository, patch, mangle):
    assert applied(repository, mangle(patch)) == {"src/A.java": AFTER}


def test_an_lf_patch_applies_to_a_crlf_file(repository, patch):
    repository.commit({"src/A.java": BEFORE.replace("\n", "\r\n")})
    assert applied(repository, patch)["src/A.java"].splitlines() == AFTER.splitlines()


def test_a_crlf_files_own_patch_applies_exactly(repository):
    base = repository.commit({"A.java": "class A {\r\n1\r\n2\r\n3\r\n4\r\n5\r\n}\r\n"})
    after = "class A {\r\n1\r\n2\r\n3\r\n4\r\nfive\r\n}\r\n"
    patch = repository.git("diff", base, repository.variant({"A.java": after}))
    assert applied(repository, patch) == {"A.java": after}


@pytest.mark.parametrize(
    "mangle",
    [
        lambda patch: patch.replace(" two", " other"),
        lambda patch: patch[: patch.index("+3")],
        lambda patch: patch + "+more than the header counts\n",
        lambda patch: patch + "@@ ... @@\n-last\n+lost\n",
        lambda patch: patch + STUB.replace("x.jar", "X.java"),
        lambda patch: "I could not fix this.",
    ],
)
def test_what_is_not(repository, patch, mangle):
    with pytest.raises(UnappliableError):
        applied(repository, mangle(patch))


def new_file(path, mode="100644", content="x"):
    header = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
    return f"{header}@@ -0,0 +1 @@\n+{content}\n\\ No newline at end of file\n"


@pytest.mark.usefixtures("patch")
def test_a_patch_cannot_write_outside_its_tree(repository, tmp_path):
    store = repository.store()
    existing = {path for path in tmp_path.rglob("*") if "objects" not in path.parts}
    for hostile in (
        new_file("../escaped"),
        new_file(".git/hooks/escaped"),
        new_file("link", "120000", str(tmp_path)) + new_file("link/escaped"),
        f"--- /dev/null\n+++ {tmp_path}/escaped\n@@ -0,0 +1 @@\n+x\n",
    ):
        with pytest.raises(UnappliableError):
            apply_patch(store, repository.tree(), hostile.encode())
    apply_patch(store, repository.tree(), new_file("hooks/harmless").encode())
    assert {path for path in tmp_path.rglob("*") if "objects" not in path.parts} == existing


def test_the_users_git_settings_change_nothing(repository, patch, tmp_path, monkeypatch):
    (tmp_path / "settings").write_text("[apply]\nwhitespace = fix\n[core]\nautocrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    assert applied(repository, patch.replace("+3", "+3 ")) == {
        "src/A.java": AFTER.replace("3", "3 ")
    }


@pytest.mark.parametrize("prefixes", [["--no-prefix"], ["--src-prefix=c/", "--dst-prefix=w/"]])
def test_a_file_that_moves_to_another_module(repository, prefixes):
    base = repository.commit({"a/src/A.java": BEFORE})
    moved = repository.variant({"a/src/A.java": None, "core/src/B.java": BEFORE})
    patch = repository.git("diff", *prefixes, base, moved)
    assert applied(repository, patch) == {"core/src/B.java": BEFORE}
