"""How soon lines are rewritten, in small synthetic histories whose days are written out."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from carrying import Story
from placebo import respaced
from scipy.stats import CensoredData, ecdf

from agentdebt.core.git import line_tracking
from agentdebt.replay.analysis.rewrites import rewrite_rows
from agentdebt.replay.chains.line_fates import Placed, line_fates
from agentdebt.replay.tables.rewrites import LINE_FATES

A, B = "shop/cart.py", "shop/till.py"
SHARES = "rewritten_30", "rewritten_365", "rewritten_730"


def text(names):
    """A file with an assignment for each name, and a blank line for each `_`."""
    return "".join("\n" if name == "_" else f"{name} = '{name * 9}'\n" for name in names.split())


def on(story, day):
    story.date = (datetime(2019, 1, 1, tzinfo=UTC) + timedelta(day)).isoformat()
    return story


@pytest.fixture
def story(tmp_path):
    story = on(Story(tmp_path / "shop"), 0)
    story.commit({"shop/__init__.py": "", A: text("a b c d e f"), B: text("p q r s")})
    story.release()
    with story.closing():
        yield story


def rows_of(story, patched=None, parents=None):
    parents = {task["issue"]: task["base_tree"] for task in story.tasks} | (parents or {})
    trees = (patched or story.patched).items()
    placed = [Placed("synthetic", "carried", issue, parents[issue], tree) for issue, tree in trees]
    return list(line_fates(story.opened, story.steps, story.tasks, story.releases, placed))


def days(rows, side):
    """Each of a side's lines, with its fate and days."""
    own = (row for row in rows if row["side"] == side)
    return sorted((row["fate"], row["days"]) for row in own for _ in range(row["lines"]))


def summary(rows, project="shop"):
    named = [{"project": "shop"} | row for row in rows]
    frame = pd.DataFrame(named, columns=["project", *LINE_FATES.columns])
    frame = frame.astype({"in_fix": bool, "days": float})
    found = rewrite_rows(frame, ["shop", "other"], [("synthetic", "carried")])
    return {row.pop("side"): row for row in found if row["project"] == project}


def test_a_models_line_shares_the_fate_of_the_line_that_it_stands_for(story):
    # `x` is the fix's own line, `m` replaces `d`, and `n` is inserted after `r`.
    patch = {A: text("a x b c m e f"), B: text("p q r _ n _ s")}
    on(story, 10).fix("1", {A: text("a x y _ z b c d e f")}, patch)
    on(story, 15).commit({A: text("a x2 y _ z b c d e f")})
    on(story, 30).commit({A: text("new a x2 y _ b c d e f"), B: text("p q r s2")})
    on(story, 50).commit({A: text("new a x2 y _ b c d2 e f")})
    on(story, 80).commit({B: text("p q s2")})
    on(story, 110).commit({})
    story.release()
    on(story, 200).commit({A: text("new a x2 b c d2 e f")})  # No release has this.
    rows = rows_of(story)
    assert days(rows, "human") == [("present", 100), ("rewritten", 5), ("rewritten", 20)]
    assert days(rows, "model") == [("rewritten", 5), ("rewritten", 40), ("rewritten", 70)]
    assert [r["days"] for r in rows if r["in_fix"] and r["side"] == "model"] == [5]
    # The model's own history would lose `m` with the file, on the fifth day.
    assert story.carried().releases[-1]["conflicts"] > 0


@pytest.mark.parametrize(
    ("lines", "expected"),
    [("m n o k", [1, 1, 2, 2]), ("m _ n", [1, 2]), ("m n x _ y", [1, 2, 3, 3])],
)
def test_a_differing_hunk_is_shared_out_in_proportion(story, lines, expected):
    story.fix("1", {A: text("a x _ y b c d e f")}, {A: text(f"a {lines} b c d e f")})
    on(story, 1).commit({A: text("a _ y b c d e f")})
    on(story, 2).commit({A: text("a _ b c d e f")})
    on(story, 3).commit({A: text("_ b c d e f")})
    story.release()
    assert [day for _, day in days(rows_of(story), "model")] == expected


def test_an_insertion_at_the_top_stands_for_the_first_line(story):
    story.fix("1", {A: text("a b c d e x")}, {B: text("m p q r s")})
    on(story, 4).commit({B: text("q r s")})
    story.release()
    assert days(rows_of(story), "model") == [("rewritten", 4)]


def test_renames_and_spacing_rewrite_nothing_and_a_deletion_all(story):
    moved, again = "shop/basket.py", "shop/bag.py"
    story.fix("1", {A: None, moved: text("a b x d e f")}, {A: text("a b m d e f")})
    on(story, 1).commit({moved: text("a b x d e f").replace("x = ", "x  =  ")})
    on(story, 2).commit({moved: None, again: text("a b x d e f").replace("\n", "\r\n", 3)})
    on(story, 9).commit({again: None})
    on(story, 20).commit({again: text("a b x d e f")})
    story.release()
    rows = rows_of(story)
    assert days(rows, "human") == days(rows, "model") == [("rewritten", 9)]


