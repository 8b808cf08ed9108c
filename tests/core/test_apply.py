"""Patches as they really come."""

import json
import re
from contextlib import suppress

import pytest

from agentdebt.core.git.apply import UnappliableError, apply_patch
from agentdebt.replay.patches.recorded import read_predictions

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


def applied(repository, patch, **options):
    """The files that hold anything. GNU patch makes an empty one of a binary stub."""
    store = repository.store()
    tree = apply_patch(
        store, repository.tree(), patch.encode(), suffixes=(".java",), **options
    ).tree
    files = {path: store.read(blob).decode("latin-1") for path, blob in store.files(tree)}
    return {path: content for path, content in files.items() if content}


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
        lambda patch: re.sub("(?m)^", "    ", patch),
        lambda patch: f"```diff\n{patch}```\n**********\n",
        lambda patch: re.sub("[ab]/src", "shop/src", patch),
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
@pytest.mark.parametrize("strict", [False, True])
def test_what_is_forgiven(repository, patch, mangle, strict):
    assert applied(repository, mangle(patch), strict=strict) == {"src/A.java": AFTER}


@pytest.mark.parametrize(
    ("mangle", "said"),
    [
        (lambda patch: patch.replace(" two", " other"), "src/A.java: fuzz 3"),
        (lambda patch: patch + "\n- a remark\n", "more lines follow than `@@ -1,6 +1,6 @@` counts"),
        (lambda patch: patch + "@@ ... @@\n-last\n+lost\n", "`@@ ... @@` is no header"),
        (lambda patch: patch + "Also:\n@@ -7 +7 @@\n-last\n+lost\n", "left out: other text"),
        (lambda patch: patch + STUB.replace("x.jar", "X.java"), "no content is given"),
        (lambda patch: patch.replace("-three\n+3", "-3\n+three"), "applied in reverse"),
    ],
)
def test_what_the_harness_forgives_is_named_and_no_humans_fix(repository, patch, mangle, said):
    assert applied(repository, mangle(patch)) == {"src/A.java": AFTER}
    found = apply_patch(repository.store(), "HEAD", mangle(patch).encode(), suffixes=(".java",))
    assert said in str(found.forgiven)
    with pytest.raises(UnappliableError):
        applied(repository, mangle(patch), strict=True)


@pytest.mark.parametrize("instead", ["", "index 0000000..1234567\n", "new file\n"])
def test_a_new_file_needs_no_mode(repository, patch, instead):
    given = patch + new_file("src/B.java").replace("new file mode 100644\n", instead)
    assert applied(repository, given) == {"src/A.java": AFTER, "src/B.java": "x"}


@pytest.mark.parametrize("after", ["a\n}\nnew\nb\n}\n", "a\nb\n}\n", "new\na\n}\nb\n};\n"])
def test_a_hunk_without_context_goes_to_its_line(repository, after):
    base = repository.commit({"A.java": "a\n}\nb\n}\n"})
    patch = repository.git("diff", "-U0", base, repository.variant({"A.java": after}))
    assert applied(repository, patch) == {"A.java": after}


def test_a_deletion_from_a_crlf_file_is_not_taken_for_a_reversed_insertion(repository, patch):
    repository.commit({"src/A.java": BEFORE.replace("\n", "\r\n")})
    deletion = patch.replace("+3\n", "").replace("+1,6", "+1,5")
    assert applied(repository, deletion)["src/A.java"].split() == ["one", "two", "last"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "carried", ["latin-1", "replace", "ignore", "backslashreplace", "surrogateescape"]
)
def test_a_latin_1_letter_is_matched_however_json_carries_it(
    repository, tmp_path, carried, line_end
):
    before = "// Größe\nint a; // für b\nint b;\n// à la fin\nint c; // déjà\n".replace(
        "\n", line_end
    )
    after = before.replace("int b", "long b").replace("int c; // déjà", "long c;")
    after = after if carried == "ignore" else after.replace("int a", "long a")
    base = repository.commit({"A.java": before.encode("latin-1"), "x.bin": b"\0"})
    fixed = repository.variant({"A.java": after.encode("latin-1"), "x.bin": b"\0\1"})
    store = repository.store()
    exact = store.git("diff", "--binary", base, fixed)
    text = exact.decode(carried) if carried == "latin-1" else exact.decode(errors=carried)
    file = tmp_path / "predictions.jsonl"
    # Python's text mode drops each carriage return too.
    file.write_text(json.dumps({"instance_id": "1", "model_patch": text.replace("\r", "")}))
    found = apply_patch(store, base, read_predictions(file)[0]["patch"].encode(), strict=True)
    assert not store.git("diff", "--ignore-cr-at-eol", found.tree, fixed)
    assert "letters that are not UTF-8" in str(found.forgiven)


def test_a_stub_in_the_humans_fix_leaves_no_file(repository, patch):
    tree = apply_patch(repository.store(), "HEAD", (STUB + patch).encode(), strict=True).tree
    assert tree == repository.variant({"src/A.java": AFTER})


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
        lambda patch: patch.replace("-three", "-other"),
        lambda patch: patch.replace("A.java", "B.java"),
        lambda patch: patch[: patch.index("+3")],
        lambda patch: patch.replace(" two", " other") + new_file("a" * 200_000),
        lambda patch: patch.replace(" two", " other") + new_file("src", "040000"),
        lambda patch: "I could not fix this.",
    ],
)
def test_what_is_not(repository, patch, mangle):
    with pytest.raises(UnappliableError):
        applied(repository, mangle(patch))


def new_file(path, mode="100644", content="x"):
    header = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
    return f"{header}@@ -0,0 +1 @@\n+{content}\n\\ No newline at end of file\n"


def test_a_patch_cannot_write_outside_its_tree(repository, patch, tmp_path):
    store = repository.store()
    existing = {path for path in tmp_path.rglob("*") if "objects" not in path.parts}
    for hostile in (
        new_file("../escaped"),
        new_file(".git/hooks/escaped"),
        new_file("link", "120000", str(tmp_path)) + new_file("link/escaped"),
        f"--- /dev/null\n+++ {tmp_path}/escaped\n@@ -0,0 +1 @@\n+x\n",
    ):
        for before in ("", patch.replace(" two", " needs fuzz")):
            with suppress(UnappliableError):
                tree = apply_patch(store, repository.tree(), (before + hostile).encode()).tree
                # Like the harness, this takes an absolute path for one inside the tree.
                assert store.paths("HEAD", tree)[-1] == f"{tmp_path}/escaped".lstrip("/")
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
