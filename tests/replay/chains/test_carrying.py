"""Patches in place of fixes, in small synthetic histories whose right outcome is written out."""

import random
from itertools import pairwise

import pytest
from carrying import Story

from agentdebt.core.git.cherry_pick import cherry_pick
from agentdebt.replay.chains.measuring import routes_to

A, B = "shop/cart.py", "shop/till.py"


def module(**bodies):
    """A file of five functions, each of which returns 0 unless it is given another body."""
    bodies = dict.fromkeys("abcde", "return 0") | bodies
    return "\n\n".join(f"def {name}(x):\n    {body}\n" for name, body in bodies.items())


@pytest.fixture
def story(tmp_path):
    story = Story(tmp_path / "shop")
    story.commit({"shop/__init__.py": "", A: module(), B: module(e="return 'till'")})
    story.release()
    with story.closing():
        yield story


def last(story, **how):
    story.release()
    return story.carried(**how).releases[-1]


def outcomes(story):
    return {row["issue"]: row["outcome"] for row in story.carried().tasks}


def test_later_commits_are_merged_on_top_of_the_patch(story):
    tests = {"tests/test_cart.py": "def test_a():\n    assert True\n"}
    story.fix("1", {A: module(a="return 1")} | tests, {A: module(a="return 2"), "notes.txt": "x"})
    story.commit({A: module(a="return 1", e="return 5")})
    release = last(story)
    assert story.differing(release) == {A: module(a="return 2", e="return 5")}
    counts = "placed", "tasks", "merges", "conflicts", "files", "lines", "lines_left"
    assert [release[name] for name in counts] == [["1"], 1, 1, 0, 1, 1, 1]
    first = story.carried().releases[0]
    assert (first["tree"], first["placed"]) == (first["human_tree"], [])


def test_on_a_conflict_the_humans_file_wins_or_else_the_humans_hunk(story):
    patch = {A: module(a="return 2", d="return 4"), B: module(e="return 'mine'")}
    story.fix("1", {A: module(a="return 1")}, patch)
    story.commit({A: module(a="return 9")})
    release = last(story)
    assert story.differing(release) == {B: patch[B]}
    counts = "conflicts", "stranded", "lines", "lines_left"
    assert [release[name] for name in counts] == [1, 1, 3, 1]
    by_hunk = story.carried(policy="hunk_wins").releases[-1]
    assert story.differing(by_hunk) == patch | {A: module(a="return 9", d="return 4")}
    assert [by_hunk[name] for name in counts] == [1, 0, 3, 2]


def test_a_hunk_that_breaks_the_file_does_not_win(story):
    patch = module(a="return 2", f="return a(x)").replace("a(x)", "renamed(x)")
    story.fix("1", {A: module(a="return 1")}, {A: patch})
    story.commit({A: module(a="return 9")})
    release = last(story, policy="hunk_wins")
    assert (story.differing(release), release["broken"]) == ({}, 0)


@pytest.mark.parametrize(
    ("fix", "later"),
    [("for y in x:", "    return y"), ("if not x:", "    else:\n        x = 4")],
    ids=["a name that only the fix defines", "a clause that fits only the fix"],
)
def test_a_file_that_a_clean_merge_breaks_is_the_humans_and_is_counted(story, fix, later):
    block = "\n        x += 1\n        x += 2\n        x += 3"
    story.commit({A: module(c=f"if x:{block}")})
    story.fix("1", {A: module(c=fix + block)}, {A: module(c=f"with x:{block}")})
    story.commit({A: module(c=f"{fix}{block}\n{later}")})
    release = last(story)
    assert (story.differing(release), release["conflicts"], release["broken"]) == ({}, 0, 1)