def test_lines_in_a_file_that_only_the_model_has_are_counted_apart(story):
    tests = {"tests/test_cart.py": text("t u v")}
    story.fix("1", {A: text("a x b c d e f")} | tests, {"shop/own.py": text("m _ n")} | tests)
    story.fix("2", {"shop/both.py": text("x y")}, {"shop/both.py": text("m")})
    on(story, 40).commit({"shop/both.py": None})
    story.release()
    found = summary(rows_of(story))
    counts = "placed", "lines_apart", "tasks", "lines", "median_days"
    assert [found["model"][name] for name in counts] == [2, 2, 1, 1, 40]
    assert [found["human"][name] for name in counts] == [2, 0, 1, 2, 40]


def test_a_fix_is_followed_to_the_last_release_that_has_it_and_on_no_other_branch(story):
    story.fix("1", {A: text("a x b c d e f")}, {A: text("a m b c d e f")})
    story.git("switch", "--create", "maintenance")
    on(story, 3).fix("2", {B: text("p y q r s")}, {B: text("p n q r s")})
    on(story, 10).commit({A: text("a b c d e f")})
    story.release()
    story.git("switch", "main")
    on(story, 50).commit({B: None})
    story.release()
    assert days(rows_of(story), "model") == [("present", 7), ("present", 50)]


def test_a_chained_patch_counts_only_the_lines_that_it_adds_to_its_own_tree(story):
    parent = story.aside({A: text("a old older b c d e f")})
    story.fix("1", {A: text("a b c d x f")}, {A: text("a old older b c d m f")})
    on(story, 6).commit({A: text("a b c d f")})
    story.release()
    assert days(rows_of(story, parents={"1": parent}), "model") == [("rewritten", 6)]


@pytest.mark.parametrize("control", [lambda _, task: task["human_tree"], respaced])
def test_the_human_and_a_placebo_have_exactly_the_humans_curve(story, control, monkeypatch):
    monkeypatch.setattr(line_tracking, "_AT_ONCE", 4)
    chance, names = random.Random(3), [*"abcdef"]
    for number in range(30):
        at = chance.randrange(len(names))
        names[at : at + chance.randrange(3)] = [f"n{number}", "_", f"o{number}"]
        if number % 3:
            on(story, number * 40).commit({A: text(" ".join(names))})
        else:
            on(story, number * 40).fix(str(number), {A: text(" ".join(names))})
    story.release()
    patched = {task["issue"]: control(story.opened, task) for task in story.tasks}
    found = summary(rows_of(story, patched))
    assert found["model"] == found["human"]
    assert (found["model"]["tasks"], found["model"]["lines"]) == (10, 20)
    assert 0 < found["model"]["rewritten_365"] < found["model"]["rewritten_730"] < 1


def fates(*lines, project="shop"):
    """Both sides' rows, from each group's issue, fate, days and lines."""
    key = {"project": project, "model": "synthetic", "trajectory": "carried", "in_fix": True}
    return [
        key | dict(zip(("issue", "fate", "days", "lines"), own, strict=True)) | {"side": side}
        for own in lines
        for side in ("model", "human")
    ]


def test_each_task_counts_once_and_a_line_that_is_left_counts_while_it_is_followed():
    rows = fates(("1", "rewritten", 10, 50), ("1", "present", 400, 50), ("2", "present", 20, 3))
    rows += fates(("1", "rewritten", 365, 1), project="other")
    # Of three tasks, half of one goes on day 10. On day 365, one of the 1.5 still followed does.
    pooled = summary(rows, "(all)")["model"]
    expected = [1 / 6, 1 - (5 / 6) * (1 / 3), None]
    assert [pooled[name] for name in SHARES] == pytest.approx(expected)
    assert (pooled["tasks"], pooled["lines"], pooled["median_days"]) == (3, 104, 365)
    assert summary(rows)["model"]["median_days"] is None
    assert [summary(rows, "other")["model"][name] for name in SHARES] == [0, 1, 1]


def test_the_last_few_lines_that_are_followed_make_no_median():
    rows = fates(
        *((str(task), "present", 100, 1) for task in range(20)), ("x", "rewritten", 500, 1)
    )
    assert summary(rows)["model"]["median_days"] is None


def test_exactly_half_is_the_median():
    rows = fates(*((str(day), "rewritten", day, 3) for day in range(1, 11)))
    assert summary(rows)["model"]["median_days"] == 5


def test_with_one_line_a_task_the_estimate_is_scipys():
    chance = np.random.default_rng(1)
    times, is_left = chance.integers(0, 900, 200), chance.random(200) < 0.4
    named = np.where(is_left, "present", "rewritten")
    found = summary(fates(*zip(range(200), named, times, [1] * 200, strict=True)))["human"]
    expected = ecdf(CensoredData.right_censored(times, is_left)).cdf.evaluate([30, 365, 730])
    assert [found[name] for name in SHARES] == pytest.approx(expected)


def test_a_project_without_placed_patches_has_no_share():
    found = summary([], "other")["model"]
    assert (found["tasks"], found["lines"], found.get("rewritten_30")) == (0, 0, None)
