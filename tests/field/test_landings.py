"""Which pull requests a history shows, and who wrote them."""

import pytest
from forge import measure, pick

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.config import Signs
from agentdebt.field.provenance import AgentRecogniser
from agentdebt.field.pull_request import Authored, PullRequest

TWO_COMMITS = ({"a.py": "one = 1\n"}, "Begin"), ({"a.py": "one = 1\ntwo = 2\n"}, "Go on")


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_each_way_of_landing_gives_the_same_measures(forge, how):
    forge.on(1).propose(7, *TWO_COMMITS)
    forge.on(2).commit({"other.py": "x = 1\n"}, "Meanwhile")
    last = getattr(forge.on(3), how)(7)
    forge.on(4).commit({"a.py": "one = 1\ntwo = 3\n"}, "Mend")
    forge.on(200).commit({})
    (row,) = forge.measure().values()
    assert pick(row, "number", "landing", "commit", "cohort") == (7, how, last, "unlabelled")
    assert pick(row, "files", "additions", "deletions", "main_file") == (1, 2, 0, "a.py")
    assert pick(row, "churn", "landed_lines", "surviving_lines") == (1, 2, 1)
    assert row["merged"].day == 4


def test_rebases_that_follow_each_other_stay_apart(forge):
    forge.on(1).propose(1, *TWO_COMMITS)
    forge.propose(2, ({"b.py": "b = 1\n"}, "Add b (#99)"))
    forge.propose(3, ({"c.py": "c = 1\n"}, "Never merged"))
    forge.on(2).rebase(1)
    forge.rebase(2)
    assert {n: row["main_file"] for n, row in forge.measure().items()} == {1: "a.py", 2: "b.py"}


def test_without_a_forges_refs_rebases_and_plain_merges_are_guessed(forge, warnings):
    forge.on(1).propose(1, *TWO_COMMITS, ref=False)
    forge.on(2).rebase(1)
    forge.on(3).commit({"direct.py": "d = 1\n"}, "Pushed directly")
    forge.on(4).propose(2, ({"b.py": "b = 1\n"}, "Add b"), ref=False)
    forge.git("merge", "--no-ff", "--message", "Merge branch 'cursor/add-b'", "pull-2")
    rows = measure(repositories={"shop": str(forge.path)})
    assert [
        pick(row, "number", "landing", "additions", "cohort") for row in rows.pull_requests
    ] == [
        (None, "guessed", 2, "unlabelled"),
        (None, "guessed", 1, "Cursor"),
    ]
    assert rows.repositories[0]["other_commits"] == 1
    assert "stand for them" in warnings()[0]


def test_a_pull_that_pushes_merges_to_the_second_parent_loses_none(forge):
    forge.git("branch", "laptop")
    forge.on(1).propose(1, *TWO_COMMITS)
    forge.merge(1)
    forge.git("switch", "laptop")
    forge.on(2).commit({"local.py": "x = 1\n"}, "Local work")
    forge.git("merge", "--no-ff", "--message", "Merge branch 'main' of example.invalid:a/b", "main")
    forge.git("switch", "--force-create", "main")
    assert {n: row["additions"] for n, row in forge.measure().items()} == {1: 2}


ALSO_SQUASHED = {
    "Merged in devin/x (pull request #7)\n\nTitle": ("Title", "Devin"),
    "Pull request #7: Title\n\nMerge in ACME/shop from devin/x to main": ("Title", "Devin"),
    "Pull request 7: Title\n\nSquashed commit of the following:": ("Title", "unlabelled"),
    "Merged PR 7: Title (#3)\n\nRelated work items: #4": ("Title (#3)", "unlabelled"),
    "Title (!7)": ("Title", "unlabelled"),
    "Title\n\nSee merge request acme/shop!7": ("Title", "unlabelled"),
    "Title\n\nReviewed-on: https://git.invalid/acme/shop/pulls/7": ("Title", "unlabelled"),
}
MERGED = ALSO_SQUASHED | {
    "Merge branch 'devin/x' into 'main'\n\nTitle\n\nSee merge request a/b!7": ("Title", "Devin"),
    "Merge pull request #7 from acme/devin/x\n\nTitle": ("Title", "Devin"),
    "Merge pull request #7 in A/b from ~C/b:devin/x to main\n\n* commit '1a':": ("", "Devin"),
    "Merge pull request 7 from devin/x into main": ("", "Devin"),
    "Merge pull request 'It's (#3)' (#7) from c/b:devin/x into main": ("It's (#3)", "Devin"),
    "Auto merge of #7 - c:devin/x, r=d\n\nTitle": ("Title", "Devin"),
}


@pytest.mark.parametrize("message", MERGED)
def test_each_forges_merge_message_is_read(forge, message):
    forge.propose(1, *TWO_COMMITS, ref=False)
    forge.git("merge", "--no-ff", "--message", message, "pull-1")
    assert pick(forge.measure()[7], "landing", "title", "cohort") == ("merge", *MERGED[message])


@pytest.mark.parametrize("message", ALSO_SQUASHED)
def test_each_forges_squashed_message_is_read(forge, message):
    forge.commit({"a.py": "x = 1\n"}, message)
    assert pick(forge.measure()[7], "landing", "title", "cohort") == ("squash", *MERGED[message])


def test_a_template_of_bitbuckets_may_leave_out_the_number(forge):
    forge.commit({"a.py": "x = 1\n"}, "Pull request: One")
    forge.commit({"b.py": "x = 1\n"}, "Two\n\nMerge in ACME/shop from codex/x to main")
    rows = measure(repositories={"shop": str(forge.path)}).pull_requests
    assert [pick(row, "number", "title", "cohort") for row in rows] == [
        (None, "One", "unlabelled"),
        (None, "Two", "OpenAI_Codex"),
    ]


