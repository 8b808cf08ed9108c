"""Review comments from files and from a scripted GitHub, and the keys that name them."""

from datetime import UTC, datetime

import pandas as pd
import pytest
import yaml
from reviewing import comments_of, read_corpus
from scripted_github import ScriptedGitHub
from scripted_trackers import Answer
from synthetic_reviews import review_comments

from agentdebt.core.ledger.snapshots import start_snapshot
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.config import CorpusKeys
from agentdebt.review.github_threads import GitHubThreads
from agentdebt.review.tables import TAXONOMY
from agentdebt.study.load import load_study
from agentdebt.study.schema import Study

ROW = {
    **{"code": "@@ -1 +1 @@\n+x = 1", "comment": "Why `x`?", "enriched": "Comment: secret"},
    **{"category": "discussion", "subcategory": "question", "file_path": "a.py"},
    **{"owner": "Acme", "repo": "Shop", "pr_number": 7, "comment_id": 11},
    "comment_created_at": "2025-03-14T10:00:00Z",
}


def test_the_taxonomy_has_the_papers_size():
    assert (len(TAXONOMY), len({s for own in TAXONOMY.values() for s in own})) == (5, 17)


def test_a_row_becomes_a_comment_without_its_enriched_text(tmp_path):
    (comment,), _ = comments_of(tmp_path, [ROW])
    assert (comment.id, comment.words) == ("acme/shop#7/11", "why x?")
    assert (comment.created, comment.labelled_by) == (
        datetime(2025, 3, 14, 10, tzinfo=UTC),
        "given",
    )
    assert "secret" not in repr(comment)
    assert comments_of(tmp_path, [ROW], model_labelled=True)[0][0].labelled_by == "model-labelled"


