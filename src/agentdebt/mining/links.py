"""Which commits name which issues."""

import re
from collections.abc import Iterator

from agentdebt.git.store import Store
from agentdebt.tables.table import Row

_PATTERNS = {
    "jira": re.compile(r"(?<![A-Za-z0-9])([A-Za-z][A-Za-z0-9]+-\d+)(?!\.?\d)"),
    # The first branch passes over owner/repository#12, which is another tracker's issue.
    "github": re.compile(r"(?<![\w.-])[\w.-]+/[\w.-]+#\d+|(?<!&)#(\d+)\b"),
}


def find_links(store: Store, issues: list[Row]) -> Iterator[Row]:
    keys = {}
    for issue in issues:
        if issue["fix_commit"]:
            if fix := store.commit(issue["fix_commit"]):
                yield {"issue": issue["issue"], "commit": fix.id, "pattern": "given"}
        elif not issue["base_commit"]:
            keys[issue["issue"].upper()] = issue["issue"]
    for position, commit in enumerate(store.log() if keys else ()):
        for pattern, expression in _PATTERNS.items():
            named = {key.upper() for key in expression.findall(commit.message)}
            for key in named & keys.keys():
                yield {
                    "issue": keys[key],
                    "commit": commit.id,
                    "pattern": pattern,
                    "position": position,
                }
