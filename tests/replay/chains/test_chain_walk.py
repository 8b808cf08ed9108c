"""Which tree each step of a chain starts from, with functions in a model's place."""

import pytest
from carrying import Story
from scripted_studies import MAIN, java

from agentdebt.core.git.index import edited_tree
from agentdebt.replay.chains.chain import Chain
from agentdebt.replay.chains.steps import write_steps
from agentdebt.replay.patches.patches import Attempt
from agentdebt.replay.tables.stages import TAGS, TASKS


def file(name):
    return f"{MAIN}/{name}.java"


@pytest.fixture
def story(tmp_path):
    made = Story(tmp_path / "clone")
    made.commit({file(name): java(name) for name in "ABCD"})
    with made.closing():
        yield made


def fix(story, name):
    story.fix(name, {file(name): java(name, 2)})


def with_file(story, tree, name, content):
    store = story.opened.store
    return Attempt(
        edited_tree(store, tree, [(b"100644", store.write(content), file(name).encode())])
    )


def walk(story, special=None):
    """Each step's row. The model adds a class for each task, unless `special` has its attempt."""

    def attempt_from(task, start):
        name = f"Own{task['issue']}"
        usual = with_file(story, start, name, java(name).encode())
        return (special or {}).get(task["issue"], lambda _: usual)(start)

    files = {name: story.path.with_name(name) for name in ("tasks", "tags", "steps")}
    TASKS.write((task | {"project_weight": 1} for task in story.tasks), files["tasks"])
    TAGS.write(story.releases, files["tags"])
    write_steps(story.steps, files["steps"])
    return {row["issue"]: row for row in Chain(story.opened, files).walk(attempt_from).patches}


def differing(story, rows):
    """The classes in which each step's start differs from its base, or None without a start."""
    bases, paths = {t["issue"]: t["base_tree"] for t in story.tasks}, story.opened.store.paths
    return {
        issue: row["parent"]
        and " ".join(path.split("/")[-1][:-5] for path in paths(bases[issue], row["parent"]))
        for issue, row in rows.items()
    }


def test_tasks_with_one_base_share_their_start_and_an_unreleased_one_is_no_step(story):
    fix(story, "A")
    story.git("branch", "side")
    fix(story, "B")
    story.git("switch", "side")
    fix(story, "C")
    story.git("switch", "main")
    story.git("merge", "side", "--message", "Merge")
    fix(story, "D")
    story.release()
    story.fix("E", {file("A"): java("A", 3)})
    assert differing(story, walk(story)) == {
        "A": "",
        "B": "A OwnA",
        "C": "A OwnA",
        "D": "A B C OwnA OwnB OwnC",
    }


def test_an_unusable_patch_yields_to_the_fix_and_the_chain_goes_on(story):
    for name in "ABC":
        fix(story, name)
    story.release()
    rows = walk(story, {"B": lambda start: with_file(story, start, "OwnA", b"class {")})
    assert (rows["B"]["status"], rows["B"]["meets_own_code"]) == ("broken", True)
    assert differing(story, rows)["C"] == "A OwnA"


def test_a_step_without_an_attempt_holds_up_only_its_own_line(story):
    fix(story, "A")
    story.git("branch", "maintenance")
    story.commit({"README": "More"})
    fix(story, "B")
    fix(story, "C")
    story.release()
    story.git("switch", "maintenance")
    fix(story, "D")
    story.release()
    rows = walk(story, {"B": lambda _: None})
    assert differing(story, rows) == {"A": "", "B": "A OwnA", "C": None, "D": "A OwnA"}
    assert [rows[name]["status"] for name in "ABCD"] == ["applied", "missing", "missing", "applied"]


def test_letters_are_put_back_on_a_line_that_only_the_models_history_has(story):
    def text(word, value, encoding="latin-1"):
        return f'class L {{\n String s = "{word}";\n\n\n int n = {value};\n}}\n'.encode(encoding)

    story.commit({file("L"): text("café", 1)})
    story.fix("A", {file("L"): text("tea", 1)})
    fix(story, "B")
    story.release()
    converting = {"B": lambda start: with_file(story, start, "L", text("café", 2, "utf-8"))}
    tree = walk(story, converting)["B"]["tree"]
    assert story.opened.store.read(f"{tree}:{file('L')}") == text("café", 2)