def test_every_row_has_a_fate_whatever_their_order(tmp_path):
    made_up = {"comment_id": 3001, "pr_number": 101, "comment_created_at": "2024-03-10"}
    rows = [
        ROW | {"category": None, "subcategory": None, "comment_id": 5, "comment": "why  X?"},
        ROW,
        ROW | {"comment": "Why?"},
        ROW | made_up | {"comment": "a"},
        ROW | {"comment_id": 3001, "comment": "A user's own row of that id."},
        ROW | {"comment_id": 12, "comment": " "},
        ROW | {"comment_id": 13, "code": ""},
        ROW | {"comment_id": 14, "code": "+" * 1_000_001},
    ]
    comments, fates = comments_of(tmp_path, rows)
    assert [own.text for own in comments] == ["Why `x`?", "A user's own row of that id."]
    assert fates == dict(kept=2, duplicate=2, invented=1, no_text=1, no_hunk=1, too_large=1)  # noqa: C408
    assert comments_of(tmp_path, rows[::-1]) == (comments, fates)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        (("Functional", "Support_Issue"), ("functional", "support issues")),
        (("", "variable naming"), ("refactoring", "variable naming")),
        (("FALSE-POSITIVE", None), ("false positive", None)),
        (("functional", "solution approach"), ("functional", None)),
    ],
)
def test_labels_as_they_are_typed(tmp_path, given, read, warnings):
    (own,), _ = comments_of(tmp_path, [ROW | {"category": given[0], "subcategory": given[1]}])
    assert (own.category, own.subcategory) == read
    assert bool(warnings()) == (given[1] == "solution approach")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"category": "bug"}, "line 1: `bug` is no category"),
        ({"comment_id": "2.41E+09"}, "spreadsheet"),
        ({"pr_number": None}, "`repo` and `pr_number`"),
        ({"comment": ""}, r"no usable comment \(dropped: 1 no_text"),
        ({"comment_created_at": "01/02/2025"}, "date_order"),
    ],
)
def test_bad_rows_are_named(tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        comments_of(tmp_path, [ROW | change])


def test_a_folder_with_a_spreadsheets_copy_gives_the_same(tmp_path):
    rows = list(review_comments(9, seed=1))
    (folder := tmp_path / "saved").mkdir()
    (folder / "LICENSE.txt").write_text("Not a table.")
    sheet = pd.DataFrame(rows).rename(columns=lambda name: name.replace("_", " ").title())
    text = sheet.astype({"Pr Number": float}).to_csv(index=False, sep=";").replace("\n", "\r\n")
    (folder / "Mine.CSV").write_bytes(f"\ufeffOur reviews\r\n\r\n{text}".encode())
    assert read_corpus({"file": folder}) == comments_of(tmp_path, rows)


@pytest.fixture
def github():
    server = ScriptedGitHub()
    server.pull(1, created_at="2024-05-31T23:59:59Z")
    server.pull(2)
    server.pull(3, state="open")
    server.comment(1, 10, "Too early.")
    server.comment(2, 20, "Check the bounds.\r\n")
    server.comment(2, 21, "But they are checked.", in_reply_to_id=20)
    server.comment(2, 22, "Lint fails.", user={"login": "lint[bot]", "type": "Bot"})
    server.comment(2, 23, "Thanks, @someone! :+1:")
    server.comment(2, 24, "Ours.\n\n<!-- agentdebt -->")
    server.comment(2, 25, "By a deleted account.", user=None)
    server.comment(3, 30, "Not yet.")
    yield server
    server.stop()


def fetch(github, ledger, source, refresh=False):
    settings = CorpusKeys(corpus=source, api=github.url)
    (name,) = settings.fetched
    if refresh:
        start_snapshot(ledger, name)
    github.requests.clear()
    GitHubThreads(settings, ledger, name).fetch()
    comments, fates = read_corpus(source, ledger=ledger, api=github.url)
    return [own.text for own in comments], fates


def test_threads_pass_the_papers_filters_and_a_refresh_asks_only_for_what_changed(github, tmp_path):
    source = {"github": "Acme/Shop"}
    for number in range(4, 20):
        github.pull(number)
    first = fetch(github, tmp_path, source)
    assert first == (
        ["Check the bounds.", "By a deleted account."],
        {"kept": 2, "before_since": 1, "reply": 1, "bot": 2, "trivial": 1, "still_open": 1},
    )
    assert len(github.requests) == 10 + 4
    github.pull(3, state="closed")
    github.comment(2, 20, "Check both bounds.")
    assert (fetch(github, tmp_path, source), github.requests) == (first, [])
    texts, _ = fetch(github, tmp_path, source, refresh=True)
    assert texts == ["Check both bounds.", "By a deleted account.", "Not yet."]
    assert len(github.requests) == 2 + 1


def test_a_broken_fetch_goes_on_and_misses_nothing_that_changed_meanwhile(github, tmp_path):
    source, github.script = {"github": "acme/shop"}, {4: Answer({"message": "Bad"}, 401)}
    with pytest.raises(UserError, match=r"status 401.*Nothing is lost"):
        fetch(github, tmp_path, source)
    github.script = {}
    github.comment(2, 20, "Edited while it was fetched.")
    assert fetch(github, tmp_path, source)[0] == ["By a deleted account."]
    assert github.requests[0].query["page"] == "2"
    assert "Edited while it was fetched." in fetch(github, tmp_path, source, refresh=True)[0]


def test_the_days_pick_is_kept_and_outlasts_a_repository(github, tmp_path, warnings):
    source = {"trending": "C++", "top": 2}
    texts, _ = fetch(github, tmp_path, source)
    query = github.requests[0].query
    assert query["q"].startswith('language:"C++" created:>=20')
    assert (query["sort"], query["per_page"], len(texts)) == ("stars", "2", 2)
    assert "acme/gone/pulls is gone" in warnings()[0]
    github.script = {1: Answer({"items": [], "incomplete_results": True})}
    assert fetch(github, tmp_path, source, refresh=True)[0] == texts
    assert any("search for C++ timed out" in own for own in warnings())


def test_a_pick_that_github_has_disabled_stops_nothing(github, tmp_path):
    github.script = dict.fromkeys((2, 3), Answer({"message": "Repository access blocked"}, 403))
    picked = {"items": [{"full_name": "acme/blocked"}, {"full_name": "acme/shop"}]}
    github.script[1] = Answer(picked)
    assert len(fetch(github, tmp_path, {"trending": "C"})[0]) == 2


MODEL = {"model": "a", "endpoint": "http://127.0.0.1:1/v1"}
TWO = {"a": MODEL, "b": MODEL | {"model": "b"}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"corpus": {"fiel": "x"}}, "did you mean `file`"),
        ({"corpus": {"file": "absent.json"}}, "absent.json does not exist"),
        ({"models": TWO}, "`default: NAME`"),
        ({"models": TWO, "routing": {"default": "c"}}, "not among `models`"),
        ({"models": TWO, "routing": {"docs": "a"}}, "unknown key"),
        ({"models": {"a": MODEL, "b": MODEL}}, "`b` has the `model` of `a`"),
        ({"models": {"a": MODEL | {"output": 4000}}}, "a part of `context`"),
        ({"models": {"a": MODEL}, "k": 12}, "needs a `context` of 4,512"),
        ({"judge": MODEL}, "add one"),
    ],
)
def test_mistakes_in_the_study_file(tmp_path, keys, message):
    file = tmp_path / "study.yaml"
    file.write_text(yaml.safe_dump({"review": {"corpus": {"github": "a/b"}} | keys}))
    with pytest.raises(UserError, match=message):
        load_study(file)


def test_the_example_is_a_study_and_a_budget_takes_prices(root):
    given = yaml.safe_load((root / "config/review.yaml").read_text())
    review = Study.model_validate(given).review
    assert (review.ks, review.calibration.size) == ([0, 1, 3, 5], 105)
    with pytest.raises(ValueError, match=r"`models\.qwen` has no `prices`"):
        Study.model_validate(given | {"budget": 10})
