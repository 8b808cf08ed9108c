"""What GitHub's documentation says of pull requests, against a scripted server."""

import pytest
from forge import day
from scripted_trackers import Answer

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.config import MeasurementKeys
from agentdebt.field.github_pulls import GitHubPulls


@pytest.fixture
def pulls(github, tmp_path):
    return GitHubPulls(MeasurementKeys(api=github.api), "acme/shop", tmp_path / "snapshot")


def test_a_version_without_the_merge_commit_names_it_in_an_event(github, pulls):
    del github.add(1, merged_at=day(2))[""]["merge_commit_sha"]
    github.events[1] = [
        {"event": "referenced", "commit_id": "a" * 40},
        {"event": "merged", "commit_id": "b" * 40},
        {"event": "closed", "commit_id": None},
    ]
    assert pulls.whole(1).merge_commit == "b" * 40


def test_deleted_accounts_are_nobody_and_not_one_person(github, pulls):
    github.add(1, "ghost")
    github.add(2)[""]["user"] = None
    assert [pulls.whole(number).user for number in (1, 2)] == [None, None]


def test_a_token_that_may_not_read_checks_leaves_only_ci_unknown(github, pulls, warnings):
    refused = Answer({"message": "Resource not accessible by personal access token"}, 403)
    github.add(1, files=[("a.py", ["x = 1"])], head={"sha": "abc"})
    github.add(2)["/reviews"] = github.checks["abc"] = refused
    pull = pulls.whole(1)
    assert (pull.ci, len(pull.files)) == (None, 1)
    assert "set a classic token" in warnings()[0]
    with pytest.raises(UserError, match="not accessible"):
        pulls.whole(2)


def test_a_list_that_is_refused_as_spam_is_not_stored_as_gone(github, pulls):
    github.add(1)
    github.script = {1: Answer({"message": "Validation Failed"}, 422)}
    with pytest.raises(UserError, match="422"):
        pulls.listed()
    assert list(pulls.listed()) == [1]
