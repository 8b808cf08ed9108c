"""The versions of files that an archive holds, so that patches can be carried from it alone."""

import pytest
from carrying import Story

from agentdebt.archive.history import write_history
from agentdebt.archive.objects import Needs, needed_objects, write_pack
from agentdebt.archive.restore import restore_store
from agentdebt.code.languages.choice import record
from agentdebt.code.sources import Sources
from agentdebt.core.git.apply import apply_exactly, exact_patch
from agentdebt.core.git.store import Store


def module(name, first=0, last=0):
    bodies = [first, *(f"'{name} {n}'" for n in range(8)), last]
    return "\n\n".join(f"def f{n}():\n    return {body}\n" for n, body in enumerate(bodies))


@pytest.fixture
def story(tmp_path):
    """Each version that is called `met` or `idle` is gone by the next base or release."""
    story = Story(tmp_path / "shop")
    names = "fixed", "patched", "other"
    story.commit({"shop/__init__.py": ""} | {f"shop/a/{name}.py": module(name) for name in names})
    story.release()
    story.fix("0", {"shop/__init__.py": "A = 1\n"})
    story.commit({"shop/a/fixed.py": module("fixed", last="'idle before the fix'")})
    story.commit({"shop/a/fixed.py": module("fixed")})
    patch = {"shop/a/patched.py": module("patched", 2), "shop/a/new.py": module("new")}
    story.fix("1", {"shop/a/fixed.py": module("fixed", 1)}, patch)
    story.commit({"shop/a/fixed.py": module("fixed", 1, "'met in the fix'")})
    story.commit({"shop/a/other.py": module("other", last="'idle elsewhere'")})
    story.git("mv", "shop/a", "shop/b")
    story.git("mv", "shop/b/patched.py", "shop/b/renamed.py")
    story.commit({})
    story.commit({"shop/b/renamed.py": module("patched", last="'met after a rename'")})
    story.commit({"shop/b/new.py": module("new", last="'idle in the way of a new file'")})
    last = {
        "fixed": module("fixed", 1, 9),
        "renamed": module("patched", last=9),
        "other": "B = 1\n",
    }
    story.commit({f"shop/b/{name}.py": text for name, text in last.items()} | {"shop/b/new.py": ""})
    story.release()
    with story.closing():
        yield story


def restored(story, folder):
    store = story.opened.store
    patched = [{"issue": issue, "tree": tree} for issue, tree in story.patched.items()]
    needs = Needs(story.tasks, story.releases, patched, [], False, story.steps)
    trees, blobs = needed_objects(store, needs)
    (folder / "git").mkdir()
    write_history(store, needs.commits, False, folder / "git/p.csv")
    write_pack(store, trees | blobs, folder / "git/p.pack")
    restore_store(folder, "p", folder / "restored.git")
    story.stores.append(again := Store(folder / "restored.git"))
    record(again, "python")
    return again


def test_it_holds_what_a_history_meets_and_no_other_version(story, tmp_path):
    held = restored(story, tmp_path).git("cat-file", "--batch-all-objects", "--batch")
    for met in (b"met in the fix", b"met after a rename"):
        assert met in held
    assert b"idle" not in held


def test_the_patches_are_carried_alike_from_the_archive(story, tmp_path):
    """The fix lands with another change, so that a step has a blob that no commit has."""
    fixed = "shop/b/fixed.py"
    story.fix("2", {fixed: module("fixed", 3, 9)}, {fixed: module("fixed", 4, 9)})
    (story.path / fixed).write_text(module("fixed", 3, 8))
    story.git("commit", "--all", "--amend", "--no-edit")
    story.commit({fixed: module("fixed", 3, 7)})
    story.release()
    expected = [story.carried(policy) for policy in ("file_wins", "hunk_wins")]
    assert expected[0].releases[-1]["placed"] == ["1", "2"]

    first, again = story.opened.store, restored(story, tmp_path)
    for task in story.tasks[1:]:
        patch = b"".join(exact_patch(first, task["base_tree"], story.patched[task["issue"]]))
        apply_exactly(again, task["base_tree"], patch)
    story.opened = Sources(again)
    assert [story.carried(policy) for policy in ("file_wins", "hunk_wins")] == expected
