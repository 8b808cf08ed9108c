"""The steps of a main line that belong to no pull request."""

from forge import day, measure, pick

CLAUDE = "Change\n\nCo-authored-by: Claude <noreply@anthropic.com>"


def measured(forge, **settings):
    return measure(repositories={"shop": str(forge.path)}, **settings)


def counts(rows):
    return pick(rows.repositories[0], "pull_requests", "other_commits", "agent_commits")


def test_a_lone_commit_is_measured_as_a_pull_request_is(forge):
    forge.on(1).commit({"early.py": "e = 1\n"}, "Before the first pull request")
    base = forge.on(2).land(1, {"a.py": "a = 1\n"})
    own = forge.on(3).commit({"b.py": "eval(x)\nb = 1\n"}, CLAUDE)
    later = forge.on(4).commit({"b.py": "b = 1\n"}, "Evaluate nothing")
    last = forge.on(200).commit({})
    rows = measured(forge)
    assert [pick(row, "commit", "base", "cohort", "merge_status") for row in rows.commits] == [
        (own, base, "Claude_Code", "measured"),
        (later, own, "unlabelled", "measured"),
        (last, later, "unlabelled", "no_change"),
    ]
    names = "title", "additions", "code_injection", "churn", "survival"
    assert pick(rows.commits[0], *names) == ("Change", 2, 1, 1, 0.5)
    assert counts(rows) == (1, 3, 1)
    assert rows.smells == []


def test_a_repository_without_pull_requests_starts_at_an_agents_first_commit(forge):
    forge.on(1).commit({"a.py": "a = 1\n"})
    assert counts(measured(forge)) == (0, 0, 0)
    own = [forge.on(2).commit({"b.py": "b = 1\n"}, CLAUDE), forge.commit({"c.py": "c = 1\n"})]
    rows = measured(forge)
    assert [row["commit"] for row in rows.commits] == own
    assert counts(rows) == (0, 2, 1)


def test_a_plain_merge_is_one_step_with_the_signs_of_what_it_brings_in(forge):
    forge.on(1).land(1, {"a.py": "a = 1\n"})
    branches = {
        2: [({"b.py": "b = 1\n"}, CLAUDE), ({"c.py": "c = 1\n"}, "More")],
        3: [({"d.py": "d = 1\n"}, "Plain")],
        4: [({"e.py": "e = 1\n"}, CLAUDE), ({"f.py": "f = 1\n"}, "Landed elsewhere (#9)")],
    }
    forge.propose(4, *branches.pop(4), ref=False)
    for (number, commits), name in zip(branches.items(), ("topic", "cursor/d"), strict=True):
        forge.propose(number, *commits)
        forge.git("merge", "--no-ff", "--message", f"Merge branch '{name}'", f"pull-{number}")
    forge.land(5, {"g.py": "g = 1\n"})
    forge.git("merge", "--no-ff", "--message", "Merge branch 'release'", "pull-4")
    assert [pick(row, "cohort", "commits", "additions") for row in measured(forge).commits] == [
        ("Claude_Code", 3, 2),
        ("Cursor", 2, 1),
        ("bundle", 3, 2),
    ]


def test_the_period_holds_for_lone_commits_and_makes_no_pull_request_one(forge):
    lone = {}
    for at in (1, 5, 9):
        forge.on(at).land(at, {f"{at}.py": "a = 1\n"})
        lone[at] = forge.commit({f"{at}.py": "a = 2\n"}, CLAUDE)
    rows = measured(forge, since=day(4)[:10], until=day(6)[:10])
    assert [row["commit"] for row in rows.commits] == [lone[5]]
    assert counts(rows) == (1, 1, 1)


def test_a_forge_says_which_numbers_are_pull_requests(forge, github):
    first = forge.on(5).land(2, {"a.py": "a = 1\n"})
    opened_earlier = forge.on(6).land(1, {"b.py": "b = 1\n"})
    for_an_issue = forge.on(7).land(99, {"c.py": "c = 1\n"})
    github.add(1, merged_at=day(6), merge_commit_sha=opened_earlier)
    github.add(2, created_at=day(4), merged_at=day(5), merge_commit_sha=first)
    shop = {"repository": str(forge.path), "github": "acme/shop"}
    rows = measure(repositories={"shop": shop}, api=github.api, since=day(3)[:10])
    assert [pick(row, "commit", "cohort") for row in rows.commits] == [(for_an_issue, "unlabelled")]
