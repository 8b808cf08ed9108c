"""Pull requests from AIDev's tables and from GitHub's API. All of them are synthetic."""

import pandas as pd
import pytest
from forge import Forge, by_number, day, measure, patch_of, pick
from scripted_trackers import Answer, Scripted

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.summary import attrition
from agentdebt.field.tables import COMMITS, MEASURED_PART

REVIEWED = "review_status", "reviews", "change_requests", "hours_to_review"


def listed(number, agent="Devin", merged=2, repository="Acme/Shop"):
    row = {"id": 3_000_000_000 + number, "number": number, "title": "Change", "agent": agent}
    row |= {"user": "someone", "created_at": day(1), "merged_at": merged and day(merged)}
    return row | {"repo_url": f"https://api.github.com/repos/{repository}"}


def detail(number, *lines, sha="a", name="a.py", **more):
    row = {"pr_id": 3_000_000_000 + number, "sha": sha, "message": "Work", "filename": name}
    return row | {"additions": len(lines), "deletions": 0, "patch": patch_of(*lines)} | more


def review(number, key, state="COMMENTED", at=1.5, kind="User"):
    row = {"id": key, "pr_id": 3_000_000_000 + number, "user": "someone-else", "user_type": kind}
    return row | {"state": state, "submitted_at": at and day(at)}


TABLES = {
    "pull_request": [listed(1), listed(2, "Cursor", None), listed(3), listed(4), listed(5)],
    "human_pull_request": [listed(9, "Human")],
    "pr_commit_details": [
        detail(1, "x = 1", "eval(x)"),
        detail(1, "# TODO", "y = 2", sha="b"),
        detail(1, "eval(theirs)", sha="c", message="Merge branch 'main' into topic"),
        detail(2, "x = 1", patch=None),
        *(detail(4, "x = 1", sha=str(commit)) for commit in range(30)),
        detail(5, "Words", name="README.md"),
    ],
    "pr_reviews": [
        review(1, 1, at=1.1, kind="Bot"),
        review(1, 2, "CHANGES_REQUESTED"),
        review(1, 3, "APPROVED", 1.25),
        review(1, 4, "PENDING", None),
        review(2, 5, kind="Bot"),
        *(review(4, 10 + key) for key in range(30)),
    ],
}


def save(folder, tables=TABLES, write=lambda rows, file: rows.to_parquet(f"{file}.parquet")):
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        write(pd.DataFrame(rows), folder / name)
    return str(folder)


@pytest.fixture
def aidev(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "aidev")


def test_aidev_alone_gives_lines_and_reviews_and_says_what_it_lacks(aidev):
    rows = by_number(measure(aidev=aidev))
    assert pick(rows[1], "repository", "cohort", "basis") == ("acme/shop", "Devin", "aidev")
    assert pick(rows[1], "added_source_lines", "code_injection", "debt_markers") == (4, 1, 25)
    assert pick(rows[1], *REVIEWED) == ("measured", 2, 1, 6)
    assert {
        n: pick(r, "lines_status", "merge_status", "review_status") for n, r in rows.items()
    } == {
        1: ("measured", "no_clone", "measured"),
        2: ("missing_patch", "not_merged", "no_human_review"),
        3: ("missing_patch", "no_clone", "no_human_review"),
        4: ("truncated_list", "no_clone", "measured_in_part"),
        5: ("no_source_lines", "no_clone", "no_human_review"),
        9: ("no_diff", "no_clone", "no_review_data"),
    }
    assert [n for n, row in rows.items() if "any_smell" in row] == [1]


def as_a_spreadsheet(rows, file):
    for name in rows.filter(like="_at"):
        rows[name] = pd.to_datetime(rows[name]).dt.strftime("%d.%m.%Y %H:%M:%S")
    text = rows.rename(columns=str.upper).to_csv(sep=";", index=False, lineterminator="\r\n")
    file.with_suffix(".CSV").write_text(f"Exported table\r\n\r\n{text}\r\n", encoding="utf-8-sig")


def with_typed_dates(rows, file):
    dates = {name: pd.to_datetime(rows[name]) for name in rows.filter(like="_at")}
    rows.assign(**dates).to_parquet(f"{file}.parquet")