def test_a_forks_numbers_start_anew(forge):
    forge.on(1).land(1, {"upstream.py": "x = 1\n"})
    forge.on(2).land(2, {"more.py": "x = 1\n"})
    forge.on(100).propose(1, *TWO_COMMITS)
    forge.on(101).rebase(1)
    forge.on(102).land(2, {"b.py": "x = 1\n"})
    rows = forge.measure(since="2025-03-01")
    assert {n: row["main_file"] for n, row in rows.items()} == {1: "a.py", 2: "b.py"}


def test_a_working_clone_is_read_at_its_default_branch(forge):
    forge.land(1, {"a.py": "x = 1\n"})
    forge.git("branch", "old")
    forge.land(2, {"b.py": "x = 1\n"})
    forge.git("clone", "--quiet", "--branch", "old", ".", "../working")
    assert len(measure(repositories={"shop": "working"}).pull_requests) == 2
    old = {"repository": "working", "branch": "old"}
    assert len(measure(repositories={"shop": old}).pull_requests) == 1
    with pytest.raises(UserError, match="no branch `older`"):
        measure(repositories={"shop": old | {"branch": "older"}})


def test_an_empty_clone_is_recorded(forge):
    forge.git("init", "../empty")
    assert measure(repositories={"shop": "empty"}).repositories[0]["status"] == "repository_gone"


def test_a_release_of_others_pull_requests_is_no_agents(forge):
    forge.propose(
        3, ({"a.py": "eval(x)\n"}, "One (#1)"), ({"b.py": "x\n"}, f"Two (#2)\n\n{CLAUDE}")
    )
    forge.merge(3, branch="develop")
    assert pick(forge.measure()[3], "cohort", "signals") == ("bundle", ["Claude_Code:trailer"])


def test_the_forges_ref_has_the_trailer_that_a_squash_dropped(forge):
    forge.propose(1, ({"a.py": "x = 1\n"}, f"Add\n\n{CLAUDE}"))
    forge.squash(1)
    assert pick(forge.measure()[1], "cohort", "basis") == ("Claude_Code", "trailer")


def test_the_period_is_inclusive(forge):
    for number in (1, 2, 3, 4):
        forge.on(number - 0.01).land(number, {f"{number}.py": "x = 1\n"})
    assert list(forge.measure(since="2025-01-02", until="2025-01-03")) == [2, 3]


def test_a_history_without_pull_requests_says_what_to_do(forge, warnings):
    forge.commit({"a.py": "x = 1\n"})
    assert forge.measure() == {}
    assert "shop shows no pull request" in warnings()[0]


def by(author="Test <t@example.invalid>", message="Change"):
    return {"commits": [Authored(author, message)]}


def with_trailer(trailer):
    return by(message=f"Change\n\n{trailer}")


CLAUDE = "Co-Authored-By: Claude <noreply@anthropic.com>"
DEVIN = "devin-ai-integration[bot] <1+devin-ai-integration[bot]@users.noreply.github.com>"


@pytest.mark.parametrize(
    ("facts", "cohort", "basis"),
    [
        ({"branch": "codex/fix"}, "OpenAI_Codex", "branch"),
        ({"branch": "k59eyc-codex/fix"}, "OpenAI_Codex", "branch"),
        ({"labels": ["Codex"]}, "OpenAI_Codex", "label"),
        (by(DEVIN), "Devin", "author"),
        ({"user": "devin-ai-integration[bot]"}, "Devin", "login"),
        ({"user": "Copilot"}, "Copilot", "login"),
        (by("copilot-swe-agent[bot] <a@example.invalid>"), "Copilot", "author"),
        (by("Cursor Agent <cursoragent@cursor.com>"), "Cursor", "author"),
        ({"branch": "cursor/fix"}, "Cursor", "branch"),
        (with_trailer(CLAUDE), "Claude_Code", "trailer"),
        ({"body": "\N{ROBOT FACE} Generated with [Claude Code](x)"}, "Claude_Code", "trailer"),
        ({"listed_as": "claude code"}, "Claude_Code", "aidev"),
        ({"branch": "copilot/fix"} | with_trailer(CLAUDE), "Copilot", "branch"),
        (with_trailer(f"{CLAUDE}\nCo-authored-by: {DEVIN}"), "mixed", "trailer"),
        ({"branch": "Ours/fix"}, "own", "branch"),
        ({"listed_as": "human"}, "human", "aidev"),
        ({"branch": "dependabot/npm/x"} | with_trailer(CLAUDE), "bot", None),
        ({"user": "renovate[bot]"}, "bot", None),
        (by("github-actions[bot] <a@example.invalid>"), "bot", None),
        # An accepted suggestion, a mention, and names that only look alike.
        (with_trailer("Co-authored-by: Copilot <175728472+Copilot@x>"), "unlabelled", None),
        (by(message="Write to noreply@anthropic.com on errors"), "unlabelled", None),
        ({"branch": "docs/codex/setup"}, "unlabelled", None),
        ({"branch": "cursor-position", "user": "devin"}, "unlabelled", None),
    ],
)
def test_provenance_says_which_sign_decided(facts, cohort, basis):
    recogniser = AgentRecogniser({"own": Signs(branch="ours/")}, "unlabelled")
    assert recogniser.provenance(PullRequest(1, **facts))[:2] == (cohort, basis)


def test_every_sign_is_kept(forge):
    forge.propose(1, ({"a.py": "x = 1\n"}, f"Add\n\n{CLAUDE}"))
    forge.merge(1, branch="codex/add")
    assert forge.measure()[1]["signals"] == ["Claude_Code:trailer", "OpenAI_Codex:branch"]
