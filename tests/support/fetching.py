"""What the tests of trackers share."""

import gzip
from datetime import UTC, datetime

import pytest
import yaml
from scripted_trackers import (
    NOW_IN_SECONDS,
    GitHubByCursor,
    GitHubByPage,
    JiraCloud,
    JiraServer,
)

from agentdebt.core.runtime.user_messages import UserError

KINDS = [JiraServer, JiraCloud, GitHubByPage, GitHubByCursor]
every_kind = pytest.mark.parametrize("kind", KINDS)
SECRET = "made-up-secret-123"
SPENT = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": NOW_IN_SECONDS + 900}
WITH_TOKEN = {"token_env": "TRACKER_TOKEN"}


def up_to(last):
    return set(range(1, last + 1))


def interrupt(server, fetch, at, **more):
    """A run that ends at this request, because the server stays down."""
    server.script = dict.fromkeys(range(at, at + 50), "drop")
    with pytest.raises(UserError, match="Nothing is lost"):
        fetch(server, **more)
    server.script = {}
    server.requests.clear()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        f: gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    }


def day(number):
    return datetime(2015, 3, number, tzinfo=UTC)


def write_study(folder, **issues):
    projects = {name: {"repository": ".", "issues": keys} for name, keys in issues.items()}
    (folder / "study.yaml").write_text(yaml.safe_dump({"projects": projects}))
    return folder / "study.yaml"


def change(number, field, before):
    created = datetime(2015, 3, 1, minute=number % 60, hour=number // 60, tzinfo=UTC).isoformat()
    return {
        "id": str(number),
        "created": created,
        "items": [{"field": field, "fromString": before}],
    }