@pytest.mark.parametrize(
    ("patch", "outcome"),
    [
        (None, "missing"),
        ({A: module() + "# no more\n"}, "empty"),
        ({A: module(a="return (")}, "broken"),
        ({"tests/test_cart.py": "def test_a():\n    assert True\n"}, "no_production"),
    ],
)
def test_a_task_without_a_usable_patch_takes_the_humans_fix(story, patch, outcome):
    story.fix("1", {A: module(a="return 1")}, patch)
    release = last(story)
    assert (release["tree"], release["tasks"], release["placed"]) == (story.tree(), 1, [])
    assert outcomes(story) == {"1": outcome}


def test_of_a_merge_only_the_fix_is_replaced(story):
    story.git("switch", "--create", "side")
    story.fix("1", {A: module(a="return 1")}, {A: module(a="return 2")})
    story.fix("2", {A: module(a="return 1", c="return 3")}, {B: module()})
    story.commit({A: module(a="return 1", c="return 3", b="return 'side'")})
    story.git("switch", "main")
    story.commit({A: module(e="return 'main'")})
    story.git("merge", "side")
    own = module(a="return 2", b="return 'side'", e="return 'main'")
    assert story.differing(last(story)) == {A: own, B: module()}


def test_a_fix_known_only_as_a_patch_is_found_where_it_is_whole(story):
    fix = {A: module(a="return 1"), B: module(a="return 1", e="return 'till'")}
    story.fix("1", fix, {A: module(a="return 2")})
    story.git("branch", "fix")
    story.git("reset", "--hard", "HEAD^")
    story.commit({A: module(a="return 1", e="return 5")})
    story.release()
    story.commit({B: fix[B]})
    story.release()
    _, half, whole = story.carried().releases
    assert story.differing(half) == {}
    assert story.differing(whole) == {
        A: module(a="return 2", e="return 5"),
        B: module(e="return 'till'"),
    }


def test_a_fix_that_cannot_be_separated_or_a_patch_that_cannot_be_placed_is_counted(story):
    story.git("switch", "--create", "side")
    story.fix("1", {A: module(a="return 1")}, {A: module(a="return 2")})
    story.commit({A: module(a="return 'amended'")})
    story.fix("2", {B: module(a="return 1", e="return 'till'")}, {B: module(e="return 2")})
    story.git("switch", "main")
    story.commit({B: module(e="return 'main'")})
    story.git("merge", "side")
    story.release()
    story.fix("3", {A: module()}, {A: module(a="return 3")})
    release = story.carried().releases[-1]
    assert (release["tree"], release["tasks"]) == (release["human_tree"], 2)
    assert outcomes(story) == {"1": "fix_not_found", "2": "conflict", "3": "unreleased"}


def test_each_release_has_the_history_of_its_own_branch(story):
    story.fix("1", {A: module(a="return 1")}, {A: module(a="return 2")})
    story.git("switch", "--create", "stable")
    story.commit({A: module(a="return 9")})
    story.release()
    story.git("switch", "main")
    story.commit({A: module(a="return 1", e="return 5")})
    story.release()
    _, stable, main = story.carried().releases
    assert (story.differing(stable), stable["conflicts"]) == ({}, 1)
    assert (story.differing(main), main["conflicts"]) == (
        {A: module(a="return 2", e="return 5")},
        0,
    )


def test_patches_that_insert_at_one_place_are_both_kept(story):
    story.fix("1", {A: module(a="return 1")}, {A: module(f="return 6")})
    story.fix("2", {A: module(a="return 1", b="return 2")}, {A: module(a="return 1", g="return 7")})
    release = last(story)
    assert story.differing(release) == {A: module(f="return 6", g="return 7")}
    assert (release["collisions"], release["conflicts"], release["lines_left"]) == (1, 0, 4)


def test_a_later_patch_wins_only_the_lines_on_which_it_meets_an_earlier_one(story):
    story.fix("1", {A: module(a="return 1")}, {A: module(a="return 2", d="return 4")})
    story.fix("2", {A: module(a="return 11")}, {A: module(a="return 12")})
    assert story.differing(last(story)) == {A: module(a="return 12", d="return 4")}


