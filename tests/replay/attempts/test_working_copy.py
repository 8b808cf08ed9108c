"""The files that an agent gets, and the patch that is made of what it leaves."""

import os
import shutil
import subprocess
from random import Random

import pytest
from attempting import CART, shell

from agentdebt.core.git.apply import apply_exactly, exact_patch
from agentdebt.core.git.working_copy import LARGEST_FILE, WorkingCopy
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.snapshot import withholding

HIDDEN = withholding([]).search


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    return {
        str(path.relative_to(folder)): path.readlink() if path.is_symlink() else path.read_bytes()
        for path in files
    }


def test_the_copy_has_the_trees_exact_bytes_and_no_date(repository, tmp_path):
    files = {
        "version.txt": b"$Format:%H %cd$ $Id$\n",
        "unix.java": b"a\nb\n",
        "windows.java": b"a\r\nb\r\n",
        "latin \n \udce9.java": b"caf\xe9",
        "not-exported/a.txt": b"",
        "run.sh": b"#!/bin/sh\n",
    }
    (repository.path / "link").symlink_to("/etc/hostname")
    (repository.path / "run.sh").touch(0o755)
    repository.git("config", "core.quotePath", "true")
    repository.commit(files)
    attributes = b"*.txt export-subst ident\n*.java text eol=crlf\nnot-exported export-ignore\n"
    (repository.path / ".gitattributes").write_bytes(attributes)
    repository.git("add", ".gitattributes")
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},module")
    repository.git("commit", "--message", "Add attributes")
    folder, tree = tmp_path / "copy", repository.tree()

    copy = WorkingCopy(repository.store(), tree, folder, HIDDEN)
    link = (repository.path / "link").readlink()
    assert contents(folder) == files | {".gitattributes": attributes, "link": link}
    assert {(folder / name).stat().st_mtime for name in files} == {946_684_800}
    assert [name for name in files if os.access(folder / name, os.X_OK)] == ["run.sh"]
    assert copy.collect(".java") == (tree, [])
    (folder / "module/new.txt").touch()
    (folder / "unix.java").write_bytes(b"a\nb\n")
    assert copy.collect(".java") == (tree, ["module/new.txt"])


def test_files_for_agents_are_withheld_at_every_depth_and_stay_in_the_tree(bench):
    withheld = [
        ".aider.conf.yml",
        ".github/copilot-instructions.md",
        "AGENTS.md",
        "a/.opencode/plugins/x.js",
        "a/b/c/CLAUDE.md",
        "a/notes/my.hints",
    ]
    kept = ["a/MYAGENTS.md", "a/context.md", ".github/workflows/ci.yml", CART]
    bench.repository.commit(dict.fromkeys(withheld + kept, "text\n"))
    command = "find . -type f; echo mine > AGENTS.md; mkdir .git; touch .git/HEAD; rm -r a src"
    made = bench.attempt(None, shell(command), withhold=["*.hints"])
    assert sorted(made["output"].split()) == sorted(f"./{path}" for path in kept)
    assert made["terms"]["withheld"] == withheld
    assert made["left_out"] == [".git/HEAD", "AGENTS.md"]
    assert bench.store.paths(bench.repository.tree(), made["tree"]) == [*kept[:2], CART]


def test_what_cannot_be_stored_is_named_and_no_link_is_followed(bench, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret").write_text("not for agents")
    command = f"""
        mkfifo pipe; truncate -s {LARGEST_FILE + 1} huge; ln -s '{tmp_path}/outside' folder
        ln -sf '{tmp_path}/outside/secret' {CART}; echo '*' > .gitignore
        mkdir shut; echo kept > shut/in; chmod 0 shut/in shut
    """
    made = bench.attempt(None, shell(command))
    assert made["left_out"] == ["huge", "pipe"]
    assert b"not for agents" not in made["patch"]
    changed = bench.store.paths(bench.repository.tree(), made["tree"])
    assert changed == [".gitignore", "folder", "shut/in", CART]


@pytest.mark.parametrize("seed", range(8))
def test_any_change_gives_the_tree_that_git_would_commit(repository, tmp_path, seed):
    random = Random(seed)

    def scramble(folder):
        for _ in range(12):
            path = folder.joinpath(*random.choices(["a", "b c", 'é"\\'], k=random.randint(1, 3)))
            for place in [*reversed(path.parents), path]:
                if place.is_relative_to(folder) and (place.is_symlink() or place.is_file()):
                    place.unlink()
            shutil.rmtree(path, ignore_errors=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            kind = random.random()
            if kind < 0.7:
                lines = [b"x\n", b"y\r\n", b"\xe9 \n", b"\0", b"-- \n", b"z"]
                path.write_bytes(b"".join(random.choices(lines, k=random.randint(0, 5))))
                path.chmod(random.choice([0o644, 0o755]))
            elif kind < 0.8:
                path.symlink_to("./nowhere/")

    scramble(repository.path)
    base, store, folder = repository.tree({}), repository.store(), tmp_path / "copy"
    copy = WorkingCopy(store, base, folder, HIDDEN)
    scramble(folder)
    tree = copy.collect(".java").tree
    repository.git("--work-tree", folder, "add", "--all")
    assert tree == repository.git("write-tree").strip() != base
    assert apply_exactly(store, base, b"".join(exact_patch(store, base, tree))) == tree


def test_a_tree_cannot_write_outside_the_copy(repository, tmp_path):
    inner = repository.tree({"escaped": "text"})
    listing = f"040000 tree {inner}\t..\n".encode()
    tree = subprocess.check_output(["git", "mktree"], cwd=repository.path, input=listing)
    with pytest.raises(UserError, match="unsafe path"):
        WorkingCopy(repository.store(), tree.decode().strip(), tmp_path / "copy", HIDDEN)
    assert not (tmp_path / "escaped").exists()