@pytest.mark.parametrize(
    "write", [lambda rows, file: rows.to_csv(f"{file}.csv"), as_a_spreadsheet, with_typed_dates]
)
def test_the_tables_as_users_save_them_give_the_same_rows(aidev, tmp_path, write):
    saved = save(tmp_path / "saved", write=write)
    assert measure(aidev=saved, date_order="day_first") == measure(aidev=aidev)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": "3.1E+09"}, r"`id` is `3.1E\+09`, and no whole number"),
        ({"number": "1,000"}, "`number` is `1,000`, and no whole number"),
        ({"number": "2.000"}, "`number` is `2.000`, and no whole number"),
        ({"number": None}, "`number` is empty"),
        ({"merged_at": "soon"}, "`merged_at` is not a date"),
        ({"repo_url": "shop"}, "`repo_url` does not end with OWNER/NAME"),
    ],
)
def test_a_damaged_cell_is_named(aidev, tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        measure(aidev=save(tmp_path / "bad", {"pull_request": [listed(1) | changes]}))


def test_an_empty_table_does_not_pass_for_a_lack_of_reviews(aidev):
    pd.DataFrame(TABLES["pr_reviews"])[:0].to_parquet(f"{aidev}/pr_reviews.parquet")
    with pytest.raises(UserError, match=r"pr_reviews\.parquet holds no row"):
        measure(aidev=aidev)


def test_the_tables_are_downloaded_once(aidev, tmp_path, monkeypatch):
    class Files(Scripted):
        def answer(self, request):
            return Answer((tmp_path / request.path[1:]).read_bytes())

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    commit = {"pr_id": 3_000_000_001, "sha": "a", "author": "someone", "message": "Work"}
    save(tmp_path / "aidev", {"pr_commits": [commit]})
    server = Files()
    try:
        rows = measure(aidev=f"{server.url}/aidev")
    finally:
        server.stop()
    assert rows == measure(aidev=aidev) == measure(aidev=f"{server.url}/aidev")


def test_aidevs_repositories_are_followed_in_clones_and_a_deleted_one_stops_nothing(
    aidev, tmp_path
):
    forge = Forge(tmp_path / "clones/Acme/Shop")
    forge.git("init", "../Deleted")
    forge.on(-300).land(3, {"upstream.py": "x = 1\n"})
    forge.on(2).land(1, {"a.py": "x = 1\n"})
    forge.on(2).land(9, {"b.py": "eval(x)\n"})
    forge.on(3).land(10, {"a.py": "x = 2\n"})
    forge.on(200).commit({})
    pulls = [
        *TABLES["pull_request"],
        listed(6, repository="acme/deleted"),
        listed(7, repository="acme/absent"),
    ]
    rows = measure(aidev=save(tmp_path / "aidev", {"pull_request": pulls}), clones="clones")
    found = by_number(rows)
    assert pick(found[1], "diff_source", "any_smell", "churn") == ("clone", False, 1)
    assert pick(found[9], "cohort", "any_smell", "churn") == ("human", True, 0)
    assert 10 not in found
    MEASURED_PART.write(rows.pull_requests, "part.parquet")
    pulls = MEASURED_PART.frame("part.parquet").assign(baseline=None, match_id=None)
    commits = pd.DataFrame(rows.commits, columns=[*COMMITS.columns])
    counts = pd.DataFrame(attrition(pulls, commits, pd.DataFrame(rows.repositories)))
    counts = counts.set_index(["stage", "cohort", "reason"])["count"].sort_index()
    assert counts["repository", "(all)"].to_dict() == {
        "cloned": 1,
        "no_clone": 1,
        "repository_gone": 1,
    }
    assert counts["merge", "Devin"].to_dict() == {
        "measured": 1,
        "no_clone": 1,
        "not_on_main_line": 3,
        "repository_gone": 1,
    }
    assert counts["lines", "Devin"].equals(counts["merge", "Devin"])  # as for the humans


def test_an_address_that_is_gone_is_recorded_and_any_other_failure_is_not(forge, github, warnings):
    gone = measure(repositories={"shop": f"{github.url}/acme/deleted"})
    assert gone.repositories[0]["status"] == "repository_gone"
    assert "shop is deleted" in warnings()[0]
    github.script = dict.fromkeys(range(20), Answer({}, 503))
    with pytest.raises(UserError, match="could not be cloned"):
        measure(repositories={"shop": f"{github.url}/acme/shop"})


def test_aidev_labels_what_a_squash_has_erased(aidev, forge):
    forge.on(2).land(1, {"a.py": "x = 1\n"})
    forge.on(2).land(9, {"b.py": "x = 1\n"})
    shop = {"repository": str(forge.path), "github": "acme/shop"}
    rows = by_number(measure(aidev=aidev, repositories={"shop": shop}))
    assert pick(rows[1], "cohort", "basis", "reviews") == ("Devin", "aidev", 2)
    assert rows[9]["cohort"] == "unlabelled"


def from_api(forge, github):
    shop = {"repository": str(forge.path), "github": "acme/shop"}
    return by_number(measure(repositories={"shop": shop}, api=github.api))


def test_github_supplies_the_baselines_diffs_and_reviews(aidev, github):
    reviews = [("Bot", "APPROVED", 1.1), (None, "APPROVED", 1.2), ("User", "PENDING", None)]
    reviews += [("User", "CHANGES_REQUESTED", 2), ("User", "APPROVED", 3)]
    github.add(9, files=[(f"{n}.py", ["eval(x)"]) for n in range(5)], reviews=reviews)
    del github.add(1, files=[("a.py", ["x = 1"])])["/files"][0]["patch"]
    github.add(2)["/files"] = Answer({"message": "The diff is too large"}, 422)
    rows = by_number(measure(aidev=aidev, api=github.api))
    assert pick(rows[9], "cohort", "diff_source", "code_injection") == ("human", "github", 5)
    assert pick(rows[9], *REVIEWED) == ("measured", 2, 1, 24)
    assert pick(rows[1], "cohort", "lines_status", "additions") == ("Devin", "missing_patch", 1)
    assert rows[2]["lines_status"] == "missing_patch"
    assert pick(rows[4], "lines_status", "reviews") == ("truncated_list", 30)  # GitHub lacks it.


def test_a_list_of_files_at_githubs_limit_is_truncated(forge, github):
    github.cap = 1000
    github.add(1, files=[(f"{n}.py", ["x = 1"]) for n in range(3000)])
    assert pick(from_api(forge, github)[1], "lines_status", "files") == ("truncated_list", None)


def test_the_api_shows_who_opened_it_and_where_it_landed(forge, github):
    forge.on(1).propose(1, ({"a.py": "x = 1\n"}, "Begin"), ({"b.py": "y = 1\n"}, "End"), ref=False)
    forge.commit({"c.py": "z = 1\n"}, "Meanwhile")
    landed = {"merged_at": day(2), "merge_commit_sha": forge.on(2).rebase(1)}
    github.add(1, "operator", commits=["Begin", "End"], labels=[{"name": "codex"}], **landed)
    landed["merge_commit_sha"] = forge.commit({"a.py": "x = 2\n"}, "Squashed, without a number")
    github.add(2, "operator", commits=["Work"], **landed)
    github.add(3)
    github.add(4, "dependabot[bot]")
    forge.on(200).commit({})
    rows = from_api(forge, github)
    assert [pick(row, "cohort", "by_operator", "landing", "files") for row in rows.values()] == [
        ("OpenAI_Codex", True, "rebase", 2),
        ("human", True, "squash", 1),
        ("human", False, None, 0),
        ("bot", False, None, 0),
    ]
    assert pick(rows[1], "basis", "churn", "survival") == ("label", 1, 0.5)
    assert rows[3]["merge_status"] == "not_merged"


def test_a_stopped_fetch_goes_on_and_a_finished_one_asks_nothing(forge, github):
    for number in range(1, 6):
        github.add(number)
    github.script = {10: Answer({"message": "Bad credentials"}, 401)}
    with pytest.raises(UserError, match="Bad credentials"):
        from_api(forge, github)
    rows = from_api(forge, github)
    assert from_api(forge, github) == rows
    assert list(rows) == [1, 2, 3, 4, 5]
    assert len(github.requests) == 3 + 5 * 3 + 1  # the list's pages, three each, and the refusal