def test_the_models_files_move_with_the_humans_and_go_with_their_folder(story):
    story.commit({"till.py": module()})
    helper = "def help_with(x):\n    return x\n"
    patch = "from shop.helper import help_with\n" + module(a="return help_with(x)")
    story.fix("1", {A: module(a="return 1")}, {A: patch, "shop/helper.py": helper})
    (story.path / "src").mkdir()
    story.git("mv", "shop", "src/shop")
    story.commit({f"src/{A}": module(a="return 1", e="return 5")})
    story.release()
    story.commit({f"src/{A}": None, f"src/{B}": None, "src/shop/__init__.py": None})
    story.release()
    _, moved, deleted = story.carried().releases
    merged = patch.replace("def e(x):\n    return 0", "def e(x):\n    return 5")
    assert story.differing(moved) == {f"src/{A}": merged, "src/shop/helper.py": helper}
    assert (story.differing(deleted), deleted["conflicts"]) == ({}, 1)


@pytest.mark.parametrize("mover", ["human", "model"])
def test_a_file_that_only_one_of_them_moves_is_never_there_twice(story, mover):
    new = "shop/basket.py"
    theirs, ours = (new, A) if mover == "human" else (A, new)
    story.fix(
        "1", {A: None} | {theirs: module(a="return 1")}, {A: None} | {ours: module(a="return 2")}
    )
    story.commit({theirs: module(a="return 1", e="return 5")})
    story.release()
    story.commit({theirs: module(a="return 9", e="return 5")})
    story.release()
    _, merged, overwritten = story.carried().releases
    assert story.differing(merged) == {theirs: None, ours: module(a="return 2", e="return 5")}
    assert story.differing(overwritten) == {}


def test_a_patch_is_not_lost_in_a_file_that_an_earlier_merge_has_broken(story):
    fixed = "import os\n" + module(a="return os.sep")
    story.fix("1", {A: fixed}, {A: module(a="return '/'")})
    later = "import os\n" + module(a="return os.sep", e="return os.name")
    story.commit({A: later})
    patch = later.replace("def c(x):\n", "def c(x):\n    x += 1\n")
    story.fix("2", {B: module(a="return 1", e="return 'till'")}, {A: patch})
    release = last(story)
    assert story.differing(release) == {A: patch, B: module(e="return 'till'")}
    assert (release["broken"], release["collisions"]) == (0, 1)


def test_patches_that_append_to_a_file_without_a_last_line_end_are_both_kept(story):
    story.commit({A: module().rstrip()})
    story.fix("1", {B: module(a="return 1")}, {A: module(f="return 6")})
    story.fix("2", {B: module(a="return 2")}, {A: module(g="return 7")})
    assert story.differing(last(story))[A] == module(f="return 6", g="return 7")


def test_if_the_whole_fix_wins_a_conflict_nothing_is_stranded(story):
    rules, calling = "shop/rules.py", "from shop.rules import rule\n" + module(c="return rule(x)")
    story.fix("1", {A: calling, rules: "def rule(x):\n    return 1\n"}, {A: module(c="return 1")})
    story.commit({A: calling.replace("rule(x)", "rule(x) + 1")})
    release = last(story)
    assert (story.differing(release), release["stranded"]) == ({rules: None}, 1)
    release = story.carried(policy="fix_wins").releases[-1]
    assert (story.differing(release), release["stranded"], release["conflicts"]) == ({}, 0, 1)


def test_a_file_that_people_move_to_a_path_of_the_models_wins(story):
    rates = "shop/rates.py"
    patch = {A: "from shop.rates import RATE\n" + module(a="return RATE"), rates: "RATE = 2\n"}
    story.fix("1", {A: module(a="return 1")}, patch)
    story.git("mv", B, rates)
    story.commit({})
    release = last(story)
    assert (story.differing(release), release["conflicts"]) == ({A: patch[A]}, 1)


def test_a_file_that_people_put_where_the_model_has_kept_one_wins(story):
    new = "shop/basket.py"
    story.fix("1", {A: None, new: module(a="return 1")}, {A: module(a="return 2")})
    story.commit({A: "from shop.basket import *\n", new: module(a="return 1", e="return 5")})
    release = last(story)
    assert (story.differing(release), release["conflicts"]) == ({}, 1)


def test_a_merge_that_brings_a_rename_and_a_fix_keeps_the_earlier_patch(story):
    new = "shop/basket.py"
    story.fix("1", {A: module(a="return 1")}, {A: module(a="return 2")})
    story.git("switch", "--create", "side")
    story.git("mv", A, new)
    story.commit({})
    fix, patch = (module(a="return 1", e=f"return {number}") for number in (5, 6))
    story.fix("2", {new: fix}, {new: patch})
    story.git("switch", "main")
    story.git("merge", "--no-ff", "side")
    assert story.differing(last(story)) == {new: module(a="return 2", e="return 6")}


def test_of_two_issues_with_one_fix_the_second_never_lands(story):
    story.fix("1", {A: module(a="return 1")}, {A: module(a="return 2")})
    story.tasks.append(story.tasks[0] | {"issue": "0"})
    story.patched["0"] = story.patched["1"]
    story.commit({A: module(a="return 1", e="return 5")})
    assert last(story)["conflicts"] == 0
    assert outcomes(story) == {"1": "placed", "0": "fix_not_found"}


def test_a_new_file_that_production_code_imports_is_measured_whatever_its_name(story):
    helper = "shop/test_helper.py"
    patch = {
        A: "from shop.test_helper import RATE\n" + module(a="return RATE"),
        helper: "RATE = 2\n",
    }
    story.fix("1", {A: module(a="return 1")}, patch)
    release = last(story)
    ((stop,),) = routes_to(story.opened, [release])
    assert {(c.after.path, c.after.role) for c in stop.patches[0].changes} == {
        (A, "production"),
        (helper, "production"),
    }


def seeded_history(story, seed):
    """Fixes, patches and other commits, each of which rewrites one function of one file."""
    draw, now = random.Random(seed), {A: {}, B: {"e": "return 'till'"}}

    def edited(number):
        path = draw.choice([A, B])
        return path, now[path] | {draw.choice("abcde"): f"return {number}"}

    for number in range(1, 25):
        (path, bodies), (other, patched) = edited(number), edited(-number)
        if number % 8 == 1:
            story.fix(str(number), {path: module(**bodies)}, {other: module(**patched)})
        else:
            story.commit({path: module(**bodies)})
        now[path] = bodies
        if number % 2:
            story.release()


@pytest.mark.parametrize("seed", range(4))
def test_the_human_as_the_model_reproduces_every_tree(story, seed):
    seeded_history(story, seed)
    account = story.carried(patched={task["issue"]: task["human_tree"] for task in story.tasks})
    assert [row["tree"] for row in account.releases] == [own["tree"] for own in story.releases]
    assert account.releases[-1]["placed"] == ["1", "17", "9"]


@pytest.mark.parametrize("seed", range(4))
def test_carrying_equals_gits_merge_of_whole_trees_at_every_commit(story, seed):
    seeded_history(story, seed)
    story.patched = {"1": story.patched["1"]}
    store, carried = story.opened.store, {r["commit"]: r["tree"] for r in story.carried().releases}
    commits = [store.commit(name) for name in story.git("rev-list", "--reverse", "main").split()]
    tree, compared = story.patched["1"], 0
    for parent, commit in pairwise(commits[1:]):
        # Picking the model's difference onto the commit leaves the human's file on a conflict.
        tree = cherry_pick(store, parent.tree, tree, commit.tree).tree
        if commit.id in carried:
            assert carried[commit.id] == tree
            compared += 1
    assert compared == 11
